"""A search of tensor_flat gives the rows and distances of the sort, and measures few rows."""

import random

import psycopg
import pytest

from harness import Installation, Server
from harness.queries import plan, value

NODE = "Tensor Search"
OPERATORS = ["<->", "<=>", "<#>"]
ROWS = 6000
TABLES = f"""
    CREATE TABLE items (id int PRIMARY KEY, tenant int, note text, v tensor(float32, 40));
    INSERT INTO items
    SELECT id, id % 100, repeat('x', id % 500), tensor_randn('{{40}}', id) * (1 + id % 3)
    FROM generate_series(1, {ROWS}) id;
    CREATE INDEX items_flat ON items USING tensor_flat (v);
    ANALYZE items;
"""
Q = "(SELECT v + 0.5 FROM items WHERE id = 7)"


@pytest.fixture(scope="module", params=["system", 18, pytest.param(14, marks=pytest.mark.slow)])
def tables(request):
    with Server(installation=Installation.of(request.param)) as own, own.database() as db:
        db.execute(TABLES)
        yield db


@pytest.fixture
def db(tables):
    with tables.transaction(force_rollback=True):
        yield tables


@pytest.mark.parametrize("operator", OPERATORS)
def test_the_planner_picks_the_index_and_few_rows_are_measured(db, search_report, operator):
    report = search_report(db, f"SELECT id FROM items ORDER BY v {operator} {Q} LIMIT 10")
    assert report["Index Name"] == "items_flat"
    assert 10 <= report["Rows Measured"] < 60


@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize(
    "where", ["true", "tenant < 50", "tenant = 7", "id + 0 < 4", "id + 0 < 0", "norm(v * 2) < 11"]
)
def test_any_filter_and_limit_give_the_sort(db, same_as_sort, operator, where):
    for limit in ["LIMIT 1", "LIMIT 10 OFFSET 25", "LIMIT 400 + 0 * random()", ""]:
        query = f"SELECT id, note, v {operator} {Q} FROM items WHERE {where} ORDER BY 3 {limit}"
        same_as_sort(db, query)


@pytest.mark.parametrize(("also", "scans"), [("true", 1), ("random() < 2", 0)])
def test_a_filter_that_few_rows_pass_ends_in_a_scan_unless_it_is_volatile(db, also, scans):
    db.execute("UPDATE items SET v = NULL WHERE id = 2; SET LOCAL enable_sort = off")
    db.execute("SET LOCAL max_parallel_workers_per_gather = 0")
    query = f"SELECT id FROM items WHERE id + 0 < 4 AND {also} ORDER BY v <-> {Q} LIMIT 9"
    count = "SELECT pg_stat_get_xact_numscans('items'::regclass)"
    before = value(db, count)
    assert NODE in plan(db, query)
    assert [i for (i,) in db.execute(query)] in ([1, 3, 2], [3, 1, 2])
    # One more looks for the NULL.
    assert value(db, count) - before == scans + 1


@pytest.mark.parametrize(
    "distance",
    [
        f"{Q} <-> v",
        f"cosine_distance(v, {Q})",
        f"v <=> l2_normalize({Q} * 2)",
        f"v <-> '{list(range(40))}'",
        "v <-> tensor_zeros('{40}')",
        "v <=> tensor_zeros('{40}')",
        "v <#> tensor_zeros('{40}')",
        "v <-> tensor_full('{40}', 1e300)",
        "v <#> tensor_full('{40}', 1e-300)",
        f"v <=> full_like({Q}, 'NaN')",
        f"v <-> full_like({Q}, 'Infinity')",
        "v <-> (SELECT NULL::tensor)",
    ],
)
def test_any_query_gives_the_sort(db, same_as_sort, distance):
    assert len(same_as_sort(db, f"SELECT id, {distance} FROM items ORDER BY 2 LIMIT 30")) == 30


def test_a_query_of_another_shape_fails_only_if_a_row_is_measured(db, same_as_sort):
    query = "SELECT id, v <-> '[1,2]' FROM items WHERE id + 0 < {} ORDER BY 2 LIMIT 3"
    assert same_as_sort(db, query.format(0)) == []
    with pytest.raises(psycopg.errors.DataException, match="shapes"):
        same_as_sort(db, query.format(9))


