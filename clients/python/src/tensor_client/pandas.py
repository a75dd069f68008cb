"""Frames with arrays in a column, to and from columns of type tensor."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Engine, NullPool, create_engine, event

from tensor_client._catalog import FIND_TYPE
from tensor_client._columns import result
from tensor_client._formats import DTYPE_NAMES, to_text
from tensor_client.sqlalchemy import Tensor

__all__ = ["read_sql", "to_sql"]


def _tensor_dtype(cell: Any) -> str | None:
    """None for anything but an array or a list of numbers."""
    if not isinstance(cell, list | tuple) and not (np.ndim(cell) or isinstance(cell, np.ndarray)):
        return None
    with contextlib.suppress(ValueError):
        name = np.asarray(cell).dtype.name
        if name in DTYPE_NAMES:
            return name
    return None


def _column_type(name: object, cells: "pd.Series[Any]") -> Tensor | None:
    if cells.dtype.kind != "O":
        return None
    cells = cells.dropna()
    dtypes = [_tensor_dtype(cell) for cell in cells]
    if not any(dtypes):
        return None
    if None in dtypes:
        row = dtypes.index(None)
        raise TypeError(
            f"column {name!r} holds arrays of numbers, but its row {cells.index[row]} holds "
            f"{cells.iloc[row]!r:.60}; make that an array or None"
        )
    return Tensor(dtypes[0] if len(set(dtypes)) == 1 else None)


def to_sql(frame: pd.DataFrame, name: str, con: Any, **options: Any) -> Any:
    """`frame.to_sql`, which makes a tensor column of each column of arrays or lists of numbers.

    The column declares the dtype that its arrays share. Its entry in `dtype` overrides that.
    """
    given = options.pop("dtype", None) or {}
    if not isinstance(given, Mapping):
        given = dict.fromkeys(frame.columns, given)
    found = {key: _column_type(key, cells) for key, cells in frame.items() if key not in given}
    types = {key: column for key, column in found.items() if column is not None} | dict(given)
    return frame.to_sql(name, con, dtype=types, **options)


@contextlib.contextmanager
def _connected(con: Connection | Engine | str) -> Iterator[Connection]:
    if isinstance(con, Connection):
        yield con
    else:
        engine = con if isinstance(con, Engine) else create_engine(con, poolclass=NullPool)
        with engine.begin() as connection:
            yield connection


def _as_parameter(value: Any) -> Any:
    return to_text(value) if isinstance(value, np.ndarray) else value


def _frames(sql: Any, con: Any, params: Any, options: dict[str, Any]) -> Iterator[pd.DataFrame]:
    """pandas keeps the result's types to itself, so they are read from the cursor as it runs."""
    description: list[Any] = []

    def note_description(connection: Connection, cursor: Any, *rest: object) -> None:
        description[:] = cursor.description or []

    with _connected(con) as connection:
        event.listen(connection, "after_cursor_execute", note_description)
        try:
            found = pd.read_sql(sql, connection, params=params, **options)
        finally:
            event.remove(connection, "after_cursor_execute", note_description)
        oids = [row.oid for row in connection.exec_driver_sql(FIND_TYPE)]
        index = options.get("index_col") or []
        index = [index] if isinstance(index, str) else index
        types = [oid for name, oid, *_ in description if name not in index]

        for frame in [found] if isinstance(found, pd.DataFrame) else found:
            for position in (i for i, oid in enumerate(types) if oid in oids):
                arrays = np.full(len(frame), None)
                for row, cell in enumerate(frame.iloc[:, position]):
                    arrays[row] = result(cell) if isinstance(cell, str | np.ndarray) else None
                frame.isetitem(position, arrays)
            yield frame


def read_sql(sql: Any, con: Any, *, params: Any = None, **options: Any) -> Any:
    """`pandas.read_sql`, in which tensors come back as arrays, and arrays may be parameters."""
    if isinstance(params, Mapping):
        params = {name: _as_parameter(value) for name, value in params.items()}
    elif params is not None:
        params = tuple(map(_as_parameter, params))
    frames = _frames(sql, con, params, options)
    return frames if options.get("chunksize") else [*frames][0]
