"""CUDA's first call fails, then its second, and so on, under a server."""

import contextlib

import psycopg
import pytest

from harness.gpu_double import FALLBACK_LINE, double_server, failure_file
from harness.queries import counters, value

PRODUCT = "SELECT (matmul((SELECT '[[1,2],[3,4]]'::tensor) * 2, '[[1],[1]]') + 1)::text"
# Much work on few bytes, which `auto` offloads.
CHAIN = "SELECT reduce_max(power((SELECT tensor_full('{20000}', %s)), 0))"
LAST_CALL = 75

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def failing(toolkit):
    with double_server() as server:
        server.create_database("gpu")
        yield server


@contextlib.contextmanager
def connection(server, mode, call, fatal):
    failure_file(server).write_text(f"{call} {int(fatal)}")
    with server.connect("gpu") as db:
        db.execute(f"SET tensor.gpu = {mode}; SET tensor.gpu_memory = 4")
        yield db


@pytest.mark.parametrize("fatal", [False, True])
def test_force_gives_a_clear_error_and_the_connection_lives(failing, fatal):
    failed = []
    for call in range(1, LAST_CALL):
        with connection(failing, "force", call, fatal) as db:
            try:
                assert value(db, PRODUCT) == "[[7],[15]]"
            except psycopg.OperationalError as error:
                assert error.sqlstate in ("55000", "53200")
                assert "could not run on the GPU" in str(error)
                failed.append(call)
            db.execute("SET tensor.gpu = off")
            assert value(db, PRODUCT) == "[[7],[15]]"
    # The last few numbers are past the query's last call, so every call has had its turn.
    assert 30 < len(failed) <= max(failed) < LAST_CALL - 5


@pytest.mark.parametrize("fatal", [False, True])
def test_auto_gives_the_right_answer_and_one_log_line(failing, fatal):
    fell_back = 0
    for call in range(1, 41):
        with connection(failing, "auto", call, fatal) as db:
            logged = failing.log.count(FALLBACK_LINE)
            # Naming the device opens it, after which `auto` uses it at once.
            db.execute("SELECT * FROM tensor_info()")
            for base in (2, 3, 4):
                assert value(db, CHAIN, base) == 1
            counted = counters(db)
            fell_back += counted["gpu_fallbacks"] > 0
            assert counted["gpu_offloads"] + counted["gpu_fallbacks"] == 3
            assert failing.log.count(FALLBACK_LINE) == logged + min(counted["gpu_fallbacks"], 1)
    # An operand with no room on the device is sent in tiles. That is not a fallback.
    assert fell_back >= 37
