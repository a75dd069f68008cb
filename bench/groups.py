"""How the aggregates' time grows with the groups of a hashed GROUP BY."""

from collections.abc import Iterator

from bench.growth import ALLOWANCE
from bench.measure import Result, stay_within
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
    """All the groups are in memory at once."""
    groups = bench.scaled(GROUPS)
    key = f"id / {ROWS_PER_GROUP}"
    tables = [grouped_rows(bench, count) for count in (groups // 10, groups)]
    with bench.dropping(*tables), bench.connect(enable_sort="off", work_mem="2GB") as db:
        for name, call in AGGREGATES.items():
            small, large = (
                f"SELECT count(x) FROM (SELECT {call} FROM {table} GROUP BY {key}) q(x)"
                for table in tables
            )
            assert db.execute(large).fetchone() == (groups,)
            peer = stay_within("a tenth the size", bench.query(small, db), 10 * ALLOWANCE)
            work = f"`{name}`, {groups:,} groups: time"
            yield from bench.race(work, bench.query(large, db), peer)


CASES: list[Case] = [many_groups]
