"""Fills, reshapes and constructors."""

from functools import partial
from itertools import product

import numpy as np
import pytest

from oracle import generate
from oracle.dtypes import (
    BOOL,
    DTYPES,
    FLOAT64,
    FLOATS,
    INTEGERS,
    finfo,
    is_float,
    limits,
    ulp,
    widen,
)
from oracle.expect import Near, Refusal, within_ulps
from oracle.generate import NUMBERS, choose, small
from oracle.model import Number, astype
from oracle.runner import Case, case

each_dtype = pytest.mark.parametrize("dtype", DTYPES, ids=str)


def full(dtype, like, number, finite_only=False):
    value = widen(number.array)
    if np.isnan(value) and (finite_only or not is_float(dtype)):
        raise Refusal("22023")
    if np.isinf(value) and finite_only:
        raise Refusal("22003")
    return np.full(like.shape, astype(number, dtype))


def fill_values(dtype):
    if dtype == BOOL:
        return [Number("int4", 0), Number("int8", 1), Number("float8", 1.0)]
    if is_float(dtype):
        return [*NUMBERS, *(Number("float8", float(end)) for end in limits(dtype))]
    ends = [int(end) + step for end in limits(dtype) for step in (-1, 0, 1)]
    return [*NUMBERS, Number("float8", 2.9), *(Number("numeric", end) for end in ends)]


@each_dtype
@pytest.mark.parametrize("function", ["fill_like", "full_like"])
def test_a_fill_is_exact_or_refused(oracle, rng, function, dtype):
    model = partial(full, dtype, finite_only=function == "fill_like")

    def cases(dtypes):
        for number in fill_values(dtype):
            yield case(model, small(rng, choose(rng, dtypes), generate.shape(rng)), number)

    oracle.check(f"{function}({{}}, {{}})", cases([dtype]))
    oracle.check(f"{function}({{}}, {{}}, dtype => '{dtype}')", cases(DTYPES))
    oracle.check(
        f"{function}({{}}, {{}}::text)",
        (c for c in cases([dtype]) if c.operands[1].sql_type != "float4"),
    )


@pytest.mark.parametrize("function", ["zeros_like", "ones_like"])
def test_a_fill_reaches_every_element(oracle, rng, function):
    shapes = [(), (2, 0), (3, 5), *generate.LENGTHS]
    cases = [case(getattr(np, function), small(rng, *each)) for each in product(DTYPES, shapes)]
    oracle.check(f"{function}({{}})", cases)


def test_reshaping_keeps_the_order_of_the_data(oracle, rng):
    tensors = [small(rng, dtype, generate.shape(rng)) for dtype in DTYPES * 4]
    pairs = [(t, np.zeros(rng.permutation(t.shape).astype(int), BOOL)) for t in tensors]
    cases = [Case((t, other), t.reshape(other.shape)) for t, other in pairs]
    oracle.check("reshape_like({}, {})", cases)
    oracle.check("reshape({}, shape({}))", cases)
    oracle.check("flatten({})", [case(np.ravel, t) for t in tensors])


def test_reshape_like_splices_each_pair_of_ranges(oracle):
    def spliced(lhs, rhs, *numbers):
        ranks = [lhs.ndim, lhs.ndim, rhs.ndim, rhs.ndim]
        ends = [n.value + rank * (n.value < 0) for n, rank in zip(numbers, ranks, strict=True)]
        if not (0 <= ends[0] < ends[1] <= lhs.ndim and 0 <= ends[2] < ends[3] <= rhs.ndim):
            raise Refusal("22023")
        shape = lhs.shape[: ends[0]] + rhs.shape[ends[2] : ends[3]] + lhs.shape[ends[1] :]
        if np.prod(shape) != lhs.size:
            raise Refusal("22000")
        return lhs.reshape(shape)

    lhs, rhs = np.arange(12).reshape(6, 2), np.zeros((2, 3, 2))
    begins, ends = ([Number("int4", n) for n in ns] for ns in ((-3, -1, 0, 1), (-1, 1, 2, 3, 4)))
    cases = [case(spliced, lhs, rhs, *numbers) for numbers in product(begins, ends, begins, ends)]
    oracle.check("reshape_like({}, {}, {}, {}, {}, {})", cases)


@each_dtype
def test_constructors_agree(oracle, rng, dtype):
    likes = [np.zeros(generate.shape(rng), BOOL) for _ in range(8)]
    for call, value in (("zeros(shape({})", 0), ("ones(shape({})", 1), ("full(shape({}), 1", 1)):
        cases = [Case((like,), np.full(like.shape, value, dtype)) for like in likes]
        oracle.check(f"tensor_{call}, dtype => '{dtype}')", cases)
    cases = [Case((Number("int4", n),), np.eye(n, dtype=dtype)) for n in (0, 1, 2, 17)]
    oracle.check(f"tensor_eye({{}}, dtype => '{dtype}')", cases)


