"""Batches as the rows of a COPY, whose fields are the value and then the other columns."""

import itertools
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tensor_client._formats import Array, Buffer, plan_reading, plan_writing, to_text
from tensor_client.copy.rows import BATCH_BYTES, BATCH_ROWS, Batch, CopyError, Field

Decoders = Mapping[Field, Callable[[bytes], Any]]
Texts = Sequence[str | None]

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"
MAX_TENSOR_BYTES = 512 << 20

_LENGTH = struct.Struct(">i")
_NULL = _LENGTH.pack(-1)
# A row starts with its count of fields and the value's length. The tensor's header follows.
_VALUE_START = 6
_RANK_AT = _VALUE_START + 2
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def _text_field(text: str | None) -> bytes:
    return _NULL if text is None else _LENGTH.pack(len(data := text.encode())) + data


def _check_size(values: Array) -> None:
    if values[:1].nbytes > MAX_TENSOR_BYTES:
        raise CopyError(f"a row of shape {values.shape[1:]} is past a tensor's limit of 512 MiB")


def encode_binary(values: Array, ids: Sequence[int] | None, texts: Sequence[Texts]) -> Buffer:
    """Rows of a value, perhaps a bigint, and texts. NumPy lays out all but the texts."""
    _check_size(values)
    header, dtype = plan_writing(values.dtype, values.shape[1:])
    count = 1 + (ids is not None) + len(texts)
    head = struct.pack(">hi", count, len(header) + values[:1].nbytes) + header
    layout: list[Any] = [("head", np.uint8, (len(head),)), ("value", dtype, values.shape[1:])]
    rows = np.empty(len(values), layout + [("id_length", ">i4"), ("id", ">i8")] * (ids is not None))
    rows["head"] = np.frombuffer(head, np.uint8)
    # NumPy takes any byte but 0 as true. The server takes only 1.
    rows["value"] = values.view(np.uint8) if dtype.kind == "b" else values
    if ids is not None:
        rows["id_length"] = 8
        rows["id"] = np.arange(ids.start, ids.stop) if isinstance(ids, range) else ids
    data, step = rows.view(np.uint8).data, rows.itemsize
    if not texts:
        return data
    parts: list[Buffer] = []
    for i, row in enumerate(zip(*texts, strict=True)):
        parts.append(data[i * step : (i + 1) * step])
        parts.extend(map(_text_field, row))
    return b"".join(parts)


def encode_text(values: Array, ids: Sequence[int] | None, texts: Sequence[Texts]) -> Buffer:
    """The same rows for columns of any types, which the server reads from their text."""
    _check_size(values)
    columns = [[to_text(values[i, ...]) for i in range(len(values))]]
    columns += [] if ids is None else [[*map(str, ids)]]
    columns += [["\\N" if t is None else t.translate(_ESCAPES) for t in cells] for cells in texts]
    return "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True)).encode()


def _other_fields(row: bytes, start: int) -> Iterator[bytes | None]:
    while start < len(row):
        (length,) = _LENGTH.unpack_from(row, start)
        start += _LENGTH.size + max(length, 0)
        yield None if length < 0 else row[start - length : start]


def _decode_alike(rows: list[bytes], decoders: Decoders) -> Batch:
    data_start = _VALUE_START + 4 + 4 * rows[0][_RANK_AT]
    shape, stored, native, size = plan_reading(rows[0][_VALUE_START:data_start])
    end = _VALUE_START + size
    data = b"".join([row[data_start:end] for row in rows])
    batch = Batch(np.frombuffer(data, stored).astype(native, copy=False).reshape(len(rows), *shape))
    columns = zip(*(_other_fields(row, end) for row in rows), strict=True) if decoders else ()
    for (field, read), cells in zip(decoders.items(), columns, strict=True):
        batch.cells[field] = [None if cell is None else read(cell) for cell in cells]
    return batch


def decode(messages: Iterator[bytes], decoders: Decoders) -> Iterator[Batch]:
    """The server sends a message for each row. The first one starts with the header."""
    rows: list[bytes] = []
    # What the rows of the batch start with, up to the end of the tensor's header.
    head, size, count = b"?", 0, 0
    for row in itertools.chain([next(messages)[len(HEADER) :]], messages):
        if not row.startswith(head) or size >= BATCH_BYTES or len(rows) == BATCH_ROWS:
            if rows:
                count += len(rows)
                yield _decode_alike(rows, decoders)
            rows, size = [], 0
            if row == TRAILER:
                continue
            if row[2:_VALUE_START] == _NULL:
                raise CopyError(
                    f"row {count + 1} has a NULL tensor; leave such rows out with WHERE"
                )
            head = row[: _VALUE_START + 4 + 4 * row[_RANK_AT]]
        rows.append(row)
        size += len(row)
