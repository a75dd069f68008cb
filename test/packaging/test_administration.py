"""The extension as an administrator handles it: schemas, owners, moving it and dropping it."""

import psycopg
import pytest

# One statement for each way in which the extension finds its own objects.
# @ stands for its schema.
WORKOUT = [
    ("SELECT v OPERATOR(@.+) 1 FROM pair", "float32:[4.0,5.0]"),
    ("SELECT (v OPERATOR(@.*) v) OPERATOR(@.-) 1 FROM pair", "float32:[8.0,15.0]"),
    ("SELECT @.sqrt(@.square(v)) FROM pair", "float32:[3.0,4.0]"),
    ("SELECT v::@.tensor(int8) FROM pair", "int8:[3,4]"),
    ("SELECT @.fill_like(v, 7) FROM pair", "float32:[7.0,7.0]"),
    ("SELECT v[1:] FROM pair", "float32:[4.0]"),
    ("SELECT v::real[] FROM pair", "{3,4}"),
    ("SELECT to_jsonb(v) FROM pair", "[3.0, 4.0]"),
    ("SELECT @.norm(v) FROM pair", "5"),
    ("SELECT @.stack(ARRAY[v, v]) FROM pair", "float32:[[3.0,4.0],[3.0,4.0]]"),
    ("SELECT @.matmul(@.transpose(v), v) OPERATOR(@.*) 2 FROM pair", "float32:50.0"),
    ("SELECT value FROM pair, @.unstack(v) WHERE index = 1", "float32:4.0"),
    ("SELECT (@.top_k(v, 1)).indices FROM pair", "[1]"),
    ("SELECT @.sum(v) FROM pair, generate_series(1, 2)", "float32:[6.0,8.0]"),
    ("SELECT @.tensor_agg(v) FROM pair", "float32:[[3.0,4.0]]"),
    ("SELECT count(DISTINCT v) FROM pair, generate_series(1, 2)", "1"),
]

FUNCTIONS = """
    SELECT objid FROM pg_depend JOIN pg_extension ON refobjid = pg_extension.oid
    WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
      AND extname IN ('tensor', 'tensor_pgvector') AND classid = 'pg_proc'::regclass"""


def work_out(db, schema):
    """Use the extension, with nothing on the search path."""
    db.execute("SET search_path = ''")
    db.execute(f"CREATE TEMPORARY TABLE pair (v {schema}.tensor(float32, 2) UNIQUE)")
    db.execute(f"CREATE INDEX ON pair (({schema}.exp(v) OPERATOR({schema}.*) 2))")
    db.execute("INSERT INTO pair VALUES ('[3,4]')")
    for query, expected in WORKOUT:
        result = db.execute(query.replace("@", schema)).pgresult
        assert result.get_value(0, 0).decode() == expected, query
    plan = db.execute("EXPLAIN VERBOSE " + WORKOUT[1][0].replace("@", schema)).fetchall()
    assert f"{schema}.tensor_fused(" in str(plan)
    db.execute("DROP TABLE pair")


def catalog_sizes(db):
    """The row counts of this database's catalogs, but for what ANALYZE writes."""
    catalogs = db.execute(
        "SELECT relname FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace"
        " AND relkind = 'r' AND NOT relisshared AND relname <> 'pg_statistic'"
    ).fetchall()
    return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone() for (name,) in catalogs}


@pytest.fixture
def both(db):
    db.execute("CREATE EXTENSION tensor_pgvector CASCADE")
    return db


def test_it_works_in_a_schema_of_its_own(empty_db):
    empty_db.execute("SET search_path = ''")
    empty_db.execute('CREATE SCHEMA "My Schema"; CREATE EXTENSION tensor SCHEMA "My Schema"')
    work_out(empty_db, '"My Schema"')


def test_a_connection_follows_it_to_another_schema(server, db):
    work_out(db, "public")
    with server.connect(db.info.dbname) as other:
        other.execute("CREATE SCHEMA moved; ALTER EXTENSION tensor SET SCHEMA moved")
        work_out(other, "moved")
    work_out(db, "moved")
    for catalog, column in [("pg_proc", "pronamespace"), ("pg_operator", "oprnamespace")]:
        assert not db.execute(
            f"SELECT FROM {catalog} WHERE {column} = 'public'::regnamespace"
        ).rowcount


def test_a_connection_survives_its_being_dropped_and_created_again(db):
    work_out(db, "public")
    db.execute("DROP EXTENSION tensor")
    assert db.execute("SELECT x * 2 + 1 FROM generate_series(3, 3) x").fetchone() == (7,)
    db.execute("CREATE EXTENSION tensor SCHEMA public")
    work_out(db, "public")


def test_the_owner_of_a_database_may_create_it_but_others_may_not(server, empty_db):
    name = empty_db.info.dbname
    empty_db.execute("CREATE ROLE database_owner LOGIN; CREATE ROLE database_guest LOGIN")
    empty_db.execute(f"ALTER DATABASE {name} OWNER TO database_owner")
    with (
        server.connect(name, user="database_owner") as owner,
        server.connect(name, user="database_guest") as guest,
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            guest.execute("CREATE EXTENSION tensor")
        owner.execute("CREATE EXTENSION tensor")
        work_out(owner, "public")
        work_out(guest, "public")
        owner.execute("DROP EXTENSION tensor")


def test_dropping_it_leaves_nothing_behind(empty_db):
    empty_db.execute("CREATE EXTENSION vector")
    before = catalog_sizes(empty_db)
    empty_db.execute("CREATE EXTENSION tensor_pgvector CASCADE")
    assert catalog_sizes(empty_db) != before
    empty_db.execute("DROP EXTENSION tensor_pgvector, tensor")
    assert catalog_sizes(empty_db) == before


def test_every_function_has_a_comment(both):
    comments = both.execute(
        "SELECT oid::regprocedure::text, obj_description(oid, 'pg_proc')"
        f" FROM pg_proc WHERE oid IN ({FUNCTIONS})"
    ).fetchall()
    assert len(comments) > 100
    assert [function for function, comment in comments if not comment] == []


def test_no_function_body_is_resolved_by_the_callers_search_path(both):
    """A body in a string is parsed at each use; RETURN and BEGIN ATOMIC bodies are bound once."""
    exposed = both.execute(
        "SELECT pg_proc.oid::regprocedure::text FROM pg_proc JOIN pg_language l ON l.oid = prolang"
        f" WHERE pg_proc.oid IN ({FUNCTIONS}) AND lanname NOT IN ('c', 'internal')"
        " AND prosqlbody IS NULL"
    ).fetchall()
    assert exposed == []
