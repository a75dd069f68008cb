"""Many connections at once: for minutes, and until the server is killed."""

import re
import time
from pathlib import Path

import pytest

from durability import workload
from harness import Server
from harness.queries import value

CONNECTIONS = 16
SOAK_SECONDS = 300
WARM_UP_SECONDS = 60
# Each connection runs some 3,000 transactions once warm, so this is 350 bytes for each.
ALLOWED_GROWTH_KB = 1024


def private_memory(db):
    """For each of pgbench's backends, in kB."""
    pids = db.execute("SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench'")
    statuses = {pid: Path(f"/proc/{pid}/status").read_text() for (pid,) in pids}
    return {pid: int(re.search(r"RssAnon:\s+(\d+)", text)[1]) for pid, text in statuses.items()}


@pytest.mark.slow
def test_memory_stays_flat_and_totals_add_up_under_load():
    with Server() as server, server.connect() as db:
        db.execute(workload.SCHEMA)
        options = f"--client={CONNECTIONS} --time={SOAK_SECONDS} --rate=200 --protocol=prepared"
        with workload.pgbench(server, *options.split()) as bench:
            time.sleep(WARM_UP_SECONDS)
            warm = private_memory(db)
            time.sleep(SOAK_SECONDS - WARM_UP_SECONDS - 5)
            late = private_memory(db)
            report, _ = bench.communicate()
        assert bench.returncode == 0, report

        growth = [late[pid] - warm[pid] for pid in warm]
        print(f"{report}\nkB when warm: {list(warm.values())}\ngrowth: {growth}")
        assert len(growth) == CONNECTIONS
        assert max(growth) < ALLOWED_GROWTH_KB
        assert workload.transfers(db) > 10_000
        assert workload.accounts_that_disagree_with_the_ledger(db) == []


def test_committed_tensors_are_intact_after_a_kill_during_writes():
    with Server() as server:
        server.psql("-c", workload.SCHEMA, "-c", "CREATE EXTENSION amcheck")
        for goal in (100, 200):
            with workload.pgbench(server, "--client=4", "--time=120") as bench:
                with server.connect() as db:
                    while (committed := workload.transfers(db)) < goal:
                        assert bench.poll() is None, bench.stdout.read()
                        time.sleep(0.02)
                server.kill()
            server.start()

            with server.connect() as db:
                assert workload.transfers(db) >= committed
                assert workload.accounts_that_disagree_with_the_ledger(db) == []
                for index in ("by_value", "by_expression"):
                    db.execute("SELECT bt_index_parent_check(%s, true, true)", [index])
                faults = "SELECT count(*) FROM verify_heapam('accounts', check_toast => true)"
                assert value(db, faults) == 0
        assert server.log.count("automatic recovery") == 2
