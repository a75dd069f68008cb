"""The expressions of golden.tsv, each with the value that docs/formats.md gives it."""

import base64
import functools
import itertools
import json
import struct
from collections.abc import Iterator

import numpy as np

from compat import formats
from harness import Connection
from oracle import codec
from oracle.dtypes import BOOL, DTYPES, FLOAT32, FLOAT64, FLOATS, INT64, is_float

Cases = Iterator[tuple[str, object]]


def literal(array: np.ndarray) -> str:
    values = (array.astype(FLOAT64) if is_float(array.dtype) else array).ravel().tolist()
    body = json.dumps(values if array.ndim else values[0], separators=(",", ":"))
    return f"'{array.dtype.name}({','.join(map(str, array.shape))}):{body}'"


def sample(dtype: np.dtype) -> np.ndarray:
    if is_float(dtype):
        return np.array([[1.5, -0.0, 2**-14], [-np.inf, np.nan, 57344]]).astype(dtype)
    if dtype == BOOL:
        return np.array([True, False, True])
    return np.array([np.iinfo(dtype).min, 1, np.iinfo(dtype).max], dtype)


SAMPLES = [
    *map(sample, DTYPES),
    np.array(2.5),
    np.zeros((2, 0, 3), FLOAT32),
    np.ones((1,) * 15 + (2,), INT64),
]


def values() -> Cases:
    for array in SAMPLES:
        yield f"stored_bytes({literal(array)})", formats.stored(array)
        yield f"tensor_send({literal(array)})", codec.encode(array)


def typmods() -> Cases:
    declared: list[tuple[np.dtype | None, list[int]]] = [(dtype, []) for dtype in DTYPES]
    for radices in formats.layouts():
        declared.append((None, [radix - 2 for radix in radices]))
    shapes = ([-1], [0], [384], [-1, 128], [3, 224, 224], [-1, 3, 32, 32], [2, 3, 4, 5, 6])
    for dtype, shape in [*declared, *((FLOAT32, shape) for shape in shapes)]:
        words = ([] if dtype is None else [dtype.name]) + [str(length) for length in shape]
        yield f"tensor_typmod_in('{{{','.join(words)}}}')", formats.typmod(dtype, shape)


def hashes(db: Connection) -> Cases:
    """`db` supplies PostgreSQL's own hash function."""

    def step(seed: int, piece: bytes) -> int:
        ((result,),) = db.execute("SELECT hashbyteaextended(%s, %s)", [piece, seed])
        return int(result)

    arrays = {literal(array): array for array in SAMPLES}
    for text, array in (arrays | {"tensor_arange(0, 600)": np.arange(600)}).items():
        pieces = formats.hashed_pieces(array)
        yield f"tensor_hash({text})", (functools.reduce(step, pieces, 0) + 2**31) % 2**32 - 2**31
        yield f"tensor_hash_extended({text}, -7)", functools.reduce(step, pieces, -7)


def states() -> Cases:
    integers = [np.array([[-8, 3], [2, 7]], np.int8), np.array([[2**63, 1], [2**63, 5]], np.uint64)]
    for kind in formats.KINDS:
        floats = np.array([[[1.5, np.nan if "nan" in kind else 8]], [[-0.5, 3]]], FLOAT32)
        for rows in (floats, *integers):
            weight = ", 0.25" if kind == "weighted" else ""
            source = f"unstack({literal(rows)})"
            state = f"(SELECT tensor_state_of_{kind}(value{weight}) FROM {source})"
            yield state, base64.b64encode(formats.state(kind, rows, 0.25)).decode()


def models() -> Cases:
    """Fits whose every number is exact, and a classifier that was written elsewhere."""
    rows = "(VALUES ('[1,5]'::tensor, 2, 'é'), ('[3,5]', 6, NULL)) r(x, y, c)"
    floats = functools.partial(np.array, dtype=FLOAT64)
    count, one = np.array(2), np.array(1)
    fits: dict[str, dict[str, np.ndarray]] = {
        "kmeans(x, 1)": {
            "centers": floats([[2, 5]]),
            "objective": floats(2),
            "rows": count,
            "iterations": one,
        },
        "pca(x, 1)": {
            "components": floats([[1, 0]]),
            "mean": floats([2, 5]),
            "explained_variance": floats([2]),
            "rows": count,
            "whiten": np.array(False),
        },
        """ridge(x, y, '{"alpha": 2}')""": {
            "weights": floats([1, 0]),
            "bias": floats(2),
            "rows": count,
        },
        "encoder(r)": {
            "mean": floats([2, 5, 4]),
            "scale": floats([1, 1, 2]),
            "rows": count,
            "layout": np.array([[1, 2, 0, -1, -1], [0, 1, 0, -1, -1], [2, 2, 1, 1, -1]], np.int32),
            "positions": np.zeros(1, np.int32),
            "standardize": np.array(True),
            "columns": formats.texts("x", "y", "c"),
            "categories": formats.texts("é"),
        },
    }
    for call, tensors in fits.items():
        file = formats.model(call.partition("(")[0], tensors)
        yield f"(SELECT fit_{call} FROM {rows})", base64.b64encode(file).decode()
    classifier = {
        "weights": floats([[1, 0], [0, 1], [-1, -1]]),
        "bias": floats([0, 0, 1]),
        "objective": floats(0.5),
        "rows": count,
        "iterations": one,
        "classes": formats.texts("a", "é", ""),
    }
    file = formats.model("logistic", classifier)
    text = base64.b64encode(file).decode()
    yield f"stored_bytes_of_model('{text}')", bytes(4) + file
    yield f"predict_label('{text}', '[1,2]')", "é"

    # A ridge's state after one row, which waits in a block for three.
    state = struct.pack(
        "<HHdii4xBBHqiHH", 1, 2, 1, 0, 0, 1, 0, 1 << DTYPES.index(FLOAT64), 0, 2, 1, 3
    )
    state += floats([0, 0, 1.5, 2, *[0] * 14]).tobytes()
    yield "tensor_fit_ridge_add(NULL, '[1.5]', 2)", base64.b64encode(state).decode()


def streams() -> Cases:
    """The start of each, and a stretch far along."""
    for dtype, (seed, start) in itertools.product(FLOATS, [(0, 0), (42, 1022), (-(2**63), 0)]):
        for name, stream in (
            ("random", formats.uniform(seed, dtype)),
            ("randn", formats.normal(seed)),
        ):
            wanted = np.array(list(itertools.islice(stream, start, start + 5))).astype(dtype)
            call = f"tensor_{name}('{{{start + 5}}}', {seed}, '{dtype.name}')"
            yield f"tensor_to_bytes(({call})[{start}:])", wanted.tobytes()


def derive(db: Connection) -> dict[str, str]:
    """Each value as PostgreSQL prints it."""
    cases = itertools.chain(values(), typmods(), hashes(db), states(), streams(), models())
    return {sql: f"\\x{got.hex()}" if isinstance(got, bytes) else str(got) for sql, got in cases}
