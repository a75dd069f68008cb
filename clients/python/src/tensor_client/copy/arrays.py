"""NumPy's npy and npz, and safetensors. Nothing is ever unpickled."""

import contextlib
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from tensor_client._formats import DTYPE_NAMES, Array
from tensor_client.copy.rows import Batch, CopyError, File, Row, batched, rows_in_a_batch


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
        yield from batched(Row(_checked(get(name), f"array {name!r}"), name) for name in names)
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


def read_npz(file: File) -> Iterator[Batch]:
    with file.path.open("rb") as data, np.lib.npyio.NpzFile(data, allow_pickle=False) as archive:
        yield from _by_name(file, archive.files, lambda name: np.asarray(archive[name]))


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
        for i in range(len(batch.values)):
            name = (batch.names[i] if batch.names else None) or f"arr_{len(seen)}"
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
