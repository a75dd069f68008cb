"""Fusion and batching below another extension's plan node."""

from pathlib import Path

import pytest

from harness import Installation, Server, run, scratch_directory
from harness.queries import counters, plan

LAYER = "relu(linear(v, (SELECT w FROM model)))"


@pytest.fixture(scope="module")
def server():
    """The system's compiler can read this server's headers."""
    with Server(installation=Installation.of("system")) as own:
        yield own


@pytest.fixture(scope="module")
def library(server):
    built = scratch_directory() / "passing_scan.so"
    headers = run(server.bindir / "pg_config", "--includedir-server").strip()
    source = Path(__file__).with_name("passing_scan.c")
    run("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{headers}", "-o", built, source)
    return built


@pytest.mark.parametrize(
    ("query", "is_batched"),
    [
        (f"SELECT sum({LAYER}) FROM items", True),
        (f"SELECT id FROM items ORDER BY norm({LAYER}), id", True),
        # Nothing says that the other node reads its child to the end.
        (f"SELECT {LAYER} FROM items", False),
    ],
)
def test_calls_are_fused_and_are_batched_where_every_row_is_read(
    server, db, library, query, is_batched
):
    db.execute("""
        CREATE TABLE model AS SELECT tensor_randn('{5,8}', 1) AS w;
        CREATE TABLE items AS SELECT id, tensor_randn('{8}', id) AS v FROM generate_series(1,99) id;
        ANALYZE; SET tensor.fusion = off; SET tensor.batching = off""")
    with server.connect(db.info.dbname) as other:
        other.execute(f"LOAD '{library}'; LOAD 'tensor'")
        above, _, below = plan(other, query).partition("->")
        assert "Passing" in above and "tensor_fused" in below
        assert other.execute(query).fetchall() == db.execute(query).fetchall()
        assert (counters(other)["batched_rows"] > 90) == is_batched
