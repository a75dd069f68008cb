"""NumPy's npy and npz, and safetensors. Nothing is ever unpickled."""

import contextlib
import shlex
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tensor_client._formats import DTYPE_NAMES, Array
from tensor_client.copy.cells import Kind
from tensor_client.copy.columns import Column
from tensor_client.copy.roles import choose_roles
from tensor_client.copy.rows import NAME, Batch, CopyError, File, Row, batched, rows_in_a_batch


def _checked(array: Array, what: str) -> Array:
    if array.dtype.name not in DTYPE_NAMES:
        raise CopyError(f"{what} has dtype {array.dtype}, and a tensor holds only real numbers")
    return array


def _by_rows(get_array: Callable[[], Array], what: str) -> Iterator[Batch]:
    """A row for each step along the first axis. A single number is one row."""
    array = np.atleast_1d(_checked(get_array(), what))
    total, step = len(array), rows_in_a_batch(array[:1].nbytes)
    # Each part is mapped anew, so that the pages which have been read do not stay in our memory.
    for part in range(0, max(total, 1), 16 * step):
        array = np.asarray(np.atleast_1d(get_array()))
        for first in range(part, min(part + 16 * step, max(total, 1)), step):
            yield Batch(array[first : first + step], total=total)


def _by_name(file: File, names: Sequence[str], get: Callable[[str], Array]) -> Iterator[Batch]:
    """A row for each array, or the rows of the one that --key names."""
    if file.key is None:
        rows = (Row(_checked(get(name), f"array {name!r}"), [name]) for name in names)
        yield from batched(rows, [NAME])
        if len(names) == 1:
            file.notes.append(f"loaded the array as one row; --key {names[0]} loads its rows")
    elif file.key in names:
        array = get(file.key)
        yield from _by_rows(lambda: array, f"array {file.key!r}")
    else:
        raise CopyError(f"there is no array {file.key!r}; the arrays are {', '.join(names)[:200]}")


def read_npy(file: File) -> Iterator[Batch]:
    try:
        np.lib.format.open_memmap(file.path, mode="r")
    except ValueError as error:
        raise CopyError(f"not a whole npy file of numbers ({error})") from None
    return _by_rows(lambda: np.lib.format.open_memmap(file.path, mode="r"), "the array")


def _npz_headers(archive: Any) -> dict[str, tuple[tuple[int, ...], np.dtype[Any]]]:
    """The shape and dtype of each array, without its data."""
    headers = {}
    for member in archive.zip.namelist():
        with archive.zip.open(member) as data, contextlib.suppress(ValueError):
            is_short = np.lib.format.read_magic(data) == (1, 0)
            read = (
                np.lib.format.read_array_header_1_0
                if is_short
                else np.lib.format.read_array_header_2_0
            )
            shape, _, dtype = read(data)
            headers[member.removesuffix(".npy")] = shape, dtype
    return headers


def _with_labels(batches: Iterator[Batch], labels: dict[str, Array], file: File) -> Iterator[Batch]:
    """Arrays with a string or an integer for each row are columns beside the one of --key."""
    kinds = {
        name: Kind.TEXT if a.dtype.kind in "US" else Kind.INTEGER for name, a in labels.items()
    }
    columns = [
        Column(i, *pair) for i, pair in enumerate({str(file.key): Kind.ARRAY, **kinds}.items())
    ]
    roles = choose_roles(columns, file)
    fields = roles.typed(lambda column: "text" if column.kind is Kind.TEXT else "bigint")
    count = 0
    for batch in batches:
        parts = [labels[str(c.heading)][count : count + len(batch.values)] for c in roles.others]
        rows = [
            roles.checked([c.decode() if isinstance(c, bytes) else str(c) for c in row], f"row {i}")
            for i, row in enumerate(zip(*parts, strict=True), count + 1)
        ]
        count += len(batch.values)
        yield Batch(
            batch.values, dict(zip(fields, zip(*rows, strict=True), strict=False)), batch.total
        )


