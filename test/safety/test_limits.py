"""Past a limit, input is refused before it costs anything. At the limit, everything works."""

import pytest

from harness import Server
from harness.queries import cpu_seconds, process_status, value
from safety.calls import outcomes

MIB = 2**20
PAST = 512 * MIB // 8 + 1
COLUMN, ROW = "tensor_ones('{9000,1}')", "tensor_ones('{9000}')"
ONE = "'[1.0]'::tensor"
LONG_EMPTY = f"'int8({512 * MIB},0):[]'::tensor"
RANK_16 = "tensor_ones(array_fill(1, '{16}'))"
NPY_HEADER = f"{{''descr'':''<f8'',''fortran_order'':False,''shape'':({PAST},)}}"
PAST_A_LIMIT = [
    *(f"tensor_{kind}('{{{PAST}}}')" for kind in ["zeros", "ones", "random", "randn"]),
    f"tensor_zeros('{{0,{PAST}}}')",
    f"tensor_linspace(0, 1, {PAST})",
    f"tensor_arange(0, {PAST})",
    "tensor_eye(8193)",
    f"'float64({PAST}):base64:'::tensor",
    f"'float64({PAST},0):[]'::tensor",
    "repeat('[', 17)::tensor",
    f"tensor_from_npy('\\x934e554d50590100{len(NPY_HEADER) - 8:02x}00'::bytea || '{NPY_HEADER}')",
    f"{COLUMN} + {ROW}",
    f"sin({COLUMN} * {ROW}) + 1",
    f"outer_product({ROW}, {ROW})",
    f"matmul({COLUMN}, transpose({COLUMN}))",
    f"linear({COLUMN}, {COLUMN})",
    f"pairwise_distance({COLUMN}, {COLUMN})",
    f"covariance({ROW})",
    f"diag({ROW})",
    f"take({COLUMN}, tensor_zeros('{{9000}}', 'int8'), 1)",
    f"take_along_axis({COLUMN}, tensor_zeros('{{1,9000}}', 'int8'), 1)",
    "sliding_window(tensor_ones('{18000}'), 9000)",
    f"broadcast_to({ONE}, '{{{PAST}}}')",
    f"fill_batch_like({ONE}, '{{1,{PAST}}}', 0)",
    f"tile({ONE}, {PAST})",
    f"pad({ONE}, 0, 0, {PAST})",
    f"one_hot(0, {PAST}, 'float64')",
    f"histogram({ONE}, {PAST}, 0, 1)",
    "irfft('float32:[1]', 'float32:[1]', 134217689)",
    "irfft('[1.0]', '[1.0]', 67108859)",
    f"astype({LONG_EMPTY}, 'int16')",
    f"reduce_sum({LONG_EMPTY}, 1)",
    f"{LONG_EMPTY} || {LONG_EMPTY}",
    f"{LONG_EMPTY}::json",
    f"{LONG_EMPTY}::jsonb",
    f"stack(ARRAY[{RANK_16}])",
    f"expand_dims({RANK_16}, 0)",
    f"tensor_agg({RANK_16})",
    f"{RANK_16}::float8[]",
]
# One item or one gap that would take seconds to read, with no chance to cancel, were it longer.
LONG_RUNS = [
    "('[1,' || repeat(' ', {}) || '2]')::tensor",
    "('[1]' || repeat(U&'\\3000', {} / 3))::tensor",
    "('[0.' || repeat('1', {}) || ']')::tensor",
    "fill_like('[1.0]', '0.' || repeat('1', {}))",
    "tensor_fused(repeat(' ', {}) || '-$1', '1'::tensor)",
]


@pytest.fixture(scope="module")
def capped():
    """A backend that has too little address space for a tensor of the largest size."""
    with (
        Server({"shared_buffers": "8MB"}, limits={"as": 480 * MIB}) as server,
        server.database() as db,
    ):
        db.execute("SET statement_timeout = '20s'")
        yield db


def test_a_result_past_a_limit_is_refused_before_it_takes_memory_or_time(capped):
    for expression in PAST_A_LIMIT:
        start = cpu_seconds(capped)
        (got,) = outcomes(capped, [f"SELECT {expression}"])
        assert got.startswith("54000"), (expression, got)
        assert cpu_seconds(capped) - start < 0.5, expression
        assert process_status(capped, "VmHWM") < 64 * 1024, expression


@pytest.mark.parametrize(
    "call", ["rfft(t)", "power_spectrum(reshape(t, '{-1,1}'), 0)", "convolve(t, t, 'same')"]
)
def test_a_long_operand_is_refused_with_no_memory_but_its_own(db, call):
    (got,) = outcomes(db, [f"SELECT {call} FROM tensor_ones('{{50000001}}', 'int8') t"])
    assert got.startswith("54000"), got
    assert process_status(db, "VmHWM") < 250 * 1024


@pytest.mark.parametrize("form", LONG_RUNS)
def test_an_item_or_a_gap_may_have_a_megabyte(module_db, form):
    fits, too_long = outcomes(module_db, [f"SELECT {form.format(n)}" for n in (MIB - 9, 3 * MIB)])
    assert (fits, too_long[:5]) == ("value", "54000")


def test_running_out_of_memory_is_an_error_that_the_connection_survives(capped):
    most = f"tensor_ones('{{{PAST - 1}}}')"
    queries = [most, f"tile({ONE}, {PAST - 1})", "argsort(tensor_ones('{60000000}', 'int8'))"]
    assert {got[:5] for got in outcomes(capped, [f"SELECT {q}" for q in queries])} == {"53200"}
    assert value(capped, "SELECT reduce_sum(tensor_ones('{4000000}'))") == 4e6


@pytest.mark.slow
def test_the_largest_tensor_is_stored_computed_on_dumped_and_restored(server, db):
    count = PAST - 1
    facts = """
        SELECT shape(t), md5(tensor_to_bytes(t)), item(t, -1, -1), reduce_sum(t * 2 + 1),
            reduce_max(matmul(t, tensor_ones('{8192}'))), t[8191][:2]::text
        FROM largest
    """
    db.execute("CREATE TABLE largest (t tensor(float64))")
    db.execute(f"INSERT INTO largest VALUES (reshape(tensor_arange(0, {count}), '{{8192,8192}}'))")
    before = db.execute(facts).fetchone()
    last_row = range(count - 8192, count)
    assert before[0] == [8192, 8192]
    assert before[2:] == (count - 1, count**2, sum(last_row), f"[{last_row[0]}.0,{last_row[1]}.0]")

    dump = server.directory / "largest.dump"
    server.run("pg_dump", "--format=custom", "--compress=0", "--file", dump, db.info.dbname)
    with server.database(extension=False) as restored:
        server.run("pg_restore", "--exit-on-error", "--dbname", restored.info.dbname, dump)
        assert restored.execute(facts).fetchone() == before
        restored.execute(f"COPY largest TO '{server.directory}/largest.copy' (FORMAT binary)")
    db.execute(
        f"TRUNCATE largest; COPY largest FROM '{server.directory}/largest.copy' (FORMAT binary)"
    )
    assert db.execute(facts).fetchone() == before
    for file in server.directory.glob("largest.*"):
        file.unlink()
