"""Only a model that is proved to keep rows apart is batched, and each row gets its own answer."""

import random

import numpy as np
import psycopg
import pytest
from numpy.testing import assert_allclose

from harness.queries import value
from models import zoo
from models.zoo import add, column, stat

ROWS = np.random.default_rng(0).standard_normal((40, 4), np.float32)
CONSTANTS = """int64 i0 = {0}, int64 i1 = {1}, int64[1] a0 = {0}, int64[1] a1 = {1},
    int64[1] a2 = {2}, int64[1] a4 = {4}, int64[1] last = {-1}, int64[2] both = {0, 1},
    int64[2] by4 = {-1, 4}, int64[2] by2 = {-1, 2}, int64[2] four_by = {4, -1},
    int64[3] squares = {0, 2, 2}, int64[1] low = {-999}, int64[4] before = {1, 0, 0, 0},
    int64[4] beside = {0, 1, 0, 0}, int64[2] twice = {2, 1}, int64[2] wider = {1, 2},
    float big = {1000}, float[4] v = {1, 2, 3, 4}, float[1,4] r = {1, 2, 3, 4},
    float[4,1] c = {1, 2, 3, 4}, float[4,2] w = {1, 2, 3, 4, 5, 6, 7, 8}"""
# These start most graphs: the count of rows, as a scalar and in a list, and the rows' numbers.
COUNT = "s = Shape(x) n = Gather(s, i0) ns = Gather(s, a0) numbers = Range(i0, n, i1)"
# How transformers 5 indexes a mask by row and by position.
PLACES = f"""{COUNT} k = Gather(s, i1) js = Range(i0, k, i1) is = Unsqueeze(numbers, a1)
    flat = Reshape(x, last)"""
COORDINATES = f"""{PLACES} i2 = Expand(is, s) j2 = Expand(js, s)
    i3 = Unsqueeze(i2, last) j3 = Unsqueeze(j2, last)"""

