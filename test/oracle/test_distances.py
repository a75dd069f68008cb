"""Distances and similarities."""

from itertools import product

import numpy as np
import pytest

from oracle.dtypes import DTYPES, FLOAT32, FLOAT64, FLOATS, WIDE, widen
from oracle.expect import Near
from oracle.generate import LENGTHS, any_bits, small
from oracle.runner import Case

EPSILON = np.finfo(FLOAT64).eps
OPERATORS = {"l2": "<->", "l1": "<+>", "cosine": "<=>", "inner_product": "<#>"}
each_metric = pytest.mark.parametrize("metric", OPERATORS)


@np.errstate(all="ignore")
def distance(metric, a, b):
    """Along the last axis, in a float whose range holds the square of any float64."""
    a, b = (widen(x).astype(FLOAT64).astype(WIDE) for x in (a, b))
    if metric == "l2":
        value = scale = np.sqrt(((a - b) ** 2).sum(-1))
    elif metric == "l1":
        value = scale = np.abs(a - b).sum(-1)
    elif metric == "inner_product":
        value, scale = -(a * b).sum(-1), np.abs(a * b).sum(-1)
    else:
        value, scale = 1 - (a * b).sum(-1) / np.sqrt((a * a).sum(-1) * (b * b).sum(-1)), 1
    return Near(FLOAT64, np.asarray(value), 32 * EPSILON * np.nan_to_num(scale, posinf=0))


def check(oracle, metric, pairs):
    cases = [Case(pair, distance(metric, *pair)) for pair in pairs]
    oracle.check(f"{{}} {OPERATORS[metric]} {{}}", cases)


@each_metric
def test_every_length_around_a_vector_or_a_block(oracle, rng, metric):
    pairs = [
        (small(rng, dtype, length), small(rng, other, length))
        for dtype in (*FLOATS, np.dtype("int8"), np.dtype("uint8"))
        for other in dict.fromkeys([dtype, FLOAT64])
        for length in LENGTHS
    ]
    check(oracle, metric, pairs)


@each_metric
def test_every_pair_of_dtypes(oracle, rng, metric):
    check(
        oracle, metric, [(small(rng, a, 37), small(rng, b, 37)) for a, b in product(DTYPES, DTYPES)]
    )


@each_metric
def test_values_of_any_magnitude_do_not_overflow(oracle, rng, metric):
    pairs = [
        (any_bits(rng, dtype, length), any_bits(rng, dtype, length))
        for dtype in DTYPES
        if dtype != FLOAT64
        for length in (1, 16, 33, 70) * 3
    ]
    extremes = [
        np.full(5000, end, dtype) for dtype, end in [("i1", -128), ("i1", 127), ("u1", 255)]
    ]
    check(oracle, metric, [*pairs, *product(extremes, extremes)])


@pytest.mark.parametrize("metric", ["l2", "cosine"])
def test_squares_of_float64_neither_overflow_nor_vanish(oracle, rng, metric):
    scales = (1e-300, 1e-160, 1e-80, 1, 1e80, 1e160, 1e300)
    pairs = [(rng.normal(0, a, 20), rng.normal(0, b, 20)) for a, b in product(scales, scales)]
    check(oracle, metric, pairs)


def test_cosine_distance_stays_within_its_range(oracle, rng):
    vectors = [small(rng, FLOAT64, 50) for _ in range(100)]
    cases = [Case((v, v * factor), True) for v in vectors for factor in (3.3, -0.7)]
    oracle.check("{} <=> {} BETWEEN 0 AND 2", cases)


def matrix_pairs(rng):
    shapes = [((3, 40), (5, 40)), ((2, 2100), (3, 2100)), ((7,), (300, 7)), ((4, 7), (7,))]
    dtypes = [*((dtype, dtype) for dtype in DTYPES), (FLOAT32, FLOAT64), (FLOAT64, DTYPES[1])]
    for (a_shape, b_shape), (a_dtype, b_dtype) in product(shapes, dtypes):
        yield small(rng, a_dtype, a_shape), small(rng, b_dtype, b_shape)


@each_metric
def test_pairwise_distance_has_the_bits_of_the_single_function(oracle, rng, metric):
    cases = []
    for a, b in matrix_pairs(rng):
        rows = list(product(np.atleast_2d(a), np.atleast_2d(b)))
        singles = oracle.evaluate(f"{{}} {OPERATORS[metric]} {{}}", rows)
        cases.append(Case((a, b), np.reshape(singles, a.shape[:-1] + b.shape[:-1])))
    oracle.check(f"pairwise_distance({{}}, {{}}, '{metric}')", cases)


def test_maxsim(oracle, rng):
    cases = []
    for query, document in matrix_pairs(rng):
        negated = distance("inner_product", np.atleast_2d(query)[:, None], np.atleast_2d(document))
        score = np.asarray(-negated.value.min(1).sum())
        cases.append(Case((query, document), Near(FLOAT64, score, negated.tolerance.max(1).sum())))
    oracle.check("maxsim({}, {})", cases)
