"""The rule that says which columns of a file make the tensor. docs/tensor-copy.md states it."""

import itertools
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind
from tensor_client.copy.rows import CopyError, Field, File, Role, unused_name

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
_NUMBERS = (Kind.INTEGER, Kind.NUMBER)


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
    def is_key(self) -> bool:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", self.heading or "")
        is_keyed = bool(words) and words[-1].lower() in _KEY_WORDS
        # A "heat index" of fractions is a measurement.
        is_whole = self.kind is not Kind.NUMBER or _is_whole(self.sample) or len(words) == 1
        return self.is_index or (is_keyed and is_whole)


@dataclass(frozen=True)
class Roles:
    """`values` is one column that holds whole tensors, or a column for each element of a vector."""

    values: list[Column]
    others: list[Column]
    fields: list[Field]

    @property
    def has_arrays(self) -> bool:
        return len(self.values) == 1 and self.values[0].kind in (Kind.ARRAY, Kind.LIST)

    @property
    def is_whole(self) -> bool:
        return self.has_arrays or (len(self.values) == 1 and self.values[0].is_headed("value"))

    def typed(self, type_of: Callable[[Column], str]) -> list[Field]:
        pairs = zip(self.fields, self.others, strict=True)
        return [f._replace(sql_type=f.sql_type or type_of(column)) for f, column in pairs]

    def checked(self, cells: Sequence[str | None], where: str) -> list[str | None]:
        """A row's other cells, as the server can read them."""
        result = list(cells)
        for i, cell in enumerate(cells):
            if cell is not None and "\0" in cell:
                raise CopyError(
                    f"{where}, column {self.others[i]}: text in PostgreSQL cannot hold a NUL"
                )
            if cell is not None and self.fields[i].role == "id":
                result[i] = numbers.row_id(cell, f"{where}, column {self.others[i]}")
        return result


def listed(columns: Sequence[Column]) -> str:
    names = ", ".join(map(str, columns[:8])) + (", ..." if len(columns) > 8 else "")
    return f"column{'s' * (len(columns) > 1)} {names}"


def _is_whole(cells: Sequence[str]) -> bool:
    return all(numbers.is_whole(cell) or numbers.is_missing(cell) for cell in cells)


def _is_vector(column: Column) -> bool:
    """Several fractions under a heading, unlike the tags 3|5 or the place (52.5, 13.4)."""
    return bool(column.heading) and all(cell.count(".") > 2 for cell in column.sample)


def _find(columns: list[Column], word: str) -> Column | None:
    """A heading, or else a position that counts from 1."""
    headed = (column for column in columns if column.heading == word)
    placed = (column for column in columns if str(column.position + 1) == word.lstrip("0"))
    return next(itertools.chain(headed, placed), None)


def _select(columns: list[Column], word: str) -> list[Column]:
    """A column, FIRST:LAST, or several of those with commas between them."""
    if found := _find(columns, word):
        return [found]
    if "," in word:
        return [column for part in word.split(",") for column in _select(columns, part.strip())]
    first, last = (_find(columns, end) if end else None for end in word.partition(":")[::2])
    if first and last and first.position <= last.position:
        return columns[columns.index(first) : columns.index(last) + 1]
    raise CopyError(f"there is no column {word!r}; the file has the {listed(columns)}")


def _reference(columns: list[Column], column: Column) -> str:
    """A word that selects it. A leading zero tells a position from a numbered heading."""
    words = [column.heading or "", str(column.position + 1), f"0{column.position + 1}"]
    plain = (word for word in words if re.fullmatch(r"[^-,:][^,:]*", word))
    return next(word for word in plain if _find(columns, word) is column)


def _value_option(columns: list[Column], chosen: list[Column]) -> str:
    runs = [list(run) for is_in, run in itertools.groupby(columns, {*chosen}.__contains__) if is_in]
    ends = (dict.fromkeys(_reference(columns, c) for c in (run[0], run[-1])) for run in runs)
    return "--value " + shlex.quote(",".join(map(":".join, ends)))


