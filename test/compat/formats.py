"""docs/formats.md, written out in Python with no help from the extension."""

import itertools
import json
import math
import re
import struct
from collections.abc import Iterator, Sequence

import numpy as np

from harness import ROOT
from oracle import codec
from oracle.dtypes import DTYPES, FLOAT64, finfo, is_float

KINDS = ["sum", "nansum", "weighted", "min", "max", "nanmin", "nanmax", "moments", "nanmoments"]
MASK = 2**64 - 1


def stored(array: np.ndarray) -> bytes:
    """Without the length word."""
    binary = codec.encode(array)
    header = 4 + 4 * array.ndim
    return binary[:header] + bytes(4 * (array.ndim % 2)) + binary[header:]


def layouts() -> list[list[int]]:
    """The radices of each, read from the page's own table."""
    page = (ROOT / "docs/formats.md").read_text()
    table = page[page.index("| rank | longest lengths") : page.index("| 7 to 16 |")]
    listed = [cell.split(",") for cell in re.findall(r"`(.+?)`", table)]
    listed += [["-"] * rank for rank in range(7, 17)]
    return [[1 if longest == "-" else int(longest) + 2 for longest in axes] for axes in listed]


def typmod(dtype: np.dtype | None, shape: Sequence[int]) -> int:
    declared = 0 if dtype is None else (DTYPES.index(dtype) + 1) * 2**26
    if not shape:
        return declared
    first = 1
    digits = [length + 1 for length in shape]
    for radices in layouts():
        if len(radices) == len(digits) and np.less(digits, radices).all():
            return declared + first + int(np.ravel_multi_index(digits, radices))
        first += math.prod(radices)
    raise ValueError(f"no layout fits {shape}")


def hashed_pieces(array: np.ndarray) -> list[bytes]:
    """What goes through PostgreSQL's hash function, in turn."""
    values = array.astype(FLOAT64).ravel() + 0.0
    values.view(np.uint64)[np.isnan(values)] = 0x7FF8000000000000
    runs = [values[start : start + 256].tobytes() for start in range(0, values.size, 256)]
    return [struct.pack(f"<{array.ndim}i", *array.shape), *runs]


def state(kind: str, rows: np.ndarray, weight: float) -> bytes:
    """For rows, each of that weight, whose statistics are exact in float64."""
    exact = not is_float(rows.dtype) and kind not in ("weighted", "moments", "nanmoments")
    held = np.dtype(np.int64) if exact else FLOAT64
    if exact and kind.endswith("sum"):
        totals = rows.astype(object).sum(0)
        planes = [(totals & MASK).astype(np.uint64), (totals >> 64).astype(np.int64)]
    else:
        held = rows.dtype if exact and rows.dtype == np.uint64 else held
        planes = [plane.astype(held) for plane in _planes(kind, rows.astype(held), weight)]
    shape = rows.shape[1:]
    header = struct.pack(
        "<BBHqdii16i",
        *(1, KINDS.index(kind), 1 << DTYPES.index(rows.dtype), len(rows)),
        *(weight * len(rows) if kind == "weighted" else 0, DTYPES.index(held), len(shape)),
        *(*shape, *[0] * (16 - len(shape))),
    )
    return header + b"".join(plane.tobytes() for plane in planes)


def _planes(kind: str, rows: np.ndarray, weight: float) -> list[np.ndarray]:
    present = ~np.isnan(rows)
    if kind.endswith("moments"):
        first = np.take_along_axis(rows, present.argmax(0)[None], 0)[0]
        mean = np.nanmean(rows, 0)
        moments = [first, mean - first, np.nansum((rows - mean) ** 2, 0)]
        return moments if kind == "moments" else [*moments, present.sum(0)]
    if kind == "weighted":
        return [(rows * weight).sum(0)]
    return [getattr(np, kind)(rows, 0)] + [(~present).sum(0)] * (kind == "nansum")


def model(kind: str, tensors: dict[str, np.ndarray]) -> bytes:
    """The binary form, with the tensors in the order given."""
    names = {"float64": "F64", "int64": "I64", "int32": "I32", "bool": "BOOL", "uint8": "U8"}
    header: dict[str, object] = {
        "__metadata__": {"format": "tensor_model", "version": "1", "kind": kind}
    }
    data = b""
    for name, array in tensors.items():
        span = [len(data), len(data) + array.nbytes]
        header[name] = {
            "dtype": names[array.dtype.name],
            "shape": array.shape,
            "data_offsets": span,
        }
        data += array.tobytes()
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def texts(*items: str) -> np.ndarray:
    return np.frombuffer("".join(f"{item}\0" for item in items).encode(), np.uint8)


def draws(seed: int) -> Iterator[int]:
    for position in itertools.count(1):
        z = (seed + position * 0x9E3779B97F4A7C15) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        yield z ^ z >> 31


def uniform(seed: int, dtype: np.dtype) -> Iterator[float]:
    precision = finfo(dtype).nmant + 1
    return ((draw >> 64 - precision) / 2**precision for draw in draws(seed))


def normal(seed: int) -> Iterator[float]:
    values = uniform(seed, FLOAT64)
    while True:
        x, y = 2 * next(values) - 1, 2 * next(values) - 1
        s = x * x + y * y
        if 0 < s < 1:
            scale = math.sqrt(-2 * ln(s) / s)
            yield from (x * scale, y * scale)


def ln(s: float) -> float:
    m, e = math.frexp(s)
    if m < math.sqrt(0.5):
        m, e = 2 * m, e - 1
    r = (m - 1) / (m + 1)
    series = 0.0
    for k in range(21, 0, -2):
        series = series * (r * r) + 1 / k
    return 2 * r * series + e * math.log(2)
