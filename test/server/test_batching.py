"""Batching changes no bit and no row order, and makes no statement fail that would not."""

import random

import psycopg
import pytest

from harness.queries import counters, outcome, plan, process_status, value

NODE = "Tensor Batch"
BAD_ROW = 150

TABLES = f"""
    CREATE TABLE items (id int PRIMARY KEY, kind int, scale float8, name text, v tensor);
    INSERT INTO items
    SELECT id, id % 3, id / 7.0, 'item ' || id,
        CASE WHEN id % 11 > 0 THEN tensor_randn('{{40}}', id, 'float32') END
    FROM generate_series(1, 300) id;
    CREATE TABLE damaged (LIKE items INCLUDING ALL);
    INSERT INTO damaged SELECT id, kind, scale, name,
        CASE id WHEN {BAD_ROW} THEN v[:39] WHEN {BAD_ROW + 3} THEN v[:38] ELSE v END FROM items;
    CREATE TABLE models AS
    SELECT kind, tensor_randn('{{33,40}}', kind, 'float32') AS w,
        tensor_randn('{{33}}', kind, 'float32') AS b
    FROM generate_series(0, 2) kind;
    CREATE TABLE parts (LIKE items) PARTITION BY LIST (kind);
    CREATE TABLE part_0 PARTITION OF parts FOR VALUES IN (0);
    CREATE TABLE part_1 PARTITION OF parts DEFAULT;
    INSERT INTO parts TABLE items;
    ANALYZE;
"""
W = "(SELECT w FROM models WHERE kind = 0)"
LAYER = f"linear(v, {W})"
FEATURES = """tensor_features(
    id, scale, encode_one_hot(kind, '{0,2}'), encode_hashed(ARRAY[name], 30),
    encode_multi_hot(ARRAY[id, kind], '{0,1,2,3,4,5}'))"""

BATCHED = {
    "scan": f"SELECT id, name, {LAYER} FROM items",
    "two calls": f"SELECT {LAYER}, argmax(linear(v * scale, {W})) + id FROM items",
    "one model": "SELECT id, relu(linear(v, w, b)) FROM items, models WHERE models.kind = 1",
    "a model for each kind": "SELECT id, linear(v, w, b) FROM items JOIN models USING (kind)",
    "every model": "SELECT id, softmax(linear(v, w, b)) FROM items, models",
    "outer join": """
        SELECT id, linear(v, w)
        FROM items LEFT JOIN models m ON m.kind = items.kind AND m.kind > 0""",
    "aggregate": f"SELECT sum({LAYER}), count(*), max(id) FROM items",
    "grouped": f"SELECT kind, avg({LAYER}), min(name) FROM items GROUP BY 1 ORDER BY 1",
    "aggregate with a filter that can fail": f"SELECT sum({LAYER}) FROM items WHERE 900 / id > 3",
    "group key": f"SELECT argmax({LAYER}), count(*) FROM items GROUP BY 1 ORDER BY 1",
    "sort key": f"SELECT id FROM items ORDER BY norm({LAYER}) LIMIT 5",
    "filter": f"SELECT id FROM items WHERE kind > 0 AND argmax({LAYER}) < 9 AND 900 / id > 3",
    "after a filter that can fail": f"SELECT id, {LAYER} FROM items WHERE sqrt(id) > 3",
    "computed argument": f"SELECT linear((v::real[])::tensor * ln(scale + 1), {W}) FROM items",
    "index scan": f"SELECT {LAYER} FROM items WHERE id > 20 ORDER BY id DESC",
    "partitions": f"SELECT id, {LAYER} FROM parts",
    "aggregate over partitions": f"SELECT sum({LAYER}) FROM parts",
    "limit": f"SELECT {LAYER} FROM items LIMIT 100 OFFSET 20",
    "function scan": f"SELECT linear(take({W}, i % 33), {W}) FROM generate_series(1, 99) i",
    "rescan with new weights": """
        SELECT (SELECT sum(linear(v, w, b)) FROM items WHERE id > models.kind) FROM models""",
    "rescan of a half-read batch": """
        SELECT y FROM models, LATERAL (SELECT linear(v, w) AS y FROM items LIMIT 20) s""",
    "materialized": f"WITH t AS MATERIALIZED (SELECT {LAYER} AS y FROM items) TABLE t",
    "einsum with a shared matrix": f"SELECT relu(einsum('i,ji', v, {W})) FROM items",
    "einsum of three": f"SELECT einsum('i,ki,kj,j', v, {W}, {W}, v) FROM items",
    "einsum of matrices": f"""
        SELECT einsum('ai,bj,kl->kab', m, m, reshape({W}, '{{-1,20}}')),
            einsum('ai,ji->ja', m, reshape({W}, '{{-1,20}}')), einsum('ai,bi', m, m)
        FROM (SELECT reshape(v, '{{2,-1}}') AS m FROM items) s""",
    "features": f"SELECT linear({FEATURES}, {W}) FROM items",
    "condition of a CASE": f"SELECT CASE WHEN argmax({LAYER}) > 9 THEN id END FROM items",
    "row lock": f"SELECT {LAYER} FROM items FOR UPDATE",
    "array subquery": f"SELECT ARRAY(SELECT {LAYER} FROM items)",
    "correlated argument": f"""
        SELECT linear(v * (SELECT norm(b) FROM models m WHERE m.kind = items.kind), {W})
        FROM items""",
    "join on a filter that can fail": """
        SELECT linear(v, w) FROM items JOIN models USING (kind) WHERE 900 / id > 3""",
    "after a sort with a limit": f"SELECT {LAYER} FROM items ORDER BY name LIMIT 90",
    "short vectors": "SELECT argmax(softmax(v * 2 - scale)) FROM items",
}

