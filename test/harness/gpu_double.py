"""Servers whose GPU is the stand-in for CUDA, under AddressSanitizer."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

from harness.installation import ROOT, Installation, scratch_directory
from harness.server import Server

# "double" puts the shared server on the stand-in; "real" puts test/gpu on the machine's own GPU.
CHOSEN_GPU = os.environ.get("TENSOR_TEST_GPU", "")


@functools.cache
def _installation() -> Installation:
    """A staging of its own, in which the stand-in has the real library's name."""
    subprocess.run(["make", "--silent", "--jobs=2", "gpu-double"], cwd=ROOT, check=True)
    installation = Installation.of("system", "WITH_CUDA=0", "STAGED_FOR=double")
    built = ROOT / "build/cuda-double/cuda_double.so"
    shutil.copy(built, installation.pkglibdir / "tensor_cuda.so")
    return installation


@functools.cache
def _preload() -> str:
    """ASan must start before the server's libraries do; see the sanitize suite."""
    starter = scratch_directory("asan") / "start.so"
    flags = ["-shared", "-fPIC", "-fsanitize=address", "-Wl,-z,initfirst"]
    subprocess.run(["gcc", *flags, "-x", "c", "/dev/null", "-o", starter], check=True)
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True)
    return f"{runtime.strip()} {starter}"


def failure_file(server: Server) -> Path:
    """Holds "N FATAL": the Nth call to CUDA of each new connection fails."""
    return server.directory / "cuda-failure"


def double_server() -> Server:
    server = Server(installation=_installation())
    server.server_env = {
        "LD_PRELOAD": _preload(),
        "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0:abort_on_error=1",
        "CUDA_DOUBLE_FAILURE": str(failure_file(server)),
    }
    return server
