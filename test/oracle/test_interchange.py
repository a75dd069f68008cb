"""JSON, raw bytes, and files that NumPy and the safetensors library write."""

import io
import json
import string
import struct
import warnings
from itertools import product

import ml_dtypes
import numpy as np
import psycopg
import pytest
import safetensors.numpy

from oracle import codec, generate
from oracle.dtypes import BFLOAT16, DTYPES, FLOAT32, FLOAT64
from oracle.expect import mismatch
from oracle.generate import any_bits, small
from oracle.runner import Case

SHAPES = [(), (0,), (5,), (2, 3), (3, 0, 2), (2, 3, 4), (40, 33), (1,) * 16]
NPY_DTYPES = [dtype for dtype in DTYPES if dtype != BFLOAT16]


def arrays(rng, dtypes=DTYPES):
    return [any_bits(rng, dtype, shape) for dtype, shape in product(dtypes, SHAPES)]


def each(oracle, sql, values):
    query = f"SELECT {sql} FROM unnest(%b) x"
    return [row[0] for row in oracle.connection.execute(query, [values], binary=True)]


def assert_same(got, wanted):
    for one, other in zip(got, wanted, strict=True):
        assert mismatch(one, other) is None


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def safetensors_with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(begin=0, end=1, **changes):
    return {"dtype": "U8", "shape": [end - begin], "data_offsets": [begin, end], **changes}


def read(connection, function, file):
    return connection.execute(f"SELECT * FROM {function}(%s)", [file], binary=True).fetchall()


def assert_refused(connection, function, file, cause, sqlstate="22P03"):
    with pytest.raises(psycopg.Error, match=cause) as caught:
        read(connection, function, file)
    assert caught.value.sqlstate == sqlstate


@pytest.mark.parametrize("kind", ["json", "jsonb"])
def test_json_holds_what_tolist_gives(oracle, rng, kind):
    exact = [dtype for dtype in DTYPES if dtype.kind in "biu" or dtype == FLOAT64]
    values = [small(rng, dtype, generate.shape(rng)) for dtype in exact * 5]
    assert each(oracle, f"x::{kind}", values) == [array.tolist() for array in values]


@pytest.mark.parametrize("kind", ["json", "jsonb"])
def test_json_loses_no_value_of_any_dtype(oracle, rng, kind):
    for dtype in DTYPES:
        values = np.concatenate([any_bits(rng, dtype, 200), generate.edges(dtype)])
        oracle.check(f"{{0}}::{kind}::tensor({dtype}) = {{0}}", [Case((values,), True)])


def test_raw_bytes(oracle, rng):
    values = arrays(rng)
    assert each(oracle, "tensor_to_bytes(x)", values) == [array.tobytes() for array in values]
    back = "tensor_from_bytes(tensor_to_bytes(x), dtype(x), shape(x))"
    assert_same(each(oracle, back, values), values)


def test_numpy_loads_our_npy(oracle, rng):
    values = arrays(rng)
    loaded = [np.load(io.BytesIO(file)) for file in each(oracle, "tensor_to_npy(x)", values)]
    with np.errstate(invalid="ignore"):
        assert_same(loaded, [x.astype(FLOAT32) if x.dtype == BFLOAT16 else x for x in values])


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("order", "CF")
def test_npy_of_every_version_and_layout(oracle, rng, version, byte_order, order):
    values = arrays(rng, NPY_DTYPES)
    files = [npy(x.astype(x.dtype.newbyteorder(byte_order), order), version) for x in values]
    assert_same(each(oracle, "tensor_from_npy(x)", files), values)


def test_npy_from_other_writers(oracle):
    headers = [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (1L, 2L), }\n",
        '{"shape":(1,2),"fortran_order":False,"descr":"<i2"}',
    ]
    files = [npy_with_header(header, b"\1\0\2\0") for header in headers]
    assert_same(each(oracle, "tensor_from_npy(x)", files), [np.array([[1, 2]], "i2")] * 2)


def described(shape, descr="<f4"):
    return npy_with_header(f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}")


