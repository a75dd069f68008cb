"""Seeded random expressions give the same bits, dtypes and errors fused and unfused."""

import numpy as np
import pytest

from harness.queries import counters, unfused_and_fused
from oracle import codec, generate
from oracle.dtypes import DTYPES, FLOATS
from oracle.elementwise import BINARY, UNARY
from oracle.generate import choose

TREES = 150
COLUMNS = "abc"
NUMBERS = ["2", "3::int2", "(-1)", "2::int8", "0.5", "0.1::real", "1e3::float8", "100", "n", "f"]
CONSTANTS = ["'2'::tensor", "'float32:0.25'::tensor", "'int16:[3]'::tensor"]
OPERATORS = [BINARY[name].sql for name in ("add", "subtract", "multiply", "divide")]
FORMS = [
    *OPERATORS * 10,
    *(operation.sql for operation in (*UNARY.values(), *BINARY.values())),
    *["astype({}, 'DTYPE')", "astype({}, 'DTYPE', true)", "({})::tensor(DTYPE)"] * 2,
    *["fill_like({}, NUMBER)", "ones_like({})", "zeros_like({}, 'DTYPE')"],
    *["if_else(greater({}, 1), {}, {})", "clip({}, 0, 5)", "nan_to_num({})", "around({}, 1)"],
    "reshape({}, shape(a))",
]


def tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return choose(rng, COLUMNS)
    form = choose(rng, FORMS).replace("DTYPE", choose(rng, DTYPES + FLOATS * 2).name)
    form = form.replace("NUMBER", choose(rng, NUMBERS))
    operands = [tree(rng, depth - 1) for _ in range(form.count("{}"))]
    if len(operands) > 1 and rng.random() < 0.4:
        first = 1 if form.startswith("if_else") else 0
        operands[rng.integers(first, len(operands))] = choose(rng, NUMBERS + CONSTANTS)
    return form.format(*operands)


def operand_rows(rng):
    """Rows of equal shapes, of broadcasting shapes, past a block, of rank 0, and with a NULL."""
    shapes = [[(37,)] * 3, [(3, 1), (5,), (3, 5)], [(2100,), (1,), (2100,)], [(4,), (), ()]]
    shapes += [[(), (), ()], [(2, 300), (300,), (2, 1)]]
    for row, each in enumerate(shapes * 3):
        dtypes = [choose(rng, FLOATS if row < len(shapes) else DTYPES) for _ in each]
        yield [generate.small(rng, *pair) for pair in zip(dtypes, each, strict=True)]
    yield [generate.mixed(rng, dtype, 70) for dtype in FLOATS[1:]]
    yield [np.ones(3), None, np.ones(3)]
    yield [np.ones((0, 3), np.float32), np.ones(3, np.float32), np.ones(1, np.float32)]


@pytest.fixture(scope="module")
def db(module_db):
    codec.register(module_db)
    module_db.execute("""
        CREATE TABLE operands (id serial, n int DEFAULT 3, f float8 DEFAULT -1.5,
            a tensor, b tensor, c tensor);
        CREATE FUNCTION attempt(expression text) RETURNS TABLE (id int, result text, error text)
        LANGUAGE plpgsql AS $$
        DECLARE
            query text := format('SELECT id, md5((%s)::text), NULL FROM operands', expression);
        BEGIN
            RETURN QUERY EXECUTE query;
        EXCEPTION WHEN data_exception THEN
            FOR id IN SELECT operands.id FROM operands LOOP
                BEGIN
                    EXECUTE query || ' WHERE id = $1' INTO id, result, error USING id;
                EXCEPTION WHEN data_exception THEN
                    result := NULL;
                    error := SQLSTATE;
                END;
                RETURN NEXT;
            END LOOP;
        END $$
    """)
    rows = list(operand_rows(generate.seeded("operands")))
    module_db.cursor().executemany("INSERT INTO operands (a, b, c) VALUES (%b, %b, %b)", rows)
    return module_db


def by_row(rows):
    """A failed scan leaves its first rows behind, and the row-by-row results repeat them."""
    assert isinstance(rows, list), rows
    return {row: (result, error) for row, result, error in rows}


@pytest.mark.parametrize("depth", [2, 3, 5])
def test_random_trees_agree(db, depth):
    rng = generate.seeded("trees", depth)
    calls = counters(db)["fused_calls"]
    values = 0
    for _ in range(TREES // depth * 2):
        expression = tree(rng, depth)
        query = f"SELECT * FROM attempt($${expression}$$)"
        unfused, fused = map(by_row, unfused_and_fused(db, query))
        last = max(unfused)
        for row, (result, error) in unfused.items():
            if not error:
                assert fused[row] == (result, None), (expression, row)
                values += 1
            # An error may be skipped in a value that is not needed: beside the NULL, under the
            # empty result, or under a fill. Of two errors, either may come first.
            elif row < last - 1 and "_like" not in expression:
                assert fused[row][1], (expression, row)
    assert values > TREES * 3
    assert counters(db)["fused_calls"] - calls > values / 2


@pytest.mark.parametrize(
    "expression",
    [
        pytest.param(" + ".join(f"a * {i}.5" for i in range(150)), id="many operands"),
        pytest.param("(a - " * 150 + "c" + ")" * 150, id="deep on the right"),
        pytest.param("".join(f"(a * {i} - " for i in range(60)) + "c" + ")" * 60, id="wide"),
        pytest.param("abs(" * 400 + "a" + ")" * 400, id="many steps"),
    ],
)
def test_a_tree_too_large_for_one_program_still_runs(db, expression):
    unfused, fused = unfused_and_fused(db, f"SELECT {expression} FROM operands WHERE id < 3")
    assert len(unfused) == 2
    assert fused == unfused


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
def test_a_product_with_its_transposes_factor_and_bias_agrees(db, dtype):
    """Small whole numbers keep the sums exact in any order."""
    rng = generate.seeded("products", dtype)
    forms = ["matmul(a, b)", "matmul(transpose(a), b)", "matmul(a, transpose(b))"]
    forms += ["transpose(matmul(a, b))", "matmul(transpose(transpose(a)), b * 2)"]
    forms += ["gemm(transpose(a), b, 2, true)", "linear(a, transpose(b), c)"]
    wrappers = ["{}", "0.1 * {}", "{} * 3", "{} + c", "c + {} * 0.3", "relu({} / 7 - c)", "{} * 0"]
    with db.transaction(force_rollback=True):
        db.execute("CREATE TABLE squares (a tensor, b tensor, c tensor)")
        for a, b in (((5, 5), (5, 5)), ((70, 70),) * 2, ((3, 3, 3),) * 2, ((3,), (3, 3))):
            row = [rng.integers(1, 4, shape).astype(dtype) for shape in (a, b, b[-1:])]
            db.execute("INSERT INTO squares VALUES (%b, %b, %b)", row)
        for form in forms:
            outputs = ", ".join(wrapper.format(form) for wrapper in wrappers)
            matrices_only = "WHERE ndim(a) = 2" if form.startswith(("gemm", "linear")) else ""
            unfused, fused = unfused_and_fused(db, f"SELECT {outputs} FROM squares {matrices_only}")
            assert isinstance(unfused, list) and unfused
            assert fused == unfused, form
