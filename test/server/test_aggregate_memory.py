"""An aggregate's memory does not grow with its rows, nor a window's with its frames."""

import pytest

from harness.queries import process_status

# In a select list, generate_series needs no tuplestore.
ROWS = (
    "(SELECT generate_series(1, {}) AS i) s, CAST(tensor_ones('{{64}}') * i AS tensor(float32)) t"
)


def peak_kilobytes(db, query):
    db.execute(query)
    return process_status(db, "VmHWM")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT avg(t), nanmax(t), stddev(t), weighted_avg(t, i), covariance(t) FROM {}",
        "SELECT count(a), count(b) FROM (SELECT stddev(t) OVER w AS a, tensor_agg(t) OVER w AS b"
        " FROM {} WINDOW w AS (ROWS 2 PRECEDING)) frames",
        "SELECT nearest_neighbors(t, i, tensor_ones('{{20,64}}'), 10, 'cosine') FROM {}",
    ],
    ids=["plain", "window", "neighbors"],
)
def test_memory_is_flat(db, query):
    db.execute("SET jit = off; SET work_mem = '64kB'")
    few, many = (peak_kilobytes(db, query.format(ROWS.format(n))) for n in (1000, 100_000))
    # The rows alone are 25 MB.
    assert many - few < 2000