def test_npy_takes_the_dtype_spellings_that_numpy_takes(oracle):
    sized = [kind + size for kind in "biufc?d" for size in [*"0123489", "16", "04", "+4", " 4"]]
    names = [*np.sctypeDict, "Float32", "bfloat16", "int128", "float8", "f4 ", ""]
    for order, name in product(["", *"<>=|"], [*string.ascii_letters, "?", *sized, *names]):
        try:
            with warnings.catch_warnings(action="ignore"):
                dtype = np.dtype(order + name)
        except (TypeError, ValueError):
            dtype = np.dtype(object)
        if dtype.kind in "biuf" and dtype.newbyteorder("=") in NPY_DTYPES:
            file = described((2,), order + name) + np.array([0, 77], dtype).tobytes()
            ((got,),) = read(oracle.connection, "tensor_from_npy", file)
            wanted = np.load(io.BytesIO(file)).astype(dtype.newbyteorder("="))
            assert mismatch(got, wanted) is None, order + name
        else:
            assert_refused(
                oracle.connection, "tensor_from_npy", described((0,), order + name), None
            )


def test_any_byte_but_zero_is_true_in_a_file(oracle):
    mask = np.arange(256, dtype="u1").view(bool)
    wanted = bytes([0] + [1] * 255)
    assert each(oracle, "tensor_to_bytes(tensor_from_npy(x))", [npy(mask)]) == [wanted]
    file = safetensors_with_header({"mask": entry(0, 256, dtype="BOOL")}, mask.tobytes())
    assert read(oracle.connection, "tensor_from_safetensors", file)[0][1].tobytes() == wanted


BAD_NPY = {
    "Python objects": npy(np.array([{}], object)),
    "complex": npy(np.zeros(2, complex)),
    "structured": npy(np.zeros(2, [("a", "f4"), ("b", "i4")])),
    "strings": npy(np.array(["a"])),
    "dates": npy(np.zeros(1, "M8[s]")),
    "opaque bytes": npy(np.zeros(1, "V2")),
    "unsupported type": npy(np.zeros(1, np.longdouble)),
    "truncated": described((1000, 1000)),
    "more data": npy(np.zeros(2)) * 2,
    "expected a size": described((-1,)),
    "version 4.0": b"\x93NUMPY\4\0" + bytes(64),
    "runs past the end": b"\x93NUMPY\2\0\xff\xff\xff\xff{}",
    "lacks": npy_with_header("{'descr': '<f4'}"),
    "repeated key": npy_with_header("{'descr': '<f4', 'descr': '<f4', 'shape': ()}"),
    "expected a string": npy_with_header("{'descr': eval('1')}"),
}


@pytest.mark.parametrize("cause", BAD_NPY)
def test_a_bad_npy_names_the_cause(oracle, cause):
    assert_refused(oracle.connection, "tensor_from_npy", BAD_NPY[cause], cause)


@pytest.mark.parametrize("shape", [(2**30,), (2**64 + 1,), (2**16,) * 4, (1,) * 17])
def test_a_shape_past_the_limits_is_refused_from_the_header_alone(oracle, shape):
    assert_refused(oracle.connection, "tensor_from_npy", described(shape), None, "54000")
    file = safetensors_with_header({"w": entry(0, 0, shape=shape)})
    assert_refused(oracle.connection, "tensor_from_safetensors", file, None, "54000")


def test_safetensors_that_the_library_writes(oracle, rng):
    tensors = {f'{i} "é\\\n漢🙂': array for i, array in enumerate(arrays(rng))}
    file = safetensors.numpy.save(tensors, metadata={"format": "np", "note": '{"a": "}"'})
    rows = read(oracle.connection, "tensor_from_safetensors", file)
    assert [name for name, _ in rows] == sorted(tensors, key=str.encode)
    assert_same([value for _, value in rows], [tensors[name] for name, _ in rows])


FLOAT8 = {
    "F8_E4M3": ml_dtypes.float8_e4m3fn,
    "F8_E5M2": ml_dtypes.float8_e5m2,
    "F8_E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "F8_E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
}


@pytest.mark.parametrize("name", FLOAT8)
def test_every_8_bit_float_widens_exactly(oracle, name):
    data = bytes(range(256))
    file = safetensors_with_header({"w": entry(0, 256, dtype=name, shape=[8, 32])}, data)
    ((_, got),) = read(oracle.connection, "tensor_from_safetensors", file)
    wanted = np.frombuffer(data, FLOAT8[name]).astype(FLOAT32).reshape(8, 32)
    assert got.dtype == np.float16
    np.testing.assert_array_equal(got.astype(FLOAT32), wanted)
    assert (np.signbit(got) == np.signbit(wanted))[~np.isnan(wanted)].all()


