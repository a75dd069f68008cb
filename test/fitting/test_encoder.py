"""fit_encoder and encode_row give what scikit-learn's imputer, scaler and one-hot encoder do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fitting.tables import Fitted, array
from harness.queries import outcome, plan, value

PEOPLE = """
    DROP TABLE IF EXISTS people;
    SELECT setseed(0.5);
    CREATE TABLE people AS SELECT id, 0 AS gone,
        nullif(floor(random() * 80), 7)::int AS age,
        CASE WHEN id % 9 = 0 THEN 'NaN' ELSE exp(random() * 12) END::float8 AS income,
        round(random()::numeric, 3) AS share,
        CASE WHEN id % 5 > 0 THEN random() < 0.3 END AS member,
        date '1950-01-01' + (random() * 20000)::int AS born,
        to_timestamp(1700000000 + random() * 9) AS seen,
        0.1::real AS flat,
        ARRAY[random(), nullif(id % 4, 0)] AS pair,
        CASE WHEN id % 6 > 0 THEN tensor_random('{1,2}', id, 'float32') END AS v,
        (ARRAY['Oslo', 'lima', 'Århus', '', NULL])[1 + floor(random() * 5)] AS city,
        'w' || floor(30 * random() ^ 3) AS word
    FROM generate_series(1, 3000) id;
    ALTER TABLE people DROP gone
