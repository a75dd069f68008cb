"""Models on every row, which the batch node evaluates many rows at a time."""

from collections.abc import Iterator

import numpy as np

from bench.growth import growth
from bench.measure import Result, Run, stay_within, timed
from bench.wire import Array
from bench.workbench import CHECKED_ROWS, WIDTH, Case, Workbench, consume, random_floats

WIDE = 768
WEIGHT = random_floats(256, WIDE) / WIDE**0.5
LAYERS = [(64, 16), (64, 64), (1, 64)]
# The size at which NumPy runs this network fastest: its intermediate values stay in the cache.
NUMPY_BATCH = 1024
LOOKUPS = 500


def wide_layer(bench: Workbench) -> str:
    return f"linear(v, {bench.stored('wide_weight', WEIGHT)})"


def wide_tables(bench: Workbench) -> tuple[str, str]:
    toasted = bench.table("batch_toasted", "tensor", bench.data(WIDE))
    return bench.derived_table("batch_inline", "tensor", f"TABLE {toasted}", "PLAIN"), toasted


def repeated(bench: Workbench, query: str, batching: str) -> Run:
    db = bench.connect(tensor__batching=batching)
    return timed(lambda: [db.execute(query, binary=True) for _ in range(LOOKUPS)])


def wide_linear(bench: Workbench) -> Iterator[Result]:
    rows = bench.data(WIDE)
    expected = rows[:CHECKED_ROWS] @ WEIGHT.T
    in_ram = timed(lambda: rows @ WEIGHT.T)
    with bench.dropping(*wide_tables(bench)) as (inline, toasted):
        for table, storage, target in [(inline, "inline", 1.25), (toasted, "TOASTed", 1.6)]:
            ours = bench.scan(wide_layer(bench), table, expected)
            peer = stay_within("one NumPy product in RAM", in_ram, target)
            yield from bench.race(f"`linear`, 768 to 256, {storage}", ours, peer)

        bench.db.execute(f"ALTER TABLE {toasted} ADD PRIMARY KEY (id)")
        for work, clause in [("one row by primary key", "WHERE id = 7"), ("`LIMIT 1`", "LIMIT 1")]:
            query = f"SELECT {wide_layer(bench)} FROM {toasted} {clause}"
            peer = stay_within("batching off", repeated(bench, query, "off"), 1.1)
            work = f"`linear`, {work}, {LOOKUPS} times"
            yield from bench.race(work, repeated(bench, query, "on"), peer)


def update(
    bench: Workbench, work: str, source: str, expression: str, select: Run
) -> Iterator[Result]:
    """Filling a column, against copying a column of that size and the SELECT together."""
    bench.db.execute(
        f"CREATE UNLOGGED TABLE filled AS SELECT id, v, {expression} AS y, {expression} AS ready"
        f" FROM {source}"
    )

    def assign(value: str) -> Run:
        write = bench.query(f"UPDATE filled SET y = {value}")

        def run() -> float:
            bench.settle("filled")
            return write()

        # Every other UPDATE extends the table, which VACUUM has truncated. Each side gets both.
        return lambda: (run() + run()) / 2

    copy = assign("ready")
    with bench.dropping("filled"):
        peer = stay_within(
            "an UPDATE that copies, plus the SELECT", lambda: copy() + select(), 1.25
        )
        yield from bench.race(f"`UPDATE` with {work}", assign(expression), peer)


def update_linear(bench: Workbench) -> Iterator[Result]:
    weight = random_floats(32, WIDTH)
    layer = f"linear(v, {bench.stored('update_weight', weight)})"
    select = bench.scan(layer, bench.items(), bench.sample @ weight.T)
    yield from update(bench, f"`linear`, {WIDTH} to 32", bench.items(), layer, select)


def network(bench: Workbench) -> Iterator[Result]:
    weights = [random_floats(*shape) / shape[1] ** 0.5 for shape in LAYERS]
    biases = [random_floats(shape[0], seed=i) for i, shape in enumerate(LAYERS)]
    rows = random_floats(10 * bench.rows, 16)
    expression = "v"
    for i, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
        stored = (
            bench.stored(f"network_weight_{i}", weight),
            bench.stored(f"network_bias_{i}", bias),
        )
        expression = "linear({}, {}, {})".format(f"relu({expression})" if i else "v", *stored)

    def predict(x: Array) -> Array:
        for i, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
            x = x @ weight.T
            x += bias
            if i + 1 < len(weights):
                np.maximum(x, 0, out=x)
        return x

    starts = range(0, len(rows), NUMPY_BATCH)
    in_ram = timed(lambda: [predict(rows[start : start + NUMPY_BATCH]) for start in starts])
    large = bench.table("network_rows", "tensor", rows)
    small = bench.table("network_tenth", "tensor", rows[: bench.rows])
    with bench.dropping(large, small):
        work = f"a 16-64-64-1 network, {len(rows):,} rows"
        ours = bench.scan(expression, large, predict(rows[:CHECKED_ROWS]))
        yield from bench.race(work, ours, stay_within("NumPy in RAM, in batches", in_ram, 2.5))
        queries = consume(expression, small), consume(expression, large)
        yield from growth(bench, work, *queries, time=10, memory=1)


CASES: list[Case] = [wide_linear, network, update_linear]
