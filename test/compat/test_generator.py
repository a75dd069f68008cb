"""The generator of the install and upgrade scripts, in src/install."""

import subprocess

import pytest

from compat import catalog, releases
from harness import ROOT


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


def script(extension):
    return (releases.DIRECTORY / f"{extension}--0.1.0.sql").read_text()


def test_rewrapping_and_reordering_need_no_upgrade(awk):
    released = "CREATE FUNCTION f(a int, b int) RETURNS int;\nCREATE TYPE t (A = 1, B = 2);"
    current = "CREATE TYPE t (\n  B = 2, A = 1);\nCREATE FUNCTION f(a int,\n  b int) RETURNS int;"
    assert statements(awk("upgrade.awk", released, current)) == ""


# What to replace, wherever it occurs, in the install script of 0.1.0.
CHANGES = [
    ("tensor", "COST 5 ", "COST 6 "),
    ("tensor", "SUPPORT tensor_fusion_support ", ""),
    ("tensor", "'tensor_ndim'", "'tensor_size'"),
    ("tensor", " IS '", " IS 'it''s (changed) "),
    ("tensor", "SSPACE = 4096", "SSPACE = 8192"),
    ("tensor", "RESTRICT = eqsel, ", ""),
    ("tensor", "JOIN = scalarltjoinsel", "JOIN = areajoinsel"),
    ("tensor", "STORAGE = external", "STORAGE = main"),
    ("tensor_pgvector", "COST 5", "COST 6"),
    ("tensor_pgvector", "IS 'casts", "IS 'converts"),
]


def catalog_after(db, extension, *versions):
    """Installs the first version and updates to the others, in a transaction that is undone."""
    with db.transaction(force_rollback=True):
        if extension == "tensor_pgvector":
            db.execute("CREATE EXTENSION vector; CREATE EXTENSION tensor")
        db.execute(f"CREATE EXTENSION {extension} VERSION '{versions[0]}'")
        for version in versions[1:]:
            db.execute(f"ALTER EXTENSION {extension} UPDATE TO '{version}'")
        return catalog.whole(db)


@pytest.mark.parametrize(("extension", "old", "new"), CHANGES)
def test_an_upgrade_follows_a_changed_declaration(awk, server, empty_db, extension, old, new):
    released = script(extension)
    changed = released.replace(old, new)
    releases.offer(server.installation)
    directory = server.installation.sharedir / "extension"
    (directory / f"{extension}--changed.sql").write_text(changed)
    upgrade = statements(awk("upgrade.awk", released, changed))
    (directory / f"{extension}--0.1.0--changed.sql").write_text(upgrade)

    updated = catalog_after(empty_db, extension, "0.1.0", "changed")
    assert updated == catalog_after(empty_db, extension, "changed")
    assert updated != catalog_after(empty_db, extension, "0.1.0")


@pytest.mark.parametrize(
    ("extension", "old", "new", "named"),
    [
        ("tensor", "ndim(t tensor)", "rank(t tensor)", "FUNCTION ndim"),
        ("tensor", "ndim(t tensor)", "ndim(x tensor)", "FUNCTION ndim"),
        ("tensor", "ndim(t tensor) RETURNS integer", "ndim(t tensor) RETURNS int8", "ndim"),
        ("tensor", "DEFAULT 'l2'", "DEFAULT 'l1'", "FUNCTION pairwise_distance"),
        ("tensor", ", HASHES", "", "its HASHES has changed"),
        ("tensor", "ALIGNMENT = double", "ALIGNMENT = int4", "its ALIGNMENT has changed"),
        ("tensor", " AS ASSIGNMENT", " AS IMPLICIT", "CREATE CAST"),
        ("tensor", "OPERATOR 1 *<, ", "", "OPERATOR CLASS"),
        ("tensor_pgvector", " AS ASSIGNMENT", "", "CREATE CAST"),
        ("tensor_pgvector", "'vector', 'halfvec'", "'vector'", "DO $$"),
    ],
)
def test_a_change_that_no_upgrade_can_make_is_an_error(awk, extension, old, new, named):
    released = script(extension)
    done = awk("upgrade.awk", released, released.replace(old, new))
    assert done.returncode == 1
    assert named in done.stderr
