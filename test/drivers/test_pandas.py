"""Frames with arrays in a column go into tensor columns, and come back."""

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa
from psycopg.types.numeric import FloatLoader

from oracle.expect import mismatch
from tensor_client.pandas import read_sql, to_sql
from tensor_client.psycopg import register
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


@pytest.fixture
def formats(engine):
    """The wire format of each result that has a column `v`: 0 for text and 1 for binary."""
    seen = []

    @sa.event.listens_for(engine, "after_cursor_execute")
    def note(connection, cursor, *rest):
        if "v" in [column.name for column in cursor.description or []]:
            seen.append(cursor.format)

    return seen


@pytest.fixture
def items(db):
    db.execute("""CREATE TYPE mood AS ENUM ('glad');
        CREATE TABLE items (id serial, v tensor);
        INSERT INTO items (v) VALUES ('float32:[0.1,2]'), (NULL), ('int8:3')""")
    return [np.float32([0.1, 2]), None, np.array(3, np.int8)]


COMMON_VALUES = """true, 1::int2, 2::int8, 3::oid, 0.1::real, 'NaN'::real, '{1e-45,0.3}'::real[],
    0.1::float8, 1.50, 'é'::text, 'a'::varchar, 'a'::char(2), 'a'::name, '\\x00ff'::bytea,
    md5('')::uuid, '{"a": 1}'::json, '[1]'::jsonb, date '2020-02-29', time '1:02', timetz '1:02+03',
    timestamp '2020-01-01 1:02:03.4', timestamptz '2020-01-01 1:02+03', interval '14 mon -1 day',
    '{a,NULL}'::text[], 'glad'::mood, NULL::int"""


@pytest.mark.parametrize(
    ("values", "is_binary"),
    [(COMMON_VALUES, True), ("point(1, 2), 1::money", False), ("'{glad}'::mood[]", False)],
)
def test_tensors_come_in_binary_and_other_columns_as_pandas_gives_them(
    engine, items, formats, values, is_binary
):
    query = f"SELECT v, {values} FROM items ORDER BY id;"
    found = read_sql(query, engine)
    assert formats == [is_binary]
    assert_cells(found["v"], items)
    pd.testing.assert_frame_equal(
        found.iloc[:, 1:], pd.read_sql(query, engine).iloc[:, 1:], check_exact=True
    )


@pytest.mark.parametrize(
    "options", [{}, {"chunksize": 1}, {"dtype_backend": "pyarrow"}, {"index_col": "id"}]
)
def test_every_kind_of_query_comes_in_binary(engine, items, formats, options):
    table = sa.Table("items", sa.MetaData(), sa.Column("id"), sa.Column("v", Tensor))
    sources = ["items", "TABLE items", sa.text("TABLE items"), sa.select(table)]
    for con in engine, engine.execution_options(stream_results=True):
        for source in sources:
            found = read_sql(source, con, **options)
            assert_cells((pd.concat(found) if "chunksize" in options else found)["v"], items)
    assert formats == [1] * 2 * len(sources)


def test_a_statement_runs_once_and_leaves_the_connection_as_it_was(db, engine, items):
    with engine.begin() as connection:
        found = read_sql("SELECT nextval('items_id_seq') AS n, v FROM items", connection)
        assert found["n"].tolist() == [4, 5, 6]
        insert = "INSERT INTO items (v) VALUES (%s) RETURNING v"
        for statement in insert, f"WITH new AS ({insert}) TABLE new":
            assert_cells(read_sql(statement, connection, params=[VECTORS[0]])["v"], VECTORS[:1])
        assert len(read_sql("TABLE items; SELECT 1", connection)) == 5
        assert connection.exec_driver_sql("SELECT v FROM items").scalar() == "float32:[0.1,2.0]"


@pytest.mark.parametrize("query", ["SELECT missing", "SELECT '[1'::tensor", "TABLE items"])
def test_errors_are_those_of_pandas(db, engine, items, query):
    def error_of(read):
        with engine.connect() as connection, pytest.raises(Exception, match="psycopg") as caught:
            connection.exec_driver_sql("SET lock_timeout = 1")
            read(query, connection)
        return type(caught.value), type(caught.value.__cause__)

    with db.transaction():
        db.execute("LOCK items")
        assert error_of(read_sql) == error_of(pd.read_sql)


def test_a_connections_own_loaders_still_apply(engine, items):
    with engine.connect() as connection:
        raw = connection.connection.driver_connection
        register(raw)
        assert_cells(read_sql("TABLE items", connection)["v"], items)
        raw.adapters.register_loader("numeric", FloatLoader)
        found = read_sql("SELECT v, 1.5 AS x FROM items", connection, coerce_float=False)
        assert found["x"].dtype == float


def test_sql_arrays_of_tensors_and_a_tensor_as_the_index(engine, items):
    found = read_sql("SELECT array_agg(v ORDER BY id) AS v FROM items", engine)
    assert_cells(found["v"][0], items)
    assert read_sql("TABLE items", engine, index_col="v").index[0] == "float32:[0.1,2.0]"


def test_a_database_without_the_extension_can_be_read(empty_db):
    url = f"postgresql+psycopg://{empty_db.info.user}@/{empty_db.info.dbname}"
    assert read_sql("SELECT 1 AS n", f"{url}?host={empty_db.info.host}")["n"][0] == 1


def test_many_rows_keep_their_own_tensors(engine):
    query = "SELECT i::tensor AS v, i, -i::tensor AS w FROM generate_series(0, 1000) AS i"
    found = read_sql(query, engine, index_col="i")
    assert np.stack(found["v"]).tolist() == (-np.stack(found["w"])).tolist() == [*found.index]
    assert len(found) == 1001
