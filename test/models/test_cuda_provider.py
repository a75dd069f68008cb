"""The choice of provider under tensor.gpu, on a stand-in. Nothing here runs on a GPU."""

import os
import re
from pathlib import Path

from harness import Server, run, scratch_directory
from harness.queries import outcome
from models import zoo

QUERY = "SELECT onnx_predict('m', '1')::float8, (onnx_stats()).models_on_gpu"


def test_a_library_without_the_provider_stays_on_the_cpu(db):
    db.execute("SET tensor.gpu = force")
    zoo.add(db, "m", zoo.LOOKUP)
    assert outcome(db, QUERY) == [(20, 0)]


def test_the_provider_follows_the_settings():
    runtime, stand_in = Path(os.environ["ONNXRUNTIME"]), scratch_directory() / "stand_in.so"
    [header] = runtime.glob("include/**/onnxruntime_c_api.h")
    source = Path(__file__).with_name("cuda_provider.c")
    run("gcc", "-shared", "-fPIC", f"-I{header.parent}", "-o", stand_in, source)
    env = {"REAL_ONNXRUNTIME": f"{runtime}/lib/libonnxruntime.so.1"}
    with Server({"tensor_onnx.library": stand_in}, env=env) as server, server.connect() as db:
        db.execute("CREATE EXTENSION tensor_onnx CASCADE")
        zoo.add(db, "m", zoo.LOOKUP)

        def under(mode, device):
            db.execute(f"SET tensor.gpu = {mode}; SET tensor.gpu_device = {device}")
            return outcome(db, QUERY)

        assert under("off", 0) == [(20, 0)]
        assert under("auto", 0) == [(20, 1)]
        assert under("auto", 1) == [(20, 0)]
        assert "using the CPU instead of the GPU: no such device" in server.log
        assert under("force", 1) == "55000"

        assert under("force", 0) == [(20, 1)]
        # A condition, and the value that an index is searched with, get a session on the CPU.
        assert outcome(db, "SELECT 1 WHERE onnx_predict('m', '1') = 20") == [(1,)]
        assert outcome(db, "SELECT models, models_on_gpu FROM onnx_stats()") == [(2, 1)]
        start = len(server.log)
        db.execute("SET tensor.gpu_memory = '64MB'")
        zoo.add(db, "other", zoo.times(2))
        db.execute("SELECT onnx_predict('other', '[1,2]')")
        assert outcome(db, QUERY) == [(20, 2)]
        asked = re.findall("stand-in: (.*)", server.log[start:])
        assert asked.count("use_tf32=0") == asked.count("a session with shared arenas") == 2
        arenas = [line for line in asked if line.startswith("an arena")]
        assert arenas == [f"an arena of {64 << 20} bytes for CUDAExecutionProvider"]
