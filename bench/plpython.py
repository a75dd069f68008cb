"""PL/Python with NumPy as a peer: on raw bytes, its quickest, and on real[], its usual."""

from bench.measure import Peer, Run, outrun
from bench.wire import Array
from bench.workbench import Workbench

# How each SQL type becomes the array x, and how the array y is returned.
CONVERSIONS = {
    "bytea": ("np.frombuffer(v, np.float32)", "y.tobytes()"),
    "real[]": ("np.array(v, np.float32)", "y.tolist()"),
}
ANSWERS = {"bytea": "tensor_from_bytes({}, 'float32')", "real[]": "{}"}

# Imports and weights are paid for on a connection's first call only.
FUNCTION = """
CREATE OR REPLACE FUNCTION {name}(v {sql_type}) RETURNS {sql_type}
LANGUAGE plpython3u IMMUTABLE STRICT AS $$
if not SD:
    import numpy as np
    {setup}
    def compute(v):
        x = {read}
        {body}
        return {write}
    SD["compute"] = compute
return SD["compute"](v)
$$"""


def peers(
    bench: Workbench, name: str, body: str, expected: Array, target: float, setup: str = ""
) -> list[Peer]:
    """`body` is one line of Python that computes y from x, and from what `setup` defines."""

    def scan(sql_type: str, table: str) -> Run:
        read, write = CONVERSIONS[sql_type]
        parts = {"setup": setup, "read": read, "body": body, "write": write}
        bench.db.execute(FUNCTION.format(name=f"numpy_{name}", sql_type=sql_type, **parts))
        return bench.scan(f"numpy_{name}(v)", table, expected, ANSWERS[sql_type])

    on_bytes = scan("bytea", bench.items("bytea"))
    part = bench.data()[: max(bench.rows // 50, len(expected))]
    on_part = scan("real[]", bench.table("some_items", "real[]", part))
    scaled_up = f"PL/Python on real[], scaled up from {len(part):,} rows"
    return [
        outrun("PL/Python on bytea", on_bytes, target),
        # It converts each item through a Python object, and would take minutes on them all.
        outrun(scaled_up, lambda: on_part() * bench.rows / len(part), target),
    ]
