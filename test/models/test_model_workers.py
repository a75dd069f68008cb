"""Parallel workers run models, and make a call that is the same for every row once between them."""

import pytest

from harness.queries import outcome, plan, value
from models import zoo
from models.zoo import add, column, stat

# No two runs give the same answer, so the answers count the runs.
RANDOM = zoo.model("g (float[N,K] x) => (float[N,K] y) { y = RandomUniformLike(x) }")
# Keeps a process busy on its first rows, so that every process gets some.
SLOWLY = "(i % 500 > 1 OR pg_sleep(0.02)::text = '')"


@pytest.fixture
def db(db):
    db.execute("""
        CREATE TABLE t AS SELECT i, tensor_features(i, 0) x FROM generate_series(1, 5000) i;
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
        SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2;
        CREATE FUNCTION process() RETURNS int PARALLEL SAFE
            LANGUAGE internal AS 'pg_backend_pid'""")
    return db


def test_workers_run_models(db):
    add(db, "m", zoo.times(2))
    db.execute("SET parallel_leader_participation = off")
    query = "SELECT sum((onnx_predict('m', x))[0]::int) FROM t"
    assert "Gather" in plan(db, query)
    assert value(db, query) == 5000 * 5001
    assert stat(db, "runs") == 0


def answers(db, call, *parameters):
    """Those of each process."""
    query = f"SELECT process(), md5({call}::text) FROM t WHERE {SLOWLY}"
    rows = set(db.execute(query.replace(" % ", " %% "), parameters))
    assert len(rows) == len(dict(rows)) > 1
    return set(dict(rows).values())


@pytest.mark.parametrize(
    "plans", ["force_custom_plan", pytest.param("force_generic_plan", marks=pytest.mark.slow)]
)
def test_a_call_that_reads_no_row_runs_once(db, plans):
    add(db, "m", RANDOM)
    db.execute(f"SET plan_cache_mode = {plans}")
    db.prepare_threshold = 0
    first = answers(db, "onnx_predict('m', %s::tensor)", "[1,2]")
    second = answers(db, "onnx_predict('m', (SELECT x FROM t LIMIT 1))")
    assert len(first) == len(second) == 1 and first != second


def test_a_large_result_is_shared_too(db):
    add(db, "m", RANDOM)
    db.execute("DELETE FROM t WHERE i % 500 > 1")
    assert len(answers(db, "reduce_sum(onnx_predict('m', tensor_zeros('{100000}')))")) == 1


def test_a_call_that_reads_the_row_runs_in_each_process(db):
    add(db, "m", RANDOM)
    assert len(answers(db, "onnx_predict('m', abs(x * 0))")) > 1


def test_many_calls_keep_their_own_results(db):
    add(db, "2", zoo.times(2))
    add(db, "3", zoo.times(3))
    calls = [f"(onnx_predict('{k}', '[{i},0]'))[0]::int" for k in (2, 3) for i in range(40)]
    query = f"SELECT ARRAY[{', '.join(calls)}] FROM t WHERE {SLOWLY} AND i % 500 < 3"
    assert "Gather" in plan(db, query)
    assert column(db, query) == [[k * i for k in (2, 3) for i in range(40)]] * 30


def test_a_call_that_no_row_needs_is_not_made(db):
    add(db, "m", zoo.LOOKUP)
    for call in ("onnx_predict('m', '7')", "onnx_predict('missing', '1')"):
        query = f"SELECT i FROM t WHERE i < %d ORDER BY x[0] <-> {call} LIMIT 3"
        assert "Gather" in plan(db, query % 0)
        assert outcome(db, query % 0) == []
        assert outcome(db, query % 9000) == ("22000" if "7" in call else "42704")
    assert value(db, "SHOW tensor_onnx.parallel_segment") == "0"
    assert outcome(db, "SET tensor_onnx.parallel_segment = 1") == "22023"


def test_processes_that_wait_for_a_result_stop_at_a_timeout(db):
    add(db, "counter", zoo.COUNTER)
    db.execute("SET statement_timeout = '300ms'")
    assert outcome(db, "SELECT onnx_predict('counter', '1000000000000') + x FROM t") == "57014"
    db.execute("RESET statement_timeout")
    assert value(db, "SELECT max(onnx_predict('counter', '5')::int + i) FROM t") == 5005


@pytest.mark.parametrize(
    "plans", ["force_custom_plan", pytest.param("force_generic_plan", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("is_indexed", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_search_embeds_its_question_once(db, plans, is_indexed):
    zoo.add_minilm(db)
    db.execute(f"""SET plan_cache_mode = {plans};
        CREATE TABLE notes AS SELECT i, tensor_random('{{384}}', i, 'float32') - 0.5 AS v
        FROM generate_series(1, 3000) i;
        INSERT INTO notes VALUES (0, onnx_embed('minilm', 'a kitten on a rug'))""")
    if is_indexed:
        db.execute("RESET parallel_setup_cost; CREATE INDEX flat ON notes USING tensor_flat (v)")
    db.execute("""ANALYZE notes; PREPARE search (text) AS
        SELECT i FROM notes ORDER BY v <=> onnx_embed('minilm', $1) LIMIT 10""")
    before = stat(db, "runs")
    shown = plan(db, "EXECUTE search('the cat sat on the mat')")
    assert ("flat" if is_indexed else "Gather") in shown
    assert column(db, "EXECUTE search('the cat sat on the mat')")[0] == 0
    # In a parallel scan, a worker may be the one.
    assert stat(db, "runs") - before in ([1] if is_indexed else [0, 1])
