"""The column type for SQLAlchemy, on psycopg and asyncpg."""

import asyncio
from decimal import Decimal

import ml_dtypes
import numpy as np
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.ext.automap import automap_base
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

import tensor_client.asyncpg
import tensor_client.psycopg
from docs.test_manual import PUBLIC_FUNCTIONS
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
    many = mapped_column(sa.ARRAY(Tensor))
    masks = mapped_column(postgresql.ARRAY(Tensor("uint8", 2)))


V = np.array([0.1, 2, -3], np.float32)
Q = np.array([1, 0.5, 4], np.float32)
M = np.arange(24, dtype=np.int16).reshape(2, 3, 4)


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
        wide = np.array([0.1, 2, -3])
        assert session.scalars(sa.select(Item.id).where(Item.v == wide)).all() == [1]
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


def assert_all_same(got, wanted):
    assert [mismatch(*pair) for pair in zip(got, wanted, strict=True)] == [None] * len(wanted)


def test_a_change_inside_a_stored_array_raises(in_session):
    def assert_refused(item):
        with pytest.raises(ValueError, match="read-only"):
            item.v += 1
        with pytest.raises(ValueError, match="read-only"):
            item.v[0] = 1
        with pytest.raises(ValueError, match="read-only"):
            item.many[0] += 1

    @in_session
    def _(session):
        mine = Q.copy()
        session.add(item := Item(id=2, v=mine, many=[mine]))
        item.v += 1  # Not stored yet, so this is saved.
        session.flush()
        assert_refused(item)
        mine += 1
        assert mismatch(item.v, Q + 1) is None

        session.expire(item)
        assert_refused(item)
        session.expunge_all()
        assert_refused(session.get(Item, 2, options=[sa.orm.defer(Item.v)]))
        session.expunge_all()
        assert_refused(item := session.get(Item, 2))
        session.execute(sa.update(Item).where(Item.id == 2).values(v=mine))
        assert_refused(item)

        item.v = item.v.copy()
        item.v[0] = 9
        session.flush()
        assert_refused(item)
        stored = session.scalar(sa.select(Item.v).where(Item.id == 2))
        assert stored.flags.writeable
        assert stored.tolist() == [9, 2.5, 6]


def test_a_change_inside_an_array_that_the_orm_never_loaded_is_saved(in_session):
    @in_session
    def _(session):
        item = session.get(Item, 1)
        sa.orm.attributes.set_committed_value(item, "v", V.copy())
        item.v += 1
        assert mismatch(session.scalar(sa.select(Item.v)), V + 1) is None


def test_aggregates_give_arrays_and_compose(in_session):
    f = sa.func
    both = np.stack([V, Q])
    wanted = {
        f.avg(Item.v): both.mean(0),
        f.AVG(Item.v).filter(Item.id == 2): Q,
        f.avg(Item.v)[1:] / 2: both.mean(0)[1:] / 2,
        f.sum(Item.v): both.sum(0),
        f.max(Item.v): both.max(0),
        f.stddev_pop(Item.v): both.std(0),
        f.variance(Item.v): both.var(0, ddof=1),
        f.median(Item.v): np.median(both, 0),
        f.covariance(Item.v): np.cov(both.T),
        f.weighted_avg(Item.v, Item.id): np.average(both, 0, [1, 2]),
        f.tensor_agg(postgresql.aggregate_order_by(Item.id, Item.id)): [1, 2],
    }

    @in_session
    def _(session):
        session.add(Item(id=2, v=Q))
        for got, array in zip(
            session.execute(sa.select(*wanted)).one(), wanted.values(), strict=True
        ):
            np.testing.assert_allclose(got, array, rtol=1e-6)
        assert session.scalar(sa.select(f.avg(Item.v)).where(sa.false())) is None
        running = sa.select(f.avg(Item.v).over(order_by=Item.id)).order_by(Item.id)
        assert mismatch(session.scalars(running).first(), V) is None
        mean = sa.select(f.avg(Item.v)).scalar_subquery()
        distance = session.scalars(sa.select(Item.v.l2_distance(mean))).first()
        assert distance == pytest.approx(np.linalg.norm(V - Q) / 2)


