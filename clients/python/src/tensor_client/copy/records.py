"""The records of a delimited file. CleverCSV finds the delimiter, and the csv module splits them.

DuckDB's reader takes the first row of 1.5,-2 above 40,0.5 for a header, skips short leading rows in
silence, and reads no aligned columns. pyarrow's detects no dialect, and refuses titles and
comments.
"""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from tensor_client.copy import numbers
from tensor_client.copy.rows import CopyError, File, text_size

# The sample ends at the first of these limits, but has at least FEWEST_LINES.
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 50_000
FEWEST_LINES = 12
LONGEST_CELL = 2**30
_COMMENT = re.compile(r"\s*#(\s|#|$)")
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"[^"]*(""[^"]*)*("|\Z)')


class Record(NamedTuple):
    line: int
    cells: list[str]
    is_comment: bool = False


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


def find_delimiter(lines: list[str]) -> str:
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


def read_records(file: File, delimiter: str) -> Iterator[Record]:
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


def sample_records(file: File, delimiter: str) -> list[Record]:
    sample, count, size = [], 0, 0
    for record in read_records(file, delimiter):
        sample.append(record)
        if not record.is_comment:
            count, size = count + 1, size + text_size(record.cells) + len(record.cells)
        if _is_enough(count, size):
            break
    return sample
