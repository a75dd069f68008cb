"""A Citus cluster of three local servers, if Citus is installed for the system's PostgreSQL."""

import contextlib
from dataclasses import dataclass

import pytest

from harness import Connection, Installation, Server

SETTINGS = {"shared_preload_libraries": "citus", "citus.enable_statistics_collection": "off"}


@dataclass
class Cluster:
    """Connections to the database `postgres` on each server. Tests share it."""

    coordinator: Connection
    workers: list[Connection]
    servers: list[Server]


@pytest.fixture(scope="session")
def citus():
    installation = Installation.of("system")
    if not (installation.sharedir / "extension/citus.control").exists():
        pytest.skip("Citus is not installed for the system's PostgreSQL; see docs/development.md")
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(SETTINGS, installation=installation)) for _ in "abc"]
        coordinator, *workers = (stack.enter_context(server.connect()) for server in servers)
        for db in (coordinator, *workers):
            db.execute("CREATE EXTENSION citus")
        for number, server in enumerate(servers):
            function = "citus_add_node" if number else "citus_set_coordinator_host"
            coordinator.execute(f"SELECT {function}(%s, {server.port})", [server.host])
        coordinator.execute("SET citus.shard_count = 4; CREATE EXTENSION tensor")
        yield Cluster(coordinator, workers, servers)
