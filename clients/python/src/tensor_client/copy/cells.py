"""What a column of text holds, and the arrays in such cells."""

import enum
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tensor_client._formats import Array
from tensor_client.copy import numbers
from tensor_client.copy.numbers import NumberReader
from tensor_client.copy.rows import BadCell, CopyError, File, Row, chunks, text_size

# How the forms that the type reads begin and end. Only the server says whether one is right.
_ARRAY = re.compile(
    r"""(bool|u?int\d+|b?float\d+) (\([\d, ]*\))? : .+
    | ([\w.]*(array|tensor)\()? [\[{(] [\s\[{("]*
      (?=[-+.\d\]] | np\. | (array|tensor)\(
        | (nan|inf|infinity|true|false|null|none|na)\b | [tf][,}])
      (?!.*[\]})]\ +[a-z]) [^:]* (:\d.*)? [\]})]""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_SEPARATOR = re.compile(r"\s*[,;|]\s*|\s+")
_NULL_ITEM = re.compile(r"<NA>|\b(null|none|na)\b", re.IGNORECASE)
_NAMES_DTYPE = re.compile(r"int64(?!\(-?\d+\)(?!:))|bool")


class Kind(enum.Enum):
    INTEGER = enum.auto()
    NUMBER = enum.auto()
    ARRAY = enum.auto()
    # Numbers with a separator between them, or a tuple. Tags and coordinates look like this too.
    LIST = enum.auto()
    TEXT = enum.auto()
    EMPTY = enum.auto()
    OTHER = enum.auto()


def _items(cell: str) -> list[str]:
    """Split at the first separator, so that a second kind of separator spoils an item."""
    found = _SEPARATOR.search(cell)
    return [item.strip() for item in cell.split(found and found[0].strip() or None)]


def kind_of_cell(cell: str) -> Kind:
    if numbers.is_missing(cell):
        return Kind.EMPTY
    if numbers.is_number(cell):
        return Kind.INTEGER if numbers.is_integer(cell) else Kind.NUMBER
    if _ARRAY.fullmatch(cell):
        return Kind.LIST if cell[0] == "(" else Kind.ARRAY
    return Kind.LIST if all(map(numbers.is_plain, _items(cell))) else Kind.TEXT


def is_value(cell: str) -> bool:
    return kind_of_cell(cell) not in (Kind.TEXT, Kind.EMPTY)


def kind_of(cells: Sequence[str]) -> Kind:
    """What most of a column's cells are, so that a damaged one is reported and not obeyed."""
    kinds = [kind for kind in map(kind_of_cell, cells) if kind is not Kind.EMPTY]
    if not kinds:
        return Kind.EMPTY
    if 2 * kinds.count(Kind.TEXT) > len(kinds):
        return Kind.TEXT
    for kind in (Kind.ARRAY, Kind.LIST):
        if 2 * kinds.count(kind) >= len(kinds):
            return kind
    return Kind.INTEGER if {*kinds} <= {Kind.INTEGER, Kind.TEXT} else Kind.NUMBER


def _as_float64(array: Array, cell: str, file: File) -> Array:
    """The type reads [1,2] as int64. In a file it is float64 like its neighbours, unless named."""
    if file.dtype or array.dtype.name not in ("bool", "int64", "uint64"):
        return array
    if _NAMES_DTYPE.search(cell):
        return array
    floats = array.astype(np.float64)
    if np.abs(floats).max(initial=0) >= 2**53 and floats.tolist() != array.tolist():
        raise ValueError("would be rounded; keep it with --dtype int64, or say --dtype float64")
    return floats


def _arrays(cells: list[str], file: File) -> Iterator[Array]:
    """By the type's own grammar, or as numbers with one separator between them."""
    assert file.parse_tensors is not None
    reader = NumberReader(file)
    own = [i for i, cell in enumerate(cells) if any(mark in cell for mark in "[{(:")]
    texts = [cells[i] for i in own]
    if file.missing is not None:
        texts = [_NULL_ITEM.sub(repr(file.missing), text) for text in texts]
    try:
        parsed = dict(zip(own, file.parse_tensors(texts) if own else [], strict=True))
    except BadCell as error:
        raise BadCell(own[error.position], str(error)) from None
    for i, cell in enumerate(cells):
        try:
            if numbers.is_missing(cell):
                raise ValueError("is no array, and each row needs one")
            yield _as_float64(parsed[i], cell, file) if i in parsed else reader.vector(_items(cell))
        except BadCell as error:
            raise BadCell(i, str(error)) from None
        except ValueError as error:
            raise BadCell(i, f"{cell[:40]!r} {error}") from None


def read_arrays(
    rows: Iterable[tuple[str, Sequence[str | None], str]], column: object, file: File
) -> Iterator[Row]:
    """Each row is as a Row, but with text for its array."""
    for chunk in chunks(rows, lambda row: len(row[0]) + text_size(row[1])):
        texts, others, places = zip(*chunk, strict=True)
        try:
            arrays = list(_arrays([text.strip() for text in texts], file))
        except BadCell as error:
            raise CopyError(f"{places[error.position]}, column {column}: {error}") from None
        yield from map(Row, arrays, others, places)
