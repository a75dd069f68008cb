"""Grouping by argmax leaves other estimates alone, and the manual's ways to hash it work."""

import pytest

from harness.queries import plan, value

ROWS = 5000
FILLED = 50


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute(f"""
        CREATE TABLE items AS
            SELECT id, tensor_randn('{{300}}', id, 'float32') AS v
            FROM generate_series(1, {ROWS}) id;
        CREATE TABLE sparse AS
            SELECT CASE WHEN id <= {FILLED} THEN v[0:4] END AS v FROM items;
        CREATE TABLE model AS SELECT tensor_randn('{{4,300}}', 0, 'float32') AS centres;
        ANALYZE;
    """)
    return module_db


def top_node(db, query):
    return value(db, f"EXPLAIN (FORMAT JSON) {query}")[0]["Plan"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM sparse WHERE v IS NOT NULL GROUP BY argmax(v)",
        "SELECT DISTINCT argmin(v) FROM sparse WHERE v IS NOT NULL",
    ],
)
def test_where_is_estimated_from_the_statistics_of_the_column(db, query):
    node = top_node(db, query)
    while "Plans" in node:
        (node,) = node["Plans"]
    assert node["Plan Rows"] == FILLED


def test_a_step_of_k_means_over_a_fenced_subquery_sorts_no_tensors(db):
    step = """
        SELECT avg(v) FROM (
            SELECT v, argmin(pairwise_distance(v, centres)) AS cluster FROM items, model {}
        ) assigned GROUP BY cluster
    """
    assert "Sort" in plan(db, step.format(""))
    assert "Sort" not in plan(db, step.format("OFFSET 0"))


def test_statistics_on_the_expression_give_the_number_of_groups(db):
    with db.transaction(force_rollback=True):
        db.execute("CREATE STATISTICS classes ON (argmax(v)) FROM items; ANALYZE items")
        node = top_node(db, "SELECT avg(v) FROM items GROUP BY argmax(v)")
    assert (node["Strategy"], node["Plan Rows"]) == ("Hashed", 300)
