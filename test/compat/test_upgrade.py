"""A database made by a release's own library, taken through the steps of CHANGELOG.md."""

import re
import shutil
from pathlib import Path

import pytest

from compat import catalog, releases
from harness import ROOT, Installation, Server
from harness.queries import info, plan, value

pytestmark = pytest.mark.slow

TABLES = ["every_dtype", "compressed", "items", "part_0", "part_1", "sorted", "states"]
VIEWS = ["chains", "groups", "elements"]
WHOLE = "astype(sign(v), '{}')"
# A column of `states`: the kind and arguments of its state, and an aggregate that the state gives.
STATES = {
    "sum": ("sum", "v", "avg"),
    "nansum": ("nansum", "v", "nansum"),
    "min": ("min", "v", "min"),
    "max": ("max", "v", "max"),
    "nanmin": ("nanmin", "v", "nanmin"),
    "nanmax": ("nanmax", "v", "nanmax"),
    "moments": ("moments", "v", "var_samp"),
    "nanmoments": ("nanmoments", "v", "nanstddev_pop"),
    "weighted": ("weighted", "v, id", "weighted_avg"),
    "whole_sum": ("sum", WHOLE.format("int8"), "sum"),
    "whole_moments": ("moments", WHOLE.format("int64"), "var_pop"),
}


def contents(db):
    rows = {name: sorted(db.execute(f"SELECT r::text FROM {name} r")) for name in TABLES + VIEWS}
    assert all(rows.values())
    definitions = [value(db, "SELECT pg_get_viewdef(%s::regclass)", name) for name in VIEWS]
    return rows, definitions


def replace_files(old, new):
    """As a package manager would."""
    for source, target in [
        (new.pkglibdir, old.pkglibdir),
        (new.sharedir / "extension", old.sharedir / "extension"),
    ]:
        for file in target.glob("tensor*"):
            file.unlink()
        for file in source.glob("tensor*"):
            shutil.copy(file, target)


def check_indexes(db):
    for index in ("items_btree", "items_expression", "items_partial"):
        db.execute("SELECT bt_index_check(%s::regclass, heapallindexed => true)", [index])
    lookups = "SELECT count(*) FROM parts p WHERE EXISTS (SELECT FROM {} WHERE v = p.v OFFSET 0)"
    assert value(db, lookups.format("parts")) == 500
    for used, dropped in [("items_btree", "items_hash"), ("items_hash", "items_btree")]:
        with db.transaction(force_rollback=True):
            db.execute(f"DROP INDEX {dropped}; SET LOCAL enable_seqscan = off")
            assert used in plan(db, lookups.format("items"))
            assert value(db, lookups.format("items")) == 500


def check_generated_columns(db):
    assert value(db, "SELECT bool_and(scaled = v * 2 + 1 AND embedding = v::vector) FROM items")
    with db.transaction(force_rollback=True):
        db.execute("INSERT INTO items (id, v, a) SELECT -id, -v, a FROM items")
        assert value(db, "SELECT bool_and(scaled = v * 2 + 1) FROM items WHERE id < 0")


def check_states(db):
    """Each holds the first half of the rows, and must merge with a new state of the second."""
    for column, (kind, arguments, aggregate) in STATES.items():
        rest = f"(SELECT tensor_state_of_{kind}({arguments}) FROM items WHERE id > 250)"
        merged = f"tensor_state_{aggregate}(tensor_state_combine({column}, {rest}))"
        direct = f"(SELECT {aggregate}({arguments}) FROM items)"
        assert value(db, f"SELECT allclose({merged}, {direct}) FROM states"), column


def check_all(db, stored):
    assert contents(db) == stored
    check_indexes(db)
    check_generated_columns(db)
    check_states(db)


def recompute(db):
    manual = (ROOT / "CHANGELOG.md").read_text()
    users = str(db.execute(re.search(r"```sql\n(SELECT DISTINCT.*?);", manual, re.S)[1]).fetchall())
    assert "index items_product" in users and "column product of table items" in users
    assert "items_btree" not in users
    db.execute("REINDEX INDEX items_product")
    db.execute("UPDATE items SET v = v")


@pytest.mark.parametrize("version", releases.COMMITS)
def test_a_database_survives_the_new_library_and_then_the_update(db, version):
    installation = Installation.of_commit(releases.commit_of(version))
    with Server(installation=installation) as server:
        with server.connect() as old:
            releases.install(old, version)
            assert info(old, "version") == version
            old.execute(Path(__file__).with_name("stored.sql").read_text())
            stored = contents(old)

        server.stop()
        replace_files(installation, Installation.of())
        server.start()

        with server.connect() as new:
            assert info(new, "version") == releases.CURRENT_VERSION
            check_all(new, stored)
            assert "tensor_fused" in plan(new, "SELECT fused FROM chains")

            releases.update(new)
            check_all(new, stored)
            catalog.install(db)
            assert catalog.whole(new) == catalog.whole(db)

            recompute(new)
            new.execute("SELECT bt_index_check('items_product', heapallindexed => true)")
            assert value(new, "SELECT bool_and(product = matmul(transpose(a), v)) FROM items")
