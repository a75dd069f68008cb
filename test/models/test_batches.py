"""Rows share runs where they may, and a query cannot tell."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.queries import outcome, plan, value
from models import zoo
from models.zoo import add, column, stat

ROWS = np.random.default_rng(0).standard_normal((500, 2), np.float32)


def test_rows_share_runs_and_keep_their_order(db):
    add(db, "m", zoo.times(2))
    zoo.store_rows(db, ROWS)
    query = "SELECT onnx_predict('m', x) FROM items"
    assert "Tensor Batch" in plan(db, query)
    assert_array_equal(column(db, query), ROWS * 2)
    assert stat(db, "runs") < 12
    assert stat(db, "loads") == 2, "once to import it, and once to run it"


def test_rows_of_mixed_models_shapes_dtypes_and_nulls(db):
    add(db, "neg", zoo.model("g (float[N,K] x) => (float[N,K] y) { y = Neg(x) }"))
    add(db, "abs", zoo.model("g (float[N,K] x) => (float[N,K] y) { y = Abs(x) }"))
    db.execute("""
        CREATE TABLE t AS SELECT i, (ARRAY['neg', 'abs', 'neg', NULL])[i % 4 + 1] AS name,
            CASE WHEN i % 11 > 0 THEN astype(tensor_zeros(CASE WHEN i % 50 = 0 THEN '{2,2}'
                ELSE ARRAY[i % 3] END) - i, (ARRAY['int16', 'float64'])[i / 7 % 2 + 1]) END AS x
        FROM generate_series(1, 3000) i""")
    ours = column(db, "SELECT onnx_predict(name, x)::text FROM t")
    assert stat(db, "runs") < 200
    wanted = "astype(CASE name WHEN 'neg' THEN -x WHEN 'abs' THEN abs(x) END, 'float32')::text"
    assert ours == column(db, f"SELECT {wanted} FROM t")


def test_toasted_inputs_with_little_memory(db):
    add(db, "m", zoo.model("g (float[N,K] x) => (float[N,K] y) { y = Neg(x) }"))
    rows = np.random.default_rng(1).standard_normal((300, 3000), np.float32)
    zoo.store_rows(db, rows)
    for memory in ("64kB", "256kB", "64MB"):
        db.execute(f"SET work_mem = '{memory}'")
        assert_array_equal(column(db, "SELECT onnx_predict('m', x) FROM items"), -rows)


@pytest.mark.parametrize(
    ("name", "x", "sqlstate"),
    [("m", "7", "22000"), ("m", "0.5", "22000"), ("m", "[[1]]", "22000"), ("none", "1", "42704")],
)
def test_a_bad_row_fails_only_when_it_is_due(db, name, x, sqlstate):
    add(db, "m", zoo.LOOKUP)
    db.execute("CREATE TABLE t (name text, x tensor)")
    db.execute("INSERT INTO t SELECT 'm', (i % 3)::text::tensor FROM generate_series(0, 59) i")
    db.execute("INSERT INTO t VALUES (%s, %s), ('m', '0')", [name, x])
    query = "SELECT onnx_predict(name, x)::float8 FROM t"
    assert "Tensor Batch" in plan(db, f"{query} LIMIT 60")
    assert column(db, f"{query} LIMIT 60") == [10, 20, 30] * 20
    assert outcome(db, f"{query} LIMIT 61") == sqlstate


def test_a_model_can_be_kept_out_of_batches(db):
    add(db, "m", zoo.times(2), batchable=False)
    zoo.store_rows(db, ROWS)
    assert_array_equal(column(db, "SELECT onnx_predict('m', x) FROM items"), ROWS * 2)
    assert stat(db, "runs") == len(ROWS)


def test_a_batch_stops_at_a_timeout(db):
    """Any row takes a few milliseconds, and so a run on all the rows that fit takes seconds."""
    graph = """g (float[N,1] x) => (float[N,1] y) <int64[3] s = {1, 300, 300}, int64[1] a = {2}> {
        u = Unsqueeze(x, a) m0 = Expand(u, s) %s
        r = ReduceMax<keepdims = 0>(m40, a)
        one = Constant<value_ints = [1]>() y = ReduceMax(r, one) }"""
    add(db, "m", zoo.model(graph % " ".join(f"m{i + 1} = MatMul(m{i}, m0)" for i in range(40))))
    assert value(db, "SELECT batchable FROM onnx_models")
    db.execute("SET statement_timeout = '300ms'")
    query = "SELECT onnx_predict('m', tensor_features(i)) FROM generate_series(1, 100000) i"
    assert outcome(db, query) == "57014"


def test_an_output_without_a_batch_axis_is_not_split_among_rows(db):
    graph = (
        "g (float[N,3] x) => (float[3] y) <int64[1] a = {0}> { y = ReduceSum<keepdims=0>(x, a) }"
    )
    add(db, "m", zoo.model(graph))
    rows = np.arange(60, dtype=np.float32).reshape(20, 3)
    zoo.store_rows(db, rows)
    assert_array_equal(column(db, "SELECT onnx_predict('m', x) FROM items"), rows)


@pytest.mark.parametrize("batching", ["on", "off"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM items ORDER BY x <-> onnx_predict('m', '[1,2]') LIMIT 5",
        "SELECT id FROM items WHERE x <-> onnx_predict('m', (SELECT x FROM one)) < 1",
        "SELECT onnx_predict('m', one.x) <-> items.x FROM one, items",
        "SELECT onnx_predict('m', '[1,2]') UNION ALL SELECT onnx_predict('m', '[1,2]') FROM items",
        "UPDATE items SET x = x + onnx_predict('m', '[1,2]')",
    ],
)
def test_unchanging_arguments_run_once(db, query, batching):
    add(db, "m", zoo.times(2))
    zoo.store_rows(db, ROWS)
    db.execute(f"CREATE TABLE one AS SELECT '[1,2]'::tensor x; SET tensor.batching = {batching}")
    db.execute(query)
    assert stat(db, "runs") == 1


@pytest.mark.parametrize("batching", ["on", "off"])
def test_the_inner_rows_of_a_join_are_computed_once(db, batching):
    add(db, "m", zoo.times(2))
    zoo.store_rows(db, ROWS)
    db.execute(f"SET tensor.batching = {batching}")
    pairs = """SELECT onnx_predict('m', b.x)
        FROM generate_series(1, 40) a, LATERAL (SELECT a, x FROM items WHERE id < 7 OFFSET 0) b"""
    assert_array_equal(column(db, pairs), np.tile(ROWS[:7] * 2, (40, 1)))
    assert stat(db, "runs") <= (3 if batching == "on" else 7)


@pytest.mark.parametrize("batching", ["on", "off"])
@pytest.mark.parametrize("period", [1, 30, 500, 4500])
def test_repeats_are_right_however_few_can_be_remembered(db, batching, period):
    add(db, "m", zoo.times(2))
    db.execute(f"SET tensor.batching = {batching}; SET work_mem = '64kB'")
    query = f"""SELECT count(*) FROM generate_series(1, 9000) i,
        LATERAL (SELECT tensor_features(i * i % {period}, 1) AS x OFFSET 0) t
        WHERE onnx_predict('m', x) = x + x"""
    assert value(db, query) == 9000
