"""SQL written for one release works on the next. docs/formats.md says how to make a release."""

import shutil
from pathlib import Path

import pytest

from compat import catalog
from harness import ROOT, scratch_directory

RELEASES = Path(__file__).with_name("releases")
VERSIONS = sorted(script.stem.removeprefix("tensor--") for script in RELEASES.glob("tensor--*.sql"))


@pytest.fixture(scope="module")
def fresh(module_db):
    catalog.install(module_db)
    return module_db


def test_all_that_was_released_is_still_there(fresh):
    listed = set(catalog.LISTING.read_text().splitlines())
    assert listed - set(catalog.public(fresh)) == set(), "gone or changed, which breaks users' SQL"


def test_the_first_release_is_frozen():
    assert "0.1.0" in VERSIONS


@pytest.mark.parametrize("version", VERSIONS)
def test_updating_a_release_gives_the_catalog_of_a_fresh_install(server, fresh, version):
    old = scratch_directory()
    shutil.copytree(RELEASES, old / "extension")
    for name in catalog.EXTENSIONS:
        shutil.copy(ROOT / f"{name}.control", old / "extension")
    with server.database(extension=False) as db:
        db.execute(f"CREATE EXTENSION vector; SET extension_control_path = '{old}'")
        for name in catalog.EXTENSIONS:
            db.execute(f"CREATE EXTENSION {name} VERSION '{version}'")
        db.execute("RESET extension_control_path")
        for name in catalog.EXTENSIONS:
            db.execute(f"ALTER EXTENSION {name} UPDATE")
        difference = set(catalog.whole(db)) ^ set(catalog.whole(fresh))
        assert not difference, "the SQL changed with no upgrade script: see docs/formats.md"


@pytest.mark.parametrize(
    "change",
    [
        "ALTER FUNCTION ndim(tensor) COST 77",
        "COMMENT ON AGGREGATE avg(tensor) IS 'other'",
        "ALTER OPERATOR = (tensor, tensor) SET (RESTRICT = NONE)",
        "ALTER TYPE tensor SET (STORAGE = main)",
        "ALTER EXTENSION tensor DROP CAST (tensor AS json)",
    ],
)
def test_the_comparison_notices_a_small_change(fresh, change):
    before = catalog.whole(fresh)
    with fresh.transaction(force_rollback=True):
        fresh.execute(change)
        assert catalog.whole(fresh) != before
