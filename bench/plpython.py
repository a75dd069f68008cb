"""PL/Python with NumPy as a peer: on raw bytes, its quickest, and on real[], its usual."""

from bench.measure import Peer, outrun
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
    found = []
    for sql_type, (read, write) in CONVERSIONS.items():
        function = f"numpy_{name}"
        parts = {"setup": setup, "read": read, "body": body, "write": write}
        bench.db.execute(FUNCTION.format(name=function, sql_type=sql_type, **parts))
        scan = bench.scan(f"{function}(v)", bench.items(sql_type), expected, ANSWERS[sql_type])
        found.append(outrun(f"PL/Python on {sql_type}", scan, target))
    return found
