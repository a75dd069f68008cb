"""NumPy's subscripts in SQL."""

from collections.abc import Callable
from typing import Any

import numpy as np


def subscript_sql(tensor: Any, key: Any, is_expression: Callable[[Any], bool]) -> list[Any]:
    """`tensor[key]`, as pieces of SQL text with the framework's expressions between them.

    Integers are written out, so that a query matches an index on the same expression.
    """

    def bound(value: Any, absent: str | None = None) -> Any:
        if is_expression(value):
            return value
        if value is None and absent is not None:
            return absent
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise TypeError(
                f"a tensor's subscript is an integer, a slice or an expression, not {value!r}; "
                "see the SQL functions take, compress and expand_dims"
            )
        return str(int(value))

    pieces = [tensor]
    stepped = []
    kept_axes = 0
    for part in key if isinstance(key, tuple) else (key,):
        if not isinstance(part, slice):
            pieces += ["[", bound(part), "]"]
            continue
        if part.step is None:
            # Alembic may put this in a text(), which takes the end of [:2] for a parameter.
            pieces += ["[", bound(part.start, "0"), ":", bound(part.stop, ""), "]"]
        else:
            pieces += ["[:]"]
            stepped.append((kept_axes, part))
        kept_axes += 1

    # SQL's brackets take no step.
    for axis, part in stepped:
        ends = [bound(part.start, "NULL"), ", ", bound(part.stop, "NULL")]
        pieces = ["slice(", *pieces, f", {axis}, ", *ends, ", ", bound(part.step), ")"]
    return pieces
