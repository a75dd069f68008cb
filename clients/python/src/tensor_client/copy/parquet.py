"""Parquet, through pyarrow: a column of lists or Arrow's tensors, or one for each element."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tensor_client._formats import Array
from tensor_client.copy.arrays import widened
from tensor_client.copy.arrow_types import arrow_type, as_text, is_list, sql_type
from tensor_client.copy.cells import Kind, kind_of, read_arrays
from tensor_client.copy.columns import Column
from tensor_client.copy.roles import Roles, choose_roles
from tensor_client.copy.rows import (
    BATCH_BYTES,
    Batch,
    CopyError,
    Field,
    File,
    Role,
    Row,
    batched,
    rows_in_a_batch,
)

ROW_GROUP_BYTES = 16 * BATCH_BYTES
SAMPLE_ROWS = 20


def _kind(kind: Any) -> Kind:
    if isinstance(kind, pa.FixedShapeTensorType) or is_list(kind):
        return Kind.OTHER if _kind(kind.value_type) in (Kind.TEXT, Kind.OTHER) else Kind.ARRAY
    if pa.types.is_dictionary(kind):
        return _kind(kind.value_type)
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return Kind.INTEGER
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Kind.NUMBER
    return Kind.TEXT if sql_type(kind) == "text" and kind != pa.null() else Kind.OTHER


class _Uneven(Exception):
    """Lists at one depth differ in length."""


def _dense(cells: Any, column: object, file: File) -> Array:
    """A column's cells along the first axis of one array."""
    kind = cells.type
    is_tensor = isinstance(kind, pa.FixedShapeTensorType)
    if (is_tensor or is_list(kind)) and cells.null_count:
        raise CopyError(f"column {column} has a null in place of an array")
    if is_tensor:
        # The shape is that of the stored data, and axis i of the value is its axis permutation[i].
        stored = _dense(cells.storage.flatten(), column, file).reshape(len(cells), *kind.shape)
        return stored.transpose(
            0, *(1 + axis for axis in kind.permutation or range(stored.ndim - 1))
        )
    if is_list(kind):
        lengths = set(cells.value_lengths().to_pylist())
        if len(lengths) > 1:
            raise _Uneven
        items = _dense(cells.flatten(), column, file)
        return items.reshape(len(cells), max(lengths, default=0), *items.shape[1:])
    if _kind(kind) not in (Kind.INTEGER, Kind.NUMBER):
        raise CopyError(f"column {column} holds {kind}, not numbers")
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.float64())
    if cells.null_count:
        if file.missing is None:
            raise CopyError(
                f"column {column} has a null; say what stands for one, as in --missing nan"
            )
        cells = cells.fill_null(pa.scalar(file.missing).cast(cells.type))
    return np.asarray(cells.to_numpy(zero_copy_only=False))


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


