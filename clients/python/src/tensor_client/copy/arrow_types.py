"""Arrow's types as SQL's and back, for the columns beside the tensor."""

import datetime
import json
import math
import re
from typing import Any

import pyarrow as pa

from tensor_client._formats import to_text

# The SQL types that Parquet has too. Any other is saved as text.
_ARROW = {
    "boolean": pa.bool_(),
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float32(),
    "double precision": pa.float64(),
    "text": pa.string(),
    "bytea": pa.binary(),
    "date": pa.date32(),
    "time without time zone": pa.time64("us"),
    "timestamp without time zone": pa.timestamp("us"),
    "timestamp with time zone": pa.timestamp("us", "UTC"),
    "interval": pa.duration("us"),
}
# By the name of an Arrow type, without its parameters.
_SQL = {re.split(r"\W", str(kind))[0]: name for name, kind in _ARROW.items()} | {
    **dict.fromkeys(["int8", "uint8"], "smallint"),
    **dict.fromkeys(["large_string", "string_view", "null"], "text"),
    **dict.fromkeys(["large_binary", "binary_view", "fixed_size_binary"], "bytea"),
    "uint16": "integer",
    "uint32": "bigint",
    "uint64": "numeric(20,0)",
    "halffloat": "real",
    "date64": "date",
    "time32": "time without time zone",
}


def is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def sql_type(kind: Any) -> str:
    if pa.types.is_dictionary(kind):
        return sql_type(kind.value_type)
    if isinstance(kind, pa.FixedShapeTensorType):
        return "tensor"
    if isinstance(kind, pa.BaseExtensionType):
        return "uuid" if kind.extension_name == "arrow.uuid" else sql_type(kind.storage_type)
    if is_list(kind) and not pa.types.is_nested(
        getattr(kind.value_type, "storage_type", kind.value_type)
    ):
        return f"{sql_type(kind.value_type)}[]"
    if pa.types.is_decimal(kind):
        return f"numeric({kind.precision},{kind.scale})"
    if pa.types.is_timestamp(kind) and not kind.tz:
        return "timestamp without time zone"
    return _SQL.get(re.split(r"\W", str(kind))[0], "jsonb")


def arrow_type(name: str) -> Any:
    """For a type as format_type prints it. None if Parquet lacks it."""
    if name.endswith("[]"):
        item = arrow_type(name[:-2])
        return item and pa.list_(item)
    if (found := re.fullmatch(r"numeric\((\d+),(\d+)\)", name)) and int(found[2]) <= int(
        found[1]
    ) <= 38:
        return pa.decimal128(int(found[1]), int(found[2]))
    return _ARROW.get(re.sub(r"\(\d+\)", "", name).replace("character varying", "text"))


def _json_item(item: Any) -> Any:
    """jsonb has no NaN or infinities, so they are strings."""
    if isinstance(item, dict):
        return {key: _json_item(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [*map(_json_item, item)]
    is_json = (
        item is None or isinstance(item, int) or (isinstance(item, float) and math.isfinite(item))
    )
    return item if is_json else as_text(item, "")


def as_text(item: Any, name: str) -> str | None:
    """A Python value from Arrow, as the input of the SQL type `name`."""
    if item is None:
        return None
    if name == "tensor":
        return to_text(item)
    if name == "jsonb":
        return json.dumps(_json_item(item), ensure_ascii=False)
    if isinstance(item, list):
        texts = (as_text(inner, "") for inner in item)
        quoted = (
            "NULL" if t is None else '"' + re.sub(r'["\\]', r"\\\g<0>", t) + '"' for t in texts
        )
        return "{" + ",".join(quoted) + "}"
    if isinstance(item, bytes):
        return "\\x" + item.hex()
    if isinstance(item, datetime.timedelta):
        return f"{item.days:+} days +{item.seconds}.{item.microseconds:06} seconds"
    return str(item)
