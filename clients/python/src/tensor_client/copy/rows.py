"""Rows on their way between a file and the server, and the options that say how to read a file."""

import gzip
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from tensor_client._formats import Array

# Enough to make the cost of a batch small, and little enough to stay in the processor's cache.
BATCH_BYTES = 1 << 20
BATCH_ROWS = 10_000


class CopyError(Exception):
    """A fault of the file, the query or the table. The message gives the cause and the way out."""


@dataclass
class Batch:
    """Rows of one dtype and shape, along the first axis of `values`."""

    values: Array
    names: Sequence[str | None] | None = None
    ids: Sequence[int | None] | None = None
    # The rows of the whole file, where its header tells.
    total: int | None = None


class Row(NamedTuple):
    value: Array
    name: str | None = None
    id: int | None = None


def rows_in_a_batch(row_bytes: int) -> int:
    return max(1, min(BATCH_ROWS, BATCH_BYTES // max(row_bytes, 1)))


def batched(rows: Iterable[Row]) -> Iterator[Batch]:
    for _, alike in itertools.groupby(rows, lambda row: (row.value.dtype, row.value.shape)):
        for first in alike:
            more = itertools.islice(alike, rows_in_a_batch(first.value.nbytes) - 1)  # noqa: B031
            values, names, ids = zip(first, *more, strict=True)
            yield Batch(np.stack(values), names, ids)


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
    # What a reader has left out, for the user to check.
    notes: list[str] = field(default_factory=list)

    def open_text(self, mode: str = "r") -> IO[str]:
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        encoding = self.encoding or ("utf-8-sig" if mode == "r" else "utf-8")
        text: IO[str] = opener(self.path, f"{mode}t", encoding=encoding, newline="")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line after those that --skip leaves out, with its number."""
        with self.open_text() as text:
            yield from itertools.islice(enumerate(text, 1), self.skip, None)
