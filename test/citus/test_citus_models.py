"""A distributed table's rows run on their workers, with the model as it now is."""

import contextlib

import psycopg
import pytest

from compat import releases
from compat.test_upgrade import replace_files
from harness import Installation, Server
from harness.queries import outcome, value
from models import zoo
from models.zoo import add

SETTINGS = {"shared_preload_libraries": "citus", "citus.enable_statistics_collection": "off"}


def make_inputs(db):
    db.execute("CREATE TABLE model_inputs (id int, x tensor)")
    db.execute("SELECT create_distributed_table('model_inputs', 'id')")
    db.execute(
        "INSERT INTO model_inputs SELECT i, tensor_features(i, 0) FROM generate_series(1, 400) i"
    )


@pytest.fixture
def db(citus):
    db = citus.coordinator
    db.execute("CREATE EXTENSION tensor_onnx")
    make_inputs(db)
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


@contextlib.contextmanager
def small_cluster(installation):
    """One worker, and a coordinator that is not registered and so holds no shards."""
    with (
        Server(SETTINGS, installation=installation) as coordinator,
        Server(SETTINGS, installation=installation) as worker,
    ):
        worker.psql("-c", "CREATE EXTENSION citus")
        with coordinator.connect() as db:
            db.execute("CREATE EXTENSION citus")
            db.execute(
                f"SELECT citus_set_coordinator_host(%s, {coordinator.port})", [coordinator.host]
            )
            db.execute(f"SELECT citus_add_node(%s, {worker.port})", [worker.host])
            db.execute(f"SELECT citus_remove_node(%s, {coordinator.port})", [coordinator.host])
            db.execute("CREATE EXTENSION tensor_onnx CASCADE")
            make_inputs(db)
        yield coordinator, worker


@pytest.mark.slow
def test_a_coordinator_without_shards_runs_models_too(citus):
    with small_cluster(Installation.of("system")) as (server, _), server.connect() as db:
        for each in (2, 3):
            add(db, "m", zoo.times(each))
            assert factor(db) == each
        assert value(db, "SELECT count(*) FROM pg_dist_node") == 1
        db.execute("CREATE ROLE runner LOGIN")
        db.execute("GRANT SELECT ON model_inputs TO runner")
        db.execute("SET ROLE runner")
        assert outcome(db, "SELECT onnx_predict('m', '[1,1]')") == "42501"
        db.execute("RESET ROLE")
        db.execute("SELECT onnx_grant('m', 'runner')")
        db.execute("SET ROLE runner")
        assert factor(db) == 3
        assert value(db, "SELECT current_user") == "runner"


@pytest.mark.slow
@pytest.mark.parametrize("is_reference_table", [False, True])
def test_a_cluster_is_updated_from_0_2_0(citus, is_reference_table):
    installation = Installation.of_commit(releases.commit_of("0.2.0"), "system")
    with small_cluster(installation) as servers:
        with servers[0].connect() as db:
            if is_reference_table:
                db.execute("SELECT create_reference_table('onnx_model_store')")
            add(db, "m", zoo.times(2))
        for server in servers:
            server.stop()
        replace_files(installation, Installation.of("system"))
        for server in servers:
            server.start()
        with servers[0].connect() as db:
            db.execute("ALTER EXTENSION tensor UPDATE")
            db.execute("ALTER EXTENSION tensor_onnx UPDATE")
            if not is_reference_table:
                db.execute("SELECT create_reference_table('onnx_model_store')")
            assert factor(db) == 2
            add(db, "m", zoo.times(3))
            assert factor(db) == 3
