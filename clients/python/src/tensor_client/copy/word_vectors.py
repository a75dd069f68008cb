"""The text files of word2vec and GloVe: a word and its numbers on each line, and no quoting."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from tensor_client.copy import numbers
from tensor_client.copy.numbers import NumberReader, is_number
from tensor_client.copy.records import sample_lines
from tensor_client.copy.rows import NAME, BadCell, Batch, CopyError, File, Row, batched


def _fields(line: str) -> list[str]:
    """A word may be, or hold, any space but the plain one."""
    return [field for field in line.rstrip("\r\n").replace("\t", " ").split(" ") if field]


def _counts(fields: list[str]) -> tuple[int, int] | None:
    """word2vec's first line: how many words there are, and how many numbers each has."""
    if len(fields) == 2 and all(field.isdecimal() for field in fields):
        return int(fields[0]), int(fields[1])
    return None


def format_of_txt(file: File) -> str:
    """Both of these formats, and numpy.savetxt's, go by the name .txt."""
    lines = [_fields(line) for line in sample_lines(file)]
    counts = _counts(lines[0]) if lines else None
    rows = lines[1:] if counts else lines
    if not rows:
        return "txt"
    if counts and all(len(row) == counts[1] + 1 for row in rows) and counts[1] > 1:
        return "word2vec"
    numbered = [row for row in rows if len(row) > 1 and all(map(numbers.is_plain, row[1:]))]
    words = [row for row in numbered if not is_number(row[0]) and row[0] != "#"]
    is_headed = not numbered or numbered[0] is not rows[0]
    if is_headed or 2 * len(words) <= len(rows):
        return "txt"
    return "word2vec" if counts else "glove"


def _rows(file: File, has_counts: bool) -> Iterator[Row]:
    reader = NumberReader(file, file.decimal or ".")
    promised, width, count = None, None, 0
    for line, text in file.lines():
        if not (fields := _fields(text)):
            continue
        if width is None and has_counts and (counts := _counts(fields)):
            promised, width = counts
            continue
        width = width or len(fields) - 1
        # Some of GloVe's words have spaces in them, but none of those ends in a number.
        word, cells = fields[: len(fields) - width], fields[-width:]
        if not 0 < width < len(fields) or (len(word) > 1 and numbers.is_plain(word[-1])):
            raise CopyError(
                f"line {line} has {len(fields) - 1} numbers after its word, "
                f"not {width or 'one or more'}"
            )
        try:
            value = reader.vector(cells)
        except BadCell as error:
            raise CopyError(f"line {line}: {error}") from None
        yield Row(value, [" ".join(word)])
        count += 1
    if promised not in (None, count):
        raise CopyError(
            f"the first line promises {promised} words, and the file has {count}; "
            "if that is all of it, say --format glove --skip 1"
        )


def read(file: File, has_counts: bool) -> Iterator[Batch]:
    """Both programs compute in float32."""
    file.dtype = file.dtype or "float32"
    return batched(_rows(file, has_counts), [NAME])


def _write_lines(text: IO[str], batches: Iterable[Batch], has_words: bool) -> tuple[int, int]:
    count, shape = 0, None
    for batch in batches:
        shape = batch.values.shape[1:] if shape is None else shape
        if batch.values.shape[1:] != shape or len(shape) > 1 or not batch.values.size:
            raise CopyError("this format holds vectors of one length; try JSON Lines or Parquet")
        # numpy.loadtxt does not read True and False.
        values = batch.values.astype(np.uint8) if batch.values.dtype == bool else batch.values
        rows = numbers.printable(values.reshape(len(values), -1))
        for name, row in zip(batch.names, rows, strict=True):
            count += 1
            word = name or ""
            if has_words and (not word or any(space in word for space in " \t\r\n")):
                raise CopyError(f"row {count} needs a name that is one word, not {word!r}")
            print(*[word] * has_words, *row, file=text)
    return count, shape[0] if shape else 1


def write_plain(file: File, batches: Iterable[Batch], has_words: bool) -> None:
    """GloVe's format, or numpy.savetxt's without the words."""
    with file.open_text("w") as text:
        _write_lines(text, batches, has_words)


def write_word2vec(file: File, batches: Iterable[Batch]) -> None:
    """The count comes first, so the lines wait in a temporary file."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=file.path.parent) as lines:
        counts = _write_lines(lines, batches, has_words=True)
        lines.seek(0)
        with file.open_text("w") as text:
            print(*counts, file=text)
            shutil.copyfileobj(lines, text)
