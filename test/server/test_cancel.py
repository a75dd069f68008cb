"""Long operations answer a cancel within 100 ms.

The time is the backend's CPU time, which a busy machine does not stretch much, and the best of
a few tries counts. Each operation repeats until it is cancelled, and takes several times the
limit, so one that ran to its end would fail.
"""

import time

import pytest
from psycopg import pq

from harness.queries import cpu_seconds, value

LIMIT_SECONDS = 0.1
TRIES = 8
COLUMN = "tensor_zeros('{16777216,1}', 'int8')"
WIDE = "tensor_ones('{128,400000}', 'int8')"
LARGE = "tensor_zeros('{16384,16384}', 'int8')"


def square(n, dtype):
    return f"tensor_ones('{{{n},{n}}}', '{dtype}')"


# The operand `t`, which is quick to make, and what is done with it.
OPERATIONS = {
    "float32 product": (square(4096, "float32"), "matmul(t, t)"),
    "float64 product": ("tensor_ones('{10000,1024}')", "0.5 * matmul(transpose(t), t)"),
    "float16 product": (square(4096, "float16"), "linear(t, t)"),
    "integer product": (square(3500, "int32"), "matmul(t, t)"),
    "batched product": (
        "tensor_ones('{400,1,128,128}', 'float32')",
        "matmul(t, tensor_ones('{16,128,128}', 'float32'))",
    ),
    "broadcast power": ("tensor_linspace(1, 2, 8000)", "reshape(t, '{-1,1}') ^ t"),
    "fused chain": (square(2048, "float64"), "sin(" * 30 + "t" + ")" * 30),
    "broadcast_to": ("'int8:[1,2]'::tensor", "broadcast_to(t, '{268435456,2}')"),
    "tile": (COLUMN, "tile(t, 31)"),
    "take": (COLUMN, "take(t, tensor_zeros('{31}', 'int8'), 1)"),
    "take_along_axis": (COLUMN, "take_along_axis(t, tensor_zeros('{1,31}', 'int8'), 1)"),
    "pad": (COLUMN, "pad(t, 1, 15, 15)"),
    "pad_with": (COLUMN, "pad_with(t, 1, 15, 15, 'wrap')"),
    "power_spectrum": ("tensor_ones('{6000011}')", "power_spectrum(t)"),
    "convolve": ("tensor_ones('{600000}', 'int64') * 1000000", "convolve(t, t)"),
    "conv2d": ("tensor_ones('{64,64,64,64}', 'float32')", "conv2d(t, t, padding => 8)"),
    "bicubic": ("'uint8:[[1,2],[3,4]]'::tensor", "resize(t, '{20000,20000}', 'bicubic')"),
    "resize": ("'uint8:[[1,2],[3,4]]'::tensor", "resize(t, '{20000,20000}', 'nearest')"),
    "interp": ("tensor_random('{3000000}', 1)", "interp(t, tensor_linspace(0, 1, 3000000), t)"),
    "unstack": ("'int8(536870912,0):[]'::tensor", "unstack(t)"),
    "tensor_elements": (COLUMN, "tensor_elements(t)"),
    "unstack in FROM": ("'int8(536870912,0):[]'::tensor", "1 FROM unstack(t)"),
    "fused reduction": ("tensor_linspace(1, 2, 8000)", "norm(reshape(t, '{-1,1}') - t, p => 3)"),
    "reduction of short rows": (COLUMN, "reduce_logsumexp(t, 1)"),
    "softmax": (COLUMN, "softmax(t)"),
    "argsort": ("tensor_random('{8000000}', 1)", "argsort(t)"),
    "median": (COLUMN, "reduce_median(t, 1)"),
    "bucketize": ("tensor_random('{3000000}', 1)", "bucketize(t, tensor_linspace(0, 1, 4000000))"),
    "covariance": ("tensor_ones('{4096}')", "covariance(t) FROM generate_series(1, 2000)"),
    "random values": ("'[60000000]'::tensor", "tensor_randn(t::int[])"),
    "text output": ("tensor_random('{4194304}', 1, 'float16')", "t::text"),
    "text input": ("'float16:[' || repeat('1 ', 12000000) || ']'", "t::tensor"),
    "numeric array": ("tensor_random('{4000000}', 1)", "t::numeric[]"),
    "describe": (LARGE, "describe(t)"),
    "plot": (LARGE, "plot(t)"),
    "pretty": ("tensor_ones(array_fill(3, '{16}'), 'float16')", "pretty(t)"),
    "equality": (LARGE, "t = astype(t, 'uint8')"),
    "hash": (LARGE, "tensor_hash(t)"),
    "distance": (LARGE, "t <-> t"),
    "pairwise distances": (square(2048, "float32"), "pairwise_distance(t, t, 'l1')"),
    "pairwise distances of bools": ("tensor_ones('{8000,999}', 'bool')", "pairwise_distance(t, t)"),
    "batch of decompositions": ("tensor_random('{4000,40,40}', 1, 'float16')", "svd(t)"),
    "lstsq of many columns": (WIDE, "lstsq(tensor_random('{128,128}', 1), t)"),
    "deficient lstsq of many columns": (WIDE, "lstsq(tensor_ones('{128,128}'), t)"),
    "solve of many columns": (
        "tensor_ones('{512,32000}', 'int8')",
        "solve(tensor_random('{512,512}', 1), t)",
    ),
    "maxsim of short rows": ("tensor_ones('{1000000,2}')", "maxsim(t, t)"),
    "maxsim": (square(3000, "float32"), "maxsim(t, t)"),
    "maxsim of bits": (square(6000, "uint8"), "maxsim(t, t, 'hamming')"),
    "nearest neighbors": (
        "tensor_random('{40000,256}', 1, 'float32')",
        "nearest_neighbors(value, index, t, 3) FROM unstack(t)",
    ),
    "nearest neighbors that tie": (
        "tensor_ones('{20000,512}', 'int8')",
        "nearest_neighbors(value, index, t, 3, 'cosine') FROM unstack(t)",
    ),
    "packbits": ("tensor_ones('{100000000,1}', 'int8')", "unpackbits(packbits(t), 3)"),
    "einsum": (square(3000, "float32"), "einsum('ij,jk,kl', t, t, t)"),
    "einsum of short rows": (COLUMN, "einsum('ij,kj,kl->i', t, t, t)"),
    "einsum of a stack": ("tensor_ones('{8000000,2}', 'int8')", "einsum('ij,ij->i', t, t)"),
    "scatter_add": (COLUMN, "scatter_add(t, tensor_zeros('{31}', 'int8'), 0, 1)"),
    "argwhere": (LARGE, "argwhere(t)"),
    "quantiles of short rows": (COLUMN, "reduce_quantiles(t, '{0,0.5,1}', 1)"),
    "multi-hot search": (
        "tensor_arange(0, 20000, 1, 'int32')",
        "encode_multi_hot(t::int[]::money[], t::int[]::money[])",
    ),
    "variance along an axis": (LARGE, "reduce_var(t, 0)"),
    "quantile": (LARGE, "reduce_quantile(t, 0.3)"),
    "histogram": (LARGE, "histogram(t, 10, 0, 1)"),
}

