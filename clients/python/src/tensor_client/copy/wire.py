"""Batches as the rows of a binary COPY, whose fields are the value and then the labels."""

import itertools
import struct
from collections.abc import Iterator, Sequence

import numpy as np

from tensor_client._formats import Buffer, plan_reading, plan_writing
from tensor_client.copy.rows import Batch, CopyError, rows_in_a_batch

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"
MAX_TENSOR_BYTES = 512 << 20

_LENGTH = struct.Struct(">i")
_NULL = _LENGTH.pack(-1)
# A row starts with its count of fields and the value's length. The tensor's header follows.
_VALUE_START = 6
_RANK_AT = _VALUE_START + 2


def _name_field(name: str | None) -> bytes:
    return _NULL if name is None else _LENGTH.pack(len(data := name.encode())) + data


def encode(batch: Batch, ids: Sequence[int]) -> Buffer:
    """Rows of (value, id, name). NumPy lays out all but the names, whose lengths vary."""
    values = batch.values
    header, dtype = plan_writing(values.dtype, values.shape[1:])
    size = values[:1].nbytes
    if size > MAX_TENSOR_BYTES:
        raise CopyError(f"a row of shape {values.shape[1:]} is past a tensor's limit of 512 MiB")
    head = struct.pack(">hi", 3, len(header) + size) + header
    rows = np.empty(
        len(values),
        [
            ("head", np.uint8, (len(head),)),
            ("value", dtype, values.shape[1:]),
            ("id_length", ">i4"),
            ("id", ">i8"),
            ("name_length", ">i4"),
        ],
    )
    rows["head"], rows["id_length"], rows["name_length"] = np.frombuffer(head, np.uint8), 8, -1
    rows["id"] = np.arange(ids.start, ids.stop) if isinstance(ids, range) else ids
    # NumPy takes any byte but 0 as true. The server takes only 1.
    rows["value"] = values.view(np.uint8) if dtype.kind == "b" else values
    data = rows.view(np.uint8).data
    if batch.names is None or all(name is None for name in batch.names):
        return data
    step = rows.itemsize
    return b"".join(
        part
        for i, name in enumerate(batch.names)
        for part in (data[i * step : (i + 1) * step - len(_NULL)], _name_field(name))
    )


def _label_fields(row: bytes, start: int) -> Iterator[bytes | None]:
    while start < len(row):
        (length,) = _LENGTH.unpack_from(row, start)
        start += _LENGTH.size + max(length, 0)
        yield None if length < 0 else row[start - length : start]


def _decode_alike(rows: list[bytes], labels: Sequence[str]) -> Batch:
    data_start = _VALUE_START + 4 + 4 * rows[0][_RANK_AT]
    shape, stored, native, size = plan_reading(rows[0][_VALUE_START:data_start])
    end = _VALUE_START + size
    data = b"".join([row[data_start:end] for row in rows])
    batch = Batch(np.frombuffer(data, stored).astype(native, copy=False).reshape(len(rows), *shape))
    columns = zip(*(_label_fields(row, end) for row in rows), strict=True) if labels else ()
    for label, fields in zip(labels, columns, strict=True):
        if label == "id":
            batch.ids = [field and struct.unpack(">q", field)[0] for field in fields]
        else:
            batch.names = [None if field is None else field.decode() for field in fields]
    return batch


def decode(messages: Iterator[bytes], labels: Sequence[str]) -> Iterator[Batch]:
    """The server sends a message for each row. The first one starts with the header."""
    rows: list[bytes] = []
    # What the rows of the batch start with, up to the end of the tensor's header.
    head, room, count = b"?", 0, 0
    for row in itertools.chain([next(messages)[len(HEADER) :]], messages):
        if not row.startswith(head) or len(rows) == room:
            if rows:
                count += len(rows)
                yield _decode_alike(rows, labels)
            rows = []
            if row == TRAILER:
                continue
            if row[2:_VALUE_START] == _NULL:
                raise CopyError(
                    f"row {count + 1} has a NULL tensor; leave such rows out with WHERE"
                )
            head = row[: _VALUE_START + 4 + 4 * row[_RANK_AT]]
            room = rows_in_a_batch(len(row))
        rows.append(row)