LEFT_ALONE = {
    "above a row lock": f"SELECT {LAYER} FROM (SELECT v FROM items FOR UPDATE) s",
    "below EXISTS": f"SELECT EXISTS (SELECT FROM items WHERE norm({LAYER}) + id > 0)",
    "groups under a limit": f"SELECT sum({LAYER}) FROM items GROUP BY id LIMIT 100",
    "volatile argument": f"SELECT linear(v * random(), {W}) FROM items",
    "volatile filter": f"SELECT {LAYER} FROM items WHERE random() < 2",
    "volatile column": f"SELECT {LAYER}, random() FROM items",
    "under a condition": f"SELECT CASE WHEN kind = 1 THEN {LAYER} END FROM items",
    "aggregate with FILTER": f"SELECT sum({LAYER}) FILTER (WHERE kind = 1) FROM items",
    "one row": f"SELECT {LAYER} FROM items WHERE id = 5",
    "limit 1": f"SELECT {LAYER} FROM items LIMIT 1",
    "cursor": f"DECLARE c CURSOR FOR SELECT {LAYER} FROM items",
    "features alone": f"SELECT {FEATURES} FROM items",
    "no gain": "SELECT v + 1 FROM items",
}


@pytest.fixture(scope="module")
def tables(module_db):
    module_db.execute(TABLES)
    return module_db


@pytest.fixture
def db(tables):
    with tables.transaction(force_rollback=True):
        yield tables


def transcript(db, query):
    """The rows in their order, or else the SQLSTATE of the error."""
    try:
        with db.transaction():
            return db.execute(query, prepare=False).fetchall()
    except psycopg.DatabaseError as error:
        assert not db.broken
        return error.sqlstate


def both_ways(db, query):
    """The transcript, which batching must not change, and how many rows were batched."""
    db.execute("SET tensor.batching = off")
    before = counters(db)["batched_rows"]
    expected = transcript(db, query)
    assert counters(db)["batched_rows"] == before
    db.execute("SET tensor.batching = on")
    assert transcript(db, query) == expected, query
    return expected, counters(db)["batched_rows"] - before


@pytest.mark.parametrize("disabled", ["", "hashagg hashjoin", "nestloop hashjoin"])
@pytest.mark.parametrize("query", BATCHED.values(), ids=BATCHED)
def test_a_query_is_batched_and_gives_the_same_rows(db, query, disabled):
    db.execute("SET jit = off")
    for method in disabled.split():
        db.execute(f"SET enable_{method} = off")
    assert NODE in plan(db, query)
    assert both_ways(db, query)[1] > 30


@pytest.mark.parametrize("query", BATCHED.values(), ids=BATCHED)
def test_a_bad_row_fails_the_statement_as_it_does_unbatched(db, query):
    both_ways(db, query.replace("items", "damaged"))


