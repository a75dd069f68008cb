"""Rows of float32 in each peer's binary format, made by NumPy so that loading is quick."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensor_client import to_binary

Array = NDArray[Any]

FLOAT4_OID = 700
COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
COPY_TRAILER = b"\xff\xff"


def _bytes_by_row(values: Array) -> Array:
    return np.ascontiguousarray(values).reshape(len(values), -1).view(np.uint8)


def _prefixed(prefix: bytes, values: Array) -> Array:
    repeated = np.broadcast_to(np.frombuffer(prefix, np.uint8), (len(values), len(prefix)))
    return np.hstack([repeated, _bytes_by_row(values)])


def _tensor(rows: Array) -> Array:
    header = to_binary(rows[0].astype("<f4"))[: 4 * rows.ndim]
    return _prefixed(header, rows.astype("<f4"))


def _vector(rows: Array) -> Array:
    return _prefixed(struct.pack(">hxx", rows.shape[1]), rows.astype(">f4"))


def _real_array(rows: Array) -> Array:
    items = np.empty(rows.shape, [("length", ">i4"), ("value", ">f4")])
    items["length"], items["value"] = 4, rows
    return _prefixed(struct.pack(">5i", 1, 0, FLOAT4_OID, rows.shape[1], 1), items)


def _bytea(rows: Array) -> Array:
    return _bytes_by_row(rows.astype("<f4"))


# By SQL type. Each gives one row of bytes for each row of numbers.
ENCODERS: dict[str, Callable[[Array], Array]] = {
    "tensor": _tensor,
    "vector": _vector,
    "real[]": _real_array,
    "bytea": _bytea,
}


def copy_rows(sql_type: str, rows: Array, first_id: int) -> bytes:
    """Binary COPY data, without header or trailer, for columns (id int, v sql_type)."""
    ids = np.arange(first_id, first_id + len(rows)).astype(">i4")
    values = ENCODERS[sql_type](rows)
    fields = [
        _prefixed(struct.pack(">hi", 2, 4), ids),
        _prefixed(struct.pack(">i", values.shape[1]), values),
    ]
    return np.hstack(fields).tobytes()


def parse_copy_of_bytea(data: bytes, width: int) -> Array:
    """The matrix in a whole binary COPY of one column of raw float32."""
    row = np.dtype([("fields", ">i2"), ("length", ">i4"), ("values", "<f4", width)])
    body = memoryview(data)[len(COPY_HEADER) : -len(COPY_TRAILER)]
    return np.ascontiguousarray(np.frombuffer(body, row)["values"])
