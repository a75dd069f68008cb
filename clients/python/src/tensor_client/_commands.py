"""Starting a command, which pip installs with or without the libraries of its extra."""

import importlib
import sys


def run_command(name: str, libraries: set[str]) -> int:
    """`name` is that of the command's package, and of its extra."""
    try:
        return int(importlib.import_module(f"tensor_client.{name}.command").run(sys.argv[1:]))
    except ModuleNotFoundError as error:
        if error.name not in libraries:
            raise
        advice = f"install tensor-client with its extra [{name}]"
        sys.exit(f"tensor-{name}: needs {error.name}; {advice}")
