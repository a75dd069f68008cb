"""The aggregates that keep their rows: work_mem, temporary files, cancels and progress."""

import threading
import time

import psycopg
import pytest

from fitting.tables import Fitted, slow, store, untidy
from harness.queries import cpu_seconds, outcome, plan, process_status, value

CALLS = ["fit_logistic(x, y > 0)", "fit_kmeans(x, 4)"]
TEMPORARY_FILES = "SELECT count(*) FROM pg_ls_tmpdir()"


def messages(db, query):
    heard = []

    def listen(notice):
        heard.append(notice.message_primary)

    db.add_notice_handler(listen)
    db.execute("SET client_min_messages = debug1; SET log_temp_files = 0")
    rows = db.execute(query).fetchall()
    db.remove_notice_handler(listen)
    return rows, heard


def spilled(heard):
    return [int(line.split()[-1]) for line in heard if line.startswith("temporary file")]


def noisy(db, rows):
    x, score = untidy("times", rows=rows)
    store(db, x, score + x[::-1, 2])


@pytest.mark.parametrize("call", CALLS)
def test_spilling_changes_no_bit_of_the_model(db, call):
    noisy(db, 20_000)
    query = f"SELECT {call}::text FROM samples"
    db.execute("SET work_mem = '64MB'")
    in_memory, heard = messages(db, query)
    assert spilled(heard) == []
    db.execute("SET work_mem = '64kB'")
    from_disk, heard = messages(db, query)
    assert from_disk == in_memory
    assert len(spilled(heard)) == 1 and spilled(heard)[0] > 20_000 * 60


OBJECTIVE = "(model_info(r)->'objective')::float8"


@pytest.mark.parametrize(
    ("call", "figure", "tolerance"),
    [
        (CALLS[0], OBJECTIVE, 1e-3),
        slow(CALLS[1], OBJECTIVE, 0.03),
        ("roc_auc(y > 0, x[2]::float8)", "r", 1e-12),
    ],
)
@pytest.mark.parametrize(
    ("form", "settings", "node"),
    [
        ("SELECT {} FROM samples GROUP BY id % 3", "enable_sort", "HashAggregate"),
        ("SELECT {} FROM samples GROUP BY id / 2000", "enable_hashagg", "GroupAggregate"),
        ("SELECT {} FROM samples GROUP BY ROLLUP (id / 3000)", "enable_hashagg", "GroupAggregate"),
        ("SELECT {} OVER (ORDER BY id / 2000) FROM samples", "enable_hashagg", "WindowAgg"),
        (
            "SELECT (SELECT {} FROM samples WHERE id > i) FROM generate_series(1, 3) i",
            "enable_hashagg",
            "SubPlan",
        ),
    ],
)
def test_groups_spill_in_every_kind_of_plan(db, call, figure, tolerance, form, settings, node):
    """A sort that spills may reorder equal keys, so the models need not be the same."""
    noisy(db, 6000)
    query = f"SELECT DISTINCT {figure} FROM ({form.format(call)}) q(r) ORDER BY 1"
    db.execute(f"SET {settings} = off; SET work_mem = '64MB'")
    expected = [row[0] for row in db.execute(query)]
    db.execute("SET work_mem = '64kB'")
    assert node in plan(db, query)
    rows, heard = messages(db, query)
    assert [row[0] for row in rows] == pytest.approx(expected, rel=tolerance)
    assert spilled(heard)
    assert value(db, TEMPORARY_FILES) == 0


@pytest.mark.parametrize("call", CALLS)
def test_float32_rows_that_are_followed_by_float64_are_widened(db, call):
    noisy(db, 6000)
    db.execute("SET work_mem = '64kB'")
    db.execute("UPDATE samples SET x = astype(x, 'float32')")
    mixed = call.replace("(x", "(CASE WHEN id < 4000 THEN x ELSE astype(x, 'float64') END")
    assert Fitted(db, mixed).text == Fitted(db, call.replace("(x", "(astype(x, 'float64')")).text


@pytest.mark.parametrize("call", CALLS)
def test_an_error_after_spilling_leaves_no_file(db, call):
    noisy(db, 6000)
    db.execute("SET work_mem = '64kB'")
    assert outcome(db, f"SELECT {call.replace('(x', '(x / (id - 5999)')} FROM samples") == "22000"
    db.execute("SET temp_file_limit = '100kB'")
    assert outcome(db, f"SELECT {call} FROM samples") == "53400"
    assert value(db, TEMPORARY_FILES) == 0


@pytest.fixture(scope="module")
def large(module_db):
    """48 MB of rows."""
    module_db.execute("""
        CREATE UNLOGGED TABLE large AS SELECT i AS id, tensor_randn('{200}', i, 'float32') AS x,
            sin(i) AS y FROM generate_series(1, 60000) i
    """)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("grouping", ["", slow("GROUP BY id % 50")])
def test_memory_stays_near_work_mem(db, server, large, call, grouping):
    def private_peak(own):
        shared = process_status(own, "RssShmem") + process_status(own, "RssFile")
        return process_status(own, "VmHWM") - shared

    with server.connect(db.info.dbname) as own:
        own.execute("SET enable_sort = off; SET max_parallel_workers_per_gather = 0")
        own.execute(f"SELECT {call} FROM large WHERE id < 300")
        before = private_peak(own)
        brief = call.replace("4)", """4, '{"max_iter": 2}')""")
        own.execute(f"SELECT {brief} FROM large {grouping}")
        assert private_peak(own) - before < 2 * 4096


@pytest.mark.parametrize(
    "call",
    [
        """fit_logistic(x, id % 60, '{"tol": 0, "C": 1e6}')""",
        """fit_logistic(tile(x, 10), y > 0, '{"tol": 0}')""",
        """fit_kmeans(x, 20, '{"tol": 0, "n_init": 1000}')""",
        "fit_kmeans(x, 9000)",
    ],
)
@pytest.mark.parametrize("after", [0.3, slow(1.5)])
def test_a_cancel_is_answered_within_100_ms(db, large, call, after):
    started = cpu_seconds(db)
    canceled_at = []

    def cancel():
        while cpu_seconds(db) < started + after:
            time.sleep(0.005)
        db.cancel_safe()
        canceled_at.append(cpu_seconds(db))

    thread = threading.Thread(target=cancel)
    thread.start()
    with pytest.raises(psycopg.errors.QueryCanceled):
        db.execute(f"SELECT {call} FROM large WHERE id <= 20000")
    thread.join()
    assert cpu_seconds(db) - canceled_at[0] <= 0.1
    assert value(db, TEMPORARY_FILES) == 0


@pytest.mark.parametrize("call", CALLS)
def test_each_iteration_is_reported(db, call):
    noisy(db, 6000)
    ((info,),), heard = messages(db, f"SELECT model_info({call}) FROM samples")
    reports = [line.split(",")[0] for line in heard if line.startswith("fit_")]
    name = call.split("(")[0]
    assert reports == [f"{name}: iteration {i + 1}" for i in range(info["iterations"])] != []
