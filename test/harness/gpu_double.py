"""Servers whose GPU is the stand-in for CUDA, under AddressSanitizer."""

import functools
import os
import shutil
from pathlib import Path

from harness.installation import ROOT, Installation, run
from harness.server import Server

# "double" puts the shared server on the stand-in; "real" puts test/gpu on the machine's own GPU.
CHOSEN_GPU = os.environ.get("TENSOR_TEST_GPU", "")
# What a backend logs when its GPU fails it.
FALLBACK_LINE = "using the CPU instead of the GPU"


@functools.cache
def _installation() -> Installation:
    """A staging of its own, in which the stand-in has the real library's name."""
    run("flock", ROOT, "make", "--silent", "--jobs=2", "gpu-double")
    installation = Installation.of("system", "WITH_CUDA=0", "STAGED_FOR=double")
    built = ROOT / "build/cuda-double/cuda_double.so"
    # Another suite's server may have it loaded, so the file is replaced rather than rewritten.
    copy = shutil.copy(built, installation.pkglibdir / f"tensor_cuda.{os.getpid()}")
    os.replace(copy, installation.pkglibdir / "tensor_cuda.so")
    return installation


def failure_file(server: Server) -> Path:
    """Holds "N FATAL": the Nth call to CUDA of each new connection fails."""
    return server.directory / "cuda-failure"


def double_server() -> Server:
    server = Server(installation=_installation())
    variables = run("scripts/asan-env", server.directory).splitlines()
    server.server_env = dict(variable.split("=", 1) for variable in variables)
    server.server_env["CUDA_DOUBLE_FAILURE"] = str(failure_file(server))
    return server
