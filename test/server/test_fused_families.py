"""Solvers, transforms and encoders are nodes of the graph, and change no result by it."""

import psycopg
import pytest

from harness.queries import counters, plan, unfused_and_fused, value

ENCODED = """tensor_features(
    id, x, n, flag, list, a * 2, reduce_sum(nullif(a, a)), ARRAY[a, a],
    encode_one_hot(city, '{Oslo,NULL,Lima}'), encode_one_hot(city, cities),
    encode_multi_hot(list, '{1,2,NULL}'), encode_hashed(words, 5))"""
EXPRESSIONS = {
    "solve(a * 2, a[0]) + 1": "solve(",
    "lstsq(a[:2], a[0][:2]) * det(a)": "det(",
    "matmul(inv(a), cholesky(matmul(a, transpose(a))))": "cholesky(",
    "matmul((qr(a)).q, (qr(a)).r)": "qr($1, 1)",
    "(svd(a + 1)).s": "svd($1 + $2, 1)",
    "(eigh(a)).eigenvectors * (eigh(a)).eigenvalues": "eigh($1, 0)",
    "irfft((rfft(a, 0)).re, (rfft(a, 0)).im * 2, 3, 0)": "rfft($1, 0, 1)",
    "take(a, (top_k(a[0], 2)).indices) - (top_k(a, 1, 0)).scores": "top_k(",
    f"{ENCODED} * 2": "encode_hashed(",
}


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("""
        CREATE TABLE rows AS
        SELECT id, tensor_randn('{3,3}', id) AS a, nullif(id % 7, 0) / 3::float8 AS x,
            nullif(id % 5, 0) / 7.0 AS n, nullif(id % 3, 0) = 1 AS flag,
            ARRAY[id % 3, nullif(id % 2, 0)] AS list,
            (ARRAY['Oslo', 'Lima', 'Pune'])[id % 4] AS city,
            CASE WHEN id % 2 = 0 THEN '{Lima,Pune}' ELSE '{NULL,Oslo}' END::text[] AS cities,
            CASE WHEN id % 9 > 0 THEN array_fill('w' || id, ARRAY[id % 4]) END AS words
        FROM generate_series(1, 200) id;
        ANALYZE rows""")
    return module_db


@pytest.mark.parametrize(("expression", "node"), EXPRESSIONS.items())
def test_an_expression_is_one_graph_with_the_same_bits(db, expression, node):
    query = f"SELECT id, tensor_send({expression}) FROM rows"
    unfused, fused = unfused_and_fused(db, query)
    assert isinstance(fused, list) and fused == unfused
    programs = {part.partition("'")[0] for part in plan(db, query).split("tensor_fused('")[1:]}
    assert any(node in program for program in programs), programs


def test_encoded_rows_are_batched_with_the_layer_that_reads_them(db):
    query = f"""
        WITH weights AS MATERIALIZED (SELECT tensor_randn('{{3,47}}', 1, 'float32') AS w)
        SELECT id, linear(nan_to_num({ENCODED}), (TABLE weights))::text FROM rows"""
    before = counters(db)["batched_rows"]
    batched = db.execute(query).fetchall()
    assert counters(db)["batched_rows"] - before > 190
    with db.transaction(force_rollback=True):
        db.execute("SET tensor.batching = off; SET tensor.fusion = off")
        assert db.execute(query).fetchall() == batched


def test_a_fused_encoder_keeps_a_collation_that_ignores_case(db):
    with db.transaction(force_rollback=True):
        db.execute(
            "CREATE COLLATION any_case"
            " (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
        encoded = "encode_one_hot(city COLLATE any_case, '{LIMA,OSLO}') * 2"
        assert value(db, f"SELECT ({encoded})::text FROM rows WHERE id = 1") == "float32:[0.0,2.0]"


@pytest.mark.parametrize(
    "call",
    [
        "'encode_one_hot($1, $2)', 1, '{a}'::text[]",
        "'encode_one_hot($1, $2)', 'a', '{a}'::text[]",
        "'encode_one_hot($1, $2)', 1, 1",
        "'encode_multi_hot($1, $2)', 1, '{1}'::int[]",
        "'encode_multi_hot($1, $1)', '{1}'::int[]",
        "'encode_hashed($1, 2)', '{1}'::int[]",
        "'encode_hashed($1 + $1, 2)', '[1]'::tensor",
        "'encode_one_hot($1, $2) + encode_one_hot($1, $3)', 1, '{1}'::int[], '{1,2}'::int[]",
        "'encode_hashed($1, 2) + $1', '{a}'::text[]",
        "'svd($1, 3)', '[[1]]'::tensor",
        "'rfft($1, 0, -1)', '[1]'::tensor",
    ],
)
def test_a_program_that_misuses_one_is_refused(db, call):
    with pytest.raises(psycopg.DataError):
        db.execute(f"SELECT tensor_fused({call})")
