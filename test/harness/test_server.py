"""The harness's own promises, on which the other suites' verdicts rest."""

import os
import signal
from pathlib import Path

import psycopg
import pytest

from harness import Server, ServerCrashed, Standby


def test_a_crashed_backend_is_reported_once_and_the_server_recovers(server):
    with server.connect() as connection:
        os.kill(connection.info.backend_pid, signal.SIGSEGV)
        with pytest.raises(psycopg.OperationalError):
            connection.execute("SELECT pg_sleep(60)")
    with pytest.raises(ServerCrashed, match="signal 11"):
        server.check()
    server.check()
    assert server.psql("-c", "SELECT 6 * 7") == "42\n"


def test_the_server_is_private_and_uses_the_staged_files(server, db):
    assert db.execute("SHOW listen_addresses").fetchone() == ("",)
    (sharedir,) = db.execute("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'").fetchone()
    assert Path(sharedir) == server.installation.sharedir
    assert Path(sharedir).is_relative_to(os.environ["TENSOR_WORK"])


def test_options_apply_and_committed_rows_survive_a_kill():
    with Server({"work_mem": "7MB"}, env={"MARK": "set"}, limits={"nofile": 321}) as server:
        server.psql("-c", "CREATE TABLE t (line text)")
        server.psql("-c", "COPY t FROM PROGRAM 'echo $MARK; ulimit -n'")
        server.kill()
        server.start()
        assert "automatic recovery" in server.log
        assert server.psql("-c", "TABLE t", "-c", "SHOW work_mem").split() == ["set", "321", "7MB"]
    assert not server.directory.exists()


def test_a_standby_follows_its_primary():
    with Server({"work_mem": "7MB"}) as primary, Standby(primary) as standby:
        primary.psql("-c", "CREATE TABLE t AS SELECT generate_series(1, 50000)")
        standby.catch_up()
        facts = "SELECT pg_is_in_recovery(), current_setting('work_mem'), count(*) FROM t"
        assert standby.psql("-c", facts) == "t|7MB|50000\n"
