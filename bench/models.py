"""tensor_onnx against Python's onnxruntime, which is the same version of the same engine."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, set_max_threads

from bench.batching import update
from bench.growth import growth
from bench.measure import Result, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import CHECKED_ROWS, Workbench, agree, consume, random_floats
from harness import Connection
from harness.queries import process_status
from onnx import numpy_helper, parser

FEATURES = 28
LOOKUPS = 500
PEER_BATCH = 32
CONNECTIONS = 20

PLPYTHON = """
CREATE OR REPLACE FUNCTION python_network(v bytea) RETURNS bytea LANGUAGE plpython3u STRICT AS $$
if not SD:
    import numpy as np, onnxruntime
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    file = plpy.execute("SELECT model FROM onnx_model_store WHERE name = 'network'")[0]["model"]
    run = onnxruntime.InferenceSession(file, options).run
    SD["f"] = lambda v: run(None, {"x": np.frombuffer(v, np.float32)[np.newaxis]})[0].tobytes()
return SD["f"](v)
$$"""


def load(bench: Workbench, name: str, file: bytes, tokenizer: str | None = None) -> Any:
    """Imports a model, and returns the peer's session of it."""
    bench.db.execute("CREATE EXTENSION IF NOT EXISTS tensor_onnx")
    bench.db.execute("SELECT onnx_import(%s, %b, %s)", [name, file, tokenizer])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file, options)


def features(bench: Workbench, sql_type: str = "tensor") -> str:
    return bench.table(f"model_inputs_{sql_type}", sql_type, bench.data(FEATURES))


def boosted_trees(bench: Workbench) -> Iterator[Result]:
    # These are slow to load.
    from lightgbm import LGBMClassifier
    from onnxmltools import convert_lightgbm
    from onnxmltools.convert.common.data_types import FloatTensorType

    x = random_floats(10_000, FEATURES, seed=1)
    y = (np.sin(x @ random_floats(FEATURES) / 3) + x[:, 0] * x[:, 1] > 0).astype(int)
    trees = LGBMClassifier(n_estimators=100, max_depth=4, n_jobs=1, verbose=-1).fit(x, y)
    # Without ZipMap, which would make the peer build a dictionary for each row.
    inputs = [("x", FloatTensorType([None, FEATURES]))]
    file = convert_lightgbm(trees, initial_types=inputs, zipmap=False).SerializeToString()
    session, rows = load(bench, "trees", file), bench.data(FEATURES)
    expected = np.asarray(trees.predict_proba(rows[:CHECKED_ROWS]))
    agree(session.run(["probabilities"], {"x": rows[:CHECKED_ROWS]})[0], expected)
    work = f"100 boosted trees of depth 4, {FEATURES} features"
    prediction = "onnx_predict('trees', v)"
    select = bench.scan(prediction, features(bench), expected)
    yield from bench.race(
        work,
        select,
        stay_within(
            "onnxruntime in RAM", timed(lambda: session.run(["probabilities"], {"x": rows})), 1.25
        ),
    )
    yield from update(bench, work, features(bench), prediction, select)


def load_network(bench: Workbench) -> Array:
    """Imports a 28-64-64-2 network, and returns its answers for the first rows."""
    model = parser.parse_model("""<ir_version: 9, opset_import: ["" : 19]>
        network (float[N,28] x) => (float[N,2] y) {
            a = Gemm(x, w0, b0) b = Relu(a) c = Gemm(b, w1, b1) d = Relu(c)
            e = Gemm(d, w2, b2) y = Softmax(e) }""")
    for layer, shape in enumerate([(FEATURES, 64), (64, 64), (64, 2)]):
        model.graph.initializer.extend(
            numpy_helper.from_array(random_floats(*lengths) / 8, f"{name}{layer}")
            for name, lengths in (("w", shape), ("b", shape[1:]))
        )
    session = load(bench, "network", model.SerializeToString())
    return np.array(session.run(None, {"x": bench.data(FEATURES)[:CHECKED_ROWS]})[0])


def network(bench: Workbench) -> Iterator[Result]:
    expected = load_network(bench)
    bench.db.execute(PLPYTHON)
    as_tensor = "tensor_from_bytes({}, 'float32')"
    peer = bench.scan("python_network(v)", features(bench, "bytea"), expected, as_tensor)
    yield from bench.race(
        "a 28-64-64-2 network",
        bench.scan("onnx_predict('network', v)", features(bench), expected),
        outrun("onnxruntime in PL/Python", peer, 10),
    )


def one_row(bench: Workbench) -> Iterator[Result]:
    expected = load_network(bench)
    with bench.dropping(bench.table("keyed_inputs", "tensor", bench.data(FEATURES))) as (table,):
        bench.db.execute(f"ALTER TABLE {table} ADD PRIMARY KEY (id)")
        call = "onnx_predict('network', v)"
        agree(bench.value(f"SELECT {call}::real[] FROM {table} WHERE id = 7"), expected[7])

        def look_up(expression: str, prepare: bool) -> None:
            query = f"SELECT {expression} FROM {table} WHERE id = %s"
            for key in range(LOOKUPS):
                db.execute(query, [key], binary=True, prepare=prepare).fetchone()

        with bench.server.connect(bench.dbname) as db:
            for kind, prepare in (("planned each time", False), ("prepared", True)):
                yield from bench.race(
                    f"that network on one row by key, {LOOKUPS} times, {kind}",
                    timed(partial(look_up, call, prepare)),
                    stay_within("without the model", timed(partial(look_up, "v", prepare)), 2),
                )


