"""Models are fitted on a distributed table, and applied on its shards."""

import pytest

from harness.queries import value

FITS = {
    """fit_ridge(x, y, '{"alpha": 30}')""": "weights",
    "fit_ridge(x, y)": "bias",
    """fit_pca(x, 2, '{"whiten": true}')""": "components",
    """fit_logistic(x, y > 0, '{"tol": 1e-12}')""": "weights",
    "fit_kmeans(x, 3 ORDER BY id)": "centers",
    "fit_encoder(t)": "scale",
}


@pytest.fixture(scope="module")
def db(citus):
    citus.coordinator.execute("""
        CREATE TABLE local_samples AS
        SELECT id, x, x[0]::float8 + sin(id) AS y, 'w' || id % 3 AS word
        FROM generate_series(1, 2000) id, tensor_randn('{4}', id) x;
        CREATE TABLE samples AS TABLE local_samples;
        CREATE TABLE fitted AS SELECT fit_ridge(x, y) AS m, fit_encoder(t) AS e FROM samples t;
        SELECT create_distributed_table('samples', 'id'), create_reference_table('fitted');
        ANALYZE""")
    return citus.coordinator


def shard_plan(db, query):
    lines = db.execute(f"EXPLAIN (VERBOSE, COSTS OFF) {query}")
    return "\n".join(line for (line,) in lines).partition("->  Task")[2]


@pytest.mark.parametrize(("call", "parameter"), FITS.items())
def test_a_fit_gives_one_servers_model(db, call, parameter):
    query = f"SELECT model_parameter({call}, '{parameter}') FROM"
    on_shards = "worker_partial_agg" in shard_plan(db, f"{query} samples t")
    assert on_shards == call.startswith(("fit_ridge", "fit_pca"))
    spread = value(db, f"{query} samples t")
    assert value(db, f"SELECT allclose(%s::tensor, ({query} local_samples t))", spread)


def test_a_model_is_applied_on_the_shards(db):
    query = "SELECT sum(predict(m, x) + norm(encode_row(e, t))) FROM fitted, {} t"
    assert "predict" in shard_plan(db, query.format("samples"))
    expected = value(db, query.format("local_samples"))
    assert value(db, query.format("samples")) == pytest.approx(expected)