AWKWARD = [
    "x",
    "x + 1e6",
    "x * 1e-42",
    "x * 1e-310",
    "x * 1e200",
    "x * 10 ^ (id % 60 - 30)",
    "sign(x)",
    "x * 0",
    "x * 0 + 1",
    "x + one_hot(0, size(x)) * 1e30",
    "x + one_hot(0, size(x)) * 'Infinity'::float8",
    "x + 'NaN'::float8",
    "astype(x, 'float32')",
    "astype(x, 'float16')",
    "astype(x * 20, 'int8', true)",
    "astype(x * 99, 'int64') + 4611686018427387904",
    "greater(x, 0)",
    "NULL",
]


@pytest.mark.parametrize("length", [1, 3, 65, 2100])
def test_awkward_rows_give_the_sort(db, same_as_sort, length):
    """Half of the rows are there at the build, and half are inserted."""
    generator = random.Random(length)
    db.execute("CREATE TABLE mixed (id int, v tensor)")
    for number in range(3 if length > 1000 else 12):
        kinds = generator.sample(AWKWARD, generator.choice([1, 2, 6]))
        cases = " ".join(f"WHEN {i} THEN {kind}" for i, kind in enumerate(kinds))
        rows = f"""
            INSERT INTO mixed SELECT id, (CASE id % {len(kinds)} {cases} END)::tensor
            FROM generate_series({{}}, {{}}) id, tensor_randn(ARRAY[{length}], id + {number}) x"""
        db.execute(f"DROP INDEX IF EXISTS mixed_v_idx; TRUNCATE mixed; {rows.format(1, 400)}")
        db.execute(f"CREATE INDEX ON mixed USING tensor_flat (v); {rows.format(401, 800)}")
        for operator in OPERATORS:
            query = f"(SELECT v FROM mixed WHERE id = {generator.randint(1, 800)})"
            for limit in ("LIMIT 5", ""):
                same_as_sort(db, f"SELECT id, v {operator} {query} FROM mixed ORDER BY 2 {limit}")


def test_the_longest_vectors_are_searched(db, same_as_sort):
    db.execute("""
        CREATE TABLE long AS SELECT id, tensor_randn('{16384}', id, 'float16') AS v
        FROM generate_series(1, 150) id;
        CREATE INDEX ON long USING tensor_flat (v);
        INSERT INTO long SELECT -id, -v FROM long""")
    query = "SELECT id, v <=> (SELECT v FROM long WHERE id = -9) FROM long ORDER BY 2 LIMIT 3"
    assert same_as_sort(db, query)[0] == (-9, 0)


@pytest.mark.parametrize(
    ("row", "sqlstate"),
    [
        ("'[1,2,3]'", "22000"),
        ("'[[1,2]]'", "22000"),
        ("'1'", "22000"),
        ("tensor_ones('{16385}')", "54000"),
    ],
)
@pytest.mark.parametrize("is_indexed_first", [False, True])
def test_another_shape_is_refused(db, row, sqlstate, is_indexed_first):
    steps = ["CREATE INDEX ON pairs USING tensor_flat (v)", f"INSERT INTO pairs VALUES ({row})"]
    first, second = steps if is_indexed_first else reversed(steps)
    db.execute("CREATE TABLE pairs AS VALUES (NULL), ('[1,2]'::tensor)")
    db.execute(f"ALTER TABLE pairs RENAME column1 TO v; {first}")
    with pytest.raises(psycopg.DatabaseError) as refusal:
        db.execute(second)
    assert refusal.value.sqlstate == sqlstate


def test_the_index_has_no_options(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue):
        db.execute("CREATE INDEX ON items USING tensor_flat (v) WITH (lists = 10)")


@pytest.mark.parametrize(
    "order", [f"v <-> {Q} DESC", f"v <-> {Q} NULLS FIRST", f"v <+> {Q}", "v <-> v", f"-v <-> {Q}"]
)
def test_another_order_does_not_use_the_index(db, order):
    db.execute("SET enable_seqscan = off")
    assert NODE not in plan(db, f"SELECT id FROM items ORDER BY {order} LIMIT 3")


