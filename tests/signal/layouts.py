"""Runs a `Problem` on NumPy arrays, laid out in memory in random ways."""

import numpy as np
from bridge import call
from cases import GUARD, pick


def random_strides(rng, shape):
    """In any order, with gaps and negative ones."""
    strides, step = [0] * len(shape), 1
    for axis in pick(rng, range(len(shape))[::-1], rng.permutation(len(shape))):
        step *= pick(rng, 1, 1, 1, 2)
        strides[axis] = step * pick(rng, 1, 1, 1, -1)
        step = step * shape[axis] + pick(rng, 0, 0, 3)
    return strides


def offsets(shape, strides=None):
    """Of each element, from element 0."""
    if strides is None:
        return np.arange(np.prod(shape)).reshape(shape)
    return sum(index * stride for index, stride in zip(np.indices(shape), strides, strict=True))


def encode(reals, stored):
    if stored == "f16":
        return reals.astype("f2").view("u2")
    if stored == "bf16":
        bits = reals.astype("f4").view("u4")
        return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype("u2")
    return reals


def decode(memory, stored):
    if stored == "f16":
        return memory.view("f2").astype("f4")
    return (memory.astype("u4") << 16).view("f4") if stored == "bf16" else memory


def transform(kind, x, *fields, like=None, strides=(None, None), weights=None, **options):
    """`like` has the shape and type of the result. Checks that no gap is written to."""
    like = x if like is None else like
    stored = next((field[7:] for field in fields if field.startswith("stored=")), None)
    in_place = "inplace" in fields
    sides = zip((x, like), strides, ("isplit" in fields, "osplit" in fields), strict=True)
    places = []
    for array, steps, split in sides:
        at = offsets(array.shape, steps)
        at -= at.min()
        if array.dtype.kind == "c":
            at = np.stack([at, at + at.max() + 1] if split else [2 * at, 2 * at + 1], axis=-1)
        places.append(at)
    sizes = [at.max() + 1 for at in places]
    source = np.full(max(sizes) if in_place else sizes[0], np.nan, x.real.dtype)
    source[places[0]] = np.stack([x.real, x.imag], axis=-1) if x.dtype.kind == "c" else x
    whole = np.full((source.size if in_place else sizes[1]) + 2 * GUARD, np.nan, source.dtype)
    if in_place:
        whole[GUARD:-GUARD] = source
    whole = encode(whole, stored)
    target = whole[GUARD:-GUARD]

    shape = "x".join(map(str, (like if kind == "c2r" else x).shape))
    given = zip(("istrides", "ostrides"), strides, strict=True)
    fields += tuple(f"{name}={','.join(map(str, s))}" for name, s in given if s is not None)
    problem = ":".join([kind, f"f{8 * source.itemsize}", shape, *fields])
    extra = [] if weights is None else [weights]
    call(
        "transform",
        encode(source, stored),
        target,
        *extra,
        written=target,
        problem=problem,
        **options,
    )

    reals = decode(whole, stored)
    result = reals[GUARD + places[1]]
    reals[GUARD + places[1]] = np.nan
    if in_place:
        reals[GUARD + places[0]] = np.nan
    assert np.isnan(reals).all()
    return (
        np.ascontiguousarray(result).view(like.dtype)[..., 0] if like.dtype.kind == "c" else result
    )
