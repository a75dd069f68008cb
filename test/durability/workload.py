"""A pgbench workload whose totals are known, whenever it is stopped.

Transfers move a tensor from one account to another, so the sum of all accounts never changes.
"""

import contextlib
import subprocess
from collections.abc import Iterator

from harness import Connection, Server
from harness.queries import value

ACCOUNTS = 64
OPENING_BALANCE = 1000
# The small column is inline and indexed; the large one and the weights are TOASTed.
SCHEMA = f"""
    CREATE EXTENSION tensor;
    CREATE TABLE accounts (
        id int PRIMARY KEY, small tensor(int64, 8) NOT NULL, large tensor(float32, 1024) NOT NULL);
    INSERT INTO accounts
        SELECT i, tensor_full('{{8}}', {OPENING_BALANCE}),
            tensor_full('{{1024}}', {OPENING_BALANCE})
        FROM generate_series(1, {ACCOUNTS}) i;
    CREATE INDEX by_value ON accounts (small);
    CREATE INDEX by_expression ON accounts ((small * 2 + 1));
    CREATE TABLE ledger (payer int, payee int, amount tensor(int64, 8));
    CREATE TABLE layer AS SELECT tensor_ones('{{32,1024}}', 'float32') AS weight;
"""

# A check that fails divides by zero, which ends pgbench with an error.
SCRIPTS = {
    "transfer": rf"""
        \set payer random(1, {ACCOUNTS - 1})
        \set payee random(:payer + 1, {ACCOUNTS})
        \set amount random(-9, 9)
        BEGIN;
        UPDATE accounts SET large = large - :amount::int,
            small = small - tensor_arange(1, 9, dtype => 'int64') * :amount::int WHERE id = :payer;
        UPDATE accounts SET large = large + :amount::int,
            small = small + tensor_arange(1, 9, dtype => 'int64') * :amount::int WHERE id = :payee;
        INSERT INTO ledger VALUES (:payer, :payee, tensor_arange(1, 9) * :amount::int);
        COMMIT;
    """,
    "aggregate": f"""
        SELECT 1 / (avg(large) = tensor_full('{{1024}}', {OPENING_BALANCE})
            AND avg(small) = tensor_full('{{8}}', {OPENING_BALANCE})
            AND size(stddev(large)) + size(covariance(small)) = 1024 + 64)::int FROM accounts;
    """,
    # The weights are rewritten all along, so the operand cache keeps meeting new TOAST pointers.
    "product": rf"""
        \set id random(1, {ACCOUNTS})
        SELECT 1 / bool_and(linear(large, weight) / 1024 = large[0:32])::int
            FROM accounts, layer WHERE id BETWEEN :id AND :id + 3;
    """,
    "retrain": "UPDATE layer SET weight = weight * 2 - 1;",
}
SHARES = {"transfer": 60, "aggregate": 10, "product": 29, "retrain": 1}


@contextlib.contextmanager
def pgbench(server: Server, *options: str) -> Iterator["subprocess.Popen[str]"]:
    """The workload, running on the database "postgres", which must have SCHEMA."""
    command = [str(server.bindir / "pgbench"), "--no-vacuum", "--random-seed=1", *options]
    for name, script in SCRIPTS.items():
        path = server.directory / f"{name}.sql"
        path.write_text(script)
        command.append(f"--file={path}@{SHARES[name]}")
    with subprocess.Popen(
        command, env=server.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def transfers(db: Connection) -> int:
    return int(value(db, "SELECT count(*) FROM ledger"))


def accounts_that_disagree_with_the_ledger(db: Connection) -> list[int]:
    """The ledger is added up as plain integers, with none of the arithmetic under test."""
    balances = dict.fromkeys(range(1, ACCOUNTS + 1), 0)
    for payer, payee, amount in db.execute("SELECT payer, payee, amount::int8[] FROM ledger"):
        balances[payer] -= amount[0]
        balances[payee] += amount[0]
    rows = db.execute("SELECT id, small::int8[], large::float8[] FROM accounts")
    stored = {account: (small, large) for account, small, large in rows}
    return [
        account
        for account, net in balances.items()
        if stored[account]
        != ([OPENING_BALANCE + net * k for k in range(1, 9)], [OPENING_BALANCE + net] * 1024)
    ]
