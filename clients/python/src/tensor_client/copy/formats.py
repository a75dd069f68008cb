"""The formats by name, and the name of a file's format."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from types import ModuleType

from tensor_client.copy import arrays, delimited, json_lines, word_vectors
from tensor_client.copy.rows import Batch, CopyError, File


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[File], Iterator[Batch]]
    write: Callable[[File, Iterable[Batch]], None]
    # Which of a query's columns it keeps beside the value.
    labels: tuple[str, ...] = ("id", "name")
    is_text: bool = True


def _parquet() -> ModuleType:
    """pyarrow is large and slow to load, so no other format waits for it."""
    return importlib.import_module("tensor_client.copy.parquet")


FORMATS = {
    "npy": Format((".npy",), arrays.read_npy, arrays.write_npy, (), is_text=False),
    "npz": Format((".npz",), arrays.read_npz, arrays.write_npz, ("name",), is_text=False),
    "safetensors": Format(
        (".safetensors",),
        arrays.read_safetensors,
        arrays.write_safetensors,
        ("name",),
        is_text=False,
    ),
    "parquet": Format(
        (".parquet", ".pq"),
        lambda file: _parquet().read(file),
        lambda file, batches: _parquet().write(file, batches),
        is_text=False,
    ),
    "csv": Format((".csv",), delimited.read, partial(delimited.write, delimiter=",")),
    "tsv": Format((".tsv", ".tab"), delimited.read, partial(delimited.write, delimiter="\t")),
    "txt": Format(
        (".txt", ".dat", ".out"),
        delimited.read,
        partial(word_vectors.write_plain, has_words=False),
        (),
    ),
    "word2vec": Format(
        (".vec", ".w2v"),
        partial(word_vectors.read, has_counts=True),
        word_vectors.write_word2vec,
        ("name",),
    ),
    "glove": Format(
        (".glove",),
        partial(word_vectors.read, has_counts=False),
        partial(word_vectors.write_plain, has_words=True),
        ("name",),
    ),
    "jsonl": Format((".jsonl", ".ndjson"), json_lines.read, json_lines.write),
}


def format_by_suffix(file: File) -> str:
    name = file.path.name.lower()
    for format_name, format in FORMATS.items():
        if (name.removesuffix(".gz") if format.is_text else name).endswith(format.suffixes):
            return format_name
    raise CopyError(f"cannot tell the format from the name; say --format {'|'.join(FORMATS)}")


def format_to_load(file: File) -> str:
    name = format_by_suffix(file)
    return word_vectors.format_of_txt(file) if name == "txt" else name
