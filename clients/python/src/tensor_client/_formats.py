"""The binary and text forms of a tensor."""

import base64
import json
import math
import re
import struct
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Buffer = bytes | bytearray | memoryview

_VERSION = 1
_MAX_RANK = 16
# A name's position is its code in the binary form.
DTYPE_NAMES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64"),
)
_PREFIX = re.compile(r"([a-z]+\d*)(?:\(([\d,]*)\))?:(base64:)?")


@lru_cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    if name not in DTYPE_NAMES:
        raise ValueError(f"unknown tensor dtype {name!r}")
    if name != "bfloat16":
        return np.dtype(name)
    try:
        import ml_dtypes
    except ImportError as error:
        raise ImportError(
            "NumPy has no bfloat16: install ml_dtypes, or select astype(t, 'float32')"
        ) from error
    bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return bfloat16


def as_array(value: ArrayLike) -> Array:
    if type(value) is np.ndarray:
        return value
    if np.ma.is_masked(value):
        raise ValueError("a tensor cannot hold masked items; replace them with filled()")
    return np.asarray(value)


# Rows mostly share a dtype and a shape, so each header is worked out once.
@lru_cache(maxsize=1024)
def plan_writing(dtype: np.dtype[Any], shape: tuple[int, ...]) -> tuple[bytes, np.dtype[Any]]:
    """The header, and the dtype in which the data follows it."""
    if dtype.name not in DTYPE_NAMES:
        raise TypeError(f"a tensor cannot hold dtype {dtype}; it takes {', '.join(DTYPE_NAMES)}")
    if len(shape) > _MAX_RANK or max(shape, default=0) >= 2**31:
        raise ValueError(f"shape {shape} is past the limits of a tensor")
    code = DTYPE_NAMES.index(dtype.name)
    header = struct.pack(f"<3Bx{len(shape)}i", _VERSION, code, len(shape), *shape)
    return header, dtype.newbyteorder("<")


@lru_cache(maxsize=1024)
def plan_reading(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any], np.dtype[Any], int]:
    """The shape, the dtype of the data, that of the result, and the size of the whole."""
    if len(header) < 4 or len(header) < 4 + 4 * header[2]:
        raise ValueError("binary tensor is shorter than its header")
    version, code, rank, zero = header[:4]
    shape = struct.unpack_from(f"<{rank}i", header, 4)
    if (version, zero) != (_VERSION, 0) or code >= len(DTYPE_NAMES) or min(shape, default=0) < 0:
        raise ValueError(f"binary tensor has an unknown header, {header.hex()}")
    dtype = numpy_dtype(DTYPE_NAMES[code])
    return shape, dtype.newbyteorder("<"), dtype, len(header) + math.prod(shape) * dtype.itemsize


def to_binary(value: ArrayLike) -> bytes:
    """The binary form of an array in any layout or byte order, or of what `asarray` takes."""
    array = as_array(value)
    header, dtype = plan_writing(array.dtype, array.shape)
    if dtype.kind == "b":
        # NumPy takes any byte but 0 as true, as in Pillow's masks. The server takes only 1.
        return header + array.view(np.uint8).astype(bool).tobytes()
    return header + array.astype(dtype, copy=False).tobytes()


def from_binary(data: Buffer) -> Array:
    """A new writable array, which shares no memory with `data`."""
    start = 4 + 4 * data[2] if len(data) > 2 else 4
    shape, stored, native, size = plan_reading(bytes(data[:start]))
    if len(data) != size:
        raise ValueError(f"binary tensor of shape {shape} has {len(data)} bytes, not {size}")
    return np.ndarray(shape, stored, data, start).astype(native)


def to_text(value: ArrayLike) -> str:
    """A text form that keeps every bit: the dtype and shape, then the data in base64."""
    array = as_array(value)
    data = to_binary(array)[4 + 4 * array.ndim :]
    shape = ",".join(map(str, array.shape))
    return f"{array.dtype.name}({shape}):base64:{base64.b64encode(data).decode()}"


def from_text(text: str) -> Array:
    """Reads what the server prints, which is less than all that it accepts."""
    prefix = _PREFIX.match(text)
    if prefix is None:
        plain = np.array(json.loads(text))
        return plain.astype(np.int64, copy=False) if plain.dtype.kind == "i" else plain

    name, lengths, is_encoded = prefix.groups()
    dtype = numpy_dtype(name)
    body = text[prefix.end() :]
    if is_encoded:
        array = np.frombuffer(base64.b64decode(body), dtype.newbyteorder("<")).astype(dtype)
    else:
        if name == "float32":
            # The one float32 whose shortest digits round to its neighbour by way of a float64.
            body = body.replace("7.038531e-26", "7.0385307e-26")
        array = np.array(json.loads(body), dtype)
    return array if lengths is None else array.reshape([int(n) for n in lengths.split(",") if n])
