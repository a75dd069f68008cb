"""Real models, imported by tensor-model, give the answers of sentence-transformers."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import ROOT, run
from models.texts import MULTILINGUAL, TEXTS
from models.zoo import column

pytestmark = pytest.mark.slow

ENCODERS = ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2", MULTILINGUAL]
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
WORDS = (ROOT / "docs/architecture.md").read_text().split()
# Past each model's limit, and between the limits of 128, 256 and 512 tokens.
LONG_TEXTS = [" ".join(WORDS[count : 2 * count]) for count in (110, 220, 900)]
ALL_TEXTS = [*TEXTS, " padded \n", *LONG_TEXTS]
PAIRS = [
    *(("how are queries fused?", text) for text in ALL_TEXTS),
    (LONG_TEXTS[2], "a short second text"),
    (LONG_TEXTS[2], LONG_TEXTS[1]),
    (LONG_TEXTS[1], LONG_TEXTS[2]),
]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    directory = tmp_path_factory.mktemp("exported")
    asked = {
        "encoders": ENCODERS,
        "cross_encoder": CROSS_ENCODER,
        "texts": ALL_TEXTS,
        "pairs": PAIRS,
    }
    script = Path(__file__).with_name("pytorch_text_models.py")
    run(ROOT / "scripts/pytorch", script, directory, input=json.dumps(asked))
    yield directory
    shutil.rmtree(directory)


def import_model(db, name, folder):
    # The largest model would write 470 MB of WAL.
    db.execute("ALTER TABLE onnx_model_store SET UNLOGGED")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "clients/python/src")}
    command = [sys.executable, "-m", "tensor_client.model", "import", name, folder]
    run(*command, "-d", db.info.dsn, env=environment)


@pytest.mark.parametrize("name", ENCODERS)
def test_embeddings(db, exported, name):
    import_model(db, "m", exported / name)
    ours = column(db, "SELECT onnx_embed('m', t) FROM unnest(%s::text[]) t", ALL_TEXTS)
    theirs = np.load(exported / name / "answers.npy")
    cosines = np.sum(ours * theirs, axis=1) / np.linalg.norm(theirs, axis=1)
    assert cosines.min() > 0.9999


def test_scores(db, exported):
    import_model(db, "m", exported / CROSS_ENCODER)
    query = "SELECT onnx_score('m', a, b) FROM unnest(%s::text[], %s::text[]) pairs (a, b)"
    ours = column(db, query, *map(list, zip(*PAIRS, strict=True)))
    assert_allclose(ours, np.load(exported / CROSS_ENCODER / "answers.npy"), rtol=0, atol=1e-3)
