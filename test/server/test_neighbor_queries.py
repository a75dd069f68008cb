"""nearest_neighbors notices any change in its queries, and compares them only if it must."""

import pytest

from harness.queries import outcome, plan, value

ZEROS = "tensor_zeros('{100,64}')"
ROWS = "generate_series(1, 300) i"
# Far from the start of the queries, and on one row only.
CHANGED = f"scatter({ZEROS}, '[37]', (i = 2)::int)"
STACKED = "SELECT tensor_agg(v) AS q FROM items WHERE id <= 40"


def search(queries, row="v", id="id"):
    return f"nearest_neighbors({row}, {id}, {queries}, 1)"


def of_ones(queries):
    return search(queries, "tensor_ones('{64}')", "i")


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("""
        CREATE TABLE items AS
        SELECT id, tensor_random('{64}', id) AS v FROM generate_series(1, 300) id;
        ANALYZE items
    """)
    return module_db


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {of_ones(CHANGED)} FROM {ROWS}",
        f"SELECT {of_ones(f'(SELECT {CHANGED})')} FROM {ROWS}",
        f"SELECT {of_ones(CHANGED)} OVER () FROM {ROWS}",
        f"SELECT {of_ones('q')} FROM (SELECT i, {CHANGED} AS q FROM {ROWS} OFFSET 0) s",
        f"SELECT {of_ones('q')} FROM {ROWS}, LATERAL (SELECT {CHANGED} AS q OFFSET 0) s",
        f"SELECT {of_ones('q')} FROM {ROWS}, LATERAL (SELECT max({CHANGED} * id) AS q"
        " FROM items WHERE id = 1) s",
        f"SELECT {of_ones('q')} FROM (SELECT i, sum({CHANGED}) AS q FROM {ROWS} GROUP BY i) s",
    ],
    ids=["call", "subquery", "window", "column", "lateral", "lateral aggregate", "groups"],
)
def test_a_change_in_one_element_on_one_row_is_an_error(db, query):
    assert outcome(db, query) == "22023"


def ids_and_whether_compared(server, db, query):
    with server.connect(db.info.dbname) as watched:
        notes = []
        watched.add_notice_handler(lambda notice: notes.append(notice.message_primary))
        watched.execute("SET client_min_messages = debug1")
        return value(watched, query), any("compares its queries" in note for note in notes)


@pytest.mark.parametrize(
    ("query", "is_compared"),
    [
        (f"SELECT ({search(f'({STACKED})')}).ids FROM items", False),
        (f"SELECT ({search('q')}).ids FROM items, ({STACKED}) s", False),
        (f"WITH s AS MATERIALIZED ({STACKED}) SELECT ({search('q')}).ids FROM items, s", False),
        (f"SELECT ({search('q + 0 * id')}).ids FROM items, ({STACKED}) s", True),
    ],
    ids=["subquery", "join", "cte", "call"],
)
def test_queries_that_the_plan_fixes_are_not_compared(server, db, query, is_compared):
    own_ids = str([[id] for id in range(1, 41)]).replace(" ", "")
    assert ids_and_whether_compared(server, db, query) == (own_ids, is_compared)


def test_a_correlated_search_takes_each_rows_queries(db):
    found = f"(SELECT ({search('asked.v', 'items.v', 'items.id')}).ids[0]::int FROM items)"
    assert value(db, f"SELECT bool_and({found} = id) FROM items asked WHERE id < 9")


def test_hashed_groups_share_one_memory_context(db):
    """PostgreSQL visits every context for each new group, which would take quadratic time."""
    groups = f"SELECT id / 2 AS g, {search('''tensor_ones('{64}')''')} AS n FROM items GROUP BY 1"
    contexts = (
        "SELECT count(*) FROM pg_backend_memory_contexts WHERE name LIKE 'nearest_neighbors%'"
    )
    with db.transaction():
        db.execute("SET LOCAL enable_sort = off")
        assert "HashAggregate" in plan(db, groups)
        db.execute(f"DECLARE c CURSOR FOR SELECT g, (n).ids[0]::int / 2 FROM ({groups}) s")
        rows = db.execute("FETCH 1 c").fetchall()
        assert value(db, contexts) == 1
        rows += db.execute("FETCH ALL c").fetchall()
    assert sorted(rows) == [(g, g) for g in range(151)]
