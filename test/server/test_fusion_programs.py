"""A program that is written by hand is untrusted: a malformed one is an error, not a crash."""

import psycopg
import pytest

from oracle.generate import choose, seeded

CALL = "SELECT tensor_fused(%s, 'float32:[[1,2],[3,4]]'::tensor, 'int8:[1,2]'::tensor, 2, 0.5)"

MALFORMED = ["", " ", "$", "$0", "$5", "$-1", "$99999999999999999999", "$1 $2", "$1 +", "* $1"]
MALFORMED += ["()", "($1", "$1)", "$1,", "$1; $2", "exp", "exp(", "exp()", "exp($1,)", "nope($1)"]
MALFORMED += ["exp($1, $2)", "maximum($1)", "if_else($1, $2)", "matmul($1)", "float32", "é($1)"]
MALFORMED += ["astype($1)", "astype($1, $2)", "astype($1, real)", "astype(float32, $1)"]
MALFORMED += ["$1 + float32", "x" * 100000 + "($1)", "(" * 100000, "-" * 100000, "exp(" * 100000]
MALFORMED += ["$1" + " + $1" * 100000, "(" * 100000 + "$1" + ")" * 100000]

TOKENS = ["$1", "$2", "$3", "$4", "$5", "+", "-", "*", "/", "^", "(", ")", ",", "float16", "exp("]
TOKENS += [
    "astype(",
    "matmul(",
    "transpose(",
    "linear(",
    "gemm(",
    "clip(",
    "fill_like(",
    "if_else(",
]
VALID = [
    "astype( exp( $1 ) * $3 , float16 ) - $2 ^ $4",
    "$4 * matmul( transpose( $1 ) , $1 ) + $2 * $3",
    "if_else( $2 , clip( $1 , $4 , $3 ) , - $2 / $3 )",
]


def refusal(db, query, *parameters):
    try:
        db.execute(query, parameters or None)
    except psycopg.DatabaseError as error:
        assert len(str(error)) < 1000
        return error.sqlstate
    return None


@pytest.mark.parametrize("program", MALFORMED, ids=lambda program: ascii(program[:24]))
def test_a_malformed_program_is_refused(module_db, program):
    assert refusal(module_db, CALL, program) in ("22P02", "22023", "54000")


@pytest.mark.parametrize(
    "operands",
    ["'a'::text, 1", "point(1, 2), '1'::tensor", "'1'::tensor, ARRAY[1]", "VARIADIC ARRAY[1, 2]"],
)
def test_an_operand_of_another_type_is_refused(module_db, operands):
    assert refusal(module_db, f"SELECT tensor_fused('$1 + $2', {operands})")[:2] in ("22", "42")


def test_a_damaged_program_runs_or_is_refused(module_db):
    rng = seeded("programs")
    assert [refusal(module_db, CALL, program) for program in VALID] == [None] * len(VALID)
    for _ in range(1500):
        tokens = choose(rng, VALID).split()
        for _ in range(rng.integers(1, 3)):
            at = rng.integers(len(tokens))
            tokens[at : at + rng.integers(2)] = [choose(rng, TOKENS)] * rng.integers(2)
        program = " ".join(tokens)
        assert (refusal(module_db, CALL, program) or "22")[:2] == "22", program


def test_the_program_may_change_from_row_to_row(module_db):
    query = """
        SELECT tensor_fused(program, '[6]'::tensor, 2)
        FROM unnest(ARRAY['$1 + $2', '$1 - $2', NULL, '$1 / $2', '$1 + $2']) AS program
    """
    assert [row[0] for row in module_db.execute(query)] == ["[8]", "[4]", None, "[3.0]", "[8]"]
