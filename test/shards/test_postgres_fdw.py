"""A table partitioned over two more servers with postgres_fdw, set up as docs/scaling.md says."""

import contextlib
import re

import numpy as np
import pytest

from harness import Server
from harness.installation import ROOT
from oracle import codec

ROWS = """
    SELECT i, i % 6, tensor_randn('{8}', seed => i, dtype => 'float32') + 1000 * (i % 6)
    FROM generate_series(1, 600) i"""
MANUAL = (ROOT / "docs/scaling.md").read_text()


def manual_block(first_line):
    return re.search(rf"^-- {first_line}\n.*?(?=^```)", MANUAL, re.DOTALL | re.MULTILINE)[0]


@pytest.fixture(scope="module")
def db(module_db):
    """The coordinator. Its table `whole` has the rows that `items` has on the shards."""
    with contextlib.ExitStack() as stack:
        setup = manual_block("On the coordinator.")
        for name in ("east", "west"):
            shard = stack.enter_context(Server())
            shard.psql("-c", manual_block("On each shard."))
            assert f"host '{name}.example'" in setup
            setup = setup.replace(f"{name}.example", shard.host)
        module_db.execute(setup)
        codec.register(module_db)
        module_db.execute(f"INSERT INTO items {ROWS}")
        module_db.execute(f"CREATE TABLE whole (LIKE items); INSERT INTO whole {ROWS}; ANALYZE")
        module_db.execute("ANALYZE items")
        yield module_db


def remote_sql(db, query):
    """What each shard is sent."""
    plan = "\n".join(line for (line,) in db.execute(f"EXPLAIN (VERBOSE) {query.format('items')}"))
    sent = re.findall(r"Remote SQL: (.*)", plan)
    assert len(sent) == 2, plan
    assert not any("tensor_fused" in statement for statement in sent)
    return sent


def assert_as_on_one_server(db, query, rtol=0):
    sharded, whole = (
        db.execute(query.format(table), binary=True).fetchall() for table in ("items", "whole")
    )
    assert whole
    for ours, theirs in zip(sharded, whole, strict=True):
        for value, expected in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(value, expected, rtol=rtol, strict=True)


def test_rows_reach_both_shards_and_come_back_unchanged(db):
    assert db.execute("SELECT count(DISTINCT tableoid) FROM items").fetchone() == (2,)
    assert_as_on_one_server(db, "SELECT * FROM {} ORDER BY id")


@pytest.mark.parametrize(
    ("condition", "shipped"),
    [
        ("reduce_max(sin(v * 2 + 1)) > 0.9", r"reduce_max\(public.sin\("),
        ("v <-> 'float32:[0,0,0,0,0,0,0,1]' < 3", r"<->.*float32:\[0.0,"),
        ("v[0] - v[-1] > 1", r"v\[0"),
    ],
)
def test_filters_run_on_the_shards(db, condition, shipped):
    query = f"SELECT id FROM {{}} WHERE {condition} ORDER BY id"
    for sent in remote_sql(db, query):
        assert re.search(f"WHERE.*{shipped}", sent)
    assert_as_on_one_server(db, query)


@pytest.mark.parametrize(
    "aggregate",
    [
        "avg(v)",
        "stddev((v - 1) * v)",
        "nanmax(softmax(v))",
        "weighted_avg(v, id)",
        "covariance(v)",
        "quantiles(v, '{{0.5,0.9}}')",
        "tensor_scatter_agg(id % 3, id, '{{3}}')",
        "tensor_agg(v ORDER BY id)",
    ],
)
def test_aggregates_grouped_by_the_partition_key_run_on_the_shards(db, aggregate):
    query = f"SELECT tenant, {aggregate} FROM {{}} GROUP BY tenant ORDER BY tenant"
    name = aggregate.partition("(")[0]
    assert all(re.search(rf"public\.{name}\(.*GROUP BY", sent) for sent in remote_sql(db, query))
    assert_as_on_one_server(db, query)


def test_shards_sort_by_distance(db):
    query = "SELECT id FROM {} ORDER BY v <-> 'float32:[0,0,0,0,0,0,0,1]' LIMIT 10"
    assert all(re.search("ORDER BY.*<->", sent) for sent in remote_sql(db, query))
    assert_as_on_one_server(db, query)


def test_other_aggregates_fetch_the_rows(db):
    query = "SELECT avg(v), stddev(v), covariance(v) FROM {}"
    assert all("avg" not in sent for sent in remote_sql(db, query))
    assert_as_on_one_server(db, query, rtol=1e-6)


def test_states_from_the_shards_combine_on_the_coordinator(db):
    """The manual's way to a statistic of the whole table, without moving its rows."""
    query = manual_block("A statistic of the whole table.")
    assert all("moments(v)" in sent for sent in remote_sql(db, query))
    (sharded,) = db.execute(query, binary=True).fetchone()
    (whole,) = db.execute("SELECT stddev(v) FROM whole", binary=True).fetchone()
    np.testing.assert_allclose(sharded, whole, rtol=1e-6, strict=True)
