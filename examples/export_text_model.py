"""Exports a text model that has no ONNX file, into a folder that `tensor-model import` takes.

python3 examples/export_text_model.py cross-encoder/ms-marco-MiniLM-L6-v2 reranker

It needs PyTorch, transformers and onnx.
"""

import sys
from pathlib import Path

import torch
import transformers
from huggingface_hub import snapshot_download

INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


def export(name: str, folder: Path) -> None:
    """For BERT and its like. The JSON files hold the tokenizer, the pooling and the length."""
    snapshot_download(name, local_dir=folder, allow_patterns="*.json")
    [architecture] = transformers.AutoConfig.from_pretrained(name).architectures
    model = getattr(transformers, architecture).from_pretrained(name, attn_implementation="eager")
    output = "logits" if architecture.endswith("SequenceClassification") else "last_hidden_state"
    axes = {0: "texts", 1: "tokens"}
    torch.onnx.export(
        model.eval(),
        tuple(torch.ones(2, 8, dtype=torch.int64) for _ in INPUTS),
        folder / "model.onnx",
        input_names=INPUTS,
        output_names=[output],
        dynamic_axes=dict.fromkeys(INPUTS, axes)
        | {output: {0: "texts"} if output == "logits" else axes},
        dynamo=False,
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: export_text_model.py OWNER/MODEL FOLDER")
    export(sys.argv[1], Path(sys.argv[2]))
