"""Aggregates across rows, whole and in halves that are combined."""

import warnings
from functools import partial, reduce

import numpy as np
import pytest

from oracle import generate
from oracle.dtypes import BOOL, DTYPES, FLOAT64, INT64, is_float, ulp, widen, working_dtype
from oracle.expect import Near
from oracle.generate import any_bits, choose, small
from oracle.model import astype, promote
from oracle.reductions import real_dtype
from oracle.runner import case

ROWS = 5
SLOTS = [f"{{{i}}}" for i in range(ROWS)]
WEIGHTS = np.array([2, 0, 0.5, 3, -1])
SOURCE = f"unnest(ARRAY[{', '.join(SLOTS)}], '{{{{2,0,0.5,3,-1}}}}'::float8[]) r(t, w)"
EPSILON = np.finfo(FLOAT64).eps


def promoted(rows):
    """Floats first, as numpy.result_type takes them."""
    return reduce(promote, sorted((row.dtype for row in rows), key=DTYPES.index, reverse=True))


def stacked(rows):
    return np.stack([widen(row) for row in rows])


def near(dtype, value, scale):
    """Worked out in float64 from terms as large as `scale`, then rounded once."""
    value = np.asarray(value)
    return Near(dtype, value, 4 * ROWS * EPSILON * np.nan_to_num(scale) + ulp(value, dtype) / 2)


def total(function, *rows):
    dtype, x = promoted(rows), stacked(rows)
    if is_float(dtype):
        return near(working_dtype(dtype), function(x, 0), np.nansum(np.abs(x), 0))
    exact = np.asarray(sum(row.astype(object) for row in rows), object).astype(np.longdouble)
    return astype(exact, np.dtype(np.uint64) if dtype.kind == "u" else INT64)


def mean(function, *rows):
    x = stacked(rows)
    return near(real_dtype(promoted(rows)), function(x, 0), np.nansum(np.abs(x), 0))


def extreme(function, *rows):
    return astype(np.asarray(function(stacked(rows), 0)), promoted(rows))


def spread(function, ddof, *rows):
    """The error is relative to the answer, however large the mean."""
    x = widen(stacked(rows).astype(FLOAT64))
    value = function(x - np.nanmedian(x, 0), 0, ddof=ddof)
    return near(real_dtype(promoted(rows)), value, value)


def covariance(*rows):
    x = widen(stacked(rows).astype(FLOAT64))
    value = np.cov(x - x[0], rowvar=False).reshape(x.shape[1], x.shape[1])
    deviations = np.sqrt(np.diag(value))
    return near(real_dtype(promoted(rows)), value, np.outer(deviations, deviations))


# Each aggregate's kind of state, and its model.
AGGREGATES = {
    "sum": ("sum", partial(total, np.sum)),
    "nansum": ("nansum", partial(total, np.nansum)),
    "avg": ("sum", partial(mean, np.mean)),
    "nanavg": ("nansum", partial(mean, np.nanmean)),
    "min": ("min", partial(extreme, np.min)),
    "max": ("max", partial(extreme, np.max)),
    "nanmin": ("nanmin", partial(extreme, np.nanmin)),
    "nanmax": ("nanmax", partial(extreme, np.nanmax)),
    "var_pop": ("moments", partial(spread, np.var, 0)),
    "var_samp": ("moments", partial(spread, np.var, 1)),
    "stddev_pop": ("moments", partial(spread, np.std, 0)),
    "stddev_samp": ("moments", partial(spread, np.std, 1)),
    "nanstddev_pop": ("nanmoments", partial(spread, np.nanstd, 0)),
    "nanstddev_samp": ("nanmoments", partial(spread, np.nanstd, 1)),
}


def with_gaps(rng, dtype, shape):
    values = small(rng, dtype, shape)
    if not is_float(dtype):
        return values
    odd = rng.choice([np.nan, np.inf, -np.inf], shape, p=[0.9, 0.05, 0.05])
    return np.where(rng.random(shape) < 0.4, np.asarray(odd).astype(dtype), values)


def large_integers(rng, dtype, shape):
    return small(rng, dtype, shape) if is_float(dtype) else any_bits(rng, dtype, shape)


def groups(rng, shapes):
    """Lists of rows: of each dtype, of mixed dtypes, and far from zero."""
    for make in (small, with_gaps, large_integers):
        mixes = [[choose(rng, DTYPES) for _ in range(ROWS)] for _ in range(12)]
        exact = [[choose(rng, (BOOL, *DTYPES[1:8])) for _ in range(ROWS)] for _ in range(4)]
        for dtypes in [[dtype] * ROWS for dtype in DTYPES] + mixes + exact:
            shape = choose(rng, shapes)
            yield [make(rng, dtype, shape) for dtype in dtypes]
    for offset in (1e9, -1e15):
        yield [offset + rng.normal(size=33) for _ in range(ROWS)]


def cases(rng, model, longest=generate.LENGTHS[-1]):
    shapes = [(n,) for n in generate.LENGTHS if n <= longest]
    if longest > 100:
        shapes += [generate.shape(rng) for _ in range(12)]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # NumPy warns of each element that has nothing but NaN.
        warnings.simplefilter("ignore", RuntimeWarning)
        return [case(model, *rows) for rows in groups(rng, shapes)]


@pytest.mark.parametrize("name", AGGREGATES)
def test_aggregate_whole_and_combined(oracle, rng, name):
    kind, model = AGGREGATES[name]
    expected = cases(rng, model)
    oracle.check(f"(SELECT {name}(t) FROM {SOURCE})", expected)

    def through_text(slots):
        state = reduce(lambda s, t: f"tensor_state_add_{kind}({s}, {t})", slots, "NULL")
        return f"{state}::text::tensor_state"

    halves = f"{through_text(SLOTS[:2])}, {through_text(SLOTS[2:])}"
    oracle.check(f"tensor_state_{name}(tensor_state_combine({halves}))", expected)


def test_weighted_avg(oracle, rng):
    model = partial(mean, partial(np.average, weights=WEIGHTS))
    oracle.check(f"(SELECT weighted_avg(t, w) FROM {SOURCE})", cases(rng, model))


def test_covariance(oracle, rng):
    query = f"(SELECT covariance(t) FROM {SOURCE})"
    oracle.check(query, cases(rng, covariance, longest=65), same_bits=False)


def test_tensor_agg(oracle, rng):
    expected = cases(rng, lambda *rows: astype(stacked(rows), promoted(rows)))
    oracle.check(f"(SELECT tensor_agg(t) FROM {SOURCE})", expected)


@pytest.mark.parametrize("count", [2, 3, 4, 15, 16, 255, 256, 511, 3000])
def test_many_drifting_rows_with_a_large_mean(oracle, rng, count):
    """The counts lie around the sizes of covariance's blocks."""
    rows = 1e12 + rng.normal(size=(count, 7)) @ rng.normal(size=(7, 7)) + np.arange(count)[:, None]
    query = "SELECT covariance(t), variance(t), avg(t) FROM unnest(%b) t"
    matrix, variance, average = oracle.connection.execute(
        query, [list(rows)], binary=True
    ).fetchone()
    expected = np.cov(rows - rows[0], rowvar=False)
    np.testing.assert_allclose(matrix, expected, rtol=0, atol=1e-13 * expected.max())
    np.testing.assert_array_equal(matrix, matrix.T)
    np.testing.assert_allclose(variance, np.diag(expected), rtol=1e-13)
    np.testing.assert_allclose(average, rows.mean(0), rtol=1e-13)
