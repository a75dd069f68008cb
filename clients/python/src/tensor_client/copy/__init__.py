"""The command tensor-copy, which moves rows between files and a table."""

from tensor_client._commands import run_command


def main() -> int:
    return run_command("copy", {"clevercsv", "psycopg", "pyarrow", "safetensors", "tqdm"})