# These have stages, any of which could be the one that does not ask. `t` is the operand.
VALUES = "tensor_random('{33554432}', 1)"
BYTES = "tensor_zeros('{268435456}', 'bool')"
DIGITS = "tensor_ones('{16000000}', 'int8')"
STATE = "tensor_state_add_sum(NULL, t)"
STAGED = {
    "sort": (VALUES, "sort(t)"),
    "top_k": (VALUES, "top_k(t, 15000000)"),
    "cumsum": (f"reshape({VALUES}, '{{-1,128}}')", "cumsum(t, 0)"),
    "rfft": (VALUES, "rfft(t)"),
    "irfft of a prime length": (VALUES, "irfft(t, t, 12000017)"),
    "convolve by the FFT": (VALUES, "convolve(t, t[:4000000])"),
    "convolve of infinities": ("tensor_ones('{300000}') / 0", "convolve(t, t[:30000])"),
    "wide product": ("tensor_ones('{256,2}')", "matmul(t, tensor_ones('{2,262144}'))"),
    "sum of rows": (VALUES, f"tensor_state_sum(tensor_state_add_sum({STATE}, t))"),
    "variance of rows": (DIGITS, "tensor_state_var_pop(tensor_state_add_moments(NULL, t))"),
    "first state of a sum": (VALUES, "sum(t) FROM generate_series(1, 2)"),
    "wide covariance": ("tensor_ones('{8192}')", "covariance(t) FROM generate_series(1, 70)"),
    "tensor_agg": (DIGITS, "tensor_agg(t) FROM generate_series(1, 32)"),
    "many neighbors": (
        "tensor_random('{4000,2}', 1)",
        "nearest_neighbors(value, index, t, 3000) FROM unstack(t)",
    ),
    "quantiles": (VALUES, "reduce_quantiles(t, '{0.1,0.5,0.9}', 0)"),
    "median of rows": (DIGITS, "median(t) FROM generate_series(1, 2)"),
    "bincount": (BYTES, "bincount(t[:100000000])"),
    "features": (BYTES, "tensor_features(t[:100000000])"),
    "bit strings": (BYTES, "tensor_from_bit(tensor_to_bit(t))"),
    "state to binary": (VALUES, f"tensor_state_send({STATE})"),
    "state to text": (VALUES, f"tensor_state_out({STATE})"),
    "binary output": (VALUES, "tensor_send(t)"),
    "raw bytes": (BYTES, "tensor_from_bytes(tensor_to_bytes(t), 'bool')"),
    "npy": (VALUES, "tensor_from_npy(tensor_to_npy(t))"),
    "base64": (VALUES, "tensor_in(tensor_out(t), 0, -1)"),
    "cast": (VALUES, "astype(astype(t, 'float16'), 'int64')"),
    "arrays": (VALUES, "t::float8[]::tensor"),
    "numeric arrays": ("tensor_ones('{30000000}', 'int8')", "t::numeric[]::tensor"),
    "to json": ("tensor_zeros('{100000000}', 'bool')", "t::json"),
    "from jsonb": (f"{DIGITS}::jsonb", "t::tensor"),
    "to jsonb": (DIGITS, "t::jsonb"),
}


