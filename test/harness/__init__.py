"""Throwaway PostgreSQL servers with the extension, for the tests and the benchmarks."""

from harness.installation import ROOT, Installation, run, scratch_directory
from harness.server import Connection, Server, ServerCrashed

__all__ = [
    "ROOT",
    "Connection",
    "Installation",
    "Server",
    "ServerCrashed",
    "run",
    "scratch_directory",
]
