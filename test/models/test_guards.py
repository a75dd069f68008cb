"""Bad models, a missing library, memory limits and interrupts."""

import random
import shutil
import threading
import time

import numpy as np
import psycopg
import pytest
from skl2onnx import to_onnx
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

import onnx
from harness import Installation, Server
from harness.queries import outcome, process_status, value
from models import zoo
from models.zoo import add, stat
from onnx import helper

FOREVER = "SELECT onnx_predict('counter', '1000000000000')"
X, Y = datasets.load_iris(return_X_y=True)
CLASSIFIERS = {
    "logistic": LogisticRegression(max_iter=500),
    "network": MLPClassifier((4,), learning_rate_init=0.05, tol=0.1, random_state=0),
    "forest": RandomForestClassifier(3, max_depth=3, random_state=0),
}


def exported(kind):
    proto = to_onnx(CLASSIFIERS[kind].fit(X, Y), X[:1].astype(np.float32))
    proto.graph.name = kind
    proto.producer_version = ""
    proto.opset_import.sort(key=lambda opset: opset.domain)
    return proto.SerializeToString()


def import_error(db, file):
    try:
        add(db, "m", file)
    except psycopg.DatabaseError as error:
        assert not db.broken
        return error
    return None


def test_a_truncated_file_is_refused_and_the_old_model_stays(db):
    add(db, "m", zoo.times(2))
    file = exported("forest")
    graph_end = file.rindex(b"output_probability")
    for damaged in [b"not a model", *(file[:size] for size in range(0, graph_end, 37))]:
        assert import_error(db, damaged).sqlstate == "22P03"
    assert value(db, "SELECT onnx_predict('m', '[1,2]')::text") == "float32:[2.0,4.0]"


@pytest.mark.parametrize("count", [150, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_an_altered_file_is_refused_or_runs(db, kind, count):
    file, chance, refusals = exported(kind), random.Random(0), 0
    for _ in range(count):
        altered = bytearray(file)
        for _ in range(chance.choice([1, 1, 3])):
            altered[chance.randrange(len(file))] = chance.choice([0, 1, 2, chance.randrange(256)])
        if error := import_error(db, bytes(altered)):
            assert error.sqlstate == "22P03", error
            refusals += 1
            continue
        for function in ("onnx_predict", "onnx_label"):
            result = outcome(db, f"SELECT {function}('m', '[5.9,3.0,5.1,1.8]')::text")
            assert isinstance(result, list) or result.startswith("22")
    assert 0 < refusals < count


def external_tensor():
    tensor = onnx.TensorProto(name="w", data_type=onnx.TensorProto.FLOAT, dims=[1])
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.bin")
    return tensor


def with_external_data(place):
    proto = zoo.parse("g (float[N] x) => (float[N] y) { y = Add(x, w) }")
    constant = helper.make_node("Constant", [], ["w"], value=external_tensor())
    if place == "initializer":
        proto.graph.initializer.append(external_tensor())
    elif place == "sparse":
        indices = onnx.numpy_helper.from_array(np.array([0]))
        proto.graph.sparse_initializer.add(values=external_tensor(), indices=indices, dims=[1])
    elif place == "constant":
        proto.graph.node.insert(0, constant)
    elif place == "branch":
        branch = helper.make_graph([constant], "b", [], [helper.make_empty_tensor_value_info("w")])
        proto.graph.node.add().CopyFrom(helper.make_node("If", ["c"], ["v"], then_branch=branch))
    else:
        proto.functions.add(name="f", domain="mine", node=[constant], output=["w"])
    return proto.SerializeToString()


@pytest.mark.parametrize("place", ["initializer", "sparse", "constant", "branch", "function"])
def test_external_data_is_refused_wherever_it_is(db, place):
    error = import_error(db, with_external_data(place))
    assert error.sqlstate == "22P03" and "external files" in str(error)


def test_a_row_that_was_written_directly_is_checked_too(db):
    add(db, "m", zoo.times(2))
    db.execute("UPDATE onnx_model_store SET model = %s", [with_external_data("initializer")])
    with pytest.raises(psycopg.DataError, match="external files"):
        db.execute("SELECT onnx_predict('m', '1')")


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("g (float[N] x) => (float[N] y) { y = Frobnicate(x) }", "Frobnicate"),
        ("g (float[N] x) => (float[N] y) { y = my.library.Op(x) }", "my.library"),
        ("g (float[N] x) => (float[N] y) { y = com.microsoft.EPContext(x) }", "can read files"),
        ("g (seq(float) x) => (int64 y) { y = SequenceLength(x) }", "not a tensor of numbers"),
        ("g () => (float y) { y = Constant<value = float {1}>() }", "0 inputs"),
    ],
)
def test_an_unsupported_model_says_why(db, graph, cause):
    error = import_error(db, zoo.model(graph))
    assert error.sqlstate == "22P03" and cause in str(error)


