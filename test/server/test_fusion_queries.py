"""Fusion changes no answer and no choice of plan, wherever in a query the expression stands."""

import pytest

from harness.queries import counters, outcome, plan, unfused_and_fused, value

ITEMS = """
    CREATE TABLE items AS
    SELECT id, id % 3 AS kind, ARRAY[id % 4, 1]::tensor(float32) AS a,
        nullif(ARRAY[id % 5, 2], '{4,2}')::tensor(int8) AS b
    FROM generate_series(1, 40) AS id;
    ANALYZE items;
"""

QUERIES = {
    "where": "SELECT id FROM items WHERE (a + b) * 2 = '[6,6]'",
    "group by the whole": "SELECT (a + b) * 2, count(*) FROM items GROUP BY 1",
    "group by a part": "SELECT (a + b) * 2 + 1, count(*) FROM items GROUP BY a + b",
    "having": "SELECT count(*) FROM items GROUP BY a + b HAVING (a + b) * 2 - 1 *> '[5,5]'",
    "grouping sets": """
        SELECT (a + b) * 2 + 1, grouping(a + b), count(*) FROM items
        GROUP BY GROUPING SETS ((a + b), (a, b), ())""",
    "rollup": "SELECT ((a + b) * 2 - a) * 3, count(*) FROM items GROUP BY ROLLUP (a, (a + b) * 2)",
    "cube": "SELECT (a + b) * (a - b) + 1, count(*) FROM items GROUP BY CUBE (a + b, a - b)",
    "aggregate argument": """
        SELECT array_agg(a * 2 + b ORDER BY -a - b, id) FILTER (WHERE a * a + 1 <> '[1,2]')
        FROM items""",
    "distinct": "SELECT DISTINCT (a + b) * 2 FROM items",
    "distinct on": "SELECT DISTINCT ON (a + b) (a + b) * id + 1 FROM items ORDER BY a + b, id",
    "window": """
        SELECT lag(a * 2 + b) OVER w * 2 - (a + b), rank() OVER w FROM items
        WINDOW w AS (PARTITION BY (a + 1) * 2 ORDER BY a + b, id)""",
    "case guards an error": """
        SELECT CASE WHEN b *< '[2,0]' THEN b * 60 + 1 ELSE -b - 1 END * 1 + a FROM items""",
    "case of a value": "SELECT CASE a * 2 + 1 WHEN '[1,3]' THEN a - b - b END FROM items",
    "coalesce guards an error": "SELECT coalesce(a * 2 + 1, b * 100 + 100) FROM items",
    "null number": "SELECT (a + 1) * nullif(kind, 0) + a FROM items",
    "null option": "SELECT ones_like(a, nullif('int8', CASE kind WHEN 0 THEN 'int8' END)) * 2 + 1 "
    "FROM items",
    "dtype by row": "SELECT astype(a * 2 + 1, dtype(b)) * 2 + 1 FROM items",
    "outer join": """
        SELECT (y.shifted * 2 + x.a) FROM items x LEFT JOIN
        (SELECT id, coalesce(b, '0') * 2 + 1 AS shifted FROM items) y ON y.id = x.id * 2""",
    "join filter": "SELECT x.id, y.id FROM items x JOIN items y ON x.a * 2 + y.b *< y.a * y.a",
    "equijoin": "SELECT x.id, y.id FROM items x JOIN items y ON x.a * 2 + 2 = (y.a + 1) * 2",
    "subplan": "SELECT (SELECT y.a * x.a + 1 FROM items y WHERE y.id = x.id + 1) FROM items x",
    "initplan": "SELECT a - (SELECT a * 2 + 1 FROM items WHERE id = 3) FROM items",
    "in": "SELECT id FROM items WHERE a * 2 + 2 NOT IN (SELECT (a + 2) * 2 - '[0,2]' FROM items)",
    "lateral values": "SELECT t FROM items, LATERAL (VALUES (a * 2 + 1), (a - b - b)) v(t)",
    "function scan": "SELECT x FROM items, unnest((a * 2 + 1)::real[]) AS x",
    "set-returning": "SELECT (a + generate_series(1, 3)) * 2 FROM items",
    "union": "SELECT a * 2 + 1 FROM items UNION SELECT b * 2 + 1 FROM items",
    "materialized": "WITH t AS MATERIALIZED (SELECT a * 2 + b AS x FROM items) TABLE t",
    "recursive": """
        WITH RECURSIVE r(n, t) AS (
            SELECT 0, '[1.0]'::tensor UNION ALL SELECT n + 1, t * 0.5 + n FROM r WHERE n < 9)
        TABLE r""",
    "same operand twice": "SELECT (a + b) * (a + b) - (a + b) FROM items",
}


@pytest.fixture(scope="module")
def items(module_db):
    module_db.execute(ITEMS)
    return module_db


