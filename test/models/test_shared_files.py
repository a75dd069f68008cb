"""Processes map one copy of a large model's weights, and do without it when they must."""

import fcntl
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import onnx
from harness import Server, Standby
from harness.queries import outcome, process_status, value
from models import zoo
from models.zoo import add

SIDE = 1024
WEIGHTS = np.random.default_rng(0).standard_normal((SIDE, SIDE), np.float32)
QUERY = f"SELECT onnx_predict(%s, tensor_zeros('{{{SIDE}}}') + 0.25)::real[]"


def product(factor):
    proto = zoo.parse(f"g (float[N,{SIDE}] x) => (float[N,{SIDE}] y) {{ y = MatMul(x, w) }}")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS * factor, "w"))
    return proto.SerializeToString()


def check(db, name="m", factor=1):
    """Returns the answer, and the inodes of the files of weights that the connection maps."""
    answer = value(db, QUERY, name)
    assert_allclose(answer, WEIGHTS.sum(0) * 0.25 * factor, atol=1e-3)
    maps = Path(f"/proc/{db.info.backend_pid}/maps").read_text()
    return answer, set(re.findall(r"(\d+) +\S+/pgsql_tmp_onnx/\w+/weights", maps))


def in_new_connection(server, *settings, **model):
    with server.connect() as db:
        for setting in settings:
            db.execute(f"SET {setting}")
        return check(db, **model)[1]


def directories(server):
    with server.connect() as db:
        root = Path(value(db, "SHOW data_directory"), "base/pgsql_tmp/pgsql_tmp_onnx")
    return sorted(root.glob("*"))


@pytest.fixture(scope="module")
def own_server():
    with Server() as server:
        server.psql("-c", "CREATE EXTENSION tensor_onnx CASCADE")
        yield server


@pytest.fixture
def fresh(own_server):
    """A server that has the model, but no files."""
    for directory in directories(own_server):
        shutil.rmtree(directory)
    with own_server.connect() as db:
        add(db, "m", product(1))
    return own_server


def test_connections_share_the_weights_and_get_the_same_bits(fresh):
    with fresh.connect() as first, fresh.connect() as second, fresh.connect() as private:
        private.execute("SET tensor_onnx.cache_size = 0")
        answer, files = check(first)
        assert len(files) == 1
        growth = {}
        for db in (second, private):
            add(db, "small", zoo.LOOKUP)
            before = process_status(db, "RssAnon")
            own_answer, own_files = check(db)
            growth[db] = process_status(db, "RssAnon") - before
            assert_array_equal(own_answer, answer)
            assert own_files == (files if db is second else set())
        assert growth[second] < growth[private] - 3000


def test_a_role_needs_its_privilege_although_the_files_are_there(fresh):
    assert in_new_connection(fresh)
    with fresh.connect() as db:
        db.execute("CREATE ROLE passer; SET ROLE passer")
        assert outcome(db, QUERY % "'m'") == "42501"


def test_connections_that_race_end_with_one_copy(fresh):
    with ThreadPoolExecutor(4) as pool:
        files = list(pool.map(lambda _: in_new_connection(fresh), range(4)))
    assert len(files[0]) == 1 and files == files[:1] * 4
    assert len(directories(fresh)) == 1


def test_a_wait_for_another_writer_can_be_canceled(fresh):
    in_new_connection(fresh)
    [directory] = directories(fresh)
    shutil.rmtree(directory)
    lock = os.open(directory.parent, os.O_RDONLY)
    with fresh.connect() as db:
        fcntl.flock(lock, fcntl.LOCK_EX)
        db.execute("SET statement_timeout = '200ms'")
        assert outcome(db, QUERY % "'m'") == "57014"
        os.close(lock)
        db.execute("RESET statement_timeout")
        assert check(db)[1]


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size * 3 // 4)
        file.write(b"\x7f" * 16)


@pytest.mark.parametrize("name", ["model.onnx", "weights"])
@pytest.mark.parametrize(
    "damage",
    [overwrite, lambda path: os.truncate(path, 50), os.unlink],
    ids=["write", "cut", "gone"],
)
def test_a_damaged_file_is_written_again(fresh, name, damage):
    in_new_connection(fresh)
    [directory] = directories(fresh)
    seal = next(directory.glob("seal-*"))
    damage(directory / name)
    assert in_new_connection(fresh)
    assert not seal.exists() and len(list(directory.iterdir())) == 3


@pytest.mark.parametrize("room", [0, 100_000, 6 << 20, (8 << 20) - 100])
def test_a_write_that_fails_leaves_the_model_private(fresh, room):
    """A limit on the size of files stands for a full disk."""
    with fresh.connect() as db:
        limiting = f"prlimit --pid {db.info.backend_pid} --fsize={room}"
        db.execute(f"COPY (SELECT WHERE false) TO PROGRAM '{limiting}'")
        assert check(db)[1] == set()
    assert directories(fresh) == []
    assert in_new_connection(fresh)


def test_the_files_are_bounded_and_go_with_their_model(fresh):
    with fresh.connect() as db:
        add(db, "2", product(2))
        add(db, "3", product(3))
        limit = "tensor_onnx.cache_size = '20MB'"
        first = in_new_connection(fresh, limit)
        [kept] = directories(fresh)
        assert in_new_connection(fresh, limit, name="2", factor=2)
        assert in_new_connection(fresh, limit) == first
        assert check(db, "2", 2)[1] and in_new_connection(fresh, limit) == first
        assert in_new_connection(fresh, limit, name="3", factor=3)
        assert len(directories(fresh)) == 2 and kept.exists()
        check(db, "2", 2)

        assert not in_new_connection(fresh, "tensor_onnx.cache_size = '6MB'", name="2", factor=2)
        add(db, "m", product(1))
        db.execute("SELECT onnx_drop('3')")
        assert directories(fresh) == [kept]
        add(db, "m", product(4))
        assert directories(fresh) == []


def test_a_standby_has_files_of_its_own_and_a_restart_removes_them(fresh):
    assert in_new_connection(fresh)
    with Standby(fresh) as standby:
        assert directories(standby) == []
        assert in_new_connection(standby) == in_new_connection(standby) != set()
        with fresh.connect() as db:
            add(db, "m", product(2))
        standby.catch_up()
        assert in_new_connection(standby, factor=2)
        standby.stop()
        standby.start()
        assert directories(standby) == []