def read_npz(file: File) -> Iterator[Batch]:
    with file.path.open("rb") as data, np.lib.npyio.NpzFile(data, allow_pickle=False) as archive:
        headers = _npz_headers(archive)
        texts = [name for name, (_, dtype) in headers.items() if dtype.kind in "USO"]
        if file.key is None and texts and len(texts) < len(headers):
            keys = sorted(headers.keys() - texts, key=lambda name: (-len(headers[name][0]), name))
            raise CopyError(
                f"array {texts[0]!r} holds no numbers; to load the rows of another, say "
                + " or ".join(f"--key {shlex.quote(key)}" for key in keys[:8])
            )
        batches = _by_name(file, archive.files, lambda name: np.asarray(archive[name]))
        if file.key not in headers:
            if file.key is None and (file.id or file.name or file.ignore):
                raise CopyError("--id, --name and --ignore apply to an npz file only with --key")
            yield from batches
            return
        rows = headers.pop(file.key)[0][:1]
        labels = [
            n for n, (shape, t) in headers.items() if rows and shape == rows and t.kind in "USiu"
        ]
        if left_out := [name for name in headers if name not in labels]:
            file.notes.append(f"left out the other arrays: {', '.join(left_out)[:200]}")
        yield from _with_labels(batches, {name: archive[name] for name in labels}, file)


def read_safetensors(file: File) -> Iterator[Batch]:
    from safetensors import SafetensorError, safe_open

    # Importing it teaches NumPy bfloat16.
    with contextlib.suppress(ImportError):
        import ml_dtypes  # noqa: F401

    def get(name: str) -> Array:
        # The file is mapped anew for each tensor, as in _by_rows.
        with safe_open(file.path, "np") as tensors:
            dtype = tensors.get_slice(name).get_dtype()
            if dtype.startswith(("F4", "F6", "F8")):
                raise CopyError(f"array {name!r} is {dtype}; tensor_from_safetensors reads F8")
            return np.asarray(tensors.get_tensor(name))

    try:
        with safe_open(file.path, "np") as tensors:
            names = sorted(tensors.keys())
        yield from _by_name(file, names, get)
    except SafetensorError as error:
        raise CopyError(f"not a whole safetensors file ({error})") from None


def widened(values: Array) -> Array:
    """For the formats that lack bfloat16. float32 holds it exactly."""
    return values.astype(np.float32) if values.dtype.name == "bfloat16" else values


def write_npy(file: File, batches: Iterable[Batch]) -> None:
    """NumPy pads a header so that the first length can grow. So it is written again at the end."""
    count, first = 0, None

    def write_header(values: Array) -> None:
        header = np.lib.format.header_data_from_array_1_0(values)
        output.seek(0)
        np.lib.format.write_array_header_1_0(output, header | {"shape": (count, *values.shape[1:])})

    with file.path.open("wb") as output:
        for batch in batches:
            values = np.ascontiguousarray(widened(batch.values))
            if first is None:
                write_header(first := values[:0])
            if (values.dtype, values.shape[1:]) != (first.dtype, first.shape[1:]):
                raise CopyError(
                    f"row {count + 1} is {values.dtype}{list(values.shape[1:])} and row 1 is "
                    f"{first.dtype}{list(first.shape[1:])}, but an npy file holds one array; "
                    "convert the rows in the query, or save them as npz"
                )
            output.write(values.data)
            count += len(values)
        write_header(np.empty(0) if first is None else first)


def _named_arrays(batches: Iterable[Batch]) -> Iterator[tuple[str, Array]]:
    """A row without a name is called arr_N, as numpy.savez does."""
    seen: set[str] = set()
    for batch in batches:
        for i, given in enumerate(batch.names):
            name = given or f"arr_{len(seen)}"
            if name in seen:
                raise CopyError(f"two rows are named {name!r}, and this format needs unique names")
            seen.add(name)
            yield name, batch.values[i, ...]


def write_npz(file: File, batches: Iterable[Batch]) -> None:
    with zipfile.ZipFile(file.path, "w") as archive:
        for name, array in _named_arrays(batches):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, widened(array), allow_pickle=False)


def write_safetensors(file: File, batches: Iterable[Batch]) -> None:
    """The library writes from memory, since the header lists every tensor."""
    from safetensors.numpy import save_file

    save_file({name: array.copy() for name, array in _named_arrays(batches)}, file.path)
