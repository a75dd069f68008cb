"""A reduction over an element-wise expression takes no memory of the expression's size."""

import pytest

from harness.queries import process_status, value

# Two vectors broadcast to 32 MB, so the expression alone is large.
SIDE = 2048
EXPRESSION_KB = SIDE * SIDE * 8 // 1024
OPERANDS = f"""
    SELECT reshape(tensor_arange(0, {SIDE}), '{{-1,1}}') AS a, tensor_arange(0, {SIDE}) AS b
    OFFSET 0
"""
SQUARED_GAPS = SIDE**2 * (SIDE**2 - 1) // 6

CALLS = {
    "reduce_sum((a - b) ^ 2)": SQUARED_GAPS,
    "reduce_sum(reduce_sum((a - b) ^ 2, 0))": SQUARED_GAPS,
    "reduce_sum(reduce_mean((a - b) ^ 2, -1))": SQUARED_GAPS / SIDE,
    "reduce_sum(3 * reduce_to_1d(2 * (a - b) ^ 2, 1, 0.5))": 3 * SQUARED_GAPS,
    "reduce_var(a - b)": SQUARED_GAPS / SIDE**2,
    "norm(a - b, p => 'Infinity')": SIDE - 1,
    "argmin(a - b)": SIDE - 1,
    "count_nonzero(a - b)": SIDE * (SIDE - 1),
    "reduce_sum(histogram(a - b, 4, 0, 0.5))": SIDE,
}


def answer_and_growth(server, dbname, call, fusion):
    """The answer, and by how many kB a new backend's peak memory grew."""
    with server.connect(dbname) as db:
        db.execute(f"SET tensor.fusion = {fusion}")
        value(db, "SELECT reduce_sum('[1]')")
        before = process_status(db, "VmHWM")
        answer = value(db, f"SELECT {call} FROM ({OPERANDS}) operands")
        return answer, process_status(db, "VmHWM") - before


@pytest.mark.parametrize(("call", "expected"), CALLS.items())
def test_no_temporary_of_the_full_size(server, module_db, call, expected):
    fused, growth = answer_and_growth(server, module_db.info.dbname, call, "on")
    unfused, unfused_growth = answer_and_growth(server, module_db.info.dbname, call, "off")
    assert fused == unfused == expected
    assert growth < EXPRESSION_KB / 4
    assert unfused_growth > EXPRESSION_KB * 3 / 4
