"""Small models for the tests, and the calls that many of them make."""

import functools
from pathlib import Path

import numpy as np
import onnx.parser
import onnxruntime
from huggingface_hub import hf_hub_download

MINILM = "Xenova/all-MiniLM-L6-v2"


def parse(graph):
    """A ModelProto from ONNX's text syntax."""
    head = '<ir_version: 9, opset_import: ["" : 19, "ai.onnx.ml" : 3]>'
    return onnx.parser.parse_model(f"{head}\n{graph}")


def model(graph):
    return parse(graph).SerializeToString()


def times(factor):
    return model(f"g (float[N,2] x) => (float[N,2] y) <float k = {{{factor}}}> {{ y = Mul(x, k) }}")


def weighty(megabytes, value):
    """Picks elements of a large constant."""
    proto = parse("g (int64[N] i) => (float[N] y) { y = Gather(w, i) }")
    weights = np.full(megabytes << 18, value, np.float32)
    proto.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    return proto.SerializeToString()


# Gives the item at an index, and fails on one that is out of range.
LOOKUP = model(
    """g (int64[N] i) => (float[N] y) <float[3] w = {10, 20, 30}> { y = Gather(w, i) }"""
)

# Counts up to the greatest of its inputs, in about a microsecond a step.
COUNTER = model("""
    g (int64[N] n) => (float[N] y) <float zero = {0}, bool yes = {1}> {
        steps = ReduceMax<keepdims = 0>(n)
        total = Loop(steps, yes, zero) <body = b (int64 i, bool c, float s) => (bool d, float t) {
            one = Constant<value = float {1}>()
            d = Identity(c)
            t = Add(s, one)
        }>
        shape = Shape(n)
        y = Expand(total, shape)
    }""")


@functools.cache
def download(repository, name):
    return Path(hf_hub_download(repository, name)).read_bytes()


def add(db, name, file, tokenizer=None, pooling="mean", batchable=True):
    arguments = [name, file, tokenizer, pooling, batchable]
    db.execute("SELECT onnx_import(%s, %b, %s, %s, %s)", arguments)


def add_minilm(db, name="minilm", **options):
    tokenizer = download(MINILM, "tokenizer.json").decode()
    add(db, name, download(MINILM, "onnx/model.onnx"), tokenizer, **options)


def column(db, query, *parameters):
    rows = db.execute(query, parameters or None, binary=True, prepare=False)
    return [first for first, *_ in rows]


def store_rows(db, rows):
    """Makes the table `items`."""
    db.execute("CREATE TABLE items (id int PRIMARY KEY, x tensor)")
    db.cursor().executemany("INSERT INTO items VALUES (%s, %b)", list(enumerate(rows)))


def stat(db, name):
    return column(db, f"SELECT {name} FROM onnx_stats()")[0]


def reference(file, **inputs):
    """The outputs of Python's onnxruntime."""
    return onnxruntime.InferenceSession(file).run(None, inputs)
