"""Operators between a tensor and a SQL array, and tensors assigned to columns of numbers."""

import pytest

from harness.queries import outcome, plan, value

SYMBOLS = ["+", "-", "*", "/", "=", "<>", "<->", "<+>", "<=>", "<#>", "<~>"]
ARRAYS = [f"'{{3,1}}'::{name}[]" for name in ("int2", "int4", "int8", "real", "float8", "numeric")]
ARRAYS += ["'{t,f}'::bool[]", "'{{3},{1}}'::int[]", "'{}'::int[]", "'{1,NULL}'::int[]"]
ARRAYS += ["NULL::int[]", "'{3,1}'::pair"]


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("""
        CREATE DOMAIN pair AS int[];
        CREATE TABLE items (v tensor, numbers float8[]);
        INSERT INTO items VALUES ('float32:[3,1]', '{0.5,2}'), ('[true,true]', '{1,1}')""")
    return module_db


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_an_array_acts_as_its_cast(db, symbol):
    answers = 0
    for tensor in ("v", "'[true,false]'::tensor"):
        for array in [*ARRAYS, "numbers"]:
            for form in (f"{tensor} {symbol} {{}}", f"{{}} {symbol} {tensor}"):
                query = f"SELECT {form} FROM items"
                got = outcome(db, query.format(array))
                assert got == outcome(db, query.format(f"{array}::tensor")), (form, array)
                answers += isinstance(got, list)
    assert answers > 4


def test_the_call_is_simplified_and_fuses(db):
    assert "(v <=> 'int32:[1,2]'::tensor)" in plan(db, "SELECT v <=> ARRAY[1, 2] FROM items")
    assert "tensor_fused('($1 - $2) * $3'" in plan(db, "SELECT (v - numbers) * ARRAY[2] FROM items")


@pytest.mark.parametrize("array", ["ARRAY['1']", "ARRAY[v]", "ARRAY[now()]", "ARRAY['{1}'::pair]"])
@pytest.mark.parametrize("form", ["v + {}", "{} = v::tensor(float32)", "NULLIF(v, {})"])
def test_an_array_of_anything_else_is_refused(db, form, array):
    assert outcome(db, f"SELECT {form.format(array)} FROM items") == "42804"


@pytest.mark.parametrize(
    "call",
    [
        "'{1}' = ARRAY[1]",
        "ARRAY[1.5] <> '{1}'",
        "'{a}' = ARRAY['a']",
        "'{1}'::pair = '{1}'",
        "ARRAY[1] IN ('{1}', '{2}')",
        "'{\"a\":1}' - ARRAY['a'] = '{}'",
        "'1 2'::int2vector = '1 2'",
    ],
)
def test_calls_on_arrays_stay_with_the_built_in_operators(db, call):
    assert value(db, f"SELECT {call}") is True
    with db.transaction(force_rollback=True):
        db.execute(f"CREATE VIEW called AS SELECT {call}")
        assert not value(
            db,
            """SELECT count(*) FROM pg_depend JOIN pg_rewrite r ON objid = r.oid
            WHERE ev_class = 'called'::regclass AND refclassid = 'pg_operator'::regclass""",
        )


@pytest.mark.parametrize("name", ["int2", "int4", "int8", "real", "float8", "numeric"])
def test_one_element_may_be_assigned_to_a_column_of_numbers(db, name):
    db.execute(f"CREATE TABLE scores_{name} AS SELECT '[7,8]'::tensor AS v, 0::{name} AS score")
    assert value(db, f"UPDATE scores_{name} SET score = v[1] RETURNING score") == 8
    assert outcome(db, f"UPDATE scores_{name} SET score = v RETURNING score") == "22000"
