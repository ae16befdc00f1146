#pragma once

// The weights of the cost model. tools/fit_gpu_cost.py fits them to timings from wingbeat-tune, and
// rewrites the numbers here. Times are in cycles of one multiprocessor.

namespace wingbeat::gpu::weights {

/// Half the accesses miss L2 where a trip touches this share of its size.
constexpr double l2_share = 0.526;

// Device memory. The overheads are in bytes, for each run of adjacent ones.
constexpr double memory = 0.847;
constexpr double read_overhead = 13.9;
constexpr double far_read_overhead = 6.94;
constexpr double write_overhead = 5.32;
constexpr double partial_sector_bytes = 13.8;
/// Loads in flight wait in what shared memory leaves of L1. In KiB.
constexpr double small_l1 = 12.5;

// The link from a multiprocessor to L2 and to its cluster.
constexpr double read_line = 0.377;
constexpr double written_line = 0.731;
constexpr double written_sector = 0.869;
constexpr double partial_sector = 0.732;
constexpr double sent_sector = 1.19;

// The multiprocessor's own units.
constexpr double instruction = 0.207;
/// Long kernels miss the instruction cache. For each thousand instructions.
constexpr double long_code = 0.0475;
constexpr double shared_line = 0.796;
constexpr double table_line = 1.04;
constexpr double load_request = 1.08;
constexpr double block_start = 77.7;
/// Few warps leave those units idle.
constexpr double few_warps = 2.85;
/// The further share of their time that stages of a radix above 32 take.
constexpr double large_radix = 0.147;
/// Likewise for a last radix of 32 on real data, for reasons unknown. It goes by the square.
constexpr double last_real_radix = 0.113;

// The time of a block with nothing else on its multiprocessor.
constexpr double memory_latency = 2750;
constexpr double barrier = 215;
constexpr double cluster_exchange = 2830;
constexpr double cluster_fetch = 3750;
constexpr double own_work = 0.528;
constexpr double own_link = 0.582;
constexpr double own_instruction = 0.513;
/// The further share that such a block takes where it has a real stage, for reasons unknown.
constexpr double lone_real_block = 0.0797;

// The whole grid.
constexpr double kernel_start = 2040;
/// The first blocks all load at once, and then all compute, so their link hides behind nothing.
constexpr double first_wave = 0.635;
/// Large clusters of large blocks leave some multiprocessors empty.
constexpr double stranded = 0.195;
constexpr double last_wave = 0.546;

}  // namespace wingbeat::gpu::weights
