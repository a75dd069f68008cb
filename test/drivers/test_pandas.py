"""Frames with arrays in a column go into tensor columns, and come back."""

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa

from oracle.expect import mismatch
from tensor_client.pandas import read_sql, to_sql
from tensor_client.sqlalchemy import Tensor

VECTORS = np.random.default_rng(0).standard_normal((3, 4), np.float32)


@pytest.fixture
def engine(db):
    url = f"postgresql+psycopg://{db.info.user}@/{db.info.dbname}?host={db.info.host}"
    return sa.create_engine(url, poolclass=sa.NullPool)


def column_types(db, table):
    query = """SELECT format_type(atttypid, atttypmod) FROM pg_attribute
        WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum"""
    return [name for (name,) in db.execute(query, [table])]


def assert_cells(cells, wanted):
    for got, array in zip(cells, wanted, strict=True):
        assert got is None if array is None else mismatch(got, array) is None


@pytest.mark.parametrize("method", [None, "multi"])
def test_columns_of_arrays_become_tensors_and_text_stays_text(db, engine, method):
    mixed = [np.eye(2, dtype=np.int8), None, np.array(0.5)]
    frame = pd.DataFrame(
        {
            "text": ["[1,2]", "b", None],
            "v": list(VECTORS),
            "mixed": mixed,
            "lists": [[1.5, 2], np.nan, [3.0]],
        }
    )
    to_sql(frame, "my items", engine, index_label="id", method=method)
    types = ["bigint", "text", "tensor(float32)", "tensor", "tensor(float64)"]
    assert column_types(db, '"my items"') == types

    for source in ('SELECT * FROM "my items" ORDER BY id', "my items"):
        found = read_sql(source, engine, index_col="id")
        assert found["text"][0] == "[1,2]"
        assert_cells(found["v"], VECTORS)
        assert_cells(found["mixed"], mixed)
        assert_cells(found["lists"], [np.array([1.5, 2]), None, np.array([3.0])])


def test_a_declared_type_appending_parameters_and_chunks(db, engine):
    frame = pd.DataFrame({"v": list(VECTORS)})
    to_sql(frame[:1], "items", engine, dtype={"v": Tensor("float32", 4)})
    with engine.begin() as connection:
        to_sql(frame[1:], "items", connection, if_exists="append")
    assert column_types(db, "items") == ["bigint", "tensor(float32,4)"]

    query = "SELECT v - %(first)s AS v, v::text AS shown FROM items ORDER BY index"
    url = engine.url.render_as_string()
    chunks = list(read_sql(query, url, params={"first": VECTORS[0]}, chunksize=2))
    assert [len(chunk) for chunk in chunks] == [2, 1]
    assert_cells(pd.concat(chunks)["v"], VECTORS - VECTORS[0])
    assert chunks[0]["shown"][0].startswith("float32:[")
    assert read_sql(sa.text("SELECT v FROM items WHERE false"), engine).empty


def test_a_column_of_arrays_and_other_things_is_refused(engine):
    with pytest.raises(TypeError, match="column 'v' .* its row 1 holds 'oops'"):
        to_sql(pd.DataFrame({"v": [VECTORS[0], "oops"]}), "items", engine)
