"""Matrix products: a small one on each row, and large ones against OpenBLAS itself."""

import ctypes
import sys
from collections.abc import Iterator

import numpy as np

from bench import plpython
from bench.core_alone import address
from bench.growth import growth, ten_times_the_rows
from bench.measure import Result, Run, outrun, timed
from bench.wire import Array
from bench.workbench import WIDTH, Case, Workbench, agree, consume, random_floats

WEIGHT = random_floats(128, WIDTH) / WIDTH**0.5
# A query computes this many, so that fetching its operands is not what is measured.
PRODUCTS = 10
ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112


def linear_layer(bench: Workbench) -> str:
    return f"linear(v, {bench.stored('weight', WEIGHT)})"


def linear(bench: Workbench) -> Iterator[Result]:
    expected = bench.sample @ WEIGHT.T
    ours = bench.scan(linear_layer(bench), bench.items(), expected)
    fetch = 'plpy.execute("SELECT tensor_to_bytes(v) FROM weight")[0]["tensor_to_bytes"]'
    setup = f"w = np.frombuffer({fetch}, np.float32).reshape{WEIGHT.shape}.copy()"
    peers = plpython.peers(bench, "linear", "y = w.dot(x)", expected, 3, setup)
    yield from bench.race("`linear`, 384 to 128", ours, *peers)


def direct_sgemm(a: Array, b: Array, alpha: float, transpose_a: int, result: Array) -> Run:
    """The library that the server loads, writing into memory that is already mapped."""
    sgemm = ctypes.CDLL(f"{sys.prefix}/lib/libopenblas.so.0").cblas_sgemm
    n = len(a)
    arguments = (
        *(ROW_MAJOR, transpose_a, AS_IS, n, n, n, ctypes.c_float(alpha)),
        *(address(a), n, address(b), n, ctypes.c_float(0), address(result), n),
    )
    return timed(lambda: [sgemm(*arguments) for _ in range(PRODUCTS)])


def operands(bench: Workbench, side: int) -> tuple[list[Array], list[str]]:
    matrices = [random_floats(side, side, seed=seed) for seed in (1, 2)]
    return matrices, [bench.stored(f"matrix_{side}_{i}", m) for i, m in enumerate(matrices)]


def product(bench: Workbench) -> Iterator[Result]:
    side = bench.scaled(1024, axes=2)
    (a, b), stored = operands(bench, side)
    for template, alpha, transpose_a in [
        ("matmul({}, {})", 1, AS_IS),
        ("0.5 * matmul(transpose({}), {})", 0.5, TRANSPOSED),
    ]:
        expression, expected = template.format(*stored), np.zeros_like(a)
        direct = direct_sgemm(a, b, alpha, transpose_a, expected)
        direct()
        agree(bench.value(f"SELECT ({expression})[-4:]::real[]"), expected[-4:], 1e-3)
        ours = bench.query(consume(expression, f"generate_series(1, {PRODUCTS})"))
        work = f"`{template.format('a', 'b')}`, {side} × {side}, {PRODUCTS} times"
        yield from bench.race(work, ours, outrun("cblas_sgemm", direct, 0.9))


def linear_on_more_rows(bench: Workbench) -> Iterator[Result]:
    yield from ten_times_the_rows(bench, "`linear`", consume(linear_layer(bench), "{items}"))


def larger_product(bench: Workbench) -> Iterator[Result]:
    """Ten times the elements is 10 ** 1.5 times the multiplications."""
    sides = [bench.scaled(1024, axes=2), bench.scaled(3238, axes=2)]
    small, large = (
        "SELECT pg_column_size(matmul({}, {}))".format(*operands(bench, side)[1]) for side in sides
    )
    work = f"`matmul`, {sides[1]} × {sides[1]}"
    yield from growth(bench, work, small, large, time=10**1.5, memory=10)


CASES: list[Case] = [linear, product, linear_on_more_rows, larger_product]
