"""argmin(pairwise_distance(...)) is one call, batched as a product, with the unfused result."""

import pytest

from harness.queries import outcome, plan, unfused_and_fused, value

# Half of the centres lie a few roundings from another, and some are exact copies.
TABLES = """
    CREATE TABLE centres AS
    SELECT concatenate(ARRAY[c, c + tensor_randn('{35,24}', 1, 'float32') * 1e-7, c[:5]]) AS c
    FROM tensor_randn('{35,24}', 0, 'float32') c;
    CREATE TABLE points AS
    SELECT id, CASE id % 20
        WHEN 0 THEN NULL WHEN 1 THEN v * 0 WHEN 2 THEN v * 'NaN'::float8 WHEN 3 THEN v * 1e30
        WHEN 4 THEN v * 1e-30 WHEN 5 THEN c[id % 75] WHEN 6 THEN (c[id % 75] + c[id % 7]) / 2
        WHEN 7 THEN v * 'Infinity'::float8 ELSE v END AS v
    FROM centres, generate_series(1, 240) id, tensor_randn('{24}', id + 1, 'float32') v;
    ANALYZE;
"""
METRICS = ["l2", "cosine", "inner_product", "l1"]

BATCHED = [
    "argmin(pairwise_distance(expand_dims(v, 0), {c}))",
    "argmin(pairwise_distance(v, {c}))",
    "argmin(pairwise_distance({c}, v))",
    "argmin(pairwise_distance({c}, expand_dims(v, 0)), 0)",
    "argmin(pairwise_distance(v, {c}), -1, keepdims => true)",
    "argmin(pairwise_distance(reshape(v || v * v, '{{2,-1}}'), {c}), 1)",
    "argmin(pairwise_distance({c}, reshape(v || (-v), '{{2,-1}}')), 0) + 1",
]
OTHERS = [
    "argmin(pairwise_distance(reshape(v || (-v), '{{2,-1}}'), {c}))",
    "argmin(pairwise_distance(reshape(v || (-v), '{{2,-1}}'), {c}), 0)",
    "argmin(pairwise_distance(v, v))",
    "argmin(pairwise_distance({c}, expand_dims(v, 0)), 1)",
    "argmin(pairwise_distance((expand_dims(v, 0))[:0], {c}), 1)",
    "argmin(pairwise_distance(v[:0], {c}[:][:0]))",
    "argmin(pairwise_distance(reshape(v, '{{2,12}}'), reshape({c}, '{{-1,12}}')), 1)"
    " + argmin(pairwise_distance(v, {c}))",
    "take(pairwise_distance(v, {c}), argmin(pairwise_distance(v, {c})))",
]
CENTRES = {
    "with a zero": "concatenate(ARRAY[c, c[:2] * 0])",
    "with NaN": "concatenate(ARRAY[c, c[:2] * 'NaN'::float8, c])",
    "with huge ones": "concatenate(ARRAY[c[:2] * 1e30, c, c[:1] * 'Infinity'::float8])",
    "all alike": "tile(c[:1], '{20,1}')",
    "few": "c[:3]",
}
C = "(SELECT c FROM centres)"


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute(TABLES)
    return module_db


def check(db, expression, source="points"):
    query = f"SELECT id, ({expression})::text FROM {source}"
    unfused, batched = unfused_and_fused(db, query)
    assert len(unfused) == 240
    assert batched == unfused
    with db.transaction():
        db.execute("SET LOCAL tensor.batching = off")
        assert outcome(db, query) == unfused


@pytest.mark.parametrize("form", BATCHED)
def test_each_way_to_ask_for_the_nearest_centre_is_batched(db, form):
    expression = form.format(c=C)
    check(db, expression)
    assert "Tensor Batch" in plan(db, f"SELECT {expression} FROM points")


@pytest.mark.parametrize("form", OTHERS)
def test_other_argmins_of_distances_are_as_unfused(db, form):
    check(db, form.format(c=C))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("centres", CENTRES.values(), ids=list(CENTRES))
def test_ties_and_nan_go_to_the_first_centre(db, metric, centres):
    c = f"(SELECT {centres} FROM centres)"
    check(db, f"argmin(pairwise_distance(v, {c}, '{metric}'))")
    check(db, f"argmin(pairwise_distance({c}, v, '{metric}'))")


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("rows", "centres", "offset"),
    [
        ("float16", "float32", 0),
        ("float64", "bfloat16", 0),
        ("float32", "float32", 10**6),
        ("int8", "int8", 0),
        ("uint8", "float64", 100),
        ("int64", "int64", 2**60),
    ],
)
def test_every_dtype_finds_the_centre_that_measuring_finds(db, metric, rows, centres, offset):
    v = f"astype(astype(tensor_randn('{{24}}', id) * 3, 'int64') + {offset}, '{rows}')"
    c = f"(SELECT astype(astype(c * 3, 'int64') + {offset}, '{centres}') FROM centres)"
    source = f"(SELECT id, {v} AS v FROM points OFFSET 0) converted"
    check(db, f"argmin(pairwise_distance({c}, v, '{metric}'))", source)


@pytest.mark.parametrize(
    ("expression", "sqlstate"),
    [
        (f"argmin(pairwise_distance(v[:5], {C}))", "22000"),
        (f"argmin(pairwise_distance(v, {C}[:0]))", "22000"),
        (f"argmin(pairwise_distance(v, {C}, 'hamming'))", "22023"),
        (f"argmin(pairwise_distance(v, {C}, 'nearest'))", "22023"),
        (f"argmin(pairwise_distance(v, {C}), 1)", "22023"),
    ],
)
def test_errors_are_as_unfused(db, expression, sqlstate):
    assert unfused_and_fused(db, f"SELECT {expression} FROM points") == (sqlstate, sqlstate)


def test_a_centre_is_nearest_to_itself_or_to_an_earlier_copy(db):
    nearest = "SELECT argmin(pairwise_distance(c, c), 1)::int[] FROM centres"
    assert value(db, nearest) == [*range(70), *range(5)]
