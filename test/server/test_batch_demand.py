"""The batch node reads a row only if the plan would have read it anyway.

Seeded statements of every plan shape run batched and unbatched, over tables with failing rows in
random places. They must give the same rows, or both fail.
"""

import random

import psycopg
import pytest

from harness import Installation, Server
from harness.queries import counters, plan, value

ROWS = 400
W = "(SELECT w FROM model)"
# A bad row has a vector of the wrong length, a divisor of 0, or a word that reaches a bad pattern.
TABLES = f"""
    CREATE TABLE model AS SELECT tensor_randn('{{5,8}}', 1, 'float32') AS w;
    CREATE TABLE t (id int PRIMARY KEY, kind int, divisor int, word text, list int[], v tensor);
    CREATE INDEX ON t (kind, id);
    CREATE TABLE parts (LIKE t) PARTITION BY RANGE (id);
    CREATE TABLE part_0 PARTITION OF parts FOR VALUES FROM (0) TO (150);
    CREATE TABLE part_1 PARTITION OF parts DEFAULT;
    CREATE INDEX ON parts (kind);
    CREATE TABLE keys AS SELECT id AS key, id / 30 AS band FROM generate_series(1, 250, 2) id;
    CREATE INDEX ON keys (key);
    -- An update that is undone must not grow this table, and so change the next plan.
    CREATE TABLE target (id int PRIMARY KEY, y float8) WITH (fillfactor = 10);
    CREATE FUNCTION first_rows(query text, most int) RETURNS SETOF text LANGUAGE plpgsql AS $$
    DECLARE r record;
    BEGIN
        FOR r IN EXECUTE query LOOP
            RETURN NEXT r::text;
            most := most - 1;
            EXIT WHEN most = 0;
        END LOOP;
    END $$;
    CREATE PROCEDURE fill(short int, zero int, escape int) LANGUAGE sql AS $$
        TRUNCATE t, parts, target;
        INSERT INTO t
        SELECT id, id / 20, (id <> zero)::int, CASE id WHEN escape THEN 'ab' ELSE 'x' END,
            CASE WHEN id <> short THEN ARRAY[1, 2, 3, 4, 5] END,
            CASE WHEN id % 37 > 0 OR id = short THEN
                tensor_randn(ARRAY[CASE id WHEN short THEN 7 ELSE 8 END], id, 'float32') END
        FROM generate_series(1, {ROWS}) id;
        INSERT INTO parts TABLE t;
        INSERT INTO target SELECT id FROM t;
    $$;
    CALL fill(0, 0, 0);
    ANALYZE;
"""

