"""Finding a model's ONNX file, and making one file of it and its external data."""

import tempfile
from pathlib import Path, PurePosixPath

from google.protobuf.message import DecodeError
from onnx.external_data_helper import load_external_data_for_model

import onnx
from tensor_client.model.sources import ModelError, Source

# What onnx_import() takes.
MAX_BYTES = 500 << 20
USUAL_NAMES = ["onnx/model.onnx", "model.onnx"]

EXPORT_TEXT_MODEL = """it has no ONNX file. Export one into a folder, and import that folder:
  pip install 'sentence-transformers[onnx]'
  python -c 'from sentence_transformers import {kind} as M; M("{source}", backend="onnx").save_pretrained("exported")'"""  # noqa: E501
EXPORT_ANY_MODEL = (
    "Export one with torch.onnx.export() for PyTorch, skl2onnx for scikit-learn, "
    "or onnxmltools for LightGBM and XGBoost."
)


def choose_file(source: Source, given: str, wanted: str | None) -> str:
    if wanted is not None and source.has(wanted):
        return wanted
    names = source.onnx_files()
    if not names and source.has("tokenizer.json"):
        architectures = source.read_json("config.json").get("architectures") or []
        is_scorer = any(name.endswith("SequenceClassification") for name in architectures)
        kind = "CrossEncoder" if is_scorer else "SentenceTransformer"
        raise ModelError(EXPORT_TEXT_MODEL.format(kind=kind, source=given))
    if not names:
        raise ModelError(f"it has no ONNX file. {EXPORT_ANY_MODEL}")
    candidates = [name for name in USUAL_NAMES if name in names][:1] or names
    if wanted is not None or len(candidates) > 1:
        raise ModelError(f"choose one of its ONNX files with --file: {', '.join(names)}")
    return candidates[0]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ModelError(
            f"it has {size >> 20} MB, and a model may have {MAX_BYTES >> 20} MB; "
            "use a smaller or a quantised one"
        )


def read_graph(source: Source, name: str) -> onnx.ModelProto:
    """The model without its external data."""
    path = source.path(name)
    _check_size(path.stat().st_size)
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        model = onnx.ModelProto()
    if not model.HasField("graph"):
        raise ModelError(f"{path.name} is not an ONNX file, or is damaged. {EXPORT_ANY_MODEL}")
    return model


def with_weights(source: Source, name: str, model: onnx.ModelProto) -> bytes:
    """The model as one file."""
    references = [
        {entry.key: entry.value for entry in tensor.external_data}
        for tensor in model.graph.initializer
        if tensor.data_location == onnx.TensorProto.EXTERNAL
    ]
    _check_size(sum(int(reference.get("length", 0)) for reference in references))
    locations = {reference.get("location", "") for reference in references}
    with tempfile.TemporaryDirectory() as scratch:
        folder = source.folder_with(str(PurePosixPath(name).parent), locations, Path(scratch))
        try:
            load_external_data_for_model(model, str(folder))
        except (onnx.checker.ValidationError, OSError, ValueError) as error:
            raise ModelError(
                f"could not read the weights that lie beside {name}: {error}"
            ) from None
    file: bytes = model.SerializeToString()
    _check_size(len(file))
    return file
