"""The blocks of a fit are sent to the device once, however many iterations there are."""

import pytest

from harness.queries import counters, value

WIDTH = 63


@pytest.fixture
def db(device):
    with device.database() as connection:
        yield connection


def prepare(db, rows):
    db.execute(f"""
        CREATE TABLE samples AS SELECT x, x[0]::float8 + sin(i) > 0 AS label
        FROM generate_series(1, {rows}) i, tensor_randn('{{{WIDTH}}}', i) x
    """)


def fit(db, call):
    return value(db, f"SELECT model_info({call}) FROM samples")


@pytest.mark.parametrize(
    "call",
    [
        """fit_logistic(x, label, '{"tol": 1e-12}')""",
        """fit_kmeans(x, 3, '{"tol": 0, "max_iter": 8}')""",
    ],
)
def test_rows_that_spill_stay_on_the_device_between_iterations(db, call):
    rows = 6500
    prepare(db, rows)
    db.execute("SET work_mem = '64kB'")
    on_cpu = fit(db, call)
    db.execute("SET tensor.gpu = force")
    on_device = fit(db, call)
    assert on_device["objective"] == pytest.approx(on_cpu["objective"], rel=0.01)
    counted = counters(db)
    assert counted["gpu_fallbacks"] == 0
    assert on_device["iterations"] >= 4
    assert counted["gpu_offloads"] >= 4 * on_device["iterations"]
    assert 1 < counted["gpu_bytes_in"] / (rows * (WIDTH + 1) * 8) < 1.3


def test_blocks_past_the_devices_memory_stay_on_the_cpu(db):
    prepare(db, 12_000)
    db.execute("SET tensor.gpu_memory = '4MB'; SET tensor.gpu = force")
    assert fit(db, """fit_kmeans(x, 3, '{"tol": 0, "max_iter": 8}')""")["iterations"] == 8
    assert 0 < counters(db)["gpu_bytes_in"] < 4 * 2**20
