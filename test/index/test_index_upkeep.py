"""Building tensor_flat, and keeping it right through writes, VACUUM, crashes and replication."""

import random
import struct
import threading
import time

import psycopg
import pytest

from harness import Installation, Server
from harness.queries import cpu_seconds, plan, value
from harness.standby import Standby

LENGTH = 200
Q = f"'{[i % 7 - 3 for i in range(LENGTH)]}'"
TOP = f"SELECT id, v <=> {Q} FROM items ORDER BY 2 LIMIT 10"
ALL = f"SELECT id, v <-> {Q} FROM items ORDER BY 2"
INDEX = "CREATE INDEX flat ON items USING tensor_flat (v)"


def insert(first, last, row="x", length=LENGTH):
    return f"""
        INSERT INTO items SELECT id, {row}
        FROM generate_series({first}, {last}) id, tensor_randn('{{{length}}}', id, 'float32') x"""


def create(db, kind=""):
    db.execute(f"CREATE {kind} TABLE items (id int, v tensor) WITH (autovacuum_enabled = off)")


def size(db):
    return value(db, "SELECT pg_relation_size('flat')")


@pytest.mark.parametrize("version", ["system", 18])
@pytest.mark.parametrize("how", ["", "CONCURRENTLY"])
def test_workers_share_a_build(same_as_sort, version, how):
    with Server(installation=Installation.of(version)) as server, server.database() as db:
        create(db)
        db.execute(f"{insert(1, 20000, 'CASE WHEN id <> 19000 THEN x END')}")
        db.execute("ALTER TABLE items SET (parallel_workers = 2); SET client_min_messages = debug1")
        notices = []
        db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        db.execute(INDEX.replace("INDEX", f"INDEX {how}"))
        assert "coding rows with 2 parallel workers" in notices
        assert value(db, "SELECT reltuples FROM pg_class WHERE relname = 'flat'") == 19999
        db.execute("SET max_parallel_workers_per_gather = 0")
        same_as_sort(db, TOP)
        same_as_sort(db, ALL)


def test_a_build_reports_its_progress(server, db):
    create(db)
    db.execute(f"""
        {insert(1, 500)};
        CREATE FUNCTION waiting(id int) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS $$
        BEGIN IF id = 400 THEN PERFORM pg_advisory_xact_lock(1); END IF; RETURN true; END $$""")
    with server.connect(db.info.dbname) as watcher:
        with watcher.transaction():
            watcher.execute("SELECT pg_advisory_xact_lock(1)")
            builder = threading.Thread(target=db.execute, args=[f"{INDEX} WHERE waiting(id)"])
            builder.start()
            while not value(watcher, "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)"):
                assert builder.is_alive()
                time.sleep(0.01)
            columns = "phase, tuples_done, blocks_done BETWEEN 1 AND blocks_total - 1"
            progress = watcher.execute(f"SELECT {columns} FROM pg_stat_progress_create_index")
            assert progress.fetchall() == [("building index: coding rows", 399, True)]
        builder.join()


def test_an_index_on_an_empty_table_follows_rows_that_drift(db, same_as_sort, search_report):
    """An offset of 300 is so far beyond the rows' spread that a stale centre tells none apart."""
    create(db)
    db.execute(INDEX)
    assert same_as_sort(db, TOP) == []
    for step, offset in enumerate(["300", f"{Q}::tensor", f"{Q}::tensor * 300"]):
        db.execute(insert(step * 8000 + 1, step * 8000 + 8000, f"x + {offset}"))
    db.execute(f"{insert(24001, 40000, f'x + {Q}::tensor * 300')}; ANALYZE items")
    db.execute("SET max_parallel_workers_per_gather = 0")
    query = "SELECT id, v <-> (SELECT v FROM items WHERE id = {}) FROM items ORDER BY 2 LIMIT 10"
    # At worst a search measures the one run of 3,328 rows in which the last offset began.
    for id, most in [(5000, 200), (12000, 200), (39000, 3328 + 200)]:
        same_as_sort(db, query.format(id))
        assert search_report(db, query.format(id))["Rows Measured"] < most


