"""Inputs that overflow, underflow or cancel in float64, against exact arithmetic."""

import math
from bisect import bisect_right
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from oracle.dtypes import FLOAT32, FLOAT64, FLOATS, INT64, WIDE, ulp, widen
from oracle.expect import Near, within_ulps
from oracle.model import Number
from oracle.runner import Case

UINT64 = np.dtype(np.uint64)
LENGTHS = (2, 7, 40)


@pytest.fixture(autouse=True)
def many_digits():
    with localcontext(prec=120):
        yield


def exact(values):
    return [Fraction(x) for x in values.tolist()]


def decimal(x):
    return Decimal(x.numerator) / x.denominator


def near(values, ulps, scale=None):
    """Within `ulps` of each of the Decimal `values`, or of `scale`."""
    wide = np.vectorize(lambda x: np.longdouble(str(x)), [WIDE])(np.array(values, object))
    return Near(FLOAT64, wide, ulps * ulp(wide if scale is None else scale(wide), FLOAT64))


def large_integers(rng, length):
    """Matrices whose rows are close together, or cancel, or span the dtype."""
    noise = rng.integers(0, 1000, (4, length))
    signs = np.resize([1, -1], length)
    signed = [1700000000000000000, -(2**63), 2**62 * signs, rng.integers(-(2**63), 2**62, length)]
    unsigned = np.array([[2**64 - 1000], [2**63], [2**53], [0]], UINT64)
    return [np.stack(np.broadcast_arrays(*signed)) + noise, unsigned + noise.astype(UINT64)]


def hard_floats(rng, length):
    """Rows that need care, beside one that does not."""
    scales = np.array([[1.7e308], [1e160], [1e154], [1], [1e-160], [1e-300]])
    close = 1e16 + 2.0 * rng.integers(0, 4, (1, length))
    rows = [rng.uniform(-1, 1, (6, length)) * scales, rng.uniform(0.9, 1, (1, length)) * 1.7e308]
    return np.concatenate([*rows, close, np.full((1, length), 0.1)])


def hard_matrices(rng):
    return [x for n in LENGTHS for x in (*large_integers(rng, n), hard_floats(rng, n))]


def mean(row):
    return sum(row) / len(row)


def variance(row):
    centre = mean(row)
    return mean([(x - centre) ** 2 for x in row])


def along_both_axes(matrices, answer):
    answers = [(x, answer([exact(row) for row in x])) for x in matrices]
    return [
        Case((x if axis else x.T.copy(), Number("int4", axis)), wanted)
        for (x, wanted), axis in product(answers, (0, 1))
    ]


def test_means_and_quantiles_of_integers_are_rounded_once(oracle, rng):
    def quantile(q):
        def of_row(row):
            index, fraction = divmod(Fraction(q * (len(row) - 1)), 1)
            low, high = sorted(row)[index : index + 2]
            return low + (high - low) * fraction

        return of_row

    matrices = [x for n in LENGTHS for x in large_integers(rng, n)]
    for sql, model in [
        ("reduce_mean({}, {})", mean),
        ("reduce_median({}, {})", quantile(0.5)),
        ("reduce_quantile({}, 0.3, {})", quantile(0.3)),
    ]:
        cases = along_both_axes(matrices, lambda rows, f=model: [float(f(r)) for r in rows])
        oracle.check(sql, cases)


@pytest.mark.parametrize(
    "name, model",
    [
        ("reduce_var", lambda row: decimal(variance(row))),
        ("reduce_std", lambda row: decimal(variance(row)).sqrt()),
    ],
)
def test_variances(oracle, rng, name, model):
    cases = along_both_axes(hard_matrices(rng), lambda rows: near([model(r) for r in rows], 16))
    oracle.check(f"{name}({{}}, {{}})", cases)
    oracle.check(f"{name}(maximum({{0}}, {{0}}), {{1}}, skip_nan => true)", cases)


