"""Makes a mapped object's arrays read-only once they are stored.

The ORM sees assignments, and would lose a change inside an array. NumPy has too many ways to make
one for a subclass to report them all, but it refuses every one of them on a read-only array.
"""

from typing import Any

import numpy as np
from sqlalchemy import Column, event
from sqlalchemy.orm import InstanceState, Mapper

from tensor_client.sqlalchemy.types import item_type


def _read_only(value: Any) -> Any:
    """A copy, since whoever assigned the array may go on using it."""
    if type(value) is list and any(isinstance(item, np.ndarray | list) for item in value):
        return [*map(_read_only, value)]
    if isinstance(value, np.ndarray) and value.flags.writeable:
        value = value.copy()
        value.flags.writeable = False
    return value


@event.listens_for(Mapper, "mapper_configured")
def _protect_arrays(mapper: Mapper[Any], cls: type) -> None:
    keys = [
        attribute.key
        for attribute in mapper.column_attrs
        if isinstance(attribute.expression, Column) and item_type(attribute.expression.type)
    ]
    if not keys:
        return

    def after_reading(state: InstanceState[Any], context: Any, read: Any = None) -> None:
        for key in keys:
            if key in state.dict and (read is None or key in read):
                state.dict[key] = _read_only(state.dict[key])

    def after_writing(mapper: Mapper[Any], connection: Any, state: InstanceState[Any]) -> None:
        after_reading(state, None)

    for name in ("load", "refresh"):
        event.listen(mapper, name, after_reading, raw=True)
    for name in ("after_insert", "after_update"):
        event.listen(mapper, name, after_writing, raw=True)