def test_vacuum_frees_slots_and_whole_runs_for_new_rows(db, same_as_sort, search_report):
    create(db)
    db.execute(f"{insert(1, 9000)}; {INDEX}")
    built = size(db)
    db.execute("DELETE FROM items WHERE id % 3 = 0")
    db.execute("VACUUM items")
    assert value(db, "SELECT reltuples FROM pg_class WHERE relname = 'flat'") == 6000
    db.execute(insert(9001, 12000))
    assert size(db) == built
    same_as_sort(db, ALL)

    db.execute("DELETE FROM items")
    db.execute("VACUUM items")
    db.execute(f"{insert(1, 9000, 'x + 300')}; ANALYZE items")
    assert size(db) == built
    same_as_sort(db, ALL)
    query = "SELECT id FROM items ORDER BY v <-> (SELECT v FROM items WHERE id = 77) LIMIT 10"
    assert search_report(db, query)["Rows Measured"] < 200


def test_a_search_outlasts_a_vacuum_and_the_reuse_of_its_slots(server, db):
    create(db)
    db.execute(f"{insert(1, 3000)}; {INDEX}; DELETE FROM items WHERE id % 2 = 0")
    expected = db.execute(ALL).fetchall()
    with server.connect(db.info.dbname) as other, db.transaction():
        db.execute(f"SET LOCAL enable_sort = off; DECLARE c NO SCROLL CURSOR FOR {ALL}")
        found = db.execute("FETCH 3 c").fetchall()
        other.execute("VACUUM items")
        assert value(other, "SELECT reltuples FROM pg_class WHERE relname = 'flat'") == 1500
        other.execute(insert(3001, 5000))
        assert found + db.execute("FETCH ALL c").fetchall() == expected


def test_a_row_that_another_transaction_changes_is_rechecked_under_its_lock(server, db):
    create(db)
    db.execute(f"{insert(1, 3000)}; {INDEX}; ANALYZE items")
    first, second, third = (id for id, _ in db.execute(TOP).fetchmany(3))
    query = f"SELECT id FROM items WHERE id > 0 ORDER BY v <=> {Q} LIMIT 2 FOR UPDATE"
    assert "Tensor Search" in plan(db, query)
    found = []
    with server.connect(db.info.dbname) as other:
        with other.transaction():
            other.execute(f"UPDATE items SET id = -1 WHERE id = {first}")
            other.execute(f"UPDATE items SET id = 9999 WHERE id = {second}")
            locker = threading.Thread(target=lambda: found.extend(db.execute(query)))
            locker.start()
            while not value(other, "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)"):
                assert locker.is_alive()
                time.sleep(0.01)
        locker.join()
    assert found == [(9999,), (third,)]


@pytest.mark.parametrize("writes_first", [False, True])
def test_serializable_transactions_that_each_miss_the_other_conflict(server, db, writes_first):
    create(db)
    db.execute(f"{insert(1, 3000)}; {INDEX}; ANALYZE items")
    assert "Tensor Search" in plan(db, TOP)
    steps = [TOP, f"INSERT INTO items VALUES (0, {Q})"]
    with (
        server.connect(db.info.dbname) as other,
        pytest.raises(psycopg.errors.SerializationFailure),
    ):
        for step in [
            "BEGIN ISOLATION LEVEL SERIALIZABLE",
            *steps[:: -1 if writes_first else 1],
            "COMMIT",
        ]:
            db.execute(step)
            other.execute(step)


