"""Conversions that refuse to lose anything, for values that the server will not get to check."""

import json
from typing import Any

import numpy as np

from tensor_client._formats import Array, as_array, from_text, numpy_dtype, to_binary


def checked(value: Any) -> Array:
    """An array that a tensor can hold, from one or from text that a person may have typed."""
    with np.errstate(over="ignore"):
        array = from_text(value) if isinstance(value, str) else as_array(value)
    to_binary(array)
    if isinstance(value, str) and ":" in value and ":base64:" not in value:
        # from_text trusts the items to suit the dtype, as the server's do.
        assigned(np.array(json.loads(value.partition(":")[2])), array.dtype.name)
    return array


def assigned(array: Array, dtype: str) -> Array:
    """Converts as assignment to a column does: it may round a float, and loses nothing else."""
    with np.errstate(all="ignore"):
        converted = array.astype(numpy_dtype(dtype), copy=False)
        if "float" in dtype:
            is_lost = np.isinf(converted) & np.isfinite(array)
        else:
            is_lost = converted != array
    if is_lost.any():
        raise ValueError(f"{dtype} cannot hold {array[is_lost][0]}")
    return converted
