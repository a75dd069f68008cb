"""From a sample of a delimited file's rows: where the data starts, and what each column holds."""

import collections
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from tensor_client.copy import numbers
from tensor_client.copy.columns import ID_HEADINGS, NAME_HEADINGS, Column, Kind
from tensor_client.copy.numbers import is_array, is_missing, is_number
from tensor_client.copy.rows import CopyError, File

YEARS = range(1800, 2200)
COMMENT = re.compile(r"\s*#(\s|#|$)")


class Record(NamedTuple):
    line: int
    cells: list[str]


def _kind(cells: Iterable[str]) -> Kind | None:
    """What most of a column's cells are, so that a damaged one shows. None if all are empty."""
    cells = [cell for cell in cells if cell]
    present = [cell for cell in cells if not is_missing(cell)]
    if not present:
        return Kind.NUMBER if cells else None
    if all(map(numbers.is_integer, present)):
        return Kind.INTEGER
    if 2 * sum(map(is_number, present)) >= len(present):
        return Kind.NUMBER
    return Kind.ARRAY if 2 * sum(map(is_array, present)) >= len(present) else Kind.TEXT


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_array(cell)


def _counts_up(cells: list[str], first: int) -> bool:
    return len(cells) > 1 and cells == [str(first + i) for i in range(len(cells))]


