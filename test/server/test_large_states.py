"""States and rows of many megabytes are built in pieces, and give the same answers."""

import numpy as np
import pytest

from harness.queries import plan, value
from oracle import codec

LENGTH = 1_100_000
# Each row is 1, 2 or 3 everywhere. The change of dtype makes the state move.
ROWS = f"""(
    SELECT i, tensor_ones('{{{LENGTH}}}', CASE i WHEN 1 THEN 'int8' ELSE 'float64' END) * i AS t
    FROM generate_series(1, 3) i
) rows"""
STATES = f"(SELECT tensor_state_of_sum(t) AS state FROM {ROWS} GROUP BY i % 2) states"


@pytest.mark.parametrize(
    ("query", "each"),
    [
        (f"SELECT sum(t) FROM {ROWS}", 6),
        (f"SELECT variance(t) FROM {ROWS}", 1),
        (f"SELECT sum(t) FROM (SELECT sum(t) OVER (ORDER BY i) AS t FROM {ROWS}) sums", 10),
        (f"SELECT tensor_state_sum(tensor_state_merge(state)) FROM {STATES}", 6),
        (
            "SELECT sum(tensor_state_sum(tensor_state_combine(state, state))"
            f" + tensor_state_sum(state)) FROM {STATES}",
            18,
        ),
        (
            f"SELECT tensor_scatter_agg(i % {LENGTH}, 2, '{{{LENGTH}}}')"
            f" FROM generate_series(1, {LENGTH}) i",
            2,
        ),
    ],
    ids=["sum", "variance", "window", "merge", "shared", "scatter"],
)
def test_results(module_db, query, each):
    facts = f"SELECT ARRAY[reduce_min(t), reduce_max(t), size(t)]::float8[] FROM ({query}) q(t)"
    assert value(module_db, facts) == [each, each, LENGTH]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_covariance_that_is_summed_in_bands(db, workers):
    rows = np.random.default_rng(0).standard_normal((300, 1700))
    codec.register(db)
    db.execute("CREATE TABLE wide AS SELECT value AS t FROM unstack(%b)", [rows])
    db.execute(f"""
        ALTER TABLE wide SET (parallel_workers = {workers});
        SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; ANALYZE wide
    """)
    query = "SELECT tensor_send(covariance(t)) FROM wide"
    assert ("Partial" in plan(db, query)) == bool(workers)
    got = codec.decode(db.execute(query, binary=True).fetchone()[0])
    np.testing.assert_allclose(got, np.cov(rows.T), rtol=0, atol=1e-13)


def test_a_large_row_of_results_is_whole_and_can_be_stored(db):
    """The scores' odd size leaves padding before the indices."""
    top = f"top_k(tensor_ones('{{{LENGTH + 1}}}', 'int8'), {LENGTH + 1})"
    db.execute(f"CREATE TABLE kept AS SELECT * FROM {top}")
    facts = "ARRAY[reduce_sum(scores), reduce_sum(indices)]::int8[]"
    for source in ("kept", f"(SELECT (r).* FROM (SELECT {top} AS r OFFSET 0) s) s"):
        assert value(db, f"SELECT {facts} FROM {source}") == [LENGTH + 1, sum(range(LENGTH + 1))]
