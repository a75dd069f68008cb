"""NumPy arrays into a table and back through psycopg, and into a frame."""

from collections.abc import Iterator

import numpy as np
import psycopg
from pgvector.psycopg import register_vector
from sqlalchemy import NullPool, create_engine

from bench.measure import Result, Run, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import Case, Workbench
from harness import Connection
from tensor_client.pandas import read_sql
from tensor_client.psycopg import register


def there_and_back(db: Connection, sql_type: str, data: Array) -> Run:
    db.execute(f"CREATE TEMPORARY TABLE trip (v {sql_type})")

    def trip() -> list[tuple[Array]]:
        db.execute("TRUNCATE trip")
        with db.cursor().copy("COPY trip FROM STDIN (FORMAT binary)") as copy:
            copy.set_types([sql_type])
            for row in data:
                copy.write_row([row])
        return db.execute("SELECT v FROM trip", binary=True).fetchall()

    np.testing.assert_array_equal([array for (array,) in trip()], data)
    return timed(trip)


def round_trip(bench: Workbench) -> Iterator[Result]:
    # Both adapters claim NumPy's arrays, so each has a connection to itself.
    with bench.connect() as our_db, bench.connect() as their_db:
        register(our_db)
        register_vector(their_db)
        ours = there_and_back(our_db, "tensor", bench.data())
        theirs = there_and_back(their_db, "vector", bench.data())
        work = "binary COPY in and SELECT out, psycopg"
        yield from bench.race(work, ours, outrun("pgvector", theirs, 1))


def read_frame(bench: Workbench) -> Iterator[Result]:
    query = f"SELECT id, v FROM {bench.items()}"
    conninfo = bench.server.conninfo(bench.dbname)
    engine = create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(conninfo), poolclass=NullPool
    )
    with engine.connect() as connection, bench.connect() as db:
        register(db)
        frame = read_sql(query, connection).sort_values("id")
        np.testing.assert_array_equal(np.stack(frame["v"]), bench.data())
        del frame
        ours = timed(lambda: read_sql(query, connection))
        rows = timed(lambda: db.execute(query, binary=True).fetchall())
        work = "read_sql into a pandas frame"
        yield from bench.race(work, ours, stay_within("binary psycopg", rows, 1.5))


CASES: list[Case] = [round_trip, read_frame]
