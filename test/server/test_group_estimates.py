"""Grouping by argmin or argmax is planned for a few groups, and other estimates are as ever."""

import pytest

from harness.queries import plan, value

ROWS = 5000
FEW = 200


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute(f"""
        CREATE TABLE items AS
            SELECT id, tensor_randn('{{300}}', id, 'float32') AS v
            FROM generate_series(1, {ROWS}) id;
        CREATE TABLE model AS SELECT tensor_randn('{{4,300}}', 0, 'float32') AS centres;
        CREATE VIEW clustered AS
            SELECT *, argmin(pairwise_distance(v, centres)) AS cluster FROM items, model;
        CREATE TABLE parts (LIKE items) PARTITION BY HASH (id);
        CREATE TABLE even PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE odd PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        INSERT INTO parts TABLE items;
        CREATE SCHEMA mine;
        CREATE FUNCTION mine.argmax(t tensor) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
        ANALYZE;
    """)
    return module_db


@pytest.mark.parametrize(
    ("query", "groups"),
    [
        ("SELECT avg(v) FROM items GROUP BY argmax(v)", FEW),
        ("SELECT avg(v) FROM items GROUP BY argmin(v * 2 - 1) + 1", FEW),
        ("SELECT avg(v) FROM clustered GROUP BY cluster", FEW),
        ("SELECT avg(v) FROM parts GROUP BY argmax(v)", FEW),
        ("SELECT avg(v) FROM items GROUP BY ROLLUP (argmax(v))", FEW + 1),
        ("SELECT DISTINCT argmax(v) FROM items", FEW),
        ("SELECT avg(v) FROM items GROUP BY argmax(v), v", ROWS),
        ("SELECT avg(v) FROM items GROUP BY argmax(v), id", ROWS),
        ("SELECT avg(v) FROM items GROUP BY norm(v)", ROWS),
        ("SELECT avg(v) FROM items GROUP BY mine.argmax(v)", ROWS),
        ("SELECT avg(v) FROM items GROUP BY argmax(ARRAY[id, 9]::tensor)", ROWS),
        ("SELECT 1 FROM items a JOIN items b USING (id) GROUP BY argmax(a.v), b.v", ROWS),
    ],
)
def test_the_number_of_groups_expected(db, query, groups):
    assert value(db, f"EXPLAIN (FORMAT JSON) {query}")[0]["Plan"]["Plan Rows"] == groups


def test_a_step_of_k_means_sorts_no_tensors_even_as_the_first_statement(server, db):
    with server.connect(db.info.dbname) as fresh:
        assert "Sort" not in plan(fresh, "SELECT avg(v) FROM clustered GROUP BY cluster")
