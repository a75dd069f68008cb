"""SQL written for one release works on the next. docs/formats.md says how to make a release."""

import psycopg
import pytest

from compat import catalog, releases, resolution
from harness import Installation, Server
from harness.queries import value

each_release = pytest.mark.parametrize("version", releases.VERSIONS)


@pytest.fixture(scope="module")
def fresh(module_db):
    catalog.install(module_db)
    return module_db


@pytest.fixture
def released(server, empty_db, version):
    """A release's catalog, served by this version's library."""
    releases.offer(server.installation)
    releases.install(empty_db, version)
    return empty_db


def test_all_that_was_released_is_still_there(fresh):
    assert catalog.lost(fresh) == []


@each_release
def test_updating_a_release_gives_the_catalog_of_a_fresh_install(released, fresh):
    releases.update(released)
    assert catalog.whole(released) == catalog.whole(fresh)


@each_release
@pytest.mark.parametrize("postgres", ["system", pytest.param(14, marks=pytest.mark.slow)])
def test_updating_gives_a_fresh_catalog_on_older_servers(postgres, version):
    installation = Installation.of(postgres)
    releases.offer(installation)
    with (
        Server(installation=installation) as server,
        server.database() as new,
        server.database(extension=False) as old,
    ):
        old.execute(f"CREATE EXTENSION tensor VERSION '{version}'")
        old.execute("ALTER EXTENSION tensor UPDATE")
        assert catalog.whole(old) == catalog.whole(new)


@each_release
def test_every_released_call_resolves_as_it_did(released):
    before = resolution.resolve(released, resolution.calls(released))
    assert before["reduce_sum(NULL::tensor, NULL)"] == "reduce_sum(tensor,text,boolean,boolean)"
    assert before["NULL::tensor <= NULL"] == "<=(tensor,tensor)"
    releases.update(released)
    assert resolution.resolve(released, list(before)) == before


@pytest.mark.parametrize(
    ("call", "overload"),
    [
        ("flip(NULL::tensor, NULL)", "FUNCTION flip(tensor, text) RETURNS int RETURN 0"),
        ("inv(NULL)", "FUNCTION inv(int) RETURNS int RETURN 0"),
        ("NULL <#> NULL", "OPERATOR <#> (LEFTARG = text, RIGHTARG = text, FUNCTION = textcat)"),
    ],
)
def test_resolving_notices_an_overload_that_takes_a_call_or_makes_it_ambiguous(db, call, overload):
    assert call in resolution.calls(db)
    before = resolution.resolve(db, [call])
    db.execute(f"CREATE {overload}")
    assert resolution.resolve(db, [call]) != before


@pytest.fixture
def owner(server, empty_db):
    """No superuser, but the owner of the database, and so of the extension's schema."""
    releases.offer(server.installation)
    name = empty_db.info.dbname
    empty_db.execute(f"CREATE ROLE {name} LOGIN; ALTER DATABASE {name} OWNER TO {name}")
    with server.connect(name, user=name) as connection:
        connection.execute("CREATE EXTENSION tensor VERSION '0.1.0'")
        yield connection


def test_the_owner_of_a_database_may_update(owner):
    owner.execute("ALTER EXTENSION tensor UPDATE")
    assert owner.execute("SELECT FROM pg_proc WHERE proname = 'tensor_eqsel'").rowcount == 1
    assert not owner.execute("SELECT FROM pg_proc WHERE proowner = current_user::regrole").rowcount


def test_an_update_does_not_adopt_a_function_that_is_already_under_a_new_name(empty_db, owner):
    empty_db.execute(
        "CREATE FUNCTION tensor_coerce_support(internal) RETURNS internal"
        " LANGUAGE internal AS 'varchar_support'"
    )
    with pytest.raises(psycopg.errors.DuplicateFunction):
        owner.execute("ALTER EXTENSION tensor UPDATE")


def test_an_update_keeps_the_privileges_of_a_function_that_it_changes(empty_db, owner):
    function = "tensor_coerce(tensor, integer, boolean)"
    empty_db.execute(f"REVOKE EXECUTE ON FUNCTION {function} FROM PUBLIC")
    owner.execute("ALTER EXTENSION tensor UPDATE")
    assert not value(owner, "SELECT has_function_privilege(%s, 'EXECUTE')", function)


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
