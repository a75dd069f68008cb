"""What is offloaded from SQL, and what it leaves on the device."""

import os
import re
from pathlib import Path

import psycopg
import pytest

from harness.gpu_double import CHOSEN_GPU
from harness.queries import counters, info, value

MB = 2**20


@pytest.fixture
def db(device):
    with device.database() as connection:
        connection.execute("SET tensor.gpu = force")
        yield connection


def test_the_stand_in_is_never_reported_as_a_gpu(db):
    assert ("not a GPU" in info(db, "gpu")) == (CHOSEN_GPU != "real")
    assert not info(db, "gpu").startswith("none")


def test_a_missing_device_is_named_and_another_can_be_chosen(db):
    db.execute("SET tensor.gpu_device = 99")
    assert "there is no device 99" in info(db, "gpu")
    db.execute("SET tensor.gpu_device = 0")
    assert value(db, "SELECT ((SELECT '[1,2]'::tensor) * 2)::text") == "[2,4]"


def test_an_input_larger_than_the_budget_runs_in_tiles(db):
    db.execute("SET tensor.gpu_memory = '4MB'")
    doubled = "(SELECT tensor_arange(0, 1000000)) * 2"
    assert value(db, f"SELECT {doubled} = tensor_arange(0, 2000000, 2)")
    counted = counters(db)
    assert (counted["gpu_offloads"], counted["gpu_bytes_out"]) == (1, 8_000_000)
    assert counted["gpu_bytes_in"] >= 8_000_000
    assert 0 < counted["gpu_bytes_held"] <= 4 * MB


def test_weights_stay_on_the_device_until_they_change(db):
    db.execute("CREATE TABLE model AS SELECT tensor_full('{100,500}', 2, 'float32') AS w")
    db.execute(
        "CREATE TABLE items AS SELECT i, tensor_full('{500}', i, 'float32') AS v "
        "FROM generate_series(1, 50) i"
    )
    query = "SELECT bool_and(item(linear(v, w), 7) = i * %s) FROM items, model"
    assert value(db, query, 1000)
    assert counters(db)["gpu_bytes_in"] < 3 * 200_000
    db.execute("UPDATE model SET w = w + 1")
    assert value(db, query, 1500)


def test_each_product_of_an_einsum_is_offloaded(db):
    db.execute("CREATE TABLE t AS SELECT astype(tensor_random('{3,40,40}', 1) * 9, 'int8') AS a")
    query = "SELECT einsum('bij,bjk,kl->bli', a, a, a[0])::text FROM t"
    before = counters(db)["gpu_offloads"]
    on_gpu = value(db, query)
    assert counters(db)["gpu_offloads"] == before + 2
    db.execute("SET tensor.gpu = off")
    assert on_gpu == value(db, query)


@pytest.mark.parametrize(
    "reduction",
    ["reduce_sum({})", "reduce_mean({}, 0)", "reduce_min({}, 1)", "reduce_max({}, -1)"],
)
def test_a_reduced_chain_brings_back_only_its_totals(db, reduction):
    db.execute("CREATE TABLE t AS SELECT reshape(tensor_arange(0, 150000), '{100,30,50}') AS a")
    query = f"SELECT {reduction.format('(a - 7) * 2')}::text FROM t"
    on_gpu = value(db, query)
    assert 0 < counters(db)["gpu_bytes_out"] < 150_000 * 8 / 10
    db.execute("SET tensor.gpu = off")
    assert on_gpu == value(db, query)


@pytest.mark.parametrize(
    ("expression", "sqlstate"),
    [
        ("(SELECT 'int8:[1,127]'::tensor) + 1", "22003"),
        ("astype((SELECT '[NaN]'::tensor), 'int32')", "22003"),
        ("floor_divide((SELECT '[1]'::tensor), 0)", "22012"),
        ("clip((SELECT '[1]'::tensor), '[0.5]'::tensor || '[0]', 3)", "22023"),
    ],
)
def test_errors_keep_their_sqlstate(db, expression, sqlstate):
    with pytest.raises(psycopg.Error) as caught:
        db.execute(f"SELECT {expression}")
    assert caught.value.sqlstate == sqlstate
    assert (counters(db)["gpu_offloads"], counters(db)["gpu_fallbacks"]) == (1, 0)


