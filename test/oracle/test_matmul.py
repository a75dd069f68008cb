"""Matrix products and transposes."""

from functools import partial
from itertools import permutations, product

import numpy as np
import pytest

from oracle import generate
from oracle.dtypes import (
    DTYPES,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT64,
    INTEGERS,
    finfo,
    is_float,
    ulp,
    widen,
    working_dtype,
)
from oracle.expect import Near, Refusal
from oracle.generate import any_bits, choose, small
from oracle.model import Number, astype, promote
from oracle.runner import Case, case

each_dtype = pytest.mark.parametrize("dtype", DTYPES, ids=str)

SHAPES = [
    ((3,), (3,)),
    ((4,), (4, 5)),
    ((5, 4), (4,)),
    ((1, 1), (1, 1)),
    ((7, 33), (33, 9)),
    ((1, 384), (384, 17)),
    ((65, 70), (70, 40)),
    ((2, 0), (0, 3)),
    ((0, 2), (2, 3)),
    ((0,), (0,)),
    ((3, 2, 4), (4, 5)),
    ((2, 4), (3, 4, 5)),
    ((4,), (2, 3, 4, 5)),
    ((2, 3, 5, 4), (4,)),
    ((5, 1, 2, 3), (4, 3, 6)),
    ((0, 2, 3), (1, 3, 2)),
]


def product_dtype(a, b):
    return promote(a.dtype, b.dtype) if is_float(a.dtype) or is_float(b.dtype) else INT64


def summed(dtype, value, magnitude, terms):
    """The usual bound for a sum of products in any order, then one rounding to `dtype`."""
    if not is_float(dtype):
        return astype(np.asarray(value), dtype)
    epsilon = float(finfo(working_dtype(dtype)).eps)
    return Near(dtype, np.asarray(value), (terms + 2) * epsilon * magnitude + ulp(value, dtype) / 2)


@np.errstate(invalid="ignore")
def matmul(a, b):
    x, y = widen(a), widen(b)
    return summed(product_dtype(a, b), x @ y, np.abs(x) @ np.abs(y), a.shape[-1])


def swapped(matrices):
    return np.swapaxes(matrices, -1, -2)


def check(oracle, sql, cases):
    oracle.check(sql, cases, same_bits=False)


@each_dtype
def test_matmul_follows_numpy_for_vectors_and_batches(oracle, rng, dtype):
    cases = [case(matmul, small(rng, dtype, a), small(rng, dtype, b)) for a, b in SHAPES]
    cases += [case(matmul, small(rng, dtype, (3, 9)), small(rng, b, (9, 4))) for b in DTYPES]
    check(oracle, "matmul({}, {})", cases)


def test_matmul_refuses_shapes_that_do_not_fit(oracle):
    pairs = [((2,), (3,)), ((2, 3), (2, 3)), ((2, 1, 1), (3, 1, 1)), ((), (1,)), ((1, 1), ())]
    cases = [Case((np.ones(a), np.ones(b)), Refusal("22000")) for a, b in pairs]
    check(oracle, "matmul({}, {})", cases)


def test_an_integer_product_is_exact_or_refused(oracle, rng):
    def exactly(a, b):
        total = a.astype(object) @ b.astype(object)
        if not -(2**63) <= total < 2**63:
            raise Refusal("22003")
        return np.array(total, INT64)

    # Terms of one sign, so that no order of summing overflows on the way to a result that fits.
    def positive(dtype):
        return np.maximum(any_bits(rng, dtype, 3), dtype.type(0))

    cases = [case(exactly, positive(a), positive(b)) for a, b in product(INTEGERS * 2, INTEGERS)]
    for dtype, end, length in product(INTEGERS, ("min", "max"), (1, 2, 3, 140000)):
        extreme = np.full(length, getattr(np.iinfo(dtype), end), dtype)
        if length < 4 or dtype.itemsize <= 2:
            cases.append(case(exactly, extreme, extreme))
    check(oracle, "matmul({}, {})", cases)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_nan_and_infinity_spread_through_a_product(oracle, rng, dtype):
    cases = []
    for rows, size in ((1, 3), (3, 3), (70, 70)):
        a, b = small(rng, dtype, (rows, size)), small(rng, dtype, (size, size))
        a[0, 0], b[0, 1], b[2, 2], a[-1, 1] = 0, np.inf, np.nan, -np.inf
        cases.append(case(matmul, a, b))
    check(oracle, "matmul({}, {})", cases)


@pytest.mark.parametrize("dtype", [*FLOATS, INTEGERS[0], INT64], ids=str)
def test_products_cross_the_edges_of_tiles(oracle, rng, dtype):
    """Entries of -1, 0 and 1 keep each sum exact, so a missed or repeated term shows."""
    sizes = [(1025, 3, 5), (5, 3, 2049), (3, 2049, 5), (1025, 1027, 2), (2, 1027, 1025)]
    sizes += [(1025, 1026, 1027), (1025, 2, 1027)] if dtype == FLOAT32 else []
    plain, transposed = [], []
    for m, k, n in sizes:
        a, b = (rng.integers(-1, 2, shape, np.int8) for shape in ((m, k), (k, n)))
        answer = (a.astype(FLOAT32) @ b.astype(FLOAT32) + 0).astype(dtype)
        answer = answer if is_float(dtype) else (a.astype(INT64) @ b)
        plain.append(Case((a.astype(dtype), b.astype(dtype)), answer))
        transposed.append(Case((a.T.astype(dtype), b.T.astype(dtype)), answer))
    # Adding 0 turns -0, which depends on the order of the sum, into 0.
    check(oracle, "matmul({}, {}) + 0", plain)
    check(oracle, "matmul(transpose({}), transpose({})) + 0", transposed)


