"""= rounds a literal or parameter on a distributed table as it does on one server."""

import pytest

from harness.queries import outcome

TENTHS = "'[0.1,0.2]'"


@pytest.fixture(scope="module")
def tenths(citus):
    citus.coordinator.execute(f"""
        CREATE TABLE tenths (id int, v tensor(float32, 2));
        SELECT create_distributed_table('tenths', 'id');
        INSERT INTO tenths VALUES (1, {TENTHS}), (2, '[3,4]')""")
    citus.coordinator.execute(f"""
        CREATE TABLE asked AS SELECT {TENTHS}::tensor AS q;
        CREATE FUNCTION in_first_shard(q tensor) RETURNS SETOF int LANGUAGE plpgsql
            AS 'BEGIN RETURN QUERY SELECT id FROM tenths WHERE id = 1 AND v = q; END'""")


@pytest.fixture(params=["first statement", "later statement"])
def db(request, citus, tenths):
    with citus.servers[0].connect() as new:
        if request.param == "later statement":
            new.execute("LOAD 'tensor'")
        yield new


@pytest.mark.parametrize("shards", ["true", "id = 1"], ids=["all shards", "one shard"])
@pytest.mark.parametrize(
    ("condition", "parameters"),
    [
        (f"v = {TENTHS}", None),
        (f"v[:] IN ({TENTHS}, '[1]')", None),
        ("v = ARRAY[0.1, 0.2]", None),
        ("v IS NOT DISTINCT FROM ARRAY[0.1, 0.2]", None),
        ("v = %s", ["[0.1,0.2]"]),
        ("v = %s", [[0.1, 0.2]]),
        ("v = ANY (%s)", [["[0.1,0.2]"]]),
        ("v <-> %s < 1", [[0, 0]]),
    ],
)
def test_the_shards_find_the_row(db, shards, condition, parameters):
    query = f"SELECT id FROM tenths WHERE {shards} AND {condition}"
    # PostgreSQL turns to a generic plan after five runs.
    runs = [db.execute(query, parameters, prepare=True).fetchall() for _ in range(7)]
    assert runs == [[(1,)]] * 7


def test_a_variable_of_a_function_rounds(db):
    assert outcome(db, "SELECT in_first_shard(q) FROM asked") == [(1,)]


@pytest.mark.parametrize("shards", ["true", "id = 1"], ids=["all shards", "one shard"])
@pytest.mark.parametrize("constant", [f"{TENTHS}::tensor", "ARRAY[0.1, 0.2]"])
@pytest.mark.parametrize("equals", ["=", "IS NOT DISTINCT FROM"])
def test_a_column_from_a_subquery_stays_exact(db, shards, constant, equals):
    query = f"SELECT id FROM tenths, (SELECT {constant} AS x) q WHERE {shards} AND v {equals} x"
    assert outcome(db, query) == []
