"""The Python package in clients/python, against a real server."""

import asyncio
import contextlib
import os
import shutil
import sys

import asyncpg
import ml_dtypes
import numpy as np
import psycopg
import pytest
from psycopg.rows import dict_row

import tensor_client.asyncpg
import tensor_client.psycopg
from harness import ROOT, run
from oracle.dtypes import DTYPES, is_float
from oracle.expect import mismatch
from oracle.generate import any_bits, edges, every_value, seeded
from tensor_client import from_binary, to_binary

SHAPES = [(), (0,), (2, 0, 3), (5,), (3, 4), (1,) * 16]
ARRAYS = [
    *(any_bits(seeded(dtype, shape), dtype, shape) for dtype in DTYPES for shape in SHAPES),
    *map(edges, DTYPES),
    *(every_value(dtype) for dtype in DTYPES if is_float(dtype) and dtype.itemsize == 2),
    # Its shortest digits give the next float32 if they are read as a float64 first.
    np.array([0x15AE43FD, 0x95AE43FD, 0x15AE43FE], np.uint32).view(np.float32),
]
MATRIX = np.arange(6, dtype=np.int16).reshape(2, 3)


def assert_same(got, wanted):
    assert [mismatch(*pair) for pair in zip(got, wanted, strict=True)] == [None] * len(wanted)
    assert all(array.flags.writeable and array.flags.aligned for array in got)


@pytest.fixture
def conn(db):
    tensor_client.psycopg.register(db)
    db.execute("CREATE TABLE items (t tensor)")
    return db


@pytest.mark.parametrize("placeholder", ["%s", "%t", "%b"])
@pytest.mark.parametrize("binary", [False, True])
def test_every_dtype_and_shape_comes_back_the_same(conn, placeholder, binary):
    query = f"SELECT {placeholder}"
    assert_same([conn.execute(query, [a], binary=binary).fetchone()[0] for a in ARRAYS], ARRAYS)
    assert_same(conn.execute(query, [ARRAYS], binary=binary).fetchone()[0], ARRAYS)


@pytest.mark.parametrize("placeholder", ["%t", "%b"])
@pytest.mark.parametrize(
    ("array", "text"),
    [
        (np.array([[255, 0], [2, 1]], np.uint8).view(bool).T, "[[true,true],[false,true]]"),
        (np.array(255, np.uint8).view(bool), "true"),
        (MATRIX, "int16:[[0,1,2],[3,4,5]]"),
        (MATRIX.T, "int16:[[0,3],[1,4],[2,5]]"),
        (MATRIX[::-1, ::2], "int16:[[3,5],[0,2]]"),
        (MATRIX.astype(">f4")[1], "float32:[3.0,4.0,5.0]"),
        (np.broadcast_to(True, 2), "[true,true]"),
        (np.array([1.5], ml_dtypes.bfloat16), "bfloat16:[1.5]"),
        (np.array([7], np.ulonglong), "uint64:[7]"),
        (np.ma.array([1, 2]), "[1,2]"),
    ],
)
def test_the_server_sees_the_values_whatever_the_layout(module_db, placeholder, array, text):
    tensor_client.psycopg.register(module_db)
    assert module_db.execute(f"SELECT {placeholder}::text", [array]).fetchone() == (text,)


def test_a_tensor_that_is_printed_as_base64_is_read(conn):
    large = np.arange(2**22 + 2).astype(np.uint8).reshape(2, -1)
    assert_same(conn.execute("SELECT %s", [large]).fetchone(), [large])


@pytest.mark.parametrize("copy_format", ["binary", "text"])
def test_copy_in_and_out(conn, copy_format):
    with conn.cursor().copy(f"COPY items FROM STDIN (FORMAT {copy_format})") as copy:
        copy.set_types(["tensor"])
        for array in [None, *ARRAYS]:
            copy.write_row([array])
    with conn.cursor().copy(f"COPY items TO STDOUT (FORMAT {copy_format})") as copy:
        copy.set_types(["tensor"])
        null, *arrays = (array for (array,) in copy.rows())
    assert null is None
    assert_same(arrays, ARRAYS)


def test_registering_needs_no_search_path_and_leaves_no_transaction(server, db):
    db.execute('CREATE SCHEMA "My Schema"; ALTER EXTENSION tensor SET SCHEMA "My Schema"')
    options = {"autocommit": False, "row_factory": dict_row, "cursor_factory": psycopg.RawCursor}
    with server.connect(db.info.dbname, **options) as conn:
        tensor_client.psycopg.register(conn)
        assert conn.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
        assert_same([conn.execute("SELECT $1 AS t", [MATRIX]).fetchone()["t"]], [MATRIX])

    async def through_asyncpg():
        async with asyncpg_connection(db) as conn:
            return await conn.fetchval('SELECT $1::"My Schema".tensor', MATRIX)

    assert_same([asyncio.run(through_asyncpg())], [MATRIX])


