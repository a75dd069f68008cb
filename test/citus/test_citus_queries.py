"""Expressions and aggregates on a distributed table run on its shards, with one server's answers."""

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
    "tensor_scatter_agg(id % 5, id, '{5}')",
    "(nearest_neighbors(v, id, '[[1,2,3,4],[4,3,2,1]]', 5)).ids",
]


@pytest.fixture(scope="module")
def db(citus):
    citus.coordinator.execute("""
        CREATE TABLE alone AS
        SELECT id, tensor_randn('{4}', id, 'float32')::tensor(float32, 4) AS v
        FROM generate_series(1, 2000) id;
        CREATE TABLE spread AS TABLE alone;
        CREATE TABLE model AS SELECT tensor_randn('{3,4}', 0, 'float32') AS w;
        SELECT create_distributed_table('spread', 'id'), create_reference_table('model');
        ANALYZE""")
    return citus.coordinator


def shard_plan(db, query):
    """A worker makes it on a new connection or a used one, as Citus chooses."""
    lines = db.execute(f"EXPLAIN (VERBOSE, COSTS OFF) {query}")
    return "\n".join(line for (line,) in lines).partition("->  Task")[2]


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
    assert db.execute(query.format("spread")).fetchall() == (
        db.execute(query.format("alone")).fetchall()
    )
