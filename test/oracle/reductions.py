"""What each reduction should give, within the bounds that the manual states.

A model takes rows: one for each output, holding the elements that go into it. It returns their
results, exact or in WIDE, with the error allowed before the result is rounded to its dtype.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oracle.dtypes import BOOL, FLOAT64, INT64, WIDE, is_float, limits, ulp, widen, working_dtype
from oracle.expect import Near, Refusal
from oracle.generate import choose, edges, small

EPSILON = np.longdouble(2.0**-52)
Axes = int | tuple[int, ...] | None


class Totals(NamedTuple):
    dtype: np.dtype
    values: np.ndarray
    error: Any = 0


def summed_dtype(dtype: np.dtype) -> np.dtype:
    if is_float(dtype):
        return working_dtype(dtype)
    return np.dtype(np.uint64) if dtype.kind == "u" else INT64


def real_dtype(dtype: np.dtype) -> np.dtype:
    return dtype if is_float(dtype) else FLOAT64


def checked(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Python integers as `dtype`, which must hold them."""
    least, greatest = map(int, limits(dtype))
    if not all(least <= value <= greatest for value in values.flat):
        raise Refusal("22003")
    return values.astype(dtype)


def integers(array: np.ndarray) -> np.ndarray:
    return array.astype(summed_dtype(array.dtype)).astype(object)


def reals(array: np.ndarray) -> np.ndarray:
    """An integer is rounded to float64 before any float-valued function, as in NumPy."""
    return widen(array.astype(real_dtype(array.dtype)))


def relative(rows: np.ndarray) -> np.ndarray:
    """For functions of differences alone: integers are subtracted before they are rounded."""
    if is_float(rows.dtype):
        return widen(rows)
    return widen(rows) - widen(rows).min(axis=-1, keepdims=True, initial=2.0**64)


def _without_nan(rows: np.ndarray, skip_nan: bool, neutral: float) -> np.ndarray:
    x = reals(rows)
    return np.where(np.isnan(x), neutral, x) if skip_nan else x


def _count(rows: np.ndarray, skip_nan: bool) -> np.ndarray:
    return np.asarray((~(np.isnan(widen(rows)) & skip_nan)).sum(axis=1), WIDE)


def total(rows: np.ndarray, skip_nan: bool = False) -> Totals:
    dtype = summed_dtype(rows.dtype)
    if not is_float(dtype):
        return Totals(dtype, checked(integers(rows).sum(axis=1), dtype))
    x = _without_nan(rows, skip_nan, 0)
    return Totals(dtype, x.sum(axis=1), rows.shape[1] * EPSILON * np.abs(x).sum(axis=1))


def product(rows: np.ndarray, skip_nan: bool = False) -> Totals:
    dtype = summed_dtype(rows.dtype)
    if not is_float(dtype):
        return Totals(dtype, checked(np.array([math.prod(r) for r in integers(rows)], "O"), dtype))
    values = _without_nan(rows, skip_nan, 1).prod(axis=1)
    return Totals(dtype, values, rows.shape[1] * EPSILON * np.abs(values))


def mean(rows: np.ndarray, skip_nan: bool = False) -> Totals:
    x = _without_nan(rows, skip_nan, 0)
    values = x.sum(axis=1) / _count(rows, skip_nan)
    return Totals(real_dtype(rows.dtype), values, EPSILON * np.abs(x).sum(axis=1))


def _refuse_nothing(rows: np.ndarray) -> None:
    if rows.shape[1] == 0:
        raise Refusal("22000")


def extreme(plain: np.ufunc, skipping: np.ufunc) -> Callable[..., Totals]:
    def model(rows: np.ndarray, skip_nan: bool = False) -> Totals:
        _refuse_nothing(rows)
        return Totals(rows.dtype, (skipping if skip_nan else plain).reduce(widen(rows), axis=1))

    return model


def position(find: Callable[..., np.ndarray]) -> Callable[..., Totals]:
    def model(rows: np.ndarray) -> Totals:
        _refuse_nothing(rows)
        return Totals(INT64, find(widen(rows), axis=1))

    return model


def quantile(rows: np.ndarray, q: float = 0.5, skip_nan: bool = False) -> Totals:
    def of_row(row: np.ndarray) -> tuple[Any, Any]:
        row = np.sort(row[~np.isnan(row)] if skip_nan else row)
        if row.size == 0 or np.isnan(row[-1]):
            return np.nan, 0
        place = q * (row.size - 1)
        low, high = row[math.floor(place)], row[math.ceil(place)]
        # NumPy subtracts the two, and so gives NaN beside an infinity.
        if np.isinf(low) or np.isinf(high):
            return low + high, 0
        return np.interp(place, np.arange(row.size), row.astype(FLOAT64)), abs(low) + abs(high)

    values, sizes = np.array([of_row(row) for row in reals(rows)], WIDE).reshape(-1, 2).T
    return Totals(real_dtype(rows.dtype), values, 2 * EPSILON * sizes)


