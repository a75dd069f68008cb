"""A product has the same bits fused or not, at each SIMD level, and with its weights cached or not.

The values are random floats, since a sum of small whole numbers is exact in any order.
"""

import pytest

from harness.queries import info, value

PRODUCTS = [
    "matmul(a, w)",
    "matmul(transpose(a), v)",
    "matmul(v, a)",
    "matmul(w, transpose(a))",
    "linear(w, a)",
    "relu(linear(v, transpose(a), w))",
    "matmul(transpose(a), a)",
    "matmul(a, transpose(a))",
    "gemm(a, a, 0.3, true)",
    "outer_product(transpose(a[:3]), v)",
]


@pytest.fixture(
    scope="module",
    params=[("float32", 5, 7), ("float32", 70, 133), ("float64", 3, 301), ("float16", 65, 40)],
    ids=str,
)
def factors(module_db, request):
    dtype, rows, columns = request.param
    module_db.execute(f"""
        DROP TABLE IF EXISTS factors;
        CREATE TABLE factors AS
        SELECT id, tensor_randn('{{{rows},{columns}}}', id, '{dtype}') AS a,
            tensor_randn('{{{rows}}}', id + 10, '{dtype}') AS v,
            tensor_randn('{{{columns}}}', id + 20, '{dtype}') AS w
        FROM generate_series(1, 4) id
    """)
    return module_db


@pytest.mark.parametrize("product", PRODUCTS)
def test_a_generated_column_equals_its_expression(factors, product):
    levels = info(factors, "simd_levels").split()
    with factors.transaction(force_rollback=True):
        factors.execute(f"ALTER TABLE factors ADD g tensor GENERATED ALWAYS AS ({product}) STORED")
        for fusion in ("on", "off"):
            for level in levels:
                factors.execute(f"SET LOCAL tensor.fusion = {fusion}")
                factors.execute(f"SET LOCAL tensor.simd = {level}")
                same = value(factors, f"SELECT count(*) FROM factors WHERE g = {product}")
                assert same == 4, (fusion, level)


@pytest.mark.parametrize("product", PRODUCTS[:6])
def test_cached_weights_change_no_bit(factors, product):
    query = f"""
        SELECT array_agg({product} ORDER BY id)::text
        FROM (SELECT id, v, w FROM factors) rows, (SELECT a FROM factors LIMIT 1) weights
    """
    cached = value(factors, query)
    with factors.transaction(force_rollback=True):
        factors.execute("SET LOCAL tensor.operand_cache = 0")
        assert value(factors, query) == cached


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(("rows", "columns"), [(1, 90), (90, 1), (7, 5), (130, 257), (1030, 20)])
def test_a_repeated_transposed_factor_gives_the_unfused_bits(db, dtype, rows, columns):
    """One cached operand is turned in two shapes, on either side, and packed for a vector too."""
    db.execute(f"""
        CREATE TABLE weights AS SELECT tensor_randn('{{{rows},{columns}}}', 1, '{dtype}') AS a;
        CREATE TABLE items AS SELECT id, tensor_randn('{{{rows},9}}', id, '{dtype}') AS x,
            tensor_randn('{{9,{columns}}}', id, '{dtype}') AS y FROM generate_series(2, 6) id
    """)
    query = f"""
        SELECT matmul(transpose(a), x)::text, matmul(y, transpose(a))::text,
            linear(transpose(x), transpose(a))::text, matmul(transpose(a), reduce_sum(x, 1))::text,
            matmul(transpose(reshape(a, '{{{columns},{rows}}}')), transpose(y))::text
        FROM items, (SELECT (SELECT a FROM weights)) AS w (a) ORDER BY id
    """
    fused = db.execute(query).fetchall()
    db.execute("SET tensor.fusion = off; SET tensor.operand_cache = 0")
    assert fused == db.execute(query).fetchall()
