"""The cache of repeated operands never serves a stale value.

In PL/pgSQL a call site outlives statements and subtransactions. The weights here are all
equal, so the product of a vector of ones shows which version of them was used.
"""

import pytest

from harness.queries import value

SETUP = """
    CREATE TABLE weights (id int, w tensor);
    ALTER TABLE weights ALTER w SET STORAGE {storage};
    CREATE FUNCTION version(n int) RETURNS tensor
        RETURN tensor_full('{{{rows},64}}', n, 'float32');
    CREATE FUNCTION version_used(w tensor) RETURNS int LANGUAGE plpgsql AS $$
    DECLARE
        x tensor := tensor_full('{{64}}', 1 / 64.0, 'float32');
    BEGIN
        ASSERT linear(x, w) * 2 - 1 = matmul(w + w, x) - 1;
        RETURN (matmul(w, x)::int[])[1];
    END $$;
    CREATE FUNCTION stored() RETURNS int[] LANGUAGE plpgsql AS $$
    BEGIN
        RETURN (SELECT array_agg(DISTINCT version_used(w)) FROM weights, generate_series(1, 3));
    END $$;
    INSERT INTO weights VALUES (1, version(0));
"""


@pytest.fixture(params=[("external", 128), ("extended", 128), ("plain", 24)], ids=lambda p: p[0])
def db(module_db, request):
    storage, rows = request.param
    module_db.execute("CREATE SCHEMA trial; SET search_path = trial, public")
    module_db.execute(SETUP.format(storage=storage, rows=rows))
    yield module_db
    module_db.execute("DROP SCHEMA trial CASCADE")


@pytest.mark.parametrize(
    "step",
    [
        pytest.param("UPDATE weights SET w = w + 1", id="update"),
        pytest.param("UPDATE weights SET w = w + 1; COMMIT", id="commit"),
        pytest.param("TRUNCATE weights; INSERT INTO weights VALUES (1, version(i))", id="truncate"),
        pytest.param("ALTER TABLE weights ALTER w TYPE tensor USING w + 1", id="rewrite"),
        pytest.param(
            """
            BEGIN
                UPDATE weights SET w = version(99);
                ASSERT stored() = '{99}';
                RAISE division_by_zero;
            EXCEPTION WHEN division_by_zero THEN
                ASSERT stored() = ARRAY[i - 1];
            END;
            UPDATE weights SET w = version(i)
            """,
            id="rollback to",
        ),
        pytest.param(
            """
            TRUNCATE weights; INSERT INTO weights VALUES (1, version(99));
            ASSERT stored() = '{99}';
            ROLLBACK;
            UPDATE weights SET w = version(i); COMMIT
            """,
            id="rollback",
        ),
    ],
)
def test_a_loop_sees_each_change_of_the_table(db, step):
    db.execute(f"""
        DO $$ BEGIN
            FOR i IN 1..8 LOOP
                {step};
                ASSERT stored() = ARRAY[i], format('step %s used %s', i, stored());
            END LOOP;
        END $$
    """)
    assert value(db, "SELECT stored()") == [8]


def test_a_loop_sees_each_change_of_a_variable(db):
    db.execute("""
        CREATE FUNCTION train() RETURNS SETOF int LANGUAGE plpgsql AS $$
        DECLARE
            current tensor := (SELECT w FROM weights);
        BEGIN
            FOR i IN 1..8 LOOP
                current := (current * 2 + 2) / 2;
                RETURN QUERY
                    SELECT DISTINCT (matmul(current, tensor_ones('{64}') * n)::int[])[1] / n
                    FROM generate_series(1, 3) AS n;
            END LOOP;
        END $$
    """)
    assert value(db, "SELECT array_agg(n) FROM train() AS n") == [64 * i for i in range(1, 9)]


def test_each_row_of_a_join_gets_its_own_weights(db):
    db.execute("INSERT INTO weights SELECT i + 1, version(i) FROM generate_series(1, 3) AS i")
    order = [1, 1, 1, 2, 1, 2, 2, 2, 4, 3, 3, 1]
    query = """
        SELECT array_agg((linear(tensor_ones('{64}'), w)::int[])[1] / 64 + 1 ORDER BY position)
        FROM unnest(%s::int[]) WITH ORDINALITY AS wanted(id, position),
            LATERAL (SELECT w FROM weights WHERE weights.id = wanted.id OFFSET 0) AS found
    """
    assert value(db, query, order) == order


def test_a_result_does_not_share_memory_with_the_cache(db):
    query = """
        SELECT array_agg(version_used(astype(w, 'float32') + n) - version_used(w::tensor(float32)))
        FROM weights, generate_series(1, 5) AS n
    """
    assert value(db, query) == [1, 2, 3, 4, 5]
