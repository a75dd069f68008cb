"""A damaged stored value is an error on every path that reads one."""

import random
import struct

import pytest

from harness.queries import value
from safety.calls import FIT_STATE, MODELS, NEIGHBOR_STATE, STATES, outcomes, routines

FLOAT64 = 12
# How a column keeps a value, and the bytes of data that make it do so.
FORMS = {
    "short": ("EXTENDED", bytes(16)),
    "flat": ("PLAIN", bytes(4000)),
    "compressed": ("MAIN", bytes(16000)),
    "external": ("EXTERNAL", bytes(16000)),
    "compressed and external": ("EXTENDED", random.Random(1).randbytes(400) * 800),
}
# One for each way of reading. Several rows make the operand cache keep the value.
READS = [
    "t::text",
    "tensor_send(t)",
    "shape(t)",
    "zeros_like(t)",
    "t[0]",
    "t[1:]",
    "item(t, 0)",
    "t + i",
    "reduce_sum(t * t + i)",
    "t <-> t",
    "concatenate(ARRAY[t, t])",
    "sum(t)",
    "tensor_agg(t)",
]


def stored(data, *, version=1, dtype=FLOAT64, rank=None, reserved=0, lengths=None):
    """What follows the size word; see docs/formats.md."""
    lengths = [len(data) // 8] if lengths is None else lengths
    header = bytes([version, dtype, len(lengths) if rank is None else rank, reserved])
    return header + struct.pack(f"<{len(lengths)}i", *lengths) + bytes(len(lengths) % 2 * 4) + data


def damaged_tensors(data):
    count = len(data) // 8
    shapes = [[count + 1], [count - 1], [-count], [-1, -count], [], [0], [2**31 - 1]]
    # These products are `count` once they wrap around.
    shapes += [[2**29 + count], [count, 2**16 + 1, 2**16 + 1, -(2**17) + 1], [2**30] * 16]
    return [
        *(stored(data, version=version) for version in (0, 2, 255)),
        *(stored(data, dtype=dtype) for dtype in (1, 13, 255)),
        *(stored(data, rank=rank) for rank in (3, 16, 17, 255)),
        *(stored(data, lengths=lengths) for lengths in shapes),
        *(stored(data)[:size] for size in (0, 1, 3, 4, 11, 12, -1)),
        stored(data, reserved=1),
        stored(data) + b"\0",
        stored(b"", lengths=[0, 2**31 - 1]),
    ]


@pytest.fixture
def db(db):
    """With functions that take any bytes for a value, as a failing disk would supply them."""
    for name in [
        "tensor",
        "tensor_state",
        "tensor_neighbor_state",
        "tensor_model",
        "tensor_fit_state",
    ]:
        db.execute(
            f"CREATE FUNCTION as_{name}(bytea) RETURNS {name}"
            " LANGUAGE internal STRICT AS 'byteasend'"
        )
    return db


def not_refused(db, queries):
    got = outcomes(db, queries)
    return [f"{q}: {o}" for q, o in zip(queries, got, strict=True) if not o.startswith("XX001")]


@pytest.mark.parametrize("form", FORMS)
def test_each_kind_of_damage_is_found_however_the_value_is_kept(db, form):
    storage, data = FORMS[form]
    rows = [stored(data), *damaged_tensors(data)]
    db.execute(
        f"CREATE TABLE kept (id int, t tensor); ALTER TABLE kept ALTER t SET STORAGE {storage}"
    )
    db.cursor().executemany("INSERT INTO kept VALUES (%s, as_tensor(%s))", enumerate(rows))
    compressed = value(db, "SELECT pg_column_compression(t) IS NOT NULL FROM kept WHERE id = 0")
    external = value(db, "SELECT pg_column_toast_chunk_id(t) IS NOT NULL FROM kept WHERE id = 0")
    assert (compressed, external) == ("compressed" in form, "external" in form)

    def reads(number):
        source = f"kept, generate_series(1, 3) i WHERE id = {number}"
        return [f"SELECT {read} FROM {source}" for read in READS]

    assert set(outcomes(db, reads(0))) == {"value"}
    for number in range(1, len(rows)):
        assert not not_refused(db, reads(number))
        with pytest.raises(Exception, match="stored tensor"):
            db.execute(f"UPDATE kept SET t[0] = 1 WHERE id = {number}")


def test_an_unknown_version_is_named(db):
    (got,) = outcomes(db, [f"SELECT as_tensor('\\x{stored(bytes(8), version=2).hex()}')"])
    assert got == "XX001 stored tensor has unknown format version 2"


def test_every_routine_checks_every_stored_argument(db):
    cut_short = f"as_tensor('\\x{stored(b'', lengths=[2000, 2000]).hex()}')"
    damaged = {
        "tensor": cut_short,
        "tensor[]": f"ARRAY[{cut_short}]",
        "tensor_state": f"as_tensor_state(substr(tensor_state_send({STATES[0]}), 1, 92))",
        "tensor_neighbor_state": "as_tensor_neighbor_state("
        f"substr(tensor_neighbor_state_send({NEIGHBOR_STATE}), 1, 36))",
        "tensor_model": "as_tensor_model('\\x00000000'::bytea"
        f" || substr(tensor_model_send({MODELS['ridge']}), 1, 200))",
        "tensor_fit_state": "as_tensor_fit_state("
        f"substr(tensor_fit_state_send({FIT_STATE}), 1, 99))",
        "tensor_neighbors": f"ROW({cut_short}, '[1]')::tensor_neighbors",
    }
    queries = []
    for routine in routines(db):
        if damaged.keys().isdisjoint(routine.types) or not routine.can_answer:
            continue
        choices = routine.ordinary_arguments()[:100] + routine.edge_arguments(100)
        got = outcomes(db, [routine.form.format(*arguments) for arguments in choices])
        good = choices[got.index("value")]
        queries += [
            routine.form.format(*good[:i], damaged[name], *good[i + 1 :])
            for i, name in enumerate(routine.types)
            if name in damaged
        ]
    assert len(queries) > 600
    assert not not_refused(db, queries)


def test_no_damaged_byte_of_a_state_leads_past_its_end(db):
    """A change to the count of rows or to the dtypes seen can leave a valid state."""
    good = value(db, "SELECT tensor_state_send(tensor_state_of_moments('[1.0,2.0]'))")
    still_valid = {2, 3, *range(4, 12), *range(92, len(good))}
    states = [good[:size] for size in (0, 1, 91, 92, -8)] + [good + bytes(8)]
    states += [
        good[:i] + bytes([good[i] ^ flip]) + good[i + 1 :]
        for i in set(range(len(good))) - still_valid
        for flip in (0x01, 0x40)
    ]
    uses = ["{0}::text", "tensor_state_var_pop({0})", "tensor_state_combine({0}, {0})"]
    uses += ["tensor_state_add_moments({0}, '[1,2]')", "tensor_state_merge({0})"]

    def queries(state):
        return ["SELECT " + use.format(f"as_tensor_state('\\x{state.hex()}')") for use in uses]

    assert set(outcomes(db, queries(good))) == {"value"}
    assert not not_refused(db, [query for state in states for query in queries(state)])
