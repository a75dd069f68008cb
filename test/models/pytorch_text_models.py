"""Run under scripts/pytorch: exports text models, and writes what sentence-transformers answers."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

directory = Path(sys.argv[1])
asked = json.load(sys.stdin)
export = runpy.run_path(Path(__file__).parents[2] / "examples/export_text_model.py")["export"]

for name in [*asked["encoders"], asked["cross_encoder"]]:
    export(name, directory / name)
    if name in asked["encoders"]:
        answers = SentenceTransformer(name, device="cpu").encode(asked["texts"], batch_size=1)
    else:
        answers = CrossEncoder(name, device="cpu").predict(asked["pairs"], batch_size=1)
    np.save(directory / name / "answers.npy", answers)
