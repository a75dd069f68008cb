"""The `oracle` and `rng` fixtures."""

import pytest

from oracle.generate import seeded
from oracle.runner import Oracle


@pytest.fixture(scope="session")
def oracle(server):
    """One connection serves every test, since a GPU context is slow to open."""
    with server.database() as connection:
        yield Oracle(connection)


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name."""
    return seeded(request.node.name)