"""
NUMBERS = """age, income, share, member::int, extract(epoch FROM born), extract(epoch FROM seen),
    flat, pair[1], pair[2], v[0][0]::float8, v[0][1]::float8"""


@pytest.fixture(scope="module", autouse=True)
def people(module_db):
    module_db.execute(PEOPLE)


def columns(db, expressions):
    return np.array(db.execute(f"SELECT {expressions} FROM people ORDER BY id").fetchall(), object)


def encoded(db, encoder):
    query = "SELECT tensor_agg(encode_row(%s, p) ORDER BY id) FROM people p"
    return array(db, query, encoder.text)


def fit(db, options=""):
    return Fitted(db, f"""fit_encoder(p, '{{"ignore": ["id"] {options}}}')""", "people p")


@pytest.mark.parametrize("most", [100, 12, 4, 1])
def test_every_kind_of_column_is_encoded_as_scikit_learn_does(db, most):
    ours = fit(db, f', "max_categories": {most}')
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    words = OneHotEncoder(max_categories=most, sparse_output=False)
    given = columns(db, NUMBERS.replace("flat", "flat::float8")).astype(float)
    expected = np.c_[numbers.fit_transform(given), words.fit_transform(columns(db, "city, word"))]
    got = encoded(db, ours)
    assert got.dtype == np.float32
    assert_allclose(got, expected, atol=2e-6, rtol=1e-6)
    assert_allclose(ours["mean"], numbers[1].mean_, rtol=1e-12)
    assert_allclose(ours["scale"], numbers[1].scale_, rtol=1e-7)
    assert len(ours.info["feature_names"]) == got.shape[1]


def test_the_names_say_what_each_position_is(db):
    names = fit(db, ', "max_categories": 5').info["feature_names"]
    assert names[6:16] == [
        *["flat", "pair[0]", "pair[1]", "v[0]", "v[1]"],
        *["city=", "city=Oslo", "city=lima", "city=Århus", "city=NULL"],
    ]
    assert names[-1] == "word=(infrequent)"


def test_without_scaling_only_missing_values_change(db):
    expected = SimpleImputer().fit_transform(columns(db, NUMBERS).astype(float))
    assert_allclose(encoded(db, fit(db, ', "scale": false'))[:, :11], expected, rtol=1e-6)


def test_a_parallel_plan_gives_the_same_encoder(db):
    serial = fit(db, ', "max_categories": 12')
    db.execute("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
    db.execute("SET parallel_leader_participation = off")
    assert "Partial Aggregate" in plan(db, "SELECT fit_encoder(p) FROM people p")
    parallel = fit(db, ', "max_categories": 12')
    assert parallel.info == serial.info
    assert_allclose(encoded(db, parallel), encoded(db, serial), atol=1e-6)
    times = """fit_encoder(p, '{"categorical": ["seen", "born"]}')"""
    assert Fitted(db, times, "people p WHERE id < 3").info["rows"] == 2


def test_a_category_is_found_whatever_the_settings(db):
    rows = """(SELECT to_timestamp(i) t, date '2024-01-02' + i d, i / 3.0::float8 f,
        i * interval '25 hours' n FROM generate_series(1, 2) i) r"""
    encoder = Fitted(db, """fit_encoder(r, '{"categorical": ["t", "d", "f", "n"]}')""", rows)
    assert encoder.info["feature_names"][::2] == [
        *["t=1970-01-01 00:00:01+00", "d=2024-01-03", "f=0.3333333333333333", "n=25:00:00"]
    ]
    db.execute("""SET datestyle = 'sql, dmy'; SET timezone = 'Asia/Tokyo';
        SET extra_float_digits = -9; SET intervalstyle = iso_8601""")
    got = array(db, f"SELECT tensor_agg(encode_row(%s, r)) FROM {rows}", encoder.text)
    assert_array_equal(got, np.tile(np.eye(2), 4))


def test_each_group_may_have_its_own_options_and_encoder(db):
    got = value(
        db,
        """
        WITH r AS (SELECT i % 2 AS g, i AS a, -i AS b FROM generate_series(1, 4) i),
        e AS (SELECT g, fit_encoder(r, jsonb_build_object('scale', false, 'ignore',
                  ARRAY['g', CASE g WHEN 0 THEN 'a' ELSE 'b' END])) AS e FROM r GROUP BY g)
        SELECT array_agg(encode_row(e, r)::float8 ORDER BY a) FROM r JOIN e USING (g)
        """,
    )
    assert got == [1, -2, 3, -4]


def test_a_call_site_follows_a_table_whose_columns_change(db):
    db.execute("""
        CREATE TABLE changing AS SELECT 1 AS a, 2 AS b;
        CREATE TABLE kept AS SELECT fit_encoder(c, '{"scale": false}') AS e FROM changing c;
        CREATE FUNCTION encode(e tensor_model, r changing) RETURNS text LANGUAGE plpgsql
            AS 'BEGIN RETURN encode_row(e, r); END'
    """)
    query = "SELECT encode(e, c) FROM kept, changing c"
    with db.transaction():
        assert value(db, query) == "float32:[1.0,2.0]"
        db.execute("ALTER TABLE changing DROP a; ALTER TABLE changing ADD a float8 DEFAULT 7.5")
        assert value(db, query) == "float32:[7.5,2.0]"


@pytest.mark.parametrize(
    ("fitted", "given", "state"),
    [
        ("1 a, 2 a", "1 a", "42702"),
        ("gen_random_uuid() a", "1 a", "42804"),
        ("1 a", "'x'::text a", "42804"),
        ("1 a", "1 b", "42703"),
        ("'infinity'::date a", "1 a", "22000"),
        ("1 a", "'infinity'::float8 a", "22000"),
        ("1 a", "1e100 a", "22003"),
        ("ARRAY[1] a", "ARRAY[1, 2] a", "22000"),
        ("unnest(ARRAY['[1]', '[1,2]']::tensor[]) a", "1 a", "22000"),
    ],
)
def test_what_cannot_be_encoded_is_an_error(db, fitted, given, state):
    encoder = f"SELECT fit_encoder(r) FROM (SELECT {fitted}) r"
    assert outcome(db, f"SELECT encode_row(({encoder}), n) FROM (SELECT {given}) n") == state


def test_a_model_moves_to_a_database_of_another_encoding(db, server):
    text = Fitted(db, "fit_encoder(r)", """(VALUES ('Århus'), ('Oslo')) r("by_å")""").text
    db.execute("CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    with server.connect("latin") as latin:
        latin.execute("CREATE EXTENSION tensor")
        row = """(SELECT 'Århus'::text AS "by_å") r"""
        assert (
            value(latin, f"SELECT encode_row(%s, r)::text FROM {row}", text) == "float32:[0.0,1.0]"
        )
        assert value(latin, "SELECT model_info(%s)->'feature_names'->>1", text) == "by_å=Århus"
    db.execute("DROP DATABASE latin")
