"""The formats by name, and the name of a file's format."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from types import ModuleType

from tensor_client.copy import arrays, delimited, json_lines, word_vectors
from tensor_client.copy.rows import Batch, CopyError, File
from tensor_client.copy.save import Others

_COLUMNS = ("id", "name", "value", "ignore", "missing")
_LINES = ("encoding", "skip")
_DELIMITED = (*_COLUMNS, *_LINES, "delimiter", "decimal", "header")
_WORDS = (*_LINES, "decimal", "missing")


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[File], Iterator[Batch]]
    write: Callable[[File, Iterable[Batch]], None]
    others: Others = Others.AS_TEXT
    # Which options of `load` it has a use for, besides --dtype.
    options: tuple[str, ...] = _DELIMITED


def _parquet() -> ModuleType:
    """pyarrow is large and slow to load, so no other format waits for it."""
    return importlib.import_module("tensor_client.copy.parquet")


FORMATS = {
    "npy": Format((".npy",), arrays.read_npy, arrays.write_npy, others=Others.NONE, options=()),
    "npz": Format(
        (".npz",),
        arrays.read_npz,
        arrays.write_npz,
        others=Others.NAME,
        options=("key", "id", "name", "ignore"),
    ),
    "safetensors": Format(
        (".safetensors",),
        arrays.read_safetensors,
        arrays.write_safetensors,
        others=Others.NAME,
        options=("key",),
    ),
    "parquet": Format(
        (".parquet", ".pq"),
        lambda file: _parquet().read(file),
        lambda file, batches: _parquet().write(file, batches),
        others=Others.TYPED,
        options=_COLUMNS,
    ),
    "csv": Format((".csv",), delimited.read, partial(delimited.write, delimiter=",")),
    "tsv": Format((".tsv", ".tab"), delimited.read, partial(delimited.write, delimiter="\t")),
    "txt": Format(
        (".txt", ".dat", ".out"),
        delimited.read,
        partial(word_vectors.write_plain, has_words=False),
        others=Others.NONE,
    ),
    "word2vec": Format(
        (".vec", ".w2v"),
        partial(word_vectors.read, has_counts=True),
        word_vectors.write_word2vec,
        others=Others.NAME,
        options=_WORDS,
    ),
    "glove": Format(
        (".glove",),
        partial(word_vectors.read, has_counts=False),
        partial(word_vectors.write_plain, has_words=True),
        others=Others.NAME,
        options=_WORDS,
    ),
    "jsonl": Format(
        (".jsonl", ".ndjson"),
        json_lines.read,
        json_lines.write,
        Others.AS_JSON,
        options=(*_COLUMNS, *_LINES),
    ),
}


def format_by_suffix(file: File) -> str:
    name = file.path.name.lower()
    for format_name, format in FORMATS.items():
        if (name.removesuffix(".gz") if "encoding" in format.options else name).endswith(
            format.suffixes
        ):
            return format_name
    raise CopyError(f"cannot tell the format from the name; say --format {'|'.join(FORMATS)}")


def _given(file: File) -> set[str]:
    unset = File(file.path)
    return {name for name in (*_DELIMITED, "key") if getattr(file, name) != getattr(unset, name)}


def format_to_load(file: File, name: str | None) -> Format:
    """An option that the format would ignore is an error, since the user expects an effect."""
    if name is None:
        name = format_by_suffix(file)
        is_plain = name != "txt" or _given(file) - {*_WORDS}
        name = name if is_plain else word_vectors.format_of_txt(file)
    if unused := _given(file) - {*FORMATS[name].options}:
        raise CopyError(f"--{min(unused)} does not apply to the format {name}")
    return FORMATS[name]
