"""Reductions within one tensor."""

import re
from functools import partial
from itertools import combinations

import numpy as np
import pytest

from oracle import generate, reductions
from oracle.dtypes import DTYPES, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT64, is_float, widen
from oracle.expect import Near, Refusal, within_ulps
from oracle.generate import choose, small
from oracle.model import Number, astype
from oracle.reductions import MODELS, SKIPPING, Totals, reduced, rounded, samples
from oracle.runner import EXTRA_SETTINGS, Case, case

SHAPES = [(), (0,), (1,), (7,), (37,), (0, 3), (0, 0), (5, 1), (3, 19), (2, 3, 4), (2, 0, 3, 2)]
# Several blocks, or several batches of outputs, along each kind of axis.
LARGE_SHAPES = [(4100,), (5, 2051), (2051, 2), (70, 61), (3, 700, 3), (4, 9, 5, 25)]
# One of each way of reading a block: as it is, widened to float32 or to float64, or exactly.
LARGE_DTYPES = [FLOAT32, FLOAT64, FLOAT16, np.dtype(np.int32), INT64]


def sql_options(options):
    return "".join(f", {name} => '{value}'" for name, value in options.items())


def axis_lists(rng, rank):
    """Every set of axes, in any order, some counted from the end."""
    for count in range(rank + 1):
        for axes in combinations(range(rank), count):
            yield np.array([a - choose(rng, (0, rank)) for a in rng.permutation(axes)], np.int32)


def check_every_form(oracle, rng, name, tensors, **options):
    model = partial(reduced, name, **options)
    extra = sql_options(options)
    oracle.check(f"{name}({{}}{extra})", [case(partial(model, axes=None), x) for x in tensors])
    oracle.check(
        f"{name}({{}}, {{}}, keepdims => true{extra})",
        [
            case(lambda x, axis: model(x, axis.value, True), x, Number("int4", axis))
            for x in tensors
            for axis in range(-x.ndim, 0)
        ],
    )
    if not name.startswith("arg"):
        cases = [case(model, x, axes) for x in tensors for axes in axis_lists(rng, x.ndim)]
        oracle.check(f"{name}({{}}, {{}}::int[]{extra})", cases)


def tensors_of(rng, dtypes, shapes):
    return [samples(rng, dtype, shape) for dtype in dtypes for shape in shapes]


@pytest.mark.parametrize("name", MODELS)
def test_every_dtype_and_axis(oracle, rng, name):
    check_every_form(oracle, rng, name, tensors_of(rng, DTYPES, SHAPES))


@pytest.mark.parametrize("name", MODELS)
def test_across_blocks(oracle, rng, name):
    tensors = [samples(rng, choose(rng, LARGE_DTYPES), shape) for shape in LARGE_SHAPES]
    check_every_form(oracle, rng, name, tensors + tensors_of(rng, LARGE_DTYPES, [(2051,)]))


@pytest.mark.parametrize("name", MODELS)
def test_lengths_around_the_vector_widths(oracle, rng, name):
    tensors = tensors_of(rng, (FLOAT32, FLOAT64), generate.VECTOR_LENGTHS)
    oracle.check(f"{name}({{}})", [case(partial(reduced, name, axes=None), x) for x in tensors])


@pytest.mark.parametrize("name", SKIPPING)
def test_skip_nan(oracle, rng, name):
    tensors = tensors_of(rng, (*FLOATS, INT64), [*SHAPES, (2, 40)])
    tensors += [samples(rng, FLOAT32, (3, 700)), np.array([[np.nan, np.nan], [1, np.nan]])]
    check_every_form(oracle, rng, name, tensors, skip_nan=True)


@pytest.mark.parametrize("skip_nan", [False, True])
@pytest.mark.parametrize("name", ["reduce_var", "reduce_std"])
def test_ddof(oracle, rng, name, skip_nan):
    tensors = tensors_of(rng, LARGE_DTYPES, [(1,), (2, 3), (20, 2)])
    for ddof in (1, 3):
        check_every_form(oracle, rng, name, tensors, skip_nan=skip_nan, ddof=ddof)


@pytest.mark.parametrize("p", [0, 1, 3, 0.5, -2, np.inf, -np.inf])
def test_norms(oracle, rng, p):
    tensors = [*tensors_of(rng, LARGE_DTYPES, SHAPES[:-1]), samples(rng, FLOAT32, (3, 700))]
    for skip_nan in (False, True):
        check_every_form(oracle, rng, "norm", tensors, skip_nan=skip_nan, p=p)


@pytest.mark.parametrize("name", ["norm", "reduce_logsumexp"])
def test_extremes_do_not_overflow(oracle, rng, name):
    rows = small(rng, FLOAT64, (5, 20))
    tensors = [
        rows * np.array([[1e300], [1e-300], [1e-320], [1], [0]]),
        (rows * np.array([[1e36], [1e-36], [1e-44], [1e3], [0]])).astype(FLOAT32),
    ]
    check_every_form(oracle, rng, name, tensors)


