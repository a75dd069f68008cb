"""Only a call in a select list or an aggregate, whose result no condition reads, uses the GPU."""

import contextlib

import pytest

from harness.queries import counters, value

# The stand-in, like a GPU, sums these in another order than the CPU does.
WEIGHTS = "reshape(tensor_linspace(-1, 1, 120, 'float32'), '{3,40}')"
F = f"linear(v, {WEIGHTS})"
NUMBER = f"reduce_max({F})"

SCHEMA = f"""
    CREATE TABLE items AS SELECT i, tensor_randn('{{40}}', i, 'float32') AS v
    FROM generate_series(1, 30) i;
    CREATE TABLE known AS SELECT i, v, {F} AS y FROM items;
    CREATE UNIQUE INDEX ON known (y);
    CREATE TABLE plain (i int PRIMARY KEY CHECK (i > 0), v tensor, y tensor NOT NULL);
    INSERT INTO plain TABLE known;
    CREATE TABLE indexed AS TABLE items;
    CREATE INDEX ON indexed ({F}) WHERE {NUMBER} > -99;
    CREATE INDEX ON indexed USING tensor_flat ({F});
    CREATE TABLE generated (i int, v tensor, y tensor GENERATED ALWAYS AS ({F}) STORED);
    CREATE TABLE checked (i int, v tensor, y tensor CHECK (y = {F}));
    INSERT INTO checked TABLE known;
    CREATE TABLE referring (y tensor REFERENCES known (y));
    CREATE TABLE parted (i int, v tensor) PARTITION BY RANGE (({NUMBER}));
    CREATE TABLE part PARTITION OF parted FOR VALUES FROM (-99) TO (99);
    CREATE TABLE by_column (y tensor) PARTITION BY HASH (y);
    CREATE TABLE by_column_0 PARTITION OF by_column FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    CREATE DOMAIN nonzero AS tensor CHECK (size(VALUE) > 0);
    CREATE MATERIALIZED VIEW kept AS SELECT {F} FROM items;
    CREATE FUNCTION in_plpgsql(v tensor) RETURNS tensor IMMUTABLE LANGUAGE plpgsql
        AS $$ BEGIN RETURN {F}; END $$;
    CREATE FUNCTION in_sql(v tensor) RETURNS tensor IMMUTABLE LANGUAGE sql
        AS $$ SELECT {F} FROM generate_series(1, 1) $$;
    CREATE FUNCTION in_loop() RETURNS tensor IMMUTABLE LANGUAGE plpgsql
        AS $$ DECLARE y tensor;
        BEGIN FOR y IN SELECT {F} FROM items LOOP END LOOP; RETURN y; END $$;
    CREATE FUNCTION find(wanted tensor) RETURNS int STABLE LANGUAGE sql
        AS $$ SELECT i FROM known WHERE y = wanted $$;
    ANALYZE"""

