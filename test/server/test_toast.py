"""A value that is stored out of line is fetched no more than it must be."""

import pytest

from harness.queries import buffers, counters, process_status, value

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


@pytest.mark.parametrize("batching", ["on", "off"])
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
def test_weights_that_repeat_are_fetched_once(db, fusion, batching, query):
    with db.transaction(force_rollback=True):
        db.execute(f"SET tensor.fusion = {fusion}; SET tensor.batching = {batching}")
        hits = counters(db)["cache_hits"]
        touched = pages(db, query)
        # A batch looks its weights up once for all of its rows.
        assert counters(db)["cache_hits"] - hits >= 2 * (1 if batching == "on" else 18)
        assert touched < 2.4 * PAGES


@pytest.mark.parametrize("table", ["large", "compressed"])
@pytest.mark.parametrize(
    "form",
    [
        "{0} * 2",
        "({0} - 1) * {0} + exp({0})",
        "{0} + transpose(transpose({0}) * 2)",
        "{0} - reduce_mean({0}, 0)",
        "astype(astype({0}, 'float16') * 3, dtype({0}))",
        "if_else(greater({0}, 0.5), {0}, -{0})",
        "fill_like({0}, 2) + {0}",
    ],
)
def test_a_result_in_place_of_a_fetched_operand_spoils_nothing(db, table, form):
    """A subscript gives an ordinary value, which no call may overwrite."""
    same = f"{form.format('t')} = {form.format('t[:]')}"
    assert value(db, f"SELECT bool_and({same}) FROM {table}, generate_series(1, 3)")


def test_a_result_takes_the_memory_of_a_fetched_operand(server, db):
    with server.connect(db.info.dbname) as fresh:
        fresh.execute("SELECT size(t) FROM large; SELECT '[1]'::tensor * 2 + 1")
        before = process_status(fresh, "RssAnon")
        held = "split_part(split_part(pg_read_file('/proc/self/status'), 'RssAnon:', 2), 'k', 1)"
        ((size, during),) = fresh.execute(f"SELECT size(t * 2 + 1), {held}::int FROM large")
    assert 0.9 < (during - before) * 1024 / (4 * size) < 1.5
