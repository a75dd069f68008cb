"""Our own read of TOAST tables gives what was stored, and leaves nothing open or locked."""

import contextlib
import threading
import time

import psycopg
import pytest

from harness import Server, Standby
from harness.queries import buffers, plan, value

ROWS = 300
# A row's tensor follows from its seed and its width. The widths take 2 to 7 chunks.
EXPECTED = "tensor_random(ARRAY[width], seed, 'float32')"
FILL = f"""
    INSERT INTO items SELECT id, seed, width, {EXPECTED}
    FROM generate_series(1, {ROWS}) id,
        LATERAL (SELECT id + %d AS seed, (ARRAY[768, 995, 1536, 3072])[id %% 4 + 1] AS width) row
"""
CHANGE = "UPDATE items SET seed = seed + 1, v = tensor_random(ARRAY[width], seed + 1, 'float32')"
IS_RIGHT = f"norm(v - {EXPECTED}) = 0 AND size(v) = width AND v[-1] = ({EXPECTED})[-1]"
COUNT_RIGHT = f"SELECT count(*) FROM items WHERE {IS_RIGHT}"
CHECK = f"ASSERT ({COUNT_RIGHT}) = {ROWS};"
TOAST = "SELECT reltoastrelid::regclass::text FROM pg_class WHERE oid = 'items'::regclass"


def create_items(db, kind=""):
    db.execute(f"CREATE {kind} TABLE items (id int PRIMARY KEY, seed int, width int, v tensor)")
    db.execute(FILL % 0)


@pytest.fixture
def db(db):
    """A leaked pin, relation or lock is a warning, and fails the test."""
    warnings = []
    db.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    db.execute("SET client_min_messages = warning")
    create_items(db)
    yield db
    assert warnings == []


def toast_locks(db):
    query = """
        SELECT count(*) FROM pg_locks JOIN pg_class ON oid = relation
        WHERE pid = pg_backend_pid() AND relnamespace = 'pg_toast'::regnamespace
    """
    return value(db, query)


def index_descents(db, query):
    scans = "SELECT idx_scan FROM pg_stat_xact_all_tables WHERE relid = %s::regclass"
    with db.transaction():
        toast = value(db, TOAST)
        before = value(db, scans, toast)
        db.execute(query)
        return value(db, scans, toast) - before


@pytest.mark.parametrize(
    "expression", ["norm(v)", "v + 1", "v <=> v[:]", "shape(v)", "v[5]", "v::real[]"]
)
def test_a_scan_seldom_descends_the_index(db, expression):
    assert 0 < index_descents(db, f"SELECT count({expression}) FROM items") < ROWS / 10


def test_aggregates_filters_and_updated_rows_seldom_descend_the_index(db):
    db.execute(f"{CHANGE} WHERE id % 3 = 0")
    by_id = "(SELECT * FROM items ORDER BY id OFFSET 0) items"
    query = f"SELECT avg(v) FROM {by_id} WHERE norm(v) > 0 GROUP BY width"
    assert index_descents(db, query) < ROWS / 5


def test_one_row_reads_no_more_pages_than_postgresql_would(db):
    db.execute("CREATE FUNCTION md5(tensor) RETURNS text LANGUAGE internal AS 'md5_bytea'")
    ours, theirs = (
        [buffers(db, f"SELECT {call} FROM items WHERE id = 100") for _ in range(2)][-1]
        for call in ("norm(v)", "md5(v)")
    )
    assert ours <= theirs


@pytest.mark.parametrize("order", ["id", "id DESC", "hashint4(id)", "id % 7, id", "id / 9, -id"])
def test_rows_in_any_order(db, order):
    db.execute(f"{CHANGE} WHERE id % 3 = 0")
    db.execute("VACUUM items")
    db.execute(f"{CHANGE} WHERE id % 5 = 0")
    ordered = f"(SELECT * FROM items ORDER BY {order} OFFSET 0) items"
    assert value(db, f"SELECT count(*) FROM {ordered} WHERE {IS_RIGHT}") == ROWS


def test_more_tables_than_windows(db):
    db.execute("CREATE TABLE parts (LIKE items) PARTITION BY HASH (id)")
    for n in range(9):
        bounds = f"FOR VALUES WITH (MODULUS 9, REMAINDER {n})"
        db.execute(f"CREATE TABLE part{n} PARTITION OF parts {bounds}")
    db.execute("INSERT INTO parts TABLE items")
    with db.transaction():
        ordered = "(SELECT * FROM parts ORDER BY id OFFSET 0) parts"
        assert value(db, f"SELECT count(*) FROM {ordered} WHERE {IS_RIGHT}") == ROWS
        assert toast_locks(db) == 0


def test_a_temporary_table(db):
    create_items(db, "TEMP")
    assert value(db, COUNT_RIGHT) == ROWS


