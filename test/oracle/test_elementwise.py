"""Operators and element-wise functions."""

from itertools import product

import numpy as np
import pytest

from oracle import generate
from oracle.dtypes import (
    BOOL,
    DTYPES,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INTEGERS,
    is_float,
    limits,
    widen,
    working_dtype,
)
from oracle.elementwise import BINARY, CLIP, IF_ELSE, UNARY
from oracle.expect import Refusal, within_ulps
from oracle.generate import NUMBERS, choose, edges, mixed, small
from oracle.model import Number, astype
from oracle.runner import Case, case, sifted

each_unary = pytest.mark.parametrize("operation", UNARY.values(), ids=UNARY)
each_binary = pytest.mark.parametrize("operation", BINARY.values(), ids=BINARY)


def tour(rng, dtype, count):
    return np.concatenate([edges(dtype), mixed(rng, dtype, count)])


def domain(rng, dtype):
    """Values that reach each range reduction and each branch of a maths function."""
    if dtype.itemsize == 1:
        return generate.every_value(dtype)
    if not is_float(dtype):
        return tour(rng, dtype, 200)
    overflow = float(np.log(limits(dtype)[1]))
    spans = [rng.uniform(-end, end, 300) for end in (1, 20, 1.2 * overflow)]
    spans += [sign * (overflow + rng.uniform(-3, 1, 100)) for sign in (1, -1)]
    spans += [np.arange(-8, 8, 0.5), np.arange(1, 50) * np.pi / 2]
    chosen = np.concatenate(spans).astype(dtype)
    return np.concatenate([chosen, generate.boundaries(dtype), tour(rng, dtype, 1000)])


@each_unary
def test_a_function_agrees_over_each_dtype(oracle, rng, operation):
    cases = [c for dtype in DTYPES for c in sifted(operation, rng, domain(rng, dtype))]
    oracle.check(operation.sql, cases)


@each_unary
def test_a_function_keeps_the_shape(oracle, rng, operation):
    shapes = [(), (0,), (2, 0, 3), (2, 3), (1,) * 16]
    cases = [case(operation, small(rng, dtype, shape)) for dtype in DTYPES for shape in shapes]
    oracle.check(operation.sql, cases)


@each_binary
def test_each_pair_of_dtypes_agrees_on_each_pair_of_edge_values(oracle, rng, operation):
    cases = []
    for left, right in product(DTYPES, DTYPES):
        a, b = (grid.ravel() for grid in np.meshgrid(edges(left), edges(right)))
        count = 400 if left == right else 16
        a, b = (np.concatenate([x, mixed(rng, x.dtype, count)]) for x in (a, b))
        cases += sifted(operation, rng, a, b, refusals=12 if left == right else 1)
    oracle.check(operation.sql, cases)


@each_binary
def test_a_number_on_either_side_is_weak(oracle, rng, operation):
    cases = []
    for dtype, number in product(DTYPES, NUMBERS):
        # The tensor holds the number too, as nearly as it can, for the comparisons.
        values = np.append(tour(rng, dtype, 4), astype(number, dtype, saturate=True))
        operands = (values, number) if rng.random() < 0.5 else (number, values)
        cases += sifted(operation, rng, *operands, refusals=1)
    for number in NUMBERS:
        values = small(rng, FLOAT64, 3)
        cases += [case(operation, values, number), case(operation, number, values)]
    oracle.check(operation.sql, cases)


@each_binary
def test_rank_zero_is_weak_only_beside_a_higher_rank(oracle, rng, operation):
    cases = []
    for left, right in product(DTYPES, DTYPES):
        lone = np.asarray(choose(rng, tour(rng, right, 12)))
        operands = (small(rng, left, choose(rng, [(), (1,), (5,)])), lone)
        cases.append(case(operation, *operands[:: choose(rng, [1, -1])]))
    cases += [case(operation, small(rng, dtype, ()), choose(rng, NUMBERS)) for dtype in DTYPES]
    oracle.check(operation.sql, cases)


def nonzero(rng, dtype, shape):
    """Small values with no zero, so that an integer division has an answer."""
    values = small(rng, dtype, shape)
    return np.where(widen(values) == 0, np.ones((), dtype), values)


