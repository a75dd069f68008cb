"""Text and binary forms read back to the value that was written."""

import base64
import json
import struct
from decimal import Decimal

import numpy as np
import psycopg
import pytest

from harness.queries import value
from oracle import codec, generate
from oracle.dtypes import BFLOAT16, BOOL, DTYPES, FLOAT16, FLOAT32, FLOAT64, INT64, WIDE, widen
from oracle.expect import mismatch
from oracle.model import round_to

BASE64_THRESHOLD = 2**22


@pytest.fixture(scope="module")
def db(module_db):
    codec.register(module_db)
    return module_db


def text_of(db, array):
    return value(db, "SELECT %b::text", array)


def parsed(db, text):
    return db.execute("SELECT %s::text::tensor", [text], binary=True).fetchone()[0]


def items(text):
    return text.rpartition(":")[2].strip("[]").split(",")


def samples(dtype):
    rng = generate.seeded("round trip", dtype)
    yield generate.boundaries(dtype)
    yield generate.every_value(dtype) if dtype.itemsize <= 2 else generate.mixed(rng, dtype, 20000)
    for shape in [(), (0,), (2, 0, 3), (1,) * 16, *(generate.shape(rng) for _ in range(10))]:
        yield generate.any_bits(rng, dtype, shape)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_text_reads_back_to_the_same_value(db, dtype):
    for array in samples(dtype):
        text = text_of(db, array)
        assert " " not in text
        assert mismatch(parsed(db, text), array) is None


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_binary_reads_back_to_the_same_bytes(db, dtype):
    for array in samples(dtype):
        (echo,) = db.execute("SELECT %b", [array], binary=True).fetchone()
        assert codec.encode(echo) == codec.encode(array)


def test_the_binary_header_is_as_documented(db):
    sent = db.execute("SELECT 'int16:[[1,-2,3]]'::tensor", binary=True).pgresult.get_value(0, 0)
    assert sent.hex(" ", -4) == "01020200 01000000 03000000 0100feff 0300"


@pytest.mark.parametrize("dtype", [BOOL, INT64, FLOAT64], ids=str)
def test_finite_values_without_a_prefix_are_json(db, dtype):
    array = generate.small(generate.seeded("json"), dtype, (3, 4, 5))
    assert json.loads(text_of(db, array)) == array.tolist()


def as_postgresql_prints(db, array, sql_type):
    theirs = value(db, f"SELECT %b::{sql_type}[]::text[]", array)
    return [f"{item}.0" if item.lstrip("-").isdigit() else item for item in theirs]


@pytest.mark.parametrize(("dtype", "sql_type"), [(FLOAT32, "real"), (FLOAT64, "float8")])
def test_floats_print_as_postgresql_prints_them(db, dtype, sql_type):
    rng = generate.seeded("layout")
    array = np.append(generate.mixed(rng, dtype, 3000), (10.0 ** np.arange(-8, 20)).astype(dtype))
    assert items(text_of(db, array)) == as_postgresql_prints(db, array, sql_type)


def test_float32_of_everyday_size_has_the_digits_of_postgresqls_printer(db):
    """Each exponent in and around the quick path: any bits, few bits (ties), and few digits."""
    rng = generate.seeded("everyday")
    significands = rng.integers(0, 2**23, 1500) << rng.choice([0, 0, 8, 14, 19], 1500) & 2**23 - 1
    bits = np.arange(112, 149)[:, None] << 23 | np.append(significands, [0, 1, 2**23 - 1])
    short = rng.integers(1, 1000, (40, 1)) * 10.0 ** np.arange(-7, 5)
    array = np.append(bits.astype(np.uint32).view(FLOAT32), -short.astype(FLOAT32))
    assert items(text_of(db, array)) == as_postgresql_prints(db, array, "real")


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16], ids=str)
def test_no_16_bit_float_prints_a_digit_too_many(db, dtype):
    array = generate.every_value(dtype)
    array = array[np.isfinite(widen(array)) & (widen(array) > 0)]
    printed = items(text_of(db, array))
    digits = [len(Decimal(item).normalize().as_tuple().digits) for item in printed]
    shorter = [f"{float(x):.{max(n - 2, 0)}e}" for x, n in zip(array, digits, strict=True)]
    reads_back = round_to(np.array(shorter, WIDE), dtype) == array
    assert not (reads_back & (np.array(digits) > 1)).any()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_what_numpy_and_python_print_is_accepted(db, dtype):
    array = generate.small(generate.seeded("printouts"), dtype, (2, 3, 30))
    array = (np.round(widen(array) * 4) / 4).astype(FLOAT64).astype(dtype)
    assert mismatch(parsed(db, repr(array)), array) is None
    for text in (str(array), str(array.tolist()), json.dumps(array.tolist(), indent=2)):
        assert np.array_equal(widen(parsed(db, text)), widen(array))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_base64_body_is_accepted_at_any_size(db, dtype):
    for shape in ((1,), (2,), (3,), (5, 7), (0, 2)):
        array = generate.any_bits(generate.seeded("base64"), dtype, shape)
        body = base64.b64encode(array.tobytes()).decode()
        text = f"{dtype}({','.join(map(str, shape))}):base64:{body}"
        assert mismatch(parsed(db, text), array) is None


