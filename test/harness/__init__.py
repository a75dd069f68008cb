"""Throwaway PostgreSQL servers with the extension, for the tests and the benchmarks."""

from harness.installation import ROOT, Installation, run, scratch_directory
from harness.server import Connection, Server, ServerCrashed
from harness.standby import Standby

__all__ = [
    "ROOT",
    "Connection",
    "Installation",
    "Server",
    "ServerCrashed",
    "Standby",
    "run",
    "scratch_directory",
]
