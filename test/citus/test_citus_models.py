"""A distributed table's rows run on their workers, with the model as it now is."""

import psycopg
import pytest

from harness.queries import outcome, value
from models import zoo
from models.zoo import add


@pytest.fixture
def db(citus):
    db = citus.coordinator
    db.execute("CREATE EXTENSION tensor_onnx")
    db.execute("CREATE TABLE model_inputs (id int, x tensor)")
    db.execute("SELECT create_distributed_table('model_inputs', 'id')")
    db.execute(
        "INSERT INTO model_inputs SELECT i, tensor_features(i, 0) FROM generate_series(1, 400) i"
    )
    yield db
    db.execute("RESET ROLE")
    db.execute("DROP TABLE model_inputs")
    db.execute("DROP EXTENSION tensor_onnx")


def factor(db):
    """That of the model, as every shard and the coordinator see it."""
    query = """SELECT (onnx_predict('m', x))[0]::int / id, (onnx_predict_row('m', r))[0]::int / id
        FROM model_inputs r"""
    before = zoo.stat(db, "runs")
    [(of_tensors, of_rows)] = set(db.execute(query))
    assert zoo.stat(db, "runs") == before
    assert of_tensors == of_rows == value(db, "SELECT (onnx_predict('m', '[1,1]'))[0]::int")
    return of_tensors


def test_workers_follow_an_import_a_replacement_and_a_drop(db):
    add(db, "m", zoo.times(2))
    assert factor(db) == 2
    add(db, "m", zoo.times(3))
    assert factor(db) == 3
    with db.transaction(force_rollback=True):
        add(db, "m", zoo.times(4))
        assert factor(db) == 4
    assert factor(db) == 3
    db.execute("SELECT onnx_drop('m')")
    assert outcome(db, "SELECT onnx_predict('m', x) FROM model_inputs") == "42704"


def test_the_first_import_can_be_used_in_its_transaction(db):
    with db.transaction():
        add(db, "m", zoo.times(2))
        assert factor(db) == 2


def test_a_model_from_before_the_cluster_needs_one_call(db):
    db.execute(
        """INSERT INTO onnx_model_store (name, model, pooling, batchable, inputs, outputs)
        VALUES ('m', %s, 'mean', true, '{}', '{}')""",
        [zoo.times(2)],
    )
    with pytest.raises(psycopg.errors.UndefinedObject, match="create_reference_table"):
        factor(db)
    db.execute("SELECT create_reference_table('onnx_model_store')")
    assert factor(db) == 2
    add(db, "m", zoo.times(3))
    assert factor(db) == 3


def test_workers_follow_privileges(db):
    query = "SELECT count(onnx_predict('m', x)) FROM model_inputs"
    db.execute("CREATE ROLE model_runner LOGIN")
    db.execute("GRANT SELECT ON model_inputs TO model_runner")
    add(db, "m", zoo.times(2))
    for change, result in [
        ("SELECT onnx_grant('m', 'model_runner')", [(400,)]),
        ("SELECT onnx_revoke('m', 'model_runner')", "42501"),
        ("GRANT SELECT ON onnx_model_store TO model_runner", [(400,)]),
        ("REVOKE SELECT ON onnx_model_store FROM model_runner", "42501"),
    ]:
        db.execute(change)
        db.execute("SET ROLE model_runner")
        assert outcome(db, query) == result, change
        db.execute("RESET ROLE")
