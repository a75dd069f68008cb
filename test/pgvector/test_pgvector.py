"""The extension tensor_pgvector, and tensor in one database with pgvector."""

import numpy as np
import psycopg
import pytest

from harness.queries import value

ROWS, WIDTH = 600, 16


@pytest.fixture(scope="module")
def both(module_db):
    module_db.execute("CREATE EXTENSION tensor_pgvector CASCADE")
    return module_db


@pytest.fixture
def data(both):
    """The contents of the table `items`, whose column `v` is a vector."""
    rows = np.random.default_rng(7).normal(size=(ROWS, WIDTH)).astype(np.float32)
    with both.transaction(force_rollback=True):
        both.execute(f"CREATE TABLE items (id int, v vector({WIDTH}))")
        with both.cursor().copy("COPY items FROM STDIN") as copy:
            for i, row in enumerate(rows):
                copy.write_row((i, str(row.tolist())))
        yield rows


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("'[1,2.5]'::vector::tensor", "float32:[1.0,2.5]"),
        ("'[1,2.5]'::halfvec::tensor", "float16:[1.0,2.5]"),
        ("'[1,2.5]'::vector::tensor(int8)", "int8:[1,2]"),
        ("'[1,0.1]'::tensor::vector(2)", "[1,0.1]"),
        ("'int8:[1,-2]'::tensor::halfvec(2)", "[1,-2]"),
        ("vector_dims(tensor_ones('{16000}')::vector)", "16000"),
        ("vector_send('[1,2]'::tensor::vector)", r"\x000200003f80000040000000"),
    ],
)
def test_casts(both, expression, text):
    assert value(both, f"SELECT ({expression})::text") == text


@pytest.mark.parametrize(
    ("expression", "sqlstate"),
    [
        ("'[[1,2]]'::tensor::vector", "22000"),
        ("'1'::tensor::vector", "22000"),
        ("'[]'::tensor::vector", "22000"),
        ("'[1,2]'::tensor::vector(3)", "22000"),
        ("'[1,NaN]'::tensor::vector", "22000"),
        ("'float16:[-Infinity]'::tensor::halfvec", "22000"),
        ("'[1e39]'::tensor::vector", "22003"),
        ("'[70000]'::tensor::halfvec", "22003"),
        ("tensor_ones('{16001}')::vector", "54000"),
    ],
)
def test_what_pgvector_cannot_hold_is_refused(both, expression, sqlstate):
    with pytest.raises(psycopg.Error) as caught:
        both.execute(f"SELECT {expression}")
    assert caught.value.sqlstate == sqlstate


def test_a_column_moves_to_tensor_and_back(both, data):
    before = value(both, "SELECT array_agg(v::text ORDER BY id) FROM items")
    both.execute(f"ALTER TABLE items ALTER v TYPE tensor(float32, {WIDTH})")
    stored = value(both, "SELECT string_agg(tensor_to_bytes(v), '' ORDER BY id) FROM items")
    assert stored == data.tobytes()
    both.execute(f"ALTER TABLE items ALTER v TYPE vector({WIDTH}) USING v::vector")
    assert value(both, "SELECT array_agg(v::text ORDER BY id) FROM items") == before


@pytest.mark.parametrize("kind", ["vector", "halfvec"])
def test_hnsw_search_then_a_re_rank(both, data, kind):
    key = f"v::{kind}({WIDTH})"
    both.execute(f"ALTER TABLE items ALTER v TYPE tensor(float32, {WIDTH})")
    both.execute(f"CREATE INDEX items_hnsw ON items USING hnsw (({key}) {kind}_cosine_ops)")
    both.execute("SET LOCAL enable_seqscan = off; SET LOCAL hnsw.ef_search = 1000")
    query = f"""
        SELECT id FROM (SELECT * FROM items ORDER BY {key} <=> %(near)s LIMIT 40) candidates
        ORDER BY v <+> %(exact)s LIMIT 5"""
    target = data[0] + data[1]
    parameters = dict.fromkeys(("near", "exact"), str(target.tolist()))

    plan = "\n".join(line for (line,) in both.execute(f"EXPLAIN {query}", parameters))
    assert "Index Scan using items_hnsw" in plan
    candidates = np.argsort(-(data @ target) / np.linalg.norm(data, axis=1))[:40]
    best = candidates[np.argsort(np.abs(data[candidates] - target).sum(1))[:5]]
    assert [row[0] for row in both.execute(query, parameters)] == best.tolist()


# Each name and operator that both extensions have, with an untyped operand where it takes two.
SHARED = [
    *(
        f"v {operator} '[3,4]'"
        for operator in ("<->", "<=>", "<+>", "<#>", "+", "-", "*", "||", "=")
    ),
    *(f"'[3,4]' {operator} v" for operator in ("<->", "<=>", "<+>", "<#>", "+", "-", "*", "<>")),
    *(f"{name}_distance(v, '[3,4]')" for name in ("l1", "l2", "cosine")),
    *("inner_product(v, '[3,4]')", "l2_normalize(v)", "avg(v)", "sum(v)", "v::real[]"),
]


@pytest.mark.parametrize(
    ("first", "kind"), [("vector", "vector"), ("vector", "halfvec"), ("tensor", "tensor")]
)
def test_neither_extension_changes_the_queries_of_the_other(empty_db, first, kind):
    def answers():
        row = f"(SELECT '[1,2]'::{kind} AS v) one"
        return [value(empty_db, f"SELECT ({expression})::text FROM {row}") for expression in SHARED]

    empty_db.execute(f"CREATE EXTENSION {first}")
    alone = answers()
    empty_db.execute("CREATE EXTENSION tensor_pgvector CASCADE")
    assert answers() == alone


def test_each_extension_may_have_a_schema_of_its_own(empty_db):
    empty_db.execute("""
        CREATE SCHEMA "A b"; CREATE SCHEMA vectors; CREATE SCHEMA "Glue"; CREATE SCHEMA moved;
        CREATE EXTENSION tensor SCHEMA "A b";
        CREATE EXTENSION vector SCHEMA vectors;
        SET search_path = '';
        CREATE EXTENSION tensor_pgvector SCHEMA "Glue";
        ALTER EXTENSION tensor_pgvector SET SCHEMA moved""")
    assert value(empty_db, "SHOW search_path") == '""'
    round_trip = """SELECT '[1,2]'::vectors.vector::"A b".tensor::vectors.halfvec::text"""
    assert value(empty_db, round_trip) == "[1,2]"


def test_look_alikes_in_the_target_schema_are_not_used(empty_db):
    empty_db.execute("""
        CREATE SCHEMA real_ones;
        CREATE EXTENSION tensor SCHEMA real_ones;
        CREATE EXTENSION vector SCHEMA real_ones;
        CREATE TYPE vector AS ENUM ('a');
        CREATE TYPE tensor AS ENUM ('a');
        CREATE FUNCTION format(text, name, name, regtype, regtype) RETURNS text RETURN 'SELECT 1/0';
        CREATE EXTENSION tensor_pgvector""")
    casts = """
        SELECT array_agg(oid::regprocedure::text ORDER BY proname) FROM pg_proc
        WHERE proname IN ('tensor_from_vector', 'tensor_to_vector')"""
    assert value(empty_db, casts) == [
        "tensor_from_vector(real_ones.vector)",
        "tensor_to_vector(real_ones.tensor)",
    ]
