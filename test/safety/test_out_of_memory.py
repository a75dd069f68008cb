"""Fails each allocation of a statement in turn, in the server layer and in tensor_onnx.

The statement must give its answer or error 53200, and its usual answer when it is run again.
"""

import itertools
import json
import re
from pathlib import Path

import pytest

from harness import Installation, Server, run, scratch_directory
from harness.queries import outcome, value
from models import zoo

SOURCE = Path(__file__).with_name("failing_allocations.c")
WRAPPED = re.findall(r"^WRAP(?:PER)?\([^,]*, (\w+)", SOURCE.read_text(), re.MULTILINE)

LABELS = """g (int64[N] i) => (string[N] y) <string[3] w = {"a", "b", "c"}> { y = Gather(w, i) }"""
WORDS = """g (int64[N,T] input_ids, int64[N,T] attention_mask) => (float[N,T,1] y)
    <int64[1] last = {2}> { a = Cast<to = 1>(input_ids) y = Unsqueeze(a, last) }"""
PAIRS = """g (int64[N,T] input_ids, int64[N,T] attention_mask) => (float[N,1] y)
    <int64[1] last = {1}> { a = Cast<to = 1>(input_ids) y = ReduceSum(a, last) }"""
TOKENIZER = {
    "model": {"type": "WordPiece", "vocab": {"[UNK]": 0, "a": 1, "##a": 2}},
    "normalizer": {"type": "BertNormalizer"},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "added_tokens": [{"content": "B"}, {"content": "[CLS]", "special": True}],
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 4], "sep": ["[SEP]", 5]},
}
TABLES = """
    CREATE TABLE items AS
        SELECT id, tensor_arange(id, id + 2, 1, 'float32') AS v, repeat('a', id) || ' b' AS body
        FROM generate_series(1, 6) id;
    CREATE TABLE searched AS
        SELECT id, tensor_randn('{3}', id) AS v FROM generate_series(1, 3000) id;
    CREATE INDEX ON searched USING tensor_flat (v);
    CREATE TABLE weights AS SELECT tensor_random('{2000,2}', 1, 'float32') AS w;
    CREATE FUNCTION keep_up_an_index() RETURNS void LANGUAGE plpgsql AS $$
    BEGIN
        CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE items;
        CREATE INDEX ON kept USING tensor_flat (v);
        INSERT INTO kept TABLE items;
    END $$;
    CREATE FUNCTION predict_in_a_loop() RETURNS text LANGUAGE plpgsql AS $$
    DECLARE answer text;
    BEGIN
        FOR i IN 0..2 LOOP
            BEGIN
                answer := onnx_predict('lookup', i::tensor);
            EXCEPTION WHEN out_of_memory THEN
                IF i = 2 THEN RAISE; END IF;
            END;
        END LOOP;
        RETURN answer;
    END $$
"""
STATEMENTS = {
    "predict": "SELECT onnx_predict('double', '[1,2]')::text",
    "batch": "SELECT onnx_predict('double', v)::text FROM items",
    "label": "SELECT onnx_label('labels', (id % 3)::tensor) FROM items",
    "row": "SELECT onnx_predict_row('double', r)::text FROM (SELECT v AS x FROM items) r",
    "tokenize": "SELECT onnx_tokenize('words', 'Aaa b [CLS] é')::text",
    "embed": "SELECT onnx_embed('words', body)::text FROM items",
    "score": "SELECT onnx_score('pairs', body, 'a b') FROM items",
    "chunks": "SELECT onnx_chunks('words', repeat('a b. ', 200), 2)::text",
    "plpgsql": "SELECT predict_in_a_loop()",
    "import": """SELECT onnx_import('again', model, convert_from(tokenizer, 'UTF8'))::text
                 FROM onnx_model_store WHERE name = 'words'""",
    "network": "SELECT argmax(softmax(relu(linear(v, w)) + 1))::text FROM items, weights",
    "slices": "SELECT (w[id:id + 2] * 2)::text FROM items, weights",
    "search": "SELECT nearest_neighbors(v, id, '[[3,4],[0,1]]', 2)::text FROM items",
    "index": "SELECT id FROM searched ORDER BY v <=> '[1,2,3]' LIMIT 3",
    "index upkeep": "SELECT keep_up_an_index()",
    "aggregates": "SELECT concat(avg(v), stddev(v), covariance(v)) FROM items",
    "window": "SELECT (stddev(v) OVER (ORDER BY id ROWS 2 PRECEDING))::text FROM items",
    "features": "SELECT tensor_features(id, v, id > 3)::text FROM items",
    "display": "SELECT pretty(v) || plot(v) FROM items",
    "rounding": "SELECT v::tensor(float32) IN ('[0.1]', '[0.2]', ARRAY[0.3]) FROM items",
    "encoder": "SELECT encode_row((SELECT fit_encoder(i) FROM items i), i)::text FROM items i",
    "classifier": """SELECT predict_label(m, v), predict_proba(m, v)::text
                     FROM items, (SELECT fit_logistic(v, id > 3) m FROM items) f""",
    "fits": "SELECT concat(fit_ridge(v, id), fit_pca(v, 1), fit_kmeans(v, 2)) FROM items",
    "rows": "SELECT unstack(v)::text FROM items",
}


