"""The SQL types of a delimited file's other columns. Arrow's casts say what each can be."""

import re
from collections.abc import Sequence

import pyarrow as pa

# In order of preference. Any column can be text.
_CASTS = {
    "bigint": pa.int64(),
    "double precision": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
}
TYPES = [*_CASTS, "tensor"]
NUMERIC = ("bigint", "double precision")
# Codes, which a number would not give back: 007, 0x1F, +4930123.
_CODE = re.compile(r"-?0[\dxX].*|\+\d+")
_LONG_INTEGER = re.compile(r"-?\d{16,}")
_NUMBER = r"\s*-?\d+(\.\d*)?([eE][-+]?\d{1,2})?\s*"
_VECTOR = re.compile(rf"\[{_NUMBER}(,{_NUMBER})*\]")


def fits(sql_type: str, cells: Sequence[str]) -> bool:
    if sql_type == "tensor":
        return all(map(_VECTOR.fullmatch, cells))
    if sql_type in NUMERIC and any(map(_CODE.fullmatch, cells)):
        return False
    if sql_type == "double precision" and any(map(_LONG_INTEGER.fullmatch, cells)):
        return False
    try:
        pa.array(cells, pa.string()).cast(_CASTS[sql_type])
    except pa.ArrowInvalid:
        return False
    return True
