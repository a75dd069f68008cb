"""A codec for asyncpg: a tensor parameter takes an array, and tensors come back as arrays."""

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from tensor_client._catalog import FIND_TYPE, NOT_INSTALLED
from tensor_client._converting import checked
from tensor_client._formats import from_binary, to_binary

if TYPE_CHECKING:
    from asyncpg import Connection

__all__ = ["register"]


def _encode(value: ArrayLike) -> bytes:
    """In a list, asyncpg takes an array for one more dimension, but leaves bytes whole.

    SQLAlchemy's column type sends text, whether or not this codec is set.
    """
    if isinstance(value, str):
        return to_binary(checked(value))
    return value if isinstance(value, bytes) else to_binary(value)


async def register(connection: "Connection") -> None:
    """Set the codec on this connection. It can be a pool's `init` callback."""
    schema = await connection.fetchval(FIND_TYPE)
    if schema is None:
        raise LookupError(NOT_INSTALLED)
    await connection.set_type_codec(
        "tensor", schema=schema, encoder=_encode, decoder=from_binary, format="binary"
    )
