"""Writes the files that the examples of tensor_onnx read, into the current directory.

python3 examples/make_models.py           all of them
python3 examples/make_models.py churn     churn.onnx and customers.csv
python3 examples/make_models.py minilm    minilm.onnx and tokenizer.json, from Hugging Face
"""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from lightgbm import LGBMClassifier
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType

CUSTOMERS = 2000


def customers() -> tuple[Any, Any]:
    """Made-up rows of age, spend, is_free and is_pro, and whether each customer left."""
    random = np.random.default_rng(0)
    age = random.integers(18, 80, CUSTOMERS)
    is_pro = random.random(CUSTOMERS) < 0.3
    spend = np.round(random.gamma(2, 15, CUSTOMERS) + 40 * is_pro)
    risk = 1.5 - spend / 25 + 1.5 * (age < 30) - is_pro
    left = random.logistic(size=CUSTOMERS) < risk
    spend[::50] = np.nan
    return np.column_stack([age, spend, ~is_pro, is_pro]).astype(np.float32), left.astype(int)


def trained_trees() -> Any:
    return LGBMClassifier(max_depth=4, n_jobs=1, verbose=-1, random_state=0).fit(*customers())


def churn() -> None:
    inputs = [("features", FloatTensorType([None, 4]))]
    model = convert_lightgbm(trained_trees(), initial_types=inputs)
    Path("churn.onnx").write_bytes(model.SerializeToString())
    with open("customers.csv", "w") as file:
        for i, ((age, spend, _, is_pro), left) in enumerate(zip(*customers(), strict=True)):
            plan = "pro" if is_pro else "free"
            print(i, int(age), "" if np.isnan(spend) else spend, plan, left, sep=",", file=file)


def minilm() -> None:
    """sentence-transformers' all-MiniLM-L6-v2, as Xenova exported it: 90 MB, under Apache 2.0."""
    for source, name in (("onnx/model.onnx", "minilm.onnx"), ("tokenizer.json", "tokenizer.json")):
        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", source), name)


MODELS = {make.__name__: make for make in (churn, minilm)}


def main(names: Sequence[str]) -> None:
    if not set(names) <= set(MODELS):
        sys.exit(f"usage: make_models.py [{' | '.join(MODELS)}]...")
    for name in names or MODELS:
        MODELS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
