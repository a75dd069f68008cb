"""A server on the stand-in for CUDA or, with TENSOR_TEST_GPU=real, on a GPU."""

import shutil

import pytest

from harness import Server
from harness.gpu_double import CHOSEN_GPU, double_server


@pytest.fixture(scope="session")
def toolkit():
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")


@pytest.fixture(scope="session")
def device(toolkit):
    with Server() if CHOSEN_GPU == "real" else double_server() as server:
        server.create_database("gpu")
        yield server
