"""Work across rows: aggregates, nearest neighbours, and steps of model fitting."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import asyncpg
import duckdb
import numpy as np

from bench import wire
from bench.growth import ten_times_the_rows, tenfold_items
from bench.measure import Result, Run, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import WIDTH, Case, Workbench, agree, literal, random_floats

QUERY = random_floats(WIDTH)


def aggregate(bench: Workbench, name: str, sql_type: str, expected: Array) -> Run:
    query = f"SELECT {name}(v)::real[] FROM {bench.items(sql_type)}"
    # pgvector's sum accumulates in float32.
    agree(bench.value(query), expected, 1e-2 if (name, sql_type) == ("sum", "vector") else 1e-4)
    return bench.query(query)


def avg_and_sum(bench: Workbench) -> Iterator[Result]:
    total = bench.data().sum(axis=0, dtype=np.float64)
    for name, expected, target in [("avg", total / bench.rows, 6), ("sum", total, 2)]:
        ours, theirs = (aggregate(bench, name, t, expected) for t in ("tensor", "vector"))
        yield from bench.race(f"`{name}(v)`", ours, outrun("pgvector", theirs, target))


def stddev(bench: Workbench) -> Iterator[Result]:
    ours = aggregate(bench, "stddev", "tensor", bench.data().std(0, np.float64, ddof=1))
    yield from bench.race("`stddev(v)`", ours, bench.floor(3))


def parallel_stddev(bench: Workbench) -> Iterator[Result]:
    """Starting a worker is a fixed cost, which the larger table shows apart from the scaling."""
    variance = bench.data().var(0, np.float64)
    with bench.connect(
        max_parallel_workers_per_gather=1, parallel_setup_cost=0, min_parallel_table_scan_size=0
    ) as db:
        for table, rows, size in [
            (bench.items(), bench.rows, ""),
            (tenfold_items(bench), 10 * bench.rows, f", {10 * bench.rows:,} rows"),
        ]:
            query = f"SELECT stddev(v)::real[] FROM {table}"
            assert "Workers Launched: 1" in str(db.execute(f"EXPLAIN ANALYZE {query}").fetchall())
            serial = bench.value(query)
            agree(serial, np.sqrt(variance * rows / (rows - 1)))
            agree(db.execute(query).fetchall()[0][0], serial)
            peer = outrun("one process", bench.query(query), 1.6)
            work = f"`stddev(v)` with a parallel worker{size}"
            yield from bench.race(work, bench.query(query, db), peer)


def top_ten(bench: Workbench, sql_type: str, distance: str, distances: Array) -> Run:
    query = f"SELECT id FROM {bench.items(sql_type)} ORDER BY {distance} LIMIT 10"
    agree(distances[bench.column(query)], np.sort(distances)[:10])
    return bench.query(query)


def duckdb_top_ten(duck: duckdb.DuckDBPyConnection, function: str, distances: Array) -> Run:
    distance = f"{function}(v, '{QUERY.tolist()}'::FLOAT[{WIDTH}])"

    def search() -> list[int]:
        query = f"SELECT id FROM items ORDER BY {distance} LIMIT 10"
        return [row[0] for row in duck.execute(query).fetchall()]

    agree(distances[search()], np.sort(distances)[:10])
    return timed(search)


def duckdb_items(data: Array) -> duckdb.DuckDBPyConnection:
    duck = duckdb.connect(config={"threads": 1})
    columns = {f"c{i}": column for i, column in enumerate(data.T.copy())}
    duck.register("source", {"id": np.arange(len(data)), **columns})
    duck.execute(
        f"CREATE TABLE items AS SELECT id, array_value({', '.join(columns)}) v FROM source"
    )
    return duck


def nearest(bench: Workbench) -> Iterator[Result]:
    data = bench.data()
    cosines = data @ QUERY / np.linalg.norm(data, axis=1) / np.linalg.norm(QUERY)
    with duckdb_items(data) as duck:
        for name, operator, function, distances in [
            ("cosine", "<=>", "array_cosine_distance", 1 - cosines),
            ("L2", "<->", "array_distance", np.linalg.norm(data - QUERY, axis=1)),
            ("inner product", "<#>", "array_negative_inner_product", -(data @ QUERY)),
        ]:
            ours, theirs = (
                top_ten(bench, t, f"v {operator} {literal(QUERY, t)}", distances)
                for t in ("tensor", "vector")
            )
            yield from bench.race(
                f"top 10 by {name}",
                ours,
                outrun("pgvector", theirs, 1.1),
                outrun("DuckDB", duckdb_top_ten(duck, function, distances), 1),
            )


def untyped_query(bench: Workbench) -> Iterator[Result]:
    """Without a prefix the literal is float64, beside a float32 column."""
    distances = np.linalg.norm(bench.data() - QUERY, axis=1)
    untyped, typed = (
        top_ten(bench, "tensor", f"v <-> {constant}", distances)
        for constant in (f"'{QUERY.tolist()}'", literal(QUERY, "tensor"))
    )
    peer = stay_within("a float32 literal", typed, 1.15)
    yield from bench.race("top 10 by L2, untyped literal", untyped, peer)


@contextlib.contextmanager
def copier(
    bench: Workbench, table: str, columns: list[str] | None = None
) -> Iterator[Callable[[], bytes]]:
    """The quickest way to a table's rows in a client: a binary COPY."""

    async def connect() -> Any:
        server = bench.server
        return await asyncpg.connect(
            host=server.host, port=server.port, user=server.user, database=bench.dbname
        )

    def fetch() -> bytes:
        pieces: list[bytes] = []

        async def keep(piece: bytes) -> None:
            pieces.append(piece)

        copy = connection.copy_from_table(table, columns=columns, output=keep, format="binary")
        loop.run_until_complete(copy)
        return b"".join(pieces)

    with contextlib.closing(asyncio.new_event_loop()) as loop:
        connection = loop.run_until_complete(connect())
        yield fetch
        loop.run_until_complete(connection.close())


