"""Functions within one tensor: reductions, activations and subscripts."""

from collections.abc import Iterator

import numpy as np

from bench import plpython
from bench.arithmetic import against_pgvector
from bench.measure import Result, outrun
from bench.wire import Array
from bench.workbench import Case, Workbench, agree, consume, random_floats


def l2_normalize(bench: Workbench) -> Iterator[Result]:
    expected = bench.sample / np.linalg.norm(bench.sample, axis=1, keepdims=True)
    yield from against_pgvector(bench, "l2_normalize(v)", expected, 3)


def reductions(bench: Workbench) -> Iterator[Result]:
    for expression, expected in [
        ("reduce_sum(v)", bench.sample.sum(axis=1)),
        ("norm(v)", np.linalg.norm(bench.sample, axis=1)),
        ("argmax(v)", bench.sample.argmax(axis=1)),
    ]:
        ours = bench.scan(expression, bench.items(), expected)
        yield from bench.race(f"`{expression}`", ours, bench.floor(1.6))


def against_plpython(
    bench: Workbench, name: str, expression: str, python: str, expected: Array
) -> Iterator[Result]:
    ours = bench.scan(expression, bench.items(), expected)
    peers = plpython.peers(bench, name, python, expected, 5)
    yield from bench.race(f"`{expression}`", ours, *peers)


def softmax(bench: Workbench) -> Iterator[Result]:
    powers = np.exp(bench.sample)
    expected = powers / powers.sum(axis=1, keepdims=True)
    python = "y = np.exp(x - x.max()); y /= y.sum()"
    yield from against_plpython(bench, "softmax", "softmax(v)", python, expected)


def sigmoid(bench: Workbench) -> Iterator[Result]:
    expected = 1 / (1 + np.exp(-bench.sample))
    yield from against_plpython(
        bench, "sigmoid", "sigmoid(v)", "y = 1 / (1 + np.exp(-x))", expected
    )


def z_score(bench: Workbench) -> Iterator[Result]:
    v = bench.sample
    expected = (v - v.mean(axis=1, keepdims=True)) / v.std(axis=1, keepdims=True)
    expression = "(v - reduce_mean(v)) / reduce_std(v)"
    # Several times quicker than x.mean() and x.std(), which are written in Python.
    python = "y = x - x.sum() / len(x); y /= (y.dot(y) / len(x)) ** 0.5"
    yield from against_plpython(bench, "z_score", expression, python, expected)


def one_row(bench: Workbench) -> Iterator[Result]:
    """The baseline is a bytea of the same size, which get_byte fetches and does no more to."""
    side = bench.scaled(4096, axes=2)
    matrix = random_floats(side, side)
    tables = [bench.table(f"square_{t}", t, matrix[np.newaxis]) for t in ("tensor", "bytea")]
    with bench.dropping(*tables):
        row = f"v[{side // 2}]"
        agree(bench.value(f"SELECT {row}::real[] FROM square_tensor"), matrix[side // 2])
        ours = bench.query(consume(row, "square_tensor"))
        whole = bench.query(consume("get_byte(v, 0)", "square_bytea"))
        work = f"one row of a TOASTed {side} × {side}"
        yield from bench.race(work, ours, outrun("fetching it all", whole, 100))


CASES: list[Case] = [l2_normalize, reductions, softmax, sigmoid, z_score, one_row]
