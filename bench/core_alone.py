"""The core with no server, through bench/core.c, against NumPy. Both allocate their result."""

import ctypes
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bench.measure import Result, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import Case, Workbench, agree, random_floats
from oracle.codec import CODES

# Does the work once, copies the answer to the array if given one, and returns seconds.
CoreRun = Callable[[Array | None], float]


@functools.cache
def library(path: Path) -> ctypes.CDLL:
    core = ctypes.CDLL(str(path))
    core.bench_program.restype = ctypes.c_double
    return core


def c_array(c_type: Any, items: list[Any]) -> Any:
    return (c_type * len(items))(*items)


def address(array: Array | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


def program(bench: Workbench, text: str, *inputs: Array) -> CoreRun:
    dtypes = c_array(ctypes.c_int, [CODES[x.dtype] for x in inputs])
    ranks = c_array(ctypes.c_int, [x.ndim for x in inputs])
    shapes = [np.array(x.shape, np.int32) for x in inputs]

    def run(result: Array | None) -> float:
        pointers = [c_array(ctypes.c_void_p, list(map(address, xs))) for xs in (shapes, inputs)]
        arguments = (text.encode(), len(inputs), dtypes, ranks, *pointers, address(result))
        return float(library(bench.core_library).bench_program(*arguments))

    return run


def against_numpy(
    bench: Workbench,
    work: str,
    ours: CoreRun,
    numpy: Callable[[], Array],
    *,
    within: float | None = None,
    tolerance: float = 1e-6,
) -> Iterator[Result]:
    """The target is NumPy's speed, or a time `within` that multiple of NumPy's."""
    expected = numpy()
    answer = np.zeros_like(expected)
    assert ours(answer) > 0, "the core refused the work"
    agree(answer, expected, tolerance)
    run = timed(numpy)
    peer = stay_within("NumPy", run, within) if within else outrun("NumPy", run, 1)
    yield from bench.race(f"core: {work}", lambda: ours(None), peer)


def million(bench: Workbench, dtype: str, seed: int = 0) -> Array:
    return (100 * random_floats(bench.scaled(10**6), seed=seed)).astype(dtype)


def square(bench: Workbench) -> Array:
    side = bench.scaled(4096, axes=2)
    return random_floats(side, side)


def casts(bench: Workbench) -> Iterator[Result]:
    for source, target in [
        ("float32", "float64"),
        ("float64", "float32"),
        ("float32", "float16"),
        ("float16", "float32"),
        ("float32", "int32"),
        ("int32", "float32"),
    ]:
        x = million(bench, source)
        ours, numpy = (
            program(bench, f"astype($1, {target})", x),
            functools.partial(x.astype, target),
        )
        work = f"{source} to {target}, {x.size:,} elements"
        yield from against_numpy(bench, work, ours, numpy, within=1.5)


def additions(bench: Workbench) -> Iterator[Result]:
    for work, a, b in [
        ("checked int32 `+`", million(bench, "int32"), million(bench, "int32", seed=1)),
        ("float16 `+`", million(bench, "float16"), million(bench, "float16", seed=1)),
        ("`(N,3) + (3)`", random_floats(bench.scaled(10**6) // 3, 3), random_floats(3)),
    ]:
        ours, numpy = program(bench, "$1 + $2", a, b), functools.partial(np.add, a, b)
        yield from against_numpy(bench, f"{work}, {a.size:,} elements", ours, numpy, within=1.5)


def transcendentals(bench: Workbench) -> Iterator[Result]:
    x = square(bench)
    for name in ("exp", "tanh"):
        ours, numpy = program(bench, f"{name}($1)", x), functools.partial(getattr(np, name), x)
        yield from against_numpy(bench, f"`{name}`, {x.size:,} elements", ours, numpy)


def sums(bench: Workbench) -> Iterator[Result]:
    x = square(bench)
    for axis, name in enumerate(["first", "last"]):
        work = f"sum along the {name} axis of {len(x)} × {len(x)}"
        numpy = functools.partial(x.sum, axis)
        # NumPy accumulates in float32, and so is the less exact side.
        ours = program(bench, f"reduce_sum_along($1, {{{axis}}})", x)
        yield from against_numpy(bench, work, ours, numpy, tolerance=1e-3)


def transpose(bench: Workbench) -> Iterator[Result]:
    x = square(bench)
    work = f"transpose of {len(x)} × {len(x)}"
    yield from against_numpy(bench, work, program(bench, "transpose($1)", x), x.T.copy)


CASES: list[Case] = [casts, additions, transcendentals, sums, transpose]
