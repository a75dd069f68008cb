"""Models are rows: privileges, snapshots, dumps, standbys and workers, and a connection's cache."""

import psycopg
import pytest

from harness import Server, Standby
from harness.queries import outcome, process_status, value
from models import zoo
from models.zoo import add, column, stat

FACTOR = "SELECT (onnx_predict('m', '[1,1]'))[0]::float8"


def test_the_view_describes_a_model_until_it_is_dropped(db):
    add(db, "it's", zoo.LOOKUP, pooling="cls", batchable=False)
    assert db.execute("TABLE onnx_models").fetchall() == [
        ("it's", len(zoo.LOOKUP), ["i int64(-1)"], ["y float32(-1)"], False, "cls", False, None, [])
    ]
    db.execute("SELECT onnx_drop('it''s')")
    assert outcome(db, "TABLE onnx_models") == []
    assert outcome(db, "SELECT onnx_drop('it''s')") == "42704"
    assert outcome(db, "SELECT onnx_import('m', NULL)") == "22004"
    assert outcome(db, "SELECT onnx_import('m', '', pooling => 'max')") == "22023"


def test_each_action_needs_its_privilege(db):
    importing = f"SELECT onnx_import('m', '\\x{zoo.times(3).hex()}')"
    dropping = "SELECT onnx_drop('m')"
    add(db, "m", zoo.times(2))
    assert value(db, FACTOR) == 2

    def as_user(*queries):
        db.execute("SET ROLE model_user")
        outcomes = [outcome(db, query) for query in queries]
        db.execute("RESET ROLE")
        return outcomes

    db.execute("CREATE ROLE model_user")
    refused = [FACTOR, importing, dropping, "SET tensor_onnx.library = 'x'", "TABLE onnx_models"]
    assert as_user(*refused) == ["42501"] * len(refused)
    db.execute("GRANT SELECT ON onnx_model_store TO model_user")
    assert as_user(FACTOR, importing, dropping) == [[(2,)], "42501", "42501"]
    db.execute("GRANT EXECUTE ON FUNCTION onnx_import, onnx_drop TO model_user")
    assert as_user(importing, FACTOR) == [[("",)], [(3,)]]
    db.execute("ALTER TABLE onnx_model_store ENABLE ROW LEVEL SECURITY")
    assert as_user(FACTOR, dropping) == ["0A000", [("",)]]

    db.execute(
        f"DROP EXTENSION tensor_onnx; GRANT CREATE ON DATABASE {db.info.dbname} TO model_user"
    )
    assert as_user("CREATE EXTENSION tensor_onnx") == ["42501"]


def outcome_as(db, role, query):
    db.execute(f"SET ROLE {role}")
    result = outcome(db, query)
    db.execute("RESET ROLE")
    return result


def test_a_grant_lets_a_role_run_one_model(db):
    add(db, "m", zoo.times(2))
    add(db, "secret", zoo.times(7))
    db.execute('CREATE ROLE "The Team"; CREATE ROLE member IN ROLE "The Team"; CREATE ROLE guest')
    assert outcome_as(db, "member", FACTOR) == "42501"
    db.execute("SELECT onnx_grant('m', 'The Team'), onnx_grant('m', 'The Team')")
    assert value(db, "SELECT grantees FROM onnx_models WHERE name = 'm'") == ["The Team"]
    add(db, "m", zoo.times(3))
    assert outcome_as(db, "member", FACTOR) == [(3,)]
    assert outcome_as(db, "guest", FACTOR) == "42501"
    refused = [FACTOR.replace("'m'", name) for name in ("'secret'", "'none'")]
    refused += [f"SELECT onnx_{verb}('m', 'guest')" for verb in ("grant", "revoke")]
    refused += [
        "TABLE onnx_model_store",
        "SELECT onnx_predict(n, '[1,1]') FROM unnest('{m,m,m,m,secret,m}'::text[]) n",
    ]
    assert {outcome_as(db, "member", query) for query in refused} == {"42501"}

    db.execute("SELECT onnx_revoke('m', 'The Team')")
    assert outcome_as(db, "member", FACTOR) == "42501"
    db.execute("SELECT onnx_grant('m', 'public')")
    assert outcome_as(db, "guest", FACTOR) == [(3,)]
    db.execute("SELECT onnx_drop('m')")
    add(db, "m", zoo.times(2))
    assert outcome_as(db, "guest", FACTOR) == "42501"


def test_grants_name_roles_and_models_that_exist(db):
    add(db, "m", zoo.times(2))
    for verb in ("grant", "revoke"):
        assert outcome(db, f"SELECT onnx_{verb}('m', 'misspelt')") == "42704"
        assert outcome(db, f"SELECT onnx_{verb}('misspelt', 'public')") == "42704"
    db.execute("CREATE ROLE leaver; SELECT onnx_grant('m', 'leaver'); DROP ROLE leaver")
    db.execute("SELECT onnx_revoke('m', 'leaver')")
    assert value(db, "SELECT grantees FROM onnx_models") == []


