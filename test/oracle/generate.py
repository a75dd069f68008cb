"""Seeded operands: values, edge values, lengths and shapes."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from oracle.dtypes import BOOL, DTYPES, FLOAT64, INTEGERS, WIDE, finfo, is_float, limits, widen
from oracle.model import Number, astype, round_to

Shape = tuple[int, ...]
T = TypeVar("T")

# Around each vector width (2 to 64 lanes, unrolled twice), and around each block size.
VECTOR_LENGTHS = sorted({n + d for n in (1, 4, 8, 16, 32, 64, 128) for d in (-1, 0, 1)})
BLOCK_LENGTHS = [n + d for n in (256, 512, 1024, 2048, 4096) for d in (-1, 0, 1)]
LENGTHS = VECTOR_LENGTHS + BLOCK_LENGTHS

_NON_FINITE = (float("inf"), float("-inf"), float("nan"))

# Of each SQL type: some that every dtype holds, some that only the wider ones do.
NUMBERS = tuple(
    Number(sql_type, value)
    for sql_type, values in {
        "int2": (0, 3, -1, 300),
        "int4": (2, -128, 70000),
        "int8": (1, 2**53 + 1, 2**63 - 1, -(2**63)),
        "float4": (0.1, -2.0),
        "float8": (0.1, -0.0, 3.0, 1e39, -1e300, 1e-60, *_NON_FINITE),
        "numeric": (2, -0.1, 70000.5, float("nan")),
    }.items()
    for value in values
)


def seeded(*labels: object) -> np.random.Generator:
    """A generator that depends on the labels alone, so a test draws the same when run alone."""
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def small(rng: np.random.Generator, dtype: np.dtype, shape: Shape | int) -> np.ndarray:
    """Everyday values. The product of two fits every dtype."""
    if is_float(dtype):
        return np.asarray(rng.normal(0, 3, shape)).astype(dtype)
    least, greatest = limits(dtype)
    return np.asarray(rng.integers(max(int(least), -11), min(int(greatest), 11) + 1, shape), dtype)


def any_bits(rng: np.random.Generator, dtype: np.dtype, shape: Shape | int) -> np.ndarray:
    """Values of every magnitude, with subnormals and NaN among them."""
    if dtype == BOOL:
        return small(rng, dtype, shape)
    bits = rng.integers(0, 256**dtype.itemsize, shape, f"u{dtype.itemsize}")
    if is_float(dtype):
        return np.asarray(bits).view(dtype)
    shifts = rng.integers(0, 8 * dtype.itemsize, shape, dtype)
    return np.asarray(np.asarray(bits).view(dtype) >> shifts)


def every_value(dtype: np.dtype) -> np.ndarray:
    """Each bit pattern of a dtype of one or two bytes."""
    if dtype == BOOL:
        return np.array([False, True])
    return np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)


def _held_by(dtype: np.dtype, values: list[np.ndarray]) -> np.ndarray:
    held = astype(np.concatenate(values), dtype, saturate=True)
    return np.unique(held.view(f"u{dtype.itemsize}")).view(dtype)


@cache
def edges(dtype: np.dtype) -> np.ndarray:
    """A few values at which arithmetic goes wrong: few enough to try every pair."""
    least, greatest = limits(dtype)
    values = [0, 1, -1, 2, -3, 7, least, greatest]
    if is_float(dtype):
        info = finfo(dtype)
        tiny = (float(info.smallest_subnormal), -float(info.smallest_normal))
        values += [-0.0, 0.5, -2.5, 0.1, *tiny, *_NON_FINITE]
    else:
        root = np.floor(np.sqrt(greatest))
        values += [least + 1, greatest - 1, greatest // 2 + 1, root, root + 1, 2**53 + 1]
    return _held_by(dtype, [np.array(values, WIDE)])


@cache
@np.errstate(all="ignore")
def boundaries(dtype: np.dtype) -> np.ndarray:
    """The values of `dtype` around each other dtype's ends and rounding ties."""
    points = [widen(edges(other)) for other in DTYPES]
    points += [np.array(limits(other)) + step for other in INTEGERS for step in (-1, -0.5, 0.5, 1)]
    for other in filter(is_float, DTYPES):
        info = finfo(other)
        half = np.longdouble(float(info.eps)) / 2
        ties = np.outer([1 + half, 1 + 3 * half], np.array([1, 2**14, 2**30, 2**62], WIDE))
        overflow = np.ldexp(2 - half, info.maxexp - 1)
        underflow = np.longdouble(float(info.smallest_subnormal)) / 2
        points += [ties.ravel(), -ties.ravel(), np.array([overflow, -overflow, underflow])]

    centres = np.concatenate(points)
    if not is_float(dtype):
        return _held_by(dtype, [centres - 1, centres, centres + 1])
    rounded = round_to(centres, dtype)
    beside = [
        np.nextafter(rounded, np.array(end, FLOAT64).astype(dtype)) for end in _NON_FINITE[:2]
    ]
    return _held_by(dtype, [rounded, *beside])


def mixed(rng: np.random.Generator, dtype: np.dtype, count: int) -> np.ndarray:
    """`count` values, half everyday and half of any magnitude."""
    return np.where(rng.random(count) < 0.5, small(rng, dtype, count), any_bits(rng, dtype, count))


def shape(rng: np.random.Generator, min_rank: int = 0, max_rank: int = 4) -> Shape:
    """A small shape, now and then an empty one."""
    lengths = (0, *[1, 2, 2, 3, 3, 4, 5, 7, 9, 17] * 3)
    return tuple(rng.choice(lengths, rng.integers(min_rank, max_rank + 1)).tolist())


def broadcastable(rng: np.random.Generator, full: Shape) -> Shape:
    """A shape that broadcasts to `full`."""
    kept = full[rng.integers(len(full) + 1) :] if rng.random() < 0.4 else full
    return tuple(1 if rng.random() < 0.3 else length for length in kept)


def choose(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """As `rng.choice`, which would turn the choices into an array."""
    return choices[int(rng.integers(len(choices)))]
