"""Numbers as people and spreadsheets write them."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from tensor_client._formats import Array
from tensor_client.copy.rows import CopyError, File

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?"}
_WORDS = {"true": "1", "false": "0"}
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)
# Anything that was meant as a number, including forms that are refused later, such as 50% or $3.
_NUMBER_LIKE = re.compile(r"[-+−($€£ ]*[.,]?\d[\d.,'’\s]*([eE][-+−]?\d+)?[-)%$€£\s]*")
_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{2,4}")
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
    if _NUMBER_LIKE.fullmatch(cell):
        return not _DATE.fullmatch(cell)
    return bool(_NOT_FINITE.fullmatch(cell)) or cell.lower() in _WORDS


def is_array(cell: str) -> bool:
    return cell[:1] + cell[-1:] in ("[]", "{}")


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


class BadCell(Exception):
    """The caller knows the line, and which column the position stands for."""

    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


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

    def nested(self, items: Any) -> Array:
        """A number, or lists of them to any depth, with each number as text."""
        cells = np.array(items, object)
        if not all(isinstance(cell, str | bool | None) for cell in cells.flat):
            raise BadCell(
                0, "the array has rows of different lengths, or items that are no numbers"
            )
        try:
            texts = [cell if isinstance(cell, str) else json.dumps(cell) for cell in cells.flat]
            return self.vector(texts).reshape(cells.shape)
        except BadCell as error:
            raise BadCell(0, str(error)) from None

    def bracketed(self, cell: str) -> Array:
        """An array in one cell: JSON, a SQL array, or NumPy's printout with spaces for commas."""
        quoted = re.sub(r'[^\s,"\[\]{}]+', lambda item: json.dumps(item[0]), cell.replace('"', ""))
        separated = re.sub(r'(["\]])\s+(?=["\[])', r"\1,", quoted)
        try:
            return self.nested(json.loads(separated.replace("{", "[").replace("}", "]")))
        except json.JSONDecodeError:
            raise BadCell(0, f"{cell[:40]!r} is not an array") from None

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
            raise ValueError("would be rounded; keep it with --dtype int64, or say --dtype float64")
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


def row_id(cell: object, where: str) -> int:
    text = re.sub(r"\.0*$", "", str(cell).strip())
    if not is_integer(text) or not -(2**63) <= int(text) < 2**63:
        raise CopyError(
            f"{where}: the id {text[:40]!r} is not a bigint; "
            "make its column the name with --name, or leave it out with --ignore"
        )
    return int(text)


def printable(values: Array) -> Any:
    """Lists of Python numbers, which print with the fewest digits that give the same values."""
    if values.dtype.name in ("float16", "bfloat16", "float32"):
        values = values.astype(np.float32).astype(str).astype(np.float64)
    return values.tolist()
