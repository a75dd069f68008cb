"""= rounds a literal or parameter to the float dtype that the other side declares."""

import contextlib

import psycopg
import pytest

from harness.queries import outcome, plan, value

TENTHS = "'[0.1,0.2]'"
SCHEMA = f"""
    CREATE DOMAIN embedding AS tensor(float32, 2);
    CREATE TABLE items (id int, v tensor(float32, 2), half tensor(float16), d embedding,
        wide tensor(float64), plain tensor, list tensor(float32)[], numbers float8[]);
    INSERT INTO items SELECT 1, t, t, t, t, t, ARRAY[t], t::float8[]
    FROM CAST({TENTHS} AS tensor) t;
    INSERT INTO items (id, v, half, d) VALUES (2, '[Infinity,3]', '[Infinity,3]', '[Infinity,3]');

    CREATE VIEW by_literal AS SELECT id FROM items WHERE v IN ('[1,1]', {TENTHS});
    CREATE VIEW by_array AS SELECT id FROM items WHERE v = ARRAY[0.1, 0.2];
    CREATE VIEW by_column AS SELECT id FROM items, (VALUES ({TENTHS}::tensor)) q(x) WHERE v = x;
    CREATE MATERIALIZED VIEW kept AS SELECT id FROM items WHERE v IN ('[1,1]', {TENTHS});
    CREATE VIEW everything AS TABLE items;
    CREATE FUNCTION in_sql(q tensor) RETURNS SETOF int STABLE LANGUAGE sql
        AS 'SELECT id FROM items WHERE v = q';
    CREATE FUNCTION in_sql_by_array(q float8[]) RETURNS SETOF int STABLE LANGUAGE sql
        AS 'SELECT id FROM items WHERE v = q';
    CREATE FUNCTION in_standard_sql(q tensor) RETURNS SETOF int STABLE
        BEGIN ATOMIC SELECT id FROM items WHERE v = q; END;
    CREATE FUNCTION matches(e embedding, q tensor) RETURNS boolean IMMUTABLE LANGUAGE sql
        AS 'SELECT e = q';
    CREATE FUNCTION equals(a tensor, b tensor) RETURNS boolean IMMUTABLE LANGUAGE sql
        AS 'SELECT a = b';
    CREATE FUNCTION any_matches(e anyelement, q tensor DEFAULT {TENTHS}) RETURNS boolean
        IMMUTABLE LANGUAGE sql AS 'SELECT e = q';
    CREATE FUNCTION passes_on(e anyelement, q tensor) RETURNS boolean IMMUTABLE LANGUAGE sql
        AS 'SELECT any_matches(e, q)';
    CREATE FUNCTION passes_domain_on(e embedding, q tensor) RETURNS boolean IMMUTABLE LANGUAGE sql
        AS 'SELECT any_matches(e, q)';
    CREATE FUNCTION in_plpgsql(q tensor) RETURNS SETOF int LANGUAGE plpgsql
        AS 'BEGIN RETURN QUERY SELECT id FROM items WHERE v = q; END';
    CREATE FUNCTION in_plpgsql_list(q tensor) RETURNS SETOF int LANGUAGE plpgsql
        AS 'BEGIN RETURN QUERY SELECT id FROM items WHERE v IN (q, NULL::tensor); END';
    CREATE FUNCTION row_matches(r items, q tensor) RETURNS boolean LANGUAGE plpgsql
        AS 'BEGIN RETURN r.v = q; END';
"""

