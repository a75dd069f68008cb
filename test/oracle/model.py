"""Promotion and conversion: NumPy 2's rules, with the differences that the manual lists."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache, reduce

import numpy as np

from oracle.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, INT64, is_float, limits, widen
from oracle.expect import refuse_where

INTEGER_TYPES = ("int2", "int4", "int8")
NUMBER_TYPES = (*INTEGER_TYPES, "float4", "float8", "numeric")


@dataclass(frozen=True)
class Number:
    """A SQL number as an operand."""

    sql_type: str
    value: int | float

    @property
    def dtype(self) -> np.dtype:
        return INT64 if self.sql_type in INTEGER_TYPES else FLOAT64

    @property
    def text(self) -> str:
        return str(Decimal(repr(self.value)))

    @property
    def array(self) -> np.ndarray:
        """The value that the SQL type holds, at rank 0."""
        if self.sql_type == "float4":
            return np.array(self.value, FLOAT32)
        if isinstance(self.value, float) or self.sql_type == "float8":
            return np.array(self.value, FLOAT64)
        return np.array(self.value, np.longdouble)


Operand = np.ndarray | Number


def as_array(operand: Operand) -> np.ndarray:
    return operand.array if isinstance(operand, Number) else operand


@cache
def promote(a: np.dtype, b: np.dtype) -> np.dtype:
    if BFLOAT16 not in (a, b):
        return np.promote_types(a, b)
    if FLOAT16 in (a, b):
        return FLOAT32
    result = np.promote_types(*(FLOAT16 if dtype == BFLOAT16 else dtype for dtype in (a, b)))
    return BFLOAT16 if result == FLOAT16 else result


def is_weak(operand: Operand, operands: tuple[Operand, ...]) -> bool:
    """Numbers are weak, and so is a rank-0 tensor beside a tensor of higher rank."""
    if isinstance(operand, Number):
        return True
    return operand.ndim == 0 and any(as_array(other).ndim for other in operands)


def common_dtype(*operands: Operand) -> np.dtype:
    dtype = reduce(promote, (x.dtype for x in operands if not is_weak(x, operands)), BOOL)
    weak = [x.dtype for x in operands if is_weak(x, operands)]
    if not is_float(dtype) and any(map(is_float, weak)):
        return FLOAT64
    if dtype == BOOL and any(kind != BOOL for kind in weak):
        return INT64
    return dtype


@np.errstate(all="ignore")
def round_to(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """WIDE `values` rounded once to a float dtype, ties to even."""
    if dtype.itemsize > 2:
        return values.astype(dtype)

    # The libraries go through float32 and so round twice. Rounding to odd makes that harmless.
    nearest = values.astype(FLOAT32)
    inexact = np.isfinite(nearest) & (nearest != values)
    truncated = nearest.view(np.uint32) - (inexact & (np.abs(nearest) > np.abs(values)))
    return np.asarray(truncated | inexact).view(FLOAT32).astype(dtype)


@np.errstate(all="ignore")
def astype(operand: Operand, dtype: np.dtype, saturate: bool = False) -> np.ndarray:
    """An explicit cast. Also turns a WIDE result into a tensor, refusing an overflow."""
    source = as_array(operand)
    if source.dtype == dtype:
        return source
    values = widen(source)
    if dtype == BOOL:
        return np.asarray(values != 0)

    least, greatest = limits(dtype)
    if is_float(dtype):
        if saturate:
            values = np.where(np.isinf(values), values, np.clip(values, least, greatest))
        result = round_to(values, dtype)
        refuse_where("22003", np.isinf(result) & np.isfinite(values))
        return result

    values = np.trunc(values)
    if saturate:
        values = np.clip(np.where(np.isnan(values), 0, values), least, greatest)
    refuse_where("22003", ~((values >= least) & (values <= greatest)))
    return np.asarray(values).astype(dtype)


@np.errstate(all="ignore")
def assign(source: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Assignment to a column, which loses nothing but float precision."""
    values = widen(source)
    if dtype == BOOL:
        refuse_where("22000", (values != 0) & (values != 1))
    elif not is_float(dtype):
        # A fraction that is also out of range is reported as out of range.
        in_range = np.trunc(values) == np.clip(np.trunc(values), *limits(dtype))
        refuse_where("22000", np.isnan(values) | (in_range & (values != np.trunc(values))))
    return astype(source, dtype)