CALLS = [
    f"norm(linear(v, {W}))",
    f"reduce_max(linear(v * (1 / divisor), {W}))",
    f"list[argmax(linear(v, {W})) + 1]::float8",
    f"CASE WHEN argmax(linear(v, {W})) > 1 THEN 1 / divisor ELSE 0.5 END::float8",
]
FILTERS = [
    "true",
    "true",
    "1 / divisor > 0",
    "word LIKE ANY (ARRAY['x', 'a\\'])",
    "to_tsquery('simple', CASE word WHEN 'x' THEN 'x' ELSE 'a b' END) IS NOT NULL",
    f"argmax(linear(v, {W})) < 3",
    "(SELECT 1 / divisor FROM keys LIMIT 1) > 0",
]
# Each of these gives the columns id, kind and y. {n} is a random number of rows.
SOURCES = [
    "SELECT id, kind, {call} AS y FROM t WHERE {filter}",
    "SELECT id, kind, {call} AS y FROM t WHERE {filter} ORDER BY id",
    "SELECT id, kind, {call} AS y FROM t WHERE {filter} ORDER BY id % 50, id",
    "SELECT id, kind, {call} AS y FROM t WHERE {filter} FOR SHARE",
    "SELECT id, kind, {call} AS y FROM parts WHERE {filter}",
    "SELECT id, kind, {call} AS y FROM parts WHERE {filter} ORDER BY kind",
    "SELECT id, kind, {call} AS y FROM t JOIN keys ON band = kind WHERE {filter}",
    "SELECT id, kind, {call} AS y FROM t LEFT JOIN keys ON key = id AND {filter}",
    "SELECT kind AS id, kind, sum({call}) AS y FROM t WHERE {filter} GROUP BY kind",
    "SELECT id, min(kind) AS kind, max({call}) AS y FROM t WHERE {filter} GROUP BY id",
]
SHAPES = [
    "SELECT * FROM ({q}) s LIMIT {n}",
    "SELECT * FROM ({q}) s LIMIT {n} OFFSET 30",
    "SELECT * FROM ({q}) s LIMIT (SELECT nullif({n} % 5, 0) * 40)",
    "SELECT * FROM ({q}) s ORDER BY kind FETCH FIRST {n} ROWS WITH TIES",
    "SELECT * FROM ({q} OFFSET 0) s WHERE id % 3 > 0",
    "SELECT * FROM ({q}) s ORDER BY kind, y, id",
    "SELECT DISTINCT ON (kind) * FROM ({q}) s ORDER BY kind, id",
    "SELECT * FROM ({q}) a UNION ALL SELECT 0, 0, 0",
    "SELECT * FROM ({q}) a UNION SELECT 0, 0, 0",
    "SELECT key AS id, band AS kind, 0::float8 AS y FROM keys EXCEPT SELECT * FROM ({q}) s",
    "SELECT id, kind, y FROM ({q} OFFSET 0) s JOIN keys ON key = id",
    "SELECT id, kind, y FROM ({q} OFFSET 0) s JOIN keys ON band = kind",
    "SELECT id, kind, y FROM ({q} OFFSET 0) s JOIN keys ON key = id AND sqrt(key) < 0",
    "SELECT id, kind, y FROM ({q} OFFSET 0) s LEFT JOIN keys ON key = id",
    "SELECT key AS id, band AS kind, y FROM keys LEFT JOIN ({q} OFFSET 0) s ON key = id",
    "SELECT * FROM ({q} OFFSET 0) s WHERE id IN (SELECT key FROM keys)",
    "SELECT key AS id, band AS kind, 0::float8 AS y FROM keys"
    " WHERE key < 9 AND EXISTS (SELECT FROM ({q} OFFSET 0) s WHERE id > key * 20 AND y > -9)",
    "SELECT key AS id, band AS kind, 0::float8 AS y FROM keys"
    " WHERE key NOT IN (SELECT y::int FROM ({q}) s WHERE y IS NOT NULL)",
    "SELECT s.* FROM keys, LATERAL (SELECT * FROM ({q}) s LIMIT key * 25) s WHERE key < 9",
    "SELECT id, kind, sum(y) OVER (ROWS 2 PRECEDING) AS y FROM ({q} OFFSET 0) s",
    "SELECT id, kind, y FROM (SELECT *, row_number() OVER (ROWS 1 PRECEDING) AS r"
    " FROM ({q} OFFSET 0) s) s WHERE r < {n}",
    "SELECT generate_series(id, id + 2) AS id, kind, y FROM ({q} OFFSET 0) s",
    "SELECT kind AS id, kind, sum(y) AS y FROM ({q} OFFSET 0) s GROUP BY kind",
    "WITH c AS MATERIALIZED ({q}) TABLE c",
    "WITH c AS ({q}) SELECT * FROM ((TABLE c LIMIT 20) UNION ALL (TABLE c LIMIT {n})) s",
    "SELECT 0 AS id, 0 AS kind, (ARRAY(SELECT y FROM ({q}) s))[9] AS y",
    f"SELECT id, kind, norm(linear(tensor_full('{{{{8}}}}', y), {W})) AS y FROM ({{q}} OFFSET 0) s",
]
FIRST_ROW = """
    CREATE FUNCTION first_row() RETURNS text LANGUAGE plpgsql AS $q$
    DECLARE one record; BEGIN SELECT * INTO one FROM ({q}) s; RETURN one; END $q$;
    SELECT first_row()"""
