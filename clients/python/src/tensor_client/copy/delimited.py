"""CSV, TSV and the files of numpy.savetxt.

CleverCSV finds the delimiter, the csv module splits the records, and Arrow types the columns.
DuckDB's sniffer can take a first row of numbers for a header, and skips short leading rows in
silence. pyarrow's reader detects no dialect, and refuses titles and comments.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator

import numpy as np

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind, is_value, read_arrays
from tensor_client.copy.columns import Column, Roles, choose_roles
from tensor_client.copy.layout import Layout, Record
from tensor_client.copy.numbers import NumberReader
from tensor_client.copy.rows import BadCell, Batch, CopyError, File, Row, batched, chunks, text_size

# The sample ends at the first of these limits, but has at least FEWEST_LINES.
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 50_000
FEWEST_LINES = 12
LONGEST_CELL = 2**30
_COMMENT = re.compile(r"\s*#(\s|#|$)")
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"[^"]*(""[^"]*)*("|\Z)')
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def _is_enough(count: int, size: int) -> bool:
    return count >= (FEWEST_LINES if size > SAMPLE_CHARACTERS else SAMPLE_LINES)


def sample_lines(file: File) -> list[str]:
    """The first lines that are not blank. Those inside quotes do not count."""
    sample, count, size, quotes = [], 0, 0, 0
    for _, line in file.lines():
        if line.strip():
            sample.append(line)
            quotes += line.count('"')
            count, size = count + (quotes % 2 == 0), size + len(line)
        # A lone quote may be only a word, or a mark of inches.
        if _is_enough(count, size) or (
            size > 20 * SAMPLE_CHARACTERS and len(sample) > SAMPLE_LINES
        ):
            break
    return sample


def _find_delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    # The delimiter is among what lies outside quotes and brackets.
    text, arrays = _QUOTED.sub("0", "".join(line for line in lines if not _COMMENT.match(line))), 1
    while arrays:
        text, arrays = re.subn(r"[\[{(][^\[\]{}()\n]*[\]})]", "0", text)
    # Titles follow no dialect, so only the later lines with a number count.
    rows = [re.sub(" +", " ", row).strip(" ") for row in re.split("[\r\n]+", text)]
    top = rows[0]
    rows = [row for row in rows if re.search(r"\d", row)] or rows
    rows = rows[len(rows) // 2 :]
    dialect = Detector().detect("\n".join(rows) + "\n", delimiters=list(",;\t| "))
    if dialect is None or dialect.delimiter is None:
        raise CopyError("cannot tell what separates the columns; give it with --delimiter")
    # An array's separator is the commonest mark on a line, but the header lacks it.
    is_numbers = all(map(numbers.is_number, rows[-1].split(dialect.delimiter or None)))
    for mark in ",;|" if dialect.delimiter not in top and not is_numbers else "":
        if (
            mark in top
            and ", " not in top
            and {row.count(mark) for row in rows} == {top.count(mark)}
        ):
            return mark
    # A tab on every line outranks what it encloses, unless it only aligns the columns.
    tabs = {len(re.findall(r"[^,;|\t ]\t(?![,;|])", row)) for row in rows}
    if 0 not in tabs and (dialect.delimiter != " " or tabs == {1}):
        return "\t"
    # A single column has none, and any that it lacks will do.
    return dialect.delimiter or "\t"


def _records(file: File, delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(LONGEST_CELL)
    last, is_at_end = "", False

    def lines() -> Iterator[str]:
        """Then a blank one, which is an empty record unless a quote that is open takes it in."""
        nonlocal last, is_at_end
        for _, last in file.lines():
            yield last.strip().replace("\t", " ") + "\n" if delimiter == " " else last
        is_at_end = True
        yield "\n"

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = file.skip + 1
    for cells in reader:
        if is_at_end and cells:
            raise CopyError(f"line {line} opens a quote that is never closed")
        # pandas writes a row of NaN as empty cells, which count if --missing gives them a value.
        if any(map(str.strip, cells)) or (file.missing is not None and len(cells) > 1):
            is_one_line = line == file.skip + reader.line_num
            yield Record(line, cells, is_one_line and bool(_COMMENT.match(last)))
        line = file.skip + reader.line_num + 1


class _Table:
    """A delimited file, whose layout its first records show."""

    def __init__(self, file: File, delimiter: str) -> None:
        self.file, self.delimiter = file, delimiter
        sample, count, size = [], 0, 0
        for record in _records(file, delimiter):
            sample.append(record)
            if not record.is_comment:
                count, size = count + 1, size + text_size(record.cells) + len(record.cells)
            if _is_enough(count, size):
                break
        self.as_text: list[Column] = []
        self.layout = Layout(file, sample, delimiter)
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
        for record in _records(self.file, self.delimiter):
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
        table = _Table(file, file.delimiter or _find_delimiter(lines))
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
