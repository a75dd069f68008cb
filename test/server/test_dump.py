"""A database that uses the extension survives pg_dump and a restore."""

import pytest

from harness.queries import outcome, plan, value
from oracle import codec, generate
from oracle.dtypes import DTYPES
from oracle.expect import mismatch

# The schema is off the search path of a restore.
SCHEMA = """
    CREATE SCHEMA "My Maths";
    CREATE EXTENSION tensor;
    ALTER EXTENSION tensor SET SCHEMA "My Maths";
    SET search_path = public, "My Maths";
    CREATE TABLE anything (id serial, t tensor);
    CREATE TABLE items (
        v tensor(float16, -1, 2) UNIQUE DEFAULT 'float32:[[0.1,2]]' CHECK (size(v) < 9),
        scaled tensor(float32) GENERATED ALWAYS AS ((v - 1) * 2 + v) STORED,
        many tensor(int8)[] DEFAULT '{"[1,2]",7}'
    );
    CREATE INDEX by_expression ON items (((v + 1) * 2));
    CREATE INDEX by_hash ON items USING hash (v);
    INSERT INTO items (v) VALUES (DEFAULT), ('[[1,2],[3,NaN]]'), (NULL);
    CREATE VIEW derived AS SELECT
        -v ^ 2 + 0.5 AS a, v::tensor(uint8) AS b, "cast"(v, 'bool') AS c, v *< scaled AS d,
        gemm(v, v, transpose_b => true) * 2 AS e, fill_like(v, '7', dtype => 'int8') AS f
    FROM items WHERE size(v) = 2;
    CREATE MATERIALIZED VIEW kept AS SELECT DISTINCT sqrt(v * v + 1) FROM items;
"""

QUERIES = [
    "TABLE items",
    "TABLE derived",
    "TABLE kept",
    "SELECT pg_get_viewdef('derived')",
    "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'items'::regclass",
]


@pytest.fixture(scope="module")
def tensors():
    rng = generate.seeded("dump")
    arrays = [generate.boundaries(dtype) for dtype in DTYPES]
    arrays += [generate.any_bits(rng, d, shape) for d in DTYPES for shape in ((), (0, 2), (40, 60))]
    return [*arrays, generate.any_bits(rng, DTYPES[1], (2049, 2048))]


@pytest.fixture(scope="module")
def source(server, tensors):
    with server.database(extension=False) as db:
        db.execute(SCHEMA)
        codec.register(db)
        db.cursor().executemany("INSERT INTO anything (t) VALUES (%b)", [[t] for t in tensors])
        yield db


@pytest.mark.parametrize("options", [[], ["--inserts"]], ids=["copy", "inserts"])
def test_a_restored_database_is_the_same(server, source, tensors, options):
    archive = server.directory / "tensor.dump"
    server.run("pg_dump", "-Fc", "-Z0", *options, "-f", archive, source.info.dbname)
    with server.database(extension=False) as db:
        server.run("pg_restore", "--exit-on-error", "-d", db.info.dbname, archive)
        archive.unlink()
        db.execute('SET search_path = public, "My Maths"')
        codec.register(db)

        restored = db.execute("SELECT t FROM anything ORDER BY id", binary=True)
        for (got,), wanted in zip(restored, tensors, strict=True):
            assert mismatch(got, wanted) is None
        for query in QUERIES:
            assert outcome(db, query) == sorted(source.execute(query), key=repr)

        db.execute("SET enable_seqscan = off")
        lookup = "SELECT v FROM items WHERE (v + 1) * 2 = '[[4,6],[8,NaN]]'"
        assert "by_expression" in plan(db, lookup)
        assert value(db, lookup) == "float16:[[1.0,2.0],[3.0,NaN]]"
