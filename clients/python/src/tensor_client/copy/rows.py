"""Rows on their way between a file and the server, and the options that say how to read a file."""

import gzip
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, TypeVar

import numpy as np

from tensor_client._formats import Array

# Enough to make the cost of a batch small, and little enough to stay in the processor's cache.
BATCH_BYTES = 1 << 20
BATCH_ROWS = 10_000

Item = TypeVar("Item")
# A "position" is an index that only counts the file's rows from 0, so losing it loses nothing.
Role = Literal["id", "name", "position"] | None


class CopyError(Exception):
    """A fault of the file, the query or the table. The message gives the cause and the way out."""


class BadCell(Exception):
    """One of several cells cannot be read. The caller knows where in the file that one is."""

    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


class Field(NamedTuple):
    """A column beside the tensor. On a load its cells are text that the server reads, or None."""

    heading: str
    sql_type: str
    role: Role = None
    # Whether a new table gets a column of this heading, besides `id` or `name`.
    has_column: bool = True
    # How the command line names it.
    reference: str = ""


NAME = Field("name", "text", "name", has_column=False)


@dataclass
class Batch:
    """Rows of one dtype and shape, along the first axis of `values`."""

    values: Array
    cells: dict[Field, Sequence[Any]] = field(default_factory=dict)
    # The rows of the whole file, where its header tells.
    total: int | None = None

    @property
    def names(self) -> Sequence[str | None]:
        named = (cells for column, cells in self.cells.items() if column.role == "name")
        return next(named, None) or [None] * len(self.values)


class Row(NamedTuple):
    value: Array
    cells: Sequence[str | None]
    # Its place in the file, for messages.
    where: str = ""


def rows_in_a_batch(row_bytes: int) -> int:
    return max(1, min(BATCH_ROWS, BATCH_BYTES // max(row_bytes, 1)))


def chunks(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists of about BATCH_BYTES."""
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if size >= BATCH_BYTES or len(chunk) == BATCH_ROWS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def text_size(cells: Iterable[str | None]) -> int:
    return sum(map(len, filter(None, cells)))


def batched(rows: Iterable[Row], fields: Sequence[Field]) -> Iterator[Batch]:
    for _, alike in itertools.groupby(rows, lambda row: (row.value.dtype, row.value.shape)):
        for chunk in chunks(alike, lambda row: row.value.nbytes + text_size(row.cells)):
            values, cells, _ = zip(*chunk, strict=True)
            yield Batch(np.stack(values), dict(zip(fields, zip(*cells, strict=True), strict=True)))


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, or else `name_2` and so on, within the 63 bytes that PostgreSQL keeps of a name."""
    suffixes = itertools.chain([""], (f"_{i}" for i in itertools.count(2)))
    names = (name.encode()[: 63 - len(end)].decode(errors="ignore") + end for end in suffixes)
    return next(name for name in names if name not in taken)


@dataclass
class File:
    """A file, and what the command line says about it. `--help` describes each option."""

    path: Path
    encoding: str | None = None
    dtype: str | None = None
    key: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int = 0
    missing: float | None = None
    id: str | None = None
    name: str | None = None
    value: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    # What a reader has decided, for the user to check.
    notes: list[str] = field(default_factory=list)

    # From the table: the names of its columns in lower case, if it exists, and the type's input.
    table_columns: Collection[str] = ()
    parse_tensors: Callable[[Sequence[str]], list[Array]] | None = None
    # For the table: the heading of the one column that holds the tensors.
    value_heading: str | None = None

    def open_text(self, mode: str = "r") -> IO[str]:
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        encoding = self.encoding or ("utf-8-sig" if mode == "r" else "utf-8")
        text: IO[str] = opener(self.path, f"{mode}t", encoding=encoding, newline="")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line after those that --skip leaves out, with its number."""
        with self.open_text() as text:
            for number, line in itertools.islice(enumerate(text, 1), self.skip, None):
                if "\0" in line:
                    raise CopyError(
                        f"line {number} has NUL bytes, which text in PostgreSQL cannot hold; "
                        "remove them, or if the file is UTF-16 say --encoding utf-16-le"
                    )
                yield number, line
