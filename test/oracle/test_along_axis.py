"""Functions along one axis that keep it, and bins."""

from functools import partial
from itertools import product

import numpy as np
import pytest

from oracle import generate
from oracle.dtypes import (
    BOOL,
    DTYPES,
    FLOAT32,
    FLOAT64,
    INT64,
    finfo,
    is_float,
    ulp,
    widen,
    working_dtype,
)
from oracle.expect import Near, Refusal
from oracle.generate import choose, small
from oracle.model import Number, round_to
from oracle.reductions import (
    EPSILON,
    checked,
    integers,
    real_dtype,
    reals,
    relative,
    samples,
    summed_dtype,
)
from oracle.runner import case

SHAPES = [(), (0,), (1,), (9,), (130,), (0, 3), (4, 1), (3, 19), (2, 3, 4), (2, 0, 3)]
LARGE_SHAPES = [(4100,), (2, 2051), (70, 61)]


def everyday(rng):
    tensors = [samples(rng, dtype, shape) for dtype in DTYPES for shape in SHAPES]
    return tensors + [
        samples(rng, d, s) for s in LARGE_SHAPES for d in (FLOAT32, choose(rng, DTYPES))
    ]


def along_each_axis(model, tensors):
    """Cases for a model of the last axis, and for the axis that a rank-0 tensor lacks."""

    @np.errstate(all="ignore")
    def moved(x, axis):
        if x.ndim == 0:
            raise Refusal("22023")
        answer = model(x.swapaxes(axis.value, -1))
        if not isinstance(answer, Near):
            return answer.swapaxes(axis.value, -1)
        parts = (part.swapaxes(axis.value, -1) for part in (answer.value, answer.tolerance))
        return Near(answer.dtype, *parts)

    return [
        case(moved, x, Number("int4", axis))
        for x in tensors
        for axis in range(-1, max(x.ndim - 1, 0))
    ]


def running(ufunc, x):
    dtype = summed_dtype(x.dtype)
    if is_float(dtype):
        return ufunc.accumulate(x.astype(FLOAT64), axis=-1).astype(dtype)
    return checked(ufunc.accumulate(integers(x), axis=-1), dtype)


def diff(x):
    if is_float(x.dtype):
        return round_to(widen(np.diff(x.astype(working_dtype(x.dtype)))), x.dtype)
    return checked(np.diff(integers(x)), INT64 if x.dtype == BOOL else x.dtype)


def normalized(x, value, error):
    """`error` is in units of the working dtype's epsilon; then the result is rounded."""
    dtype = real_dtype(x.dtype)
    working = working_dtype(dtype)
    tolerance = error * float(finfo(working).eps) + ulp(value, working) + ulp(value, dtype) / 2
    return Near(dtype, value, np.where(np.isfinite(tolerance), tolerance, 0))


def summing(x):
    """What a float64 sum of a line may lose, in the same units."""
    return x.shape[-1] * EPSILON / float(finfo(working_dtype(real_dtype(x.dtype))).eps)


def shifted(x):
    below = widen(x) - widen(x).max(axis=-1, keepdims=True, initial=-np.inf)
    return below, np.exp(below).sum(axis=-1, keepdims=True)


def softmax(x):
    below, total = shifted(x)
    value = np.exp(below) / total
    return normalized(x, value, value * (np.abs(below) / 2 + 6 + summing(x)))


def log_softmax(x):
    below, total = shifted(x)
    value = below - np.log(total)
    return normalized(x, value, np.abs(value) + 6 + summing(x))


def l2_normalize(x):
    norms = np.linalg.norm(reals(x), axis=-1, keepdims=True)
    value = reals(x) / np.where(norms == 0, 1, norms)
    return normalized(x, value, np.abs(value) * summing(x))


def layer_norm(x, eps=1e-5):
    y, count = relative(x), np.longdouble(x.shape[-1])
    centred = y - y.sum(axis=-1, keepdims=True) / count
    spread = np.sqrt((centred**2).sum(axis=-1, keepdims=True) / count + eps)
    size = np.abs(y).sum(axis=-1, keepdims=True) / count
    return normalized(x, centred / spread, summing(x) * (np.abs(centred) + size) / spread)


def argsort(x, descending=False):
    return np.argsort(-widen(x) if descending else widen(x), axis=-1, kind="stable")


def sort(x, descending=False):
    return np.take_along_axis(x, argsort(x, descending), axis=-1)


NORMALIZERS = {"softmax": softmax, "log_softmax": log_softmax, "l2_normalize": l2_normalize}
MODELS = {
    "cumsum": partial(running, np.add),
    "cumprod": partial(running, np.multiply),
    "diff": diff,
    **NORMALIZERS,
}