def test_values_that_are_compressed_and_out_of_line(db):
    expected = "concatenate(ARRAY[tensor_random('{900}', id), tensor_zeros('{9000}')])"
    db.execute("CREATE TABLE sparse (id int, v tensor STORAGE EXTENDED)")
    db.execute(f"INSERT INTO sparse SELECT id, {expected} FROM generate_series(1, 20) id")
    query = f"SELECT bool_and(pg_column_size(v) BETWEEN 4000 AND 20000 AND v = {expected})"
    assert value(db, f"{query} FROM sparse")


@pytest.mark.parametrize(
    "change",
    [
        f"TRUNCATE items; {FILL % 1000};",
        f"{CHANGE} WHERE id % 2 = 0; CLUSTER items USING items_pkey;",
        "ALTER TABLE items ALTER seed TYPE bigint;",
        f"DELETE FROM items; {FILL % 1000};",
        "REINDEX TABLE items;",
        "ALTER TABLE items RENAME TO old; CREATE TABLE items AS TABLE old; DROP TABLE old;",
    ],
)
@pytest.mark.parametrize("ending", ["", "RAISE division_by_zero;"])
def test_the_statement_that_read_a_table_may_change_it(db, change, ending):
    """One row is read at a time around the change, so that its window is still there."""
    one = f"ASSERT (SELECT {IS_RIGHT} FROM items WHERE id = {ROWS - 1});"
    block = f"BEGIN {change} {one} {CHECK} {ending} EXCEPTION WHEN division_by_zero THEN END;"
    db.execute(f"DO $$ BEGIN {CHECK} {block} {one} {CHECK} END $$")


def test_a_procedure_may_commit_between_reads(db):
    db.execute(f"DO $$ BEGIN {CHECK} COMMIT; {CHANGE}; {CHECK} ROLLBACK; {CHECK} END $$")


@pytest.mark.parametrize(
    "statements",
    [
        COUNT_RIGHT,
        f"SAVEPOINT a; {COUNT_RIGHT}; RELEASE a",
        f"SAVEPOINT a; {COUNT_RIGHT}; ROLLBACK TO a",
        f"DO $$ BEGIN {CHECK} EXCEPTION WHEN division_by_zero THEN END $$",
        "DO $$ BEGIN PERFORM norm(v) / (id - 99) FROM items; EXCEPTION WHEN OTHERS THEN END $$",
        "DECLARE c CURSOR FOR SELECT norm(v) FROM items; MOVE 9 c; CLOSE c",
        "CREATE INDEX ON items (norm(v))",
    ],
)
def test_no_lock_on_the_toast_table_outlasts_a_statement(db, statements):
    with db.transaction():
        db.execute(statements)
        assert toast_locks(db) == 0
        assert value(db, COUNT_RIGHT) == ROWS
    db.execute("VACUUM FULL items")
    assert value(db, COUNT_RIGHT) == ROWS


def test_a_cursor_goes_on_after_a_rollback_to_a_savepoint(db):
    with db.transaction():
        db.execute(f"DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT {IS_RIGHT} FROM items")
        db.execute("SAVEPOINT a")
        rows = db.execute("FETCH 100 c").fetchall()
        db.execute(f"{CHANGE}; {COUNT_RIGHT}; ROLLBACK TO a")
        rows += db.execute("FETCH BACKWARD 50 c").fetchall()
    db.execute("DROP TABLE items")
    rows += db.execute("FETCH ALL c").fetchall()
    assert rows == [(True,)] * (ROWS + 100)


def test_a_cursor_goes_on_after_its_neighbours_were_vacuumed_away(server, db):
    """The window has the entries of dead values, whose places then go to new ones."""
    db.execute("DELETE FROM items WHERE id % 2 = 0 OR id > 200")
    with db.transaction(), server.connect(db.info.dbname) as other:
        db.execute(f"DECLARE c CURSOR FOR SELECT {IS_RIGHT} FROM items")
        rows = db.execute("FETCH 70 c").fetchall()
        other.execute("VACUUM (TRUNCATE false) items")
        other.execute(CHANGE)
        rows += db.execute("FETCH ALL c").fetchall()
        assert value(db, COUNT_RIGHT) == 100
    assert rows == [(True,)] * 100


def test_index_builds_and_parallel_workers(db):
    db.execute("""
        SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;
        SET max_parallel_workers_per_gather = 2; SET parallel_leader_participation = off
    """)
    norms = "SELECT sum(norm({})::numeric) FROM items"
    assert "Gather" in plan(db, norms.format("v"))
    assert value(db, norms.format("v")) == value(db, norms.format(EXPECTED))
    db.execute("CREATE INDEX CONCURRENTLY by_norm ON items (norm(v))")
    db.execute("REINDEX TABLE CONCURRENTLY items")
    db.execute("SET enable_seqscan = off")
    by_norm = "SELECT array_agg(id) FROM (SELECT id FROM items ORDER BY norm({})) sorted"
    assert value(db, by_norm.format("v")) == value(db, by_norm.format(EXPECTED))