def test_the_owner_of_a_database_can_dump_it_with_its_grants(server, db):
    add(db, "m", zoo.times(2))
    add(db, "secret", zoo.times(7))
    db.execute(f"""CREATE ROLE proprietor; CREATE ROLE client; SELECT onnx_grant('m', 'client');
        ALTER DATABASE {db.info.dbname} OWNER TO proprietor""")
    dump = server.run("pg_dump", "--role=proprietor", db.info.dbname).stdout
    with server.database(extension=False) as restored:
        server.psql(input=dump, dbname=restored.info.dbname)
        assert outcome_as(restored, "client", FACTOR) == [(2,)]
        assert outcome_as(restored, "client", FACTOR.replace("'m'", "'secret'")) == "42501"


def test_max_tokens_is_checked(db):
    importing = f"SELECT onnx_import('m', '\\x{zoo.LOOKUP.hex()}', %s)"
    assert outcome(db, importing % "'{}', max_tokens => 0") == "22023"
    assert outcome(db, importing % "max_tokens => 8") == "22023"


def test_a_replacement_is_seen_as_the_snapshot_sees_it(server, db):
    add(db, "m", zoo.times(2))
    with server.connect(db.info.dbname) as other:
        other.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        assert value(other, FACTOR) == 2
        add(db, "m", zoo.times(3))
        assert (value(db, FACTOR), value(other, FACTOR)) == (3, 2)
        other.execute("COMMIT")
        with db.transaction(force_rollback=True):
            add(db, "m", zoo.times(4))
            assert (value(db, FACTOR), value(other, FACTOR)) == (4, 3)
        assert (value(db, FACTOR), value(other, FACTOR)) == (3, 3)
        assert (stat(other, "loads"), stat(other, "models")) == (2, 1)
    db.execute("UPDATE onnx_model_store SET model = %s", [zoo.times(5)])
    assert value(db, FACTOR) == 5


def test_a_call_in_plpgsql_follows_changes_within_a_transaction(server, db):
    db.execute("""CREATE FUNCTION factor() RETURNS float8 LANGUAGE plpgsql
        AS $$ BEGIN RETURN (onnx_predict('m', '[1,1]'))[0]::float8; END $$""")
    add(db, "m", zoo.times(2))
    db.execute("CREATE ROLE outsider")
    with server.connect(db.info.dbname) as other, db.transaction(force_rollback=True):
        assert value(db, "SELECT factor()") == 2
        add(other, "m", zoo.times(3))
        assert value(db, "SELECT factor()") == 3
        with db.transaction(force_rollback=True):
            add(db, "m", zoo.times(4))
            assert value(db, "SELECT factor()") == 4
        assert value(db, "SELECT factor()") == 3
        db.execute("SET LOCAL ROLE outsider")
        assert outcome(db, "SELECT factor()") == "42501"


def test_a_cursor_keeps_its_model(db):
    add(db, "m", zoo.times(2))
    with db.transaction():
        db.execute("""DECLARE c CURSOR FOR
            SELECT (onnx_predict('m', tensor_features(i, 0)))[0]::int
            FROM generate_series(1, 99) i""")
        assert column(db, "FETCH 2 c") == [2, 4]
        add(db, "m", zoo.times(3))
        assert value(db, FACTOR) == 3
        assert column(db, "FETCH ALL c") == list(range(6, 200, 2))


def test_models_survive_a_dump_and_a_move_to_another_schema(server, db):
    add(db, "m", zoo.times(2))
    assert value(db, FACTOR) == 2
    db.execute('CREATE SCHEMA "My Models"; ALTER EXTENSION tensor_onnx SET SCHEMA "My Models"')
    moved = FACTOR.replace("onnx_", '"My Models".onnx_')
    assert value(db, moved) == 2
    dump = server.run("pg_dump", db.info.dbname).stdout
    with server.database(extension=False) as restored:
        server.psql(input=dump, dbname=restored.info.dbname)
        assert value(restored, moved) == 2


def test_a_standby_runs_models():
    with Server() as primary, primary.connect() as db:
        db.execute("CREATE EXTENSION tensor_onnx CASCADE")
        add(db, "m", zoo.times(2))
        with Standby(primary) as standby, standby.connect() as replica:
            assert value(replica, "SELECT pg_is_in_recovery()")
            assert value(replica, FACTOR) == 2


def test_the_least_recently_used_model_makes_room(db):
    for name in "123":
        add(db, name, zoo.weighty(8, name))
    db.execute("SET tensor_onnx.model_memory = '20MB'")

    def loads_for(names):
        before = stat(db, "loads")
        for name in names:
            assert value(db, "SELECT onnx_predict(%s, '0')::float8", name) == int(name)
        return stat(db, "loads") - before

    assert loads_for("12121") == 2
    assert (loads_for("3"), loads_for("1"), loads_for("2")) == (1, 0, 1)
    assert 16 << 20 < stat(db, "bytes") <= 20 << 20
    memory = process_status(db, "RssAnon")
    alternating = """SELECT onnx_predict(name, '0')::text
        FROM (SELECT (i % 3 + 1)::text AS name FROM generate_series(0, 11) i OFFSET 0) t"""
    assert column(db, alternating) == [f"float32:{n}.0" for n in "123" * 4]
    assert process_status(db, "RssAnon") < memory + 12 * 1024

    db.execute("SET tensor_onnx.model_memory = '4MB'")
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="tensor_onnx.model_memory"):
        loads_for("1")
    assert stat(db, "models") == 0