@pytest.fixture
def db(items):
    with items.transaction(force_rollback=True):
        yield items


def assert_fusion_changes_nothing(db, query):
    calls = counters(db)["fused_calls"]
    unfused, fused = unfused_and_fused(db, query)
    assert isinstance(unfused, list) and unfused
    assert fused == unfused
    assert counters(db)["fused_calls"] > calls


@pytest.mark.parametrize("disabled", ["sort", "hashagg hashjoin nestloop"])
@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_gives_the_same_rows(db, query, disabled):
    db.execute("SET jit = off")
    for method in disabled.split():
        db.execute(f"SET enable_{method} = off")
    assert_fusion_changes_nothing(db, query)


def test_the_setting_turns_fusion_off(db):
    db.execute("SET tensor.fusion = off")
    calls = counters(db)["fused_calls"]
    assert len(outcome(db, "SELECT a * 2 + 1 FROM items")) == 40
    assert counters(db)["fused_calls"] == calls


def test_an_overflow_in_an_inner_step_is_still_an_error(items):
    query = "SELECT astype(b * 100, 'int64') - 100 FROM items"
    assert unfused_and_fused(items, query) == ("22003", "22003")


def test_each_volatile_argument_is_evaluated_once_and_in_order(db):
    db.execute("CREATE SEQUENCE ticks")
    query = "SELECT (a + nextval('ticks')) * nextval('ticks') - nextval('ticks') FROM items LIMIT 2"
    assert "tensor_fused" in plan(db, query)
    assert db.execute(query).fetchall() == [("float32:[1.0,1.0]",), ("float32:[24.0,19.0]",)]
    noise = "tensor_random(shape(a))"
    assert value(db, f"SELECT bool_and(({noise} - {noise}) * 2 <> '[0,0]') FROM items")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT (a + b) * 2 FROM items",
        "SELECT sqrt(abs(a)) FROM items",
        "SELECT 2 * matmul(a, b) FROM items",
    ],
)
def test_the_first_statement_of_a_connection_is_fused(server, items, query):
    with server.connect(items.info.dbname) as fresh:
        fresh.execute(query)
        assert counters(fresh)["fused_calls"] > 0
    with server.connect(items.info.dbname) as fresh:
        assert "tensor_fused" in plan(fresh, query)


@pytest.mark.parametrize("building", ["on", "off"])
@pytest.mark.parametrize("querying", ["on", "off"])
def test_an_expression_index_is_chosen(db, building, querying):
    db.execute(f"""
        SET tensor.fusion = {building};
        CREATE UNIQUE INDEX whole ON items (((a + id) * 2), id) INCLUDE (a);
        CREATE INDEX partial ON items (kind) WHERE a * 2 + 1 = '[1,3]';
        SET tensor.fusion = {querying};
        SET enable_seqscan = off;
    """)
    lookup = "SELECT (a + id) * 2 + 1 FROM items WHERE (a + id) * 2 = '[12,8]'"
    assert "Index Cond" in plan(db, lookup)
    assert value(db, lookup) == "float32:[13.0,9.0]"
    assert "Sort" not in plan(db, "SELECT id FROM items ORDER BY (a + id) * 2 LIMIT 1")
    assert " partial" in plan(db, "SELECT id FROM items WHERE a * 2 + 1 = '[1,3]' AND kind = 1")
    upsert = """
        INSERT INTO items SELECT * FROM items WHERE id = 3
        ON CONFLICT (((a + id) * 2), id) DO UPDATE SET b = excluded.b * 2 + 1 RETURNING b * 2 - 1
    """
    assert value(db, upsert) == "int8:[13,9]"


def test_partitions_on_an_expression_are_pruned(db):
    db.execute("""
        CREATE TABLE parts (a tensor) PARTITION BY LIST ((a * 2 + 1));
        CREATE TABLE part_3 PARTITION OF parts FOR VALUES IN ('[3]');
        CREATE TABLE part_other PARTITION OF parts DEFAULT;
        INSERT INTO parts VALUES ('[1]'), ('[2]');
    """)
    query = "SELECT a FROM parts WHERE a * 2 + 1 = '[3]'"
    assert "part_other" not in plan(db, query)
    assert value(db, query) == "[1]"
    assert_fusion_changes_nothing(db, "SELECT a * a - 1 FROM parts")


def test_stored_definitions_hold_what_was_written(db):
    db.execute("""
        CREATE VIEW shifted AS SELECT (a + b) * 2 AS t FROM items;
        ALTER TABLE items ADD g tensor(float16) GENERATED ALWAYS AS ((a + b) * 2) STORED,
            ADD CHECK (a * 0 + 1 = '[1,1]');
    """)
    assert_fusion_changes_nothing(db, "SELECT t - 1 FROM shifted")
    update = "UPDATE items SET a = a * 2 + 1 WHERE id = 1 RETURNING g"
    assert value(db, update) == "float16:[8.0,10.0]"
    assert "(a + b) * 2" in value(db, "SELECT pg_get_viewdef('shifted')").replace("items.", "")