# Each is true of the first row alone. {0} is a tensor without a dtype, or an array.
FORMS = [
    "v = {0}",
    "{0} = v",
    "NOT v <> {0}",
    "half = {0}",
    "d = {0}",
    "v[:] = {0}",
    "d[0:2] = {0}",
    "list[1] = {0}",
    "v IN ('[1,1]', {0})",
    "NOT v NOT IN ({0}, '[1,1]')",
    "{0} IN (v, half)",
    "{0} = ANY (list)",
    "{0} = ANY (ARRAY[v, v])",
    "id = 1 AND {0} IN (SELECT v FROM items)",
    "v IS NOT DISTINCT FROM {0}",
    "NULLIF(v, {0}) IS NULL",
    "NULLIF({0}, v) IS NULL",
    "CASE v WHEN '[1,1]' THEN false WHEN {0} THEN true END",
    "CASE d[:] WHEN {0} THEN true END",
    "EXISTS (SELECT WHERE v = {0})",
]
TENSOR_FORMS = [
    "v = ANY (ARRAY[{0}::tensor, wide])",
    "CASE {0}::tensor WHEN half THEN true END",
    "(v, id) = ({0}, 1)",
    "(v, id) IN (({0}, 1), ({0}, 2))",
    "(v, id) IS NOT DISTINCT FROM ({0}, 1)",
    "matches(d, {0})",
    "row_matches(items, {0})",
    "any_matches(d, {0})",
    "any_matches(q => {0}, e => d) AND any_matches(d)",
    "passes_on(d, {0})",
    "passes_domain_on(d, {0})",
]
CONDITIONS = [
    *(form.format(TENTHS) for form in FORMS + TENSOR_FORMS),
    *(form.format("ARRAY[0.1, 0.2]") for form in FORMS),
    "v = '{0.1,0.2}'::float8[]",
    "v = ANY ('{\"[0.1,0.2]\",NULL}')",
    'NOT v <> ALL (\'{{"[1]"},{"[0.1,0.2]"}}\')',
    "v[1] = '0.2'",
    f"{TENTHS} = ANY (ARRAY[d]::embedding[] || d)",
    f"v = {TENTHS}::tensor(2)",
    "half = 'float32:[0.1,0.2]'",
]
# Each is true of no row.
EXACT = [
    "v = wide",
    "v = plain",
    "v = numbers",
    "v IS NOT DISTINCT FROM numbers AND id = 1",
    "v = ANY (ARRAY[plain])",
    "v = (SELECT plain FROM items WHERE id = 1)",
    f"v = (SELECT {TENTHS}::tensor)",
    f"v IN (VALUES ({TENTHS}::tensor))",
    f"v = {TENTHS}::tensor(float64)",
    f"v = {TENTHS}::tensor + 0",
    "v = ARRAY[0.1, 0.2] || '{}'::numeric[]",
    f"v + 0 = {TENTHS}",
    f"equals(v, {TENTHS})",
    f"any_matches(v, {TENTHS})",
    "v = '[1e39,3]'",
    "half IN ('[70000,3]', '[1,1]')",
    "v = ARRAY[1e400, 3]",
    "v = '[0.1,0.2,0.3]'",
    "v = NULL",
]
STATEMENTS = [
    "TABLE by_literal",
    "TABLE by_array",
    "TABLE made_unloaded",
    "SELECT min(id) FROM (TABLE made_unloaded OFFSET 0) q",
    "REFRESH MATERIALIZED VIEW kept; TABLE kept",
    f"SELECT id FROM everything WHERE v = {TENTHS}",
    "SELECT id FROM everything WHERE v = ARRAY[0.1, 0.2]",
    "SELECT id FROM (SELECT id, v FROM items) q WHERE ARRAY[0.1, 0.2] = v",
    "SELECT id FROM (SELECT id, v = ARRAY[0.1, 0.2] AS found FROM items) q WHERE found",
    f"SELECT * FROM in_sql({TENTHS})",
    f"SELECT in_sql({TENTHS})",
    "SELECT * FROM in_sql_by_array(ARRAY[0.1, 0.2])",
    f"SELECT * FROM in_standard_sql({TENTHS})",
    f"SELECT * FROM in_plpgsql({TENTHS})",
    "SELECT in_plpgsql(plain) FROM items WHERE id = 1",
    "SELECT in_plpgsql_list(plain) FROM items WHERE id = 1",
    "SELECT id FROM items WHERE row_matches(items, plain)",
    f"SELECT min(id) FROM items GROUP BY v HAVING v = {TENTHS}",
    "SELECT min(id) FROM items GROUP BY v[0] HAVING v[0] = '0.1'",
    f"WITH found AS MATERIALIZED (SELECT id FROM items WHERE v = {TENTHS}) TABLE found",
    f"UPDATE items SET id = id WHERE v = {TENTHS} RETURNING id",
    "UPDATE everything SET id = id WHERE v = ARRAY[0.1, 0.2] RETURNING id",
    f"DELETE FROM items WHERE v = {TENTHS} RETURNING id",
    f"MERGE INTO items USING (SELECT) s ON v = {TENTHS} WHEN MATCHED THEN DELETE RETURNING id",
    f"CREATE TABLE found AS SELECT id FROM items WHERE v = {TENTHS}; TABLE found",
    f"DECLARE c CURSOR FOR SELECT id FROM items WHERE v = {TENTHS}; FETCH ALL c",
    f"PREPARE p AS SELECT id FROM items WHERE v = $1; EXECUTE p({TENTHS})",
    "PREPARE p(float8[]) AS SELECT id FROM items WHERE v = $1; EXECUTE p('{0.1,0.2}')",
]
# A column, although the planner makes a constant of it.
PULLED_UP = [
    form.format(constant)
    for constant in (f"{TENTHS}::tensor", "ARRAY[0.1, 0.2]")
    for form in (
        "SELECT id FROM items, (VALUES ({})) q(x) WHERE v = x",
        "SELECT id FROM items JOIN (SELECT {} AS x) q ON x = v",
        "WITH q(x) AS (SELECT {}) SELECT id FROM items, q WHERE v IS NOT DISTINCT FROM x",
        "SELECT nullif(v = x, false) FROM items, (VALUES ({})) q(x) ORDER BY 1 LIMIT 1",
    )
]


