"""A batched UPDATE, DELETE or MERGE writes what it would unbatched."""

import threading
import time

import pytest

from harness.queries import counters, value

LAYER = "linear(v, (SELECT w FROM model))"
TABLES = """
    CREATE TABLE model AS SELECT tensor_randn('{5,8}', 1, 'float32') AS w;
    CREATE TABLE t (id int PRIMARY KEY, kind int, v tensor, y tensor(float32, 5));
    INSERT INTO t SELECT id, id % 5, tensor_randn('{8}', id, 'float32')
    FROM generate_series(1, 300) id;
    CREATE TABLE parts (LIKE t) PARTITION BY LIST (kind);
    CREATE TABLE part_0 PARTITION OF parts FOR VALUES IN (0, 1);
    CREATE TABLE part_1 (y tensor(float32, 5), v tensor, kind int, id int NOT NULL);
    ALTER TABLE parts ATTACH PARTITION part_1 DEFAULT;
    INSERT INTO parts TABLE t;
    CREATE TABLE log (n serial, id int, y tensor);
    CREATE FUNCTION skip_some() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO log (id, y) VALUES (OLD.id, NEW.y);
        RETURN CASE WHEN OLD.id % 7 > 0 THEN NEW END;
    END $$;
    CREATE VIEW seen AS TABLE t;
    CREATE TRIGGER instead INSTEAD OF UPDATE ON seen FOR EACH ROW EXECUTE FUNCTION skip_some();
    ANALYZE;
"""
WRITES = {
    "update": f"UPDATE t SET y = {LAYER}",
    "its own input": f"UPDATE t SET v = {LAYER}, id = -id WHERE 900 / id > 3",
    "join": "UPDATE t SET y = linear(v, w) FROM model",
    "join that repeats rows": """
        UPDATE t SET y = linear(v * n, w) FROM model, generate_series(1, 2) n""",
    "row from a subquery": f"UPDATE t SET y = {LAYER}, (kind, id) = (SELECT kind + 1, -id)",
    "rows that move": f"UPDATE parts SET kind = argmax({LAYER}), y = {LAYER}",
    "trigger": f"""
        CREATE TRIGGER before BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION skip_some();
        UPDATE t SET y = {LAYER}""",
    "view": f"UPDATE seen SET y = {LAYER}",
    "in WITH": f"WITH u AS (UPDATE t SET y = {LAYER} RETURNING id) TABLE u LIMIT 1",
    "delete": f"DELETE FROM t WHERE argmax({LAYER}) = 2",
    "merge": f"""
        MERGE INTO parts USING (SELECT id, {LAYER} AS y FROM t OFFSET 0) s ON s.id = parts.id
        WHEN MATCHED THEN UPDATE SET y = s.y""",
}


@pytest.fixture(scope="module")
def tables(module_db):
    module_db.execute(TABLES)
    return module_db


def contents_after(db, statement, batching):
    with db.transaction(force_rollback=True):
        db.execute(f"SET tensor.batching = {batching}; ALTER SEQUENCE log_n_seq RESTART")
        db.execute(statement)
        query = "SELECT tableoid, r::text FROM {} r ORDER BY 2"
        return [db.execute(query.format(name)).fetchall() for name in ("t", "parts", "log")]


@pytest.mark.parametrize("statement", WRITES.values(), ids=WRITES)
def test_a_write_is_batched_and_leaves_the_same_rows(tables, statement):
    expected = contents_after(tables, statement, "off")
    assert expected != contents_after(tables, "SELECT", "off")
    before = counters(tables)["batched_rows"]
    assert contents_after(tables, statement, "on") == expected
    assert counters(tables)["batched_rows"] - before > 200


def test_where_current_of_updates_one_row(tables):
    with tables.transaction(force_rollback=True):
        tables.execute("DECLARE c CURSOR FOR TABLE t; MOVE 9 c")
        assert value(tables, f"UPDATE t SET y = {LAYER} WHERE CURRENT OF c RETURNING id") == 9


@pytest.mark.parametrize("assignment", [f"y = {LAYER}", "y = linear(v, w) FROM model"])
def test_a_row_that_another_transaction_changes_is_computed_again(server, db, assignment):
    db.execute(TABLES)
    with server.connect(db.info.dbname) as other:
        with other.transaction():
            other.execute("UPDATE t SET v = -v WHERE id IN (100, 101, 250)")
            other.execute("UPDATE t SET kind = -1 WHERE id = 102; DELETE FROM t WHERE id = 103")
            writer = threading.Thread(
                target=db.execute, args=[f"UPDATE t SET {assignment} WHERE kind >= 0"]
            )
            writer.start()
            while not value(other, "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)"):
                assert writer.is_alive()
                time.sleep(0.01)
        writer.join()
    assert counters(db)["batched_rows"] > 250
    db.execute("SET tensor.batching = off")
    stale = f"SELECT array_agg(id) FROM t WHERE y IS DISTINCT FROM {LAYER}"
    assert value(db, stale) == [102]
