"""The generator of the install and upgrade scripts, in src/install."""

import subprocess
from pathlib import Path

import psycopg
import pytest

from compat import catalog
from harness import ROOT
from harness.queries import value


@pytest.fixture
def awk(tmp_path):
    """Runs one of the generator's programs on texts."""

    def run_program(program, *texts):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.sql").write_text(text)
        files = [f"{number}.sql" for number in range(len(texts))]
        command = ["awk", "-f", ROOT / "src/install" / program, *files]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run_program


def statements(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.partition("\\quit\n")[2]


def test_loops_nest_and_name_their_fields(awk):
    source = "@for A in x y\n@for B(key:cost) in {A}:1 z:2\n{A} {B.key} {B.cost} '{}';\n@end\n@end"
    expanded = "x x 1 '{}';\nx z 2 '{}';\ny y 1 '{}';\ny z 2 '{}';\n"
    assert statements(awk("expand.awk", source)) == expanded


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@for A in x\n{B}\n@end", "2: unknown name or field {B}"),
        ("@for A in x\n--- {a}\n@end", "2: unknown name or field {a}"),
        ("@for A in x\n@end\n{A}", "3: unknown name or field {A}"),
        ("@for A(b:c) in x:y\n{A.d}\n@end", "2: unknown name or field {A.d}"),
        ("@for A(b:c) in x:y\n{A.1}\n@end", "2: unknown name or field {A.1}"),
        ("@for A(b:c) in x:y\n{A}\n@end", "2: unknown name or field {A}"),
        ("@for A(b:c) in x:y z\n@end", '1: "z" does not have the fields of A(b:c)'),
        ("@for A in x:y\n@end", '1: "x:y" does not have the fields of A'),
        ("@for A in x\n@for A in y\n@end\n@end", "2: {A} is already defined"),
        ("@for A in x", "1: this loop has no @end"),
        ("@end", "1: expected"),
        ("@for A x\n@end", "1: expected"),
    ],
)
def test_a_mistake_in_a_source_is_an_error_that_names_its_line(awk, source, message):
    done = awk("expand.awk", source)
    assert done.returncode == 1
    assert done.stderr.startswith(f"0.sql:{message}")


def test_rewrapping_and_reordering_need_no_upgrade(awk):
    released = "CREATE FUNCTION f(a int, b int) RETURNS int;\nCREATE TYPE t (A = 1, B = 2);"
    current = "CREATE TYPE t (\n  B = 2, A = 1);\nCREATE FUNCTION f(a int,\n  b int) RETURNS int;"
    assert statements(awk("upgrade.awk", released, current)) == ""


TOY = Path(__file__).with_name("toy.sql").read_text()


def without(*starts):
    return "".join(line for line in TOY.splitlines(True) if not line.startswith(starts))


@pytest.fixture
def db(module_db):
    with module_db.transaction(force_rollback=True):
        yield module_db


@pytest.fixture
def update(awk, server, db):
    """Installs toy.sql. Gives a function that updates it, and checks that against an install."""
    directory = server.installation.sharedir / "extension"
    (directory / "toy.control").write_text("default_version = '1'")
    (directory / "toy--1.sql").write_text(TOY)
    db.execute("CREATE EXTENSION toy")

    def update_to(changed, *steps):
        (directory / "toy--2.sql").write_text(changed)
        (directory / "toy--1--2.sql").write_text(
            statements(awk("upgrade.awk", TOY, changed, *steps))
        )
        before = catalog.whole(db, ["toy"])
        with db.transaction():
            db.execute("ALTER EXTENSION toy UPDATE TO '2'")
        updated = catalog.whole(db, ["toy"])
        assert updated != before
        with db.transaction(force_rollback=True):
            db.execute("DROP EXTENSION toy CASCADE; CREATE EXTENSION toy VERSION '2'")
            assert catalog.whole(db, ["toy"]) == updated

    return update_to


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("COST 5 ", "COST 6 "),
        ("SUPPORT toy_support ", ""),
        ("'int4abs'", "'int4um'"),
        (" IS '", " IS 'it''s (changed) "),
        ("SSPACE = 4096", "SSPACE = 8192"),
        ("RESTRICT = eqsel, ", ""),
        ("JOIN = eqjoinsel", "JOIN = areajoinsel"),
        ("STORAGE = external", "STORAGE = main"),
        ("toy_size(toy);", "toy_size(toy) AS ASSIGNMENT;"),
        ("_length(toy);", "_length(toy) AS ASSIGNMENT;"),
        ("SELECT name FROM", "SELECT name, 1 AS one FROM"),
        ("toy_support", "toy_renamed_support"),
        ("toy_step", "toy_renamed_step"),
    ],
)
def test_an_upgrade_follows_a_changed_declaration(update, old, new):
    update(TOY.replace(old, new))