def _series(candidates: list[Column]) -> list[Column]:
    """Columns headed like `dim_0, dim_1`, if they are most. `0, 1` and `v0, v1` need not be."""
    by_stem: dict[str, dict[int, Column]] = defaultdict(dict)
    for column in candidates:
        if found := re.fullmatch(r"(\D*)(\d{1,9})", column.heading or ""):
            by_stem[found[1]].setdefault(int(found[2]), column)
    for stem, series in by_stem.items():
        first = min(series)
        is_counted = first <= 1 and max(series) == first + len(series) - 1
        is_most = 2 * len(series) > len(candidates)
        is_last = len(series) > 1 or series[first] is candidates[-1]
        if is_counted and (is_most or (stem in ("", "v") and first == 0 and is_last)):
            return list(series.values())
    return []


def _doubtful(elements: list[Column], file: File) -> list[Column]:
    """The columns at either end that look like labels or ids, or are empty."""
    rows = len(elements[0].sample)
    # In a few rows, 2.0 is no surprise among fractions.
    whole = {c for c in elements if c.kind is Kind.INTEGER or (rows > 3 and _is_whole(c.sample))}
    is_rare = 2 * len(whole) <= len(elements) and rows > 1 and rows + len(elements) > 4
    odd = whole if is_rare else set()
    odd |= {c for c in elements if c.kind is Kind.EMPTY and file.missing is None}

    def is_digits(column: Column) -> bool:
        return all(re.fullmatch(r"-1|\d", cell) for cell in column.sample)

    ends: set[Column] = set()
    for end, *inner in (elements, elements[::-1]):
        counts_rows = rows > 2 and end is elements[0] and numbers.counts_up(end.sample)
        has_classes = rows >= 8 and len({*end.sample}) > 1 and is_digits(end)
        if counts_rows or (has_classes and not all(map(is_digits, inner))):
            ends.add(end)
        else:
            ends.update(itertools.takewhile(odd.__contains__, [end, *inner]))
    if len(ends) == len(elements):
        ends = {elements[0]} if len(elements) > 1 else set()
    return [column for column in elements if column in ends]


def _choose_values(columns: list[Column], free: list[Column], file: File) -> list[Column]:
    candidates = [c for c in free if c.kind in (*_NUMBERS, Kind.EMPTY) and not c.is_key]
    # What the table has a column for is no element.
    candidates = [c for c in candidates if not c.is_headed(*{*file.table_columns} - {"value"})]
    numeric = [c for c in candidates if c.kind in _NUMBERS]

    def ask(doubt: str, *choices: list[Column]) -> CopyError:
        options = " or ".join(_value_option(columns, choice) for choice in choices)
        return CopyError(f"{doubt}; say which columns make the tensor, as in {options}")

    arrays = [c for c in free if c.kind is Kind.ARRAY] or [c for c in free if c.kind is Kind.LIST]
    named = [c for c in arrays if c.is_headed("value")]
    series = _series(candidates)
    if named or (arrays and all(c.is_headed(*file.table_columns) for c in arrays) and not numeric):
        return (named or arrays)[:1]
    # save writes a vector as v0, v1 and so on, and any other tensor in one cell.
    if series and (not arrays or series[0].heading == "v0"):
        in_series = {*series}
        if beside := [c for c in numeric if c not in in_series]:
            # People, unlike programs, count from 1, as in x1, x2, speed.
            if len(series) < 8 and not str(series[0].heading).endswith("0"):
                raise ask(
                    f"{listed(beside)} may or may not belong with the numbered ones",
                    series,
                    candidates,
                )
            file.notes.append(f"the tensor is the numbered columns, without {listed(beside)}")
        return series
    if len(arrays) > 1:
        raise ask(f"{listed(arrays)} all hold arrays", *([c] for c in arrays[:8]))
    has_rival = len(numeric) > 1 or any(c.kind is Kind.NUMBER for c in numeric)
    if arrays and arrays[0].kind is Kind.LIST and has_rival and not _is_vector(arrays[0]):
        raise ask(
            f"{listed(arrays)} may be the tensor, or stand beside it", arrays, series or numeric
        )
    if arrays:
        return arrays
    if not numeric:
        raise CopyError("no column holds numbers but ids and labels; choose one with --value")

    if doubtful := _doubtful(candidates, file):
        rest = [c for c in candidates if c not in doubtful]
        raise ask(
            f"{listed(doubtful)} may hold labels, ids or blanks, not elements", rest, candidates
        )
    last = candidates[-1]
    if len(candidates) > 1 and last.heading == "value" and columns[0].heading == "id":
        raise ask("column 'value' may be the whole tensor, as save writes it", [last], candidates)
    if len(candidates) > 1 and (whole := [c for c in candidates if c.kind is Kind.INTEGER]):
        file.notes.append(
            f"the tensor takes in the whole numbers of {listed(whole)}; "
            "if one is a label or an id, choose the others with --value"
        )
    return candidates


