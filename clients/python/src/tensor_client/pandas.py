"""Frames with arrays in a column, to and from columns of type tensor."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Engine, NullPool, create_engine, event

from tensor_client._catalog import FIND_TYPE
from tensor_client._columns import map_tensors, result, split_array
from tensor_client._formats import DTYPE_NAMES, to_text
from tensor_client.sqlalchemy import Tensor
from tensor_client.sqlalchemy.types import item_type

__all__ = ["read_sql", "to_sql"]

# So few of SQLAlchemy's rows are gone again before the garbage collector would walk them.
_ROWS_AT_ONCE = 200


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


class _Reading:
    """One call of `pandas.read_sql`, whose tensors go round pandas.

    pandas would unpack an array of rank 0, and its Arrow backend would turn an array into text.
    So the tensors are taken out of the rows as it fetches them, and put into the frame afterwards.
    """

    def __init__(self, sql: Any, connection: Connection, options: dict[str, Any]) -> None:
        self.sql, self.connection, self.options = sql, connection, options
        found = connection.exec_driver_sql(FIND_TYPE).first()
        self.oid: int = found.oid if found else 0
        self.array_oid: int = found.typarray if found else 0
        index = options.get("index_col") or []
        self.index = [index] if isinstance(index, str) else index
        # The arrays of the rows fetched last, by the position of their column in the frame.
        self.taken: dict[int, list[Any]] = {}

    def frames(self) -> Iterator[pd.DataFrame]:
        connection = self.connection
        with contextlib.ExitStack() as stack:
            listener = ("before_cursor_execute", self._choose_format)
            event.listen(connection, *listener)
            stack.callback(event.remove, connection, *listener)
            # No event is given the result of a plain string's query.
            for name in ("execute", "exec_driver_sql"):
                setattr(connection, name, partial(self._execute, getattr(connection, name)))
                stack.callback(delattr, connection, name)
            found = pd.read_sql(self.sql, connection, **self.options)
        for frame in [found] if isinstance(found, pd.DataFrame) else found:
            for position, arrays in self.taken.items():
                frame.isetitem(position, np.fromiter(arrays, object, len(arrays)))
            yield frame

    def _choose_format(
        self, _: Connection, cursor: Any, query: str, parameters: Any, context: Any, many: bool
    ) -> None:
        # pandas also asks the catalog whether `sql` names a table, and if so writes the query.
        statement = context.invoked_statement
        has_tensors = any(item_type(c.type) for c in getattr(statement, "selected_columns", ()))
        is_wanted = statement is None or statement is self.sql or has_tensors
        if is_wanted and self.oid and self.connection.dialect.driver == "psycopg":
            from tensor_client._binary_results import prefer_binary

            prefer_binary(cursor, query, parameters, self.oid, self.index)

    def _execute(self, execute: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        rows = execute(*arguments, **options)
        if rows.returns_rows:
            take, fetchmany = partial(self._take_tensors, rows.cursor.description), rows.fetchmany
            rows.fetchmany = lambda size=None: take([fetchmany(size)])
            rows.fetchall = lambda: take(iter(partial(fetchmany, _ROWS_AT_ONCE), []))
        return rows

    def _take_tensors(self, description: Sequence[Any], parts: Iterable[list[Any]]) -> list[Any]:
        by_oid = {self.oid: result, self.array_oid: lambda v: map_tensors(result, split_array(v))}
        in_frame = [i for i, (name, *_) in enumerate(description) if name not in self.index]
        readers = {i: by_oid[description[i][1]] for i in in_frame if description[i][1] in by_oid}
        self.taken = {in_frame.index(i): [] for i in readers}
        if not readers:
            return [*chain.from_iterable(parts)]

        rest: list[Any] = []
        for rows in filter(None, parts):
            columns = [*zip(*rows, strict=True)]
            for (i, read), arrays in zip(readers.items(), self.taken.values(), strict=True):
                arrays += map(read, columns[i])
                columns[i] = (None,) * len(rows)
            rest += zip(*columns, strict=True)
        return rest


def _frames(sql: Any, con: Any, options: dict[str, Any]) -> Iterator[pd.DataFrame]:
    with _connected(con) as connection:
        yield from _Reading(sql, connection, options).frames()


def read_sql(sql: Any, con: Any, *, params: Any = None, **options: Any) -> Any:
    """`pandas.read_sql`, in which tensors come back as arrays, and arrays may be parameters."""
    if isinstance(params, Mapping):
        params = {name: _as_parameter(value) for name, value in params.items()}
    elif params is not None:
        params = tuple(map(_as_parameter, params))
    frames = _frames(sql, con, options | {"params": params})
    return frames if options.get("chunksize") else [*frames][0]
