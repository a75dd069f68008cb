"""Comparing a search of the index with the sort that it replaces."""

import math

import pytest

from harness.queries import plan, value

NODE = "Tensor Search"


def comparable(distance):
    return "NaN" if distance is not None and math.isnan(distance) else distance


def _same_as_sort(db, query):
    """The query's last column is its distance. Rows may differ only among the last ties."""
    with db.transaction(force_rollback=True):
        db.execute(
            "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off"
        )
        assert NODE in plan(db, query)
        found = db.execute(query, prepare=False).fetchall()
        db.execute("SET LOCAL enable_seqscan = on; SET LOCAL enable_sort = on")
        db.execute("SET LOCAL enable_indexscan = off")
        assert NODE not in plan(db, query)
        expected = db.execute(query, prepare=False).fetchall()
    found, expected = ([(*row[:-1], comparable(row[-1])) for row in r] for r in (found, expected))
    assert [row[-1] for row in found] == [row[-1] for row in expected], query
    assert len(set(found)) == len(set(expected))
    ends = {row[-1] for row in expected[:1] * ("OFFSET" in query) + expected[-1:]}
    assert {row[-1] for row in set(found) ^ set(expected)} <= (ends if "LIMIT" in query else set())
    return found


def _search_report(db, query):
    """The search node of EXPLAIN ANALYZE, from the plan that the planner picks."""
    nodes = [value(db, f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}")[0]["Plan"]]
    while nodes and nodes[-1].get("Custom Plan Provider") != NODE:
        nodes += nodes.pop().get("Plans", [])
    assert nodes, plan(db, query)
    return nodes[-1]


@pytest.fixture
def same_as_sort():
    return _same_as_sort


@pytest.fixture
def search_report():
    return _search_report