def test_variance_of_equal_values_is_zero(oracle, rng):
    values = [0.1, -1e308, 1e-300, 1 / 3, np.float32(0.1), np.int64(2**62 + 12345)]
    shapes = [(3, 2), (1000, 2), (5003, 1)]
    tensors = [np.full(shape, value) for value in values for shape in shapes]
    for options in ("", ", skip_nan => true"):
        oracle.check(f"reduce_var({{}}{options})", [Case((x,), 0.0) for x in tensors])
        oracle.check(
            f"reduce_max(reduce_std({{}}, 0{options}))", [Case((x,), 0.0) for x in tensors]
        )


def test_an_integer_total_is_refused_only_if_it_does_not_fit(oracle, rng):
    top = 2**63 - 1
    rows = [[top, 1, -1], [top, 1], [-top, -1], [-top, -2], [top] * 40 + [-top] * 40, [2**32] * 2]
    rows += [[-(2**62), 2], [2**62, 2], [2**62, 2, -1], [top] * 40 + [0], [2**53, 1]]
    tensors = [np.array(row, INT64) for row in rows]
    tensors += [np.array(row, np.uint64) for row in ([2**63, top], [2**63] * 2, [2**32, 2**32 - 1])]
    for name in ("reduce_sum", "reduce_prod"):
        check_every_form(oracle, rng, name, tensors)


@pytest.mark.parametrize("q", [0, 0.25, 0.9, 1])
def test_quantiles(oracle, rng, q):
    model = partial(reduced, "reduce_median", q=q)
    tensors = tensors_of(rng, DTYPES, [*SHAPES, (300,)])
    oracle.check(
        f"reduce_quantile({{}}, {q})", [case(partial(model, axes=None), x) for x in tensors]
    )
    oracle.check(
        f"reduce_quantile({{}}, {q}, {{}})",
        [
            case(lambda x, axis: model(x, axis.value), x, Number("int2", axis))
            for x in tensors
            for axis in range(x.ndim + 1)
        ],
    )


@np.errstate(all="ignore")
def to_1d(x, axis, scale):
    if not -x.ndim <= axis.value < x.ndim:
        raise Refusal("22023")
    length = x.shape[axis.value]
    rows = np.moveaxis(x, axis.value, 0).reshape(length, x.size // max(length, 1))
    if scale.dtype == FLOAT64 and not is_float(x.dtype):
        rows = rows.astype(FLOAT64)
    factor = astype(scale, reductions.summed_dtype(rows.dtype))
    dtype, values, error = reductions.total(rows)
    if not is_float(dtype):
        return reductions.checked(values.astype(object) * int(factor), dtype)
    return rounded(Totals(dtype, values * widen(factor), 2 * error * abs(factor)), (length,))


def test_reduce_to_1d(oracle, rng):
    scales = [Number("int4", 1), Number("int2", -3), Number("int8", 2**40), Number("float8", 0.1)]
    scales += [Number("numeric", 2), Number("float8", 1e39)]
    tensors = tensors_of(rng, DTYPES, SHAPES) + tensors_of(rng, [FLOAT32, INT64], LARGE_SHAPES)
    cases = [
        case(to_1d, x, Number("int4", axis), choose(rng, scales))
        for x in tensors
        for axis in range(-1, x.ndim - 1)
    ]
    oracle.check("reduce_to_1d({}, {}, {})", cases)


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(X{axis})" for name in MODELS for axis in ("", ", 0", ", -1")),
        "reduce_var(X, '{{0,2}}', skip_nan => true)",
        "reduce_to_1d(X, 1, 0.5)",
        "histogram(X, 5, 0, 9)",
        "bucketize(X, '[1,4]')",
    ],
)
def test_fusing_changes_no_bit(oracle, rng, call):
    """A subscript of an array hides the expression from the planner, so it is built whole."""
    shapes = [(2, 3, 5), (3, 31, 47), (6, 1, 2100)]
    rows = [
        (small(rng, dtype, s), small(rng, dtype, s[-1])) for dtype in FLOATS[2:] for s in shapes
    ]
    expression = "({0} - {1}) ^ 2"
    built = oracle.evaluate(call.replace("X", f"(ARRAY[{expression}])[1]"), rows)
    assert not any(isinstance(answer, Refusal) for answer in built)
    if "tensor.gpu" in EXTRA_SETTINGS and re.match(r"reduce_(sum|mean|var|std)\(", call):
        # A GPU sums a fused chain in an order of its own.
        built = [within_ulps(a.dtype, widen(a), 64) for a in map(np.asarray, built)]
    oracle.check(call.replace("X", expression), map(Case, rows, built))


def test_float32_is_summed_in_float64(oracle):
    x = np.full((3000, 2), 1, FLOAT32)
    x[0] = 2**24
    exact = widen(x).sum(axis=0)
    oracle.check("reduce_sum({})", [Case((x,), float(exact.sum()))])
    oracle.check("reduce_sum({}, 0)", [Case((x,), Near(FLOAT32, exact, 1))])