@pytest.mark.parametrize(
    "name, model, row",
    [
        ("reduce_sum", sum, [1e308] * 20 + [-1e308] * 19),
        ("reduce_mean", mean, [1.7e308] * 33),
        ("reduce_prod", math.prod, [1e200] * 9 + [1e-190] * 9),
        ("reduce_prod", math.prod, [1e-200] * 9 + [-1e190] * 9),
        ("reduce_prod", math.prod, [1e-160, 1e-160, 1e300]),
        ("reduce_prod", math.prod, [1e-20] * 16 + [1e20] * 15),
    ],
)
def test_totals_that_leave_the_range_and_come_back(oracle, rng, name, model, row):
    x = np.array(row) * rng.uniform(0.99, 1, (3, len(row)))
    cases = along_both_axes([x], lambda rows: near([decimal(model(r)) for r in rows], 200))
    oracle.check(f"{name}({{}}, {{}})", cases)


def test_a_product_of_float32_through_subnormals(oracle, rng):
    x = (np.array([1e-32] * 10 + [1e32] * 10) * rng.uniform(0.9, 1, (3, 20))).astype(FLOAT32)
    wanted = np.array([float(math.prod(exact(row))) for row in x], WIDE)
    oracle.check("reduce_prod({}, 1)", [Case((x,), within_ulps(FLOAT32, wanted, 1))])


@pytest.mark.parametrize("eps", [1e-5, 1e-310])
def test_layer_norm(oracle, rng, eps):
    def of_row(row):
        centre, spread = mean(row), decimal(variance(row) + Fraction(eps)).sqrt()
        return [decimal(x - centre) / spread for x in row]

    def largest(values):
        return np.abs(values).max(axis=1, keepdims=True)

    cases = [
        Case((x,), near([of_row(exact(r)) for r in x], 16, largest)) for x in hard_matrices(rng)
    ]
    oracle.check(f"layer_norm({{}}, {eps})", cases)


def test_small_terms_beside_the_greatest_are_kept(oracle, rng):
    def log_sum(row):
        return sum(decimal(x - max(row)).exp() for x in row).ln()

    logits = rng.permuted(np.hstack([np.zeros((6, 1)), -rng.integers(5, 90, (6, 3))]), axis=1)
    logits = logits.astype(INT64)
    cases = along_both_axes([logits * 1.0], lambda rows: near([log_sum(r) for r in rows], 8))
    oracle.check("reduce_logsumexp({}, {})", cases)
    wanted = near([[decimal(x) - log_sum(r) for x in r] for r in map(exact, logits)], 8)
    narrow = Near(FLOAT32, wanted.value, 4 * ulp(wanted.value, FLOAT32))
    cases = [Case((x,), wanted) for x in (logits * 1.0, logits + 2**62)]
    oracle.check("log_softmax({})", [*cases, Case((logits.astype(FLOAT32),), narrow)])


@pytest.mark.parametrize(
    "sql",
    [
        *(f"reduce_{name}({{}}, -1)" for name in ("sum", "prod", "mean", "var", "logsumexp")),
        *(f"{name}({{}})" for name in ("layer_norm", "log_softmax", "l2_normalize")),
        "norm({}, -1)",
    ],
)
def test_a_row_has_the_same_bits_alone_as_among_others(oracle, rng, sql):
    for length in LENGTHS:
        special = np.array([[np.nan], [np.inf], [0], [-50]]) * np.ones(length)
        special[:, 0] = 0
        x = np.concatenate([hard_floats(rng, length), special, rng.normal(0, 1, (4, length))])
        alone = np.stack(oracle.evaluate(sql, [(row,) for row in x]))
        oracle.check(sql, [Case((x,), alone)])


def test_bins_of_large_integers(oracle, rng):
    offsets = rng.integers(-600, 2600, 300)
    for low, bins in product([2**60, -(2**62)], [1, 7, 16]):
        edges = [low + Fraction(2048 * i, bins) for i in range(bins)]
        x = np.concatenate([offsets, [0, 2048, 2049, -1]]) + low
        places = [bisect_right(edges, v) - 1 for v in x.tolist() if low <= v <= low + 2048]
        wanted = np.bincount(places, minlength=bins)
        oracle.check(f"histogram({{}}, {bins}, {low}, {low + 2048})", [Case((x,), wanted)])

    values = [(offsets + 2**60).astype(dtype) for dtype in (INT64, UINT64, FLOAT64)]
    cases = []
    for x, edges in product(values, [np.sort(v[:40]) for v in values]):
        rising = exact(edges)
        cases.append(Case((x, edges), np.array([bisect_right(rising, v) for v in exact(x)])))
    oracle.check("bucketize({}, {})", cases)


