"""Which columns of a table-like file are the id, the name and the value."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass

from tensor_client.copy.rows import CopyError, File

# The last three are what pandas and R call an index when they save it.
ID_HEADINGS = ("id", "#", "", "unnamed: 0", "__index_level_0__")
# A column with one of these headings holds names even if they are numbers.
NAME_HEADINGS = ("name", "label", "word", "class")


class Kind(enum.Enum):
    INTEGER = enum.auto()
    NUMBER = enum.auto()
    ARRAY = enum.auto()
    TEXT = enum.auto()
    OTHER = enum.auto()


@dataclass(frozen=True)
class Column:
    position: int
    heading: str | None
    kind: Kind

    def __str__(self) -> str:
        return repr(self.heading) if self.heading else str(self.position + 1)

    def is_headed(self, *headings: str) -> bool:
        return self.heading is not None and self.heading.strip().lower() in headings


@dataclass(frozen=True)
class Roles:
    """`values` is one column that holds whole tensors, or a column for each element of a vector."""

    id: Column | None
    name: Column | None
    values: list[Column]

    @property
    def is_whole(self) -> bool:
        first, *others = self.values
        return not others and (first.kind is Kind.ARRAY or first.is_headed("value"))


def listed(columns: Sequence[Column]) -> str:
    return ", ".join(map(str, columns[:8])) + (", ..." if len(columns) > 8 else "")


def _named(columns: list[Column], word: str) -> Column:
    """A heading, or else a position that counts from 1."""
    found = [column for column in columns if column.heading == word]
    found += [column for column in columns if str(column.position + 1) == word]
    if not found:
        raise CopyError(f"there is no column {word!r}; the columns are {listed(columns)}")
    return found[0]


def choose_roles(columns: list[Column], file: File) -> Roles:
    id_column, name = (_named(columns, word) if word else None for word in (file.id, file.name))
    values = [_named(columns, word) for word in file.value]
    taken = {id_column, name, *values, *(_named(columns, word) for word in file.ignore)}

    def free(*kinds: Kind) -> list[Column]:
        return [column for column in columns if column not in taken and column.kind in kinds]

    def first_headed(candidates: list[Column], headings: Sequence[str]) -> Column | None:
        return next((c for heading in headings for c in candidates if c.is_headed(heading)), None)

    id_column = id_column or first_headed(free(Kind.INTEGER, Kind.NUMBER), ["id"])
    id_column = id_column or first_headed(free(Kind.INTEGER), ID_HEADINGS)
    taken.add(id_column)
    # An index that does not give the ids is still no part of the value.
    indexes = [
        column for column in free(Kind.INTEGER, Kind.NUMBER) if column.is_headed(*ID_HEADINGS)
    ]
    taken.update(indexes)

    if not values and (arrays := free(Kind.ARRAY)):
        values = [column for column in arrays if column.is_headed("value")] or arrays
        if len(values) > 1:
            raise CopyError(f"columns {listed(values)} all hold arrays; choose one with --value")
        taken.update(values)

    texts = free(Kind.TEXT)
    name = name or first_headed(texts, NAME_HEADINGS)
    if not name and len(texts) > 1:
        raise CopyError(
            f"columns {listed(texts)} all hold text, and a row has one name; choose it with --name"
        )
    if not name and texts:
        file.notes.append(f"took the names from column {(name := texts[0])}")
    name = name or first_headed(free(*Kind), NAME_HEADINGS)
    taken.add(name)

    if not values:
        values = free(Kind.INTEGER, Kind.NUMBER)
        if any(column.is_headed(*NAME_HEADINGS) for column in values):
            label = first_headed(values, NAME_HEADINGS)
            raise CopyError(f"both {name} and {label} look like names; leave one out with --ignore")
        taken.update(values)
    if not values:
        raise CopyError("no column holds numbers")
    if left_out := indexes + free(*Kind):
        file.notes.append(f"left out column{'s' * (len(left_out) > 1)} {listed(left_out)}")
    return Roles(id_column, name, values)
