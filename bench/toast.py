"""Wide vectors, which PostgreSQL keeps in a TOAST table, against pgvector."""

import contextlib
from collections.abc import Iterator

import numpy as np

from bench.growth import growth
from bench.measure import Result, Run, outrun
from bench.wire import Array
from bench.workbench import (
    CHECKED_ROWS,
    SETTINGS,
    Case,
    Workbench,
    agree,
    consume,
    literal,
    random_floats,
)
from harness import Server

BOTH_TYPES = ("tensor", "vector")
NORM = {"tensor": "norm(v)", "vector": "vector_norm(v)"}
TARGETS = {768: 2, 1536: 2, 3072: 1.4}
WIDE = 768


def queries(bench: Workbench, sql_type: str, source: str, rows: Array) -> dict[str, Run]:
    """The three kinds of work on a table that holds `rows`, each checked first."""
    c = random_floats(rows.shape[1])
    constant = literal(c, sql_type)
    top_ten = f"SELECT id FROM {source} ORDER BY v <=> {constant} LIMIT 10"
    similarity = rows @ c / np.sqrt(np.einsum("ij,ij->i", rows, rows))
    agree(similarity[bench.column(top_ten)], np.sort(similarity)[:-11:-1])
    sample = rows[:CHECKED_ROWS]
    return {
        "top 10 by cosine": bench.query(top_ten),
        "`v + c`": bench.scan(f"v + {constant}", source, sample + c),
        "`norm`": bench.scan(NORM[sql_type], source, np.linalg.norm(sample, axis=1)),
    }


def against_pgvector(
    bench: Workbench, rows: Array, how: str, target: float, source: str = "wide_{}"
) -> Iterator[Result]:
    ours, theirs = (queries(bench, t, source.format(t), rows) for t in BOTH_TYPES)
    for name, run in ours.items():
        work = f"{name}, {rows.shape[1]:,} elements, {how}"
        yield from bench.race(work, run, outrun("pgvector", theirs[name], target))


def wide_tables(bench: Workbench, rows: Array) -> contextlib.AbstractContextManager[object]:
    return bench.dropping(*(bench.table(f"wide_{t}", t, rows) for t in BOTH_TYPES))


def widths(bench: Workbench) -> Iterator[Result]:
    for width, target in TARGETS.items():
        # Not bench.data(), which would keep gigabytes for the rest of the run.
        rows = np.random.default_rng(width).standard_normal((bench.rows, width), np.float32)
        with wide_tables(bench, rows):
            yield from against_pgvector(bench, rows, "TOASTed", target)


def in_the_row(bench: Workbench) -> Iterator[Result]:
    """What toast_tuple_target gains. pgvector's table gets the same setting."""
    rows = bench.data(WIDE)
    with wide_tables(bench, rows):
        for t in BOTH_TYPES:
            bench.db.execute(f"ALTER TABLE wide_{t} SET (toast_tuple_target = 8160)")
            bench.db.execute(f"VACUUM FULL wide_{t}")
            bench.settle(f"wide_{t}")
        yield from against_pgvector(bench, rows, "in the row", 1)


def out_of_order(bench: Workbench) -> Iterator[Result]:
    """pgvector reads through PostgreSQL's own fetch, as release 0.1.0 did."""
    rows = bench.data(WIDE)
    with wide_tables(bench, rows):
        for t in BOTH_TYPES:
            bench.db.execute(f"CREATE INDEX ON wide_{t} (hashint4(id))")
        shuffled = "(SELECT * FROM wide_{} ORDER BY hashint4(id) OFFSET 0) shuffled"
        yield from against_pgvector(bench, rows, "in random order", 1, shuffled)

        # Each sixth is written anew. The second goes into the gaps that the first has left.
        for t in BOTH_TYPES:
            for sixth in (0, 1):
                rewrite = f"UPDATE wide_{t} SET v = v + (v - v)"
                bench.db.execute(f"{rewrite} WHERE abs(hashint4(id) % 6) = {sixth}")
                bench.settle(f"wide_{t}")
        yield from against_pgvector(bench, rows, "a third updated", 1)


def beyond_shared_buffers(bench: Workbench) -> Iterator[Result]:
    """Each table is over ten times the buffers, and lies in the operating system's cache."""
    rows = bench.data(WIDE)
    buffers = f"{rows.nbytes // 10 // 1024}kB"
    with Server({**SETTINGS, "shared_buffers": buffers}) as server:
        small = Workbench(server, bench.rows, bench.seconds)
        with small.db, wide_tables(small, rows):
            yield from against_pgvector(small, rows, "10× `shared_buffers`", 1)


def ten_times_the_rows(bench: Workbench) -> Iterator[Result]:
    """From half the usual rows, so that both tables fit in shared buffers."""
    rows = bench.data(WIDE)[: bench.rows // 2]
    small = bench.table("wide_tenth", "tensor", rows)
    tenfold = f"SELECT id, v FROM generate_series(1, 10), {small}"
    with bench.dropping(small, bench.derived_table("wide_tenfold", "tensor", tenfold)) as tables:
        bench.scan("norm(v)", small, np.linalg.norm(rows[:CHECKED_ROWS], axis=1))
        work = f"`norm`, {WIDE} elements, TOASTed, {10 * len(rows):,} rows"
        yield from growth(bench, work, *(consume("norm(v)", t) for t in tables), time=10, memory=1)


CASES: list[Case] = [widths, in_the_row, out_of_order, beyond_shared_buffers, ten_times_the_rows]