class Layout:
    """Where the data starts, and what its columns are."""

    def __init__(self, file: File, sample: list[Record], delimiter: str) -> None:
        self.file = file
        self.delimiter = delimiter
        sample = [Record(line, [cell.strip() for cell in cells]) for line, cells in sample]
        rows = [record for record in sample if not COMMENT.match(delimiter.join(record.cells))]
        with_values = [record for record in rows if any(map(_is_value, record.cells))]
        if not with_values:
            raise CopyError("no row holds numbers" + ("; check --delimiter" if rows else ""))

        # The later rows break a tie, since a title or a header is the likelier to differ.
        widths = collections.Counter(len(record.cells) for record in reversed(with_values))
        self.width = widths.most_common(1)[0][0]
        full = [record.cells for record in with_values if len(record.cells) == self.width]
        self.kinds = [_kind(column) for column in zip(*full, strict=True)]
        self.numeric = [i for i, kind in enumerate(self.kinds) if kind not in (Kind.TEXT, None)]

        header, self.first_line = self._find_header(rows)
        self.header = header.cells if header else None
        body = [record for record in rows if record.line >= self.first_line]
        self.body = [record for record in body if len(record.cells) == self.width]
        self.columns = self._columns()
        self._check_delimiter()

    def _value_cells(self, record: Record) -> list[str]:
        return [record.cells[i] for i in self.numeric if i < len(record.cells)]

    def _find_header(self, rows: list[Record]) -> tuple[Record | None, int]:
        """The header if there is one, and the line on which the data starts."""
        if self.file.header is not None:
            header = rows[0] if self.file.header else None
            return header, rows[0].line + bool(header)

        def is_full(record: Record) -> bool:
            cells = self._value_cells(record)
            return len(record.cells) >= self.width and all(map(_is_value, cells))

        start = next((i for i, record in enumerate(rows) if is_full(record)), len(rows) - 1)
        if self._is_numbered_header(rows[start], rows[start + 1 :]):
            position: int | None = start
        else:
            above = (i for i in reversed(range(start + 1)) if self._is_header(rows[i]))
            position = next(above, None)

        titles = rows[:position]
        if position is None:
            titles = list(itertools.takewhile(self._is_title, rows[:start]))
        for title in titles:
            if not self._is_title(title) and not any(map(self._is_text, title.cells[:1])):
                raise CopyError(
                    f"line {title.line} has numbers, but comes before the header; "
                    f"leave it out with --skip {title.line}"
                )
        if titles:
            self.file.notes.append(f"skipped the title, up to line {titles[-1].line}")
        if position is None:
            if titles:
                self._check_not_split(titles[-1], rows[len(titles)])
            return None, rows[len(titles)].line
        return rows[position], rows[position].line + 1

    def _check_not_split(self, title: Record, row: Record) -> None:
        """Decimal commas split each number in two, and then the header looks like a title."""
        is_doubled = 2 * len(title.cells) == self.width and title.line == row.line - 1
        is_whole = all(kind is Kind.INTEGER for kind in self.kinds)
        if is_doubled and is_whole and self.delimiter == "," and not self.file.delimiter:
            raise CopyError(
                f"line {row.line} has twice the cells of the line above; if its commas mark "
                f"decimals say --delimiter ';' for one column, and otherwise --skip {title.line}"
            )

    @staticmethod
    def _is_text(cell: str) -> bool:
        return not _is_value(cell) and not is_missing(cell)

    def _is_title(self, record: Record) -> bool:
        """Text that cannot be a damaged row."""
        if not self._is_text(record.cells[0]):
            return False
        if self.kinds[0] is Kind.TEXT:
            return not any(map(_is_value, record.cells)) and len(record.cells) != self.width
        return len(record.cells) != self.width or not any(map(_is_value, record.cells))

    def _is_header(self, record: Record) -> bool:
        """R writes one heading too few, for its column of row names."""
        filled = len([kind for kind in self.kinds if kind is not None])
        cells = [cell for cell in record.cells if cell]
        if not max(filled - 1, min(filled, 2)) <= len(cells) <= len(record.cells) <= self.width + 1:
            return False
        numbered = [cell for cell in cells if _is_value(cell)]
        is_plain = not numbered or _counts_up(numbered, 0) or _counts_up(numbered, 1)
        if numbered and record.cells[0].lower() not in (*ID_HEADINGS, *NAME_HEADINGS):
            return False
        return (
            is_plain
            and not all(map(_is_value, self._value_cells(record)))
            and (bool(numbered) or any(map(self._is_text, self._value_cells(record))))
        )

    def _is_numbered_header(self, record: Record, later: list[Record]) -> bool:
        """pandas heads unnamed columns 0, 1, 2 and so on, and people head them with years."""
        texts = [cell.lower() for cell in record.cells if not _is_value(cell)]
        has_heading = any(text in (*NAME_HEADINGS, "id") for text in texts)
        if not later or len(record.cells) != self.width:
            return False
        numbered = [cell for cell in record.cells if _is_value(cell)]
        first = int(numbered[0]) if numbered and numbered[0].isdecimal() else -1
        counts_up = first >= 0 and _counts_up(numbered, first)
        cells = [cell for other in later for cell in self._value_cells(other)]
        stands_out = not any(map(numbers.is_integer, cells))
        if counts_up and first == 0 and (has_heading or stands_out):
            self.file.notes.append(f"took line {record.line} for the header")
            return True
        # In a file of a few rows, 1,2,3 above fractions is no surprise.
        stands_out = stands_out and (bool(texts) or len(later) > 3)
        is_doubtful = has_heading or (counts_up and (first == 0 or first in YEARS or stands_out))
        if not is_doubtful or not all(map(_is_value, self._value_cells(record))):
            return False
        raise CopyError(
            f"line {record.line} may be a header or a row of numbers; say which with "
            + (f"--skip {record.line - 1} and " if record.line > 1 else "")
            + "--header or --no-header"
        )

    def _columns(self) -> list[Column]:
        headings: list[str | None] = [*self.header] if self.header else [None] * self.width
        if len(headings) < self.width and self.kinds[-1] is not None:
            headings.insert(0, "")
        if len(headings) < self.width - 1 or any(headings[self.width :]):
            raise CopyError(
                f"the header has {len(self.header or [])} cells and the rows have {self.width}; "
                "check --delimiter, or leave the header out with --skip"
            )
        columns: list[Column] = []
        for i, heading in enumerate([*headings, None][: self.width]):
            kind = _kind(record.cells[i] for record in self.body)
            is_inside = any(self.kinds[:i]) and any(self.kinds[i:])
            if kind is None and (heading or is_inside):
                kind = Kind.TEXT if (heading or "").lower() in NAME_HEADINGS else Kind.NUMBER
            # Only a first column that has no heading is an index.
            if kind is not None:
                columns.append(Column(i, None if columns and not heading else heading, kind))
        return columns

    def _check_delimiter(self) -> None:
        """A wrong delimiter leaves parts of two numbers in a cell, which then looks like a name."""
        if self.header is not None and len(self.header) < self.width:
            first = self.columns[0]
            is_row_number = [cells[0] for _, cells in self.body[:2]] == ["1", "2"]
            if first.kind is not Kind.TEXT and first.heading == "" and not is_row_number:
                raise CopyError("the header has one cell fewer than the rows; check --delimiter")
        if self.file.delimiter or self.header or self.delimiter != ",":
            return
        for line, cells in self.body:
            for cell in cells:
                if re.fullmatch(r"[-+\d.eE]*\d[;\t| ]+[-+]?\d[-+\d.eE]*", cell):
                    raise CopyError(
                        f"line {line}: a comma may separate columns or mark decimals, as around "
                        f"{cell!r}; give the separator with --delimiter"
                    )

    def is_data(self, record: Record) -> bool:
        """Not a comment, nor the header again, as files that were joined have it."""
        first = record.cells[0].strip()
        if first.startswith("#") and COMMENT.match(self.delimiter.join(record.cells)):
            return self.kinds[0] is Kind.TEXT and len(record.cells) == self.width
        if self.header and first == self.header[0] and not all(map(_is_value, self.header)):
            return [cell.strip() for cell in record.cells] != self.header
        return True
