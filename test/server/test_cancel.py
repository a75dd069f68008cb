"""Long operations answer a cancel within 100 ms.

The time is the backend's CPU time, which a busy machine does not stretch much, and the best of
a few tries counts. Each operation repeats until it is cancelled, and takes several times the
limit, so one that ran to its end would fail.
"""

import os
import time
from pathlib import Path

import pytest
from psycopg import pq

from server.support import value

LIMIT_SECONDS = 0.1
TRIES = 8
COLUMN = "tensor_zeros('{16777216,1}', 'int8')"


def square(n, dtype):
    return f"tensor_ones('{{{n},{n}}}', '{dtype}')"


# The operand `t`, which is quick to make, and what is done with it.
OPERATIONS = {
    "float32 product": (square(4096, "float32"), "matmul(t, t)"),
    "float64 product": ("tensor_ones('{10000,1024}')", "0.5 * matmul(transpose(t), t)"),
    "float16 product": (square(4096, "float16"), "linear(t, t)"),
    "integer product": (square(3500, "int32"), "matmul(t, t)"),
    "batched product": (
        "tensor_ones('{400,1,128,128}', 'float32')",
        "matmul(t, tensor_ones('{16,128,128}', 'float32'))",
    ),
    "broadcast power": ("tensor_linspace(1, 2, 8000)", "reshape(t, '{-1,1}') ^ t"),
    "fused chain": (square(2048, "float64"), "sin(" * 30 + "t" + ")" * 30),
    "broadcast_to": ("'int8:[1,2]'::tensor", "broadcast_to(t, '{268435456,2}')"),
    "tile": (COLUMN, "tile(t, 31)"),
    "take": (COLUMN, "take(t, tensor_zeros('{31}', 'int8'), 1)"),
    "take_along_axis": (COLUMN, "take_along_axis(t, tensor_zeros('{1,31}', 'int8'), 1)"),
    "pad": (COLUMN, "pad(t, 1, 15, 15)"),
    "unstack": ("'int8(536870912,0):[]'::tensor", "unstack(t)"),
    "tensor_elements": (COLUMN, "tensor_elements(t)"),
    "fused reduction": ("tensor_linspace(1, 2, 8000)", "norm(reshape(t, '{-1,1}') - t, p => 3)"),
    "reduction of short rows": (COLUMN, "reduce_logsumexp(t, 1)"),
    "softmax": (COLUMN, "softmax(t)"),
    "argsort": ("tensor_random('{8000000}', 1)", "argsort(t)"),
    "median": (COLUMN, "reduce_median(t, 1)"),
    "bucketize": ("tensor_random('{3000000}', 1)", "bucketize(t, tensor_linspace(0, 1, 4000000))"),
    "covariance": ("tensor_ones('{4096}')", "covariance(t) FROM generate_series(1, 2000)"),
    "random values": ("'[60000000]'::tensor", "tensor_randn(t::int[])"),
    "text output": ("tensor_random('{4194304}', 1, 'float16')", "t::text"),
    "text input": ("'float16:[' || repeat('1 ', 12000000) || ']'", "t::tensor"),
    "numeric array": ("tensor_random('{4000000}', 1)", "t::numeric[]"),
}


def cpu_seconds(db):
    fields = Path(f"/proc/{db.info.backend_pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def seconds_to_cancel(db, operand, operation):
    """The operation's turn has come once the notice arrives."""
    notices = []
    db.add_notice_handler(notices.append)
    block = f"""
        DO $$ DECLARE t {"text" if operation == "t::tensor" else "tensor"} := {operand}; BEGIN
            RAISE NOTICE 'starting';
            LOOP PERFORM {operation}; END LOOP;
        END $$
    """
    db.pgconn.send_query(block.encode())
    start = None
    while start is None or cpu_seconds(db) < start + 0.15:
        time.sleep(0.002)
        db.pgconn.consume_input()
        assert db.pgconn.is_busy(), db.pgconn.get_result().error_message
        if notices and start is None:
            start = cpu_seconds(db)

    db.cancel()
    cancelled = cpu_seconds(db)
    (result,) = iter(db.pgconn.get_result, None)
    assert result.error_field(pq.DiagnosticField.SQLSTATE) == b"57014"
    return cpu_seconds(db) - cancelled


@pytest.mark.parametrize(("operand", "operation"), OPERATIONS.values(), ids=OPERATIONS)
def test_a_cancel_is_answered_promptly(server, module_db, operand, operation):
    with server.connect(module_db.info.dbname) as db:
        # A custom plan would copy the operand, which is slow and not ours to interrupt.
        db.execute("SET plan_cache_mode = force_generic_plan")
        times = []
        while min(times, default=1) > LIMIT_SECONDS:
            assert len(times) < TRIES, times
            times.append(seconds_to_cancel(db, operand, operation))
        assert value(db, "SELECT matmul('[1.0,2.0]', '[3.0,4.0]') + 1") == "12.0"
