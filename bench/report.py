"""The Markdown report: what was measured on, and the table."""

import os
import platform
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from bench.measure import Result, Unit
from bench.workbench import FULL_ROWS, WIDTH, Workbench
from harness.queries import info

HEADINGS = ["case", "work", "tensor", "against", "its figure", "ratio", "target", ""]


def setting(bench: Workbench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    simd = info(bench.db, "simd")
    pgvector = bench.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    postgres = bench.value("SHOW server_version")
    caveat = "" if bench.rows == FULL_ROWS else f" The targets are for {FULL_ROWS:,} rows."
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{memory / 2**30:.0f} GB; {simd} kernels. PostgreSQL {postgres}, "
        f"pgvector {pgvector} (-march=native), "
        f"NumPy {version('numpy')}, DuckDB {version('duckdb')}.\n"
        f"Unless a row says otherwise: {bench.rows:,} rows of {WIDTH} float32 in shared buffers, "
        f"one thread, medians of runs taken in turns.{caveat}"
    )


def figure(amount: float, unit: Unit) -> str:
    if unit == "pages":
        return f"{amount:,.0f} pages"
    if unit == "bytes":
        return f"{amount / 2**20:,.1f} MB"
    return f"{amount * 1000:,.{0 if amount >= 0.1 else 1 if amount >= 0.01 else 2}f} ms"


def multiple(ratio: float) -> str:
    """To two digits, which is as much as a second run repeats."""
    rounded = f"{ratio:#.2g}"
    return f"{float(rounded):,.0f}×" if float(rounded) >= 10 else f"{rounded}×"


def verdict(result: Result) -> list[str]:
    if result.target is None:
        return ["", ""]
    sign = "≥" if result.is_speedup else "≤"
    return [f"{sign} {result.target:.3g}×", "met" if result.met else "**missed**"]


def cells(result: Result) -> list[str]:
    measure = {"seconds": "the time", "bytes": "the memory", "pages": "the pages"}[result.unit]
    return [
        result.work,
        figure(result.ours, result.unit),
        result.peer_name,
        figure(result.peer, result.unit),
        f"{multiple(result.ratio)} {'the speed' if result.is_speedup else measure}",
        *verdict(result),
    ]


def table(outcomes: Mapping[str, list[Result] | None]) -> str:
    """None stands for a case that failed."""
    rows = [HEADINGS, ["---"] * len(HEADINGS)]
    for name, results in outcomes.items():
        if results is None:
            rows.append([name, *[""] * (len(HEADINGS) - 2), "**failed**"])
        rows += [[name, *cells(result)] for result in results or []]
    every = [result for results in outcomes.values() for result in results or []]
    met = [result.met for result in every if result.target is not None]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", f"{sum(met)} of {len(met)} targets met."])