@each_binary
def test_shapes_broadcast(oracle, rng, operation):
    cases = []
    for _ in range(60):
        full = generate.shape(rng)
        shapes = [generate.broadcastable(rng, full) for _ in range(2)]
        operands = [nonzero(rng, choose(rng, DTYPES), shape) for shape in shapes]
        cases.append(case(operation, *operands))
    oracle.check(operation.sql, cases)


@pytest.mark.parametrize("operation", [*UNARY.values(), *BINARY.values()], ids=[*UNARY, *BINARY])
def test_lengths_around_each_vector_width_and_block_size(oracle, rng, operation):
    """Each length draws from one short case, so the answer is worked out once a dtype."""
    cases = []
    for dtype in DTYPES:
        lengths = generate.LENGTHS if dtype == FLOAT32 else rng.choice(generate.LENGTHS, 6)
        operands = [nonzero(rng, dtype, 100) for _ in range(operation.sql.count("{}"))]
        good, answer = next(sifted(operation, rng, *operands))
        for length in lengths:
            index = rng.integers(max(good[0].size, 1), size=length if good[0].size else 0)
            cases.append(Case(tuple(x[index] for x in good), answer[index]))
    oracle.check(operation.sql, cases)


def test_broadcasting_crosses_blocks(oracle, rng):
    pairs = [((1500, 3), (3,)), ((1500, 1), (3,)), ((3, 1), (2049,)), ((2, 2049), (2049,))]
    pairs += [((7, 1, 300), (5, 1)), ((9, 257), (9, 1)), ((1,), (4097,)), ((2, 1) * 6, (2, 1, 2))]
    pairs += [((2, 1) * 8, (1, 2) * 4 + (1,) * 8), ((33, 1, 5), (1, 31, 5))]
    subtract = BINARY["subtract"]
    cases = [
        case(subtract, small(rng, dtype, a), small(rng, choose(rng, [dtype, FLOAT32]), b))
        for pair in pairs
        for a, b in (pair, pair[::-1])
        for dtype in (INTEGERS[0], INTEGERS[2], *FLOATS)
    ]
    oracle.check(subtract.sql, cases)


def test_shapes_that_do_not_broadcast_are_refused(oracle):
    pairs = [((2,), (3,)), ((2, 3), (2,)), ((0,), (2,)), ((2, 1, 4), (3, 5, 4)), ((0, 2), (0, 3))]
    cases = [Case((np.ones(a), np.ones(b)), Refusal("22000")) for a, b in pairs]
    oracle.check("{} + {}", cases)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_an_overflow_is_found_at_any_position(oracle, rng, dtype):
    cases = []
    for length in filter(None, generate.LENGTHS):
        values = np.ones(length, dtype)
        values[choose(rng, [0, -1, rng.integers(length)])] = np.iinfo(dtype).max
        cases.append(Case((values, values), Refusal("22003")))
    oracle.check("{} + {}", cases)
    oracle.check("{} * {}", cases)


def test_if_else_promotes_its_branches_and_broadcasts_all_three(oracle, rng):
    cases = []
    for left, right in product(DTYPES, DTYPES):
        full = generate.shape(rng, min_rank=1)
        condition = small(rng, choose(rng, [BOOL, BOOL, left]), generate.broadcastable(rng, full))
        a, b = small(rng, left, full), small(rng, right, generate.broadcastable(rng, full))
        cases.append(case(IF_ELSE, condition, *(a, b)[:: choose(rng, [1, -1])]))
    for dtype, length in product(DTYPES, (67, 2049)):
        branches = (mixed(rng, dtype, length) for _ in range(2))
        cases.append(case(IF_ELSE, small(rng, BOOL, length), *branches))
    oracle.check(IF_ELSE.sql, cases)


def test_if_else_takes_numbers(oracle, rng):
    condition = small(rng, BOOL, 9)
    cases = [case(IF_ELSE, condition, a, choose(rng, NUMBERS)) for a in NUMBERS * 3]
    for dtype, number in product(DTYPES, NUMBERS):
        branches = (small(rng, dtype, 9), number)
        cases.append(case(IF_ELSE, condition, *branches[:: choose(rng, [1, -1])]))
    oracle.check(IF_ELSE.sql, cases)


