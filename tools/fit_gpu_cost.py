"""Fits the weights of the CUDA planner's cost model to timings from wingbeat-tune.

    python3 tools/fit_gpu_cost.py TIMINGS.csv...

It rewrites the numbers in src/gpu/planner/cost/weights.hpp. `predict` is the formula of cost.cpp
beside it, without the host's time for a launch. Needs NumPy and SciPy.
"""

import csv
import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Column = NDArray[np.float64]
HEADER = Path(__file__).parent.parent / "src/gpu/planner/cost/weights.hpp"
WEIGHT = re.compile(r"(constexpr double )(\w+) = ([^;]+);")
LABELS = ("problem", "decomposition", "trip", "config")


def soft_max(*terms: Column | float) -> Column:
    return np.asarray(np.sqrt(sum(np.square(term) for term in terms)))


def predict(w: dict[str, float], d: dict[str, Column]) -> Column:
    def touched(side: str, unit: int) -> Column:
        run = d[f"{side}_warp_run"]
        slack = unit - np.minimum(np.minimum(d[f"{side}_warp_alignment"], run), unit)
        return np.asarray(d[f"{side}_bytes"] / run * (run + slack) / unit)

    cluster, fetches = d["cluster"], d["fetches_from_cluster"]
    multiprocessors = d["multiprocessors"]
    each = np.ceil(d["blocks"] / multiprocessors)
    together = np.minimum(d["resident"], each)

    footprint = d["blocks"] * (d["input_bytes"] + d["output_bytes"]) / (1 + d["in_place"])
    misses = 1 - 1 / (1 + (footprint / (w["l2_share"] * d["l2_bytes"])) ** 4)
    far = np.clip(np.floor(np.log2(d["input_reach"])) - 21, 0, 8) / 8
    overhead = w["read_overhead"] + w["far_read_overhead"] * far
    read = d["input_bytes"] * (1 + overhead / d["input_tile_run"])
    written = d["output_bytes"] * (1 + w["write_overhead"] / d["output_tile_run"])
    partial = 2 * (touched("output", 32) - d["output_bytes"] / 32)
    l1_kib = np.maximum(256 - together * (d["shared_bytes"] / 1024 + 1), 24)
    moved = (read + written) * w["memory"] * (1 + w["small_l1"] / l1_kib)
    moved = misses * (moved + w["partial_sector_bytes"] * partial)
    memory = moved * np.minimum(multiprocessors, d["blocks"]) * d["clock"] / (0.88 * d["bandwidth"])

    arithmetic = d["arithmetic"]
    issue = np.maximum(arithmetic * d["slowdown"], arithmetic + d["other_instructions"])
    issue *= w["instruction"] * (1 + w["long_code"] * d["longest_thread"] / 1000)
    pipe = (w["shared_line"] * d["shared_traffic"] + w["table_line"] * d["table_traffic"]) / 128
    pipe += w["load_request"] * touched("input", 128)
    exchanged = (cluster - 1) / cluster * np.maximum(d["input_bytes"], d["output_bytes"]) / 32
    link = w["read_line"] * touched("input", 128) + w["written_line"] * touched("output", 128)
    link += w["written_sector"] * d["output_bytes"] / 32 + w["partial_sector"] * partial
    link += w["sent_sector"] * exchanged * (1 + d["convolves"])
    work = soft_max(issue, pipe, link, w["block_start"])
    working_warps = together * (arithmetic + d["other_instructions"]) / d["longest_thread"]
    work *= (1 + w["few_warps"] / working_warps) * (1 + w["large_radix"] * d["large_radices"])
    work *= 1 + w["last_real_radix"] * d["real"] * (d["last_radix"] / 32) ** 2

    alone = w["memory_latency"] * misses + w["barrier"] * d["barriers"]
    alone += w["cluster_exchange"] * (cluster > 1) + w["cluster_fetch"] * fetches
    alone += w["own_work"] * (issue + pipe) + w["own_link"] * link
    alone += w["own_instruction"] * d["longest_thread"]
    stranded = w["stranded"] * np.maximum(cluster - 2, 0) / (6 * d["resident"])
    stranded *= np.minimum(d["blocks"] / (multiprocessors * d["resident"]), 1)
    busy = soft_max(together * work, alone) * (1 + stranded)
    busy *= 1 + w["lone_real_block"] * d["real"] * (d["resident"] == 1)
    waves = each / together
    cycles = waves * np.sqrt(soft_max((together * memory) ** 2, busy**2))
    cycles += w["first_wave"] * together * link + w["last_wave"] * np.minimum(waves - 1, 1) * alone
    return np.asarray((w["kernel_start"] + cycles) / d["clock"])


def read_timings(paths: list[str]) -> list[dict[str, str]]:
    """The whole rows, without kernels that spill."""
    rows = [row for path in paths for row in csv.DictReader(Path(path).read_text().splitlines())]
    rows = [row for row in rows if row["output_reach"] and row["problem"] != "problem"]
    return [row for row in rows if int(row["local_bytes"]) <= 40]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    rows = read_timings(sys.argv[1:])
    data = {k: np.array([float(row[k]) for row in rows]) for k in rows[0] if k not in LABELS}
    text = HEADER.read_text()
    start = {name: float(value) for _, name, value in WEIGHT.findall(text)}

    def scaled(factors: Column) -> dict[str, float]:
        return {name: start[name] * factor for name, factor in zip(start, factors, strict=True)}

    def errors(factors: Column) -> Column:
        return np.asarray(np.log(predict(scaled(factors), data) / data["seconds"]))

    moved = data["blocks"] * (data["input_bytes"] + data["output_bytes"])
    trips = [
        (*map(row.get, LABELS[:3]), round(np.log(n) / 0.3))
        for row, n in zip(rows, moved, strict=True)
    ]
    rivals = np.unique(list(map(str, trips)), return_inverse=True)[1]

    def residuals(factors: Column) -> Column:
        """Errors that differ between one trip's kernels count most, since they change the choice.

        A weight that the timings say little about stays near its present value.
        """
        each = errors(factors)
        shared = (np.bincount(rivals, each) / np.bincount(rivals))[rivals]
        return np.concatenate([each, 1.5 * (each - shared), 0.1 * (factors - 1)])

    fitted = least_squares(
        residuals,
        np.ones(len(start)),
        bounds=(0, np.inf),
        loss="soft_l1",
        f_scale=0.03,
    ).x
    weights = scaled(fitted)
    HEADER.write_text(
        WEIGHT.sub(lambda m: f"{m[1]}{m[2]} = {float(f'{weights[m[2]]:.3g}'):g};", text)
    )
    print(f"{len(rows)} timings, median error {np.median(np.abs(errors(fitted))):.1%}")


if __name__ == "__main__":
    main()
