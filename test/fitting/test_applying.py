"""Applying a model is fused and batched, and a model that repeats is read once."""

import pytest

from fitting.tables import store, untidy
from harness.queries import buffers, counters, outcome, plan, value

USES = [
    ("fit_ridge(x, y)", "predict"),
    ("fit_kmeans(x, 9)", "predict"),
    ("fit_kmeans(x, 9)", "transform"),
    ("fit_pca(x, 3)", "transform"),
    ("""fit_pca(x, 35, '{"whiten": true}')""", "transform"),
    ("fit_logistic(x, y > 0)", "predict_proba"),
    ("fit_logistic(x, id % 5)", "predict_proba"),
    ("fit_logistic(x, y > 0)", "predict_label"),
    ("fit_logistic(x, id % 5)", "predict_label"),
]


@pytest.fixture(scope="module", autouse=True)
def samples(module_db):
    x, score = untidy("wide", rows=600)
    store(module_db, x[:, :40].astype("float32"), score)
    module_db.execute("""
        UPDATE samples SET x = CASE WHEN id % 97 = 0 THEN NULL ELSE astype(x, 'float64') END
        WHERE id % 97 < 3; ANALYZE samples
    """)


def fit_models(db, call):
    db.execute(f"""
        DROP TABLE IF EXISTS models;
        CREATE TABLE models AS SELECT id % 3 AS g, {call} AS m FROM samples GROUP BY 1;
        ANALYZE models
    """)


@pytest.mark.parametrize(("call", "function"), USES)
@pytest.mark.parametrize("join", ["g = 0", "g = id % 3"])
def test_a_batch_gives_the_bits_of_single_rows_at_every_level(db, call, function, join):
    fit_models(db, call)
    query = f"SELECT id, {function}(m, x)::text FROM samples JOIN models ON {join}"
    before = counters(db)["batched_rows"]
    batched = outcome(db, query)
    assert len(batched) == 600
    assert counters(db)["batched_rows"] - before > 500
    db.execute("SET tensor.batching = off; SET tensor.simd = scalar")
    assert outcome(db, query) == batched


def test_a_model_is_a_node_of_the_graph(db):
    fit_models(db, "fit_pca(x, 3)")
    db.execute("""CREATE TABLE second AS SELECT fit_logistic(transform(m, x * 2), y > 0) AS c
        FROM samples, models WHERE g = 0""")
    query = "SELECT argmax(predict_proba(c, transform(m, x * 2))) FROM samples, models, second"
    assert "'argmax(predict_proba($1, transform($2, $3 * $4)))'" in plan(db, query)
    fused = outcome(db, query)
    db.execute("SET tensor.fusion = off; SET tensor.batching = off")
    assert outcome(db, query) == fused
    assert set(fused) == {(0,), (1,), (None,)}


@pytest.mark.parametrize("given", ["'[1,2]'::tensor", "'\\x00'::bytea", "1", "'a'"])
def test_a_program_takes_only_a_model_for_a_model(db, given):
    assert outcome(db, f"SELECT tensor_fused('predict($1, $2)', {given}, '[1]'::tensor)") == "22023"


@pytest.mark.parametrize("batching", ["on", "off"])
def test_models_that_take_turns_are_each_fetched_once(db, batching):
    fit_models(db, "fit_pca(x, 35)")
    assert value(db, "SELECT bool_and(pg_column_toast_chunk_id(m) IS NOT NULL) FROM models")
    db.execute(f"SET tensor.batching = {batching}; SET enable_mergejoin = off")
    query = "SELECT {} FROM samples JOIN models ON g = id % 3"
    with_models = query.format("transform(m, x)")
    db.execute(with_models)
    assert buffers(db, with_models) - buffers(db, query.format("x")) < 30
    db.execute("SET tensor.operand_cache = 0; SET tensor.batching = off")
    assert buffers(db, with_models) > 600


def test_a_variable_that_changes_under_one_call_site_is_read_again(db):
    db.execute("""
        CREATE FUNCTION slopes() RETURNS float8[] LANGUAGE plpgsql AS $$
        DECLARE m tensor_model; found float8[];
        BEGIN
            FOREACH m IN ARRAY ARRAY(
                SELECT fit_ridge(ARRAY[i]::tensor, s * i, '{"alpha": 0}')
                FROM unnest('{1,2,1,3}'::int[]) WITH ORDINALITY u(s, n), generate_series(0, 1) i
                GROUP BY n ORDER BY n)
            LOOP
                found := found || predict(m, '[1]');
            END LOOP;
            RETURN found;
        END $$
    """)
    assert value(db, "SELECT slopes()") == pytest.approx([1, 2, 1, 3])


@pytest.mark.parametrize(("call", "function"), USES)
def test_a_bad_element_is_named_in_a_batch_too(db, call, function):
    fit_models(db, call)
    x = "CASE id WHEN 300 THEN scatter(x, 7, 'NaN'::float8) ELSE x END"
    with pytest.raises(Exception, match="element 7 of x is NaN"):
        db.execute(f"SELECT {function}(m, {x}) FROM samples, models")
