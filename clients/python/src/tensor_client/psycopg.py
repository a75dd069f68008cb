"""Adapters for psycopg 3: arrays are sent as tensors, and tensors come back as arrays."""

from collections.abc import Coroutine
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike
from psycopg import AsyncConnection, AsyncCursor, Connection, Cursor
from psycopg.abc import AdaptContext
from psycopg.adapt import Dumper, Loader
from psycopg.pq import Format
from psycopg.rows import tuple_row
from psycopg.types import TypeInfo

from tensor_client._catalog import FIND_TYPE, NOT_INSTALLED
from tensor_client._formats import Array, Buffer, from_binary, from_text, to_binary, to_text

__all__ = ["register"]


class _TextDumper(Dumper):
    def dump(self, obj: ArrayLike) -> bytes:
        return to_text(obj).encode()


class _BinaryDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: ArrayLike) -> bytes:
        return to_binary(obj)


class _TextLoader(Loader):
    def load(self, data: Buffer) -> Array:
        return from_text(str(data, "ascii"))


class BinaryLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> Array:
        return from_binary(data)


def _adapt(connection: AdaptContext, found: tuple[Any, ...] | None) -> None:
    if found is None:
        raise LookupError(NOT_INSTALLED)
    _, oid, array_oid = found
    TypeInfo("tensor", oid, array_oid).register(connection)
    # The OID differs between databases. A plain %s uses the dumper that is registered last.
    for dumper in (_TextDumper, _BinaryDumper):
        connection.adapters.register_dumper(
            np.ndarray, type(dumper.__name__, (dumper,), {"oid": oid})
        )
    for loader in (_TextLoader, BinaryLoader):
        connection.adapters.register_loader(oid, loader)


async def _register_async(connection: AsyncConnection[Any]) -> None:
    async with connection.transaction(), AsyncCursor(connection, row_factory=tuple_row) as cursor:
        await cursor.execute(FIND_TYPE)
        _adapt(connection, await cursor.fetchone())


@overload
def register(connection: Connection[Any]) -> None: ...
@overload
def register(connection: AsyncConnection[Any]) -> Coroutine[Any, Any, None]: ...
def register(
    connection: Connection[Any] | AsyncConnection[Any],
) -> Coroutine[Any, Any, None] | None:
    """Adapt arrays in the cursors that the connection makes from now on. Await it if that is async.

    It leaves no transaction open, so it can be a pool's `configure` callback.
    """
    if isinstance(connection, AsyncConnection):
        return _register_async(connection)
    with connection.transaction(), Cursor(connection, row_factory=tuple_row) as cursor:
        _adapt(connection, cursor.execute(FIND_TYPE).fetchone())
    return None
