"""The planner knows what wide tensors cost, and so scans a table of TOASTed ones in parallel."""

import pytest

from harness.queries import plan, value

ROWS = 12_000
TOP_TEN = "SELECT id FROM {} ORDER BY v <-> tensor_ones(ARRAY[1536], 'float32') LIMIT 10"


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("CREATE DOMAIN embedding AS tensor(float32, 1536)")
    for name, column, rows, width, options in [
        ("wide", "tensor(float32, 1536)", ROWS, 1536, ""),
        ("undeclared", "tensor", ROWS, 1536, ""),
        ("small", "tensor(float32, 1536)", 1000, 1536, ""),
        ("of_domain", "embedding", 100, 1536, ""),
        ("inline", "tensor(float32, 1536)", 100, 1536, "WITH (toast_tuple_target = 8160)"),
        ("wider", "tensor(float32, 6144)", 100, 6144, ""),
        ("short", "tensor(float32, 16)", ROWS, 16, ""),
    ]:
        module_db.execute(f"""
            CREATE UNLOGGED TABLE {name} (id int PRIMARY KEY, v {column}) {options};
            INSERT INTO {name}
                SELECT id, tensor_full('{{{width}}}', id, 'float32')
                FROM generate_series(1, {rows}) id;
            ANALYZE {name}
        """)
    module_db.execute("""
        CREATE TABLE layer (w tensor(float32, 256, 1536));
        INSERT INTO layer VALUES (tensor_ones('{256,1536}'))
    """)
    return module_db


def cost(db, query):
    return value(db, f"EXPLAIN (FORMAT JSON) {query}")[0]["Plan"]["Total Cost"]


def call_cost(db, expression, table):
    """For each row, in the units of CREATE FUNCTION's COST."""
    with db.transaction():
        db.execute("SET LOCAL max_parallel_workers_per_gather = 0")
        extra = cost(db, f"SELECT {expression} FROM {table}") - cost(db, f"SELECT FROM {table}")
    return extra / value(db, f"SELECT count(*) FROM {table}") / 0.0025


@pytest.mark.parametrize("table", ["wide", "undeclared"])
@pytest.mark.parametrize(
    "query",
    [
        TOP_TEN,
        "SELECT max(norm(v)) FROM {}",
        "SELECT avg(v) FROM {}",
        "SELECT count(*) FROM {} WHERE reduce_max(v * 2) > 100",
    ],
)
def test_toasted_vectors_get_workers_by_default(db, query, table):
    query = query.format(table)
    answer = db.execute(query).fetchall()
    assert "Workers Planned: 2" in plan(db, query)
    with db.transaction():
        db.execute("SET LOCAL max_parallel_workers_per_gather = 0")
        assert "Gather" not in plan(db, query)
        assert db.execute(query).fetchall() == answer


def test_the_first_statement_of_a_session_gets_workers(server, db):
    with server.connect(db.info.dbname) as fresh:
        assert "Gather" in plan(fresh, "SELECT min(v <-> v) FROM wide")


def test_a_partition_gets_workers(db):
    with db.transaction(force_rollback=True):
        db.execute("""
            CREATE TABLE parent (LIKE wide) PARTITION BY RANGE (id);
            ALTER TABLE parent ATTACH PARTITION wide DEFAULT
        """)
        assert "Gather" in plan(db, TOP_TEN.format("parent"))


@pytest.mark.parametrize(
    "query",
    [
        TOP_TEN.format("small"),
        "SELECT avg(v) FROM small",
        "SELECT sum(norm(v)) FROM short",
        "SELECT sum(id) FROM wide",
        "SELECT v FROM wide",
        "SELECT norm(v) FROM wide WHERE id = 7",
        "SELECT norm(v) FROM wide LIMIT 10",
    ],
)
def test_little_work_gets_no_workers(db, query):
    assert "Gather" not in plan(db, query)


@pytest.mark.parametrize(
    "setting",
    ["ALTER TABLE wide SET (parallel_workers = 0)", "SET min_parallel_table_scan_size = '1GB'"],
)
def test_the_users_limits_on_workers_hold(db, setting):
    with db.transaction(force_rollback=True):
        db.execute(setting)
        assert "Gather" not in plan(db, TOP_TEN.format("wide"))


@pytest.mark.parametrize(("call", "declared"), [("norm(v)", 10), ("v <=> v", 10), ("v + v", 7)])
def test_short_vectors_have_the_declared_cost(db, call, declared):
    assert call_cost(db, call, "short") == pytest.approx(declared, abs=0.1)


@pytest.mark.parametrize("call", ["norm(v)", "v <=> v", "v + 1", "sum(v)", "v::real[]"])
def test_cost_follows_size_and_storage(db, call):
    inline, wide, wider = (call_cost(db, call, table) for table in ("inline", "wide", "wider"))
    assert 5 * inline < wide < wider / 3
    assert call_cost(db, call, "of_domain") == pytest.approx(wide, rel=0.05)
    # This size comes from the TOAST table, whose pages are three quarters full.
    assert wide <= call_cost(db, call, "undeclared") < 1.4 * wide


def test_cost_follows_the_operator(db):
    assert call_cost(db, "erf(v * 2)", "wider") > 3 * call_cost(db, "relu(v * 2)", "wider")


def test_a_header_costs_the_same_at_any_size(db):
    wide, wider = (call_cost(db, "zeros_like(v)", table) for table in ("wide", "wider"))
    assert wide == pytest.approx(wider, rel=0.01)


def test_weights_from_a_join_are_not_fetched_for_each_row(db):
    """Fetching 1.5 MB would count as 30,000. Multiplying by it takes some 20 microseconds."""
    with db.transaction():
        db.execute("SET LOCAL max_parallel_workers_per_gather = 0; ANALYZE layer")
        joined = cost(db, "SELECT linear(v, w) FROM wide, layer")
    assert 1000 < joined / ROWS / 0.0025 < 3000