def churn(server, name, seed, stop, errors):
    """Inserts, updates, deletes and vacuums until told to stop, or until the server is killed."""
    generator = random.Random(seed)
    try:
        with server.connect(name) as db:
            while not stop.is_set():
                first = generator.randrange(seed, 6000, 2)
                own = f"id BETWEEN {first} AND {first + 400} AND id % 2 = {seed}"
                statements = [
                    insert(first, first + 80).replace(f"{first + 80})", f"{first + 80}, 2)"),
                    f"UPDATE items SET v = nullif(-v + id % 5, v) WHERE {own}",
                    f"DELETE FROM items WHERE {own}",
                    f"DELETE FROM items WHERE id % 2 = {seed} AND id < {first // 3}",
                    "VACUUM items",
                ]
                db.execute(generator.choices(statements, [9, 3, 1, 1, 3])[0])
    except psycopg.OperationalError:
        if not stop.is_set():
            raise
    except Exception as error:
        errors.append(error)


def test_the_index_equals_the_sort_under_writes_after_a_kill_and_on_a_standby(same_as_sort):
    with Server({"max_parallel_workers_per_gather": 0}) as server:
        name = server.create_database()
        stop, errors = threading.Event(), []
        writers = [
            threading.Thread(target=churn, args=[server, name, seed, stop, errors])
            for seed in (0, 1)
        ]
        with server.connect(name) as db:
            create(db)
            db.execute(f"{insert(1, 2000)}; {INDEX}")
            db.execute("CREATE UNLOGGED TABLE fleeting AS TABLE items")
            db.execute("CREATE INDEX ON fleeting USING tensor_flat (v)")
            db.execute("SET default_transaction_isolation = 'repeatable read'")
            for writer in writers:
                writer.start()
            try:
                for _ in range(40):
                    same_as_sort(db, TOP)
                    same_as_sort(db, ALL)
            finally:
                stop.set()
            server.kill()
        for writer in writers:
            writer.join()
        assert not errors

        server.start()
        with server.connect(name) as db, Standby(server) as standby:
            assert same_as_sort(db, ALL)
            assert same_as_sort(db, ALL.replace("items", "fleeting")) == []
            db.execute(f"{insert(7000, 7500).replace('items', 'fleeting')}; {insert(7000, 12000)}")
            db.execute("DELETE FROM items WHERE id % 4 = 0")
            db.execute("VACUUM items")
            db.execute(insert(12001, 13000))
            assert len(same_as_sort(db, ALL.replace("items", "fleeting"))) == 501
            standby.catch_up()
            with standby.connect(name) as replica:
                assert same_as_sort(replica, TOP) == same_as_sort(db, TOP)
                same_as_sort(replica, ALL)


def test_an_index_larger_than_shared_buffers_is_read_through_a_ring(same_as_sort):
    with Server({"shared_buffers": "2MB"}) as server, server.database() as db:
        create(db)
        db.execute(f"{insert(1, 3000, length=2100)}; {INDEX}")
        assert size(db) > 6 << 20
        query = "SELECT id, v <=> (SELECT v FROM items WHERE id = 5) FROM items ORDER BY 2 LIMIT 9"
        same_as_sort(db, query)


def test_a_search_finds_pages_that_have_moved_to_other_buffers(same_as_sort):
    with Server({"shared_buffers": "2MB"}) as server, server.database() as db:
        create(db)
        db.execute(f"{insert(1, 3000)}; {INDEX}; CREATE TABLE other (LIKE items)")
        reads = "SELECT pg_stat_get_xact_blocks_fetched(oid) - pg_stat_get_xact_blocks_hit(oid)"
        reads += " FROM pg_class WHERE relname = 'flat'"
        expected = same_as_sort(db, TOP)
        with db.transaction():
            for _ in range(2):
                for _ in range(12):
                    assert db.execute(TOP).fetchall() == expected
                before = value(db, reads)
                db.execute("INSERT INTO other SELECT items.* FROM items, generate_series(1, 5)")
                assert db.execute(TOP).fetchall() == expected
                assert value(db, reads) > before


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement",
    ["REINDEX INDEX flat", f"PERFORM * FROM ({TOP}) s", f"PERFORM * FROM ({ALL}) s"],
    ids=["build", "first rows", "all rows"],
)
def test_a_cancel_is_answered_within_100_ms(db, statement):
    create(db, "UNLOGGED")
    db.execute(f"{insert(1, 300_000)}; {INDEX}")
    db.execute("SET max_parallel_maintenance_workers = 0; SET enable_seqscan = off")
    delays = []
    for seconds in (0.1, 0.2, 0.35):
        start = cpu_seconds(db)
        db.pgconn.send_query(f"DO $$ BEGIN LOOP {statement}; END LOOP; END $$".encode())
        while cpu_seconds(db) < start + seconds:
            time.sleep(0.002)
        db.cancel()
        cancelled = cpu_seconds(db)
        (result,) = iter(db.pgconn.get_result, None)
        assert result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) == b"57014"
        delays.append(cpu_seconds(db) - cancelled)
    assert sorted(delays)[1] < 0.1