@pytest.mark.parametrize("path", ["/nonexistent/libonnxruntime.so", "libm.so.6"])
def test_a_missing_library_is_an_error_with_a_hint(db, path):
    db.execute(f"SET tensor_onnx.library = '{path}'")
    error = import_error(db, zoo.LOOKUP)
    assert error.sqlstate == "55000" and "tensor_onnx.library" in error.diag.message_hint
    db.execute("RESET tensor_onnx.library")
    assert import_error(db, zoo.LOOKUP) is None


def test_a_run_is_limited_in_memory_and_gives_it_back(db):
    graph = """g (int64[1] n) => (float y) {
        ones = ConstantOfShape<value = float[1] {1}>(n) y = ReduceMax<keepdims = 0>(ones) }"""
    add(db, "m", zoo.model(graph))
    db.execute("SET tensor_onnx.run_memory = '300MB'; SET tensor_onnx.model_memory = '10MB'")
    assert outcome(db, "SELECT onnx_predict('m', '[100000000]')") == "53200"
    before = process_status(db, "RssAnon")
    assert value(db, "SELECT onnx_predict('m', '[50000000]')::float8") == 1
    assert process_status(db, "RssAnon") < before + 40 * 1024


@pytest.fixture
def counter(db):
    add(db, "counter", zoo.COUNTER)
    assert value(db, "SELECT onnx_predict('counter', '5')::float8") == 5
    return db


def after_a_moment(server, statement):
    def send():
        with server.connect() as other:
            other.execute(statement)

    timer = threading.Timer(0.3, send)
    timer.start()
    return timer


def test_a_run_stops_at_a_timeout_and_leaves_no_thread(counter):
    counter.execute("SET statement_timeout = '200ms'")
    assert outcome(counter, FOREVER) == "57014"
    counter.execute("RESET statement_timeout")
    assert value(counter, "SELECT onnx_predict('counter', '7')::float8") == 7
    assert process_status(counter, "Threads") == 1


@pytest.mark.parametrize(("action", "sqlstate"), [("cancel", "57014"), ("terminate", "57P01")])
def test_a_run_stops_at_a_signal(server, counter, action, sqlstate):
    timer = after_a_moment(server, f"SELECT pg_{action}_backend({counter.info.backend_pid})")
    with pytest.raises(psycopg.OperationalError) as caught:
        counter.execute(FOREVER)
    timer.join()
    assert caught.value.sqlstate == sqlstate


def test_a_run_serves_a_barrier_and_goes_on(server, counter):
    doomed = server.create_database()
    runner = threading.Thread(target=lambda: outcomes.append(outcome(counter, FOREVER)))
    outcomes = []
    runner.start()
    time.sleep(0.3)
    try:
        server.psql("-c", "SET statement_timeout = '20s'", "-c", f"DROP DATABASE {doomed}")
        assert runner.is_alive()
    finally:
        counter.cancel_safe()
        runner.join()
    assert outcomes == ["57014"]


def test_a_run_finishes_although_harmless_interrupts_keep_coming(counter):
    counter.execute("SET client_connection_check_interval = 5; SET statement_timeout = '60s'")
    assert value(counter, "SELECT onnx_predict('counter', '400000')::float8") == 400_000
    assert stat(counter, "runs") == 2


@pytest.mark.skipif(not shutil.which("apt-get"), reason="not Debian or Ubuntu")
@pytest.mark.slow
def test_the_distributions_server_can_preload_it_and_run_a_model():
    settings = {"shared_preload_libraries": "tensor_onnx"}
    with Server(settings, installation=Installation.of("system")) as server, server.connect() as db:
        db.execute("CREATE EXTENSION tensor_onnx CASCADE")
        add(db, "counter", zoo.COUNTER)
        assert value(db, "SELECT onnx_predict('counter', '5')::float8") == 5
        db.execute("SET statement_timeout = '200ms'")
        assert outcome(db, FOREVER) == "57014"
        assert process_status(db, "Threads") == 1
