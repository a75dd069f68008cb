"""Feature engineering: vectors from columns and from ratings, windows, quantiles and einsum."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bench import wire
from bench.analytics import copier
from bench.growth import growth
from bench.matrices import PRODUCTS
from bench.measure import Result, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import Case, Workbench, agree, consume, random_floats

ITEMS = 100_000
SCATTER = f"SELECT tensor_scatter_agg(item, rating, '{{{ITEMS}}}') FROM {{items}}"
NUMBERS = [f"x{i}" for i in range(20)]
CATEGORIES = {"city": [f"city {i:02}" for i in range(20)], "plan": [f"p{i}" for i in range(5)]}
ENCODED = [f"encode_one_hot({name}, ARRAY{values})" for name, values in CATEGORIES.items()]
FEATURES = f"tensor_features({', '.join(NUMBERS + ENCODED)})"
QUARTILES = [0.25, 0.5, 0.75]
QUANTILES = f"SELECT quantiles(v, ARRAY{QUARTILES})::real[] FROM {{items}}"


def generated(bench: Workbench, name: str, columns: str, rows: int) -> str:
    """A table of ordinary columns, made on first use from seeded random numbers."""
    name = f"{name}_{rows}"
    if not bench.value(f"SELECT to_regclass('{name}')"):
        bench.db.execute("SELECT setseed(0)")
        source = f"SELECT {columns} FROM generate_series(1, {rows})"
        bench.db.execute(f"CREATE UNLOGGED TABLE {name} AS {source}")
        bench.settle(name)
    return name


def ratings(bench: Workbench, rows: int) -> str:
    columns = f"random(0, {ITEMS - 1}) AS item, random(1, 5)::float8 AS rating"
    return generated(bench, "ratings", columns, rows)


def customers(bench: Workbench, rows: int) -> str:
    columns = [f"random() AS {name}" for name in NUMBERS]
    columns += [f"(ARRAY{v})[random(1, {len(v)})] AS {name}" for name, v in CATEGORIES.items()]
    return generated(bench, "customers", ", ".join(columns), rows)


def narrow(bench: Workbench, rows: int, width: int, sql_type: str = "tensor") -> str:
    return bench.table(f"{sql_type}_{rows}_by_{width}", sql_type, random_floats(rows, width))


def scatter_agg(bench: Workbench) -> Iterator[Result]:
    """Both queries return one number, so that sending 800 kB is not what is measured."""
    table = ratings(bench, 10 * bench.rows)
    columns = f"SELECT array_agg(item), array_agg(rating) FROM {table}"
    ((items, values),) = bench.db.execute(columns, binary=True).fetchall()
    ours = f"({SCATTER.replace('{items}', table)})"
    agree(bench.value(f"SELECT {ours}::float8[]"), np.bincount(items, values, ITEMS))
    peer = stay_within("`sum(rating)`", bench.query(f"SELECT sum(rating) FROM {table}"), 1.5)
    work = f"`tensor_scatter_agg`, {10 * bench.rows:,} rows into {ITEMS:,}"
    yield from bench.race(work, bench.query(f"SELECT reduce_sum({ours})"), peer)


def frames(name: str, length: int, table: str) -> str:
    return f"(SELECT id, {name}(v) OVER (ROWS {length - 1} PRECEDING) AS y FROM {table}) frames"


def moving_frames(bench: Workbench) -> Iterator[Result]:
    rows = bench.scaled(20_000)
    for width in (16, 384):
        table, last = narrow(bench, rows, width), random_floats(rows, width)[-1000:]
        for name, expected in [
            ("avg", last.mean(0)),
            ("stddev", last.std(0, ddof=1)),
            ("max", last.max(0)),
        ]:
            long, short = frames(name, 1000, table), frames(name, 10, table)
            agree(bench.value(f"SELECT y::real[] FROM {long} WHERE id = {rows - 1}"), expected)
            yield from bench.race(
                f"`{name}(v)` over 1,000 rows, {rows:,} rows of {width}",
                bench.query(consume("y", long)),
                stay_within("over 10 rows", bench.query(consume("y", short)), 1.5),
            )


def with_pandas(copied: bytes) -> Any:
    """Every row of this binary COPY has one length, so NumPy reads it without a loop."""
    formats = dict.fromkeys(NUMBERS, ">f8") | {n: f"S{len(v[0])}" for n, v in CATEGORIES.items()}
    fields = [field for n, f in formats.items() for field in [(f"{n} length", ">i4"), (n, f)]]
    body = memoryview(copied)[len(wire.COPY_HEADER) : -len(wire.COPY_TRAILER)]
    rows = np.frombuffer(body, np.dtype([("fields", ">i2"), *fields]))
    frame = pd.DataFrame({name: rows[name].astype(np.float32) for name in NUMBERS})
    for name, values in CATEGORIES.items():
        frame[name] = pd.Categorical(rows[name], [value.encode() for value in values])
    return pd.get_dummies(frame, dtype=np.float32).to_numpy()


def tensor_features(bench: Workbench) -> Iterator[Result]:
    """Both sides end with the matrix in the client."""
    table = customers(bench, bench.rows)
    query = f"SELECT tensor_to_bytes(tensor_agg({FEATURES})) FROM {table}"

    def ours() -> Array:
        ((data,),) = bench.db.execute(query, binary=True).fetchall()
        return np.frombuffer(data, np.float32).reshape(bench.rows, -1)

    with copier(bench, table) as copy:
        agree(ours(), with_pandas(copy()))
        peer = outrun("fetch and pandas", timed(lambda: with_pandas(copy())), 1)
        yield from bench.race("`tensor_features` of 20 columns and 2 encoded", timed(ours), peer)


def quantiles(bench: Workbench) -> Iterator[Result]:
    query = QUANTILES.replace("{items}", narrow(bench, bench.rows, 32))
    with copier(bench, narrow(bench, bench.rows, 32, "bytea"), ["v"]) as copy:

        def numpy() -> Any:
            return np.quantile(wire.parse_copy_of_bytea(copy(), 32), QUARTILES, axis=0)

        agree(bench.value(query), numpy())
        peer = outrun("fetch and NumPy", timed(numpy), 2)
        yield from bench.race("`quantiles(v)`, quartiles of rows of 32", bench.query(query), peer)


def against_einsum(bench: Workbench, equation: str, *shapes: tuple[int, ...]) -> Iterator[Result]:
    operands = [random_floats(*shape, seed=i) / shape[-1] ** 0.5 for i, shape in enumerate(shapes)]
    names = [f"factor_{i}_{'_'.join(map(str, shape))}" for i, shape in enumerate(shapes)]
    stored = [bench.stored(name, x) for name, x in zip(names, operands, strict=True)]
    expression = f"einsum('{equation}', {', '.join(stored)})"

    def numpy() -> None:
        for _ in range(10 * PRODUCTS):
            np.einsum(equation, *operands, optimize=True)

    expected = np.einsum(equation, *operands, optimize=True)
    agree(bench.value(f"SELECT ({expression})[-2:]::real[]"), expected[-2:])
    ours = bench.query(consume(expression, f"generate_series(1, {10 * PRODUCTS})"))
    sizes = ", ".join(" × ".join(map(str, shape)) for shape in shapes)
    work = f"`einsum('{equation}')` of {sizes}, {10 * PRODUCTS} times"
    yield from bench.race(work, ours, outrun("NumPy", timed(numpy), 1))


def einsum(bench: Workbench) -> Iterator[Result]:
    for stack, side in [(64, 64), (2000, 8)]:
        shape = (max(bench.scaled(stack), 2), side, side)
        yield from against_einsum(bench, "bij,bjk->bik", shape, shape)
    long = bench.scaled(1000, axes=2)
    yield from against_einsum(bench, "ij,jk,kl->il", (long, 50), (50, long), (long, 40))


def on_more_rows(bench: Workbench) -> Iterator[Result]:
    """The quantiles hold their rows, and the others need no more memory."""
    sizes = (bench.rows, 10 * bench.rows)
    vectors = [narrow(bench, rows, 32) for rows in sizes]
    for work, query, tables, memory in [
        ("`tensor_scatter_agg`", SCATTER, [ratings(bench, rows) for rows in sizes], 1),
        (
            "`tensor_features`",
            consume(FEATURES, "{items}"),
            [customers(bench, n) for n in sizes],
            1,
        ),
        ("a moving `stddev(v)`", consume("y", frames("stddev", 1000, "{items}")), vectors, 1),
        ("`quantiles(v)`", QUANTILES, vectors, 10),
    ]:
        small, large = (query.replace("{items}", table) for table in tables)
        yield from growth(bench, f"{work}, {sizes[1]:,} rows", small, large, time=10, memory=memory)


CASES: list[Case] = [scatter_agg, moving_frames, tensor_features, quantiles, einsum, on_more_rows]