def test_a_linspace_of_integers_rounds_exact_steps_down(oracle, rng):
    ends = [(0, 30), (7, -23), (-0.5, 9.5), (2.0**60, 2.0**60 + 1024), (-(2.0**63), 2.0**62)]
    cases = []
    for (start, stop), count in product(ends, [2, 23, *rng.integers(3, 700, 5).tolist()]):
        step = (Fraction(stop) - Fraction(start)) / (count - 1)
        wanted = np.array([math.floor(Fraction(start) + i * step) for i in range(count)])
        numbers = Number("float8", start), Number("float8", stop), Number("int4", count)
        cases.append(Case(numbers, wanted))
    oracle.check("tensor_linspace({}, {}, {}, 'int64')", cases)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_a_range_has_every_step_before_its_stop_and_no_other(oracle, rng, dtype):
    ranges = []
    for start, step, count in rng.integers([-30, -9, 1], [30, 9, 40], (200, 3)).tolist():
        if step != 0:
            ranges.append((start / 10, (start + count * step) / 10, step / 10))
    rows = [tuple(Number("float8", x) for x in r) for r in ranges]
    results = oracle.evaluate(f"tensor_arange({{}}, {{}}, {{}}, '{dtype}')", rows)
    for (start, stop, step), result in zip(ranges, results, strict=True):
        steps = (start + step * np.arange(len(np.arange(start, stop, step)))).astype(dtype)
        before = (widen(steps) - widen(np.array(stop).astype(dtype))) * step < 0
        assert result.tolist() == steps[before].tolist(), (start, stop, step)


@pytest.mark.parametrize(
    "statistic, kind, model",
    [
        ("avg", "sum", lambda row: decimal(mean(row))),
        ("nanavg", "nansum", lambda row: decimal(mean(row))),
        ("var_pop", "moments", lambda row: decimal(variance(row))),
        ("stddev_pop", "moments", lambda row: decimal(variance(row)).sqrt()),
        ("nanstddev_pop", "nanmoments", lambda row: decimal(variance(row)).sqrt()),
    ],
)
def test_aggregates(oracle, rng, statistic, kind, model):
    matrices = [x for n in LENGTHS for x in large_integers(rng, n)]
    for length in LENGTHS:
        growing = np.geomspace(1e-300, 1e300, length)
        matrices.append(np.vstack([hard_floats(rng, length), growing, growing[::-1]]))
    cases = [Case((x.T.copy(),), near([model(exact(r)) for r in x], 512)) for x in matrices]
    oracle.check(f"(SELECT {statistic}(value) FROM unstack({{}}))", cases)

    parts = f"""SELECT tensor_state_of_{kind}(value)::text::tensor_state AS state
                FROM unstack({{}}) WITH ORDINALITY AS u(i, value, n) GROUP BY n / 2"""
    merged = f"(SELECT tensor_state_{statistic}(tensor_state_merge(state)) FROM ({parts}) parts)"
    oracle.check(merged, cases)


@pytest.mark.parametrize("position", [0, 31, 32, 70, 99, 1030])
def test_aggregates_notice_one_extreme_element_anywhere_in_a_row(oracle, rng, position):
    cases = []
    for scale in (1e300, 1e-300):
        x = rng.normal(0, 1, (max(100, position + 1), 4))
        x[position] *= scale
        cases.append(Case((x.T.copy(),), near([decimal(variance(exact(r))).sqrt() for r in x], 16)))
    oracle.check("(SELECT stddev_pop(value) FROM unstack({}))", cases)