def test_a_cancel_leaks_no_device_memory(db):
    db.execute("CREATE TABLE t AS SELECT tensor_ones('{2000000}') AS a")
    db.execute("SELECT (SELECT '[1]'::tensor) + 1")
    held = counters(db)["gpu_bytes_held"]
    for _ in range(3):
        db.execute("SET statement_timeout = '100ms'")
        with pytest.raises(psycopg.errors.QueryCanceled):
            db.execute("SELECT count(exp(sin(a) + i)) FROM t, generate_series(1, 100000) i")
        db.execute("RESET statement_timeout")
    # What was kept of the repeated operand is still accounted for, and yields to the budget.
    db.execute("SET tensor.gpu_memory = '48MB'")
    db.execute("SELECT (SELECT '[1]'::tensor) + 1")
    assert held <= counters(db)["gpu_bytes_held"] <= 48 * MB
    assert value(db, "SELECT reduce_sum(a * 2) FROM t") == 4_000_000


def test_auto_leaves_small_work_on_the_cpu_and_opens_nothing(db):
    db.execute("SET tensor.gpu = auto")
    db.execute("SELECT count(tensor_full('{384}', i) * 2) FROM generate_series(1, 1000) i")
    assert counters(db)["gpu_offloads"] == counters(db)["gpu_bytes_held"] == 0


def test_only_the_main_thread_takes_signals(db):
    db.execute("SELECT matmul((SELECT '[[1.0]]'::tensor), '[[2.0]]') + 1")
    pid = db.info.backend_pid
    for thread in os.listdir(f"/proc/{pid}/task"):
        status = Path(f"/proc/{pid}/task/{thread}/status").read_text()
        blocks_sigint = int(re.search(r"SigBlk:\s*(\w+)", status)[1], 16) & 2 != 0
        assert blocks_sigint == (int(thread) != pid)


@pytest.mark.parametrize("allowed", [False, True])
def test_workers_use_the_gpu_only_if_allowed(db, allowed):
    db.execute("CREATE TABLE t AS SELECT tensor_full('{3}', i) AS a FROM generate_series(1, 9) i")
    # With no such device, a worker that asks for it fails.
    db.execute(
        f"SET tensor.gpu_in_workers = {allowed}; SET tensor.gpu_device = 99;"
        "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;"
        "SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;"
        "SET max_parallel_workers_per_gather = 2; ALTER TABLE t SET (parallel_workers = 2)"
    )
    query = "SELECT sum((item(a * 2, 0) > 10)::int) FROM t"
    if allowed:
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState) as caught:
            db.execute(query)
        assert "parallel worker" in caught.value.diag.context
    else:
        assert value(db, query) == 4


def test_a_batch_leaves_weights_and_intermediate_values_on_the_device(db):
    db.execute("""
        CREATE TABLE network AS SELECT tensor_full('{600,8}', 2, 'float32') AS first,
            tensor_full('{2,600}', 0.5, 'float32') AS second;
        CREATE TABLE inputs AS
        SELECT i, tensor_full('{8}', i, 'float32') AS v FROM generate_series(-200, 199) i;
        ANALYZE;
    """)
    before = counters(db)
    output = "item(linear(relu(linear(v, first)), second), 1)"
    assert value(db, f"SELECT bool_and({output} = 4800 * greatest(i, 0)) FROM inputs, network")
    used = {name: count - before[name] for name, count in counters(db).items()}
    assert used["batched_rows"] == 399
    assert used["gpu_offloads"] < 15
    assert used["gpu_bytes_in"] + used["gpu_bytes_out"] < 400 * 600 * 4 / 5


def test_an_einsum_of_several_products_in_a_batch(db):
    db.execute("""
        CREATE TABLE factors AS SELECT tensor_full('{8,60}', 2, 'float32') AS first,
            tensor_full('{60,4}', 0.5, 'float32') AS second;
        CREATE TABLE inputs AS
        SELECT i, tensor_full('{8}', i, 'float32') AS v FROM generate_series(-50, 49) i;
        ANALYZE;
    """)
    before = counters(db)["batched_rows"]
    output = "item(relu(einsum('i,ij,jk->k', v * 2, first, second)) + 1, 1)"
    assert value(db, f"SELECT bool_and({output} = 960 * greatest(i, 0) + 1) FROM inputs, factors")
    assert counters(db)["batched_rows"] > before
