"""The rule that says which columns of a file make the tensor. docs/tensor-copy.md states it."""

import itertools
import re
import shlex
from collections import defaultdict

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind
from tensor_client.copy.columns import NUMBERS, Column, listed, reference
from tensor_client.copy.rows import CopyError, File


class _Doubt(Exception):
    """What is uncertain, and then each set of columns that might be the tensor."""


def tensor_columns(columns: list[Column], free: list[Column], file: File) -> list[Column]:
    """Chooses among the `free` columns, which no option has taken."""
    # An id, a label, or what the table has a column for, is no element.
    elements = [c for c in free if c.kind in (*NUMBERS, Kind.EMPTY) and not c.is_key]
    elements = [c for c in elements if not c.is_headed(*{*file.table_columns} - {"value"})]
    arrays = [c for c in free if c.kind is Kind.ARRAY] or [c for c in free if c.kind is Kind.LIST]
    series = _series(elements)
    try:
        # save writes a vector as v0, v1 and so on, and any other tensor in a cell under "value".
        if named := [c for c in arrays if c.is_headed("value")]:
            return named[:1]
        if arrays and not (series and series[0].heading == "v0"):
            return _array_column(arrays, series, elements, file)
        if series:
            return _numbered_columns(series, elements, file)
        return _all_numbers(elements, columns[0], file)
    except _Doubt as doubt:
        options = " or ".join(_value_option(columns, choice) for choice in doubt.args[1:])
        advice = f"say which columns make the tensor, as in {options}"
        raise CopyError(f"{doubt.args[0]}; {advice}") from None


def _array_column(
    arrays: list[Column], series: list[Column], elements: list[Column], file: File
) -> list[Column]:
    numeric = [c for c in elements if c.kind in NUMBERS]
    if not numeric and all(c.is_headed(*file.table_columns) for c in arrays):
        return arrays[:1]
    if len(arrays) > 1:
        raise _Doubt(f"{listed(arrays)} all hold arrays", *([c] for c in arrays[:8]))
    # Several fractions under a heading are a vector, unlike the tags 3|5 or the place (52.5, 13.4).
    is_vector = arrays[0].heading and all(cell.count(".") > 2 for cell in arrays[0].sample)
    has_rival = len(numeric) > 1 or any(c.kind is Kind.NUMBER for c in numeric)
    if arrays[0].kind is Kind.LIST and has_rival and not is_vector:
        doubt = f"{listed(arrays)} may be the tensor, or stand beside it"
        raise _Doubt(doubt, arrays, series or numeric)
    return arrays


def _numbered_columns(series: list[Column], elements: list[Column], file: File) -> list[Column]:
    in_series = {*series}
    if beside := [c for c in elements if c.kind in NUMBERS and c not in in_series]:
        # People, unlike programs, count from 1, as in x1, x2, speed.
        if len(series) < 8 and not str(series[0].heading).endswith("0"):
            doubt = f"{listed(beside)} may or may not belong with the numbered ones"
            raise _Doubt(doubt, series, elements)
        file.notes.append(f"the tensor is the numbered columns, without {listed(beside)}")
    return series


def _all_numbers(elements: list[Column], first: Column, file: File) -> list[Column]:
    if not any(c.kind in NUMBERS for c in elements):
        raise CopyError("no column holds numbers but ids and labels; choose one with --value")
    if ends := _doubtful_ends(elements, file):
        rest = [c for c in elements if c not in ends]
        raise _Doubt(f"{listed(ends)} may hold labels, ids or blanks, not elements", rest, elements)
    if len(elements) > 1 and elements[-1].heading == "value" and first.heading == "id":
        doubt = "column 'value' may be the whole tensor, as save writes it"
        raise _Doubt(doubt, elements[-1:], elements)
    if len(elements) > 1 and (whole := [c for c in elements if c.kind is Kind.INTEGER]):
        file.notes.append(
            f"the tensor takes in the whole numbers of {listed(whole)}; "
            "if one is a label or an id, choose the others with --value"
        )
    return elements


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


def _doubtful_ends(elements: list[Column], file: File) -> list[Column]:
    """The columns at either end that look like labels or ids, or are empty."""
    rows = len(elements[0].sample)
    # In a few rows, 2.0 is no surprise among fractions.
    whole = {c for c in elements if c.kind is Kind.INTEGER or (rows > 3 and c.is_whole)}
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


def _value_option(columns: list[Column], chosen: list[Column]) -> str:
    runs = [list(run) for is_in, run in itertools.groupby(columns, {*chosen}.__contains__) if is_in]
    ends = (dict.fromkeys(reference(columns, c) for c in (run[0], run[-1])) for run in runs)
    return "--value " + shlex.quote(",".join(map(":".join, ends)))
