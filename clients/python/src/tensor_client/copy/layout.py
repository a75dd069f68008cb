"""From the first records of a delimited file: its title, its header and its columns."""

import collections
import re

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind, is_value, kind_of, kind_of_cell
from tensor_client.copy.columns import NAME_HEADINGS, Column
from tensor_client.copy.records import Record
from tensor_client.copy.rows import CopyError, File

YEARS = range(1800, 2200)
# What a wrong split leaves in a cell: the ends of two numbers, or a name and a number.
_TWO_CELLS = re.compile(r"([-+\d.eE]*\d +[-+]?\d|.*(,|[;\t|] *)[-+]?\d|.* [-+]?\d+\.\d)[-+\d.eE]*")


def _is_text(cell: str) -> bool:
    return kind_of_cell(cell) is Kind.TEXT


def _say_which(record: Record) -> str:
    skip = f"--skip {record.line - 1} and " * (record.line > 1)
    return f"say whether it is one with {skip}--header or --no-header"


class Layout:
    """The header is the last record above the numbers that has words over them."""

    def __init__(self, file: File, sample: list[Record], delimiter: str) -> None:
        self.file = file
        self.header: list[str] | None = None
        sample = [record._replace(cells=[*map(str.strip, record.cells)]) for record in sample]
        rows = [r.cells for r in sample if not r.is_comment and any(map(is_value, r.cells))]
        if not rows:
            raise CopyError("no row holds numbers; if one should, check --delimiter")
        # The later rows break a tie, since a title or a header is the likelier to differ.
        [(self.width, _)] = collections.Counter(map(len, reversed(rows))).most_common(1)
        full = [cells for cells in rows if len(cells) == self.width]
        self.kinds = [kind_of(column[-20:]) for column in zip(*full, strict=True)]
        self.numeric = [i for i, k in enumerate(self.kinds) if k not in (Kind.TEXT, Kind.EMPTY)]

        records = [record for record in sample if self.is_data(record)]
        start = self._find_header(records)
        self.first_line = records[start].line if start < len(records) else records[-1].line + 1
        self.body = [r for r in records[start:] if len(r.cells) == self.width and self.is_data(r)]
        self.columns = self._columns()
        if not file.delimiter and not self.header and self.width > 1:
            self._check_delimiter(delimiter, records[:start])

    def _numeric_cells(self, cells: list[str]) -> list[str]:
        return [cells[i] for i in self.numeric if i < len(cells)]

    def _is_full(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and all(map(is_value, self._numeric_cells(cells)))

    def _find_header(self, records: list[Record]) -> int:
        """Sets the header, and returns the position of the first row of data."""
        if self.file.header is not None:
            self.header = records[0].cells if self.file.header else None
            return int(self.file.header)

        rows = [record.cells for record in records]
        start = next((i for i, row in enumerate(rows) if self._is_full(row)), len(rows) - 1)
        headers = [i for i in range(start + 1) if self._is_header(rows[i])]
        if not headers and self._is_numbered_header(records[start], rows[start + 1 :]):
            headers = [start]
        if headers:
            self.header, titles = rows[headers[-1]], headers[-1]
            for line, cells, _ in records[:titles]:
                if is_value(cells[0]) or self._is_full(cells):
                    raise CopyError(
                        f"line {line} has numbers, but comes before the header; "
                        f"if it is not data, say --skip {line}"
                    )
        else:
            titles = next((i for i in range(start) if not self._is_title(rows[i])), start)
            self._check_no_header(records[titles])
        if titles:
            self.file.notes.append(f"skipped the title, up to line {records[titles - 1].line}")
        return titles + bool(headers)

    def _check_no_header(self, first: Record) -> None:
        """A header such as 400,450,label cannot be told from a damaged row."""
        for i in self.numeric if len(first.cells) == self.width else ():
            if _is_text(first.cells[i]):
                raise CopyError(
                    f"line {first.line}, column {i + 1}: {first.cells[i][:40]!r} stands above "
                    f"numbers, so the line may be a header; correct it, or {_say_which(first)}"
                )

    def _is_title(self, cells: list[str]) -> bool:
        """Text that cannot be a damaged row."""
        signs = (len(cells) != self.width, not any(map(is_value, cells)))
        return _is_text(cells[0]) and (all(signs) if self.kinds[0] is Kind.TEXT else any(signs))

    def _is_header(self, cells: list[str]) -> bool:
        """Any numbers in it count up from 0 or 1. R writes no heading over its row names."""
        filled = self.width - self.kinds.count(Kind.EMPTY)
        words = [cell for cell in cells if cell]
        if self.width > 1 and cells == ["", *map(str, range(self.width - 1))]:
            return True
        if not max(filled - 1, min(filled, 2)) <= len(words) <= len(cells) <= self.width + 1:
            return False
        numbered = [cell for cell in words if is_value(cell)]
        if numbered and not (numbers.counts_up(numbered) and numbered[0] in ("0", "1")):
            return False
        over = self._numeric_cells(cells)
        return any(map(_is_text, over)) or (bool(numbered) and over[:1] == [cells[0]] == [""])

    def _is_numbered_header(self, record: Record, later: list[list[str]]) -> bool:
        """pandas heads unnamed columns 0, 1, 2 and so on, and people head them with years."""
        if not later or len(record.cells) != self.width or not self._is_full(record.cells):
            return False
        numbered = [cell for cell in record.cells if is_value(cell)]
        first = int(numbered[0]) if numbers.counts_up(numbered) else None
        has_heading = any(cell.lower() in (*NAME_HEADINGS, "id") for cell in record.cells)
        below = (cell for cells in later for cell in self._numeric_cells(cells))
        stands_out = not any(map(numbers.is_integer, below))
        if first == 0 and (has_heading or stands_out):
            self.file.notes.append(f"took line {record.line} for the header")
            return True
        # In a file of a few rows, 1,2,3 above fractions is no surprise.
        stands_out = stands_out and (len(numbered) < self.width or len(later) > 3)
        if has_heading or (first is not None and (first == 0 or first in YEARS or stands_out)):
            raise CopyError(
                f"line {record.line} may be a header or a row of numbers; {_say_which(record)}"
            )
        return False

    def _columns(self) -> list[Column]:
        samples = [[record.cells[i] for record in self.body] for i in range(self.width)]
        headings: list[str | None] = [*self.header] if self.header else [None] * self.width
        if len(headings) == self.width - 1 and any(samples[-1]):
            if self.kinds[0] is not Kind.TEXT and samples[0][:2] != ["1", "2"]:
                raise CopyError("the header has one cell fewer than the rows; check --delimiter")
            headings.insert(0, "")
        if len(headings) < self.width - 1 or any(headings[self.width :]):
            raise CopyError(
                f"the header has {len(headings)} cells and the rows have {self.width}; "
                "correct it, or check --delimiter"
            )
        # A spreadsheet's empty margins are no columns.
        used = [i for i in range(self.width) if any(samples[i]) or any(headings[i : i + 1])]
        return [
            Column(i, headings[i] if i == used[0] else headings[i] or None, kind_of(cells), cells)
            for i, cells in enumerate(samples)
            if used and used[0] <= i <= used[-1]
        ]

    def _check_delimiter(self, delimiter: str, titles: list[Record]) -> None:
        """A mark of decimals, or what separates an array's items, may only seem to make columns."""
        above = next((r.cells for r in titles if r.line == self.first_line - 1), [])
        if delimiter == "," and 2 * len(above) == self.width and {*self.kinds} == {Kind.INTEGER}:
            raise CopyError(
                f"line {self.first_line} has twice the cells of the line above; if its commas "
                "mark decimals say --delimiter ';' for one column, and otherwise --delimiter ,"
            )
        # 7,50 60 70 is an id and an array, unless other columns have decimal commas too.
        has_commas = any("," in cell for column in self.columns[1:] for cell in column.sample)
        is_spaced = delimiter == " " and not has_commas
        for column in self.columns:
            split = [*filter(_TWO_CELLS.fullmatch, column.sample)]
            is_odd = column.kind in (Kind.TEXT, Kind.LIST) or is_spaced
            if is_odd and delimiter != "\t" and 2 * len(split) > len(column.sample):
                raise CopyError(
                    f"line {self.body[column.sample.index(split[0])].line}: {split[0]!r} may be "
                    "parts of two columns; say what separates the columns with --delimiter"
                )

    def is_data(self, record: Record) -> bool:
        """Not a comment, nor the header again, as files that were joined have it."""
        if record.is_comment:
            cells = [cell.strip() for cell in record.cells]
            return self.kinds[0] is Kind.TEXT and len(cells) == self.width and self._is_full(cells)
        header = self.header
        if header and record.cells[0].strip() == header[0] and not all(map(is_value, header)):
            return [cell.strip() for cell in record.cells] != header
        return True