APART = {
    "softmax": "y = Softmax<axis = 1>(x)",
    "centred": "m = ReduceMean(x, last) y = Sub(x, m)",
    "gemm": "y = Gemm(x, w)",
    "transposed": "t = Transpose(x) u = Softmax<axis = 0>(t) y = Gemm<transA = 1>(u, w)",
    "own square": "m = Reshape(x, squares) p = MatMul(m, m) y = Flatten(p)",
    "folded": "h = Reshape(x, by2) u = Softmax(h) y = Reshape(u, by4)",
    "shaped": f"{COUNT} z = Concat<axis = 0>(ns, a2, last) h = Reshape(x, z) y = Flatten(h)",
    "token": f"{COUNT} z = Concat<axis = 0>(ns, a4) t = Expand(r, z) y = Concat<axis = 1>(t, x)",
    "width": "s = Shape(x) k = Gather(s, i1) f = Cast<to = 1>(k) y = Div(x, f)",
    "running": "y = CumSum(x, i1)",
    "top": "y, i = TopK(x, a2)",
    "halves": "a, b = Split<axis = 1, num_outputs = 2>(x) y = Mul(a, b)",
    "padded": "p = Pad(x, beside) y = Tile(p, wider)",
    "own best": "i = ArgMax<axis = 1>(x) y = GatherElements<axis = 1>(x, i)",
    "positions": f"{PLACES} o = Mul(is, k) p = Add(js, o) y = Gather(flat, p)",
    "coordinates": f"{COORDINATES} p = Concat<axis = -1>(i3, j3) y = GatherND(x, p)",
    "out of order": "y = Neg(t) t = Abs(x)",
}
MIXED = {
    "softmax": "y = Softmax<axis = 0>(x)",
    "from the end": "y = Softmax<axis = -2>(x)",
    "centred": "m = ReduceMean(x, a0) y = Sub(x, m)",
    "all axes": "m = ReduceMax(x) y = Sub(x, m)",
    "only a huge value": "m = ReduceMax(x) h = Greater(m, big) z = Neg(x) y = Where(h, z, x)",
    "only one count": f"""{COUNT} e = Equal(n, i1) z = Neg(x) y = Where(e, z, x)""",
    "count": f"{COUNT} f = Cast<to = 1>(n) y = Div(x, f)",
    "size": "n = Size(x) f = Cast<to = 1>(n) y = Div(x, f)",
    "top count": f"{COUNT} t, i = TopK(r, ns) z = Shape(t) f = Cast<to = 1>(z) g = Gather(f, i1)"
    " y = Mul(x, g)",
    "numbers": f"{COUNT} f = Cast<to = 1>(numbers) u = Unsqueeze(f, a1) y = Add(x, u)",
    "running": "y = CumSum(x, i0)",
    "attention": "t = Transpose(x) p = MatMul(x, t) y = MatMul(p, x)",
    "gram": "g = Gemm<transA = 1>(x, x) y = MatMul(x, g)",
    "first row": "f = Gather(x, a0) y = Add(x, f)",
    "head": "f = Slice(x, a0, a1) y = Add(x, f)",
    "reversed": "y = Slice(x, last, low, a0, last)",
    "shifted": f"{COUNT} p = Pad(x, before) y = Slice(p, a0, ns)",
    "interleaved": "t = Transpose(x) y = Reshape(t, by4)",
    "regrouped": "h = Reshape(x, four_by) y = Transpose(h)",
    "doubled": "d = Concat<axis = 0>(x, x) h = Reshape(d, by2) e = Reshape(h, last)"
    " z = Constant<value_ints = [-1, 8]>() y = Reshape(e, z)",
    "tiled": "d = Tile(x, twice) z = Constant<value_ints = [-1, 8]>() y = Reshape(d, z)",
    "against a column": "t = Transpose(x) p = Mul(t, r) y = Transpose(p)",
    "layer norm": "y = LayerNormalization<axis = 0>(x, r)",
    "training": "y, m, d = BatchNormalization<training_mode = 1>(x, v, v, v, v)",
    "lower triangle": "y = Trilu<upper = 0>(x)",
    "quantised": "q, s, z = DynamicQuantizeLinear(x) y = DequantizeLinear(q, s, z)",
    "flat features": "f = Reshape(x, last) n = ai.onnx.ml.Normalizer(f) y = Reshape(n, by4)",
    "wrong stride": f"{PLACES} p = Add(js, is) y = Gather(flat, p)",
    "negative position": f"{PLACES} o = Mul(is, k) p = Add(o, last) y = Gather(flat, p)",
    "wrong coordinates": f"{COORDINATES} z = Mul(j3, i0) p = Concat<axis = -1>(z, j3)"
    " y = GatherND(x, p)",
    "branch": """t = Constant<value = bool {1}>() y = If(t) <
        then_branch = a () => (float[N,4] o) { o = Softmax<axis = 0>(x) },
        else_branch = b () => (float[N,4] p) { p = Neg(x) }>""",
}


def graph(body):
    proto = zoo.parse(f"g (float[N,4] x) => (float y) <{CONSTANTS}> {{ {body} }}")
    proto.graph.output[0].type.tensor_type.ClearField("shape")
    return proto.SerializeToString()


def check_each_row(db, file):
    """Returns whether the rows shared runs."""
    before = stat(db, "runs")
    ours = column(db, "SELECT onnx_predict('m', x) FROM items")
    session = zoo.onnxruntime.InferenceSession(file)
    alone = [session.run(None, {"x": row[np.newaxis]})[0] for row in ROWS]
    assert_allclose(np.ravel(ours), np.ravel(alone), rtol=1e-4, atol=1e-4)
    return stat(db, "runs") - before < len(ROWS)


