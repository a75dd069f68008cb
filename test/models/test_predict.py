"""Predictions equal those of the original models, and inputs are fitted as the manual says."""

import numpy as np
import psycopg
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from harness.queries import outcome, value
from models import zoo
from models.zoo import add, column, stat

WINE = datasets.load_wine()
# The noise keeps rows off the trees' thresholds, which the exporter rounds.
X = (WINE.data * np.random.default_rng(0).normal(1, 0.01, WINE.data.shape)).astype(np.float32)
NAMES = np.array(["rosé", "Barolo", "白"])[WINE.target]
CLASSIFIERS = {
    "logistic": LogisticRegression(),
    "network": MLPClassifier((16,), learning_rate_init=0.02, tol=1e-2, random_state=0),
    "forest": RandomForestClassifier(20, random_state=0),
}


def on_items(db, call):
    return column(db, f"SELECT {call} FROM items ORDER BY id")


@pytest.mark.parametrize("labels", [NAMES, WINE.target * 7 - 3], ids=["strings", "integers"])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_scikit_learn_classifiers(db, kind, labels):
    pipeline = make_pipeline(StandardScaler(), CLASSIFIERS[kind]).fit(X, labels)
    file = to_onnx(pipeline, X[:1]).SerializeToString()
    assert b"ZipMap" in file
    add(db, "m", file)
    zoo.store_rows(db, X)
    maps = zoo.reference(file, X=X)[1]

    for batching in ("on", "off"):
        db.execute(f"SET tensor.batching = {batching}")
        ours = on_items(db, "onnx_predict('m', x)")
        assert_allclose(ours, pipeline.predict_proba(X), atol=1e-5)
        assert_allclose(ours, [[row[c] for c in pipeline.classes_] for row in maps], atol=1e-6)
        assert on_items(db, "onnx_label('m', x)") == list(map(str, pipeline.predict(X)))
    assert value(db, "SELECT batchable FROM onnx_models")
    assert_array_equal(on_items(db, "onnx_output('m', 'output_probability', x)"), ours)