@pytest.fixture(scope="module")
def loaded(server, module_db):
    module_db.execute(SCHEMA)
    with server.connect(module_db.info.dbname) as new:
        new.execute("CREATE VIEW made_unloaded AS SELECT id FROM items WHERE v = ARRAY[0.1, 0.2]")
    return module_db


@pytest.fixture(params=["first statement", "later statement"])
def connect(request, server, loaded):
    """Gives connections whose work is rolled back. New ones have not loaded the library."""

    @contextlib.contextmanager
    def opened():
        with contextlib.closing(server.connect(loaded.info.dbname, autocommit=False)) as db:
            if request.param == "later statement":
                db.execute("LOAD 'tensor'; COMMIT")
            yield db

    return opened


def found(connect, statements, parameters=None):
    with connect() as db:
        for statement in statements.split("; "):
            rows = db.execute(statement, parameters)
        return [first for (first,) in rows if first is not None]


def test_every_form_of_equality_rounds(connect):
    query = "SELECT id FROM items WHERE {}"
    assert [c for c in CONDITIONS if found(connect, query.format(c)) != [1]] == []


def test_every_kind_of_statement_rounds(connect):
    assert [s for s in STATEMENTS if found(connect, s) != [1]] == []


def test_columns_declared_dtypes_and_values_out_of_range_are_exact(connect):
    statements = [f"SELECT id FROM items WHERE {condition}" for condition in EXACT]
    statements += [*PULLED_UP, "TABLE by_column"]
    assert [s for s in statements if found(connect, s) != []] == []


@pytest.mark.parametrize("mode", ["force_custom_plan", "force_generic_plan"])
@pytest.mark.parametrize("parameter", ["[0.1,0.2]", [0.1, 0.2]], ids=["untyped", "list"])
def test_a_parameter_rounds_in_any_plan(connect, mode, parameter):
    wrong = []
    for form in FORMS:
        with connect() as db:
            db.execute(f"SET plan_cache_mode = {mode}")
            query = f"SELECT id FROM items WHERE {form.format('%s')}"
            runs = [db.execute(query, [parameter], prepare=True).fetchall() for _ in range(2)]
            wrong += [form] * (runs != [[(1,)]] * 2)
    assert wrong == []


def test_nullif_returns_its_literal_unrounded(loaded):
    assert value(loaded, f"SELECT NULLIF({TENTHS}, v) FROM items WHERE id = 2") == "[0.1,0.2]"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize(
    "literal",
    ["'[0.1,NaN,1e-60]'", "ARRAY[1.000488281250001]", "ARRAY[0.1]::real[]", "ARRAY[2049, 257]"],
)
def test_the_inserted_literal_finds_its_row(loaded, dtype, literal):
    with loaded.transaction(force_rollback=True):
        loaded.execute(f"CREATE TABLE t (v tensor({dtype})); INSERT INTO t VALUES ({literal})")
        assert value(loaded, f"SELECT v = {literal} FROM t")


