"""What the frameworks share: a column's declared type, and values on their way in and out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from tensor_client._formats import DTYPE_NAMES, Array, as_array, from_text, to_text

ANY_LENGTH = -1
ShapeLike = int | Sequence[int | None] | None


@dataclass(frozen=True)
class ColumnType:
    """None leaves the dtype or the shape open. `str` gives the type in SQL."""

    dtype: str | None = None
    shape: tuple[int, ...] | None = None

    @classmethod
    def of(cls, dtype: Any = None, shape: ShapeLike = None) -> "ColumnType":
        """Checks what a user gave, since it goes into SQL. A length of None is any length."""
        if dtype is not None:
            dtype = dtype.lower() if isinstance(dtype, str) else np.dtype(dtype).name
            if dtype not in DTYPE_NAMES:
                raise ValueError(f"unknown tensor dtype {dtype!r}; use {', '.join(DTYPE_NAMES)}")
        given = () if shape is None else shape if isinstance(shape, Sequence) else (shape,)
        lengths = tuple(ANY_LENGTH if length is None else index(length) for length in given)
        if min(lengths, default=0) < ANY_LENGTH:
            raise ValueError(f"invalid tensor shape {shape}; -1 is any length")
        return cls(dtype, lengths or None)

    @classmethod
    def parse(cls, modifier: str) -> "ColumnType":
        """From a type modifier as the server prints it, such as `(float32,-1,3)`."""
        words = re.findall(r"-?\w+", modifier)
        dtype = words.pop(0) if words and words[0] in DTYPE_NAMES else None
        return cls.of(dtype, [int(word) for word in words])

    def __str__(self) -> str:
        words = [*([self.dtype] if self.dtype else []), *map(str, self.shape or ())]
        return f"tensor({', '.join(words)})" if words else "tensor"

    @property
    def is_float(self) -> bool:
        return "float" in (self.dtype or "")

    def parameter(self, value: Any) -> str | None:
        """A value as text that any driver can send.

        A list has no dtype of its own. Beside a float column it takes the column's, so that it
        equals the row that was stored from it, and does not widen a result to float64.
        """
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, list | tuple) and self.is_float:
            return self.converted(value)
        return to_text(value)

    def converted(self, value: Any) -> str:
        """Text that the server reads in the column's dtype, and refuses if that loses a digit."""
        array = as_array(value)
        if array.dtype.kind not in "biuf":
            return to_text(array)
        shape = ",".join(map(str, array.shape))
        return f"{self.dtype}({shape}):{json.dumps(array.tolist())}"


def result(value: str | Array | None) -> Array | None:
    """A driver gives text, or an array if our adapter is registered on its connection."""
    return from_text(value) if isinstance(value, str) else value


def is_same(a: Any, b: Any) -> bool:
    """Whether storing one in place of the other would change nothing."""
    if not isinstance(a, np.ndarray) or not isinstance(b, np.ndarray):
        return a is b
    return (a.dtype, a.shape) == (b.dtype, b.shape) and a.tobytes() == b.tobytes()
