"""Models that 0.2.0's own build imported, after the update and after a restore."""

import json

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