@pytest.mark.parametrize(("flip_a", "flip_b"), list(product([False, True], repeat=2)))
def test_gemm_transposes_and_scales(oracle, rng, flip_a, flip_b):
    def gemm(a, b, alpha):
        x, y = widen(swapped(a) if flip_a else a), widen(swapped(b) if flip_b else b)
        dtype = product_dtype(a, b)
        dtype = FLOAT64 if is_float(alpha.dtype) and not is_float(dtype) else dtype
        value = alpha.value * (x @ y)
        magnitude = abs(alpha.value) * (np.abs(x) @ np.abs(y))
        return summed(dtype, value, magnitude, x.shape[-1])

    # Powers of two scale exactly, whether before or after a 16-bit result is rounded.
    factors = [Number("int2", 1), Number("int4", -2), Number("int8", 4), Number("int4", 0)]
    factors += [Number("float4", 2.0), Number("float8", -0.5), Number("numeric", 0.25)]
    matrices = [pair for pair in SHAPES if min(map(len, pair)) > 1]
    cases = []
    for dtype, alpha in product(DTYPES, factors):
        a, b = (small(rng, dtype, shape) for shape in choose(rng, matrices))
        cases.append(case(gemm, swapped(a) if flip_a else a, swapped(b) if flip_b else b, alpha))
    options = f"transpose_a => {flip_a}, transpose_b => {flip_b}"
    check(oracle, f"gemm({{}}, {{}}, alpha => {{}}, {options})", cases)


def linear(x, weight, bias=None):
    if is_float(weight.dtype):
        dtype = weight.dtype
    else:
        dtype = product_dtype(x, weight)
        dtype = dtype if bias is None else promote(dtype, bias.dtype)
    a, b, c = widen(x), widen(weight).T, 0 if bias is None else widen(bias)
    magnitude = np.abs(a) @ np.abs(b) + np.abs(c)
    answer = summed(dtype, a @ b + c, magnitude, x.shape[-1])
    if bias is None or not is_float(dtype):
        return answer
    # As in `matmul(...) + bias`, the product is rounded to the dtype before the bias is added.
    return Near(dtype, answer.value, answer.tolerance + ulp(a @ b, dtype))


@each_dtype
def test_linear_takes_its_dtype_from_float_weights(oracle, rng, dtype):
    # Whole numbers are the same in any dtype, so it does not matter where they are converted.
    def whole(source, shape):
        return small(rng, INTEGERS[4], shape).clip(0, 3).astype(source)

    shapes = [((9,), (4, 9)), ((5, 33), (7, 33)), ((2, 3, 8), (1, 8)), ((0, 3), (2, 3))]
    cases = [(whole(x, a), whole(dtype, b)) for x in DTYPES for a, b in shapes]
    if is_float(dtype):
        shapes += [((384,), (128, 384)), ((40, 100), (50, 100))]
        cases += [(small(rng, dtype, a), small(rng, dtype, b)) for a, b in shapes]
    check(oracle, "linear({}, {})", [case(linear, *pair) for pair in cases])

    biased = [(x, w, whole(dtype if is_float(dtype) else x.dtype, len(w))) for x, w in cases]
    biased = [each for each in biased if each[2].dtype != np.uint64]
    if is_float(dtype):
        biased += [(whole(dtype, 3), whole(dtype, (2, 3)), whole(bias, 2)) for bias in DTYPES]
    check(oracle, "linear({}, {}, {})", [case(linear, *each) for each in biased])


@each_dtype
def test_outer_product_pairs_every_element(oracle, rng, dtype):
    def outer(a, b):
        value = np.outer(widen(a), widen(b))
        return summed(product_dtype(a, b), value, np.abs(value), 0)

    lengths = [(0, 3), (1, 1), (17, 33), (2, 2049), (1025, 2)]
    cases = [case(outer, small(rng, dtype, m), small(rng, dtype, n)) for m, n in lengths]
    cases += [case(outer, small(rng, dtype, 3), small(rng, other, 5)) for other in DTYPES]
    check(oracle, "outer_product({}, {})", cases)


@each_dtype
def test_transpose_reverses_the_axes(oracle, rng, dtype):
    shapes = [generate.shape(rng, max_rank=5) for _ in range(12)]
    shapes += [(8, 8), (16, 32), (63, 65), (129, 70), (1025, 3), (2, 2049), (2, 1) * 8]
    oracle.check("transpose({})", [case(np.transpose, any_bits(rng, dtype, s)) for s in shapes])


def test_transpose_follows_each_permutation(oracle, rng):
    for axes in permutations(range(4)):
        tensors = [any_bits(rng, dtype, generate.shape(rng, min_rank=4)) for dtype in DTYPES]
        written = [axis - 4 * choose(rng, [0, 1]) for axis in axes]
        cases = [case(partial(np.transpose, axes=axes), t) for t in tensors]
        oracle.check(f"transpose({{}}, ARRAY{written})", cases)