def test_a_pgvector_column_is_indexed_through_its_cast(db, same_as_sort):
    db.execute(f"""
        CREATE EXTENSION tensor_pgvector CASCADE;
        CREATE TABLE items (id int, v vector({LENGTH})); {insert(1, 3000, "x::vector")};
        CREATE INDEX ON items USING tensor_flat ((v::tensor)); ANALYZE items""")
    query = TOP.replace("v <=>", "v::tensor <=>")
    assert "Tensor Search" in plan(db, query)
    assert [id for id, _ in same_as_sort(db, query)] == [id for id, _ in db.execute(TOP)]


PAGE = 8192
META = 40
# Block 1 is the first run's centering, 2 its head, and 3 its low halves. A head has 52 rows.
POINTERS = 2 * PAGE + META + 52 * 22
DAMAGE = {
    "magic": (24, b"\0\0\0\0"),
    "version": (28, struct.pack("<H", 2)),
    "length": (META, struct.pack("<i", 16385)),
    "another length": (META, struct.pack("<i", 999)),
    "runs": (META + 4, struct.pack("<I", 99999)),
    "latest run": (META + 8, struct.pack("<I", 99999)),
    "centre": (PAGE + META, struct.pack("<f", float("nan"))),
    "kind": (2 * PAGE + 30, struct.pack("<H", 4)),
    "block": (2 * PAGE + 32, struct.pack("<I", 3)),
    "zeroed page": (3 * PAGE, bytes(PAGE)),
    "pointer": (POINTERS, b"\xff\xff\xff\xff\x01\x00"),
}


def test_a_damaged_page_is_an_error_and_never_a_crash():
    with Server(initdb=["--no-data-checksums"]) as server:
        name = server.create_database()
        with server.connect(name) as db:
            create(db)
            db.execute(f"{insert(1, 200)}; {INDEX}")
            path = server.datadir / value(db, "SELECT pg_relation_filepath('flat')")
            db.execute("CREATE EXTENSION pg_buffercache; CHECKPOINT; SET enable_sort = off")
            sound = path.read_bytes()

            def outcome_with(changes, *statements):
                db.execute("CHECKPOINT; SELECT pg_buffercache_evict_relation('flat')")
                damaged = bytearray(sound)
                for at, data in changes:
                    damaged[at : at + len(data)] = data
                with path.open("r+b") as file:
                    file.write(damaged)
                try:
                    for statement in statements:
                        with db.transaction(force_rollback=True):
                            db.execute(statement)
                except psycopg.DatabaseError as error:
                    assert not db.broken
                    return error.sqlstate
                return None

            assert outcome_with([], ALL) is None
            for what, change in DAMAGE.items():
                assert outcome_with([change], ALL) in ("XX001", "XX002"), what
            generator = random.Random(25)
            for _ in range(150):
                places = [
                    generator.randrange(9) * PAGE + generator.randrange(12, 1500) for _ in "abc"
                ]
                changes = [(at, generator.randbytes(generator.choice([1, 40]))) for at in places]
                outcome_with(changes, TOP, ALL, insert(1, 3))
