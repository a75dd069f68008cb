"""Set-returning functions keep nothing from call to call, and make only the rows asked for."""

import pytest

from harness.queries import process_status, value

# The header's length, the header, and the data of two tensors.
SAFETENSORS = """'\\x6900000000000000'::bytea
    || '{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]},'
    || '"b":{"dtype":"U8","shape":[1],"data_offsets":[1,2]}}'
    || '\\x0102'"""
# Each depends on `i`, so that it is called again for each row.
CALLS = {
    "unstack": "unstack(ARRAY[i, 2]::tensor)",
    "tensor_elements": "tensor_elements(ARRAY[i, 2]::tensor)",
    "safetensors": f"tensor_from_safetensors(CASE WHEN i > 0 THEN {SAFETENSORS} END)",
}
PLACES = {
    "FROM": "LATERAL {}",
    "select list": "LATERAL (SELECT {}) r",
    "select list, stopped early": "LATERAL (SELECT {} LIMIT 1) r",
}


@pytest.fixture
def db(server, module_db):
    with server.connect(module_db.info.dbname, options="-c jit=off") as connection:
        yield connection


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_memory_does_not_grow_with_the_calls(db, place, call):
    def peak_kilobytes(calls):
        db.execute(
            f"SELECT count(*) FROM (SELECT generate_series(1, {calls}) i) s, {place.format(call)}"
        )
        return process_status(db, "VmHWM")

    few = peak_kilobytes(1000)
    assert peak_kilobytes(50_000) - few < 1000


@pytest.mark.parametrize("function", ["unstack", "tensor_elements"])
def test_a_limit_in_a_select_list_writes_nothing_to_disk(db, function):
    db.execute("SET work_mem = '64kB'; SET temp_file_limit = 0")
    assert (
        value(db, f"SELECT ({function}(tensor_ones('{{100000}}'))).value::text LIMIT 1")[0] == "1"
    )


@pytest.mark.parametrize(
    "call",
    [
        "unstack(tensor_random('{3,4,2}', i), 1)",
        "unstack(tensor_ones('{0,2}') * i)",
        "tensor_elements(tensor_random('{3,4,2}', i))",
        "tensor_elements(i::tensor)",
        CALLS["safetensors"],
        "tensor_info()",
    ],
    ids=lambda call: call[:30],
)
def test_a_select_list_gives_the_same_rows_as_from(db, call):
    source = "generate_series(1, 3) i"
    in_from = db.execute(f"SELECT r::text FROM {source}, LATERAL {call} r").fetchall()
    in_list = db.execute(f"SELECT {call}::text FROM {source}").fetchall()
    assert sorted(in_list) == sorted(in_from)


def test_a_cursor_reads_a_toasted_value_across_other_statements(db):
    with db.transaction(force_rollback=True):
        db.execute("""
            CREATE TABLE wide AS SELECT tensor_arange(0, 100000) AS t;
            DECLARE elements CURSOR FOR SELECT (tensor_elements(t)).value FROM wide;
        """)
        for position in range(3):
            assert value(db, "FETCH elements") == position
            db.execute("SELECT reduce_sum(tensor_ones('{100000}'))")