def test_functions_take_arrays_and_give_what_they_give_in_sql(in_session):
    f = sa.func
    tensors = {
        f.maximum(Item.v, Q): np.maximum(V, Q),
        f.abs(f.flip(Item.v, 0)): abs(V[::-1]),
        f.reduce_max(M, 1): M.max(1),
        f.reduce_max(M, postgresql.array([0, 2])): M.max((0, 2)),
        f.coalesce(Item.anything, M): M,
        f.concatenate(postgresql.array([Item.v, Q])): np.concatenate([V, Q]),
        f.tensor_eye(2, type_=Tensor)[0][1]: np.float64(0),
        sa.literal(M) + 1: M + 1,
    }
    others = {
        f.reduce_max(M): 23,
        f.reduce_max(M, True): 23,
        f.l2_distance(Item.v, V): 0,
        f.dtype(Q): "float32",
        f.abs(-Item.id): 1,
        f.round(f.avg(Item.id).over()): 1,
    }
    assert all(isinstance(call.type, sa.types.NullType) for call in others)
    assert isinstance(f.slice(sa.column("pairs"), ["key"]).type, postgresql.HSTORE)

    @in_session
    def _(session):
        assert_all_same(session.execute(sa.select(*tensors)).one(), [*tensors.values()])
        assert [*session.execute(sa.select(*others)).one()] == [*others.values()]
        query = sa.text("SELECT v <-> :q FROM items").bindparams(q=V)
        assert session.scalar(query) == 0


def test_func_knows_every_function_that_gives_a_tensor(db):
    """A name that this lists belongs in tensor_client/sqlalchemy/functions.py."""
    db.execute("CREATE EXTENSION tensor_onnx")
    query = f"""SELECT proname::text,
            bool_or(proargtypes::regtype[] && '{{tensor,tensor[]}}') OR proname = 'einsum'
        FROM pg_proc WHERE prorettype = 'tensor'::regtype AND proname IN ({PUBLIC_FUNCTIONS})
        AND proname <> 'cast' GROUP BY proname"""
    found = db.execute(query).fetchall()
    assert ("softmax", True) in found
    calls = {
        name: getattr(sa.func, name)(*([Item.v, 0, 0] if takes_tensor else []))
        for name, takes_tensor in found
    }
    assert [name for name, call in calls.items() if not isinstance(call.type, Tensor)] == []


def test_subscripts_and_matmul_are_numpys(in_session):
    formulas = [
        lambda m: m[1],
        lambda m: m[0],
        lambda m: m[-1, 2, 3],
        lambda m: m[:, 2],
        lambda m: m[1:][0],
        lambda m: m[1:][0] + 1,
        lambda m: m[0, 1:][1:] * 2,
        lambda m: m[1, 1:, :-1],
        lambda m: m[::-1, np.int64(0), 1::2],
        lambda m: (m + 1)[0][::-2] * 2,
        lambda m: -m[0] @ M[0].T.astype(np.int64),
        lambda m: M[0].T.astype(float) @ (m[1] + 1) @ m[0, 0],
    ]

    @in_session
    def _(session):
        session.get(Item, 1).anything = M
        for formula in formulas:
            assert mismatch(session.scalar(sa.select(formula(Item.anything))), formula(M)) is None
        parts = [Item.v[Item.id], Item.v[: Item.id + 1], Item.v @ [[1], [0], [0]]]
        parts += [sa.orm.aliased(Item).v[0], sa.select(Item.v).subquery().c.v[2]]
        got = [session.scalar(sa.select(part)) for part in parts]
        assert_all_same(got, [V[1], V[:2], V[:1], V[0], V[2]])

        session.add(Item(id=2, v=Q))
        for condition in Item.v[0] == 0.1, Item.v[:2] == [0.1, 2], Item.v[-1] < 0:
            assert session.scalars(sa.select(Item.id).where(condition)).all() == [1]
        assert session.scalars(sa.select(Item.id).order_by(Item.v[1])).all() == [2, 1]

        item = session.get(Item, 1)
        session.execute(sa.update(Item).values({Item.v[0]: 7, Item.anything[:, 1]: M[0, 0]}))
        assert session.scalar(sa.select(Item.v).where(Item.id == 1)).tolist() == [7, 2, -3]
        session.refresh(item)
        assert item.anything[:, 1].tolist() == [[0, 1, 2, 3]] * 2