def _range_index(source: Any) -> tuple[str, range] | None:
    """pandas keeps such an index in the metadata, which is stale if rows were since removed."""
    for index in (source.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["kind"] == "range":
            ids = range(index["start"], index["stop"], index["step"])
            name = "" if index["name"] is None else str(index["name"])
            if len(ids) == source.metadata.num_rows and name not in source.schema_arrow.names:
                return name, ids
    return None


def _columns(source: Any, index: tuple[str, range] | None) -> list[Column]:
    schema = source.schema_arrow
    if len({*schema.names}) < len(schema):
        raise CopyError("two columns have the same name")
    stored_index = (schema.pandas_metadata or {}).get("index_columns", [])
    flat = [field.name for field in schema if _kind(field.type) not in (Kind.ARRAY, Kind.OTHER)]
    first = next(source.iter_batches(SAMPLE_ROWS, columns=flat), None) if flat else None
    columns = []
    for i, field in enumerate(schema):
        cells = first.column(field.name).to_pylist() if first and field.name in flat else []
        sample = ["" if cell is None else str(cell).strip() for cell in cells]
        kind = _kind(field.type)
        if kind is Kind.TEXT and kind_of(sample) in (Kind.ARRAY, Kind.LIST):
            # An array as text yields to a column of real arrays.
            kind = Kind.LIST
        role: Role = "id" if field.name in stored_index else None
        columns.append(Column(i, field.name, kind, sample, role))
    if index:
        name, ids = index
        role = "position" if not name and ids == range(len(ids)) else "id"
        columns.append(Column(len(columns), name, Kind.INTEGER, (), role))
    return columns


def _other_cells(cells: Any, column: Column, field: Field, file: File) -> list[str | None]:
    if isinstance(cells.type, pa.FixedShapeTensorType):
        rows = (cells[i : i + 1] for i in range(len(cells)))
        items = [None if row.null_count else _dense(row, column, file)[0] for row in rows]
        return [as_text(item, "tensor") for item in items]
    return [as_text(item, field.sql_type) for item in cells.to_pylist()]


def _batches(
    table: Any, first: int, roles: Roles, fields: list[Field], file: File
) -> Iterator[Batch]:
    """`first` is the number in the file of the table's first row."""
    pairs = zip(roles.others, fields, strict=True)
    others = [_other_cells(table.column(c.heading), c, field, file) for c, field in pairs]
    places = [f"row {first + i}" for i in range(len(table))]
    rows = [roles.checked(cells, where) for where, *cells in zip(places, *others, strict=True)]
    columns = [(table.column(column.heading), column) for column in roles.values]
    (lists, column), *more = columns

    if roles.has_arrays and column.kind is Kind.LIST:
        texts = (text or "" for text in lists.to_pylist())
        arrays = read_arrays(zip(texts, rows, places, strict=True), column, file)
        yield from batched(arrays, fields)
        return
    with contextlib.suppress(_Uneven):
        parts = [_dense(*column, file) for column in columns]
        values = parts[0] if roles.is_whole else _side_by_side(parts, file)
        yield Batch(values, dict(zip(fields, zip(*rows, strict=True), strict=True)))
        return
    try:
        if more:
            raise _Uneven
        uneven = [_dense(lists[i : i + 1], column, file)[0] for i in range(len(lists))]
    except _Uneven:
        raise CopyError(f"column {column} has an array whose rows differ in length") from None
    yield from batched(map(Row, uneven, rows), fields)


def _open(file: File) -> Any:
    return pq.ParquetFile(file.path, buffer_size=BATCH_BYTES, pre_buffer=False)


def _tables(source: Any, names: list[str] | None = None) -> Iterator[Any]:
    groups = map(source.metadata.row_group, range(source.num_row_groups))
    row_bytes = sum(group.total_byte_size for group in groups) // max(source.metadata.num_rows, 1)
    yield from source.iter_batches(rows_in_a_batch(row_bytes), columns=names)


def read(file: File) -> Iterator[Batch]:
    with _open(file) as source:
        schema, index = source.schema_arrow, _range_index(source)
        roles = choose_roles(_columns(source, index), file)
        types = [*map(sql_type, schema.types), "bigint"]
        fields = roles.typed(lambda column: types[column.position])
        used = {str(c.heading): c for c in roles.values + roles.others if c.position < len(schema)}
        count = 0
        for table in _tables(source, list(used)):
            if index:
                ids = pa.array(index[1][count : count + len(table)], pa.int64())
                table = pa.record_batch([*table.columns, ids], [*table.schema.names, index[0]])
            for batch in _batches(table, count + 1, roles, fields, file):
                batch.total = source.metadata.num_rows
                yield batch
            count += len(table)


def _as_tensors(values: Array) -> Any:
    shape = values.shape[1:]
    items = pa.array(values.reshape(-1))
    storage = pa.FixedSizeListArray.from_arrays(items, math.prod(shape))
    return pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(items.type, shape), storage)


def _as_lists(values: Array) -> Any:
    cells = pa.array(values.reshape(-1))
    for axis in reversed(range(1, values.ndim)):
        offsets = np.arange(math.prod(values.shape[:axis]) + 1) * values.shape[axis]
        cells = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), cells)
    return cells


def _write_tables(file: File, tables: Iterator[Any]) -> None:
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


def _table(batch: Batch, is_fixed: bool) -> Any:
    others = {}
    for field, cells in batch.cells.items():
        try:
            others[field.heading] = pa.array(cells, arrow_type(field.sql_type))
        except (TypeError, ValueError) as error:
            raise CopyError(f"column {field.heading!r}: {error}; cast it to text") from None
    values = widened(batch.values)
    # Arrow has no tensor of rank 0, and Parquet cannot store an empty one.
    is_fixed = is_fixed and values.ndim > 1 and values.size > 0
    return pa.table(others | {"value": _as_tensors(values) if is_fixed else _as_lists(values)})


def write(file: File, batches: Iterable[Batch]) -> None:
    """Arrow's tensors. If a second shape turns up, the file is rewritten with nested lists."""
    runs = itertools.groupby(batches, lambda batch: batch.values.shape[1:])
    _, alike = next(runs, (None, ()))
    _write_tables(file, (_table(batch, is_fixed=True) for batch in alike))
    rest = (_table(batch, is_fixed=False) for _, run in runs for batch in run)
    if (second := next(rest, None)) is None:
        return

    def relisted(table: Any) -> Any:
        lists = _as_lists(_dense(table.column("value"), "value", file))
        return pa.table([*table.columns[:-1], lists], table.schema.names)

    with _open(File(file.path.rename(file.path.with_name(f"{file.path.name}.fixed")))) as source:
        _write_tables(file, itertools.chain(map(relisted, _tables(source)), [second], rest))
