"""JSON Lines: an array on each line, or an object that holds one."""

import contextlib
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tensor_client._formats import Array
from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind, kind_of, read_arrays
from tensor_client.copy.columns import Column
from tensor_client.copy.numbers import NumberReader
from tensor_client.copy.roles import Roles, choose_roles
from tensor_client.copy.rows import BadCell, Batch, CopyError, File, Row, batched

SAMPLE_ITEMS = 20
_SQL_TYPES = {bool: "boolean", int: "bigint", float: "double precision", str: "text"}


def _objects(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in file.lines():
        if not text.strip():
            continue
        try:
            item = json.loads(text, parse_constant=_Constant)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "Too deep")
            raise CopyError(
                f"line {line} is not JSON ({cause}); JSON Lines has one whole value on each line"
            ) from None
        yield line, item if isinstance(item, dict) else {"value": item}


class _Constant(float):
    """NaN or Infinity as a word, unlike the infinity that 1e999 turns into."""


def _type_of(item: Any) -> str:
    if type(item) is int and abs(item) >= 2**53:
        return "long" if -(2**63) <= item < 2**63 else "numeric"
    if isinstance(item, list) and item and {*map(type, item)} <= {int, float}:
        return "tensor"
    return _SQL_TYPES.get(float if isinstance(item, float) else type(item), "jsonb")


def _common_type(types: set[str]) -> str:
    """A "long" is a bigint that a float would round."""
    if types and types <= {"bigint", "long"}:
        return "bigint"
    if len(types) == 1:
        return min(types)
    if types and types <= {"bigint", "long", "double precision", "numeric"}:
        return "numeric" if types & {"long", "numeric"} else "double precision"
    return "jsonb" if types & {"jsonb", "tensor"} else "text"


def _kind(key: str, items: list[Any]) -> Kind:
    if not items:
        return Kind.OTHER
    if all(isinstance(item, list) for item in items):
        while items and isinstance(items[0], list):
            items = [inner for item in items if isinstance(item, list) for inner in item[:1]]
        is_text = any(isinstance(item, str) and not numbers.is_plain(item) for item in items)
        return Kind.OTHER if is_text or any(isinstance(i, dict) for i in items) else Kind.ARRAY
    if isinstance(items[0], list | dict):
        return (
            Kind.ARRAY
            if _kind(key, items[:1] * isinstance(items[0], list)) is Kind.ARRAY
            else Kind.OTHER
        )
    kind = kind_of([_text(item, "") or "" for item in items])
    # Quotes make a number text, but for an id, or a number that JSON lacks.
    is_id = key == "id" and all(
        str(item).isdecimal() and str(int(item)) == str(item) for item in items
    )
    is_quoted = all(isinstance(i, str) and i not in ("NaN", "Infinity", "-Infinity") for i in items)
    return Kind.TEXT if is_quoted and not is_id and kind not in (Kind.ARRAY, Kind.LIST) else kind


def _text(item: Any, sql_type: str) -> str | None:
    if item is None or (isinstance(item, str) and sql_type != "jsonb"):
        return item
    # json.dumps would escape a NUL, and the server's error for that names no line of the file.
    text = json.dumps(item, ensure_ascii=False)
    return "\0" if "\\u0000" in text.replace("\\\\", "") else text


def _columns(file: File) -> dict[Column, str]:
    """Any line may bring a new field, so the whole file is read for them and their types."""
    samples: dict[str, list[Any]] = defaultdict(list)
    types: dict[str, set[str]] = defaultdict(set)
    for _, fields in _objects(file):
        for key, item in fields.items():
            sample = samples[key]
            if item is not None:
                types[key].add(_type_of(item))
                if len(sample) < SAMPLE_ITEMS:
                    sample.append(item[:1] if isinstance(item, list) else item)
    return {
        Column(i, key, _kind(key, items), [*map(str, items)]): _common_type(types[key])
        for i, (key, items) in enumerate(samples.items())
    }


def _array(items: Any, reader: NumberReader) -> Array:
    """A number, or lists of them to any depth. NumPy reads the common case in one call."""
    with contextlib.suppress(ValueError):
        array = np.array(items)
        is_plain = array.dtype.kind in "bif" and reader.dtype.kind == "f"
        if is_plain and np.abs(array := array.astype(np.float64)).max(initial=0) < 2**53:
            return array
    cells = np.array(items, object)
    if any(isinstance(cell, list | dict) for cell in cells.flat):
        raise BadCell(0, "the array has rows of different lengths, or items that are no numbers")
    if any(type(cell) is float and math.isinf(cell) for cell in cells.flat):
        raise BadCell(0, "a number does not fit float64")
    texts = [cell if isinstance(cell, str) else json.dumps(cell) for cell in cells.flat]
    return reader.vector(texts).reshape(cells.shape)


def _rows(file: File, roles: Roles, types: list[str]) -> Iterator[Row]:
    keys = [str(column.heading) for column in roles.values]

    def parts() -> Iterator[tuple[Any, list[str | None], str]]:
        for line, fields in _objects(file):
            items = [fields.get(key) for key in keys]
            if roles.is_whole and items[0] is None:
                raise CopyError(f"line {line} has no value for {keys[0]!r}")
            others = (fields.get(str(column.heading)) for column in roles.others)
            cells = roles.checked([*map(_text, others, types)], where := f"line {line}")
            yield items[0] if roles.is_whole else items, cells, where

    reader = NumberReader(file)
    for is_text, run in itertools.groupby(parts(), lambda part: isinstance(part[0], str)):
        if is_text and roles.has_arrays:
            yield from read_arrays(run, roles.values[0], file)
            continue
        for items, cells, where in run:
            try:
                yield Row(_array(items, reader), cells)
            except BadCell as error:
                column = roles.values[0 if roles.is_whole else error.position]
                raise CopyError(f"{where}, column {column}: {error}") from None


def read(file: File) -> Iterator[Batch]:
    if columns := _columns(file):
        roles = choose_roles(list(columns), file)
        fields = roles.typed(columns.__getitem__)
        yield from batched(_rows(file, roles, [field.sql_type for field in fields]), fields)


def _finite(item: Any) -> Any:
    """JSON has no NaN or infinities, so they are strings, as in the server's JSON."""
    if isinstance(item, list):
        return [*map(_finite, item)]
    return item if math.isfinite(item) else json.dumps(item)


def write(file: File, batches: Iterable[Batch]) -> None:
    """The other cells come as JSON. A json column's own text may have line breaks in it."""
    with file.open_text("w") as text:
        for batch in batches:
            keys = [json.dumps(f.heading, ensure_ascii=False) for f in batch.cells] + ['"value"']
            values = map(json.dumps, _finite(numbers.printable(batch.values)))
            for items in zip(*batch.cells.values(), values, strict=True):
                pairs = (f"{key}: {item or 'null'}" for key, item in zip(keys, items, strict=True))
                print("{" + ", ".join(pairs).replace("\n", " ").replace("\r", " ") + "}", file=text)
