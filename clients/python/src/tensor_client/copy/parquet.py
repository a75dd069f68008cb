"""Parquet, through pyarrow: a column of lists or Arrow's tensors, or one for each element."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tensor_client._formats import Array
from tensor_client.copy import numbers
from tensor_client.copy.arrays import widened
from tensor_client.copy.columns import Column, Kind, Roles, choose_roles
from tensor_client.copy.rows import (
    BATCH_BYTES,
    Batch,
    CopyError,
    File,
    Row,
    batched,
    rows_in_a_batch,
)

ROW_GROUP_BYTES = 16 * BATCH_BYTES


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _kind(kind: Any) -> Kind:
    if isinstance(kind, pa.FixedShapeTensorType):
        return Kind.ARRAY
    if _is_list(kind):
        return Kind.OTHER if _kind(kind.value_type) in (Kind.TEXT, Kind.OTHER) else Kind.ARRAY
    if pa.types.is_dictionary(kind):
        return _kind(kind.value_type)
    if pa.types.is_integer(kind):
        return Kind.INTEGER
    if pa.types.is_floating(kind) or pa.types.is_boolean(kind) or pa.types.is_decimal(kind):
        return Kind.NUMBER
    return Kind.TEXT if kind in (pa.string(), pa.large_string()) else Kind.OTHER


class _Uneven(Exception):
    """Lists at one depth differ in length."""


def _dense(cells: Any, column: Column, file: File) -> Array:
    """A column's cells along the first axis of one array."""
    if isinstance(cells.type, pa.FixedShapeTensorType) and len(cells) and not cells.null_count:
        return np.asarray(cells.to_numpy_ndarray())
    shape = [len(cells)]
    while pa.types.is_nested(getattr(cells.type, "storage_type", cells.type)):
        if cells.null_count:
            raise CopyError(f"column {column} has a null in place of an array")
        cells = getattr(cells, "storage", cells)
        lengths = set(cells.value_lengths().to_pylist())
        if len(lengths) > 1:
            raise _Uneven
        shape.append(max(lengths, default=0))
        cells = cells.flatten()
    if _kind(cells.type) not in (Kind.INTEGER, Kind.NUMBER):
        raise CopyError(f"column {column} holds {cells.type}, not numbers")
    if pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.float64())
    if cells.null_count:
        if file.missing is None:
            raise CopyError(
                f"column {column} has a null; say what stands for one, as in --missing nan"
            )
        cells = cells.fill_null(pa.scalar(file.missing).cast(cells.type))
    return np.asarray(cells.to_numpy(zero_copy_only=False)).reshape(shape)


def _side_by_side(parts: list[Array], file: File) -> Array:
    values = np.stack(parts, axis=1)
    for i, part in enumerate(parts):
        may_round = part.dtype.kind in "iu" and values.dtype.kind == "f"
        if (
            may_round
            and "float" not in (file.dtype or "")
            and values[:, i].tolist() != part.tolist()
        ):
            raise CopyError("integers beside floats would be rounded; say --dtype float64 to do so")
    return values


def _batches(table: Any, roles: Roles, file: File, total: int) -> Iterator[Batch]:
    def cells(column: Column | None) -> list[Any]:
        return table.column(column.heading).to_pylist() if column else [None] * len(table)

    names = [None if name is None else str(name) for name in cells(roles.name)]
    ids = [None if n is None else numbers.row_id(n, f"column {roles.id}") for n in cells(roles.id)]
    columns = [(table.column(column.heading), column) for column in roles.values]
    with contextlib.suppress(_Uneven):
        parts = [_dense(*column, file) for column in columns]
        yield Batch(parts[0] if roles.is_whole else _side_by_side(parts, file), names, ids, total)
        return
    (lists, column), *others = columns
    try:
        if others:
            raise _Uneven
        values = [_dense(lists[i : i + 1], column, file)[0] for i in range(len(lists))]
    except _Uneven:
        raise CopyError(f"column {column} has an array whose rows differ in length") from None
    yield from batched(map(Row, values, names, ids))


def read(file: File) -> Iterator[Batch]:
    with pq.ParquetFile(file.path, buffer_size=BATCH_BYTES, pre_buffer=False) as source:
        fields = enumerate(source.schema_arrow)
        roles = choose_roles([Column(i, f.name, _kind(f.type)) for i, f in fields], file)
        used = [column.heading for column in (roles.id, roles.name, *roles.values) if column]
        total = source.metadata.num_rows
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        row_bytes = sum(group.total_byte_size for group in groups) // max(total, 1)
        for table in source.iter_batches(rows_in_a_batch(row_bytes), columns=used):
            yield from _batches(table, roles, file, total)


def _table(batch: Batch) -> Any:
    """Plain nested lists, which every reader of Parquet knows."""
    shape = batch.values.shape
    cells = pa.array(widened(batch.values).reshape(-1))
    for axis in reversed(range(1, len(shape))):
        offsets = np.arange(math.prod(shape[:axis]) + 1) * shape[axis]
        cells = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), cells)
    labels = {"id": (batch.ids, pa.int64()), "name": (batch.names, pa.string())}
    present = {key: pa.array(*label) for key, label in labels.items() if label[0] is not None}
    return pa.table(present | {"value": cells})


def write(file: File, batches: Iterable[Batch]) -> None:
    tables = map(_table, batches)
    first = next(tables, None)
    group = [pa.table({"value": pa.array([], pa.list_(pa.float64()))}) if first is None else first]
    size = 0
    with pq.ParquetWriter(file.path, group[0].schema) as writer:
        for table in tables:
            if table.schema != writer.schema:
                raise CopyError(
                    "the rows differ in dtype or rank, and a Parquet column has one of each; "
                    "convert the rows in the query, or save them as npz"
                )
            if size > ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
            group.append(table)
            size += table.nbytes
        writer.write_table(pa.concat_tables(group))
