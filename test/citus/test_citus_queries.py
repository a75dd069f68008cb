"""Expressions and aggregates run on a table's shards, and give one server's answers."""

import pytest

from harness.queries import value

LAYER = "relu(linear(v, w))"
ON_SHARDS = [
    "sum(v)",
    "avg(v)",
    "stddev(v)",
    "max(v)",
    "weighted_avg(v, id)",
    "count_nan(v)",
    "covariance(v)",
    "correlation(v)",
    "tensor_scatter_agg(mod(id, 5), id, '{5}')",
    "(nearest_neighbors(v, id, '[[1,2,3,4],[4,3,2,1]]', 5)).ids",
]


@pytest.fixture(scope="module")
def db(citus):
    citus.coordinator.execute("""
        CREATE TABLE alone AS
        SELECT id, tensor_randn('{4}', id, 'float32')::tensor(float32, 4) AS v
        FROM generate_series(1, 12000) id;
        CREATE TABLE spread AS TABLE alone;
        CREATE TABLE model AS SELECT tensor_randn('{3,4}', 0, 'float32') AS w;
        SELECT create_distributed_table('spread', 'id'), create_reference_table('model');
        ANALYZE""")
    citus.coordinator.execute("""
        CREATE FUNCTION batched_rows(int) RETURNS int[] LANGUAGE plpgsql AS $$ BEGIN
        RETURN (SELECT ARRAY[pg_backend_pid(), value::int] FROM tensor_stats()
                WHERE name = 'batched_rows'); END $$""")
    return citus.coordinator


def shard_plan(db, query):
    """A worker makes it on a new connection or a used one, as Citus chooses."""
    lines = db.execute(f"EXPLAIN (VERBOSE, COSTS OFF) {query}")
    return "\n".join(line for (line,) in lines).partition("->  Task")[2]


def batched_on_workers(db):
    query = "SELECT DISTINCT batched_rows(id) FROM spread WHERE id < 50"
    return sum(count for ((_, count),) in db.execute(query))


@pytest.mark.parametrize("aggregate", ON_SHARDS)
def test_an_aggregate_runs_on_the_shards(db, aggregate):
    query = f"SELECT {aggregate} FROM {{}}".replace("{5}", "{{5}}")
    assert "worker_partial_agg" in shard_plan(db, query.format("spread"))
    spread = value(db, query.format("spread"))
    assert value(db, f"SELECT allclose(%s::tensor, ({query.format('alone')}))", spread)


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT id, {LAYER}::text FROM {{}}, model ORDER BY id",
        f"SELECT max({LAYER})::text FROM {{}}, model",
        "SELECT id, relu(linear(v, (SELECT w FROM model)))::text FROM {} ORDER BY id",
    ],
)
def test_a_shard_query_is_fused_and_batched(citus, db, query):
    with citus.servers[0].connect() as fresh:
        for _ in ("first statement", "second statement"):
            report = shard_plan(fresh, query.format("spread"))
            assert "tensor_fused" in report and "Tensor Batch" in report, report
    # Citus keeps one connection to each worker, and then runs every task on it.
    db.execute("SET citus.max_adaptive_executor_pool_size = 1")
    before = batched_on_workers(db)
    rows = db.execute(query.format("spread")).fetchall()
    assert batched_on_workers(db) - before > 11900
    assert rows == db.execute(query.format("alone")).fetchall()


def test_each_shard_searches_its_own_index(db):
    db.execute("CREATE INDEX ON spread USING tensor_flat (v)")
    db.execute("ANALYZE spread")
    query = "SELECT id, v <=> '[1,2,3,4]' FROM {} WHERE id > 9 ORDER BY 2 LIMIT 5"
    assert "Tensor Search" in shard_plan(db, query.format("spread"))
    assert db.execute(query.format("spread")).fetchall() == (
        db.execute(query.format("alone")).fetchall()
    )
