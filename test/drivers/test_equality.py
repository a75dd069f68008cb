"""A driver's value finds the row that it inserted, and its list works beside a tensor."""

import asyncio
from decimal import Decimal

import asyncpg
import numpy as np
import pytest
import sqlalchemy as sa

import tensor_client.asyncpg
from harness.queries import value
from tensor_client.sqlalchemy import Tensor


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("CREATE TABLE items (id int, v tensor(float32, 2))")
    module_db.execute("INSERT INTO items VALUES (1, '[0.1,0.2]'), (2, '[3,4]')")
    return module_db


@pytest.mark.parametrize(
    ("query", "parameter", "expected"),
    [
        ("SELECT id FROM items WHERE v = %s", [Decimal("0.1"), Decimal("0.2")], 1),
        ("SELECT id FROM items WHERE v = %b", [0.1, 0.2], 1),
        ("SELECT id FROM items WHERE v = %s", [3, 4], 2),
        ("SELECT id FROM items WHERE v = ANY (%s)", ["[0.1,0.2]", "[1]"], 1),
        ("SELECT v + %s FROM items WHERE id = 2", [1, 2], "float32:[4.0,6.0]"),
        ("SELECT %s / v FROM items WHERE id = 2", [[1.5], [6.0]], "[[0.5,0.375],[2.0,1.5]]"),
        ("SELECT v <-> %s FROM items WHERE id = 2", [0, 0], 5),
    ],
)
def test_psycopg_sends_a_list(server, db, query, parameter, expected):
    with server.connect(db.info.dbname) as new:
        assert value(new, query, parameter) == expected


@pytest.mark.parametrize(
    ("condition", "parameter", "has_codec"),
    [
        ("v = $1", "[0.1,0.2]", False),
        ("v[0] = $1", "0.1", False),
        ("v = $1::float8[]", [0.1, 0.2], False),
        ("v <-> $1::float8[] < 1", [0, 0], False),
        ("v = $1", [0.1, 0.2], True),
        ("v = $1", np.array([0.1, 0.2]), True),
        ("v <-> $1 < 1", [0, 0], True),
    ],
)
def test_asyncpg_finds_the_row_with_its_first_statement(db, condition, parameter, has_codec):
    async def find():
        info = db.info
        new = await asyncpg.connect(
            host=info.host, port=info.port, user=info.user, database=info.dbname
        )
        if has_codec:
            await tensor_client.asyncpg.register(new)
        rows = await new.fetch(f"SELECT id FROM items WHERE {condition}", parameter)
        await new.close()
        return [row["id"] for row in rows]

    assert asyncio.run(find()) == [1]


@pytest.mark.parametrize("column_type", [Tensor("float32", 2), Tensor()], ids=["typed", "untyped"])
def test_an_orm_filter_finds_the_row(server, db, column_type):
    items = sa.table("items", sa.column("id"), sa.column("v", column_type))
    engine = sa.create_engine(
        "postgresql+psycopg://",
        creator=lambda: server.connect(db.info.dbname),
        poolclass=sa.NullPool,
    )
    tenths = np.array([0.1, 0.2])
    for condition in (items.c.v == tenths, items.c.v == [0.1, 0.2], items.c.v.in_([tenths, [1]])):
        with engine.connect() as new:
            assert new.scalars(sa.select(items.c.id).where(condition)).all() == [1]
