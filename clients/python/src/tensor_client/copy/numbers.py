"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from tensor_client._formats import Array
from tensor_client.copy.rows import BadCell, CopyError, File

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?"}
_WORDS = {"true": "1", "false": "0"}
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)
# What surrounds a number in forms that are refused later, such as 50% or $3.
_ORNAMENTS = re.compile(r"^[-+($€£ ]+|[-)%$€£\s]+$")
_WHOLE = re.compile(r"[-+]?\d+([.,]0*)?|true|false", re.IGNORECASE)
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_INTEGER = re.compile(r"[+-]?\d+")
# 1,234 and 1.234 are each a fraction in one country and a whole number in another.
_AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    mark: re.compile(rf"([+-]?[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+)([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_EXACT_IN_FLOAT64 = 2**53


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_integer(cell: str) -> bool:
    return bool(_INTEGER.fullmatch(cell))


def is_plain(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _NOT_FINITE.fullmatch(cell))


def is_number(cell: str) -> bool:
    """Whether it was meant as one number."""
    if is_plain(cell) or cell.lower() in _WORDS:
        return True
    bare = _ORNAMENTS.sub("", cell.replace("−", "-")) if len(cell) < 100 else ""
    return bool(_PLAIN.fullmatch(bare.replace(",", "."))) or any(
        grouped.fullmatch(bare) for grouped in _GROUPED.values()
    )


def is_whole(cell: str) -> bool:
    return bool(_WHOLE.fullmatch(cell)) or (is_plain(cell) and float(cell).is_integer())


def counts_up(cells: Sequence[str]) -> bool:
    """As 5, 6, 7 do."""
    first = int(cells[0]) if len(cells) > 1 and cells[0].isdecimal() else None
    return first is not None and all(cell == str(i) for i, cell in enumerate(cells, first))


def decimal_mark(cells: Iterable[tuple[int, str]], delimiter: str) -> str | None:
    """From a sample of cells with their line numbers. None if they are all whole numbers."""
    doubtful = None
    for line, cell in cells:
        marks = re.findall("[.,]", cell)
        if _AMBIGUOUS.fullmatch(cell):
            if not doubtful or (marks == [","] and "," not in doubtful[1]):
                doubtful = line, cell
        elif marks and is_number(cell):
            is_repeated = marks.count(marks[-1]) > 1
            return {".": ",", ",": "."}[marks[-1]] if is_repeated else str(marks[-1])
    if doubtful is None:
        return None
    line, cell = doubtful
    # Only a file with semicolons is likely to come from where dots group thousands.
    if "." in cell and delimiter != ";":
        return "."
    raise CopyError(
        f"line {line}: {cell!r} may be a fraction, or a whole number with its thousands grouped; "
        "give the decimal mark with --decimal , or --decimal ."
    )


class NumberReader:
    """Reads cells as float64, or exactly for a 64-bit integer dtype. The server does the rest."""

    def __init__(self, file: File, decimal: str | None = ".") -> None:
        self.missing = file.missing
        self.decimal = decimal
        self.may_round = "float" in (file.dtype or "")
        self.dtype = np.dtype(file.dtype if file.dtype in ("int64", "uint64") else "float64")

    def vector(self, cells: Sequence[str]) -> Array:
        if self.dtype.kind == "f" and (plain := self._plain_floats(cells)) is not None:
            return plain
        numbers = []
        for position, cell in enumerate(cells):
            try:
                numbers.append(self._number(cell.strip()))
            except ValueError as error:
                raise BadCell(position, f"{cell.strip()[:40]!r} {error}") from None
        return np.array(numbers, self.dtype)

    def plain_or_same(self, cell: str) -> str:
        """For a column that stays text unless all its cells are numbers."""
        try:
            return self._plain(cell.replace("−", "-"))
        except ValueError:
            return cell

    def _plain_floats(self, cells: Sequence[str]) -> Array | None:
        """The common case, in one call. None leaves the row to `_number`."""
        text = "\0".join(cells)
        if "_" in text or (self.decimal == "," and "." in text):
            return None
        if self.decimal == ",":
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            numbers = np.array(cells, np.float64)
        except ValueError:
            return None
        return numbers if np.abs(numbers).max(initial=0) < _EXACT_IN_FLOAT64 else None

    def _number(self, cell: str) -> float | int:
        if is_missing(cell):
            if self.missing is None:
                raise ValueError("is a missing value; say what stands for one, as in --missing nan")
            cell = repr(self.missing)
        elif not _NOT_FINITE.fullmatch(cell):
            cell = self._plain(_WORDS.get(cell.lower(), cell).replace("−", "-"))

        if self.dtype.kind != "f":
            exact, limits = Decimal(cell), np.iinfo(self.dtype)
            if not (exact.is_finite() and limits.min <= exact <= limits.max and exact % 1 == 0):
                raise ValueError(f"does not fit {self.dtype}")
            return int(exact)
        number = float(cell)
        if math.isinf(number) and not _NOT_FINITE.fullmatch(cell):
            raise ValueError("does not fit float64")
        if is_integer(cell) and int(cell) != number and not self.may_round:
            raise ValueError(
                "would be rounded; if its column holds ids say so with --id, "
                "and otherwise keep it with --dtype int64, or say --dtype float64"
            )
        return number

    def _plain(self, cell: str) -> str:
        """Without grouping, and with a decimal point."""
        mark = self.decimal or "."
        is_sure = self.decimal is not None or "," not in cell
        if is_sure and (grouped := _GROUPED[mark].fullmatch(cell)):
            cell = re.sub(r"[^\d+-]", "", grouped[1]) + (grouped[2] or "")
        other_mark = "," if mark == "." else "."
        if other_mark in cell and is_number(cell):
            raise ValueError(
                f"does not fit the decimal mark {mark!r}, as the file's first rows have it; "
                "correct it, or give the mark with --decimal"
            )
        if not _PLAIN.fullmatch(cell := cell.replace(mark, ".")):
            raise ValueError("is not a plain number")
        return cell


def row_id(cell: str, where: str) -> str:
    text = re.sub(r"\.0*$", "", cell.strip())
    if not is_integer(text) or not -(2**63) <= int(text) < 2**63:
        raise CopyError(
            f"{where}: the id {text[:40]!r} is not a bigint; "
            "correct it, or if the column holds names say so with --name"
        )
    return text


def printable(values: Array) -> Any:
    """Lists of Python numbers, which print with the fewest digits that give the same values."""
    if values.dtype.name in ("float16", "bfloat16", "float32"):
        values = values.astype(np.float32).astype(str).astype(np.float64)
    return values.tolist()
