"""What the operand cache holds, for how long, and for whom."""

import pytest

from harness.queries import counters, process_status, value

MODEL = """
    CREATE TABLE model AS SELECT tensor_randn('{16,300}', 1, 'float32') AS weight;
    CREATE TABLE rows AS
    SELECT id, tensor_randn('{300}', id, 'float32') AS v FROM generate_series(1, 100) id;
"""
CACHED_BYTES = """
    SELECT coalesce(sum(total_bytes), 0) FROM pg_backend_memory_contexts
    WHERE name = 'tensor operand'
"""


def test_values_and_their_conversions_share_one_limit(server, db):
    """Eight sets of weights take 32 MB, and 64 MB more as float32."""
    columns = ", ".join(f"tensor_ones('{{1000,2000}}', 'float16') * {i} AS w{i}" for i in range(8))
    db.execute(f"CREATE TABLE layers AS SELECT {columns}")
    sums = ", ".join(f"max(item(linear(tensor_full('{{2000}}', i), w{i}), 0))" for i in range(8))
    query = f"SELECT {sums} FROM layers, generate_series(-3, 1) i"
    growth = {}
    for limit in ("0", "40MB", "1GB"):
        with server.connect(db.info.dbname) as fresh:
            fresh.execute(f"SET tensor.operand_cache = '{limit}'")
            fresh.execute("SELECT norm('[1]')")
            before = process_status(fresh, "VmHWM")
            assert fresh.execute(query).fetchone() == tuple(2000 * i for i in range(8))
            growth[limit] = (process_status(fresh, "VmHWM") - before) / 1024
    assert growth["40MB"] < growth["0"] + 48
    assert growth["1GB"] > growth["0"] + 80


@pytest.mark.parametrize(
    "body",
    [
        "LANGUAGE sql AS 'SELECT linear(x, weight) FROM model'",
        "LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT linear(x, weight) FROM model); END'",
        "LANGUAGE plpgsql AS 'BEGIN RETURN linear(x, (SELECT weight FROM model)); END'",
        """LANGUAGE plpgsql AS 'DECLARE w tensor;
            BEGIN SELECT weight INTO w FROM model; RETURN linear(x, w); END'""",
    ],
)
@pytest.mark.parametrize("volatility", ["STABLE", "VOLATILE"])
def test_weights_that_a_function_reads_are_cached(db, body, volatility):
    db.execute(f"{MODEL} CREATE FUNCTION predict(x tensor) RETURNS tensor {volatility} {body}")
    expected = value(db, "SELECT sum(linear(v, weight)) FROM rows, model")
    hits = counters(db)["cache_hits"]
    assert value(db, "SELECT sum(predict(v)) FROM rows") == expected
    assert counters(db)["cache_hits"] - hits >= 97


def test_the_cache_is_empty_after_a_transaction(db):
    db.execute(MODEL)
    with db.transaction():
        db.execute("SELECT count(linear(v, weight)) FROM rows, model")
        assert value(db, CACHED_BYTES) > 16 * 300 * 4
    assert value(db, CACHED_BYTES) == 0


def test_a_scan_that_reads_each_value_twice_fills_nothing(db):
    db.execute("""
        CREATE TABLE wide AS SELECT tensor_randn('{3000}', id) AS v FROM generate_series(1, 100) id
    """)
    with db.transaction():
        db.execute("SELECT sum(norm(v)), sum(reduce_max(v)) FROM wide")
        assert value(db, CACHED_BYTES) < 2 * 3000 * 8
