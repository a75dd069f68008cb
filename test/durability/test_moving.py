"""Values reach another server bit for bit. pg_dump is in test/server/test_dump.py."""

import time

import pytest

from harness import Installation, Server
from harness.queries import plan, value
from oracle import codec, generate
from oracle.dtypes import DTYPES
from oracle.expect import mismatch

# Hash partitions put a row where its hash says, so a changed hash would lose it.
SCHEMA = """
    CREATE EXTENSION tensor;
    CREATE TABLE anything (id int PRIMARY KEY, t tensor);
    CREATE TABLE items (
        v tensor(float16, -1, 2) PRIMARY KEY,
        scaled tensor(float32) GENERATED ALWAYS AS ((v - 1) * 2 + v) STORED);
    CREATE INDEX by_expression ON items (((v + 1) * 2));
    CREATE VIEW derived AS SELECT v[0][1:] * 2 AS a, scaled::tensor(int8, -1, 2) AS b FROM items;
    CREATE TABLE hashed (t tensor) PARTITION BY HASH (t);
    CREATE TABLE even PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE odd PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE TABLE states (state tensor_state);
"""
ROWS = """
    INSERT INTO items VALUES ('[[1,2]]'), ('[[3,4],[5,6]]');
    INSERT INTO hashed SELECT ARRAY[i, i] FROM generate_series(1, 20) i;
    INSERT INTO states SELECT tensor_state_of_moments(t) FROM hashed;
"""


@pytest.fixture(scope="module")
def arrays():
    """Of every dtype: its edges, and any bits at rank 0, empty, inline and TOASTed."""
    rng = generate.seeded("moving")
    shapes = ((), (0, 2), (3, 5), (90, 100))
    edges = [generate.boundaries(dtype) for dtype in DTYPES]
    return edges + [generate.any_bits(rng, dtype, shape) for dtype in DTYPES for shape in shapes]


def insert(db, arrays, first=0):
    codec.register(db)
    db.cursor().executemany("INSERT INTO anything VALUES (%s, %b)", list(enumerate(arrays, first)))


def stored_bytes(db):
    return [data for (data,) in db.execute("SELECT tensor_send(t) FROM anything ORDER BY id")]


def check_rows(db):
    """What SCHEMA and ROWS give."""
    assert db.execute("TABLE derived ORDER BY a").fetchall() == [
        ("float16:[4.0]", "int8:[[1,4]]"),
        ("float16:[8.0]", "int8:[[7,10],[13,16]]"),
    ]
    assert value(db, "SELECT around(tensor_state_var_samp(state), 9) FROM states") == "[35.0,35.0]"
    for i in range(1, 21):
        assert value(db, f"SELECT count(*) FROM hashed WHERE t = '[{i},{i}]'::tensor") == 1
    db.execute("SET enable_seqscan = off")
    lookup = "SELECT v FROM items WHERE (v + 1) * 2 = '[[4,6]]'"
    assert "by_expression" in plan(db, lookup)
    assert value(db, lookup) == "float16:[[1.0,2.0]]"


def test_binary_copy_keeps_every_bit(server, arrays):
    with server.database(extension=False) as source, server.database(extension=False) as target:
        source.execute(SCHEMA + ROWS)
        target.execute(SCHEMA)
        insert(source, arrays)
        for table in ("anything", "items", "even", "odd", "states"):
            path = server.directory / f"{table}.copy"
            source.execute(f"COPY {table} TO '{path}' (FORMAT binary)")
            target.execute(f"COPY {table} FROM '{path}' (FORMAT binary)")
        assert stored_bytes(target) == list(map(codec.encode, arrays))
        check_rows(target)


def wait_for(db, condition):
    deadline = time.monotonic() + 60
    while not value(db, f"SELECT {condition}"):
        assert time.monotonic() < deadline, condition
        time.sleep(0.05)


@pytest.fixture(scope="module")
def publisher():
    with Server({"wal_level": "logical"}) as server:
        yield server


@pytest.fixture(scope="module")
def subscriber():
    with Server({"wal_retrieve_retry_interval": "50ms"}) as server:
        yield server


@pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])
def test_logical_replication_keeps_values(publisher, subscriber, arrays, binary):
    with (
        publisher.database(extension=False) as source,
        subscriber.database(extension=False) as target,
    ):
        source.execute(SCHEMA + ROWS + "CREATE PUBLICATION everything FOR ALL TABLES")
        target.execute(SCHEMA)
        # Once through the first copy, and once through the stream of changes.
        insert(source, arrays)
        target.execute(
            f"CREATE SUBSCRIPTION replica CONNECTION '{publisher.conninfo(source.info.dbname)}' "
            f"PUBLICATION everything WITH (binary = {binary})"
        )
        try:
            wait_for(target, "bool_and(srsubstate = 'r') FROM pg_subscription_rel")
            # The subscriber finds these rows by a tensor key.
            source.execute("INSERT INTO items VALUES ('[[NaN,-0.0]]')")
            source.execute("UPDATE items SET v[0][1] = 9 WHERE v = '[[NaN,0]]'")
            source.execute("DELETE FROM items WHERE v = '[[NaN,9]]'")
            insert(source, arrays, first=len(arrays))
            wait_for(target, f"count(*) = {2 * len(arrays)} FROM anything")
        finally:
            target.execute("DROP SUBSCRIPTION replica")

        for data, wanted in zip(stored_bytes(target), arrays * 2, strict=True):
            # Text has one NaN.
            assert mismatch(codec.decode(data), wanted) is None
            assert data == codec.encode(wanted) or not binary
        check_rows(target)


@pytest.mark.slow
def test_pg_upgrade_from_the_oldest_version_to_the_newest(arrays):
    with (
        Server(installation=Installation.of(14)) as old,
        Server(initdb=["--no-data-checksums"]) as new,
    ):
        with old.connect() as db:
            db.execute(SCHEMA + ROWS)
            insert(db, arrays)
        old.stop()
        new.stop()
        new.run(
            "pg_upgrade",
            *["--old-bindir", old.bindir, "--old-datadir", old.datadir],
            *["--new-bindir", new.bindir, "--new-datadir", new.datadir],
            *["--username", new.user, "--socketdir", new.directory, "--no-sync"],
            as_server_user=True,
        )
        new.start()
        with new.connect() as db:
            assert db.info.server_version // 10000 == 18
            assert stored_bytes(db) == list(map(codec.encode, arrays))
            check_rows(db)
            db.execute("CREATE EXTENSION amcheck")
            for index in ("items_pkey", "by_expression"):
                db.execute("SELECT bt_index_parent_check(%s, true, true)", [index])
