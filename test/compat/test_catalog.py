"""SQL written for one release works on the next. docs/formats.md says how to make a release."""

import psycopg
import pytest

from compat import catalog, releases, resolution
from harness import Installation, Server
from harness.queries import value

each_release = pytest.mark.parametrize("version", releases.VERSIONS)
WITH_DROPPED_FUNCTIONS = ["0.1.0", "0.2.0"]


@pytest.fixture(scope="module")
def fresh(module_db):
    catalog.install(module_db)
    return module_db


@pytest.fixture
def released(server, empty_db, version):
    """A release's catalog, as it is once this version's files are installed."""
    releases.offer(server.installation)
    releases.install(empty_db, version)
    return empty_db


def test_all_that_was_released_and_documented_is_still_there(fresh):
    assert catalog.lost(catalog.LISTING.read_text().splitlines(), catalog.listing(fresh)) == []


@pytest.mark.parametrize(
    ("released", "current", "serves"),
    [
        ("function f(a int) -> int", "function f(a int, b text DEFAULT NULL::text) -> int", True),
        ("function f(a int) -> int", "function f(a int, b text) -> int", False),
        ("function f(a int) -> int", "function f(b int) -> int", False),
        ("function f(a int) -> int", "function f(a int) -> int stable", False),
        ("cast from a to b context=e", "cast from a to b context=a", True),
        ("cast from a to b context=a", "cast from a to b context=e", False),
        ("cast from a to b context=e", "cast from a to b context=i", False),
    ],
)
def test_a_released_object_may_only_accept_more(released, current, serves):
    assert catalog.lost([released], [current]) == ([] if serves else [released])


def test_only_functions_that_the_manual_does_not_name_are_internal():
    public = {"function tensor_eye(n int)", "function inv(t tensor)", "operator +(tensor,tensor)"}
    internal = {"function tensor_eq(tensor, tensor)", "function tensor_state_recv(internal)"}
    assert catalog.documented(public | internal, ["`tensor_eye(n)`, tensor_equal"]) == public


def test_the_libraries_have_no_entry_point_that_the_catalog_does_not_name(server, fresh):
    named = {symbol for (symbol,) in fresh.execute("SELECT prosrc FROM pg_proc")}
    exported = releases.symbols(server.installation)
    assert "tensor_in" in exported
    # Every operator has one, even if only the planner writes calls of it.
    assert {name for name in exported - named if not name.startswith("tensor_form_")} == set()


@each_release
def test_updating_a_release_gives_the_catalog_of_a_fresh_install(released, fresh, version):
    gone = value(released, "SELECT count(*) FROM pg_proc WHERE prosrc = 'gone'")
    assert (gone > 0) == (version in WITH_DROPPED_FUNCTIONS)
    releases.update(released, version)
    names = releases.extensions(version)
    assert catalog.whole(released, names) == catalog.whole(fresh, names)


@pytest.mark.parametrize("version", WITH_DROPPED_FUNCTIONS)
def test_an_object_that_uses_a_dropped_function_stops_the_update_and_is_kept(released, version):
    released.execute(
        "CREATE AGGREGATE mine(tensor) (STYPE = internal, SFUNC = tensor_covariance_add,"
        " FINALFUNC = tensor_covariance_final)"
    )
    before = catalog.whole(released)
    with pytest.raises(psycopg.errors.DependentObjectsStillExist, match=r"mine\(tensor\)"):
        releases.update(released, version)
    assert catalog.whole(released) == before
    released.execute("DROP AGGREGATE mine(tensor)")
    releases.update(released, version)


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
        assert catalog.whole(old, ["tensor"]) == catalog.whole(new, ["tensor"])


@each_release
def test_every_released_call_resolves_as_it_did(released, version):
    before = resolution.resolve(released, resolution.calls(released))
    assert before["reduce_sum(NULL::tensor, NULL)"] == "reduce_sum(tensor,text,boolean,boolean)"
    assert before["NULL::tensor <= NULL"] == "<=(tensor,tensor)"
    releases.update(released, version)
    assert resolution.changed(before, resolution.resolve(released, list(before))) == []


def test_without_pgvector_only_distances_between_untyped_arguments_become_ambiguous(
    server, empty_db
):
    releases.offer(server.installation)
    empty_db.execute("CREATE EXTENSION tensor VERSION '0.2.0'")
    operators = [call for call in resolution.calls(empty_db) if "(" not in call]
    before = resolution.resolve(empty_db, operators)
    empty_db.execute("ALTER EXTENSION tensor UPDATE")
    changed = resolution.changed(before, resolution.resolve(empty_db, list(before)))
    assert changed == [f"NULL {symbol} NULL" for symbol in ("<#>", "<+>", "<=>", "<~>")]


@pytest.mark.parametrize(
    ("call", "overload"),
    [
        ("flip(NULL::tensor, NULL)", "FUNCTION flip(tensor, text) RETURNS int RETURN 0"),
        ("inv(NULL)", "FUNCTION inv(int) RETURNS int RETURN 0"),
        ("NULL ^ NULL", "OPERATOR ^ (LEFTARG = text, RIGHTARG = text, FUNCTION = textcat)"),
    ],
)
def test_resolving_notices_an_overload_that_takes_a_call_or_makes_it_ambiguous(db, call, overload):
    assert call in resolution.calls(db)
    before = resolution.resolve(db, [call])
    db.execute(f"CREATE {overload}")
    assert resolution.changed(before, resolution.resolve(db, [call])) == [call]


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
        "ALTER TABLE onnx_model_store ALTER batchable DROP NOT NULL",
        "GRANT SELECT ON onnx_models TO PUBLIC",
    ],
)
def test_the_comparison_notices_a_small_change(fresh, change):
    before = catalog.whole(fresh)
    with fresh.transaction(force_rollback=True):
        fresh.execute(change)
        assert catalog.whole(fresh) != before
