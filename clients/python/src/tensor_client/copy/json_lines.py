"""JSON Lines: an array on each line, or an object that holds one."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tensor_client.copy import numbers
from tensor_client.copy.columns import Column, Kind, choose_roles
from tensor_client.copy.numbers import BadCell, NumberReader
from tensor_client.copy.rows import Batch, CopyError, File, Row, batched

SAMPLE_LINES = 20


class _Number(str):
    """A number's own digits, so that nothing is rounded before the dtype is known."""


def _objects(file: File) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)
    for line, text in file.lines():
        if not text.strip():
            continue
        try:
            item = decoder.decode(text)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "Too deep")
            raise CopyError(
                f"line {line} is not JSON ({cause}); JSON Lines has one whole value on each line"
            ) from None
        yield line, item if isinstance(item, dict) else {"value": item}


def _kind(item: Any) -> Kind:
    if isinstance(item, list):
        while isinstance(item, list) and item:
            item = item[0]
        is_text = isinstance(item, str) and not numbers.is_plain(item)
        return Kind.OTHER if is_text or isinstance(item, dict) else Kind.ARRAY
    if isinstance(item, _Number | bool):
        return Kind.INTEGER if numbers.is_integer(str(item)) else Kind.NUMBER
    return Kind.TEXT if isinstance(item, str) else Kind.OTHER


def _rows(file: File) -> Iterator[Row]:
    kinds: dict[str, Kind] = {}
    for _, fields in itertools.islice(_objects(file), SAMPLE_LINES):
        for key, item in fields.items():
            # The first value that says something decides.
            if kinds.get(key, Kind.OTHER) is Kind.OTHER:
                is_quoted_id = key == "id" and re.fullmatch(r"0|[1-9]\d{0,17}", str(item))
                kinds[key] = Kind.INTEGER if is_quoted_id else _kind(item)
    if not kinds:
        return
    roles = choose_roles([Column(i, *pair) for i, pair in enumerate(kinds.items())], file)
    keys = [str(column.heading) for column in roles.values]
    reader = NumberReader(file)

    for line, fields in _objects(file):
        items = [fields.get(key) for key in keys]
        if roles.is_whole and items[0] is None:
            raise CopyError(f"line {line} has no value for {keys[0]!r}")
        if not roles.is_whole and (extra := fields.keys() - kinds.keys()):
            raise CopyError(f"line {line} has a field {min(extra)!r}, which earlier lines lack")
        try:
            value = reader.nested(items[0] if roles.is_whole else items)
        except BadCell as error:
            raise CopyError(f"line {line}: {error}") from None
        name, number = (
            fields.get(str(column.heading)) if column else None for column in (roles.name, roles.id)
        )
        yield Row(
            value,
            None if name is None else str(name),
            None if number is None else numbers.row_id(number, f"line {line}"),
        )


def read(file: File) -> Iterator[Batch]:
    return batched(_rows(file))


def _finite(item: Any) -> Any:
    """JSON has no NaN or infinities, so they are strings, as in the server's JSON."""
    if isinstance(item, list):
        return [*map(_finite, item)]
    return item if math.isfinite(item) else json.dumps(item)


def write(file: File, batches: Iterable[Batch]) -> None:
    with file.open_text("w") as text:
        for batch in batches:
            values = _finite(numbers.printable(batch.values))
            fields = {"id": batch.ids, "name": batch.names, "value": values}
            present = {key: items for key, items in fields.items() if items is not None}
            for items in zip(*present.values(), strict=True):
                row = dict(zip(present, items, strict=True))
                print(json.dumps(row, ensure_ascii=False), file=text)
