"""What becomes one graph, that each value is computed once, and when a plan is fused."""

import pytest

from harness.queries import counters, outcome, plan, process_status, unfused_and_fused, value

ROWS = """
    CREATE TABLE rows AS
    SELECT id, tensor_randn('{6}', id, 'float32') AS v, tensor_randn('{6,6}', -id, 'float32') AS a,
        nullif(id, 3) AS gap
    FROM generate_series(1, 5) id
"""

PROGRAMS = {
    "argmax(softmax(linear(relu(linear(v, a)), a)))": (
        "argmax(softmax(linear(relu(linear($1, $2)), $2), -1))"
    ),
    "layer_norm(reshape(v, '{2,3}') * 2)": "layer_norm(reshape($1, {2,3}) * $2, $3)",
    "reduce_sum(a * a, 0) / norm(v)": "reduce_sum_along($1 * $1, {0}) / norm($2, false, $3)",
    "l2_normalize(v[1:4] || a[id][:2])": "l2_normalize(concat($1[1:4], $2[$3][:2]), -1)",
    "stack(ARRAY[v, (slice(a, 0, id, id + 1))[0]])": "stack($1, slice($2, 0, $3, $4, 1)[0], 0)",
    "take(a, argmin(v)) - sort(v)": "take($1, argmin($2), 0) - sort($2, -1)",
    "exp(v - 1) / reduce_max(exp(v - 1))": "#1 = exp($1 - $2); #1 / reduce_max(#1)",
    "l2_distance(v - a[0], v)": "l2_distance($1 - $2[0], $1)",
    "v * (v <#> a[id])": "$1 * negative_inner_product($1, $2[$3])",
    "exp(pairwise_distance(a, v, 'l1'))": "exp(pairwise_distance($1, $2, $3))",
    "maxsim(l2_normalize(a), a)": "maxsim(l2_normalize($1, -1), $1)",
    "allclose(v * gap, v)": "allclose($1 * $2, $1, $3, $4)",
}


@pytest.fixture(scope="module")
def rows(module_db):
    module_db.execute(ROWS)
    return module_db


@pytest.mark.parametrize(("expression", "program"), PROGRAMS.items())
def test_an_expression_is_one_graph(rows, expression, program):
    query = f"SELECT id, {expression} FROM rows"
    unfused, fused = unfused_and_fused(rows, query)
    assert len(unfused) == 5
    assert fused == unfused
    assert f"tensor_fused('{program}'" in plan(rows, query)
    assert plan(rows, query).count("tensor_fused") == 1


def test_a_null_item_of_a_fused_array_is_still_an_error(rows):
    query = "SELECT concatenate(ARRAY[v, v * gap]) FROM rows"
    assert unfused_and_fused(rows, query) == ("22004", "22004")


def test_what_lateral_aliases_repeat_is_computed_once(rows):
    steps = "".join(
        f", LATERAL (SELECT if_else(less_equal(take(v, n{i}), 0), n{i} + 1, n{i}) AS n{i + 1}) s{i}"
        for i in range(5)
    )
    query = f"SELECT n5 FROM (SELECT v, argmin(v[:1], 0) AS n0 FROM rows OFFSET 0) first{steps}"
    unfused, fused = unfused_and_fused(rows, query)
    assert len(unfused) == 5
    assert fused == unfused
    assert plan(rows, query).count("take(") == 5


def test_a_long_sum_is_fused_in_parts(rows):
    query = "SELECT v" + "".join(f" + {i}.5" for i in range(300)) + " FROM rows"
    unfused, fused = unfused_and_fused(rows, query)
    assert len(unfused) == 5
    assert fused == unfused
    assert 1 < plan(rows, query).count("tensor_fused") < 10


def test_a_value_is_freed_after_its_last_use(server, rows):
    """Each of the twelve steps makes a tensor of 16 MB."""
    chain = "tensor_ones(ARRAY[2000, 1000 * id])"
    for _ in range(12):
        chain = f"softmax({chain})"
    with server.connect(rows.info.dbname) as fresh:
        value(fresh, "SELECT norm('[1]')")
        before = process_status(fresh, "VmHWM")
        total = value(fresh, f"SELECT reduce_sum({chain}) FROM rows WHERE id = 1")
        assert total == pytest.approx(2000)
        assert process_status(fresh, "VmHWM") - before < 4 * 16 * 1024


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE rows SET v = v * 1 + 0 WHERE id = %s",
        "SELECT v * 1 + 0 FROM rows WHERE id = %s",
        "DELETE FROM rows WHERE id = %s AND norm(v * 2) < 0",
    ],
)
@pytest.mark.parametrize("plans", ["force_generic_plan", "force_custom_plan"])
def test_a_prepared_statement_that_comes_first_is_fused(server, rows, statement, plans):
    with server.connect(rows.info.dbname) as fresh:
        fresh.execute(f"SET plan_cache_mode = {plans}")
        for _ in range(3):
            fresh.execute(statement, [1], prepare=True)
        assert counters(fresh)["fused_calls"] == 3


def test_a_program_needs_the_privilege_on_what_it_calls(db):
    db.execute("""
        CREATE ROLE programmer;
        REVOKE EXECUTE ON FUNCTION matmul FROM PUBLIC;
        SET ROLE programmer;
    """)
    call = "SELECT tensor_fused('matmul($1, $1)', '[[2]]'::tensor)"
    assert outcome(db, call) == "42501"
    db.execute("RESET ROLE; GRANT EXECUTE ON FUNCTION matmul TO programmer; SET ROLE programmer")
    assert outcome(db, call) == [("[[4]]",)]


@pytest.mark.parametrize("revoked", ["tensor_fused", "tensor_add(tensor, smallint)"])
def test_a_fused_plan_is_made_again_after_a_revoke(db, revoked):
    db.execute(f"{ROWS}; PREPARE chain AS SELECT v * 2 + 1 FROM rows")
    assert "tensor_fused" in plan(db, "EXECUTE chain")
    db.execute(f"REVOKE EXECUTE ON FUNCTION {revoked} FROM PUBLIC")
    assert "tensor_fused" not in plan(db, "EXECUTE chain")
