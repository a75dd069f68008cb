"""A value that is stored out of line is fetched no more than it must be."""

import pytest

from harness.queries import buffers, counters, value

# The value takes about this many pages; reading its header, a few.
PAGES = 500
HEADER_PAGES = 12


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("""
        CREATE TABLE large AS SELECT tensor_random('{1000,1000}', 1, 'float32') AS t;
        CREATE TABLE compressed (t tensor);
        ALTER TABLE compressed ALTER t SET STORAGE extended;
        INSERT INTO compressed VALUES (tensor_ones('{20,30}')), (tensor_ones('{1000,1000}'));
        CREATE TABLE inputs AS
            SELECT id, tensor_random('{1000}', id, 'float32')::tensor(float16) AS x
            FROM generate_series(1, 20) AS id;
    """)
    return module_db


def pages(db, query):
    """The first run also reads the catalogs."""
    buffers(db, query)
    return buffers(db, query)


@pytest.mark.parametrize(
    "call",
    [
        "dtype(t)",
        "shape(t)",
        "ndim(t)",
        "size(t)",
        "size(t, -1)",
        "fill_like(t, 1)",
        "full_like(t, 'NaN', 'float16')",
        "zeros_like(t)",
        "ones_like(t)",
        "ones_like(t) * 2 + fill_like(t, 3)",
        "fill_batch_like(t, '{1,2}', 1)",
        "reshape_like(tensor_ones('{1000000}', 'bool'), t)",
    ],
)
def test_only_the_header_is_read(db, call):
    assert pages(db, f"SELECT {call} FROM large") <= HEADER_PAGES


@pytest.mark.parametrize("call", ["-t", "t + t", "(t - 1) * t + t", "matmul(transpose(t), t)"])
def test_an_operand_is_fetched_once(db, call):
    assert PAGES <= pages(db, f"SELECT {call} FROM large") < 1.2 * PAGES


def test_compressed_values_have_a_header_and_data_too(db):
    query = """
        SELECT pg_column_size(t) < size(t), shape(t), t * 2 = fill_like(t, 2)
        FROM compressed ORDER BY 2
    """
    assert db.execute(query).fetchall() == [(True, [20, 30], True), (True, [1000, 1000], True)]


def test_the_default_storage_does_not_compress(db):
    assert value(db, "SELECT typstorage FROM pg_type WHERE typname = 'tensor'") == "e"


@pytest.mark.parametrize("fusion", ["on", "off"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT linear(x, (SELECT t FROM large)) FROM inputs",
        "SELECT linear(x, t) FROM inputs, large",
        "SELECT relu(matmul(t, x)) * 2 FROM inputs, large",
        "SELECT t * id FROM inputs, large",
    ],
)
def test_weights_that_repeat_are_fetched_once(db, fusion, query):
    with db.transaction(force_rollback=True):
        db.execute(f"SET tensor.fusion = {fusion}")
        hits = counters(db)["cache_hits"]
        touched = pages(db, query)
        assert counters(db)["cache_hits"] - hits >= 2 * 18
        assert touched < 2.4 * PAGES