def test_a_function_that_needs_no_rounding_is_still_inlined(loaded):
    assert "equals" not in plan(loaded, "SELECT equals(v, wide) FROM items")


def test_a_function_with_its_own_search_path_is_read_only_when_it_runs(db):
    db.execute("""
        CREATE SCHEMA hidden;
        CREATE FUNCTION hidden.seven() RETURNS int RETURN 7;
        CREATE FUNCTION outside(anyelement) RETURNS int SET search_path = hidden LANGUAGE sql
            AS 'SELECT seven()'""")
    assert value(db, f"SELECT outside({TENTHS}::tensor)") == 7


def test_a_policy_rounds(server, db):
    db.execute(f"""
        CREATE TABLE t (v tensor(float32));
        INSERT INTO t VALUES ({TENTHS}), ('[1]');
        ALTER TABLE t ENABLE ROW LEVEL SECURITY;
        CREATE POLICY tenths ON t USING (v = {TENTHS})""")
    with server.connect(db.info.dbname) as new:
        new.execute("SET ROLE pg_read_all_data")
        for _ in ("first statement", "later statement"):
            assert outcome(new, "TABLE t") == [("float32:[0.1,0.2]",)]


def test_views_keep_their_rows_through_a_dump(server, loaded, empty_db):
    dump = server.run("pg_dump", loaded.info.dbname).stdout
    assert "comparand" not in dump
    server.run("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", empty_db.info.dbname, input=dump)
    assert outcome(empty_db, "TABLE by_literal UNION ALL TABLE by_array") == [(1,), (1,)]


@pytest.mark.parametrize("method", ["btree", "hash"])
def test_indexes_serve(server, db, method):
    db.execute(f"""
        CREATE TABLE t (v tensor(float32));
        INSERT INTO t SELECT ARRAY[i / 10.0, 0.2] FROM generate_series(1, 3000) i;
        CREATE INDEX by_value ON t USING {method} (v);
        ANALYZE t;
        SET plan_cache_mode = force_generic_plan;
        PREPARE one AS SELECT count(*) FROM t WHERE v = $1;
        PREPARE many AS SELECT count(*) FROM t WHERE v = ANY ($1)""")
    by_array = "SELECT count(*) FROM t WHERE v = ARRAY[0.1, 0.2]"
    for query in (
        f"SELECT count(*) FROM t WHERE v IN ({TENTHS}, '[7]')",
        by_array,
        f"EXECUTE one({TENTHS})",
        "EXECUTE many('{\"[0.1,0.2]\"}')",
    ):
        assert "Index Cond" in plan(db, query)
        assert value(db, query) == 1
    with server.connect(db.info.dbname) as new:
        assert "Index Cond: (t.v = 'float32:[0.1,0.2]'" in plan(new, by_array)


def test_partitions_are_pruned_by_the_rounded_value(db):
    db.execute(f"""
        CREATE TABLE t (v tensor(float32)) PARTITION BY LIST (v);
        CREATE TABLE tenths PARTITION OF t FOR VALUES IN ({TENTHS});
        CREATE TABLE others PARTITION OF t DEFAULT;
        INSERT INTO t VALUES ({TENTHS}), ('[1]');
        SET plan_cache_mode = force_generic_plan;
        PREPARE one AS SELECT count(*) FROM t WHERE v = $1""")
    for query in (f"SELECT count(*) FROM t WHERE v = {TENTHS}", f"EXECUTE one({TENTHS})"):
        assert "others" not in plan(db, query)
        assert value(db, query) == 1


