"""The array that a model holds, and its text in forms and migrations."""

import json
from typing import Any

import numpy as np

from tensor_client._formats import Array

# JSON alone reads back as these.
_PLAIN_DTYPES = ("bool", "int64", "float64")


class FieldArray(np.ndarray[Any, Any]):
    """An array that Django can test for emptiness.

    The admin and the constraints do so with `value == ""`, `value in (None, [], ...)` and
    `not value`, without asking the field. A plain array raises an error for each of those.
    What is computed from this one, such as a comparison's mask, is a plain array again.
    """

    def __eq__(self, other: object) -> Any:
        is_blank = other is None or (isinstance(other, str | list | tuple | dict) and not other)
        return np.False_ if is_blank else np.asarray(self) == other

    def __bool__(self) -> bool:
        return bool(self.item()) if self.size == 1 else self.size > 0

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array if array is self else np.asarray(array)[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def held(value: Any) -> Any:
    """An array as a model holds it, in the same memory. Anything else stays as it is."""
    return value.view(FieldArray) if type(value) is np.ndarray else value


def shown(array: Array, column_dtype: str | None = None) -> str:
    """JSON, after the dtype and the shape if they would be lost without that."""
    body = json.dumps(array.tolist())
    if array.size == 0:
        return f"{array.dtype.name}({','.join(map(str, array.shape))}):{body}"
    is_implied = column_dtype or array.dtype.name in _PLAIN_DTYPES
    return body if is_implied else f"{array.dtype.name}:{body}"
