"""What the frameworks share: a column's declared type, and values on their way in and out."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from tensor_client._formats import DTYPE_NAMES, Array, as_array, from_text, to_text

ANY_LENGTH = -1
ShapeLike = int | Sequence[int | None] | None
_JSON_WORDS = {"{": "[", "}": "]", "NULL": "null"}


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

    def for_cast(self, value: Any) -> Any:
        """A value that a framework will cast to this type, which drops fractions without a word."""
        is_value = isinstance(value, np.ndarray | np.generic | list | tuple | float)
        may_lose = self.dtype and not self.is_float
        if is_value and may_lose and as_array(value).dtype.name != self.dtype:
            return self.converted(value)
        return value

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


def split_array(value: Any) -> Any:
    """A `tensor[]` as nested lists of each tensor's text, if the driver has left it as one text.

    A tensor's text has no quotes, backslashes or braces, so little separates this from JSON.
    """
    if not isinstance(value, str):
        return value

    def as_json(token: re.Match[str]) -> str:
        word = token[0]
        return _JSON_WORDS.get(word) or (word if word[0] == '"' else f'"{word}"')

    # Bounds come first if they do not start at 1.
    return json.loads(re.sub(r'"[^"]*"|[{}]|[^{},]+', as_json, value[value.index("{") :]))


def map_tensors(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies a function to each tensor in nested lists of them."""
    if isinstance(value, list):
        return [map_tensors(function, item) for item in value]
    return function(value)


def is_same(a: Any, b: Any) -> bool:
    """Whether storing one in place of the other would change nothing.

    What can be written to may have been, so it is not even the same as itself.
    """
    if isinstance(a, list) and isinstance(b, list):
        return a is not b and len(a) == len(b) and all(map(is_same, a, b))
    if not isinstance(a, np.ndarray) or not isinstance(b, np.ndarray):
        return a is b
    if np.may_share_memory(a, b) and (a.flags.writeable or b.flags.writeable):
        return False
    return (a.dtype, a.shape) == (b.dtype, b.shape) and a.tobytes() == b.tobytes()
