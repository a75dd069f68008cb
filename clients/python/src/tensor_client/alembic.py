"""Two hooks for Alembic's autogenerate. Pass both to `context.configure` in env.py."""

from typing import Any, Literal

from alembic.autogenerate.api import AutogenContext
from sqlalchemy import ARRAY

from tensor_client.sqlalchemy import Tensor

__all__ = ["compare_type", "render_item"]


def render_item(kind: str, item: Any, context: AutogenContext) -> str | Literal[False]:
    """Writes a tensor column's type into a migration, with the import that it needs."""
    if kind != "type" or not isinstance(item, Tensor):
        return False
    context.imports.add("from tensor_client.sqlalchemy import Tensor")
    return repr(item)


def compare_type(
    context: Any, found_column: Any, wanted_column: Any, found: Any, wanted: Any
) -> bool | None:
    """Whether the dtype or the shape has changed. Alembic's own test misses a change of rank."""
    if isinstance(found, ARRAY) and isinstance(wanted, ARRAY):
        found, wanted = found.item_type, wanted.item_type
    if not isinstance(found, Tensor) or not isinstance(wanted, Tensor):
        return None
    return (found.dtype, found.shape) != (wanted.dtype, wanted.shape)