@pytest.mark.parametrize(
    "table",
    [
        f"""(v tensor(float32)) PARTITION BY LIST (v);
        CREATE TABLE tenths PARTITION OF t FOR VALUES IN ({TENTHS})""",
        f"""(v tensor(float32), n int DEFAULT 0) PARTITION BY LIST (n);
        CREATE TABLE zero PARTITION OF t DEFAULT PARTITION BY LIST (v);
        CREATE TABLE tenths PARTITION OF zero FOR VALUES IN ({TENTHS})""",
        "(v tensor(float32) CHECK (v = 'float32:[0.1,0.2]'))",
    ],
    ids=["partition", "subpartition", "check"],
)
def test_a_first_statement_rounds_a_list_before_it_rules_tables_out(server, db, table):
    db.execute(f"""
        CREATE TABLE t {table};
        INSERT INTO t VALUES ({TENTHS});
        CREATE TABLE lists AS SELECT ARRAY[{TENTHS}::tensor] AS list;
        CREATE FUNCTION count_in(list tensor[]) RETURNS bigint LANGUAGE plpgsql
            AS 'BEGIN RETURN (SELECT count(*) FROM t WHERE v = ANY (list)); END'""")
    with server.connect(db.info.dbname) as new:
        new.execute("SET constraint_exclusion = on")
        assert value(new, "SELECT count_in(list) FROM lists") == 1


def test_with_the_library_preloaded_a_function_s_first_statement_knows_its_columns(server, db):
    db.execute(f"""
        CREATE TABLE t (v tensor(float32, 2));
        INSERT INTO t VALUES ({TENTHS});
        CREATE FUNCTION matches() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN
            RETURN (SELECT count(*) FROM t, (SELECT ARRAY[0.1, 0.2] AS x) q WHERE x = v); END'""")
    with server.connect(db.info.dbname, options="-c session_preload_libraries=tensor") as new:
        assert value(new, "SELECT matches()") == 0


@pytest.mark.parametrize("literal", [TENTHS, "ARRAY[0.1, 0.2]"])
def test_checks_predicates_and_generated_columns_are_exact(db, literal):
    db.execute(f"""
        CREATE TABLE t (v tensor(float32) CHECK (v <> {literal}),
            is_equal boolean GENERATED ALWAYS AS (v = {literal}) STORED);
        CREATE UNIQUE INDEX ON t (v) WHERE v <> {literal};
        INSERT INTO t VALUES ({literal});
        INSERT INTO t VALUES ({literal}) ON CONFLICT (v) WHERE v <> {literal} DO NOTHING;
        SET constraint_exclusion = on""")
    assert outcome(db, f"SELECT is_equal FROM t WHERE v = {literal}") == [(False,)]


def test_a_foreign_key_is_exact_and_a_trigger_that_it_fires_is_not(server, db):
    db.execute(f"""
        CREATE TABLE parent (v tensor(float32) PRIMARY KEY);
        CREATE TABLE child (v tensor REFERENCES parent ON DELETE CASCADE);
        CREATE TABLE wide AS SELECT {TENTHS}::tensor AS v;
        INSERT INTO parent VALUES ({TENTHS});
        INSERT INTO child TABLE parent;
        CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            RAISE 'found: %', OLD.v::tensor(float32) = {TENTHS};
        END $$;
        CREATE TRIGGER look BEFORE DELETE ON child FOR EACH ROW EXECUTE FUNCTION look()""")
    with server.connect(db.info.dbname) as new:
        for connection in (new, new, db):
            assert outcome(connection, "INSERT INTO child TABLE wide") == "23503"
    with pytest.raises(psycopg.errors.RaiseException, match="found: t"):
        db.execute("DELETE FROM parent")


def test_postgres_fdw_ships_the_rounded_value_and_keeps_columns_exact(server, loaded, db):
    db.execute(f"""
        CREATE EXTENSION postgres_fdw;
        CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{server.host}',
            port '{server.port}', dbname '{loaded.info.dbname}', extensions 'tensor');
        CREATE USER MAPPING FOR CURRENT_USER SERVER shard;
        CREATE FOREIGN TABLE items (id int, v tensor(float32, 2)) SERVER shard;
        SET plan_cache_mode = force_generic_plan;
        PREPARE one AS SELECT id FROM items WHERE v = $1;
        PREPARE list(float8[]) AS SELECT id FROM items WHERE v = $1""")
    for query, rows in {
        f"SELECT id FROM items WHERE v = {TENTHS}": [(1,)],
        f"EXECUTE one({TENTHS})": [(1,)],
        "EXECUTE list('{0.1,0.2}')": [(1,)],
        f"SELECT id FROM items WHERE v = (SELECT {TENTHS}::tensor)": [],
        PULLED_UP[0]: [],
    }.items():
        assert "WHERE" in plan(db, query).partition("Remote SQL")[2]
        assert outcome(db, query) == rows, query
