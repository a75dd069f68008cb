"""Solvers and decompositions."""

from itertools import product

import numpy as np
import psycopg
import pytest

from oracle.dtypes import DTYPES, FLOAT32, FLOAT64, widen
from oracle.expect import Near, Refusal
from oracle.generate import small
from oracle.runner import Case

# Past 32 and 128, LAPACK changes to its blocked and its divide-and-conquer methods.
SQUARES = [(1, 1), (2, 2), (17, 17), (140, 140), (3, 4, 4), (2, 1, 3, 3), (0, 0), (0, 2, 2)]
OBLONGS = [(5, 3), (3, 5), (300, 40), (40, 300), (1, 9), (9, 1), (2, 6, 4), (0, 3), (3, 0)]


def matrices(rng, shapes):
    """Every shape in the two dtypes of results, and one shape in all the others."""
    for shape, dtype in [*product(shapes, (FLOAT32, FLOAT64)), *product([(4, 4)], DTYPES)]:
        while True:
            a = small(rng, dtype, shape)
            if a.size == 0 or np.linalg.cond(real(a)).max() < 1e4:
                break
        yield a


def real(a):
    return widen(a).astype(FLOAT64)


def answer(value, *operands):
    """The work is done in float64, so float32 loses no more than one rounding."""
    dtype = FLOAT32 if all(x.dtype == FLOAT32 for x in operands) else FLOAT64
    tolerance = 1e-9 * np.abs(value).max(initial=0) + np.finfo(dtype).eps * np.abs(value)
    return Case(operands, Near(dtype, widen(np.asarray(value)), tolerance))


def check(oracle, sql, cases):
    oracle.check(sql, cases, same_bits=False)


def signs(rows):
    """What makes the largest entry of each row positive, as a column."""
    if rows.size == 0:
        return np.ones((*rows.shape[:-1], 1))
    return np.sign(np.take_along_axis(rows, np.abs(rows).argmax(-1, keepdims=True), -1))


def test_solve_broadcasts_as_numpy_does(oracle, rng):
    pairs = [
        (a, small(rng, dtype, shape))
        for a in matrices(rng, SQUARES)
        for n in [a.shape[-1]]
        for shape, dtype in [((n,), FLOAT32), ((n, 3), FLOAT64), ((1, n, 2), FLOAT32)]
    ]
    pairs += [
        (small(rng, FLOAT64, a), small(rng, FLOAT64, b))
        for a, b in [((3, 3), (4, 3, 2)), ((2, 1, 3, 3), (5, 3, 1)), ((2, 2), (2, 0))]
    ]
    cases = [answer(np.linalg.solve(real(a), real(b)), a, b) for a, b in pairs]
    check(oracle, "solve({}, {})", cases)


def test_lstsq_gives_the_shortest_best_fit(oracle, rng):
    deficient = small(rng, DTYPES[1], (30, 2)).astype(FLOAT64) @ np.array([[1, 0, 1], [0, 1, 1]])
    shapes = [shape for shape in SQUARES + OBLONGS if len(shape) == 2]
    pairs = [
        (a, small(rng, FLOAT32, (len(a), *sides)))
        for a in [*matrices(rng, shapes), deficient, np.zeros((3, 2))]
        for sides in [(), (1,), (50,)]
    ]
    cases = [answer(np.linalg.lstsq(real(a), real(b))[0], a, b) for a, b in pairs]
    check(oracle, "lstsq({}, {})", cases)


def test_inv(oracle, rng):
    check(oracle, "inv({})", [answer(np.linalg.inv(real(a)), a) for a in matrices(rng, SQUARES)])


def test_det_is_float8_for_every_dtype(oracle, rng):
    single = matrices(rng, [shape for shape in SQUARES if len(shape) == 2])
    cases = [Case((a,), answer(np.linalg.det(real(a)), real(a)).answer) for a in single]
    check(oracle, "det({})", cases)


def test_cholesky(oracle, rng):
    floats = [a for a in matrices(rng, SQUARES) if a.dtype in (FLOAT32, FLOAT64)]
    definite = [a @ a.mT + np.eye(a.shape[-1], dtype=a.dtype) for a in floats]
    check(oracle, "cholesky({})", [answer(np.linalg.cholesky(real(a)), a) for a in definite])


def qr(a):
    return dict(zip(("q", "r"), np.linalg.qr(a), strict=True))


def svd(a):
    u, s, vt = np.linalg.svd(a, full_matrices=False)
    return {"u": u * signs(vt).mT, "s": s, "vt": vt * signs(vt)}


def eigh(a):
    values, vectors = np.linalg.eigh(a)
    return {"eigenvalues": values, "eigenvectors": vectors * signs(vectors.mT).mT}


@pytest.mark.parametrize(
    ("model", "shapes"), [(qr, SQUARES + OBLONGS), (svd, SQUARES + OBLONGS), (eigh, SQUARES)]
)
def test_each_part_of_a_decomposition(oracle, rng, model, shapes):
    # The vectors of a matrix of bools often have entries that tie for the largest.
    inputs = [(a, model(real(a))) for a in matrices(rng, shapes) if a.dtype != bool]
    for name in inputs[0][1]:
        cases = [answer(parts[name], a) for a, parts in inputs]
        check(oracle, f"({model.__name__}({{}})).{name}", cases)


def test_products_of_lower_rank_are_singular(oracle, rng):
    singular = [
        rng.integers(-9, 10, (n, n - 1)) @ rng.integers(-9, 10, (n - 1, n))
        for n in (2, 3, 4, 8, 40) * 4
    ]
    check(oracle, "inv({})", [Case((a,), Refusal("22000")) for a in singular])


@pytest.mark.parametrize(
    "sql",
    [
        *(f"{name}({{}})" for name in ("inv", "det", "cholesky", "qr", "svd", "eigh")),
        *(f"{name}({{}}, '[1,2]')" for name in ("solve", "lstsq")),
        *(f"{name}(tensor_eye(2), {{}})" for name in ("solve", "lstsq")),
    ],
)
def test_non_finite_input_is_refused(oracle, sql):
    inputs = [np.array([[2, bad], [0, 2]], FLOAT32) for bad in (np.nan, np.inf, -np.inf)]
    check(oracle, sql, [Case((a,), Refusal("22000")) for a in inputs])


def test_only_a_superuser_may_raise_the_limit(db):
    db.execute("SELECT det('[[1]]'); SET ROLE pg_monitor")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute("SET tensor.lapack_limit = 4096")