def spaced(dtype, values):
    """NumPy's steps and ours may round differently in float64, before the cast."""
    values = widen(values)
    slack = 2 * ulp(np.abs(values).max(initial=0), FLOAT64)
    return Near(dtype, values, slack + ulp(values, dtype) / 2)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_ranges_of_floats_agree(oracle, dtype):
    ranges = [
        (0.0, 1.0, 0.1),
        (5.0, -3.0, -0.75),
        (1.0, 1.0, 1.0),
        (2.0, 0.0, 1.0),
        (1.0, 1.35, 0.1),
    ]
    oracle.check(
        f"tensor_arange({{}}, {{}}, {{}}, dtype => '{dtype}')",
        [Case(tuple(Number("float8", x) for x in r), spaced(dtype, np.arange(*r))) for r in ranges],
    )
    cases = [
        Case(
            (Number("float8", start), Number("float8", stop), Number("int4", count)),
            spaced(dtype, np.linspace(start, stop, count)),
        )
        for (start, stop, _), count in product(ranges, (0, 1, 2, 7, 2049))
    ]
    oracle.check(f"tensor_linspace({{}}, {{}}, {{}}, dtype => '{dtype}')", cases)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_ranges_of_integers_agree(oracle, dtype):
    def arange(*numbers):
        return astype(np.arange(*(number.value for number in numbers)), dtype)

    ranges = [(0, 100, 7), (9, -1, -3), (-2, 3, 1), (3, 3, 1), (0, 3000, 1)]
    cases = [case(arange, *(Number("int4", x) for x in r)) for r in ranges]
    oracle.check(f"tensor_arange({{}}, {{}}, {{}}, dtype => '{dtype}')", cases)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_random_values_have_their_distribution(oracle, dtype):
    """The seed is fixed, and each bound is more than five standard errors."""

    def drawn(function):
        (sample,) = oracle.evaluate(
            f"{function}('{{{{200,200}}}}', {{}}, dtype => '{dtype}')", [(Number("int4", 7),)]
        )
        assert (sample.dtype, sample.shape) == (dtype, (200, 200))
        return sample.astype(FLOAT64).ravel()

    flat, normal = drawn("tensor_random"), drawn("tensor_randn")
    assert flat.min() >= 0 and flat.max() < 1
    assert np.histogram(flat, 8, (0, 1))[0] == pytest.approx(5000, abs=450)
    quantiles = np.quantile(normal, [0.02275, 0.15866, 0.5, 0.84134, 0.97725])
    assert quantiles == pytest.approx([-2, -1, 0, 1, 2], abs=0.08)
    for sample in (flat, normal):
        assert abs(np.corrcoef(sample[1:], sample[:-1])[0, 1]) < 0.03


def splitmix64(seed, count):
    state = np.uint64(seed % 2**64) + np.arange(1, count + 1, dtype="u8") * 0x9E3779B97F4A7C15
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        state = (state ^ state >> shift) * factor
    return state


def uniform(seed, count, dtype):
    bits = finfo(dtype).nmant + 1
    return ((splitmix64(seed, count) >> 64 - bits) / 2.0**bits).astype(dtype)


def polar_normal(seed, count, dtype):
    points = 2 * widen(uniform(seed, 4 * count, FLOAT64)).reshape(-1, 2) - 1
    squares = (points.astype(FLOAT64) ** 2).sum(axis=1, keepdims=True)
    inside = squares[:, 0] < 1
    values = points[inside] * np.sqrt(-2 * np.log(widen(squares[inside])) / squares[inside])
    return within_ulps(dtype, values.ravel()[:count], 4)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_a_seed_gives_the_stream_of_the_named_generator(oracle, dtype):
    for function, model in (("tensor_random", uniform), ("tensor_randn", polar_normal)):
        cases = [Case((Number("int8", s),), model(s, 1025, dtype)) for s in (0, 42, -1, 2**62)]
        oracle.check(f"{function}('{{{{1025}}}}', {{}}, dtype => '{dtype}')", cases)


def test_linspace_keeps_every_digit_of_a_bigint_end(db):
    start = 17 * 10**17 + 1
    query = (
        "SELECT tensor_linspace(%s, %s, 3, 'int64')::int8[], tensor_linspace(0::bigint, '2.5', 2)"
    )
    row = db.execute(query, [start, start + 100]).fetchone()
    assert row == ([start, start + 50, start + 100], "[0.0,2.5]")
