"""The tests of a module share a database, and each makes the tables that it reads."""

import pytest


@pytest.fixture
def db(module_db):
    yield module_db
    module_db.execute("RESET ALL")
