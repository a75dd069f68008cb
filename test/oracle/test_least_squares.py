"""lstsq on columns of very different scales, against the shortest best fit in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

from oracle.dtypes import FLOAT64, widen
from oracle.expect import Near
from oracle.runner import Case

exact = np.vectorize(Fraction, [object])


def row_reduced(matrix):
    """The rows of the reduced echelon form that are not zero, and their pivot columns."""
    matrix, pivots = matrix.copy(), []
    for column in range(matrix.shape[1]):
        top = len(pivots)
        if candidates := [i for i in range(top, len(matrix)) if matrix[i, column] != 0]:
            matrix[[top, candidates[0]]] = matrix[[candidates[0], top]]
            row = matrix[top] / matrix[top, column]
            matrix -= np.outer(matrix[:, column], row)
            matrix[top] = row
            pivots.append(column)
    return matrix[: len(pivots)], pivots


def shortest_fit(a, b):
    """With a = c @ f, both of full rank, it is f' (c' a f')^-1 c' b."""
    a, b = exact(a), exact(b)
    f, pivots = row_reduced(a)
    c = a[:, pivots]
    solved, _ = row_reduced(np.column_stack([c.T @ a @ f.T, c.T @ b]))
    return (f.T @ solved[:, -1]).astype(FLOAT64)


def check(oracle, problems, tolerance):
    """Each unknown's error is weighed by the length of its column."""
    cases = []
    for a, b in problems:
        x, lengths = widen(shortest_fit(a, b)), np.linalg.norm(widen(a), axis=0)
        size = max(np.abs(x * lengths).max(), np.abs(b).max())
        cases.append(Case((a, b), Near(FLOAT64, x, tolerance * size / lengths)))
    oracle.check("lstsq({}, {})", cases, same_bits=False)


def test_scaling_a_column_only_scales_its_unknown(oracle, rng):
    scales = [10.0 ** rng.integers(-140, 140, 4) for _ in range(20)]
    check(oracle, [(rng.normal(size=(9, 4)) * s, rng.normal(size=9)) for s in scales], 1e-12)


@pytest.mark.parametrize("start", [1.6e9, 1.6e12])
def test_regressions_on_unix_times(oracle, rng, start):
    times = start + rng.integers(0, start // 10**6, 12)
    ones, spans, flags = np.ones(12), rng.integers(1, 900, 12), np.arange(12) % 2
    designs = [
        [times, ones],
        [times, times, ones],
        [times, 3 * times, ones, 2 * ones],
        [times, ones, flags, 1 - flags],
    ]
    b = 2 * (times - start) + rng.normal(size=12)
    check(oracle, [(np.column_stack(design), b) for design in designs], 1e-7)
    # Rounding the times blurs this dependence by epsilon times start / spans.
    dependent = np.column_stack([times, times + spans, spans, ones])
    check(oracle, [(dependent, b)], max(1e-7, 10 * np.finfo(float).eps * start / spans.mean()))


@pytest.mark.parametrize("spread", [0, 30])
def test_a_deficient_rank_gives_the_shortest_solution(oracle, rng, spread):
    cases = []
    for rows, columns, rank in rng.integers([1, 2, 1], [8, 8, 4], (150, 3)):
        a = rng.integers(1, 10, (rows, rank)) @ rng.integers(-9, 10, (rank, columns))
        a, b = a * 2.0 ** rng.integers(-spread, spread + 1, columns), rng.normal(size=rows)
        x = widen(shortest_fit(a, b))
        # An unknown is free by as much as changes the fit only in its last bits.
        unseen = 1e-14 * np.abs(b).max() / np.where(a.any(axis=0), np.abs(a).max(axis=0), np.inf)
        cases.append(Case((a, b), Near(FLOAT64, x, 1e-9 * np.abs(x).max() + unseen)))
    oracle.check("lstsq({}, {})", cases, same_bits=False)


@pytest.mark.parametrize("name", ["lstsq", "solve"])
def test_right_hand_sides_that_take_several_steps(oracle, rng, name):
    a, b = rng.normal(size=(3, 3)) + 5 * np.eye(3), rng.normal(size=(3, 200_001))
    wanted = Near(FLOAT64, widen(np.linalg.solve(a, b)), 1e-13)
    oracle.check(f"{name}({{}}, {{}})", [Case((a, b), wanted)], same_bits=False)
