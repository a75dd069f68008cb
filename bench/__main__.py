"""The command line: choose cases, run them on one server, and report."""

import argparse
import sys
import time
import traceback
from fnmatch import fnmatch
from pathlib import Path

from bench import (
    analytics,
    arithmetic,
    batching,
    client,
    core_alone,
    features,
    files,
    fitting,
    fusion,
    groups,
    index,
    matrices,
    models,
    report,
    search,
    signals,
    toast,
    toolbox,
)
from bench.against import Comparison, open_comparison
from bench.measure import Result
from bench.workbench import FULL_ROWS, Case, Workbench, open_workbench

AREAS = (
    arithmetic,
    toast,
    core_alone,
    fusion,
    matrices,
    batching,
    toolbox,
    analytics,
    groups,
    features,
    fitting,
    search,
    index,
    signals,
    client,
    files,
    models,
)
CASES: dict[str, Case] = {
    f"{area.__name__.removeprefix('bench.')}.{case.__name__}": case
    for area in AREAS
    for case in area.CASES
}


def matches(name: str, pattern: str) -> bool:
    return any(fnmatch(part, pattern) for part in [name, *name.split(".")])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measure the extension against its peers. The exit status is 1 if a case "
        "fails or its answers disagree; a missed target is only reported.",
    )
    parser.add_argument("cases", nargs="*", default=["*"], help="an area, a case or a glob")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    parser.add_argument(
        "--rows",
        type=int,
        default=FULL_ROWS,
        help="rows of the main table; other sizes follow (the targets are for %(default)s)",
    )
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="least time for each side (%(default)s)"
    )
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw the speed-ups here")
    parser.add_argument(
        "--against", metavar="COMMIT", help="time each row against that commit, not its peers"
    )
    arguments = parser.parse_args()
    for pattern in arguments.cases:
        if not any(matches(name, pattern) for name in CASES):
            parser.error(f"no case matches {pattern!r}; see --list")
    if arguments.rows < 1000:
        parser.error("--rows must be at least 1000")
    if arguments.seconds <= 0:
        parser.error("--seconds must be above 0")
    return arguments


def run_case(bench: Workbench | Comparison, name: str) -> list[Result] | None:
    """A case that fails is reported, and does not cost the others' figures."""
    started = time.monotonic()
    try:
        results = list(bench.results(CASES[name]))
    except Exception:
        print(f"{name} failed:\n{traceback.format_exc(limit=-3)}", file=sys.stderr)
        bench.reconnect()
        return None
    print(f"{name}: {time.monotonic() - started:.0f} s", file=sys.stderr)
    return results


def main() -> int:
    arguments = parse_arguments()
    names = [name for name in CASES if any(matches(name, p) for p in arguments.cases)]
    if arguments.list:
        print("\n".join(names))
        return 0

    outcomes: dict[str, list[Result] | None] = {}
    size = (arguments.rows, arguments.seconds)
    opened = (
        open_comparison(arguments.against, *size) if arguments.against else open_workbench(*size)
    )
    with opened as bench:
        print(report.setting(bench.now if isinstance(bench, Comparison) else bench), end="\n\n")
        # A run that is interrupted still reports the cases that it finished.
        try:
            for name in names:
                outcomes[name] = run_case(bench, name)
        finally:
            print(report.table(outcomes), flush=True)
    if arguments.chart:
        from bench import chart  # matplotlib is slow to load

        chart.draw([r for results in outcomes.values() for r in results or []], arguments.chart)
    return int(None in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