def perform(operation):
    """The result is dropped, since PL/pgSQL's copying of it is not ours to interrupt."""
    expression, keyword, source = operation.partition(" FROM ")
    return f"PERFORM ({expression}) IS NULL{keyword}{source}"


def block(operand, statement):
    cast = operand.rpartition("::")[2]
    kind = cast if cast in ("jsonb", "text[]") else "text" if "repeat" in operand else "tensor"
    return f"""
        DO $$ DECLARE t {kind} := {operand}; BEGIN
            RAISE NOTICE 'starting';
            {statement};
        END $$
    """


def seconds_to_run(db, operand, operation):
    starts = []
    db.add_notice_handler(lambda _: starts.append(cpu_seconds(db)))
    db.execute(block(operand, perform(operation)))
    return cpu_seconds(db) - starts[0]


def seconds_to_cancel(db, operand, operation, delay):
    """The operation's turn has come once the notice arrives."""
    notices = []
    db.add_notice_handler(notices.append)
    db.pgconn.send_query(block(operand, f"LOOP {perform(operation)}; END LOOP").encode())
    start = None
    while start is None or cpu_seconds(db) < start + delay:
        time.sleep(0.002)
        db.pgconn.consume_input()
        assert db.pgconn.is_busy(), db.pgconn.get_result().error_message
        if notices and start is None:
            start = cpu_seconds(db)

    db.cancel()
    cancelled = cpu_seconds(db)
    (result,) = iter(db.pgconn.get_result, None)
    assert result.error_field(pq.DiagnosticField.SQLSTATE) == b"57014"
    return cpu_seconds(db) - cancelled


@pytest.fixture
def db(server, module_db):
    with server.connect(module_db.info.dbname) as connection:
        # A custom plan would copy the operand, which is slow and not ours to interrupt.
        connection.execute("SET plan_cache_mode = force_generic_plan")
        yield connection


def check_cancel(db, operand, operation, delay):
    times = []
    while min(times, default=1) > LIMIT_SECONDS:
        assert len(times) < TRIES, (delay, times)
        times.append(seconds_to_cancel(db, operand, operation, delay))
    assert value(db, "SELECT matmul('[1.0,2.0]', '[3.0,4.0]') + 1") == "12.0"


@pytest.mark.parametrize(("operand", "operation"), OPERATIONS.values(), ids=OPERATIONS)
@pytest.mark.slow
def test_a_cancel_is_answered_promptly(db, operand, operation):
    check_cancel(db, operand, operation, 0.15)


# Many tokens, one long token that is not ASCII, and tokens spread over a great width.
TOKENS = [
    ("array_fill('ab'::text, '{30000000}')", 1000),
    ("ARRAY[repeat(repeat('é', 1000), 100000)]", 1000),
    ("ARRAY(SELECT generate_series(1, 1000000)::text)", 134_000_000),
]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1"])
def test_a_cancel_of_encode_hashed_is_answered_at_every_stage(server, module_db, encoding):
    name = f"tokens_in_{encoding.lower()}"
    module_db.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding} LOCALE 'C'")
    with server.connect(name) as db:
        db.execute("CREATE EXTENSION tensor; SET plan_cache_mode = force_generic_plan")
        for tokens, width in TOKENS:
            operand, operation = f"{tokens}::text[]", f"encode_hashed(t, {width})"
            seconds = seconds_to_run(db, operand, operation)
            for share in (0.02, 0.7):
                check_cancel(db, operand, operation, share * seconds)
    server.drop_database(name)


@pytest.mark.slow
@pytest.mark.parametrize(("operand", "operation"), STAGED.values(), ids=STAGED)
def test_a_cancel_is_answered_at_every_stage(db, operand, operation):
    seconds = seconds_to_run(db, operand, operation)
    for share in (0.1, 0.35, 0.6, 0.85):
        check_cancel(db, operand, operation, share * seconds)
