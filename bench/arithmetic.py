"""Operators, text and binary forms, and headers, against pgvector and real[]."""

from collections.abc import Iterator

import numpy as np

from bench import wire
from bench.growth import memory_growth
from bench.measure import Result, Run, outrun
from bench.wire import Array
from bench.workbench import WIDTH, Case, Workbench, consume, literal, random_floats
from harness.queries import buffers

BOTH_TYPES = ("tensor", "vector")
C = random_floats(WIDTH)


def both_scans(bench: Workbench, expression: str, expected: Array) -> list[Run]:
    """One expression on tensors and on pgvector's vectors. {c} is a constant of each type."""
    return [
        bench.scan(expression.format(c=literal(C, sql_type)), bench.items(sql_type), expected)
        for sql_type in BOTH_TYPES
    ]


def against_pgvector(
    bench: Workbench, expression: str, expected: Array, target: float
) -> Iterator[Result]:
    ours, theirs = both_scans(bench, expression, expected)
    work = f"`{expression.format(c='c')}`"
    yield from bench.race(work, ours, outrun("pgvector", theirs, target))


def add(bench: Workbench) -> Iterator[Result]:
    yield from against_pgvector(bench, "v + {c}", bench.sample + C, 2)


def multiply(bench: Workbench) -> Iterator[Result]:
    yield from against_pgvector(bench, "v * v", bench.sample * bench.sample, 2)


def chain(bench: Workbench) -> Iterator[Result]:
    yield from against_pgvector(bench, "(v - {c}) * {c} + {c}", (bench.sample - C) * C + C, 3)


def with_a_number(
    bench: Workbench, expression: str, on_item: str, expected: Array
) -> Iterator[Result]:
    # In the select list unnest streams its items; in FROM it would store them first.
    unnested = f"ARRAY(SELECT {on_item.format(x='unnest(v)')})"
    yield from bench.race(
        f"`{expression}`",
        bench.scan(expression, bench.items(), expected),
        bench.floor(2),
        outrun("real[] with unnest", bench.scan(unnested, bench.items("real[]"), expected), 50),
    )


def scale(bench: Workbench) -> Iterator[Result]:
    yield from with_a_number(bench, "v * 0.9", "{x} * 0.9::real", bench.sample * 0.9)


def subtract_from_one(bench: Workbench) -> Iterator[Result]:
    yield from with_a_number(bench, "1 - v", "1::real - {x}", 1 - bench.sample)


def text_input(bench: Workbench) -> Iterator[Result]:
    """Each type reads its own output, as in a restore. The text lies in the row."""
    tables = [
        bench.derived_table(f"text_{t}", "text", f"SELECT id, v FROM {bench.items(t)}", "PLAIN")
        for t in BOTH_TYPES
    ]
    with bench.dropping(*tables):
        ours, theirs = (
            bench.scan(f"v::{sql_type}", table, bench.sample)
            for sql_type, table in zip(BOTH_TYPES, tables, strict=True)
        )
        yield from bench.race("text input", ours, outrun("pgvector", theirs, 3))


def text_output(bench: Workbench) -> Iterator[Result]:
    ours, theirs = (
        bench.scan("v::text", bench.items(t), bench.sample, f"({{}})::{t}") for t in BOTH_TYPES
    )
    yield from bench.race("text output", ours, outrun("pgvector", theirs, 1))


def binary_send(bench: Workbench) -> Iterator[Result]:
    scans = []
    for sql_type in BOTH_TYPES:
        send = bench.value(f"SELECT typsend::text FROM pg_type WHERE oid = '{sql_type}'::regtype")
        sent = bench.value(f"SELECT {send}(v) FROM {bench.items(sql_type)} LIMIT 1")
        assert sent == wire.ENCODERS[sql_type](bench.sample)[0].tobytes()
        scans.append(bench.query(consume(f"{send}(v)", bench.items(sql_type))))
    yield from bench.race("binary send", scans[0], outrun("pgvector", scans[1], 4))


def header_only(bench: Workbench) -> Iterator[Result]:
    """A value that is not fetched costs a handful of pages, not thousands."""
    values = random_floats(bench.scaled(2**24))
    table = bench.single("large", values)

    def pages(expression: str) -> int:
        query = consume(expression, table)
        buffers(bench.db, query)  # A first run also reads the catalog.
        return buffers(bench.db, query)

    assert bench.value(f"SELECT shape(v) FROM {table}") == [len(values)]
    assert bench.value(f"SELECT fill_like(v, 1) = ones_like(v) FROM {table}")
    for expression in ("shape(v)", "fill_like(v, 1)"):
        work = f"`{expression}` of {values.nbytes / 2**20:.0f} MB: pages read"
        yield Result(work, pages(expression), "`-v`", pages("-v"), 0.01, False, "pages")


def long_scan_memory(bench: Workbench) -> Iterator[Result]:
    """The main table is read a hundred times in one query; so many rows would be 16 GB."""
    expression = f"(v + {literal(C, 'tensor')}) * 0.5"
    bench.scan(expression, bench.items(), (bench.sample + C) * np.float32(0.5))

    def passes(count: int) -> str:
        rescan = f"LATERAL (SELECT v FROM {bench.items()} WHERE pass > 0 OFFSET 0) again"
        return consume(expression, f"generate_series(1, {count}) pass, {rescan}")

    work = f"a scan of {100 * bench.rows:,} rows"
    yield memory_growth(bench, work, passes(1), passes(100), f"{bench.rows:,} rows")


CASES: list[Case] = [
    add,
    multiply,
    scale,
    subtract_from_one,
    chain,
    text_input,
    text_output,
    binary_send,
    header_only,
    long_scan_memory,
]