def test_an_upgrade_adds_an_access_method_and_its_operator_class(update):
    update(f"""{TOY}
        CREATE FUNCTION toy_handler(internal) RETURNS index_am_handler
            LANGUAGE internal AS 'hashhandler';
        CREATE ACCESS METHOD toy_hash TYPE INDEX HANDLER toy_handler;
        CREATE OPERATOR CLASS toy_ops DEFAULT FOR TYPE toy USING toy_hash AS
            OPERATOR 1 ===, FUNCTION 1 toy_size(toy);
    """)


def test_an_upgrade_drops_what_is_gone_before_what_that_uses(update):
    gone = ("FUNCTION toy_step", "AGGREGATE", "FUNCTION toy_eq", "OPERATOR", "FUNCTION toy_size")
    starts = [f"CREATE {name}" for name in (*gone, "CAST", "VIEW", "FUNCTION toy_abs")]
    update(without(*starts, "COMMENT", "REVOKE"))


def test_a_cast_changes_its_context_under_a_view_that_uses_it(db, update):
    db.execute("CREATE VIEW mine AS SELECT 'abc'::toy::int AS n")
    update(TOY.replace("toy_size(toy);", "toy_size(toy) AS ASSIGNMENT;"))
    assert value(db, "SELECT n FROM mine") == 3


def test_a_column_that_uses_a_dropped_function_stops_the_update(db, update):
    db.execute("CREATE TABLE mine (a int, b int GENERATED ALWAYS AS (toy_step(a, a)) STORED)")
    db.execute("INSERT INTO mine VALUES (2)")
    with pytest.raises(psycopg.errors.DependentObjectsStillExist):
        update(without("CREATE FUNCTION toy_step", "CREATE AGGREGATE"))
    assert value(db, "SELECT b FROM mine") == 4


def test_steps_check_and_migrate_a_table_before_its_view_changes(db, update):
    steps = """
        DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM toy_store WHERE name = ''); END $$;
@replaces CREATE TABLE toy_store
        ALTER TABLE toy_store ADD size int;
        UPDATE toy_store SET size = length(name);"""
    changed = TOY.replace("name text)", "name text, size int)").replace("T name", "T name, size")
    db.execute("INSERT INTO toy_store VALUES ('abc'), ('')")
    with pytest.raises(psycopg.errors.AssertFailure):
        update(changed, steps)
    db.execute("DELETE FROM toy_store WHERE name = ''")
    update(changed, steps)
    assert value(db, "SELECT size FROM toy_names") == 3


def test_a_step_stands_in_for_a_removal_once_the_successor_exists(awk):
    changed = TOY.replace("toy_step(a int, b int)", "toy_step(a int, b int, c int DEFAULT 0)")
    steps = "@replaces CREATE FUNCTION toy_step(\nBY HAND;\n"
    created, by_hand = statements(awk("upgrade.awk", TOY, changed, steps)).splitlines()
    assert created.startswith("CREATE FUNCTION toy_step(a int, b int, c int")
    assert by_hand == "BY HAND;"


@pytest.mark.parametrize("named", ["CREATE VIEW toy_names", "CREATE FUNCTION toy_", "CREATE INDEX"])
def test_a_step_must_name_one_statement_that_changes(awk, named):
    done = awk("upgrade.awk", TOY, TOY.replace("COST 5 ", ""), f"@replaces {named}\nSELECT 1;")
    assert done.returncode == 1
    assert f"has changed or is gone: {named}" in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (
            "(a int, b int)",
            "(a int, b int, c int DEFAULT 0)",
            "privileges: CREATE FUNCTION toy_step",
        ),
        ("(a int, b int)", "(x int, b int)", "FUNCTION toy_step"),
        ("toy_size(toy) RETURNS int", "toy_size(toy) RETURNS int8", "FUNCTION toy_size"),
        ("DEFAULT '{1,2}'", "DEFAULT '{}'", "FUNCTION toy_abs"),
        (", HASHES", "", "its HASHES has changed"),
        ("ALIGNMENT = double", "ALIGNMENT = int4", "its ALIGNMENT has changed"),
        ("name text)", "name text, size int)", "this table has changed"),
        ("CREATE TABLE toy_store", "CREATE TABLE other", "gone or has changed: CREATE TABLE"),
        ("CREATE TYPE toy", "CREATE TYPE other", "gone or has changed: CREATE TYPE"),
        ("'toy_text'", "'other'", "DO $$"),
    ],
)
def test_a_change_that_needs_a_step_is_an_error_without_one(awk, old, new, named):
    done = awk("upgrade.awk", TOY, TOY.replace(old, new))
    assert done.returncode == 1
    assert named in done.stderr
