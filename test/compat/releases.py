"""The released versions: their frozen install scripts, and the commits that they were made from."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from compat.catalog import EXTENSIONS
from harness import ROOT, Connection, Installation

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


def offer(installation: Installation) -> None:
    """Lets CREATE EXTENSION install the earlier releases' catalogs over this library."""
    for script in DIRECTORY.glob("*.sql"):
        if not script.stem.endswith(f"--{CURRENT_VERSION}"):
            shutil.copy(script, installation.sharedir / "extension")


def install(db: Connection, version: str) -> None:
    db.execute("CREATE EXTENSION vector")
    for name in EXTENSIONS:
        db.execute(f"CREATE EXTENSION {name} VERSION '{version}'")


def update(db: Connection) -> None:
    for name in EXTENSIONS:
        db.execute(f"ALTER EXTENSION {name} UPDATE")
