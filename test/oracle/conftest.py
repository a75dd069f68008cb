"""The `oracle` and `rng` fixtures."""

import pytest

from harness.queries import counters
from oracle.generate import seeded
from oracle.runner import EXTRA_SETTINGS, Oracle


@pytest.fixture(scope="session")
def oracle(server):
    """One connection serves every test, since a GPU context is slow to open."""
    with server.database() as connection:
        yield Oracle(connection)
        if EXTRA_SETTINGS.get("tensor.gpu") == "force":
            assert counters(connection)["gpu_offloads"] > 0, "nothing ran on the GPU"


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name."""
    return seeded(request.node.name)