def test_async_psycopg(server, db):
    async def round_trip():
        async with await psycopg.AsyncConnection.connect(server.conninfo(db.info.dbname)) as conn:
            await tensor_client.psycopg.register(conn)
            assert conn.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
            await conn.execute("CREATE TABLE items (t tensor)")
            async with conn.cursor().copy("COPY items FROM STDIN (FORMAT binary)") as copy:
                await copy.write_row([MATRIX])
            return await (await conn.execute("SELECT t + %s FROM items", [MATRIX])).fetchone()

    assert_same(asyncio.run(round_trip()), [MATRIX * 2])


@contextlib.asynccontextmanager
async def asyncpg_connection(db):
    info = db.info
    conn = await asyncpg.connect(
        host=info.host, port=info.port, user=info.user, database=info.dbname
    )
    try:
        await tensor_client.asyncpg.register(conn)
        yield conn
    finally:
        await conn.close()


def test_asyncpg_copies_and_takes_parameters(conn):
    async def work():
        async with asyncpg_connection(conn) as other:
            await other.copy_records_to_table("items", records=[(array,) for array in ARRAYS])
            assert_same([t for (t,) in await other.fetch("SELECT t FROM items")], ARRAYS)
            assert_same([await other.fetchval("SELECT $1::tensor * $2", MATRIX, 3)], [MATRIX * 3])

            stack = "SELECT stack($1)"
            assert_same([await other.fetchval(stack, list(map(to_binary, MATRIX)))], [MATRIX])
            with pytest.raises(asyncpg.InvalidParameterValueError, match="one dimension"):
                await other.fetchval(stack, list(MATRIX))

    asyncio.run(work())


def test_a_database_without_the_extension_is_named_as_the_cause(server):
    async def through_asyncpg(db):
        async with asyncpg_connection(db):
            pass

    with server.database(extension=False) as db:
        with pytest.raises(LookupError, match="CREATE EXTENSION"):
            tensor_client.psycopg.register(db)
        with pytest.raises(LookupError, match="CREATE EXTENSION"):
            asyncio.run(through_asyncpg(db))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (np.array([1j]), "complex128"),
        (np.array([1, None]), "object"),
        (np.array(["1"]), "U1"),
        (np.array([1], "datetime64[s]"), "datetime64"),
        (np.zeros(1, [("x", "f4")]), "'x'"),
        (np.ma.array([1, 2], mask=[False, True]), "masked"),
        (np.zeros((1,) * 17), "limits"),
        (np.zeros((2**31, 0)), "limits"),
    ],
)
def test_what_a_tensor_cannot_hold_is_refused(value, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        to_binary(value)


def test_damaged_binary_is_refused():
    good = to_binary(MATRIX)
    damaged = [good[:length] for length in range(len(good))]
    damaged += [good + b"\0", b"\2" + good[1:], b"\1\15" + good[2:], b"\1\5\1\0\xff\xff\xff\xff"]
    for data in damaged:
        with pytest.raises(ValueError, match="binary tensor"):
            from_binary(data)


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_the_package_installs_offline_and_searches(server, db, tmp_path, source):
    repository, target = tmp_path / "repository", tmp_path / "site"
    package = shutil.copytree(ROOT / "clients/python", repository / "clients/python")
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, package)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add the client"]):
            run(*git, *step)
        requirement = f"git+{repository.as_uri()}#subdirectory=clients/python"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", target, requirement)
    shutil.rmtree(repository)

    program = (
        "import sys, numpy, psycopg, tensor_client.asyncpg, tensor_client.psycopg as client\n"
        "client.register(conn := psycopg.connect(sys.argv[1]))\n"
        "print(client.__file__, conn.execute('SELECT %s * 2', [numpy.arange(3)]).fetchone()[0])"
    )
    environment = os.environ | {"PYTHONPATH": str(target)}
    printed = run(sys.executable, "-c", program, db.info.dsn, cwd=tmp_path, env=environment)
    assert printed == f"{target}/tensor_client/psycopg.py [0 2 4]\n"
    assert (target / "tensor_client/py.typed").exists()

    np.save(tmp_path / "f.npy", MATRIX)
    command = [target / "bin/tensor-copy", "load", "f.npy", "loaded", "-d", db.info.dsn]
    assert run(*command, cwd=tmp_path, env=environment).startswith("loaded 2 rows")

    db.execute("CREATE INDEX ON loaded USING tensor_flat (value)")
    search = (
        "import sys, numpy, psycopg, tensor_client.psycopg as client\n"
        "client.register(conn := psycopg.connect(sys.argv[1], options='-c enable_seqscan=off'))\n"
        "query = 'SELECT id FROM loaded ORDER BY value <-> %s LIMIT 1'\n"
        "print(*conn.execute(query, [numpy.load('f.npy')[1]]).fetchone())"
    )
    assert run(sys.executable, "-c", search, db.info.dsn, cwd=tmp_path, env=environment) == "1\n"