def test_clip_keeps_the_dtype_whatever_the_bounds(oracle, rng):
    bounds = [
        (Number("int2", 0), Number("int2", 1)),
        (Number("int4", -70000), Number("int4", 70000)),
        (Number("int8", -(2**53) - 1), Number("int8", 2**53 + 1)),
        (Number("float8", -1e300), Number("float8", 1e300)),
        (Number("float8", -np.inf), Number("float8", 1.0)),
        (Number("numeric", -2), Number("float8", np.inf)),
        (Number("numeric", -0.1), Number("int4", 5)),
        (Number("int4", 0), Number("float4", 2.5)),
        (Number("int4", 1), Number("int4", 0)),
        (Number("int4", 200), Number("int4", 300)),
    ]
    cases = [case(CLIP, tour(rng, dtype, 70), *pair) for dtype in DTYPES for pair in bounds]
    for dtype in DTYPES:
        low, high = small(rng, dtype, 70), small(rng, dtype, (2, 1))
        cases.append(case(CLIP, mixed(rng, dtype, 70), low, high))
        cases.append(case(CLIP, small(rng, dtype, 70), np.array([-300]), np.array([1], np.int8)))
    oracle.check(CLIP.sql, cases)


def test_nan_to_num_replaces_what_is_not_finite(oracle, rng):
    def replaced(values, nan, posinf, neginf):
        wide = np.nan_to_num(widen(values), nan=nan, posinf=posinf, neginf=neginf)
        return Case((values,), astype(wide, values.dtype))

    tensors = [tour(rng, dtype, 300) for dtype in DTYPES]
    oracle.check("nan_to_num({})", [replaced(t, 0, *limits(t.dtype)[::-1]) for t in tensors])
    oracle.check(
        "nan_to_num({}, nan => 0.1, posinf => 7, neginf => -9)",
        [replaced(t, 0.1, 7, -9) for t in tensors],
    )


@pytest.mark.parametrize("digits", [-2, -1, 0, 1, 3])
def test_around_rounds_to_decimal_places(oracle, rng, digits):
    cases = []
    for dtype in FLOATS:
        values = np.append(rng.normal(0, 200, 300), [0.5, 2.5, 25, 250, np.inf, np.nan])
        values = values.astype(dtype)
        rounded = widen(np.around(values.astype(working_dtype(dtype)), digits))
        cases.append(Case((values,), within_ulps(dtype, rounded, 1)))
    for dtype in INTEGERS:
        values = tour(rng, dtype, 100)
        values = np.append(values, np.array([5, 15, 25, 50], dtype))

        def exactly(t):
            return astype(np.array([round(x, digits) for x in t.tolist()], np.longdouble), t.dtype)

        cases += sifted(exactly, rng, values)
    oracle.check(f"around({{}}, {digits})", cases)


def test_isclose_and_allclose_draw_the_line_where_numpy_does(oracle, rng):
    pairs = []
    for dtype, scale, gap in product((FLOAT32, FLOAT64), (1e-12, 1, -1e9), (0.5, 0.9, 1.1, 200)):
        b = scale * rng.uniform(1, 2, (2, 9))
        a = b + gap * (1e-8 + 1e-5 * np.abs(b)) * rng.choice([-1, 1], b.shape)
        pairs.append((a.astype(dtype), b.astype(dtype)))
    pairs += [(np.array([x]), np.array([x, x])) for x in (np.nan, np.inf)]
    pairs += [(np.empty((0, 3)), np.ones(3)), (np.array([1, 2]), np.array([1, 3], np.uint8))]
    oracle.check("isclose({}, {})", [case(np.isclose, *pair) for pair in pairs])
    oracle.check("allclose({}, {})", [case(np.allclose, *pair) for pair in pairs])
    oracle.check(
        "allclose({}, {}, rtol => 1e-3, atol => 0.25)",
        [Case(pair, np.allclose(*pair, rtol=1e-3, atol=0.25)) for pair in pairs],
    )
