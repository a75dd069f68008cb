"""A model is a stored value, whose binary form is a safetensors file that is checked on input."""

import base64

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal

from compat.formats import texts
from fitting.tables import Fitted, store, untidy
from harness.queries import outcome, value

CALLS = {
    "ridge": "fit_ridge(x, y)",
    "pca": "fit_pca(x, 3)",
    "logistic": "fit_logistic(x, id % 3)",
    "kmeans": "fit_kmeans(x, 3)",
    "encoder": """fit_encoder(samples, '{"categorical": ["id"], "max_categories": 3}')""",
}


@pytest.fixture(scope="module", autouse=True)
def samples(module_db):
    store(module_db, *untidy("plain", rows=30))


def opened(db, kind):
    model = Fitted(db, CALLS[kind])
    return model, safetensors.numpy.load(value(db, "SELECT tensor_model_send(%s)", model.text))


def saved(kind, tensors, **metadata):
    file = safetensors.numpy.save(
        tensors, {"format": "tensor_model", "version": "1", "kind": kind} | metadata
    )
    return f"'{base64.b64encode(file).decode()}'::tensor_model"


@pytest.mark.parametrize("kind", CALLS)
def test_python_opens_a_model_and_what_it_saves_is_one(db, kind):
    model, tensors = opened(db, kind)
    assert tensors["rows"] == 30
    again = Fitted(db, saved(kind, tensors, note="saved from Python"), "generate_series(1, 1)")
    assert again.info == model.info
    for name in {name for name, t in tensors.items() if t.dtype == float} - {"objective"}:
        assert_array_equal(model[name], tensors[name], strict=True)
        assert_array_equal(again[name], tensors[name], strict=True)


@pytest.mark.parametrize("form", ["text", "binary"])
def test_models_come_back_from_copy(db, form):
    calls = ", ".join(CALLS.values())
    db.execute(f"CREATE TABLE in_{form} AS SELECT unnest(ARRAY[{calls}]) AS m FROM samples")
    with db.cursor().copy(f"COPY in_{form} TO STDOUT (FORMAT {form})") as copy:
        data = b"".join(copy)
    with db.cursor().copy(f"COPY in_{form} FROM STDIN (FORMAT {form})") as copy:
        copy.write(data)
    counts = f"SELECT count(*), count(DISTINCT m::text) FROM in_{form}"
    assert db.execute(counts).fetchone() == (10, 5)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("ridge", {"weights": np.full(8, np.nan)}),
        ("ridge", {"weights": np.ones(8, np.float32)}),
        ("ridge", {"weights": np.ones(0)}),
        ("ridge", {"extra": np.ones(1)}),
        ("pca", {"mean": np.ones(7)}),
        ("pca", {"explained_variance": -np.ones(3)}),
        ("logistic", {"classes": texts("a", "b")}),
        ("logistic", {"classes": np.frombuffer(b"a\0b\0c\0d", np.uint8)}),
        ("logistic", {"classes": np.frombuffer(b"a\0b\0\xed\xa0\x80\0", np.uint8)}),
        ("kmeans", {"centers": np.ones(8)}),
        ("encoder", {"positions": np.full(30, 3, np.int32)}),
        ("encoder", {"scale": np.zeros(9)}),
        ("encoder", {"columns": texts("id")}),
    ],
)
def test_a_file_whose_tensors_do_not_fit_is_refused(db, kind, changes):
    tensors = opened(db, kind)[1]
    assert outcome(db, f"SELECT {saved(kind, tensors | changes)}") == "22P02"


@pytest.mark.parametrize("metadata", [{"version": "2"}, {"format": "pt"}, {"kind": "forest"}])
def test_a_file_of_another_format_or_version_is_refused(db, metadata):
    file = safetensors.numpy.save(
        opened(db, "ridge")[1],
        {"format": "tensor_model", "version": "1", "kind": "ridge"} | metadata,
    )
    assert outcome(db, f"SELECT '{base64.b64encode(file).decode()}'::tensor_model") == "22P02"