@pytest.mark.parametrize(
    "key", ["0]; --", 0.5, True, None, ..., [0, 1], np.array([0]), np.s_[:"1"]]
)
def test_only_integers_and_expressions_reach_a_subscript(key):
    with pytest.raises(TypeError, match="subscript"):
        Item.v[key]


def test_sql_arrays_of_tensors_are_lists_of_arrays(in_session):
    arrays = [*map(edges, DTYPES), M, np.zeros((2, 0), np.int8), np.array(2), np.array([1]), None]

    @in_session
    def _(session):
        session.add(item := Item(id=2, v=Q, many=arrays, masks=[[1, 2], np.float32([3, 4])]))
        session.flush()
        session.refresh(item)
        assert_all_same(item.many, arrays)
        assert_all_same(item.masks, np.uint8([[1, 2], [3, 4]]))
        assert session.scalar(sa.select(Item.id).where(Item.masks.contains([[3, 4]]))) == 2
        assert session.scalar(sa.select(Item.masks[2][0]).where(Item.id == 2)) == 3

        item.masks = [mask + 1 for mask in item.masks]
        item.many = [[V], [Q]]
        session.flush()
        item.masks += [[0, 0]]
        session.flush()
        session.refresh(item)
        assert_all_same(item.masks, np.uint8([[2, 3], [4, 5], [0, 0]]))
        assert_all_same([row[0] for row in item.many], [V, Q])

        ordered = postgresql.aggregate_order_by(Item.v, Item.id)
        for aggregate in sa.func.array_agg, postgresql.array_agg:
            assert_all_same(session.scalar(sa.select(aggregate(ordered))), [V, Q])
        assert session.scalar(sa.select(sa.cast([], sa.ARRAY(Tensor)))) == []
        from_zero = sa.literal_column("'[0:1]={1,2.5}'::tensor[]", sa.ARRAY(Tensor))
        assert session.scalar(sa.select(from_zero)) == [1, 2.5]


def test_a_search_uses_a_flat_index_on_a_column_or_a_slice(in_session):
    @in_session
    def _(session):
        session.execute(sa.insert(Item), [{"id": i, "v": Q * i} for i in range(2, 2000)])
        table = Item.__table__.to_metadata(sa.MetaData())
        session.execute(sa.text("ANALYZE items"))
        for name, part in {"whole": lambda v: v, "head": lambda v: v[:2]}.items():
            index = sa.Index(name, part(table.c.v), postgresql_using="tensor_flat")
            index.create(session.connection())
            nearest = sa.select(Item.id).order_by(part(Item.v).l2_distance(part(Q) * 7.1)).limit(2)
            assert session.scalars(nearest).all() == [7, 8]
            scans = sa.func.pg_stat_get_xact_numscans(sa.literal_column(f"'{name}'::regclass"))
            assert session.scalar(sa.select(scans)) == 1


def test_automap_and_bulk_inserts(in_session):
    @in_session
    def _(session):
        base = automap_base()
        base.prepare(autoload_with=session.connection())
        mapped = base.classes["items"]
        session.execute(sa.insert(mapped), [{"id": i, "v": Q, "masks": [[i, 0]]} for i in (2, 3)])
        item = session.get(mapped, 3)
        assert_all_same([item.v, *item.masks], [Q, np.uint8([3, 0])])
        assert not item.v.flags.writeable


@pytest.mark.parametrize("values", [{"small": [1.5]}, {"v": [1]}, {"masks": [[1.5, 2]]}])
def test_what_the_column_cannot_hold_is_refused(in_session, values):
    @in_session
    def _(session):
        with pytest.raises(sa.exc.DBAPIError) as caught:
            session.execute(sa.update(Item).values(values))
        assert caught.value.orig.sqlstate == "22000"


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