@pytest.mark.parametrize("bodies", [APART, MIXED], ids=["apart", "mixed"])
def test_a_model_is_batched_only_if_it_keeps_rows_apart(db, bodies):
    zoo.store_rows(db, ROWS)
    for name, body in bodies.items():
        add(db, "m", graph(body))
        assert value(db, "SELECT batchable FROM onnx_models") == (bodies is APART), name
        db.execute("UPDATE onnx_model_store SET batchable = true")
        assert check_each_row(db, graph(body)) == (bodies is APART), name


def test_an_old_softmax_takes_in_all_later_axes(db):
    body = "m = Transpose<perm = [1, 0]>(x) s = Softmax<axis = 0>(m) y = Transpose(s)"
    proto = zoo.parse(f"g (float[N,4] x) => (float[N,4] y) {{ {body} }}")
    for version, is_batchable in [(12, False), (13, True)]:
        proto.opset_import[0].version = version
        add(db, "m", proto.SerializeToString())
        assert value(db, "SELECT batchable FROM onnx_models") == is_batchable


def test_a_shape_that_works_only_in_a_batch_still_fails(db):
    pairs = """g (float[N,K] x) => (float[N,K] y) <int64[2] by2 = {-1, 2}> {
        s = Shape(x) h = Reshape(x, by2) u = Softmax(h) y = Reshape(u, s) }"""
    add(db, "m", zoo.model(pairs))
    query = """SELECT onnx_predict('m', tensor_zeros(ARRAY[k]) + i) FROM generate_series(1, 200) i,
        LATERAL (SELECT CASE WHEN i IN (150, 151) THEN 3 ELSE 2 END OFFSET 0) t (k)"""
    with pytest.raises(psycopg.DataError, match="failed on its input"):
        db.execute(query)


def random_body(chance):
    """A chain of operators on matrices, each with any axis. `@` is its input and `$` its output."""
    steps = [
        "$ = Softmax<axis = {axis}>(@)",
        "$ = CumSum(@, i{axis})",
        "$m = ReduceMean(@, a{axis}) $ = Sub(@, $m)",
        "$ = Transpose(@)",
        "$ = Reshape(@, {shape})",
        "$ = Concat<axis = {axis}>(@, {other})",
        "$ = Add(@, {other})",
        "$ = MatMul(@, {other})",
        "$ = Gemm<transA = {axis}>({other}, @)",
        "$ = Gather<axis = {axis}>(@, a0)",
        "$ = Slice(@, a0, a2, a{axis})",
        "$s = Shape({other}) $ = Reshape(@, $s)",
        "$s = Shape({other}) $ = Expand(@, $s)",
        "$ = Tile(@, {repeats})",
        "$ = Flatten<axis = {axis}>(@)",
    ]
    names, body = ["x"], ""
    for step in range(chance.randint(2, 5)):
        text = chance.choice(steps).format(
            axis=chance.randrange(2),
            shape=chance.choice(["by4", "by2", "four_by"]),
            other=chance.choice([*names, "r", "c", "w"]),
            repeats=chance.choice(["twice", "wider"]),
        )
        body += text.replace("@", names[-1]).replace("$", f"t{step}") + " "
        names.append(f"t{step}")
    return f"{body} y = Identity({names[-1]})"


@pytest.mark.parametrize("count", [300, pytest.param(5000, marks=pytest.mark.slow)])
def test_random_graphs_give_each_row_its_own_answer(db, count):
    zoo.store_rows(db, ROWS)
    chance, batched = random.Random(count), []
    for _ in range(count):
        file = graph(body := random_body(chance))
        try:
            add(db, "m", file)
            db.execute("SELECT onnx_predict('m', '[1,2,3,4]')")
        except psycopg.DataError:
            continue
        print(body)
        batched.append(check_each_row(db, file))
    assert min(batched.count(True), batched.count(False)) > count // 30


@pytest.mark.slow
def test_bert_is_batched(db):
    zoo.add_minilm(db)
    assert value(db, "SELECT batchable FROM onnx_models")
