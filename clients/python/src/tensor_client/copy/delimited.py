"""CSV, TSV and the files of numpy.savetxt, read into typed columns and then into rows."""

import csv
import json
import re
from collections.abc import Iterable, Iterator

import numpy as np

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind, is_value, read_arrays
from tensor_client.copy.columns import Column
from tensor_client.copy.layout import Layout
from tensor_client.copy.numbers import NumberReader
from tensor_client.copy.records import (
    Record,
    find_delimiter,
    read_records,
    sample_lines,
    sample_records,
)
from tensor_client.copy.roles import Roles, choose_roles
from tensor_client.copy.rows import BadCell, Batch, CopyError, File, Row, batched, chunks, text_size

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


class _Table:
    """A delimited file, whose layout its first records show."""

    def __init__(self, file: File, delimiter: str) -> None:
        self.file, self.delimiter = file, delimiter
        self.as_text: list[Column] = []
        self.layout = Layout(file, sample_records(file, delimiter), delimiter)
        if not self.layout.columns:
            raise CopyError("the file has no rows")
        self.roles: Roles = choose_roles(self.layout.columns, file)
        self.reader = NumberReader(file, self._decimal_mark(self.roles.values))
        fractions = [column for column in self.roles.others if column.kind is Kind.NUMBER]
        try:
            self.other_reader = NumberReader(
                file, self.reader.decimal or self._decimal_mark(fractions)
            )
        except CopyError:
            # Beside the tensor, a number that may be read in two ways can stay text.
            self.other_reader, self.as_text = self.reader, fractions
        self.types = self._other_types()
        self.fields = self.roles.typed(lambda column: self.types.get(column, "text"))

    def _decimal_mark(self, columns: list[Column]) -> str | None:
        positions = [c.position for c in columns if c.kind not in (Kind.ARRAY, Kind.LIST)]
        cells = ((record.line, record.cells[i]) for record in self.layout.body for i in positions)
        return self.file.decimal or numbers.decimal_mark(cells, self.delimiter)

    def _records(self) -> Iterator[Record]:
        layout = self.layout
        start, end = layout.columns[0].position, layout.columns[-1].position + 1
        for record in read_records(self.file, self.delimiter):
            line, cells, _ = record
            if line < layout.first_line or not layout.is_data(record):
                continue
            if len(cells) < end or any(map(str.strip, cells[:start] + cells[end:])):
                raise CopyError(
                    f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)} where other rows "
                    f"have {end}: {self.delimiter.join(cells)[:60]!r}; correct it, or check "
                    f"--delimiter{self._advice(record)}"
                )
            yield record

    def _advice(self, record: Record) -> str:
        """For a bad first row. --skip suits only one too empty to be a header with its labels."""
        layout = self.layout
        if layout.header and record.line == layout.first_line:
            return "; but if that line gives units, remove it" * (
                not any(map(is_value, record.cells))
            )
        is_first = record.line == layout.first_line and not layout.header
        is_sparse = sum(map(bool, record.cells)) < layout.width - (
            len(record.cells) == layout.width
        )
        return f"; if that line is a title, say --skip {record.line}" * (is_first and is_sparse)

    def _other_types(self) -> dict[Column, str]:
        """A column's type must fit all its cells, so unless it is text the file is read for it."""
        pairs = zip(self.roles.others, self.roles.fields, strict=True)
        columns = [c for c, field in pairs if not field.sql_type and c not in self.as_text]
        if not columns:
            return {}
        from tensor_client.copy import text_types

        possible, filled = dict.fromkeys(columns, text_types.TYPES), set()
        for chunk in chunks(self._records(), lambda record: text_size(record.cells)):
            for column, types in possible.items():
                cells = [record.cells[column.position].strip() for record in chunk]
                if types and (cells := [cell for cell in cells if not numbers.is_missing(cell)]):
                    plain = [*map(self.other_reader.plain_or_same, cells)]
                    filled.add(column)
                    possible[column] = [
                        t
                        for t in types
                        if text_types.fits(t, plain if t in text_types.NUMERIC else cells)
                    ]
            if not any(possible.values()):
                break
        return {column: possible[column][0] for column in filled if possible[column]}

    def _other_cells(self, record: Record) -> list[str | None]:
        cells: list[str | None] = []
        for column, field in zip(self.roles.others, self.fields, strict=True):
            cell = record.cells[column.position]
            if field.sql_type == "text":
                cells.append((cell if "\n" in cell else cell.strip()) or None)
            elif numbers.is_missing(cell := cell.strip()):
                cells.append(None)
            else:
                is_number = field.sql_type in ("bigint", "double precision")
                cells.append(self.other_reader.plain_or_same(cell) if is_number else cell)
        return cells

    def rows(self) -> Iterator[Row]:
        values = self.roles.values
        positions = [column.position for column in values]
        if self.roles.has_arrays:
            cells = (
                (r.cells[positions[0]], self._other_cells(r), f"line {r.line}")
                for r in self._records()
            )
            yield from read_arrays(cells, values[0], self.file)
            return
        is_whole = self.roles.is_whole
        for record in self._records():
            where = f"line {record.line}"
            try:
                value = self.reader.vector([record.cells[i] for i in positions])
            except BadCell as error:
                where += f", column {values[error.position]}"
                raise CopyError(f"{where}: {error}{self._advice(record)}") from None
            yield Row(value[0, ...] if is_whole else value, self._other_cells(record), where)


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
    name = next((cell for cell in last.cells if cell and _TOTAL.fullmatch(cell)), None)
    if name and sums.any():
        if last.value.shape == sums.shape and np.allclose(last.value, sums, rtol=1e-3):
            file.notes.append(f"left out the last row, {name!r}, which is the sum of the rest")
            return
        file.notes.append(f"kept the last row, {name!r}, which is not the sum of the rest")
    yield last


def read(file: File) -> Iterator[Batch]:
    if lines := sample_lines(file):
        table = _Table(file, file.delimiter or find_delimiter(lines))
        rows = _without_totals(table.rows(), file)
        checked = (Row(row.value, table.roles.checked(row.cells, row.where)) for row in rows)
        yield from batched(checked, table.fields)


def write(file: File, batches: Iterable[Batch], delimiter: str) -> None:
    """A header, and a column for each element of a vector. Higher ranks go in one cell, as JSON."""
    with file.open_text("w") as text:
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        headings = None
        for batch in batches:
            if batch.values.ndim == 2 and batch.values.size:
                own = [f"v{i}" for i in range(batch.values.shape[1])]
                rows = numbers.printable(batch.values)
            else:
                own = ["value"]
                rows = [[json.dumps(value)] for value in numbers.printable(batch.values)]
            if headings is None:
                writer.writerow([*(field.heading for field in batch.cells), *(headings := own)])
            elif own != headings:
                raise CopyError("the rows differ in shape; save them as JSON Lines or Parquet")
            for *others, row in zip(*batch.cells.values(), rows, strict=True):
                writer.writerow([*others, *row])