OFFLOADED = [
    f"SELECT {F} FROM items",
    "SELECT v * 2 FROM items",
    f"SELECT ({F})[0]::float8 > 0 FROM items",
    f"SELECT {F} FROM items WHERE i > 3 ORDER BY i DESC LIMIT 5",
    f"SELECT CASE WHEN i > 3 THEN {F} END FROM items",
    f"SELECT i % 2, avg({F}) FROM items GROUP BY 1 HAVING count(*) > 1",
    f"SELECT {F}, rank() OVER (ORDER BY i) FROM items",
    f"SELECT q.y FROM (SELECT i, {F} AS y FROM items OFFSET 0) q JOIN known USING (i)",
    f"WITH q AS MATERIALIZED (SELECT i, {F} AS y FROM items) SELECT y FROM q WHERE i > 3",
    f"SELECT {F} FROM items UNION ALL SELECT y FROM known",
    f"SELECT (SELECT avg({F}) FROM items)",
    f"SELECT (SELECT {F} FROM items WHERE i = known.i) FROM known",
    "SELECT matmul((SELECT '[[1.0]]'::tensor), '[[2.0]]')",
    "SELECT fit_kmeans(v, 2) FROM items",
    """SELECT * FROM neighbor_rows((SELECT nearest_neighbors(v, i, tensor_ones('{9,40}'), 2)
        FROM items)) WHERE rank = 0""",
    f"PREPARE p AS SELECT {F} FROM items; EXECUTE p; DEALLOCATE p",
    f"DECLARE c CURSOR FOR SELECT {F} FROM items; FETCH ALL c",
    f"CREATE TABLE new AS SELECT {F} FROM items",
    f"UPDATE plain SET y = {F}",
    f"INSERT INTO plain SELECT i, v, {F} FROM items ON CONFLICT (i) DO UPDATE SET y = excluded.y",
    f"DO $$ BEGIN UPDATE plain SET y = {F}; END $$",
    f"DO $$ BEGIN CREATE TABLE new AS SELECT {F} FROM items; END $$",
    "DO $$ BEGIN REFRESH MATERIALIZED VIEW kept; END $$",
]
# Each counts all 30 rows only if it gets the CPU's bits.
CONDITIONS = [
    f"SELECT count(*) FROM known WHERE y = {F}",
    f"SELECT count(*) FROM (SELECT {F} AS x FROM items OFFSET 0) q JOIN known ON x = y",
    f"SELECT count(*) FROM (SELECT {F} AS x, y FROM known OFFSET 0) q WHERE x = y",
    f"SELECT count(*) FROM (SELECT {F} AS x, y FROM known OFFSET 0) q WHERE q = (y, y)",
    f"WITH q AS MATERIALIZED (SELECT {F} AS x, y FROM known) SELECT count(*) FROM q WHERE x = y",
    f"""WITH q AS MATERIALIZED (SELECT {F} AS x, y FROM known), r AS MATERIALIZED (TABLE q)
        SELECT count(*), count(q.x) FROM q JOIN r ON r.x = q.y""",
    f"SELECT count(*) FROM known WHERE y IN (SELECT {F} FROM items)",
    f"SELECT count(*) FROM known WHERE y = ANY (ARRAY(SELECT {F} FROM items))",
    f"SELECT count(*) FROM known k WHERE y = (SELECT {F} FROM items WHERE i = k.i)",
    f"SELECT 30 * count(*) FROM known WHERE y = (SELECT {F} FROM items WHERE i = 7)",
    f"""SELECT count(*) FROM (SELECT {F} AS x FROM items OFFSET 0) q,
        LATERAL (SELECT FROM known WHERE y = x OFFSET 0) k""",
    f"SELECT count((SELECT i FROM known WHERE y = x)) FROM (SELECT {F} AS x FROM items OFFSET 0) q",
    f"SELECT count(*) FILTER (WHERE y = {F}) FROM known",
    f"SELECT count(CASE WHEN y = {F} THEN 1 END) FROM known",
    f"SELECT count(CASE {F} WHEN y THEN 1 END) FROM known",
    f"SELECT count(find({F})) FROM items",
    f"SELECT count(*) FROM (SELECT {F} FROM items UNION SELECT y FROM known) q",
    f"SELECT count(*) FROM (SELECT {F} FROM items INTERSECT SELECT y FROM known) q",
    f"SELECT count(DISTINCT x) FROM (SELECT {F} AS x FROM items UNION ALL SELECT y FROM known) q",
    f"""SELECT count(s) FROM (SELECT sum({F}) AS s FROM known GROUP BY i, y
        HAVING sum({F}) = sum(y)) q""",
]
NOT_OFFLOADED = [
    "INSERT INTO indexed TABLE items; REINDEX TABLE indexed; ANALYZE indexed",
    f"CREATE INDEX ON items ({F})",
    "INSERT INTO generated TABLE items",
    "INSERT INTO checked TABLE known",
    f"INSERT INTO checked SELECT i, v, {F} FROM items",
    f"UPDATE checked SET i = i, y = {F}",
    f"INSERT INTO referring SELECT {F} FROM items",
    f"INSERT INTO known SELECT i, v, {F} FROM items ON CONFLICT DO NOTHING",
    f"INSERT INTO by_column SELECT {F} FROM items",
    "INSERT INTO parted TABLE items",
    f"ALTER TABLE known ADD CHECK (y = {F})",
    f"SELECT ({F})::nonzero FROM items",
    f"SELECT i FROM indexed ORDER BY {F} <-> (SELECT {F} FROM items WHERE i = 7) LIMIT 1",
    f"SELECT {NUMBER} FROM items ORDER BY 1",
    f"SELECT count(*) FROM items GROUP BY argmax({F})",
    f"SELECT array_agg(i ORDER BY {NUMBER}) FROM items",
    f"SELECT avg({F}), CASE WHEN avg({F}) = '0' THEN 1 END FROM items",
    "SELECT i FROM known WHERE predict((SELECT fit_kmeans(v, 2) FROM items), v) = 0",
    "SELECT matmul('[[1.0]]', '[[2.0]]')",
    "SELECT in_plpgsql(v), in_sql(v) FROM items",
    "SELECT in_loop()",
]


@pytest.fixture(scope="module")
def dbname(device):
    with device.database() as db:
        db.execute(SCHEMA)
        yield db.info.dbname


@pytest.fixture(params=["", "SET tensor.fusion = off; SET tensor.batching = off", "LOAD 'tensor'"])
def offloads(request, device, dbname):
    """Runs statements on a new connection. Gives their offloads, and the first value if asked."""

    def run(statements, has_value=False):
        with contextlib.closing(device.connect(dbname, autocommit=False)) as db:
            db.execute(f"SET tensor.gpu = force; {request.param}; COMMIT")
            cursor = db.execute(statements)
            count = counters(db)["gpu_offloads"]
            return (count, cursor.fetchone()[0]) if has_value else count

    return run


def test_the_device_gives_other_bits(offloads):
    count, equal = offloads(f"SELECT sum((y = {F})::int) FROM known", has_value=True)
    assert count > 0
    assert equal < 30


def test_select_lists_and_aggregates_use_the_gpu(offloads):
    assert [statement for statement in OFFLOADED if offloads(statement) == 0] == []


def test_conditions_and_what_feeds_them_get_the_bits_of_the_cpu(offloads):
    assert [query for query in CONDITIONS if offloads(query, has_value=True) != (0, 30)] == []


def test_indexes_constraints_keys_constants_and_functions_stay_on_the_cpu(offloads):
    assert [statement for statement in NOT_OFFLOADED if offloads(statement) > 0] == []


@pytest.mark.parametrize("method", ["nestloop", "hashjoin", "mergejoin"])
def test_each_kind_of_join_compares_the_bits_of_the_cpu(device, dbname, method):
    with device.connect(dbname) as db:
        for other in {"nestloop", "hashjoin", "mergejoin"} - {method}:
            db.execute(f"SET enable_{other} = off")
        db.execute("SET tensor.gpu = force")
        assert value(db, CONDITIONS[1]) == 30


def test_a_prepared_statement_follows_the_setting(device, dbname):
    with device.connect(dbname) as db:
        for mode, is_offloaded in [("off", False), ("force", True), ("off", False)]:
            db.execute(f"SET tensor.gpu = {mode}")
            before = counters(db)["gpu_offloads"]
            for _ in range(7):
                db.execute(f"SELECT {F} FROM items WHERE i < %s", [9], prepare=True)
            assert (counters(db)["gpu_offloads"] > before) == is_offloaded