def ten_times_the_rows(bench: Workbench) -> Iterator[Result]:
    load_network(bench)
    # Equal rows are kept apart, since a row that repeats the one before it is not run.
    rows = f"SELECT id, v FROM generate_series(1, 10) copy, {features(bench)} ORDER BY copy, id"
    with bench.dropping(bench.derived_table("tenfold_inputs", "tensor", rows)) as (tenfold,):
        small, large = (
            consume("onnx_predict('network', v)", t) for t in (features(bench), tenfold)
        )
        work = f"that network, {10 * bench.rows:,} rows"
        yield from growth(bench, work, small, large, time=10, memory=1)


def load_minilm(bench: Workbench) -> tuple[Any, Any]:
    """Imports it, and returns the peer's session and tokenizer."""
    file, description = (
        Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))
        for name in ("onnx/model.onnx", "tokenizer.json")
    )
    session = load(bench, "minilm", file.read_bytes(), description.read_text())
    tokenizer = Tokenizer.from_file(str(description)).compile()
    set_max_threads(1)
    return session, tokenizer


def store_sentences(bench: Workbench, tokenizer: Any) -> list[str]:
    """Makes the table `sentences`."""
    random = np.random.default_rng(0)
    words = [str(tokenizer.id_to_token(i)) for i in range(2000, 6000)]
    lengths = random.integers(4, 17, bench.scaled(2000))
    sentences = [" ".join(random.choice(words, n)).capitalize() + "." for n in lengths]
    bench.db.execute("CREATE TABLE sentences (id int, v text)")
    bench.db.cursor().executemany("INSERT INTO sentences VALUES (%s, %s)", enumerate(sentences))
    return sentences


def minilm(bench: Workbench) -> Iterator[Result]:
    session, tokenizer = load_minilm(bench)
    sentences = store_sentences(bench, tokenizer)

    def embed(texts: list[str]) -> Array:
        """In batches of like length, as sentence-transformers does, but by the count of tokens."""
        order = np.argsort([len(e) for e in tokenizer.encode_batch(texts, padding=None)])
        vectors = np.empty((len(texts), 384), np.float32)
        for batch in np.split(order, range(PEER_BATCH, len(texts), PEER_BATCH)):
            encodings = tokenizer.encode_batch([texts[i] for i in batch], padding=Padding())
            ids = np.array([e.ids for e in encodings])
            mask = np.array([e.attention_mask for e in encodings])
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            states = session.run(None, inputs)[0]
            vectors[batch] = np.einsum("ntw,nt->nw", states, mask.astype(np.float32))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    with bench.dropping("sentences"):
        yield from bench.race(
            f"MiniLM on {len(sentences):,} sentences",
            bench.scan("onnx_embed('minilm', v)", "sentences", embed(sentences[:CHECKED_ROWS])),
            outrun("tokenizers and onnxruntime", timed(lambda: embed(sentences)), 0.9),
        )


def connections(bench: Workbench) -> Iterator[Result]:
    """With tensor_onnx.cache_size at 0, each connection loads a copy of its own."""
    _, tokenizer = load_minilm(bench)
    question = "SELECT onnx_embed('minilm', 'How do I reset my password?')::real[]"

    def connect(is_sharing: bool) -> Connection:
        return bench.connect(**({} if is_sharing else {"tensor_onnx__cache_size": 0}))

    def first_embedding(is_sharing: bool) -> float:
        with connect(is_sharing) as db:
            return timed(lambda: db.execute(question))()

    with connect(False) as db:
        expected = db.execute(question).fetchall()
    with contextlib.ExitStack() as stack:
        pool = [stack.enter_context(connect(True)) for _ in range(CONNECTIONS)]
        idle = sum(process_status(db, "RssAnon") for db in pool)
        for db in pool:
            agree(db.execute(question).fetchall(), expected)
        grown = 1024 * (sum(process_status(db, "RssAnon") for db in pool) - idle)
    work = f"MiniLM in {CONNECTIONS} connections: private memory"
    yield Result(work, grown, "15 MB for each", CONNECTIONS * 15e6, 1, False, "bytes")

    yield from bench.race(
        "a new connection's first embedding",
        partial(first_embedding, True),
        outrun("a private copy", partial(first_embedding, False), 3),
    )

    sentences = store_sentences(bench, tokenizer)
    query = consume("onnx_embed('minilm', v)", "sentences")
    with bench.dropping("sentences"), connect(True) as shared, connect(False) as private:
        for db in (shared, private):
            db.execute(question)
        yield from bench.race(
            f"shared MiniLM on {len(sentences):,} sentences",
            bench.query(query, shared),
            stay_within("a private copy", bench.query(query, private), 1.05),
        )


CASES = (boosted_trees, network, one_row, ten_times_the_rows, minilm, connections)