STATEMENTS = [
    "{q}",
    "{q}",
    FIRST_ROW,
    "SELECT first_rows($q${q}$q$, {n})",
    "CREATE TABLE made AS {q}; TABLE made",
    "UPDATE target SET y = s.y FROM ({q}) s WHERE s.id = target.id RETURNING target.*",
    "WITH d AS (DELETE FROM target WHERE id IN (SELECT id FROM ({q}) s WHERE y > 2) RETURNING id)"
    " TABLE d LIMIT {n}",
]
METHODS = ["hashjoin", "mergejoin", "nestloop", "hashagg", "seqscan", "sort", "material"]


@pytest.fixture(scope="module", params=["system", 18])
def versioned(request):
    with Server(installation=Installation.of(request.param)) as own, own.database() as db:
        db.execute(TABLES)
        db.execute("SET jit = off")
        yield db


@pytest.fixture
def db(versioned):
    with versioned.transaction(force_rollback=True):
        yield versioned


def result(db, statement, batching):
    """The rows of the last command in their order, or None if it fails on a row."""
    db.execute(f"SET tensor.batching = {batching}")
    try:
        with db.transaction(force_rollback=True):
            cursor = db.execute(statement, prepare=False)
            while cursor.nextset():
                pass
            return cursor.fetchall()
    except (psycopg.DataError, psycopg.errors.SyntaxError) as error:
        assert error.diag.statement_position is None
        assert error.sqlstate != "42601" or "tsquery" in error.diag.message_primary
        return None


def random_statement(generator):
    def fill(template, **parts):
        return template.format(n=generator.randint(9, 300), **parts)

    query = fill(
        generator.choice(SOURCES), call=generator.choice(CALLS), filter=generator.choice(FILTERS)
    )
    for _ in range(generator.randint(0, 2)):
        query = fill(generator.choice(SHAPES), q=f"SELECT * FROM ({query}) s")
    if generator.random() < 0.4:
        query = fill(SHAPES[0], q=query)
    return fill(generator.choice(STATEMENTS), q=query)


@pytest.mark.parametrize(
    ("seed", "count"), [(1, 500), pytest.param(2, 3000, marks=pytest.mark.slow)]
)
def test_random_statements_give_the_same_rows_or_both_fail(db, seed, count):
    generator = random.Random(seed)
    batched = failed = stopped_short = 0
    for number in range(count):
        if number % 25 == 0:
            bad_rows = [generator.choice([0, generator.randint(2, ROWS)]) for _ in range(3)]
            db.execute(f"CALL fill{tuple(bad_rows)}; ANALYZE t, parts, target")
        statement = random_statement(generator)
        disabled = generator.sample(METHODS, generator.randint(0, 3))
        with db.transaction(force_rollback=True):
            for method in disabled:
                db.execute(f"SET enable_{method} = off")
            expected = result(db, statement, "off")
            before = counters(db)["batched_rows"]
            assert result(db, statement, "on") == expected, (statement, disabled, bad_rows)
            was_batched = counters(db)["batched_rows"] > before
        batched += was_batched
        failed += expected is None
        stopped_short += was_batched and expected is not None and any(bad_rows)
    assert batched > count / 3 and failed > count / 8 and stopped_short > count / 30


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("disabled", ["", "hashjoin nestloop hashagg", "mergejoin nestloop sort"])
def test_no_shape_reads_one_row_more_than_it_does_unbatched(db, shape, disabled):
    """Finds the first bad row that the unbatched plan does not reach, if there is one."""
    for method in disabled.split():
        db.execute(f"SET enable_{method} = off")
    failing = f"SELECT id, kind, {CALLS[0]} AS y FROM t WHERE 1 / (id - {{bad}}) < 2 ORDER BY id"
    for limit in ("", " LIMIT 45"):
        statement = f"SELECT * FROM ({shape.format(q=failing, n=70)}) s{limit}"
        reached, unreached = 0, ROWS + 1
        while unreached - reached > 1:
            bad = ROWS if unreached > ROWS else (reached + unreached) // 2
            if result(db, statement.replace("{bad}", str(bad)), "off") is None:
                reached = bad
            else:
                unreached = bad
        statement = statement.replace("{bad}", str(unreached))
        assert result(db, statement, "on") == result(db, statement, "off") is not None