def test_a_selective_filter_uses_its_own_btree(db):
    db.execute("CREATE INDEX ON items (tenant)")
    query = f"SELECT id FROM items WHERE tenant {{}} ORDER BY v <=> {Q} LIMIT 10"
    assert "items_tenant_idx" in plan(db, query.format("= 7"))
    assert NODE not in plan(db, query.format("= 7"))
    assert NODE in plan(db, query.format("< 80"))


def test_ties_can_be_broken_by_a_second_key(db):
    query = f"SELECT id FROM items ORDER BY v <-> {Q}, id LIMIT 5"
    assert NODE in plan(db, query).partition("Incremental Sort")[2]


def test_a_lateral_join_searches_for_each_row(db, same_as_sort):
    db.execute(
        "CREATE TABLE asked AS SELECT id, v FROM items LIMIT 20; INSERT INTO asked VALUES (0)"
    )
    query = """
        SELECT asked.id, CASE WHEN distance > 0 THEN near.id END, distance FROM asked, LATERAL (
            SELECT id, v <=> asked.v AS distance FROM items WHERE id <> asked.id ORDER BY 2 LIMIT 4
        ) near"""
    assert len(same_as_sort(db, query)) == 84


def test_the_select_list_is_evaluated_only_for_rows_that_are_returned(db):
    db.execute("CREATE SEQUENCE numbers")
    query = f"SELECT nextval('numbers'), items FROM items ORDER BY v <-> {Q} LIMIT 3"
    assert NODE in plan(db, query)
    assert [number for number, _ in db.execute(query)] == [1, 2, 3]


def test_a_search_that_outgrows_work_mem_goes_on(db, same_as_sort):
    db.execute("SET work_mem = '64kB'")
    for limit in (150, 5000):
        same_as_sort(
            db, f"SELECT id, left(note, 90), v <-> {Q} FROM items ORDER BY 3 LIMIT {limit}"
        )


def test_a_limit_too_large_for_one_round_in_work_mem_measures_few_rows(
    db, same_as_sort, search_report
):
    db.execute("SET work_mem = '64kB'; SET enable_seqscan = off")
    query = f"SELECT id, v <-> {Q} FROM items ORDER BY 2 LIMIT 150"
    same_as_sort(db, query)
    assert search_report(db, query)["Rows Measured"] < ROWS / 10


@pytest.mark.parametrize("counts", ["LIMIT {}", "LIMIT least({} * 2, 60)", "LIMIT 9 OFFSET {}"])
def test_a_limit_that_is_a_parameter_does_the_work_of_a_literal(db, search_report, counts):
    query = f"SELECT id FROM items ORDER BY v <-> {Q} {counts}"
    db.execute("SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan")
    db.execute(f"PREPARE counted(int) AS {query.format('$1')}")
    statements = (query.format(90), query.format("(SELECT 90)"), "EXECUTE counted(90)")
    measured = {search_report(db, statement)["Rows Measured"] for statement in statements}
    db.execute("DEALLOCATE counted")
    assert len(measured) == 1


def test_a_volatile_limit_is_evaluated_once(db):
    db.execute("CREATE SEQUENCE limits START 3")
    query = f"SELECT id FROM items ORDER BY v <-> {Q} LIMIT nextval('limits')"
    assert NODE in plan(db, query)
    assert len(db.execute(query).fetchall()) == 3
    assert value(db, "SELECT currval('limits')") == 3


def test_each_search_of_a_lateral_join_has_its_own_limit(db, same_as_sort):
    query = f"""
        SELECT k, near.* FROM (VALUES (2), (0), (300), (NULL), (1)) counts (k),
            LATERAL (SELECT id, v <-> {Q} FROM items ORDER BY 2 LIMIT k) near"""
    assert len(same_as_sort(db, query)) == ROWS + 303


def test_a_generic_plan_takes_the_query_as_a_parameter(db):
    db.execute("""
        SET plan_cache_mode = force_generic_plan;
        PREPARE near AS SELECT id FROM items ORDER BY v <-> $1 LIMIT $2""")
    for id in (3, 4):
        row = value(db, "SELECT v::text FROM items WHERE id = %s", id)
        assert NODE in plan(db, f"EXECUTE near('{row}', 1)")
        assert value(db, f"EXECUTE near('{row}', 1)") == id
    assert len(db.execute("EXECUTE near(NULL, 5)").fetchall()) == 5
    db.execute("DEALLOCATE near")


