"""CSV, TSV and the files of numpy.savetxt.

CleverCSV finds the delimiter, and the csv module splits the lines.
"""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator

import numpy as np

from tensor_client.copy import numbers
from tensor_client.copy.columns import Kind, choose_roles
from tensor_client.copy.layout import COMMENT, Layout, Record
from tensor_client.copy.numbers import BadCell, NumberReader
from tensor_client.copy.rows import Batch, CopyError, File, Row, batched

# The sample ends at the first of these limits, but has at least FEWEST_LINES.
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 50_000
FEWEST_LINES = 12
LONGEST_CELL = 2**30
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def sample_lines(file: File) -> list[tuple[int, str]]:
    """The first lines that are not blank."""
    sample, size = [], 0
    for number, line in file.lines():
        if line.strip():
            sample.append((number, line))
            size += len(line)
        if len(sample) >= (FEWEST_LINES if size > SAMPLE_CHARACTERS else SAMPLE_LINES):
            break
    return sample


def _find_delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    if any("\0" in line for line in lines):
        raise CopyError("it has NUL bytes, so it is not text, or needs --encoding utf-16-le")
    # Titles and comments follow no dialect, so only the later lines with a number count.
    rows = [line.strip(" \r\n") for line in lines if not COMMENT.match(line)]
    rows = [row for row in rows if re.search(r"\d", row)] or rows
    text = "\n".join(rows[len(rows) // 2 :]) + "\n"
    # With arrays in cells, the delimiter is among what lies outside their brackets.
    text, arrays = re.sub(" +", " ", text), 1
    while arrays:
        text, arrays = re.subn(r"[\[{][^\[\]{}]*[\]}]", "0", text)
    dialect = Detector().detect(text, delimiters=list(",;\t| "))
    if dialect is None or dialect.delimiter is None:
        raise CopyError("cannot tell what separates the columns; give it with --delimiter")
    # A single column has none, and any that it lacks will do.
    return dialect.delimiter or "\t"


def _records(file: File, delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(LONGEST_CELL)
    lines = (line for _, line in file.lines())
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    is_at_end = False

    def then_a_blank_line() -> Iterator[str]:
        """That line is an empty record, unless a quote that is still open takes it in."""
        nonlocal is_at_end
        yield from lines
        is_at_end = True
        yield "\n"

    reader = csv.reader(then_a_blank_line(), delimiter=delimiter, skipinitialspace=True)
    line = file.skip + 1
    for cells in reader:
        if is_at_end and cells:
            raise CopyError(f"line {line} opens a quote that is never closed")
        # pandas writes a row of NaN as empty cells, which count if --missing gives them a value.
        if any(map(str.strip, cells)) or (file.missing is not None and len(cells) > 1):
            yield Record(line, cells)
        line = file.skip + reader.line_num + 1


def _rows(file: File) -> Iterator[Row]:
    lines = sample_lines(file)
    if not lines:
        return
    delimiter = file.delimiter or _find_delimiter([line for _, line in lines])
    sample = itertools.takewhile(lambda r: r.line <= lines[-1][0], _records(file, delimiter))
    layout = Layout(file, list(sample), delimiter)
    roles = choose_roles(layout.columns, file)

    positions = [column.position for column in roles.values]
    is_bracketed = roles.values[0].kind is Kind.ARRAY and roles.is_whole
    sampled = ((line, cells[i]) for line, cells in layout.body for i in positions)
    decimal = "." if is_bracketed else file.decimal or numbers.decimal_mark(sampled, delimiter)
    reader = NumberReader(file, decimal)
    width = layout.columns[-1].position + 1
    unused = sorted({*range(width)} - {column.position for column in layout.columns})

    for record in _records(file, delimiter):
        line, cells = record
        if line < layout.first_line or not layout.is_data(record):
            continue
        if len(cells) < width or any(map(str.strip, cells[width:] + [cells[i] for i in unused])):
            raise CopyError(
                f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)} where other rows have "
                f"{width}: {delimiter.join(cells)[:60]!r}; correct it, or check --delimiter"
                + (f", or leave it out with --skip {line}" if line == layout.first_line else "")
            )
        try:
            if is_bracketed:
                value = reader.bracketed(cells[positions[0]])
            else:
                value = reader.vector([cells[i] for i in positions])
        except BadCell as error:
            is_first = line == layout.first_line and not layout.header and file.header is None
            raise CopyError(
                f"line {line}, column {roles.values[error.position]}: {error}"
                + (f"; if that line is not data, say --skip {line}" if is_first else "")
            ) from None
        name = (cells[roles.name.position].strip() or None) if roles.name else None
        number = numbers.row_id(cells[roles.id.position], f"line {line}") if roles.id else None
        yield Row(value[0, ...] if roles.is_whole and not is_bracketed else value, name, number)


def _without_totals(rows: Iterator[Row], file: File) -> Iterator[Row]:
    """A spreadsheet's last row is left out if it is called a total, and is the sum of the rest."""
    last = next(rows, None)
    if last is None:
        return
    sums = np.zeros(last.value.shape)
    for row in rows:
        yield last
        if last.value.shape == sums.shape:
            with np.errstate(all="ignore"):
                sums += last.value
        last = row
    if sums.any() and _TOTAL.fullmatch(last.name or ""):
        if last.value.shape == sums.shape and np.allclose(last.value, sums, rtol=1e-3):
            file.notes.append(f"left out the last row, {last.name!r}, which is the sum of the rest")
            return
        file.notes.append(f"kept the last row, {last.name!r}, which is not the sum of the rest")
    yield last


def read(file: File) -> Iterator[Batch]:
    return batched(_without_totals(_rows(file), file))


def write(file: File, batches: Iterable[Batch], delimiter: str) -> None:
    """A header, and a column for each element of a vector. Higher ranks go in one cell, as JSON."""
    with file.open_text("w") as text:
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        headings = None
        for batch in batches:
            labels = {"id": batch.ids, "name": batch.names}
            present = {heading: cells for heading, cells in labels.items() if cells is not None}
            if batch.values.ndim == 2 and batch.values.size:
                own = [f"v{i}" for i in range(batch.values.shape[1])]
                rows = numbers.printable(batch.values)
            else:
                own = ["value"]
                rows = [[json.dumps(value)] for value in numbers.printable(batch.values)]
            if headings is None:
                writer.writerow([*present, *(headings := own)])
            elif own != headings:
                raise CopyError("the rows differ in shape; save them as JSON Lines or Parquet")
            for *label, row in zip(*present.values(), rows, strict=True):
                writer.writerow([*label, *row])