@contextlib.contextmanager
def fetcher(bench: Workbench) -> Iterator[Callable[[], Array]]:
    """The whole matrix, from a column of raw floats."""
    with copier(bench, bench.items("bytea"), ["v"]) as copy:
        yield lambda: wire.parse_copy_of_bytea(copy(), WIDTH)


def against_fetching(
    bench: Workbench, work: str, query: str, numpy: Callable[[Array], Any], tolerance: float
) -> Iterator[Result]:
    """`query` gives one value, and names its table {items}."""
    query = query.replace("{items}", bench.items())
    with fetcher(bench) as fetch:
        agree(bench.value(query), numpy(fetch()), tolerance)
        peer = outrun("fetch and NumPy", timed(lambda: numpy(fetch())), 2)
        yield from bench.race(work, bench.query(query), peer)


def covariance(bench: Workbench) -> Iterator[Result]:
    """Both sides accumulate in float64."""
    query = "SELECT covariance(v)::real[] FROM {items}"
    yield from against_fetching(bench, "`covariance(v)`", query, lambda x: np.cov(x.T), 1e-4)


def k_means_step(bench: Workbench) -> Iterator[Result]:
    """OFFSET 0 makes the planner expect few clusters, so that it hashes them and sorts no rows."""
    centres = random_floats(16, WIDTH) / 4
    distances = f"pairwise_distance(expand_dims(v, 0), {bench.stored('centres', centres)})"
    query = f"""
        SELECT array_agg(centre::real[] ORDER BY cluster) FROM (
            SELECT cluster, avg(v) AS centre
            FROM (SELECT v, argmin({distances}) AS cluster FROM {{items}} OFFSET 0) assigned
            GROUP BY cluster) clusters"""
    plan = bench.column(f"EXPLAIN {query}".replace("{items}", bench.items()))
    assert any("HashAggregate" in line for line in plan), plan

    def numpy(x: Array) -> Any:
        cluster = ((centres**2).sum(axis=1) - 2 * (x @ centres.T)).argmin(axis=1)
        members = (cluster == np.unique(cluster)[:, np.newaxis]).astype(np.float32)
        return members @ x / members.sum(axis=1, keepdims=True)

    # A row midway between two centres may go to either.
    yield from against_fetching(bench, "a k-means step, k = 16", query, numpy, 1e-2)


def inference(bench: Workbench) -> Iterator[Result]:
    shapes = {"w1": (128, WIDTH), "b1": (128,), "w2": (10, 128), "b2": (10,)}
    model = {name: random_floats(*shape) / 10 for name, shape in shapes.items()}
    w1, b1, w2, b2 = (bench.stored(name, values) for name, values in model.items())
    label = f"argmax(linear(relu(linear(v, {w1}, {b1})), {w2}, {b2}))"

    def numpy(x: Array) -> Any:
        hidden = np.maximum(x @ model["w1"].T + model["b1"], 0)
        return (hidden @ model["w2"].T + model["b2"]).argmax(axis=1).mean()

    query = f"SELECT avg({label})::float8 FROM {{items}}"
    yield from against_fetching(bench, "inference, 384 to 128 to 10", query, numpy, 1e-4)


def aggregates_on_more_rows(bench: Workbench) -> Iterator[Result]:
    for name in ("stddev", "covariance"):
        yield from ten_times_the_rows(bench, f"`{name}(v)`", f"SELECT {name}(v) FROM {{items}}")
    nearest_ten = f"SELECT id FROM {{items}} ORDER BY v <=> {literal(QUERY, 'tensor')} LIMIT 10"
    yield from ten_times_the_rows(bench, "top 10 by cosine", nearest_ten)


CASES: list[Case] = [
    avg_and_sum,
    stddev,
    parallel_stddev,
    nearest,
    untyped_query,
    covariance,
    k_means_step,
    inference,
    aggregates_on_more_rows,
]