def test_a_cursor_scrolls_but_names_no_row(db):
    db.execute(f"""
        SET enable_sort = off;
        DECLARE c SCROLL CURSOR FOR SELECT id FROM items ORDER BY v <-> {Q};
        DECLARE d NO SCROLL CURSOR FOR SELECT id FROM items ORDER BY v <-> {Q}""")
    first = db.execute("FETCH 3 c").fetchall()
    assert db.execute("FETCH BACKWARD 2 c").fetchall() == first[1::-1]
    assert db.execute("FETCH 3 d").fetchall() == first
    with pytest.raises(psycopg.errors.InvalidCursorState):
        db.execute("DELETE FROM items WHERE CURRENT OF d")


def test_partial_and_expression_indexes_serve_what_they_cover(db, same_as_sort):
    db.execute("""
        DROP INDEX items_flat;
        CREATE INDEX ON items USING tensor_flat (v) WHERE tenant < 30;
        CREATE INDEX ON items USING tensor_flat ((nullif(v[:8] * (id % 9), v[:8] * 0)))""")
    same_as_sort(db, f"SELECT id, v <-> {Q} FROM items WHERE tenant < 9 ORDER BY 2 LIMIT 9")
    assert NODE not in plan(
        db, f"SELECT id FROM items WHERE tenant < 31 ORDER BY v <-> {Q} LIMIT 9"
    )
    for limit in ("LIMIT 9", ""):
        key = "nullif(v[:8] * (id % 9), v[:8] * 0)"
        same_as_sort(db, f"SELECT id, {key} <=> {Q}[:8] FROM items ORDER BY 2 {limit}")


def test_partitions_are_searched_and_merged(db, same_as_sort):
    db.execute("""
        CREATE TABLE parts (LIKE items) PARTITION BY HASH (id);
        CREATE TABLE part_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE part_1 (v tensor(float32, 40), note text, tenant int, id int NOT NULL);
        ALTER TABLE parts ATTACH PARTITION part_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE INDEX ON parts USING tensor_flat (v);
        INSERT INTO parts TABLE items; ANALYZE parts""")
    query = f"SELECT id, v <=> {Q} FROM parts WHERE tenant > 5 ORDER BY 2 LIMIT 20"
    assert plan(db, query).count(NODE) == 2
    same_as_sort(db, query)


def test_workers_share_a_search(db, same_as_sort, search_report):
    db.execute("""
        INSERT INTO items (id) VALUES (-1), (-2);
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
        ALTER TABLE items SET (parallel_workers = 2)""")
    for leader in ("on", "off"):
        db.execute(f"SET parallel_leader_participation = {leader}")
        for limit in ("LIMIT 10", "LIMIT 99999", "LIMIT (SELECT 40)"):
            query = f"SELECT id, v <-> '{[1] * 40}' FROM items ORDER BY 2 {limit}"
            same_as_sort(db, query)
            with db.transaction(force_rollback=True):
                db.execute("SET enable_seqscan = off")
                assert search_report(db, query)["Parallel Aware"]


def test_no_row_that_a_policy_hides_is_returned(db, same_as_sort):
    db.execute("""
        CREATE ROLE tenant; GRANT SELECT ON items TO tenant;
        ALTER TABLE items ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON items USING (tenant = 7); SET ROLE tenant""")
    found = same_as_sort(db, f"SELECT tenant, v <-> {Q} FROM items ORDER BY 2 LIMIT 99")
    assert [tenant for tenant, _ in found] == [7] * 60


def test_a_search_needs_the_privilege_of_its_distance(db):
    db.execute("""
        CREATE ROLE visitor; GRANT SELECT ON items TO visitor;
        REVOKE EXECUTE ON FUNCTION l2_distance(tensor, tensor) FROM PUBLIC; SET ROLE visitor""")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute(f"SELECT id FROM items ORDER BY v <-> {Q} LIMIT 1")
