"""What is on users' disks means the same to every release.

A failure here is a broken promise: mend the code, and leave golden.tsv as it is.
"""

import base64
import itertools
import math
import re
from pathlib import Path

import pytest

from compat import cases, formats
from harness.queries import info, value

LINES = Path(__file__).with_name("golden.tsv").read_text().splitlines()
GOLDEN = dict(line.split("\t") for line in LINES if not line.startswith("#"))

# Ascending. The tensors of one line are equal.
ORDER = """
    -Infinity
    0 -0.0 false
    NaN float16:NaN
    float64(0):[] bool(0):[]
    [-Infinity] bfloat16:[-Infinity]
    [-9223372036854775808]
    int8:[-1] [-1.0]
    [0.1]
    float32:[0.1]
    [true] uint8:[1]
    [9007199254740992] [9007199254740992.0]
    [9007199254740993]
    [18446744073709551615]
    [18446744073709551616.0]
    [Infinity]
    [NaN]
    [-5,9]
    [1,2] float16:[1,2]
    [1,NaN]
    [NaN,0]
    int8(0,9):[]
    [[9]]
    [[0,0,0]]
    [[0],[0]]
    [[[0]]]
"""


@pytest.fixture(scope="module")
def db(module_db):
    """byteasend copies whatever varlena it is given, which lays the stored bytes bare."""
    module_db.execute("""
        CREATE FUNCTION stored_bytes(tensor) RETURNS bytea STRICT LANGUAGE internal AS 'byteasend';
        CREATE FUNCTION stored_bytes_of_state(tensor_state) RETURNS bytea
            STRICT LANGUAGE internal AS 'byteasend';
        CREATE FUNCTION stored_bytes_of_model(tensor_model) RETURNS bytea
            STRICT LANGUAGE internal AS 'byteasend';
        CREATE FUNCTION from_stored(bytea) RETURNS tensor STRICT LANGUAGE internal AS 'byteasend';
    """)
    return module_db


def golden(pattern):
    """The pattern's groups and the value, for each expression that it matches."""
    matches = filter(None, map(re.compile(pattern).fullmatch, GOLDEN))
    found = [(*match.groups(), GOLDEN[match[0]]) for match in matches]
    assert found
    return found


def test_the_golden_values_are_what_the_manual_describes(db):
    assert cases.derive(db) == GOLDEN


def test_the_generator_is_splitmix64_and_the_logarithm_is_accurate():
    assert next(formats.draws(0)) == 0xE220A8397B1DCDAF
    for s in (2**-104, 1e-5, 0.5, 0.7071, 0.7072, 0.999):
        assert formats.ln(s) == pytest.approx(math.log(s), rel=1e-15)


def test_the_extension_gives_the_golden_values_at_every_simd_level(db):
    for level in info(db, "simd_levels").split():
        db.execute(f"SET tensor.simd = {level}")
        assert {sql: value(db, f"SELECT ({sql})::text") for sql in GOLDEN} == GOLDEN
    db.execute("RESET tensor.simd")


def test_golden_stored_bytes_are_read(db):
    for literal, data in golden(r"stored_bytes\((.*)\)"):
        read, written = db.execute(f"SELECT from_stored('{data}'), {literal}::tensor").fetchone()
        assert read == written


def test_golden_type_modifiers_are_read(db):
    for words, typmod in golden(r"tensor_typmod_in\('\{(.*)\}'\)"):
        assert value(db, f"SELECT format_type('tensor'::regtype, {typmod})") == f"tensor({words})"


def test_golden_states_are_read_and_have_one_binary_and_stored_form(db):
    for (text,) in golden(r"\(SELECT tensor_state_of_.*"):
        forms = f"SELECT tensor_state_send('{text}'), stored_bytes_of_state('{text}')"
        assert db.execute(forms).fetchone() == (base64.b64decode(text),) * 2


def test_golden_models_are_read_and_applied(db):
    uses = {
        "kmeans": ("transform(m, '[5,1]')", "[5.0]"),
        "pca": ("transform(m, '[5,1]')", "[3.0]"),
        "ridge": ("predict(m, '[5,1]')", "7"),
        "encoder": ("encode_row(m, r)", "float32:[3.0,-4.0,2.0,1.0,0.0]"),
    }
    row = "(SELECT '[5,1]'::tensor AS x, 8 AS y, 'é' AS c) r"
    for kind, text in golden(r"\(SELECT fit_(\w+).*"):
        use, expected = uses[kind]
        assert (
            value(db, f"SELECT {use}::text FROM CAST('{text}' AS tensor_model) m, {row}")
            == expected
        )


def test_the_order_is_unchanged(db):
    lines = enumerate(ORDER.strip().splitlines())
    ranked = [(rank, text) for rank, line in lines for text in line.split()]
    for (i, a), (j, b) in itertools.product(ranked, repeat=2):
        assert value(db, f"SELECT sign(tensor_cmp('{a}', '{b}'))") == (i > j) - (i < j), (a, b)
