"""The command tensor-model, which imports an ONNX model into tensor_onnx."""

from tensor_client._commands import run_command


def main() -> int:
    return run_command("model", {"google", "huggingface_hub", "onnx", "psycopg", "tqdm"})
