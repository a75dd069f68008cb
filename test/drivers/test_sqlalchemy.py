"""The column type for SQLAlchemy, on psycopg and asyncpg, and Alembic's hooks."""

import asyncio
from decimal import Decimal

import alembic.command
import alembic.config
import ml_dtypes
import numpy as np
import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

import tensor_client.asyncpg
import tensor_client.psycopg
from oracle.dtypes import DTYPES
from oracle.expect import mismatch
from oracle.generate import edges
from tensor_client.sqlalchemy import Tensor


class Base(DeclarativeBase):
    pass


class Item(Base):
    __tablename__ = "items"
    id = mapped_column(sa.Integer, primary_key=True)
    v = mapped_column(Tensor("float32", 3))
    small = mapped_column(Tensor(np.uint8))
    anything = mapped_column(Tensor)


V = np.array([0.1, 2, -3], np.float32)
Q = np.array([1, 0.5, 4], np.float32)


def url(db, driver):
    info = db.info
    return f"postgresql+{driver}://{info.user}@/{info.dbname}?host={info.host}&port={info.port}"


@pytest.fixture(params=["psycopg", "psycopg with adapters", "asyncpg", "asyncpg with codec"])
def in_session(request, module_db):
    """Calls a function with a session that has one item, and rolls back."""
    driver, _, is_registered = request.param.partition(" ")

    def use(connection, function):
        Base.metadata.create_all(connection)
        with Session(connection) as session:
            session.add(Item(id=1, v=V))
            session.flush()
            function(session)

    async def use_asyncpg(function):
        engine = create_async_engine(url(module_db, driver), poolclass=sa.NullPool)
        async with engine.connect() as connection:
            if is_registered:
                raw = await connection.get_raw_connection()
                await tensor_client.asyncpg.register(raw.driver_connection)
            await connection.run_sync(use, function)

    def call(function):
        if driver == "asyncpg":
            return asyncio.run(use_asyncpg(function))
        with sa.create_engine(
            url(module_db, driver), poolclass=sa.NullPool
        ).connect() as connection:
            if is_registered:
                tensor_client.psycopg.register(connection.connection.driver_connection)
            return use(connection, function)

    return call


def test_every_dtype_comes_back_the_same(in_session):
    arrays = [*map(edges, DTYPES), np.zeros((2, 0, 3), np.int8), np.array(1.5, np.float16)]

    @in_session
    def _(session):
        session.add_all(Item(id=i, anything=array) for i, array in enumerate(arrays, 2))
        first, *others = session.scalars(sa.select(Item.anything).order_by(Item.id))
        assert first is None
        assert not any(mismatch(*pair) for pair in zip(others, arrays, strict=True))


def test_arithmetic_is_numpys(in_session):
    formulas = [
        lambda v: (10 - v) * 0.5 + Q,
        lambda v: v / Q / 2,
        lambda v: 2 / (v - (Q - v)),
        lambda v: Q * (v + 1) - -v,
        lambda v: -(v + Q),
    ]

    @in_session
    def _(session):
        for formula in formulas:
            assert mismatch(session.scalar(sa.select(formula(Item.v))), formula(V)) is None
        assert mismatch(session.scalar(sa.select(Item.v * [1, 0.5, 4])), V * Q) is None
        assert mismatch(session.scalar(sa.select(Item.v * Decimal(2))), V * 2) is None
        assert mismatch(session.scalar(sa.select(Item.v * (Item.id + 1))), V * 2) is None


def test_distances_filter_and_order(in_session):
    distances = {
        Item.v.l2_distance(Q): np.linalg.norm(V - Q),
        Item.v.l1_distance(Q.tolist()) + 1: np.abs(V - Q).sum() + 1,
        Item.v.cosine_distance(Q): 1 - V @ Q / np.linalg.norm(V) / np.linalg.norm(Q),
        (Item.v + 1).max_inner_product(Item.v * 2): -((V + 1) @ (V * 2)),
    }

    @in_session
    def _(session):
        assert session.execute(sa.select(*distances)).one() == pytest.approx([*distances.values()])
        session.add_all([Item(id=2, v=Q), Item(id=3, v=Q + 1)])
        distance = Item.v.l2_distance(Q)
        nearest = sa.select(Item.id).where(distance < 5).order_by(distance.desc())
        assert session.scalars(nearest).all() == [3, 2]
        assert session.scalars(sa.select(Item.id).where(Item.v == [0.1, 2, -3])).all() == [1]
        assert session.scalars(sa.select(Item.id).where(Item.v.in_([Q, V * 2]))).all() == [2]


