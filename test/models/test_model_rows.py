"""onnx_predict_row and onnx_label_row: each input is the column of its name."""

import numpy as np
import pandas as pd
import psycopg
import pytest
from numpy.testing import assert_allclose
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from harness.queries import outcome, plan, value
from models import zoo
from models.zoo import add, column, stat


@pytest.mark.parametrize(
    "classifier", [LogisticRegression(), GradientBoostingClassifier(n_estimators=9)], ids=type
)
def test_a_pipeline_on_a_frame(db, classifier):
    random, count = np.random.default_rng(0), 600
    frame = pd.DataFrame(
        {
            "age": np.where(random.random(count) < 0.1, np.nan, random.normal(40, 9, count)),
            "visits": random.integers(0, 9, count),
            "city": random.choice(["Oslo", "Zürich", "東京", ""], count),
            "plan": random.choice(["free", "pro"], count),
        }
    ).astype({"age": np.float32, "city": object, "plan": object})
    labels = np.where((frame.age > 40) ^ (frame.city == "Oslo"), "stays", "leaves")
    pipeline = make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), ["age"]),
            (OneHotEncoder(handle_unknown="ignore"), ["city", "visits"]),
            (OrdinalEncoder(), ["plan"]),
        ),
        classifier,
    ).fit(frame[:300], labels[:300])
    add(db, "m", to_onnx(pipeline, frame[:1]).SerializeToString())
    frame.loc[500, "city"] = "Lima"
    db.execute("""CREATE TYPE plan AS ENUM ('pro', 'free');
        CREATE TABLE people (id serial, gone int, age real, visits int2, city varchar, plan plan);
        ALTER TABLE people DROP gone""")
    db.cursor().executemany(
        "INSERT INTO people VALUES (DEFAULT, nullif(%s::real, 'NaN'), %s, %s, %s)",
        frame.to_numpy().tolist(),
    )

    query = "SELECT onnx_predict_row('m', people) FROM people"
    assert "Tensor Batch" in plan(db, query)
    for batching in ("on", "off"):
        db.execute(f"SET tensor.batching = {batching}")
        assert_allclose(column(db, query), pipeline.predict_proba(frame), atol=1e-5)
        ours = column(
            db, "SELECT onnx_label_row('m', r) FROM (SELECT plan, city, visits, age FROM people) r"
        )
        assert ours == list(pipeline.predict(frame))
        assert batching == "off" or stat(db, "runs") < 30


def echo(kind):
    return zoo.model(f"g ({kind} x) => ({kind} y) {{ y = Identity(x) }}")


# For each type of input: a column's value, and what the model is given.
GIVEN = {
    "float[N,1]": {
        "true": "float32:[1.0]",
        "2::int2": "float32:[2.0]",
        "0.5": "float32:[0.5]",
        "'-Infinity'::numeric": "float32:[-Infinity]",
        "3::positive": "float32:[3.0]",
        "NULL::int": "float32:[NaN]",
        "ARRAY[4]": "float32:[4.0]",
        "1e300::float8": "22003",
        "'1'::text": "22000",
        "current_date": "22000",
    },
    "double[N,2]": {
        "ARRAY[0.5, NULL]": "[0.5,NaN]",
        "ARRAY[1, 2]::positive[]": "[1.0,2.0]",
        "'[1,2]'::tensor": "[1.0,2.0]",
        "NULL::tensor": "[NaN,NaN]",
        "'{}'::int[]": "22000",
        "ARRAY['[1,2]'::tensor]": "22000",
        "1": "22000",
    },
    "int64[N]": {
        "9007199254740993::numeric": "9007199254740993",
        "9007199254740993::int8": "9007199254740993",
        "1.5": "22000",
        "'NaN'::numeric": "22000",
        "NULL::int": "22004",
    },
    "bool[N,2,K]": {
        "ARRAY[[true], [false]]": "[[true],[false]]",
        "ARRAY[[true], [NULL::bool]]": "22004",
    },
    "string[N,1]": {
        "'é'::text": "é",
        "'a'::char(3)": "a",
        "'b'::name": "b",
        "ARRAY['c']": "c",
        "NULL::text": "22004",
        "1": "22000",
    },
}


@pytest.mark.parametrize("kind", GIVEN)
def test_each_type_of_column(db, kind):
    add(db, "m", echo(kind))
    db.execute("CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
    function = "onnx_label_row" if "string" in kind else "onnx_predict_row"
    outcomes = {
        given: outcome(db, f"SELECT {function}('m', r)::text FROM (SELECT {given} AS x) r")
        for given in GIVEN[kind]
    }
    assert {k: o if isinstance(o, str) else o[0][0] for k, o in outcomes.items()} == GIVEN[kind]


@pytest.mark.parametrize(
    ("columns", "sqlstate", "message"),
    [
        ("1 AS y", "42703", r'column "x"\nDETAIL: .* x int8\(-1\)'),
        ("1 AS x, 2 AS x", "42702", '"x"'),
        ("'a'::text AS x", "22000", '"x" .* int8, not text'),
        ("NULL::int AS x", "22004", '"x" .* int8, not NULL'),
        ("300 AS x", "22003", r'"x" .* int8, and this integer .*\nDETAIL: .*300'),
    ],
)
def test_an_error_names_the_input(db, columns, sqlstate, message):
    add(db, "m", echo("int8[N]"))
    with pytest.raises(psycopg.Error, match=message) as caught:
        db.execute(f"SELECT onnx_predict_row('m', r) FROM (SELECT {columns}) r")
    assert caught.value.sqlstate == sqlstate


def test_rows_of_several_types_share_a_batch(db):
    add(db, "m", echo("int64[N]"))
    db.execute("""CREATE TYPE one AS (x int); CREATE TYPE two AS (y text, x float8);
        CREATE FUNCTION either(i int) RETURNS record STABLE LANGUAGE plpgsql AS $$ BEGIN
            IF i % 3 = 0 THEN RETURN ROW(i)::one; END IF;
            IF i % 3 = 1 THEN RETURN ROW('', i)::two; END IF;
            RETURN NULL;
        END $$""")
    query = "SELECT onnx_label_row('m', either(i)) FROM generate_series(0, 299) i"
    assert column(db, query) == [None if i % 3 == 2 else str(i) for i in range(300)]
    assert stat(db, "runs") < 15


def test_strings_come_only_from_a_row(db):
    add(db, "m", echo("string[N]"))
    with pytest.raises(psycopg.DataError, match=r'(?s)"x" .* text, not a tensor.*onnx_label_row'):
        db.execute("SELECT onnx_label('m', '1')")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="cannot have a tokenizer"):
        add(db, "m", echo("string[N]"), "{}")


def test_text_is_converted_from_the_encoding_of_the_database(server):
    server.psql("-c", "CREATE DATABASE latin_rows ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    with server.connect("latin_rows") as db:
        db.execute("CREATE EXTENSION tensor_onnx CASCADE")
        graph = """g (string[N] x) => (string[N] y) { y = ai.onnx.ml.LabelEncoder<
            keys_strings = ["é"], values_strings = ["ü"], default_string = "?">(x) }"""
        add(db, "m", zoo.model(graph))
        query = """SELECT string_agg(onnx_label_row('m', r), '')
            FROM (SELECT i, (ARRAY['é', 'e'])[i % 2 + 1] AS x FROM generate_series(0, 99) i) r"""
        assert value(db, query) == "ü?" * 50
        assert stat(db, "runs") < 10
