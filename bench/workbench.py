"""The server, its tables of seeded data, and the ways to time, weigh and check a query."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bench import wire
from bench.measure import Peer, Result, Run, medians, stay_within, timed
from bench.wire import Array
from harness import ROOT, Connection, Server
from harness.queries import process_status

FULL_ROWS = 100_000
WIDTH = 384
CHECKED_ROWS = 100
CORE_LIBRARY = ROOT / "build/libtensor_bench.so"
SETTINGS = {
    "shared_buffers": "4GB",
    "max_wal_size": "8GB",
    "max_parallel_workers_per_gather": 0,
    "autovacuum": "off",
    "jit": "off",
}


@functools.cache
def random_floats(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def literal(values: Array, sql_type: str) -> str:
    """A constant of float32 values, as a tensor or as pgvector's vector."""
    prefix = "float32:" if sql_type == "tensor" else ""
    return f"'{prefix}{values.tolist()}'::{sql_type}"


def agree(actual: Any, expected: Any, tolerance: float = 1e-4) -> None:
    """Fail the case unless an answer is NumPy's, to within float32's rounding."""
    assert np.shape(actual) == np.shape(expected), (np.shape(actual), np.shape(expected))
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def consume(expression: str, source: str) -> str:
    """A query that computes every value and reads only its length, whatever its type."""
    return f"SELECT sum(pg_column_size({expression})) FROM {source}"


class Workbench:
    """Every table has the columns (id int, v), and the same numbers whatever v's type."""

    def __init__(
        self, server: Server, rows: int, seconds: float, core_library: Path = CORE_LIBRARY
    ) -> None:
        self.server = server
        self.core_library = core_library
        self.rows = rows
        self.seconds = seconds
        self.dbname = server.create_database()
        self.db = self.connect()
        for extension in ("vector", "plpython3u", "pg_prewarm"):
            self.db.execute(f"CREATE EXTENSION {extension}")

    def connect(self, **settings: object) -> Connection:
        """Settings are spelled with __ for a dot. No statement is prepared behind our back."""
        options = [f"-c{name.replace('__', '.')}={value}" for name, value in settings.items()]
        return self.server.connect(self.dbname, options=" ".join(options), prepare_threshold=None)

    def reconnect(self) -> None:
        self.db.close()
        self.server.wait_until_ready()
        self.db = self.connect()

    def results(self, case: "Case") -> Iterator[Result]:
        return case(self)

    def value(self, query: str) -> Any:
        return self.column(query)[0]

    def column(self, query: str) -> list[Any]:
        return [row[0] for row in self.db.execute(query)]

    # Data

    def scaled(self, full_size: int, axes: int = 1) -> int:
        """The length of each of `axes` axes, for a size that follows --rows."""
        return int(round(full_size * (self.rows / FULL_ROWS) ** (1 / axes)))

    def data(self, width: int = WIDTH) -> Array:
        return random_floats(self.rows, width)

    @property
    def sample(self) -> Array:
        """The rows whose answers `scan` checks."""
        return self.data()[:CHECKED_ROWS]

    def items(self, sql_type: str = "tensor") -> str:
        """The main table. Its values are short enough to lie in the row."""
        return self.table(f"items_{sql_type.strip('[]')}", sql_type, self.data())

    def table(self, name: str, sql_type: str, rows: Array) -> str:
        """A table that holds `rows`, made on first use."""
        if not self.value(f"SELECT to_regclass('{name}')"):
            self._create(name, sql_type, "EXTERNAL")
            # Through a file: libpq slows badly when given data faster than the server takes it.
            path = self.server.directory / "rows.copy"
            with path.open("wb") as file:
                file.write(wire.COPY_HEADER)
                for first in range(0, len(rows), 1000):
                    file.write(wire.copy_rows(sql_type, rows[first : first + 1000], first))
                file.write(wire.COPY_TRAILER)
            self.db.execute(f"COPY {name} FROM '{path}' (FORMAT binary)")
            path.unlink()
            self.settle(name)
        return name

    def derived_table(self, name: str, sql_type: str, query: str, storage: str = "EXTERNAL") -> str:
        """A table that holds a query's rows, made on first use."""
        if not self.value(f"SELECT to_regclass('{name}')"):
            self._create(name, sql_type, storage)
            self.db.execute(f"INSERT INTO {name} {query}")
            self.settle(name)
        return name

    def single(self, name: str, values: Array) -> str:
        """A table whose one row holds `values` as a tensor."""
        return self.table(name, "tensor", values[np.newaxis])

    def stored(self, name: str, values: Array) -> str:
        """A subquery that reads `values` from a table, as a model's weights are read."""
        return f"(SELECT v FROM {self.single(name, values)})"

    @contextlib.contextmanager
    def dropping(self, *tables: str) -> Iterator[tuple[str, ...]]:
        """For tables that one case uses, and that would crowd the others out of memory."""
        yield tables
        self.db.execute(f"DROP TABLE {', '.join(tables)}")

    def _create(self, name: str, sql_type: str, storage: str) -> None:
        self.db.execute(f"CREATE UNLOGGED TABLE {name} (id int, v {sql_type} STORAGE {storage})")

    def settle(self, name: str) -> None:
        """Do what autovacuum would, and bring the table and its TOAST into shared buffers."""
        self.db.execute(f"VACUUM (FREEZE, ANALYZE) {name}")
        self.db.execute(
            "SELECT pg_prewarm(part) FROM pg_class, unnest(ARRAY[oid, reltoastrelid]) part"
            " WHERE oid = %s::regclass AND part <> 0",
            [name],
        )

    # Measuring

    def query(self, query: str, db: Connection | None = None) -> Run:
        return timed(lambda: (db or self.db).execute(query, binary=True))

    def scan(self, expression: str, source: str, expected: Array, answer: str = "({})") -> Run:
        """Check an expression on the first rows, and return the scan that computes it on all.

        `answer` turns its value into a number or an array, if a cast does not.
        """
        as_floats = answer.format(expression) + ("::real[]" if expected.ndim > 1 else "::float8")
        first_rows = f"{source} WHERE id < {len(expected)} ORDER BY id"
        agree(self.column(f"SELECT {as_floats} FROM {first_rows}"), expected)
        return self.query(consume(expression, source))

    def floor(self, times: float) -> Peer:
        return stay_within("scan floor", self.query(consume("v", self.items())), times)

    def race(self, work: str, ours: Run, *peers: Peer) -> Iterator[Result]:
        our_time, *times = medians([ours, *(peer.run for peer in peers)], self.seconds)
        for peer, time in zip(peers, times, strict=True):
            yield Result(work, our_time, peer.name, time, peer.target, peer.is_speedup)

    def peak_memory(self, query: str) -> int:
        """The most private memory, in bytes, that a new backend has held after one query."""
        with self.connect() as db:
            db.execute(query, binary=True)
            peak, *shared = (process_status(db, name) for name in ("VmHWM", "RssShmem", "RssFile"))
        return 1024 * (peak - sum(shared))


Case = Callable[[Workbench], Iterator[Result]]


@contextlib.contextmanager
def open_workbench(rows: int, seconds: float) -> Iterator[Workbench]:
    with Server(SETTINGS) as server:
        yield Workbench(server, rows, seconds)