def test_the_orm_writes_an_array_only_if_it_changed(in_session):
    @in_session
    def _(session):
        item = session.query(Item).one()
        item.v = item.v.copy()
        assert not session.is_modified(item)
        item.v = item.v + 1
        assert session.is_modified(item)
        session.flush()
        session.expire_all()
        assert mismatch(session.query(Item.v, Item).one().v, V + 1) is None


@pytest.mark.parametrize(("values", "code"), [({"small": [1.5]}, "22000"), ({"v": [1]}, "22000")])
def test_what_the_column_cannot_hold_is_refused(in_session, values, code):
    @in_session
    def _(session):
        with pytest.raises(sa.exc.DBAPIError) as caught:
            session.execute(sa.update(Item).values(values))
        assert caught.value.orig.sqlstate == code


def test_reflection_finds_the_dtype_and_the_shape(in_session):
    types = [Tensor(), Tensor("int8"), Tensor(shape=5), Tensor(shape=(2, 3))]
    types += [Tensor(ml_dtypes.bfloat16, (None, 4)), Tensor(shape=(-1, 3))]

    @in_session
    def _(session):
        columns = [sa.Column(f"c{i}", column) for i, column in enumerate(types)]
        sa.Table("many", sa.MetaData(), *columns).create(session.connection())
        found = sa.Table("many", sa.MetaData(), autoload_with=session.connection())
        assert [repr(column.type) for column in found.c] == [*map(repr, types)]
        assert found.c.c4.type.shape == (-1, 4)


def test_literals_render_for_offline_scripts(module_db):
    statement = sa.select(sa.literal(V, Tensor()) * 2)
    engine = sa.create_engine(url(module_db, "psycopg"))
    text = str(statement.compile(engine, compile_kwargs={"literal_binds": True}))
    assert module_db.execute(text).fetchone() == ("float32:[0.2,4.0,-6.0]",)


@pytest.mark.parametrize(
    "arguments", [("float32); DROP TABLE t",), ("real",), (None, ["3"]), (None, -2)]
)
def test_only_a_dtype_and_lengths_reach_the_sql(arguments):
    with pytest.raises((TypeError, ValueError)):
        Tensor(*arguments)


ENV = """
from alembic import context
from tensor_client.alembic import compare_type, render_item

with context.config.attributes["engine"].begin() as connection:
    context.configure(
        connection=connection,
        target_metadata=context.config.attributes["metadata"],
        compare_type=compare_type,
        render_item=render_item,
    )
    context.run_migrations()
"""


def test_alembic_writes_migrations_that_run(db, tmp_path):
    config = alembic.config.Config(tmp_path / "alembic.ini")
    alembic.command.init(config, str(tmp_path / "migrations"))
    (tmp_path / "migrations/env.py").write_text(ENV)
    config.attributes["engine"] = sa.create_engine(url(db, "psycopg"), poolclass=sa.NullPool)

    def declared():
        query = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attname = 'pixels'"
        return db.execute(query).fetchone()[0]

    def migrate_to(column_type):
        config.attributes["metadata"] = metadata = sa.MetaData()
        sa.Table("images", metadata, sa.Column("pixels", column_type))
        alembic.command.revision(config, autogenerate=True)
        alembic.command.upgrade(config, "head")
        alembic.command.check(config)
        return declared()

    assert migrate_to(Tensor("float32", 4)) == "tensor(float32,4)"
    assert migrate_to(Tensor("float32", (-1, 2))) == "tensor(float32,-1,2)"
    assert migrate_to(Tensor()) == "tensor"
    alembic.command.downgrade(config, "-1")
    assert declared() == "tensor(float32,-1,2)"