@pytest.fixture(scope="module")
def failing_server():
    linker_flags = "LDFLAGS_SL=-Wl," + ",".join(f"--wrap={name}" for name in WRAPPED)
    directory = scratch_directory()
    installation = Installation.of("system", linker_flags, f"LIBRARY_BUILD={directory}")
    headers = run(installation.bindir / "pg_config", "--includedir-server").strip()
    library = directory / "failing_allocations.so"
    run("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{headers}", "-o", library, SOURCE)

    with Server({"shared_preload_libraries": library}, installation=installation) as server:
        with server.connect() as db:
            db.execute("CREATE EXTENSION tensor_onnx CASCADE")
            db.execute(TABLES)
            zoo.add(db, "double", zoo.times(2))
            zoo.add(db, "lookup", zoo.LOOKUP)
            zoo.add(db, "labels", zoo.model(LABELS))
            zoo.add(db, "words", zoo.model(WORDS), json.dumps(TOKENIZER))
            zoo.add(db, "pairs", zoo.model(PAIRS), json.dumps(TOKENIZER))
        yield server


def fail_and_recover(db, statement, step, expected):
    """Whether the statement got as far as that allocation."""
    db.execute(f"SET test.allocations_to_failure = {step}")
    got = outcome(db, statement)
    was_reached = value(db, "SHOW test.allocations_to_failure") == "0"
    db.execute("RESET test.allocations_to_failure")
    assert got == expected or (was_reached and got == "53200"), f"allocation {step}"
    assert outcome(db, statement) == expected, f"after allocation {step}"
    return was_reached


def usual_answer(server, statement):
    with server.connect() as db:
        rows = outcome(db, statement)
    assert isinstance(rows, list), rows
    return rows


@pytest.mark.parametrize("statement", STATEMENTS.values(), ids=STATEMENTS)
def test_in_one_connection(failing_server, statement):
    expected = usual_answer(failing_server, statement)
    with failing_server.connect() as db:
        assert outcome(db, statement) == expected
        for step in itertools.count(1):
            # Changing a limit unloads the models.
            db.execute(f"SET tensor_onnx.run_memory = {500_000 + step}")
            if not fail_and_recover(db, statement, step, expected):
                break
    assert step > 3


@pytest.mark.slow
@pytest.mark.parametrize("statement", STATEMENTS.values(), ids=STATEMENTS)
def test_while_the_libraries_are_first_loaded(failing_server, statement):
    expected = usual_answer(failing_server, statement)
    for step in itertools.count(1):
        with failing_server.connect() as db:
            if not fail_and_recover(db, statement, step, expected):
                break
    assert step > 3