def _choose_id(others: list[Column]) -> Column | None:
    ids = [c for c in others if c.is_headed("id") and c.kind in _NUMBERS]
    indexes = [c for c in others if c.is_index and c.kind is Kind.INTEGER and c.role != "position"]
    return next(iter(ids + indexes), None)


def _choose_name(others: list[Column]) -> Column | None:
    texts = [c for c in others if c.kind is Kind.TEXT]
    headed = [
        [c for h in NAME_HEADINGS for c in some if c.is_headed(h)] for some in (texts, others)
    ]
    # Dates and codes give way to words.
    texts = [c for c in texts if re.search(r"[^\W\dTZ]", "".join(c.sample))] or texts
    exact = [c for c in others if c.is_headed("name") and c.kind is not Kind.OTHER]
    return next(iter(exact + headed[0] + texts * (len(texts) == 1) + headed[1]), None)


def choose_roles(columns: list[Column], file: File) -> Roles:
    def one(word: str | None) -> Column | None:
        if word and len(found := _select(columns, word)) > 1:
            raise CopyError(f"--id and --name take one column, not {word!r}")
        return found[0] if word else None

    given_id, given_name = one(file.id), one(file.name)
    values = [column for word in file.value for column in _select(columns, word)]
    ignored = {column for word in file.ignore for column in _select(columns, word)}
    taken = {given_id, given_name, *ignored}
    values = [column for column in values if len(values) == 1 or column not in taken]
    values = values or _choose_values(columns, [c for c in columns if c not in taken], file)
    file.value_heading = values[0].heading if len(values) == 1 else None

    left = ignored | {*values}
    others = [c for c in columns if c not in left or c in (given_id, given_name)]
    id_column = given_id or _choose_id([c for c in others if c is not given_name])
    name = given_name or _choose_name([c for c in others if c is not id_column])
    if name is None and (
        texts := [c for c in others if c.kind is Kind.TEXT and c is not id_column]
    ):
        file.notes.append(f"none of the {listed(texts)} gives the names; --name chooses one")
    if given_id and given_id is given_name:
        raise CopyError("--id and --name need a column each")

    fields: list[Field] = []
    for column in others:
        role: Role = "id" if column is id_column else "name" if column is name else None
        is_unnamed = column.is_headed(*INDEX_HEADINGS[1:]) and column.heading != "#"
        heading = "index" if is_unnamed else column.heading or f"column_{column.position + 1}"
        # A role's own column would add nothing without a heading of its own.
        is_bare = is_unnamed or not column.heading or column.is_headed("#", str(role))
        is_merged = role is not None and (is_bare or column in (given_id, given_name))
        if role is None and column.role == "position":
            role, is_merged = "position", True
        fields.append(
            Field(
                unused_name(heading, [f.heading for f in fields]),
                "bigint" if role == "id" else "text" if is_merged else "",
                role,
                not is_merged,
                shlex.quote(_reference(columns, column)),
            )
        )
    return Roles(values, others, fields)
