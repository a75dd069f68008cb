"""A layer that works ahead on a page gives each row its own answer, and the same bits as ever."""

import pytest

from harness.queries import value

# Rows of uneven size, with two like tensors, and with dead versions and NULLs among them.
SETUP = """
    CREATE TABLE items (id int PRIMARY KEY, label text, a tensor, b tensor) WITH (fillfactor = 70);
    INSERT INTO items
        SELECT i, repeat('x', i * 7 % 23), tensor_randn('{96}', i, 'float32'),
            CASE WHEN i % 9 <> 0 THEN tensor_randn('{96}', i / 3, 'float32') END
        FROM generate_series(1, 3000) i;
    UPDATE items SET a = a + 1 WHERE id % 11 = 0;
    DELETE FROM items WHERE id % 13 = 0;
    CREATE TABLE dense AS SELECT id, a FROM items;
    CREATE TABLE layers AS
        SELECT i, tensor_randn('{101,96}', i, 'float32') AS w FROM generate_series(1, 2) i;
"""


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute(SETUP)
    return module_db


@pytest.mark.parametrize("layer", ["linear({}, w)", "relu(matmul(w, {}) - 1)"])
@pytest.mark.parametrize(
    ("column", "source"),
    [
        ("a", "dense, (SELECT w FROM layers LIMIT 1) one"),
        ("a", "dense, layers"),
        ("a", "dense JOIN layers ON i = id / 4 % 2 + 1"),
        ("a", "dense, (SELECT w FROM layers LIMIT 1) one WHERE id % 7 <> 0"),
        ("a", "items, (SELECT w FROM layers LIMIT 1) one"),
        ("b", "items, (SELECT w FROM layers LIMIT 1) one"),
        ("a", "(SELECT * FROM items ORDER BY id DESC) backwards, layers WHERE i = 1"),
    ],
)
def test_a_stored_row_gives_what_its_copy_gives(db, layer, column, source):
    """flatten() makes a copy, which lies on no page."""
    stored, copied = (layer.format(x) for x in (column, f"flatten({column})"))
    assert value(db, f"SELECT bool_and({stored} = {copied}) FROM {source}")