def test_a_generic_plan_follows_its_parameters_and_the_setting(db):
    db.execute("""
        SET plan_cache_mode = force_generic_plan;
        PREPARE generic(tensor, int) AS SELECT (b - $1) * $2 FROM items WHERE id = 1;
    """)
    cases = {
        "'[1,1]', 2": "[0,2]",
        "'1', 3": "int8:[0,3]",
        "'float16:[[1],[2]]', 1": "float16:[[0.0,1.0],[-1.0,0.0]]",
        "NULL, 1": None,
        "'0.5', 300": "[150.0,450.0]",
    }
    for fusion in ("on", "off", "on"):
        db.execute(f"SET tensor.fusion = {fusion}")
        for arguments, answer in cases.items():
            assert value(db, f"EXECUTE generic({arguments})") == answer
        assert ("tensor_fused" in plan(db, "EXECUTE generic('1', 1)")) == (fusion == "on")
    db.execute("DEALLOCATE generic")


def test_a_cursor_scrolls_over_fused_rows(db):
    db.execute("DECLARE c SCROLL CURSOR FOR SELECT (a + id) * 2 FROM items; MOVE 3 c")
    assert value(db, "FETCH BACKWARD 1 c") == "float32:[8.0,6.0]"


def test_parallel_workers_run_a_fused_plan(db):
    db.execute("""
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
        SET min_parallel_table_scan_size = 0; ALTER TABLE items SET (parallel_workers = 2);
        SET parallel_leader_participation = off;
    """)
    query = "SELECT (a + b) * 2, matmul(a, a) * 0.5 FROM items WHERE a * 2 + 1 <> '[1,3]'"
    unfused, fused = unfused_and_fused(db, query)
    assert len(unfused) == 30
    assert fused == unfused
    gather = value(db, f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) {query}")[0]["Plan"]
    assert gather.get("Workers Launched"), gather
    (batch,) = gather["Plans"]
    assert "tensor_fused" in batch["Plans"][0]["Filter"]


def test_postgres_fdw_ships_the_expression_as_written(server, db):
    db.execute(f"""
        CREATE EXTENSION postgres_fdw;
        CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host '{server.host}', port '{server.port}', dbname '{db.info.dbname}',
            extensions 'tensor');
        CREATE USER MAPPING FOR CURRENT_USER SERVER shard;
        CREATE FOREIGN TABLE remote (id int, a tensor, b tensor) SERVER shard
            OPTIONS (table_name 'items');
    """)
    for query in (
        "SELECT a * 2 - b FROM {} WHERE (a + b) * 2 = '[6,6]'",
        "SELECT (a + b) * 2 + 1, count(*) FROM {} WHERE (a + b) * 2 <> '[6,6]' GROUP BY a + b",
    ):
        shipped = plan(db, query.format("remote")).partition("Remote SQL")[2]
        assert "WHERE" in shipped and "tensor_fused" not in shipped
        local = outcome(db, query.format("items"))
        assert unfused_and_fused(db, query.format("remote")) == (local, local)


@pytest.mark.parametrize(
    ("revoked", "answer"),
    [("exp(tensor)", "42501"), ("tensor_fused", [("float32:[1.0,1.0]",)])],
)
def test_fusion_neither_grants_nor_needs_a_privilege(db, revoked, answer):
    db.execute(f"""
        CREATE ROLE reader; GRANT SELECT ON items TO reader;
        REVOKE EXECUTE ON FUNCTION {revoked} FROM PUBLIC;
        PREPARE planned_by_owner AS SELECT exp(a - a) * 1 FROM items WHERE id = 1;
        EXECUTE planned_by_owner;
        SET ROLE reader;
    """)
    outcomes = []
    for query in ("SELECT exp(a - a) * 1 FROM items WHERE id = 1", "EXECUTE planned_by_owner"):
        with db.transaction(force_rollback=True):
            outcomes.append(outcome(db, query))
    db.execute("DEALLOCATE planned_by_owner")
    assert outcomes == [answer, answer]


def test_a_users_function_of_the_same_name_is_left_alone(db):
    db.execute("""
        CREATE SCHEMA mine;
        CREATE FUNCTION mine.exp(t tensor) RETURNS tensor IMMUTABLE STRICT
            LANGUAGE plpgsql AS 'BEGIN RETURN t; END';
    """)
    assert value(db, "SELECT mine.exp(a + 1) * 2 + 1 FROM items LIMIT 1") == "float32:[5.0,5.0]"