@pytest.mark.parametrize("query", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_a_plan_is_left_alone(db, query):
    assert NODE not in plan(db, query)


@pytest.mark.parametrize(
    ("source", "sqlstate"),
    [
        (f"{LAYER} FROM damaged", "22000"),
        (f"linear(v / (1 / (id - {BAD_ROW} + 0.0))::float8, {W}) FROM items", "22012"),
        (f"{LAYER}, 1 / (id - {BAD_ROW}) FROM items", "22012"),
        (f"{LAYER} FROM items WHERE 1 / (id - {BAD_ROW}) < 5", "22012"),
        (f"linear(astype(v * 1e9 ^ (id / {BAD_ROW}), 'int8'), {W}) FROM items", "22003"),
        (f"linear(astype(v, CASE id WHEN {BAD_ROW} THEN '?' ELSE 'int8' END), {W}) FROM items",
         "22023"),
    ],
)  # fmt: skip
def test_an_error_comes_only_if_its_row_is_asked_for(db, source, sqlstate):
    rows, batched = both_ways(db, f"SELECT {source} LIMIT {BAD_ROW - 1}")
    assert len(rows) == BAD_ROW - 1 and batched > 50
    assert both_ways(db, f"SELECT {source} LIMIT {BAD_ROW}")[0] == sqlstate


def test_a_cursor_still_moves_backward_and_names_its_row(db):
    db.execute(f"DECLARE c CURSOR FOR SELECT id, {LAYER} FROM items; MOVE 50 c")
    assert value(db, "FETCH BACKWARD 1 c") == 49
    assert value(db, "UPDATE items SET name = '' WHERE CURRENT OF c RETURNING id") == 49


def test_a_loop_in_plpgsql_is_batched_within_each_fetch(db):
    db.execute(f"""
        CREATE FUNCTION each_row() RETURNS SETOF tensor LANGUAGE plpgsql AS $$
        DECLARE y tensor;
        BEGIN FOR y IN SELECT {LAYER} FROM items LOOP RETURN NEXT y; END LOOP; END $$
    """)
    rows, batched = both_ways(db, "SELECT each_row()")
    assert len(rows) == 300 and batched > 200


def test_insert_select_numbers_its_rows_in_order(db):
    db.execute("CREATE TABLE scored (n serial, id int, y tensor(float32, 33))")
    before = counters(db)["batched_rows"]
    db.execute(f"INSERT INTO scored (id, y) SELECT id, {LAYER} FROM items")
    assert counters(db)["batched_rows"] - before > 200
    db.execute("SET tensor.batching = off")
    same = f"n = id AND y IS NOT DISTINCT FROM {LAYER}"
    assert value(db, f"SELECT count(*) FROM scored JOIN items USING (id) WHERE {same}") == 300


def test_no_call_sees_a_row_that_a_policy_hides(db):
    db.execute(f"""
        CREATE ROLE tenant; GRANT SELECT ON damaged, models TO tenant;
        ALTER TABLE damaged ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON damaged USING (sqrt(id) < sqrt({BAD_ROW}));
        SET ROLE tenant;
    """)
    rows, batched = both_ways(db, f"SELECT id FROM damaged WHERE norm({LAYER}) > 0")
    assert len(rows) == sum(id % 11 > 0 for id in range(1, BAD_ROW))
    assert 100 < batched < BAD_ROW


def test_a_batched_call_needs_its_privilege(db):
    db.execute("""
        CREATE ROLE visitor; GRANT SELECT ON items, models TO visitor;
        REVOKE EXECUTE ON FUNCTION linear(tensor, tensor) FROM PUBLIC;
        SET ROLE visitor;
    """)
    assert both_ways(db, f"SELECT {LAYER} FROM items")[0] == "42501"


@pytest.mark.parametrize("select", [f"id, {LAYER}", f"max({LAYER})", f"linear(v / sqrt(id), {W})"])
def test_parallel_workers_batch(db, select):
    db.execute("""
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
        SET min_parallel_table_scan_size = 0; ALTER TABLE items SET (parallel_workers = 2);
    """)
    query = f"SELECT {select} FROM items"
    db.execute("SET tensor.batching = off")
    expected = outcome(db, query)
    db.execute("SET tensor.batching = on")
    assert isinstance(expected, list) and outcome(db, query) == expected
    report = "\n".join(line for (line,) in db.execute(f"EXPLAIN (ANALYZE, TIMING OFF) {query}"))
    assert NODE in report.partition("Workers Launched: 2")[2], report


def test_the_first_statement_of_a_connection_is_batched(server, tables):
    with server.connect(tables.info.dbname) as fresh:
        fresh.execute(f"SELECT {LAYER} FROM items WHERE id > %s", [0], prepare=True)
        assert counters(fresh)["batched_rows"] > 200


@pytest.mark.parametrize("outputs", [20_000, 400_000])
def test_a_batch_stays_within_work_mem(server, tables, outputs):
    """A batch of 96 rows would take 15 MB, or 300 MB."""
    query = f"""
        SELECT count(linear(v[:2], tensor_ones('{{{outputs},2}}', 'float32'))) FROM items
    """
    peaks = {}
    for batching in ("off", "on"):
        with server.connect(tables.info.dbname) as fresh:
            fresh.execute(f"SET work_mem = '2MB'; SET tensor.batching = {batching}")
            fresh.execute("SELECT norm('[1]')")
            fresh.execute(query)
            peaks[batching] = process_status(fresh, "VmHWM") - process_status(fresh, "RssFile")
            was_batched = counters(fresh)["batched_rows"] > 0
            assert was_batched == (batching == "on" and outputs < 10**5)
    # The batch's own call site packs the weights a second time.
    assert peaks["on"] < peaks["off"] + 3 * 1024 + outputs * 8 // 1024


STEPS = [
    "relu({})", "{} * scale", "{} - kind", "softmax({})", "layer_norm({})", "{} / norm({})",
    "linear({}, w)", "linear({}, w, b)", "matmul({}, transpose(w))", "astype({}, 'float16')",
    "flip({}, -1)", "maximum({}, b)", "{} * (7 / (id - 170))", "if_else(less({}, 0), b, scale)",
    "({})::real[]::tensor", "roll({}, kind, -1)", "nullif({}, b)", "cumsum({})",
]  # fmt: skip
QUERIES = [
    "SELECT id, {} FROM {}",
    "SELECT id, {} FROM {} LIMIT 120",
    "SELECT id, argmax({}) FROM {} WHERE 1000 / id > 4",
    "SELECT id FROM {1} WHERE reduce_max({0}) > 0.5 LIMIT 90",
    "SELECT kind, sum(norm({})) FROM {} GROUP BY 1 ORDER BY 1",
    "SELECT id FROM {1} ORDER BY norm({0}), id LIMIT 9",
]


def test_seeded_random_queries_on_mixed_rows(db):
    db.execute("""
        CREATE TABLE mixed AS
        SELECT id, id % 3 AS kind, nullif(id % 17, 0) / 3.0::float8 AS scale,
            CASE WHEN id % 13 > 0 THEN astype(tensor_randn(
                CASE WHEN id % 7 = 0 THEN '{2,24}' WHEN id = 230 THEN '{23}' ELSE '{24}' END::int[],
                id) * 3, (ARRAY['float32', 'float32', 'float64', 'int8', 'bfloat16'])[id % 5 + 1])
            END AS v
        FROM generate_series(1, 260) id;
        CREATE TABLE squares AS
        SELECT kind, tensor_randn('{24,24}', kind, 'float32') AS w, tensor_randn('{24}', kind) AS b
        FROM generate_series(0, 2) kind;
        ANALYZE mixed, squares;
    """)
    sources = [
        "mixed JOIN squares USING (kind)",
        "mixed, (SELECT w, b FROM squares WHERE kind = 1) one",
    ]
    generator = random.Random(14)
    batched = failed = 0
    for _ in range(150):
        expression = "v"
        for step in generator.sample(STEPS, 3) + ["linear({}, w)"]:
            expression = step.replace("{}", f"({expression})")
        db.execute(f"SET tensor.fusion = {generator.random() < 0.8}")
        query = generator.choice(QUERIES).format(expression, generator.choice(sources))
        rows, count = both_ways(db, query)
        batched += count > 0
        failed += isinstance(rows, str)
    assert batched > 100 and 30 < failed < 120


def test_a_bad_row_of_features_raises_its_error(db):
    db.execute("UPDATE items SET scale = 1e300 WHERE id = %s", [BAD_ROW])
    rows, batched = both_ways(db, f"SELECT linear({FEATURES}, {W}) FROM items")
    assert rows == "22003" and batched > 50


def test_a_limit_still_bounds_a_sort_below_the_node(db):
    query = f"SELECT {LAYER} FROM items ORDER BY name LIMIT 20"
    report = "\n".join(line for (line,) in db.execute(f"EXPLAIN ANALYZE {query}"))
    assert "top-N heapsort" in report.partition(NODE)[2], report


def test_the_node_keeps_the_count_of_disabled_nodes(db):
    db.execute("SET enable_seqscan = off")
    top = value(db, f"EXPLAIN (FORMAT JSON) SELECT count({LAYER}) FROM items")[0]["Plan"]
    (node,) = (child for child in top["Plans"] if child["Node Type"] == "Custom Scan")
    assert [each["Disabled"] for each in (top, node, node["Plans"][0])] == [False, False, True]
