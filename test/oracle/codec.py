"""NumPy arrays to and from the binary form of a tensor."""

import struct

import numpy as np
import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.pq import Format
from psycopg.types import TypeInfo

from oracle.dtypes import DTYPES

VERSION = 1
CODES = {dtype: code for code, dtype in enumerate(DTYPES)}


def encode(array: np.ndarray) -> bytes:
    header = struct.pack(
        f"<3Bx{array.ndim}i", VERSION, CODES[array.dtype], array.ndim, *array.shape
    )
    return header + array.tobytes()


def decode(data: bytes) -> np.ndarray:
    version, code, rank, zero = data[:4]
    if (version, zero) != (VERSION, 0):
        raise ValueError(f"bad header {data[:4].hex()}")
    shape = struct.unpack_from(f"<{rank}i", data, 4)
    return np.frombuffer(data[4 + 4 * rank :], DTYPES[code]).reshape(shape)


def register(connection: psycopg.Connection) -> None:
    """Send arrays as tensors; results fetched with `binary=True` come back as arrays."""
    info = TypeInfo.fetch(connection, "tensor")
    if info is None:
        raise LookupError("the database has no type tensor")
    info.register(connection)
    type_oid = info.oid

    class TensorDumper(Dumper):
        format = Format.BINARY
        oid = type_oid

        def dump(self, obj: np.ndarray) -> bytes:
            return encode(obj)

    class TensorLoader(Loader):
        format = Format.BINARY

        def load(self, data: Buffer) -> np.ndarray:
            return decode(bytes(data))

    connection.adapters.register_dumper(np.ndarray, TensorDumper)
    connection.adapters.register_loader(type_oid, TensorLoader)
