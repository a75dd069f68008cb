"""Models that 0.2.0's own build imported, after the update and after a restore."""

import json

import psycopg
import pytest

from compat.test_upgrade import released_server
from harness.queries import value
from models import zoo

pytestmark = pytest.mark.slow

CUT = """SELECT name, onnx_tokenize(name, repeat('a b c ', 300))::text FROM onnx_models
    WHERE has_tokenizer ORDER BY name"""
# For each model: its fixed number of tokens, its tokenizer's truncation, and its limit.
LIMITS = {
    "neither": ("T", None, 512),
    "tokenizer": ("T", {"max_length": 128, "stride": 0}, 128),
    "long": ("T", {"stride": 0, "max_length": 700}, 700),
    "no_length": ("T", {"stride": 0}, 512),
    "fixed": (600, None, 600),
    "fixed_is_less": (16, {"max_length": 128}, 16),
    "fixed_is_more": (200, {"max_length": 128}, 128),
}


def add_encoders(db):
    tokenizer = json.loads(zoo.download(zoo.MINILM, "tokenizer.json"))
    for name, (tokens, truncation, _) in LIMITS.items():
        graph = f"g (int64[N,{tokens}] ids) => (float[N,{tokens}] y) {{ y = Cast<to = 1>(ids) }}"
        text = json.dumps(tokenizer | {"truncation": truncation}, indent=1, ensure_ascii=False)
        zoo.add(db, name, zoo.model(graph), text)
    zoo.add(db, "numbers", zoo.LOOKUP)


def test_a_model_keeps_its_limit_on_tokens():
    limits = {name: limit for name, (_, _, limit) in LIMITS.items()}

    def check(db):
        listed = dict(db.execute("SELECT name, max_tokens FROM onnx_models").fetchall())
        assert listed == limits | {"numbers": None}
        assert db.execute(CUT).fetchall() == cut

    with released_server("0.2.0") as (server, install_this_version):
        with server.connect() as old:
            old.execute("CREATE EXTENSION tensor_onnx CASCADE")
            add_encoders(old)
            cut = old.execute(CUT).fetchall()
            assert {name: ids.count(",") + 1 for name, ids in cut} == limits
        dumps = [server.run("pg_dump", *form).stdout for form in ([], ["--inserts"])]

        install_this_version()
        with server.connect() as new:
            new.execute("ALTER EXTENSION tensor UPDATE; ALTER EXTENSION tensor_onnx UPDATE")
            check(new)
            dumps.append(server.run("pg_dump").stdout)
            zoo.add(new, "tokenizer", zoo.LOOKUP)
            assert value(new, "SELECT max_tokens FROM onnx_models WHERE name = 'tokenizer'") is None
        for dump in dumps:
            with server.database(extension=False) as restored:
                server.psql(input=dump, dbname=restored.info.dbname)
                check(restored)


def test_row_security_stops_the_update_and_other_privileges_outlast_it():
    softmax = zoo.model("g (float[N,2] x) => (float[N,2] y) { y = Softmax<axis = 0>(x) }")
    mixed = "SELECT onnx_predict('m', tensor_features(i, 0))::text FROM generate_series(1, 100) i"
    privileges = "SELECT proacl::text FROM pg_proc WHERE proname = 'onnx_import'"
    with released_server("0.2.0") as (server, install_this_version):
        with server.connect() as old:
            old.execute("""CREATE EXTENSION tensor_onnx CASCADE;
                CREATE ROLE app; CREATE ROLE chief; CREATE ROLE reader; CREATE ROLE owner;
                ALTER DATABASE postgres OWNER TO owner;
                GRANT SELECT ON onnx_model_store TO app, reader;
                GRANT EXECUTE ON FUNCTION onnx_import TO chief WITH GRANT OPTION;
                SET ROLE chief; GRANT EXECUTE ON FUNCTION onnx_import TO reader; RESET ROLE;
                ALTER TABLE onnx_model_store ENABLE ROW LEVEL SECURITY;
                CREATE POLICY only_m ON onnx_model_store TO app USING (name = 'm')""")
            zoo.add(old, "m", softmax)
            assert len(set(old.execute(mixed))) > 10
            granted = value(old, privileges)

        install_this_version()
        with server.connect() as new:
            new.execute("ALTER EXTENSION tensor UPDATE")
            with pytest.raises(psycopg.Error, match="ALTER EXTENSION tensor_onnx UPDATE"):
                new.execute(mixed)
            with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="onnx_grant"):
                new.execute("ALTER EXTENSION tensor_onnx UPDATE")
            new.execute("""REVOKE SELECT ON onnx_model_store FROM app;
                DROP POLICY only_m ON onnx_model_store;
                ALTER TABLE onnx_model_store DISABLE ROW LEVEL SECURITY;
                ALTER EXTENSION tensor_onnx UPDATE;
                SELECT onnx_grant('m', 'app');
                SET ROLE app""")
            assert set(new.execute(mixed)) == {("float32:[1.0,1.0]",)}
            new.execute("RESET ROLE")
            assert value(new, privileges) == granted

            dump = server.run("pg_dump", "--role=owner").stdout
            assert "GRANT SELECT ON TABLE public.onnx_model_store TO reader;" in dump
            assert "onnx_model_store TO pg_database_owner" not in dump
            new.execute("""REVOKE ALL ON FUNCTION onnx_import FROM chief CASCADE;
                REVOKE ALL ON onnx_model_store FROM reader; DROP ROLE chief, reader""")
