"""A long call serves every kind of interrupt, and only those that are errors end it."""

import contextlib
import os
import signal
import time
from pathlib import Path

import psycopg
import pytest
from psycopg import pq

from harness import Server, Standby
from harness.queries import cpu_seconds, value

# One call that would take hours.
ENDLESS = "SELECT maxsim(x, x) FROM tensor_ones('{2000000,2}') x"
PATIENCE_SECONDS = 20


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


def is_busy(db):
    # After a FATAL error the socket closes, but the error can still be read.
    with contextlib.suppress(psycopg.OperationalError):
        db.pgconn.consume_input()
    return db.pgconn.is_busy()


def sqlstate_of_call(db):
    wait_until(lambda: not is_busy(db))
    return db.pgconn.get_result().error_field(pq.DiagnosticField.SQLSTATE).decode()


@contextlib.contextmanager
def disposable_connection(server, dbname):
    """Its backend has loaded the library, and is terminated afterwards."""
    with contextlib.closing(server.connect(dbname)) as db, server.connect() as admin:
        pid = db.info.backend_pid
        db.execute("SELECT '[1]'::tensor")
        try:
            yield db
        finally:
            admin.execute("SELECT pg_terminate_backend(%s)", [pid])


@contextlib.contextmanager
def in_a_long_call(server, dbname, *preparations):
    """A new connection that is well into ENDLESS."""
    with disposable_connection(server, dbname) as db:
        for statement in preparations:
            db.execute(statement)
        start = cpu_seconds(db)
        db.pgconn.send_query(ENDLESS.encode())
        wait_until(lambda: cpu_seconds(db) > start + 0.15)
        yield db


@pytest.fixture
def dbname(module_db):
    return module_db.info.dbname


@pytest.fixture
def admin(server):
    with server.connect(options=f"-c statement_timeout={PATIENCE_SECONDS}s") as connection:
        yield connection


def test_another_database_can_be_dropped_and_the_call_goes_on(server, dbname, admin):
    other = server.create_database(extension=False)
    with in_a_long_call(server, dbname) as db:
        admin.execute(f"DROP DATABASE {other}")
        later = cpu_seconds(db) + 0.05
        wait_until(lambda: cpu_seconds(db) > later)
        assert is_busy(db)


def test_a_barrier_that_arrives_with_a_cancel_is_not_forgotten(server, dbname, admin, module_db):
    """The backend is stopped meanwhile, so that it finds both at once."""
    other = server.create_database(extension=False)
    waiting = "SELECT wait_event = 'ProcSignalBarrier' FROM pg_stat_activity WHERE pid = %s"
    with in_a_long_call(server, dbname) as db:
        os.kill(db.info.backend_pid, signal.SIGSTOP)
        try:
            admin.pgconn.send_query(f"DROP DATABASE {other}".encode())
            wait_until(lambda: value(module_db, waiting, admin.info.backend_pid))
            module_db.execute("SELECT pg_cancel_backend(%s)", [db.info.backend_pid])
        finally:
            os.kill(db.info.backend_pid, signal.SIGCONT)
        assert sqlstate_of_call(db) == "57014"
        (dropped,) = iter(admin.pgconn.get_result, None)
        assert dropped.status == pq.ExecStatus.COMMAND_OK


def test_a_harmless_interrupt_is_served_within_100_ms(server, dbname, admin):
    """In the backend's CPU time, and at the best of a few tries, since the machine may be busy."""

    def seconds_to_serve(db):
        reports = server.log.count("Grand total")
        start = cpu_seconds(db)
        admin.execute("SELECT pg_log_backend_memory_contexts(%s)", [db.info.backend_pid])
        wait_until(lambda: server.log.count("Grand total") > reports)
        return cpu_seconds(db) - start

    with in_a_long_call(server, dbname) as db:
        assert any(seconds_to_serve(db) <= 0.1 for _ in range(8))


def test_harmless_interrupts_change_no_result(server, dbname):
    query = "SELECT maxsim(x, x) FROM tensor_random('{3000,2}', 1) x"
    with server.connect(dbname) as db:
        undisturbed = value(db, query)
        db.execute("SET client_connection_check_interval = '1ms'")
        assert value(db, query) == undisturbed


def test_the_call_ends_when_its_client_has_gone(server, dbname):
    with in_a_long_call(server, dbname, "SET client_connection_check_interval = '20ms'") as db:
        process = Path(f"/proc/{db.info.backend_pid}")
        db.close()
        wait_until(lambda: not process.exists())


def test_transaction_timeout_ends_the_call(server, dbname):
    with disposable_connection(server, dbname) as db:
        timed = f"SET transaction_timeout = '500ms'; PERFORM ({ENDLESS})"
        db.pgconn.send_query(f"DO $$ BEGIN {timed}; END $$".encode())
        assert sqlstate_of_call(db) == "25P04"


def test_a_recovery_conflict_ends_the_call():
    with Server() as primary, Standby(primary, {"max_standby_streaming_delay": 0}) as standby:
        primary.psql("-c", "CREATE EXTENSION tensor; CREATE TABLE held ()")
        standby.catch_up()
        with in_a_long_call(standby, "postgres", "BEGIN", "TABLE held") as db:
            primary.psql("-c", "DROP TABLE held")
            assert sqlstate_of_call(db) == "40001"


def test_an_error_in_a_worker_ends_the_call_in_the_leader(db):
    db.execute(f"""
        CREATE TABLE pages WITH (parallel_workers = 1) AS SELECT generate_series(1, 2000) AS n;
        CREATE FUNCTION work(n int) RETURNS bool PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN
            IF pg_backend_pid() = {db.info.backend_pid} THEN
                RETURN ({ENDLESS}) > n;
            END IF;
            PERFORM pg_sleep(0.3);
            RAISE 'from the worker' USING HINT = 'kept';
        END $$;
        SET parallel_setup_cost = 0;
        SET statement_timeout = '{PATIENCE_SECONDS}s';
    """)
    with pytest.raises(psycopg.errors.RaiseException, match="from the worker") as caught:
        db.execute("SELECT count(*) FROM pages WHERE work(n)")
    assert caught.value.diag.message_hint == "kept"
    assert value(db, "SELECT '[1]'::tensor + 1") == "[2]"