def test_a_regressor_and_a_whole_matrix(db):
    ridge = Ridge().fit(X[:, 1:].astype(float), X[:, 0])
    add(db, "m", to_onnx(ridge, X[:1, 1:]).SerializeToString())
    [ours] = column(db, "SELECT onnx_predict('m', %b)", X[:, 1:].copy())
    assert_allclose(ours, ridge.predict(X[:, 1:])[:, np.newaxis], rtol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_lightgbm_with_missing_values(db, classes):
    rows = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    trees = LGBMClassifier(n_estimators=30, n_jobs=1, verbose=-1).fit(rows, WINE.target % classes)
    file = convert_lightgbm(trees, initial_types=[("x", FloatTensorType([None, 13]))])
    add(db, "m", file.SerializeToString())
    zoo.store_rows(db, rows)
    assert_allclose(on_items(db, "onnx_predict('m', x)"), trees.predict_proba(rows), atol=1e-5)
    assert on_items(db, "onnx_label('m', x)") == list(map(str, trees.predict(rows)))
    assert stat(db, "runs") < 30


def test_a_zip_map_keeps_the_order_of_its_classes(db):
    graph = """g (float[N,3] x) => (seq(map(string, float)) y) {
        y = ai.onnx.ml.ZipMap<classlabels_strings = ["z", "a", "m"]>(x) }"""
    add(db, "m", zoo.model(graph))
    assert value(db, "SELECT onnx_predict('m', '[1,2,3]')::text") == "float32:[1.0,2.0,3.0]"


def test_every_dtype_passes_through(db):
    names = {"float": "float32", "double": "float64"}
    integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    for kind in ["bool", "float16", "bfloat16", *names, *integers]:
        add(db, "m", zoo.model(f"g ({kind}[N,2] x) => ({kind}[N,2] y) {{ y = Identity(x) }}"))
        wanted = value(db, "SELECT astype('[1,0]', %s)::text", names.get(kind, kind))
        assert value(db, "SELECT onnx_predict('m', '[1,0]')::text") == wanted


SHAPES = {
    "pair": zoo.times(2),
    "single": zoo.model("g (float[1,2] x) => (float[1,2] y) { y = Neg(x) }"),
    "bytes": zoo.model("g (int8[N,K] x) => (int8[N,K] y) { y = Neg(x) }"),
    "scaled": zoo.model("g (float[N,2] x, float k) => (float[N,2] y) { y = Mul(x, k) }"),
    "five": zoo.model(
        "g (float[N] a, float[N] b, float[N] c, float[N] d, float[N] e) => (float[N] y)"
        "{ s = Sum(a, b, c, d) y = Sub(s, e) }"
    ),
    "outputs": zoo.model(
        "g (float[N,2] x) => (int64[N] best, float[N,2] minus, float[N,2] plus, seq(float) list)"
        "{ best = ArgMax<axis = 1, keepdims = 0>(x) minus = Neg(x) plus = Abs(x)"
        "  list = SplitToSequence(x) }"
    ),
    "words": zoo.model("g (int64[N] x) => (string[N] y) { y = Cast<to = 8>(x) }"),
}
CALLS = {
    "onnx_predict('pair', '[1,2]')": "float32:[2.0,4.0]",
    "onnx_predict('pair', '[[1,2]]')": "float32:[[2.0,4.0]]",
    "shape(onnx_predict('pair', tensor_zeros('{0,2}')))": "{0,2}",
    "onnx_predict('pair', '[1,2,3]')": "22000",
    "onnx_predict('pair', '1')": "22000",
    "onnx_predict('pair', '[[[1,2]]]')": "22000",
    "onnx_predict('pair', '[1,2]', '[1,2]')": "22000",
    "onnx_predict('pair', '[1e300,0]')": "22003",
    "onnx_predict('pair', NULL)": None,
    "onnx_predict(NULL, '[1,2]')": None,
    "onnx_predict('Pair', '[1,2]')": "42704",
    "onnx_predict('single', '[1,2]')": "float32:[-1.0,-2.0]",
    "onnx_predict('single', '[[1,2],[3,4]]')": "22000",
    "onnx_predict('bytes', '[1.0,2.0,3.0]')": "int8:[-1,-2,-3]",
    "onnx_predict('bytes', '[1.5]')": "22000",
    "onnx_predict('bytes', '[300]')": "22003",
    "onnx_predict('scaled', '[1,2]', '3')": "float32:[3.0,6.0]",
    "onnx_predict('five', '1', '2', '3', '4'::tensor, '5'::tensor)": "float32:5.0",
    "onnx_predict('five', '1', '2', '3', '4'::tensor, '[5]'::tensor)": "22000",
    "onnx_predict('five', '1', '2', '3', 4, 5)": "22023",
    "onnx_predict('five', '1', '2', '3', VARIADIC ARRAY['4'::tensor, '5'])": "22023",
    "onnx_predict('outputs', '[-1,2]')": "float32:[1.0,-2.0]",
    "onnx_output('outputs', 'plus', '[-1,2]')": "float32:[1.0,2.0]",
    "onnx_output('outputs', 'best', '[-1,2]')": "1",
    "onnx_output('outputs', 'list', '[-1,2]')": "22023",
    "onnx_output('outputs', 'plu', '[-1,2]')": "22023",
    "onnx_label('outputs', '[-1,2]')": "1",
    "onnx_label('outputs', '[[-1,2],[2,1]]')": "22000",
    "onnx_label('pair', '[1,2]')": "22023",
    "onnx_label('words', '42')": "42",
    "onnx_predict('words', '42')": "22023",
    "onnx_tokenize('pair', 'a')": "22023",
    "onnx_embed('pair', 'a')": "22023",
}


def test_inputs_are_fitted_and_outputs_chosen(db):
    for name, file in SHAPES.items():
        add(db, name, file)
    outcomes = {call: outcome(db, f"SELECT ({call})::text") for call in CALLS}
    assert {call: o if isinstance(o, str) else o[0][0] for call, o in outcomes.items()} == CALLS


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("pair", "'[1,2,3]'", r'"x".* shape \(-1,2\), not \(3\)'),
        ("scaled", "'[1,2]'", r"2 inputs, not 1\nDETAIL: .* x float32\(-1,2\), k float32\."),
        ("bytes", "'[1.5]'", r'"x".* int8, and this float\d+ .*\nDETAIL: .*1\.5'),
        ("bytes", "'[300]'", r'"x".* int8, and this int\d+ .*\nDETAIL: .*300'),
        ("five", "'1', '2', '3', 4, 5", "input 4 .* a tensor, not integer"),
    ],
)
def test_a_misfit_names_the_input_what_is_wanted_and_what_was_given(db, name, inputs, message):
    add(db, name, SHAPES[name])
    with pytest.raises(psycopg.DataError, match=message):
        db.execute(f"SELECT onnx_predict('{name}', {inputs})")


def test_edge_arguments_give_a_result_or_an_error(db):
    for name, file in SHAPES.items():
        add(db, name, file)
    tensors = ["'[]'", "'[[]]'", "'true'", "'NaN'", "'[NaN,Infinity]'", "'uint64:[1,2]'", "NULL"]
    tensors += ["tensor_zeros('{0,2147483647}')", "tensor_zeros(array_fill(1, '{16}'))"]
    for name in SHAPES:
        for tensor in tensors:
            for call in ("predict('{}', {})", "label('{}', {})", "output('{}', 'y', {})"):
                query = f"SELECT onnx_{call.format(name, 'x')} IS NULL FROM "
                result = outcome(db, query + f"(SELECT {tensor}::tensor x OFFSET 0) t")
                assert isinstance(result, list) or result[:2] in ("22", "54"), (query, tensor)
