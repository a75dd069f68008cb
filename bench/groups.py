"""How the aggregates' time grows with the groups of a hashed GROUP BY."""

from collections.abc import Iterator

from bench.growth import ALLOWANCE
from bench.measure import Result, Run, medians, stay_within
from bench.workbench import Case, Workbench

GROUPS = 100_000
ROWS_PER_GROUP = 3
# One for each kind of state.
AGGREGATES = {
    "sum": "sum(v)",
    "stddev": "stddev(v)",
    "tensor_agg": "tensor_agg(v)",
    "covariance": "covariance(v)",
    "median": "median(v)",
    "tensor_scatter_agg": "tensor_scatter_agg(id % 4, 1, '{4}')",
    "nearest_neighbors": "nearest_neighbors(v, id, '[1,0,0,1]', 2)",
}


def grouped_rows(bench: Workbench, groups: int) -> str:
    rows = f"generate_series(0, {ROWS_PER_GROUP * groups - 1}) id"
    query = f"SELECT id, tensor_random('{{4}}', id, 'float32') AS v FROM {rows}"
    return bench.derived_table(f"groups_{groups}", "tensor", query)


def many_groups(bench: Workbench) -> Iterator[Result]:
    """The hash table outgrows the caches, so linear is what PostgreSQL's own `avg` measures."""
    groups = bench.scaled(GROUPS)
    tables = [grouped_rows(bench, count) for count in (groups // 10, groups)]
    with bench.dropping(*tables), bench.connect(enable_sort="off", work_mem="2GB") as db:

        def runs(call: str) -> list[Run]:
            grouped = (f"SELECT {call} FROM {t} GROUP BY id / {ROWS_PER_GROUP}" for t in tables)
            small, large = (f"SELECT count(x) FROM ({query}) q(x)" for query in grouped)
            assert db.execute(large).fetchone() == (groups,)
            return [bench.query(small, db), bench.query(large, db)]

        few, many = medians(runs("avg(id::float8)"), bench.seconds)
        target = round(ALLOWANCE * max(10, many / few), 1)
        for name, call in AGGREGATES.items():
            small, large = runs(call)
            peer = stay_within("a tenth the size", small, target)
            yield from bench.race(f"`{name}`, {groups:,} groups: time", large, peer)


CASES: list[Case] = [many_groups]
