"""What is recorded of a release never changes."""

import json
import os
import shutil
import subprocess

import pytest

from compat import catalog, releases
from compat.catalog import EXTENSIONS
from compat.releases import CURRENT_VERSION
from harness import ROOT, Installation, run


def test_every_earlier_release_has_its_scripts_and_its_commit():
    assert set(releases.VERSIONS) - {CURRENT_VERSION} == set(releases.COMMITS) - {CURRENT_VERSION}
    assert "0.1.0" in releases.VERSIONS


def test_all_files_name_the_same_version():
    meta = json.loads((ROOT / "META.json").read_text())
    assert {part["version"] for part in [meta, *meta["provides"].values()]} == {CURRENT_VERSION}
    for control in ("tensor_onnx.control", "tensor_pgvector.control"):
        assert f"version = '{CURRENT_VERSION}'" in (ROOT / control).read_text()
    assert f'version = "{CURRENT_VERSION}"' in (ROOT / "clients/python/pyproject.toml").read_text()


@pytest.mark.parametrize("version", releases.COMMITS)
def test_the_records_keep_what_they_held_at_a_release(version):
    def then_and_now(name):
        path = f"test/compat/{name}"
        then = run("git", "show", f"{releases.commit_of(version)}:{path}")
        return then.splitlines(), (ROOT / path).read_text().splitlines()

    for extension in releases.extensions(version):
        then, now = then_and_now(f"releases/{extension}--{version}.sql")
        assert then == now
    then, now = then_and_now("golden.tsv")
    assert set(then) - set(now) == set()
    then, now = then_and_now("catalog.txt")
    assert catalog.documented(then, releases.manual(version).values()) - set(now) == set()


@pytest.fixture
def checkout(tmp_path):
    """Enough of a checkout for scripts/freeze, in which this version is built but not frozen."""
    Installation.of()
    for directory in ("docs", "scripts", "test/compat", "test/harness"):
        unfrozen = shutil.ignore_patterns(f"*--{CURRENT_VERSION}.sql")
        shutil.copytree(ROOT / directory, tmp_path / directory, ignore=unfrozen)
    for file in ("README.md", "tensor.control"):
        shutil.copy(ROOT / file, tmp_path)
    os.symlink(ROOT / "build", tmp_path / "build")
    return tmp_path


def records(checkout):
    compat = checkout / "test/compat"
    files = [compat / "catalog.txt", *compat.glob("releases/*")]
    return {file.name: file.read_text() for file in files}


def refusal(checkout):
    """What scripts/freeze says as it fails and leaves the records alone."""
    before = records(checkout)
    done = subprocess.run([checkout / "scripts/freeze"], capture_output=True, text=True)
    assert done.returncode != 0
    assert records(checkout) == before
    return done.stderr


def test_freeze_records_a_version_once(checkout):
    (checkout / "test/compat/catalog.txt").write_text("")
    run(checkout / "scripts/freeze")
    for extension in EXTENSIONS:
        name = f"{extension}--{CURRENT_VERSION}.sql"
        assert records(checkout)[name] == (ROOT / "build" / name).read_text()
    assert "function tensor_zeros(" in records(checkout)["catalog.txt"]
    assert "tensor_coerce_support" not in records(checkout)["catalog.txt"]

    (checkout / f"test/compat/releases/tensor--{CURRENT_VERSION}.sql").write_text("as released")
    assert f"{CURRENT_VERSION} is released" in refusal(checkout)


def test_freeze_refuses_to_drop_a_released_object_from_the_catalog(checkout):
    with (checkout / "test/compat/catalog.txt").open("a") as listing:
        listing.write("function forgotten()\n")
    assert "function forgotten()" in refusal(checkout)
