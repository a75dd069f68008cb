"""A file's typed columns, as every reader gives them, and how options name them."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind
from tensor_client.copy.rows import CopyError, Role

# What people, pandas and R call an index. Only a first column has the heading "".
INDEX_HEADINGS = ("id", "#", "", "index", "unnamed: 0", "__index_level_0__")
NAME_HEADINGS = ("name", "label", "word", "class")
# The last word of a heading that marks a key or a label, as in "user_id" and "classLabel".
_KEY_WORDS = {
    *NAME_HEADINGS,
    "id",
    "uid",
    "ids",
    "idx",
    "index",
    "key",
    "labels",
    "target",
    "category",
}
NUMBERS = (Kind.INTEGER, Kind.NUMBER)


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    heading: str | None
    kind: Kind
    # Its first cells.
    sample: Sequence[str] = field(default=(), repr=False)
    # What the file itself says that the column is.
    role: Role = None

    def __str__(self) -> str:
        return repr(self.heading) if self.heading else str(self.position + 1)

    def is_headed(self, *headings: str) -> bool:
        return self.heading is not None and self.heading.strip().lower() in headings

    @property
    def is_index(self) -> bool:
        return self.role is not None or self.is_headed(*INDEX_HEADINGS)

    @property
    def is_whole(self) -> bool:
        return all(numbers.is_whole(cell) or numbers.is_missing(cell) for cell in self.sample)

    @property
    def is_key(self) -> bool:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", self.heading or "")
        is_keyed = bool(words) and words[-1].lower() in _KEY_WORDS
        # A "heat index" of fractions is a measurement.
        is_whole = self.kind is not Kind.NUMBER or self.is_whole or len(words) == 1
        return self.is_index or (is_keyed and is_whole)


def listed(columns: Sequence[Column]) -> str:
    names = ", ".join(map(str, columns[:8])) + (", ..." if len(columns) > 8 else "")
    return f"column{'s' * (len(columns) > 1)} {names}"


def _find(columns: list[Column], word: str) -> Column | None:
    """A heading, or else a position that counts from 1."""
    headed = (column for column in columns if column.heading == word)
    placed = (column for column in columns if str(column.position + 1) == word.lstrip("0"))
    return next(itertools.chain(headed, placed), None)


def select(columns: list[Column], word: str) -> list[Column]:
    """A column, FIRST:LAST, or several of those with commas between them."""
    if found := _find(columns, word):
        return [found]
    if "," in word:
        return [column for part in word.split(",") for column in select(columns, part.strip())]
    first, last = (_find(columns, end) if end else None for end in word.partition(":")[::2])
    if first and last and first.position <= last.position:
        return columns[columns.index(first) : columns.index(last) + 1]
    raise CopyError(f"there is no column {word!r}; the file has the {listed(columns)}")


def reference(columns: list[Column], column: Column) -> str:
    """A word that selects it. A leading zero tells a position from a numbered heading."""
    words = [column.heading or "", str(column.position + 1), f"0{column.position + 1}"]
    plain = (word for word in words if re.fullmatch(r"[^-,:][^,:]*", word))
    return next(word for word in plain if _find(columns, word) is column)
