"""einsum on random equations, against NumPy's."""

from functools import partial, reduce

import numpy as np
import pytest

from oracle.dtypes import DTYPES, FLOAT32, FLOAT64, INT64, is_float, ulp, widen, working_dtype
from oracle.expect import Near
from oracle.generate import choose, small
from oracle.model import promote
from oracle.runner import case


@np.errstate(all="ignore")
def einsum(equation, *operands):
    dtypes = sorted((x.dtype for x in operands), key=DTYPES.index, reverse=True)
    if not any(map(is_float, dtypes)):
        return np.asarray(np.einsum(equation, *(x.astype(INT64) for x in operands)))
    dtype = reduce(promote, dtypes)
    value = np.asarray(np.einsum(equation, *map(widen, operands)))
    scale = np.einsum(equation, *(np.abs(np.nan_to_num(widen(x), posinf=0)) for x in operands))
    tolerance = 64 * np.finfo(working_dtype(dtype)).eps * scale + ulp(value, dtype) / 2
    return Near(dtype, value, tolerance)


def check(oracle, equation, groups):
    slots = ", ".join(["{}"] * len(groups[0]))
    cases = [case(partial(einsum, equation), *operands) for operands in groups]
    oracle.check(f"einsum('{equation}', {slots})", cases, same_bits=False)


def random_equation(rng, count):
    """The subscripts of each operand, with "." for "...", and the text."""
    letters = list("abcdE")
    subscripts = []
    for _ in range(count):
        own = rng.choice(letters, rng.integers(4), replace=rng.random() < 0.3).tolist()
        if rng.random() < 0.2:
            own.insert(rng.integers(len(own) + 1), ".")
        subscripts.append("".join(own))
    used = sorted(set("".join(subscripts)))
    output = [label for label in rng.permutation(used) if label == "." or rng.random() < 0.5]
    text = ",".join(subscripts) + ("->" + "".join(output) if rng.random() < 0.8 else "")
    return subscripts, text.replace(".", "...")


def random_operands(rng, subscripts):
    lengths = {label: choose(rng, [0, *[1, 2, 2, 3, 3, 4, 5] * 4]) for label in "abcdE"}
    dtypes = choose(rng, [DTYPES, [FLOAT32], [FLOAT64], [INT64]])
    operands = []
    for labels in subscripts:
        own = {label: [1 if rng.random() < 0.1 else n] for label, n in lengths.items()}
        own["."] = choose(rng, [[], [2], [3, 2], [3, 1]])
        shape = tuple(length for label in labels for length in own[label])
        operands.append(small(rng, choose(rng, dtypes), shape))
    return operands


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7])
def test_random_equations(oracle, rng, count):
    for _ in range(30):
        subscripts, equation = random_equation(rng, count)
        check(oracle, equation, [random_operands(rng, subscripts) for _ in range(5)])


@pytest.mark.parametrize(
    "equation",
    [
        *["bij,bjk->bik", "bij,bkj->bki", "jib,bjk->ikb", "ij,jk,kl->il", "i,ij,j", "ij,ij->i"],
        *["ij,ji->ij", "ijk->j", "ijk->kji", "iij,k->ki", "bij,jk", "ijk,kjl"],
    ],
)
def test_operands_large_enough_for_blas_and_for_several_blocks(oracle, rng, equation):
    lengths = {"b": 3, "i": 37, "j": 45, "k": 20, "l": 2}
    shapes = [[lengths[label] for label in own] for own in equation.split("->")[0].split(",")]
    check(oracle, equation, [[small(rng, dtype, s) for s in shapes] for dtype in DTYPES[::2]])


@pytest.mark.parametrize("equation", ["ij,jk", "ij,ij->ij", "ij,kk->i"])
def test_nan_and_infinity_reach_only_their_own_sums(oracle, rng, equation):
    a, b = 1 + rng.random((2, 4, 4))
    a[0, 1], a[2, 2] = np.nan, np.inf
    check(oracle, equation, [[a, b]])


def test_the_most_operands(oracle, rng):
    rotation = np.array([[0, -1], [1, 0]])
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    chain = [letters[i : i + 2] for i in range(51)] + ["a"] * 48
    slots = ", ".join(["{0}"] * 51 + ["{1}"] * 48)
    expected = np.linalg.matrix_power(rotation, 51) * np.array([[2**48], [1]])
    cases = [case(lambda *_: expected, rotation, np.array([2, -1]))]
    oracle.check(f"einsum('{','.join(chain)}->aZ', {slots})", cases)
