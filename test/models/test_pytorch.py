"""A CNN against PyTorch, and MiniLM against sentence-transformers."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import ROOT, run
from models import zoo
from models.texts import TEXTS, add_text_model, description_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pytorch")
    script = Path(__file__).with_name("pytorch_models.py")
    run(ROOT / "scripts/pytorch", script, directory, input=json.dumps(TEXTS))
    return {**np.load(directory / "answers.npz"), "cnn": (directory / "cnn.onnx").read_bytes()}


def test_a_cnn(db, made):
    zoo.add(db, "cnn", made["cnn"])
    zoo.store_rows(db, made["images"])
    ours = zoo.column(db, "SELECT onnx_predict('cnn', x) FROM items ORDER BY id")
    assert_allclose(ours, made["scores"], atol=1e-5)
    assert zoo.stat(db, "runs") < 20


def test_minilm(db, made):
    file = zoo.download(zoo.MINILM, "onnx/model.onnx")
    add_text_model(db, file, description_of(zoo.MINILM), int(made["max_length"]), name="minilm")
    ours = zoo.column(db, "SELECT onnx_embed('minilm', t) FROM unnest(%s::text[]) t", TEXTS)
    assert_allclose(ours, made["embeddings"], atol=1e-5)
