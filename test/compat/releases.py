"""The released versions: their frozen install scripts, and the commits that they were made from."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from compat.catalog import EXTENSIONS, is_manual
from harness import ROOT, Connection, Installation, run

DIRECTORY = Path(__file__).with_name("releases")
VERSIONS = sorted(path.stem.removeprefix("tensor--") for path in DIRECTORY.glob("tensor--*.sql"))
CURRENT_VERSION = re.findall(r"default_version = '(.*)'", (ROOT / "tensor.control").read_text())[0]
COMMITS = {
    "0.1.0": "02b7f00dc86d50b0fa266dd02a6053fac1260ffa",
    "0.2.0": "faa9c9274e8b7546e3fa4e184500b495c144e135",
}


def commit_of(version: str) -> str:
    """Skips the test in an archive or a shallow clone, except in CI."""
    commit = COMMITS[version]
    found = subprocess.run(["git", "cat-file", "-e", commit], cwd=ROOT, capture_output=True)
    if found.returncode and not os.environ.get("CI"):
        pytest.skip("needs the project's git history")
    return commit


def extensions(version: str) -> list[str]:
    return [name for name in EXTENSIONS if (DIRECTORY / f"{name}--{version}.sql").exists()]


def manual(version: str) -> dict[str, str]:
    """The pages for users as they were released, by path."""
    commit = commit_of(version)
    paths = run("git", "ls-tree", "-r", "--name-only", commit).splitlines()
    return {path: run("git", "show", f"{commit}:{path}") for path in paths if is_manual(path)}


def offer(installation: Installation) -> None:
    """Lets CREATE EXTENSION make an earlier release's catalog, as it is once this library is in.

    CREATE FUNCTION wants its C symbol. So a function whose symbol is gone is made with one of
    PL/pgSQL's, and then given a symbol that no library has.
    """
    exported = symbols(installation)

    def stand_in(match: re.Match[str]) -> str:
        return match[0] if match[1] in exported else "'$libdir/plpgsql', 'plpgsql_validator'"

    for script in DIRECTORY.glob("*.sql"):
        if not script.stem.endswith(f"--{CURRENT_VERSION}"):
            (installation.sharedir / "extension" / script.name).write_text(
                re.sub(r"'MODULE_PATHNAME', '(\w+)'", stand_in, script.read_text())
                + "UPDATE pg_proc SET probin = 'MODULE_PATHNAME', prosrc = 'gone'"
                " WHERE prosrc = 'plpgsql_validator' AND proname <> prosrc;"
            )


def symbols(installation: Installation) -> set[str]:
    """The entry points of the extensions' libraries."""
    libraries = [installation.pkglibdir / f"{name}.so" for name in ("tensor", "tensor_onnx")]
    return set(re.findall(r" T pg_finfo_(\w+)", run("nm", "--dynamic", *libraries)))


def install(db: Connection, version: str) -> None:
    db.execute("CREATE EXTENSION vector")
    for name in extensions(version):
        db.execute(f"CREATE EXTENSION {name} VERSION '{version}'")


def update(db: Connection, version: str) -> None:
    for name in extensions(version):
        db.execute(f"ALTER EXTENSION {name} UPDATE")