def variance(rows: np.ndarray, skip_nan: bool = False, ddof: int = 0) -> Totals:
    x = relative(rows)
    count = _count(rows, skip_nan)
    values = (np.nanvar if skip_nan and is_float(rows.dtype) else np.var)(x, axis=1, ddof=ddof)
    drift = mean(rows, skip_nan).error ** 2 * count / np.fmax(count - ddof, 1)
    return Totals(real_dtype(rows.dtype), values, (count + 3) * EPSILON * values + drift)


def deviation(rows: np.ndarray, skip_nan: bool = False, ddof: int = 0) -> Totals:
    dtype, values, error = variance(rows, skip_nan, ddof)
    return Totals(dtype, np.sqrt(values), np.sqrt(values + 2 * error) - np.sqrt(values))


def norm(rows: np.ndarray, skip_nan: bool = False, p: float = 2) -> Totals:
    if p == -np.inf:
        least = extreme(np.minimum, np.fmin)(np.abs(reals(rows)), skip_nan)
        return Totals(real_dtype(rows.dtype), least.values)
    x = np.abs(_without_nan(rows, skip_nan, 0 if p >= 0 else np.inf))
    values = x.max(axis=1, initial=0) if p == np.inf else np.linalg.norm(x, p, axis=1)
    roundings = (rows.shape[1] + 4) * max(1, 1 / abs(p) if p else 1)
    return Totals(real_dtype(rows.dtype), values, roundings * EPSILON * values)


def logsumexp(rows: np.ndarray) -> Totals:
    values = np.logaddexp.reduce(reals(rows), axis=1)
    error = EPSILON * (rows.shape[1] + 4 + np.abs(values))
    return Totals(real_dtype(rows.dtype), values, error)


SKIPPING: dict[str, Callable[..., Totals]] = {
    "reduce_sum": total,
    "reduce_prod": product,
    "reduce_mean": mean,
    "reduce_min": extreme(np.minimum, np.fmin),
    "reduce_max": extreme(np.maximum, np.fmax),
    "reduce_median": quantile,
    "reduce_var": variance,
    "reduce_std": deviation,
    "norm": norm,
}
COUNTING: dict[str, Callable[..., Totals]] = {
    "count_nonzero": lambda rows: Totals(INT64, (widen(rows) != 0).sum(axis=1)),
    "argmin": position(np.argmin),
    "argmax": position(np.argmax),
}
MODELS: dict[str, Callable[..., Totals]] = {
    **SKIPPING,
    **COUNTING,
    "reduce_logsumexp": logsumexp,
    "reduce_any": lambda rows: Totals(BOOL, (widen(rows) != 0).any(axis=1)),
    "reduce_all": lambda rows: Totals(BOOL, (widen(rows) != 0).all(axis=1)),
}


def rounded(totals: Totals, shape: tuple[int, ...]) -> Near | np.ndarray:
    dtype, values = totals.dtype, np.reshape(totals.values, shape)
    if not is_float(dtype):
        return values.astype(dtype)
    error = np.broadcast_to(totals.error, np.shape(totals.values)).reshape(shape)
    return Near(dtype, values, error + ulp(values, dtype) / 2)


def _as_sql_value(totals: Totals, is_count: bool, is_truth: bool) -> Any:
    if is_count or is_truth:
        return totals.values.item()
    value = np.asarray(totals.values, WIDE).reshape(())
    if not is_float(totals.dtype) and value.astype(FLOAT64) != value:
        raise Refusal("22003")
    return rounded(Totals(FLOAT64, value, np.reshape(totals.error, ())), ())


@np.errstate(all="ignore")
def reduced(name: str, x: np.ndarray, axes: Axes, keepdims: bool = False, **options: Any) -> Any:
    """The answer to `name(x, axes, keepdims, ...)`, or to `name(x, ...)` if `axes` is None."""
    listed = range(x.ndim) if axes is None else np.ravel(axes).astype(int).tolist()
    folded = sorted({axis % x.ndim for axis in listed if -x.ndim <= axis < x.ndim})
    if len(folded) != len(listed):
        raise Refusal("22023")
    kept = [axis for axis in range(x.ndim) if axis not in folded]
    lengths = [math.prod(x.shape[axis] for axis in part) for part in (kept, folded)]
    with warnings.catch_warnings(action="ignore"):
        totals = MODELS[name](x.transpose(kept + folded).reshape(lengths), **options)
    if axes is None:
        return _as_sql_value(totals, name in COUNTING, name in ("reduce_any", "reduce_all"))
    shape = [n if axis in kept else 1 for axis, n in enumerate(x.shape) if keepdims or axis in kept]
    return rounded(totals, tuple(shape))


def samples(rng: np.random.Generator, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    """Everyday values; in some tensors, with ties and with the dtype's extremes among them."""
    x = small(rng, dtype, shape)
    if is_float(dtype):
        special = np.array([np.nan, np.nan, np.inf, -np.inf, 0.0, -0.0, 1, 1, 20]).astype(dtype)
    else:
        special = edges(dtype)
    share = choose(rng, [0, 0, 2 / max(x.size, 4), 0.3])
    return np.where(rng.random(shape) < share, rng.choice(special, shape), x)