@pytest.mark.parametrize("name", MODELS)
def test_every_dtype_and_axis(oracle, rng, name):
    oracle.check(f"{name}({{}}, {{}})", along_each_axis(MODELS[name], everyday(rng)))


def test_layer_norm(oracle, rng):
    for sql, eps in [("layer_norm({})", 1e-5), ("layer_norm({}, 0.5)", 0.5)]:
        cases = along_each_axis(partial(layer_norm, eps=eps), everyday(rng))
        oracle.check(sql, [c for c in cases if c.operands[1].value == -1])


@pytest.mark.parametrize("name", NORMALIZERS)
def test_extremes_do_not_overflow(oracle, rng, name):
    rows = rng.uniform(0.1, 1, (6, 20))
    tensors = [
        rows * np.array([[1.7e308], [-1e300], [1e-300], [1e-320], [700], [0]]),
        (rows * np.array([[3e38], [-1e36], [1e-36], [1e-44], [90], [0]])).astype(FLOAT32),
    ]
    cases = along_each_axis(NORMALIZERS[name], tensors)
    oracle.check(f"{name}({{}}, {{}})", cases)


def hard_to_sort(rng):
    """Keys that differ in every byte, at lengths on both sides of the change of method."""
    lengths = (12, 13, 48, 49, 96, 97, 600)
    tensors = [generate.mixed(rng, dtype, n) for dtype in DTYPES for n in lengths]
    return tensors + [rng.choice(generate.edges(dtype), 150) for dtype in DTYPES]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("model", [sort, argsort])
def test_sorting_is_stable_with_nan_last(oracle, rng, model, descending):
    cases = along_each_axis(
        partial(model, descending=descending), everyday(rng) + hard_to_sort(rng)
    )
    oracle.check(f"{model.__name__}({{}}, {{}}, {descending})", cases)


@pytest.mark.parametrize("k", [0, 1, 3, 32, 33, 100])
def test_top_k(oracle, rng, k):
    def first(model, x):
        if k > x.shape[-1]:
            raise Refusal("22023")
        return model(x, descending=True)[..., :k]

    tensors = [x for x in everyday(rng) + hard_to_sort(rng) if k < 32 or x.size >= k]
    for field, model in [("scores", sort), ("indices", argsort)]:
        cases = along_each_axis(partial(first, model), tensors)
        oracle.check(f"(top_k({{}}, {k}, {{}})).{field}", cases)


def test_bucketize(oracle, rng):
    def digitize(x, edges):
        x, edges = widen(x), widen(edges)
        if edges.size > 0 and edges[0] > edges[-1]:
            return edges.size - np.searchsorted(edges[::-1], x, side="right")
        return np.searchsorted(edges, x, side="right")

    cases = []
    for dtype, edge_dtype in product(DTYPES, DTYPES):
        edges = sort(samples(rng, edge_dtype, rng.integers(9)), descending=rng.random() < 0.5)
        x = samples(rng, dtype, choose(rng, [*SHAPES, (2100,)]))
        cases.append(case(digitize, x, edges[~np.isnan(widen(edges))]))
    oracle.check("bucketize({}, {})", cases)


@pytest.mark.parametrize("bins, low, high", [(1, 0, 1), (10, 0, 1), (7, -3.5, 11), (4, 1, 1)])
def test_histogram(oracle, rng, bins, low, high):
    def histogram(x):
        edges = round_to(widen(np.histogram_bin_edges([], bins, (low, high))), real_dtype(x.dtype))
        values = x.astype(FLOAT64)
        return np.histogram(values[~np.isnan(values)], edges.astype(FLOAT64))[0]

    tenths = [(np.arange(-2, 13) / 10).astype(dtype) for dtype in filter(is_float, DTYPES)]
    tensors = [*everyday(rng), *tenths, small(rng, FLOAT64, 5000)]
    oracle.check(f"histogram({{}}, {bins}, {low}, {high})", [case(histogram, x) for x in tensors])


def test_histogram_keeps_every_digit_of_a_bigint_end(oracle, rng):
    low = 17 * 10**17 + 1
    x = low + rng.integers(-20, 120, 500)
    counts = np.histogram(x - low, 4, (0, 100))[0]
    oracle.check(f"histogram({{}}, 4, {low}, {low + 100})", [case(lambda _: counts, x)])
    oracle.check(
        "histogram({}, 1, 0::bigint, '2.5')", [case(lambda _: np.array([3]), np.arange(9))]
    )
