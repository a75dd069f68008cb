"""How time and memory grow with the work."""

from collections.abc import Iterator

from bench.measure import Result, stay_within
from bench.workbench import Workbench

# A linear cost measures a little over or under its due, by noise and by caches.
ALLOWANCE = 1.2


def memory_growth(
    bench: Workbench, work: str, small: str, large: str, small_name: str, factor: float = 1
) -> Result:
    """The large query may take `factor` times the memory of the small one."""
    ours, base = bench.peak_memory(large), bench.peak_memory(small)
    target = factor * ALLOWANCE
    return Result(f"{work}: memory", ours, small_name, base, target, False, "bytes")


def growth(
    bench: Workbench, work: str, small: str, large: str, *, time: float, memory: float
) -> Iterator[Result]:
    """Two queries, of which the second is due those multiples of the first's costs."""
    name = "a tenth the size"
    smaller = stay_within(name, bench.query(small), time * ALLOWANCE)
    yield from bench.race(f"{work}: time", bench.query(large), smaller)
    yield memory_growth(bench, work, small, large, name, memory)


def tenfold_items(bench: Workbench) -> str:
    query = f"SELECT id, v FROM generate_series(1, 10), {bench.items()}"
    return bench.derived_table("tenfold", "tensor", query)


def ten_times_the_rows(bench: Workbench, work: str, query: str) -> Iterator[Result]:
    """Linear time and flat memory, for a query that names its table {items}."""
    tables = (bench.items(), tenfold_items(bench))
    small, large = (query.replace("{items}", table) for table in tables)
    yield from growth(bench, f"{work}, {10 * bench.rows:,} rows", small, large, time=10, memory=1)