def test_output_turns_to_base64_past_the_threshold(db):
    array = generate.any_bits(generate.seeded("large"), np.dtype("uint8"), BASE64_THRESHOLD + 1)
    assert text_of(db, array[:-1]).startswith(f"uint8:[{array[0]},")
    for large in (array, array.astype(BOOL)):
        text = text_of(db, large)
        prefix, body = text.split("base64:")
        assert prefix == f"{large.dtype}({large.size}):"
        assert base64.b64decode(body, validate=True) == large.tobytes()
        assert mismatch(parsed(db, text), large) is None


def stored(db, write, *arguments):
    """What `write` leaves in the table `target`, or the SQLSTATE of its error."""
    try:
        with db.transaction(force_rollback=True):
            write(db, *arguments)
            return value(db, "SELECT t::text FROM target")
    except psycopg.DataError as error:
        return error.sqlstate


def insert_literal(db, text):
    db.execute(f"INSERT INTO target VALUES ('{text}')")


def copy_in(db, item, options=""):
    with db.cursor().copy(f"COPY target FROM STDIN {options}") as copy:
        copy.write_row([item])


# Each lies just past a tie, where rounding twice and rounding once part ways, or at a limit.
TELLING_TEXTS = [
    "[1.00000005960464477539062500001]",
    "[1.00048828125000000001]",
    "[1.00390625000000000001]",
    "[1152921573326323713]",
    "[1152921573326323713, 0.5]",
    "[9007199254740993]",
    "[9007199254740993, 1.0]",
    "[9007199254740993.0]",
    "[1.00000000000000000001]",
    "[18446744073709551615]",
    "[18446744073709551615, -1]",
    "[3.4028235677973366e38]",
    "[65519.999999999999999]",
    "[-0]",
    "[-0, 0.5]",
    "[1e-400]",
    "[0.1, NaN]",
    "[true]",
    "float16:[0.1]",
    "tensor([0.1])",
    "[[1]]",
    "[]",
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_literal_and_copy_store_the_same_value(db, dtype):
    """COPY hands the column's modifier to the input function, and a literal does not."""
    with db.transaction(force_rollback=True):
        db.execute(f"CREATE TABLE target (t tensor({dtype}, -1))")
        for text in TELLING_TEXTS:
            literal = stored(db, insert_literal, text)
            assert stored(db, copy_in, text) == literal, text


def test_binary_copy_applies_the_column_type(db):
    def copied(array):
        return stored(db, copy_in, array, "(FORMAT binary)")

    with db.transaction(force_rollback=True):
        db.execute("CREATE TABLE target (t tensor(int8, 2))")
        assert copied(np.array([1.0, -2.0])) == "int8:[1,-2]"
        assert copied(np.array([1, 2, 3], np.int8)) == "22000"
        assert copied(np.array([1.5, 2])) == "22000"
        assert copied(np.array([1, 200])) == "22003"


def header(code, *lengths, version=1, zero=0):
    return struct.pack(f"<4B{len(lengths)}i", version, code, len(lengths), zero, *lengths)


@pytest.mark.parametrize(
    ("data", "sqlstate"),
    [
        pytest.param(b"", "22P03", id="nothing"),
        pytest.param(header(1)[:3], "22P03", id="short header"),
        pytest.param(header(1, 1, 1)[:-2], "22P03", id="short shape"),
        pytest.param(header(2, 2) + bytes(3), "22P03", id="short data"),
        pytest.param(header(2, 2) + bytes(5), "22P03", id="long data"),
        pytest.param(header(1, version=2) + bytes(1), "22P03", id="version"),
        pytest.param(header(1, zero=1) + bytes(1), "22P03", id="reserved byte"),
        pytest.param(header(13) + bytes(8), "22P03", id="dtype"),
        pytest.param(header(1, -1, -1) + bytes(1), "22P03", id="negative lengths"),
        pytest.param(header(0, 2) + b"\x01\x02", "22P03", id="bool of 2"),
        pytest.param(header(1, *[1] * 17) + bytes(1), "22P03", id="rank"),
        pytest.param(header(1, *[65536] * 4), "54000", id="size that wraps to 0"),
    ],
)
def test_malformed_binary_is_refused(db, data, sqlstate):
    oid = db.adapters.types["tensor"].oid
    result = db.pgconn.exec_params(b"SELECT $1", [data], [oid], [psycopg.pq.Format.BINARY])
    assert result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) == sqlstate.encode()
