"""The extension's dtypes, as NumPy knows them."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

BOOL = np.dtype(np.bool_)
INT64 = np.dtype(np.int64)
FLOAT16 = np.dtype(np.float16)
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)

INTEGERS = tuple(np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64))
FLOATS = (FLOAT16, BFLOAT16, FLOAT32, FLOAT64)

# In the order of their codes in the binary form. A dtype's `name` is its name in SQL too.
DTYPES: tuple[np.dtype, ...] = (BOOL, *INTEGERS, *FLOATS)

# Holds every value of every dtype exactly, so references are computed in it.
WIDE = np.dtype(np.longdouble)
if np.finfo(WIDE).nmant < 63:
    raise ImportError("the references need a long double of at least 64 significant bits")

# NumPy's own does not know bfloat16.
finfo: Callable[[np.dtype], Any] = ml_dtypes.finfo


def is_float(dtype: np.dtype) -> bool:
    """NumPy's own `kind` does not count bfloat16 as a float."""
    return dtype.kind == "f" or dtype == BFLOAT16


@np.errstate(invalid="ignore")
def widen(array: np.ndarray) -> np.ndarray:
    return (array.astype(FLOAT32) if array.dtype == BFLOAT16 else array).astype(WIDE)


def limits(dtype: np.dtype) -> tuple[np.longdouble, np.longdouble]:
    """The least and the greatest finite value."""
    if dtype == BOOL:
        return np.longdouble(0), np.longdouble(1)
    if is_float(dtype):
        greatest = np.longdouble(float(finfo(dtype).max))
        return -greatest, greatest
    return np.longdouble(np.iinfo(dtype).min), np.longdouble(np.iinfo(dtype).max)


def working_dtype(dtype: np.dtype) -> np.dtype:
    """16-bit floats are computed in float32."""
    return FLOAT32 if dtype in (FLOAT16, BFLOAT16) else dtype


def ulp(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The gap between neighbouring floats of `dtype` at each of the WIDE `values`."""
    info = finfo(dtype)
    magnitude = np.fmin(np.fmax(np.abs(values), float(info.smallest_normal)), float(info.max))
    return np.asarray(np.ldexp(np.longdouble(1), np.frexp(magnitude)[1] - 1 - info.nmant))
