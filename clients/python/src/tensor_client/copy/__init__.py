"""The command tensor-copy, which moves rows between files and a table."""

import sys

# What the extra "copy" installs.
_LIBRARIES = {"clevercsv", "psycopg", "pyarrow", "safetensors", "tqdm"}


def main() -> int:
    """pip installs the command with or without that extra, so nothing is imported until here."""
    try:
        from tensor_client.copy import command

        return command.run(sys.argv[1:])
    except ModuleNotFoundError as error:
        if error.name not in _LIBRARIES:
            raise
        sys.exit(f"tensor-copy: needs {error.name}; install tensor-client with its extra [copy]")
