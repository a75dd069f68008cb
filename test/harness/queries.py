"""Small questions to ask of a connection or its backend."""

import os
from pathlib import Path
from typing import Any

import psycopg

from harness.server import Connection


def value(db: Connection, query: str, *parameters: object) -> Any:
    """The first column of the only row."""
    ((first, *_),) = db.execute(query, parameters or None, prepare=False).fetchall()
    return first


def info(db: Connection, name: str) -> str:
    return str(value(db, "SELECT value FROM tensor_info() WHERE name = %s", name))


def counters(db: Connection) -> dict[str, int]:
    return {name: int(count) for name, count in db.execute("SELECT * FROM tensor_stats()")}


def plan(db: Connection, query: str) -> str:
    rows = db.execute(f"EXPLAIN (VERBOSE, COSTS OFF) {query}", prepare=False)
    return "\n".join(line for (line,) in rows)


def buffers(db: Connection, query: str) -> int:
    """How many pages of shared buffers running the query touches."""
    top = value(db, f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}")[0]["Plan"]
    return int(top["Shared Hit Blocks"] + top["Shared Read Blocks"])


def outcome(db: Connection, query: str) -> list[Any] | str | None:
    """The rows, in an order of their own, or the SQLSTATE of the error."""
    try:
        return sorted(db.execute(query, prepare=False).fetchall(), key=repr)
    except psycopg.DatabaseError as error:
        if db.broken:
            raise
        return error.sqlstate


def unfused_and_fused(db: Connection, query: str) -> tuple[Any, Any]:
    db.execute("SET tensor.fusion = off")
    unfused = outcome(db, query)
    db.execute("SET tensor.fusion = on")
    return unfused, outcome(db, query)


def process_status(db: Connection, field: str) -> int:
    """A number from the backend's /proc/PID/status."""
    lines = Path(f"/proc/{db.info.backend_pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


def cpu_seconds(db: Connection) -> float:
    fields = Path(f"/proc/{db.info.backend_pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