def test_a_missing_chunk_gets_postgresqls_error(db):
    db.execute("CREATE EXTENSION pg_surgery")
    toast = value(db, TOAST)
    chunk = f"SELECT ctid FROM {toast} WHERE chunk_seq = 1 ORDER BY chunk_id OFFSET 99 LIMIT 1"
    db.execute("SELECT heap_force_kill(%s, ARRAY[%s::tid])", [toast, value(db, chunk)])
    with pytest.raises(psycopg.errors.DataCorrupted, match="chunk number"):
        db.execute(COUNT_RIGHT)


@contextlib.contextmanager
def churning(server, dbname, statements):
    """Runs the statements over and over in another connection. Yields a way to count them."""
    done, errors, stop = [], [], threading.Event()

    def churn():
        try:
            with server.connect(dbname) as db:
                while not stop.is_set():
                    for statement in statements:
                        db.execute(statement)
                        done.append(statement)
        except psycopg.Error as error:
            errors.append(error)

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        yield lambda: len(done) if thread.is_alive() else float("inf")
    finally:
        stop.set()
        thread.join()
    assert errors == []


CHURN = [
    f"{CHANGE} WHERE id % 3 = seed % 3",
    f"BEGIN; {CHANGE} WHERE id % 2 = 0; ROLLBACK",
    "VACUUM (TRUNCATE false) items",
    f"{CHANGE} WHERE id % 5 = seed % 5",
]


def test_reads_during_updates_rollbacks_and_vacuums(server, db):
    statements = [*CHURN, "VACUUM FULL items"]
    with churning(server, db.info.dbname, statements) as done:
        while done() < 6 * len(statements):
            assert value(db, COUNT_RIGHT) == ROWS


@pytest.fixture(scope="module")
def standby():
    """Any lock in the way of replay gets its query cancelled at once."""
    with (
        Server({"autovacuum": "off", "wal_level": "logical"}) as primary,
        Standby(primary, {"max_standby_streaming_delay": 0}) as standby,
    ):
        yield standby


@pytest.mark.parametrize(
    "maintenance",
    ["REINDEX TABLE CONCURRENTLY items", "VACUUM {toast}", "VACUUM FULL {toast}"],
    ids=["reindex", "truncate", "rewrite"],
)
def test_a_scan_on_a_standby_outlasts_maintenance_on_the_primary(standby, maintenance):
    """The scan's window reaches into the dead values at the table's end."""
    with standby.primary.database() as db:
        create_items(db)
        # The scan would lock this index, whatever its columns' types.
        db.execute("ALTER TABLE items DROP CONSTRAINT items_pkey")
        db.execute("DELETE FROM items WHERE id > 200")
        # This keeps the catalogs from being pruned, which would cancel any query.
        db.execute("SELECT pg_create_logical_replication_slot(current_catalog, 'pgoutput', true)")
        toast = value(db, TOAST)
        files = "SELECT array_agg((indexrelid, pg_relation_size(indrelid))::text) FROM pg_index"
        files += f" WHERE indrelid = '{toast}'::regclass"
        standby.catch_up()
        for fetched in [190] if "VACUUM" in maintenance else [1, 20, 190]:
            with standby.connect(db.info.dbname) as replica, replica.transaction():
                replica.execute(f"DECLARE c CURSOR FOR SELECT {IS_RIGHT} FROM items")
                rows = replica.execute(f"FETCH {fetched} c").fetchall()
                before = value(db, files)
                db.execute(maintenance.format(toast=toast))
                assert value(db, files) != before
                standby.catch_up()
                assert rows + replica.execute("FETCH ALL c").fetchall() == [(True,)] * 200


def test_a_scan_on_a_standby_seldom_descends_the_index(standby):
    with standby.primary.database() as db:
        create_items(db)
        standby.catch_up()
        with standby.connect(db.info.dbname) as replica:
            assert 0 < index_descents(replica, "SELECT count(norm(v)) FROM items") < ROWS / 10


@pytest.mark.slow
def test_reads_on_a_standby_during_updates_rollbacks_and_vacuums():
    with Server() as primary:
        dbname = primary.create_database()
        with primary.connect(dbname) as db:
            create_items(db)
        statements = [*CHURN, "VACUUM items", "VACUUM FULL items"]
        with (
            Standby(primary, {"max_standby_streaming_delay": -1}) as standby,
            standby.connect(dbname) as db,
            churning(primary, dbname, statements),
        ):
            files, deadline = set(), time.monotonic() + 120
            while len(files) < 6:
                assert time.monotonic() < deadline, "the standby is not replaying"
                # Replay may hold a lock that we want, and wait for one that we hold.
                with contextlib.suppress(psycopg.errors.DeadlockDetected):
                    assert value(db, COUNT_RIGHT) == ROWS
                files.add(value(db, "SELECT pg_relation_filenode('items')"))