@pytest.mark.parametrize("weight", [1e-300, 1e-100, 3, 1e100, 1e300])
def test_weighted_averages(oracle, rng, weight):
    x = np.abs(hard_floats(rng, 7))
    cases = [Case((x.T.copy(),), near([decimal(mean(exact(r))) for r in x], 16))]
    oracle.check(f"(SELECT weighted_avg(value, {weight}) FROM unstack({{}}))", cases)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e280])
def test_weighted_averages_of_large_integers(oracle, rng, scale):
    cases = []
    for length, even in product(LENGTHS, [True, False]):
        weights = scale * (np.ones(length) if even else rng.uniform(0.1, 3, length))
        w = exact(weights)
        for x in large_integers(rng, length):
            totals = [sum(a * b for a, b in zip(exact(r), w, strict=True)) for r in x]
            cases.append(
                Case((x.T.copy(), weights), near([decimal(t / sum(w)) for t in totals], 8))
            )
    rows = """unstack({}) WITH ORDINALITY AS x(i, value, n)
              JOIN unnest({}::float8[]) WITH ORDINALITY AS w(weight, n) USING (n)"""
    oracle.check(f"(SELECT weighted_avg(value, weight) FROM {rows})", cases)

    parts = f"""SELECT tensor_state_of_weighted(value, weight)::text::tensor_state AS state
                FROM {rows} GROUP BY n / 2"""
    merged = f"(SELECT tensor_state_weighted_avg(tensor_state_merge(state)) FROM ({parts}) parts)"
    oracle.check(merged, cases)


@pytest.mark.parametrize(
    "rows, wanted",
    [
        (["[9007199254740993]", "[-9007199254740992]"], 0.5),
        (["[-9007199254740992]", "[9007199254740993]"], 0.5),
        (["int8:[2]", "[9007199254740993]", "[0.5]", "[-9007199254740992.0]"], 0.875),
        (["uint64:[18446744073709551615]", "[-18446744073709551616.0]"], -0.5),
        (["[9007199254740993]", "[Infinity]", "[1]"], math.inf),
    ],
)
def test_a_weighted_average_keeps_the_last_digit_among_other_dtypes(oracle, rows, wanted):
    values = ", ".join(f"('{row}'::tensor)" for row in rows)
    sql = f"(SELECT weighted_avg(v, {{}}) FROM (VALUES {values}) t(v))"
    oracle.check(sql, [Case((Number("float8", w),), np.array([wanted])) for w in (1, 0.25, 3)])


def covariance(a, b):
    centres = mean(a), mean(b)
    products = [(x - centres[0]) * (y - centres[1]) for x, y in zip(a, b, strict=True)]
    return decimal(sum(products) / (len(a) - 1))


