"""Has one of SQLAlchemy's psycopg cursors fetch in binary, where that changes no other value.

Printing and parsing floats takes most of the time of a query for tensors. But psycopg asks for one
format for all columns, and gives raw bytes for a type that it has no binary loader for.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import psycopg
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.rows import tuple_row
from psycopg.types.string import TextBinaryLoader
from sqlalchemy.exc import OperationalError

from tensor_client._formats import Buffer
from tensor_client.psycopg import BinaryLoader

# psycopg gives the same value for these in both formats, and for arrays of them.
_SAME_IN_BINARY = (
    *("bool", "int2", "int4", "int8", "oid", "float4", "float8", "numeric"),
    *("text", "varchar", "bpchar", "name", "bytea", "uuid", "json", "jsonb"),
    *("date", "time", "timetz", "timestamp", "timestamptz", "interval"),
)
_FIND_ENUMS = "SELECT oid FROM pg_catalog.pg_type WHERE typtype = 'e' AND oid = ANY (%s::oid[])"


class _ShortFloatLoader(Loader):
    """A `real` by its shortest digits, as in text: 0.1 rather than 0.10000000149."""

    format = Format.BINARY

    def load(self, data: Buffer) -> float:
        return float(str(np.float32(*struct.unpack("!f", data))))


def _result_columns(connection: psycopg.Connection[Any], query: str, parameters: Any) -> list[Any]:
    """Declaring a cursor runs nothing. It fails for anything but a single query that only reads."""
    try:
        with connection.transaction(), connection.cursor("tensor_client_columns") as cursor:
            return cursor.execute(query, parameters).description or []
    except psycopg.OperationalError as error:
        # Such as a cancel. Any other error is for the statement itself to report.
        raise OperationalError(query, parameters, error) from error
    except psycopg.Error:
        return []


def prefer_binary(
    cursor: Any, query: str, parameters: Any, tensor_oid: int, index: Sequence[str]
) -> None:
    """Call this just before the cursor executes the query. A tensor in `index` stays text."""
    if isinstance(cursor, psycopg.ClientCursor):
        return
    connection = cursor.connection
    columns = _result_columns(connection, query, parameters)
    tensors = {column.name for column in columns if column.type_code == tensor_oid}
    if not tensors or tensors.intersection(index):
        return

    def has_standard_loader(oid: int) -> bool:
        standard = psycopg.adapters.get_loader(oid, Format.TEXT)
        return cursor.adapters.get_loader(oid, Format.TEXT) is standard

    known = [psycopg.adapters.types[name] for name in _SAME_IN_BINARY]
    others = {column.type_code for column in columns} - {tensor_oid}
    others -= {
        oid for info in known if has_standard_loader(info.oid) for oid in (info.oid, info.array_oid)
    }
    if others:
        with psycopg.Cursor(connection, row_factory=tuple_row) as catalog:
            enums = {oid for (oid,) in catalog.execute(_FIND_ENUMS, [[*others]])}
        if enums != others or not all(map(has_standard_loader, enums)):
            return
        for oid in enums:
            cursor.adapters.register_loader(oid, TextBinaryLoader)
    cursor.adapters.register_loader("float4", _ShortFloatLoader)
    cursor.adapters.register_loader(tensor_oid, BinaryLoader)
    cursor.format = Format.BINARY
