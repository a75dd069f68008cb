"""tensor-copy with a large npy file, beside psql's binary COPY of the same rows."""

import contextlib
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.growth import ALLOWANCE
from bench.measure import Result, Run, outrun, timed
from bench.workbench import WIDTH, Case, Workbench
from harness import scratch_directory

# Ten times the main table, which is 1.5 GB.
REPEATS = 10
CLIENT_BYTES = 300 << 20
TABLE = "copied"
VALUES = f"SELECT value FROM {TABLE}"


def write_npy(bench: Workbench, path: Path, repeats: int) -> None:
    array = np.lib.format.open_memmap(path, "w+", np.float32, (repeats * bench.rows, WIDTH))
    array.reshape(repeats, bench.rows, WIDTH)[:] = bench.data()


def tensor_copy(bench: Workbench, *arguments: object) -> list[str]:
    connection = ["--quiet", "--dbname", bench.server.conninfo(bench.dbname)]
    return [sys.executable, "-m", "tensor_client.copy", *map(str, arguments), *connection]


def psql(bench: Workbench, command: str) -> list[str]:
    connection = bench.server.conninfo(bench.dbname)
    return [str(bench.server.bindir / "psql"), "-Xq", "--dbname", connection, "-c", command]


def loading(bench: Workbench, command: list[str]) -> Run:
    def run() -> float:
        bench.db.execute(f"TRUNCATE {TABLE}")
        return timed(lambda: subprocess.run(command, check=True))()

    return run


def saving(command: list[str], file: Path) -> Run:
    def run() -> float:
        file.unlink(missing_ok=True)
        return timed(lambda: subprocess.run(command, check=True))()

    return run


def status_bytes(pid: int, field: str) -> int:
    """0 once the process has ended."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return 1024 * int(found[1])
    return 0


def round_trip_memory(bench: Workbench, source: Path, saved: Path) -> tuple[int, int]:
    """The most bytes that the command and its backend hold, sampled during a load and a save."""
    client = backend = 0
    backends = "SELECT pid FROM pg_stat_activity WHERE application_name = 'tensor-copy'"
    bench.db.execute(f"TRUNCATE {TABLE}")
    for arguments in (("load", source, TABLE), ("save", VALUES, saved)):
        with subprocess.Popen(tensor_copy(bench, *arguments)) as program:
            while program.poll() is None:
                client = max(client, status_bytes(program.pid, "VmHWM"))
                for pid in bench.column(backends):
                    backend = max(backend, status_bytes(pid, "RssAnon"))
                time.sleep(0.005)
        assert program.returncode == 0

    # Without ORDER BY the rows may come in any order.
    given, got = (np.load(file, mmap_mode="r") for file in (source, saved))
    sums = [np.sort(rows.view(np.uint32).sum(1, np.uint32)) for rows in (given, got)]
    np.testing.assert_array_equal(sums[0], sums[1])
    return client, backend


def npy(bench: Workbench) -> Iterator[Result]:
    directory = scratch_directory()
    source, saved, bare = (directory / name for name in ("source.npy", "saved.npy", "bare.copy"))
    # Like the other tables here it writes no WAL, which would slow both sides alike.
    columns = f"id bigint, name text, value tensor(float32, {WIDTH})"
    bench.db.execute(f"CREATE UNLOGGED TABLE {TABLE} ({columns})")

    with bench.dropping(TABLE):
        write_npy(bench, source, 1)
        _, small_backend = round_trip_memory(bench, source, saved)
        write_npy(bench, source, REPEATS)
        client, backend = round_trip_memory(bench, source, saved)
        work = f"tensor-copy, {source.stat().st_size / 1e9:.2g} GB npy"
        peer = "psql's binary COPY"

        ours = saving(tensor_copy(bench, "save", VALUES, saved), saved)
        theirs = saving(psql(bench, rf"\copy ({VALUES}) TO '{bare}' (FORMAT binary)"), bare)
        yield from bench.race(f"{work}: save", ours, outrun(peer, theirs, 0.5))
        saved.unlink()

        subprocess.run(psql(bench, rf"\copy {TABLE} TO '{bare}' (FORMAT binary)"), check=True)
        ours = loading(bench, tensor_copy(bench, "load", source, TABLE))
        theirs = loading(bench, psql(bench, rf"\copy {TABLE} FROM '{bare}' (FORMAT binary)"))
        yield from bench.race(f"{work}: load", ours, outrun(peer, theirs, 0.5))

    shutil.rmtree(directory)
    yield Result(f"{work}: client memory", client, "the limit", CLIENT_BYTES, 1, False, "bytes")
    tenth = "a tenth the size"
    yield Result(
        f"{work}: backend memory", backend, tenth, small_backend, ALLOWANCE, False, "bytes"
    )


CASES: list[Case] = [npy]
