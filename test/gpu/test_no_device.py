"""The real library on a machine that shows it no GPU, and a build without the library."""

import subprocess

import psycopg
import pytest

from harness import Installation, Server
from harness.gpu_double import FALLBACK_LINE
from harness.queries import counters, info

# Enough work, with little data, that `auto` opens the device for it; every element is 2048.
HEAVY = """
    SELECT reduce_min(p), reduce_max(p)
    FROM (SELECT matmul(a, a) AS p FROM tensor_ones((SELECT ARRAY[2048, 2048])) a OFFSET 0) q
"""


@pytest.fixture(scope="module", params=["1", "0"], ids=["with_cuda", "without_cuda"])
def bare(request):
    if request.param == "1":
        request.getfixturevalue("toolkit")
    installation = Installation.of("system", f"WITH_CUDA={request.param}")
    with Server(installation=installation, env={"CUDA_VISIBLE_DEVICES": ""}) as server:
        server.cause = "cudaGetDeviceCount" if request.param == "1" else "built without CUDA"
        yield server


def test_off_is_the_default_and_loads_nothing(bare):
    with bare.database() as db:
        assert info(db, "gpu") == "none: tensor.gpu is off"
        assert db.execute("SHOW tensor.gpu").fetchone() == ("off",)
        with open(f"/proc/{db.info.backend_pid}/maps") as maps:
            assert "tensor_cuda" not in maps.read()


def test_the_extension_links_nothing_of_cuda(bare):
    library = bare.installation.pkglibdir / "tensor.so"
    needed = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    assert "libsleef" in needed
    assert "libcu" not in needed


def test_auto_answers_from_the_cpu_and_logs_one_line(bare):
    with bare.database() as db:
        before = bare.log.count(FALLBACK_LINE)
        db.execute("SET tensor.gpu = auto")
        for _ in range(3):
            assert db.execute(HEAVY).fetchone() == (2048, 2048)
        assert counters(db)["gpu_offloads"] == 0
        assert counters(db)["gpu_fallbacks"] >= 2
        assert bare.log.count(FALLBACK_LINE) == before + 1
        assert bare.cause in info(db, "gpu")


def test_force_is_an_error_that_says_why(bare):
    with bare.database() as db:
        db.execute("SET tensor.gpu = force")
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=bare.cause):
            db.execute("SELECT (SELECT '[1]'::tensor) + 1")


@pytest.mark.parametrize(
    "setting", ["gpu = auto", "gpu_device = 1", "gpu_memory = 8", "gpu_in_workers = on"]
)
def test_only_a_superuser_may_set(db, setting):
    db.execute("SELECT '1'::tensor")
    db.execute("SET ROLE pg_monitor")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute(f"SET tensor.{setting}")
