"""The kinds of expected answer, and how a result is held to one.

An answer is an array (same dtype, shape and bits, any NaN standing for any other), a `Near`,
a `Refusal`, or a plain SQL value such as a float, a bool or None.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from oracle.dtypes import is_float, limits, ulp, widen, working_dtype


class Refusal(Exception):
    """An error with this SQLSTATE. `where` marks the elements that cause it, if known."""

    def __init__(self, sqlstate: str, where: np.ndarray | None = None) -> None:
        super().__init__(f"ERROR {sqlstate}")
        self.sqlstate = sqlstate
        self.where = where


def refuse_where(sqlstate: str, where: np.ndarray) -> None:
    if where.any():
        raise Refusal(sqlstate, where)


@dataclass(frozen=True)
class Near:
    """A float tensor (or a float8) whose elements lie within `tolerance` of the WIDE `value`."""

    dtype: np.dtype
    value: np.ndarray
    tolerance: np.ndarray | float
    signed_zeros: bool = False

    def __getitem__(self, index: np.ndarray) -> "Near":
        tolerance = np.broadcast_to(self.tolerance, self.value.shape)
        return Near(self.dtype, self.value[index], tolerance[index], self.signed_zeros)


def within_ulps(
    dtype: np.dtype,
    value: np.ndarray,
    ulps: np.ndarray | float,
    scale: np.ndarray | None = None,
    signed_zeros: bool = False,
) -> Near:
    """`value`, computed in the working dtype to `ulps` of `scale` (or of itself), then rounded."""
    working = working_dtype(dtype)
    tolerance = ulps * ulp(value if scale is None else scale, working)
    if working != dtype:
        tolerance = tolerance + ulp(value, dtype) / 2
    return Near(dtype, value, tolerance, signed_zeros)


@np.errstate(all="ignore")
def _wrong_bits(got: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    bits = f"u{got.itemsize}"
    wrong: np.ndarray = got.view(bits) != wanted.view(bits)
    return wrong & ~(np.isnan(got) & np.isnan(wanted)) if is_float(got.dtype) else wrong


@np.errstate(all="ignore")
def _too_far(result: np.ndarray, near: Near) -> np.ndarray:
    got, wanted = widen(result), near.value

    # A result may round to infinity, which stands one step past the greatest finite value.
    greatest = limits(near.dtype)[1]
    end = greatest + ulp(np.asarray(greatest), near.dtype)
    right = np.abs(np.clip(got, -end, end) - np.clip(wanted, -end, end)) <= near.tolerance
    right = np.where(np.isinf(wanted), got == wanted, right)
    right = np.where(np.isnan(wanted), np.isnan(got), right)
    if near.signed_zeros:
        right &= (wanted != 0) | ((got == 0) & (np.signbit(got) == np.signbit(wanted)))
    return np.asarray(~right)


def mismatch(got: Any, wanted: Any, operands: tuple[Any, ...] = ()) -> str | None:
    """How `got` differs from `wanted`, or None if it does not."""
    if isinstance(got, Refusal) or isinstance(wanted, Refusal):
        same = getattr(got, "sqlstate", None) == getattr(wanted, "sqlstate", None)
        return None if same else f"got {got!r} {getattr(got, '__cause__', '')}, not {wanted!r}"
    if got is None or wanted is None:
        return None if got is wanted else f"got {got!r}, not {wanted!r}"

    got = np.asarray(got)
    if not isinstance(wanted, Near):
        wanted = np.asarray(wanted)
    values = wanted.value if isinstance(wanted, Near) else wanted
    if (got.dtype, got.shape) != (wanted.dtype, values.shape):
        return f"got {got.dtype}{got.shape}, not {wanted.dtype}{values.shape}"

    wrong = _too_far(got, wanted) if isinstance(wanted, Near) else _wrong_bits(got, wanted)
    if not wrong.any():
        return None
    first = tuple(np.argwhere(wrong)[0].tolist())
    inputs = [x[first].item() for x in operands if getattr(x, "shape", None) == got.shape]
    return (
        f"{wrong.sum()} of {got.size} differ; at {first} of inputs {inputs} "
        f"got {got[first].item()!r}, not {values[first].item()!s}"
    )
