"""nearest_neighbors gives the same answer whichever device rules rows out."""

import pytest

from harness.queries import counters, value


@pytest.fixture
def db(device):
    with device.database() as connection:
        yield connection


def prepare(db, queries, length, rows):
    """The data is stored first, so that nothing but the search can be offloaded."""
    db.execute(f"""
        CREATE TABLE items AS SELECT i, tensor_randn('{{{length}}}', i, 'float32') + 1000 AS v
        FROM generate_series(1, {rows}) i;
        CREATE TABLE asked AS
        SELECT tensor_randn('{{{queries},{length}}}', 0, 'float32') + 1000 AS q
    """)


def search(db, metric="l2"):
    return value(db, "SELECT nearest_neighbors(v, i, q, 4, %s)::text FROM items, asked", metric)


@pytest.mark.parametrize("metric", ["l2", "cosine", "inner_product"])
def test_the_product_runs_on_the_device_and_changes_no_bit(db, metric):
    prepare(db, queries=9, length=50, rows=700)
    on_cpu = search(db, metric)
    db.execute("SET tensor.gpu = force")
    assert search(db, metric) == on_cpu
    counted = counters(db)
    assert counted["gpu_offloads"] > 0
    # The product of each query with each row, but for the first few.
    assert 4 * 9 * 650 < counted["gpu_bytes_out"] <= 4 * 9 * 700


@pytest.mark.parametrize(("queries", "pays"), [(8, False), (600, True)])
def test_auto_takes_the_device_only_for_many_queries(db, queries, pays):
    prepare(db, queries, length=128, rows=300)
    on_cpu = search(db)
    db.execute("SET tensor.gpu = auto")
    db.execute("SELECT * FROM tensor_info()")  # opens the device
    assert search(db) == on_cpu
    assert (counters(db)["gpu_offloads"] > 0) == pays