def test_an_aggregate_that_is_stopped_does_not_evaluate_the_next_group(db):
    db.execute("CALL fill(20, 0, 0); SET enable_hashagg = off")
    query = f"SELECT sum({CALLS[0]}) FROM t GROUP BY kind"
    assert "Tensor Batch" in plan(db, query)
    statement = FIRST_ROW.format(q=query)
    assert result(db, statement, "on") == result(db, statement, "off") is not None


@pytest.mark.parametrize(
    "source",
    [
        "t",
        "t ORDER BY id",
        "parts",
        "t WHERE argmax(linear(v, {W})) < 9",
        "(SELECT * FROM t LIMIT 300) s",
        "(SELECT * FROM ONLY part_0 UNION ALL SELECT * FROM ONLY part_1) s",
    ],
)
def test_where_current_of_finds_the_row_of_a_portal(db, source):
    """A loop in PL/pgSQL fetches 10 rows from its portal, and then 50 at a time."""
    table = "parts" if "part" in source else "t"
    query = f"SELECT id, {CALLS[0]} FROM {source.format(W=W)}"
    db.execute("""
        CREATE FUNCTION current_ids(query text, name text) RETURNS SETOF int[]
        LANGUAGE plpgsql AS $$
        DECLARE r record; seen int := 0; found_id int;
        BEGIN
            FOR r IN EXECUTE query LOOP
                seen := seen + 1;
                CONTINUE WHEN seen NOT IN (10, 60, 110, 160);
                EXECUTE format('UPDATE %s SET word = word WHERE CURRENT OF %I RETURNING id', name,
                    (SELECT c.name FROM pg_cursors c WHERE statement = query)) INTO found_id;
                RETURN NEXT ARRAY[r.id, found_id];
            END LOOP;
        END $$""")
    before = counters(db)["batched_rows"]
    pairs = [pair for (pair,) in db.execute("SELECT current_ids(%s, %s)", [query, table])]
    assert len(pairs) == 4 and all(fetched == updated for fetched, updated in pairs)
    assert counters(db)["batched_rows"] > before or "UNION" in source


@pytest.mark.parametrize("command", ["CREATE TABLE", "CREATE MATERIALIZED VIEW"])
def test_a_parallel_plan_with_a_filter_that_can_fail_may_fill_a_table(db, command):
    db.execute("SET min_parallel_table_scan_size = 0; SET parallel_setup_cost = 0")
    query = f"SELECT max(linear(v, {W})) AS y FROM t WHERE id + 1 > 0"
    assert "Tensor Batch" in plan(db, query).partition("Gather")[2]
    db.execute(f"{command} made AS {query}")
    db.execute("SET tensor.batching = off")
    assert value(db, f"SELECT y = ({query}) FROM made")


def test_an_error_in_a_parallel_plan_arrives_as_itself(db):
    db.execute("CALL fill(0, 390, 0)")
    db.execute("SET min_parallel_table_scan_size = 0; SET parallel_setup_cost = 0")
    query = f"SELECT max(linear(v * (1 / divisor), {W})) FROM t"
    assert "Tensor Batch" in plan(db, query).partition("Gather")[2]
    for leader in ("on", "off") * 5:
        db.execute(f"SET parallel_leader_participation = {leader}")
        with pytest.raises(psycopg.errors.DivisionByZero), db.transaction():
            db.execute(query)
