"""A database made by a release's own library, taken through the steps of CHANGELOG.md."""

import contextlib
import re
import shutil
from pathlib import Path

import pytest

from compat import catalog, releases
from docs import pages
from harness import ROOT, Installation, Server
from harness.queries import info, plan, value
from models import zoo

pytestmark = pytest.mark.slow
each_release = pytest.mark.parametrize("version", releases.COMMITS)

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
# For each column of `more_states`: its type's prefix, an aggregate of its kind, and how it is read.
STATES_SINCE_0_2 = {
    "spread": ("covariance_state", "tensor_state_of_covariance(v)", "tensor_state_covariance({})"),
    "raw_spread": ("covariance_state", "raw_covariance(v)", "tensor_state_correlation({})"),
    "scattered": (
        "scatter_state",
        "raw_scatter(id % 7, id, '{7}')",
        "tensor_scatter_state_final({})",
    ),
    "neighbors": (
        "neighbor_state",
        "raw_neighbors(v, id, tensor_eye(24, dtype => 'float32'), 3)",
        "(tensor_neighbor_state_result({})).ids",
    ),
    "scaled": (
        "state",
        "tensor_state_of_sum(astype(v, 'float64') * 1e306::float8)",
        "tensor_state_avg({})",
    ),
    "compensated": (
        "state",
        "tensor_state_of_weighted((9007199254740993 + id)::tensor, id)",
        "tensor_state_weighted_avg({})",
    ),
}

INSTALLS = re.compile(r"\s*CREATE EXTENSION (tensor|vector)")
# Part of each released example that now prints something else. CHANGELOG.md must say why.
CHANGED = ["value::int >= 99 FROM tensor_stats() WHERE name = 'cache_hits'"]

# A dump names a function with all of its arguments. CHANGELOG.md says to grant this one again.
LOST_GRANT = "ERROR:  function public.onnx_import(text, bytea, text, text, boolean) does not exist"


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


def check_states_since_0_2(db):
    for column, (prefix, aggregate, answer) in STATES_SINCE_0_2.items():
        rest = f"(SELECT {aggregate} FROM items WHERE id > 250)"
        merged = answer.format(f"tensor_{prefix}_combine({column}, {rest})")
        direct = answer.format(f"(SELECT {aggregate} FROM items)")
        assert value(db, f"SELECT allclose({merged}, {direct}) FROM more_states"), column


def model_results(db):
    models = (
        "SELECT name, model, tokenizer, pooling, batchable, inputs, outputs FROM onnx_model_store"
    )
    db.execute("SET ROLE analyst")
    results = (
        db.execute(f"{models} ORDER BY name").fetchall(),
        db.execute("TABLE scores").fetchall(),
    )
    assert value(
        db,
        "SELECT bool_and(has_function_privilege(oid, 'EXECUTE')) FROM pg_proc"
        " WHERE proname = 'onnx_import'",
    )
    db.execute("RESET ROLE")
    assert all(results)
    return results


@contextlib.contextmanager
def released_server(version):
    """A server with a release's own build, and a function that installs this version over it."""
    installation = Installation.of_commit(releases.commit_of(version))
    with Server(installation=installation) as server:

        def install_this_version():
            server.stop()
            replace_files(installation, Installation.of())
            server.start()

        yield server, install_this_version


@each_release
def test_a_database_survives_the_update_and_its_dump_restores(db, version):
    since_0_2 = version != "0.1.0"
    with released_server(version) as (server, install_this_version):
        with server.connect() as old:
            releases.install(old, version)
            assert info(old, "version") == version
            old.execute(Path(__file__).with_name("stored.sql").read_text())
            stored = contents(old)
            if since_0_2:
                zoo.add(old, "lookup", zoo.LOOKUP)
                old.execute(Path(__file__).with_name("stored_since_0.2.sql").read_text())
                states, models = old.execute("TABLE more_states").fetchall(), model_results(old)
        dump = server.run("pg_dump").stdout

        install_this_version()
        with server.connect() as new:
            # Values can be read, and so dumped, even before the update.
            assert sorted(new.execute("SELECT r::text FROM items r")) == stored[0]["items"]
            releases.update(new, version)
            assert info(new, "version") == releases.CURRENT_VERSION
            check_all(new, stored)
            assert "tensor_fused" in plan(new, "SELECT fused FROM chains")
            if since_0_2:
                assert new.execute("TABLE more_states").fetchall() == states
                check_states_since_0_2(new)
                assert model_results(new) == models
                grant = r"GRANT ALL ON FUNCTION public.onnx_import\(.*\) TO analyst;"
                assert re.search(grant, server.run("pg_dump", "--schema-only").stdout)
                new.execute("DROP OWNED BY analyst")

            catalog.install(db)
            names = releases.extensions(version)
            assert catalog.whole(new, names) == catalog.whole(db, names)

            recompute(new)
            new.execute("SELECT bt_index_check('items_product', heapallindexed => true)")
            assert value(new, "SELECT bool_and(product = matmul(transpose(a), v)) FROM items")

        with server.database(extension=False) as restored:
            errors = server.run("psql", "-Xq", restored.info.dbname, input=dump).stderr
            assert errors.splitlines() == ([LOST_GRANT] if version == "0.2.0" else [])
            check_states(restored)
            if since_0_2:
                check_states_since_0_2(restored)
                assert restored.execute("TABLE scores").fetchall() == models[1]


@each_release
def test_the_examples_of_a_release_print_the_same_on_an_updated_database(version, tmp_path):
    examples = {}
    for path, text in releases.manual(version).items():
        (tmp_path / "page.md").write_text(text)
        examples[path] = pages.examples(tmp_path / "page.md")
    assert sum(map(len, examples.values())) > 300

    with released_server(version) as (server, install_this_version):
        with server.connect("template1") as old:
            releases.install(old, version)
        install_this_version()
        with server.connect("template1") as new:
            releases.update(new, version)

        wrong = {}
        for number, shown in enumerate(filter(None, examples.values())):
            server.psql("-c", f"CREATE DATABASE page_{number}")
            with server.connect(f"page_{number}") as db:
                wrong |= pages.misprinted(db, [x for x in shown if not INSTALLS.match(x[0])])
    unexplained = [report for sql, report in wrong.items() if not any(x in sql for x in CHANGED)]
    assert not unexplained, "\n".join(unexplained)
