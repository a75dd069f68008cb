"""Chains of five operations, on many small tensors and on one large one."""

from collections.abc import Iterator

from bench.arithmetic import C, both_scans
from bench.growth import growth, ten_times_the_rows
from bench.measure import Result, outrun
from bench.workbench import Case, Workbench, agree, consume, literal, random_floats

# pgvector has only + - * between vectors.
ON_ROWS = "((v - {c}) * {c} + {c}) * {c} - v"
ON_ONE = "(v - 0.5) * 2 / 3 + v * v"


def five_on_rows(bench: Workbench) -> Iterator[Result]:
    v = bench.sample
    ours, theirs = both_scans(bench, ON_ROWS, ((v - C) * C + C) * C - v)
    yield from bench.race("five operations", ours, bench.floor(2.5), outrun("pgvector", theirs, 6))


def five_on_one(bench: Workbench) -> Iterator[Result]:
    v = random_floats(bench.scaled(2**24))
    table = bench.single("large", v)
    query = consume(ON_ONE, table)
    work = f"five operations on {v.nbytes / 2**20:.0f} MB"
    with bench.connect(tensor__fusion="off") as unfused:
        for db in (bench.db, unfused):
            [(tail,)] = db.execute(f"SELECT ({ON_ONE})[-1000:]::real[] FROM {table}")
            agree(tail, ((v - 0.5) * 2 / 3 + v * v)[-1000:])
        peer = outrun("unfused", bench.query(query, unfused), 3)
        yield from bench.race(work, bench.query(query), peer)

    taken = bench.peak_memory(query) - bench.peak_memory(consume("shape(v)", table))
    yield Result(f"{work}: memory", taken, "input and output", 2 * v.nbytes, 1.2, False, "bytes")


def five_on_more_rows(bench: Workbench) -> Iterator[Result]:
    query = consume(ON_ROWS.format(c=literal(C, "tensor")), "{items}")
    yield from ten_times_the_rows(bench, "five operations", query)


def five_on_a_larger_one(bench: Workbench) -> Iterator[Result]:
    """Ten times 64 MB is past a tensor's limit, so this goes from 48 MB to 480."""
    size = bench.scaled(12 * 2**20)
    tables = [
        bench.derived_table(
            f"ones_{n}", "tensor", f"SELECT 0, tensor_ones('{{{n}}}', dtype => 'float32')"
        )
        for n in (size, 10 * size)
    ]
    with bench.dropping(*tables):
        small, large = (consume(ON_ONE, table) for table in tables)
        work = f"five operations on {40 * size / 2**20:.0f} MB"
        yield from growth(bench, work, small, large, time=10, memory=10)


CASES: list[Case] = [five_on_rows, five_on_one, five_on_more_rows, five_on_a_larger_one]
