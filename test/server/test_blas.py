"""OpenBLAS leaves a backend with one thread, and does not hang it when memory is short."""

import os
import select
import signal

import psycopg
import pytest

from harness import Server
from harness.queries import process_status, value

MEGABYTE = 2**20
HANG_SECONDS = 30

# Too large for our own kernel, and large enough for OpenBLAS to want threads.
PRODUCT = """
    SELECT matmul(t, t) = fill_like(t, 400) FROM tensor_ones('{400,400}', 'float32') AS t
"""


@pytest.fixture(scope="module")
def own_server():
    with Server(env={"OPENBLAS_NUM_THREADS": "4", "OMP_NUM_THREADS": "4"}) as server:
        server.psql("-c", "CREATE EXTENSION tensor")
        yield server


def test_a_product_starts_no_thread_and_restores_the_environment(own_server):
    with own_server.connect() as db:
        db.execute("SELECT '[1]'::tensor + 1")
        size = process_status(db, "VmSize")
        assert value(db, PRODUCT)
        assert process_status(db, "VmSize") > size + 16 * 1024, "OpenBLAS was not loaded"
        assert process_status(db, "Threads") == 1

        db.execute("CREATE TEMP TABLE seen (line text)")
        db.execute("COPY seen FROM PROGRAM 'echo $OPENBLAS_NUM_THREADS $OMP_NUM_THREADS'")
        assert value(db, "TABLE seen") == "4 4"

        # Signals are unblocked again.
        db.execute("SET statement_timeout = 20")
        with pytest.raises(psycopg.errors.QueryCanceled):
            db.execute("SELECT pg_sleep(5)")


def product_or_sqlstate(db):
    db.pgconn.send_query(PRODUCT.encode())
    if not select.select([db.fileno()], [], [], HANG_SECONDS)[0]:
        os.kill(db.info.backend_pid, signal.SIGKILL)
        pytest.fail("the backend hangs")
    (result,) = iter(db.pgconn.get_result, None)
    return (
        result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) or result.get_value(0, 0)
    ).decode()


def test_a_product_under_an_address_space_cap_is_an_error_not_a_hang(own_server):
    with own_server.connect() as db:
        db.execute("SELECT '[1]'::tensor + 1")
        before = process_status(db, "VmSize") * 1024
        db.execute(PRODUCT)
        needed = process_status(db, "VmSize") * 1024 - before

    # No room for the library; room for it but not for its buffer; plenty of room.
    outcomes = []
    for room in (12 * MEGABYTE, needed - 16 * MEGABYTE, needed + 256 * MEGABYTE):
        own_server.limits["as"] = before + room
        own_server.restart()
        with own_server.connect() as db:
            outcomes.append([product_or_sqlstate(db), product_or_sqlstate(db)])
            assert value(db, "SELECT '[1]'::tensor + 1") == "[2]"
    assert outcomes == [["53200"] * 2, ["53200"] * 2, ["t"] * 2]
