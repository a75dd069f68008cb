"""A CNN against PyTorch."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import ROOT, run
from models import zoo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pytorch")
    script = Path(__file__).with_name("pytorch_models.py")
    run(ROOT / "scripts/pytorch", script, directory)
    return {**np.load(directory / "answers.npz"), "cnn": (directory / "cnn.onnx").read_bytes()}


def test_a_cnn(db, made):
    zoo.add(db, "cnn", made["cnn"])
    zoo.store_rows(db, made["images"])
    ours = zoo.column(db, "SELECT onnx_predict('cnn', x) FROM items ORDER BY id")
    assert_allclose(ours, made["scores"], atol=1e-5)
    assert zoo.stat(db, "runs") < 20