@pytest.mark.parametrize(
    ("bad", "sqlstate"),
    [
        (entry(dtype="C64"), "22P03"),
        (entry(strides=[1]), "22P03"),
        (entry(shape=[-1]), "22P03"),
        (entry(shape=[3]), "22P03"),
        (entry(0, 2), "22P03"),
        (entry(1, 1), "22P03"),
        (1, "22P03"),
        (entry(shape=[1] * 17), "54000"),
        # It is within the limit of 1 GB only until it is widened.
        (entry(dtype="F8_E5M2", shape=[2**29 + 1]), "54000"),
    ],
)
def test_an_error_gives_the_whole_name_of_the_tensor(oracle, bad, sqlstate):
    name = "model.language_model.layers.10.self_attn.q_proj.weight_scale_inv"
    file = safetensors_with_header({"fine": entry(0, 0), name: bad}, b"\7")
    assert_refused(oracle.connection, "tensor_from_safetensors", file, f'"{name}"', sqlstate)


def test_escaped_names(oracle):
    name = "a/é漢🙂\t\x01"
    file = safetensors_with_header({name: entry(), "__metadata__": None}, b"\7")
    assert b"\\ud83d" in file
    assert read(oracle.connection, "tensor_from_safetensors", file)[0][0] == name


ONE_BYTE = json.dumps(entry()).encode()
BAD_SAFETENSORS = {
    "truncated": {"w": entry(0, 2)},
    "ends before it begins": {"w": entry(1, 0, shape=[1])},
    "do not match shape": {"w": entry(shape=[1000])},
    "overlaps": {"a": entry(), "b": entry()},
    "follows a gap": {"w": entry(1, 1)},
    "more data": {},
    "F8_E8M0": {"w": entry(dtype="F8_E8M0")},
    "C64": {"w": entry(dtype="C64")},
    "lacks": {"w": {"dtype": "U8"}},
    "unknown or repeated field": {"w": entry(strides=[1])},
    "expected a size": {"w": entry(shape=[-1])},
    "zero byte": {"w\0": entry()},
    "surrogates": {"\ud83d": entry()},
    "not UTF-8": b'{"\xff":%s}' % ONE_BYTE,
    "is repeated": b'{"w":%s,"\\u0077":%s}' % (ONE_BYTE, json.dumps(entry(1, 1)).encode()),
    "nothing more": b'{"w":%s}x' % ONE_BYTE,
}


@pytest.mark.parametrize("cause", BAD_SAFETENSORS)
def test_a_bad_safetensors_names_the_cause(oracle, cause):
    file = safetensors_with_header(BAD_SAFETENSORS[cause], b"\7")
    assert_refused(oracle.connection, "tensor_from_safetensors", file, cause)


SAMPLES = {
    "tensor_from_npy": npy(np.arange(6, dtype="i2").reshape(2, 3)),
    "tensor_from_safetensors": safetensors.numpy.save(
        {"a": np.ones(2, "f4"), "b": np.ones(1, "i1")}
    ),
}


@pytest.mark.parametrize("function", SAMPLES)
def test_a_file_cut_anywhere_is_refused(oracle, function):
    for end in range(len(SAMPLES[function])):
        assert_refused(oracle.connection, function, SAMPLES[function][:end], "invalid .* file")


def test_names_are_converted_to_the_encoding_of_the_database(server):
    name = "latin1_names"
    server.psql("-c", f"CREATE DATABASE {name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    try:
        with server.connect(name, client_encoding="UTF8") as latin1:
            latin1.execute("CREATE EXTENSION tensor")
            codec.register(latin1)
            held, foreign = (safetensors.numpy.save({key: np.ones(1)}) for key in "é漢")
            assert read(latin1, "tensor_from_safetensors", held)[0][0] == "é"
            assert_refused(latin1, "tensor_from_safetensors", foreign, "no equivalent", "22P05")
    finally:
        server.drop_database(name)
