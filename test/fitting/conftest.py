"""The tests of a module share a database, and each makes the tables that it reads."""

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On small data, scikit-learn's threads mostly wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def db(module_db):
    yield module_db
    module_db.execute("RESET ALL")
