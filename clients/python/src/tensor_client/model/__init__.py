"""The command tensor-model, which imports an ONNX model into tensor_onnx."""

import sys

# What the extra "model" installs.
_LIBRARIES = {"google", "huggingface_hub", "onnx", "psycopg", "tqdm"}


def main() -> int:
    """pip installs the command with or without that extra, so nothing is imported until here."""
    try:
        from tensor_client.model import command

        return command.run(sys.argv[1:])
    except ModuleNotFoundError as error:
        if error.name not in _LIBRARIES:
            raise
        sys.exit(f"tensor-model: needs {error.name}; install tensor-client with its extra [model]")
