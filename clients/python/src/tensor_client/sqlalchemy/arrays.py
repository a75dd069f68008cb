"""`ARRAY(Tensor)`, which is also the type of `func.array_agg(column)`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sqlalchemy import ARRAY, Dialect
from sqlalchemy.dialects import postgresql

from tensor_client._columns import ColumnType, is_same, split_array
from tensor_client._overriding import Method, override
from tensor_client.sqlalchemy.types import Tensor


def _holds_tensors(array_type: ARRAY[Any]) -> bool:
    return isinstance(array_type.item_type, Tensor)


def _is_dimension(value: Any) -> bool:
    """A list of numbers is one tensor. A list of arrays is a dimension of the SQL array."""
    return isinstance(value, list | tuple) and any(
        item is None or isinstance(item, np.ndarray | str) or _is_dimension(item) for item in value
    )


@override(postgresql.ARRAY, when=_holds_tensors)
def bind_processor(self: Any, original: Method, dialect: Dialect) -> Callable[[Any], Any]:
    declared = ColumnType(self.item_type.dtype, self.item_type.shape)

    def as_texts(value: Any, depth: int = 0) -> Any:
        is_list = depth < self.dimensions if self.dimensions else not depth or _is_dimension(value)
        if is_list and value is not None:
            return [as_texts(item, depth + 1) for item in value]
        return declared.parameter(declared.for_cast(value))

    return as_texts


@override(postgresql.ARRAY, when=_holds_tensors)
def result_processor(self: Any, original: Method, *arguments: Any) -> Callable[[Any], Any]:
    process = original(*arguments)
    return lambda value: process(split_array(value))


@override(ARRAY, when=_holds_tensors)
@override(postgresql.ARRAY, when=_holds_tensors)
def compare_values(self: Any, original: Method, x: Any, y: Any) -> bool:
    return is_same(x, y)