@pytest.mark.parametrize("rows", [5, 600])
def test_covariance_whose_sums_overflow(oracle, rng, rows):
    """The last column's differences overflow too, but its covariance with a small one fits."""
    late = np.where(np.arange(rows) < rows // 2, 1e150, 1e154)
    scales = [1e154, late, np.geomspace(1e140, 1e154, rows), 1e-150, 1e-3]
    signs = np.resize([1, -1], rows) * rng.uniform(0.9, 1, (6, rows))
    x = signs * np.stack(np.broadcast_arrays(*scales, 1.7e308))
    columns = [exact(column) for column in x]
    wanted = near([[covariance(a, b) for b in columns] for a in columns], 256)
    cases = [Case((x.T.copy(),), wanted)]
    oracle.check("(SELECT covariance(value) FROM unstack({}))", cases, same_bits=False)


def test_covariance_of_large_integers(oracle, rng):
    cases = []
    for x in large_integers(rng, 40):
        rows = [exact(row) for row in x[:2]]
        wanted = near([[covariance(a, b) for b in rows] for a in rows], 64, np.max)
        cases.append(Case((x[:2].T.copy(),), wanted))
    oracle.check("(SELECT covariance(value) FROM unstack({}))", cases, same_bits=False)


@pytest.mark.parametrize(
    "sql, model",
    [
        ("{} <+> {}", lambda pairs: decimal(sum(abs(x - y) for x, y in pairs))),
        ("{} <-> {}", lambda pairs: decimal(sum((x - y) ** 2 for x, y in pairs)).sqrt()),
        ("item(pairwise_distance({}, {}, 'l1'))", lambda pairs: sum(abs(x - y) for x, y in pairs)),
    ],
)
def test_distances_between_large_integers(oracle, rng, sql, model):
    cases = []
    for length, a, b in product([3, 2100], [INT64, UINT64], [INT64, UINT64, FLOAT64]):
        x, y = ((rng.integers(0, 5000, length) + 2**62).astype(dtype) for dtype in (a, b))
        wanted = near(model(zip(exact(x), exact(y), strict=True)), 4)
        cases += [Case((x, y), wanted), Case((y, x), wanted)]
    oracle.check(sql, cases)


@pytest.mark.parametrize("bits", [8, 20, 24, 26, 27, 31, 50, 51, 52, 53, 54])
def test_distances_between_integers_of_every_size_are_exact(oracle, rng, bits):
    products, distances = [], []
    for length, sign, dtype in product([1, 40, 1100], [1, -1], [INT64, UINT64]):
        half = 2**bits - rng.integers(0, 100, length)
        x = np.concatenate([half, half]).astype(dtype)
        y = sign * np.concatenate([half - rng.integers(0, 9, length), -half])
        total = sum(a * b for a, b in zip(x.tolist(), y.tolist(), strict=True))
        products.append(Case((x, y), float(total)))
        steps = rng.integers(0, 9, 2 * length)
        distances.append(Case((y, y + steps), float(steps.sum())))
    oracle.check("inner_product({}, {})", products)
    oracle.check("{} <+> {}", distances)


def test_inner_products_of_large_integers_are_exact(oracle, rng):
    cases = []
    for half in rng.integers(-(2**63) + 9, 2**63 - 9, (5, 20)):
        x = np.concatenate([half, half])
        for y in (np.concatenate([half + rng.integers(0, 9, 20), -half]), x, x.astype(UINT64)):
            total = sum(a * b for a, b in zip(exact(x), exact(y), strict=True))
            cases.append(Case((x, y), near(decimal(total), 1)))
    oracle.check("inner_product({}, {})", cases)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
@pytest.mark.parametrize("digits", [-300, -30, -23, -5, -1, 0, 1, 2, 6, 9, 15, 23, 40, 300, 315])
def test_around_keeps_a_value_that_has_few_enough_digits(oracle, rng, dtype, digits):
    wholes = rng.integers(-(2**62), 2**62, 3000) >> rng.integers(0, 62, 3000)
    with np.errstate(over="ignore"):
        x = np.array([float(f"{k}e{-digits}") for k in wholes]).astype(dtype)
    oracle.check(f"around({{}}, {digits})", [Case((x,), x)])


@pytest.mark.parametrize("digits", [-40, 3, 25, 312])
def test_around_where_a_scaled_value_has_no_digits_to_spare(oracle, rng, digits):
    x = 2.0 ** rng.uniform(51.01, 54, 500) * 1e-10 * 10.0 ** (10 - digits)
    wanted = np.array([round(value, digits) for value in x.tolist()])
    oracle.check(f"around({{}}, {digits})", [Case((x,), wanted)])


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
@np.errstate(over="ignore")
def test_exponentials_up_to_the_greatest_float(oracle, dtype):
    top = np.log(np.longdouble(np.finfo(dtype).max))
    below = np.geomspace(1e-14, 3, 400)

    def check(sql, model, *operands):
        operands = tuple(np.broadcast_to(x, below.shape).astype(dtype) for x in operands)
        wanted = within_ulps(dtype, model(*map(widen, operands)), 3)
        oracle.check(sql, [Case(operands, wanted)])

    for name in ("exp", "expm1", "sinh", "cosh"):
        limit = top if "exp" in name else top + np.log(2)
        check(f"{name}({{}})", getattr(np, name), limit - below)
    check("power({}, {})", np.power, 3, (top - below) / np.log(3))
    for exponent in (1, 3, 4, -3):
        check("power({}, {})", np.power, -np.exp((top - below) / exponent), exponent)
