"""Fixtures for every pytest suite, and the rule that a crash fails the test that caused it."""

import pytest

from harness import Server
from harness.gpu_double import CHOSEN_GPU, double_server


@pytest.fixture(scope="session")
def server():
    """One server for the session. A test that restarts or reconfigures one makes its own."""
    with double_server() if CHOSEN_GPU == "double" else Server() as shared:
        yield shared


@pytest.fixture
def db(server):
    """An autocommit connection to a new database with the extension."""
    with server.database() as connection:
        yield connection


@pytest.fixture
def empty_db(server):
    """As `db`, but without the extension."""
    with server.database(extension=False) as connection:
        yield connection


@pytest.fixture(scope="module")
def module_db(server):
    """As `db`, but shared by a module's tests, which must leave it as they found it.

    It is not reopened after a crash, so the module's later tests then fail too.
    """
    with server.database() as connection:
        yield connection


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Even a test that expected an error, or swallowed one, must not have caused a crash."""
    try:
        return (yield)
    finally:
        for server in Server.live:
            server.check()


def pytest_terminal_summary(terminalreporter):
    """Print the counts in the form that scripts/test adds up."""

    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    terminalreporter.write_line(
        f"{count('passed')} passed, {count('failed', 'error')} failed, "
        f"{count('skipped', 'xfailed')} skipped"
    )
