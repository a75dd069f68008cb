"""The same work on this checkout and on an earlier commit, in turns. No peer is timed."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Peer, Result, Run, medians
from bench.workbench import SETTINGS, Case, Workbench
from harness import Installation, Server
from harness.installation import run

ALLOWANCE = 1.1


class Side(Workbench):
    """Pauses a case at each race, while the connections and tables of `entrant` still exist."""

    entrant: Run | None = None

    def race(self, work: str, ours: Run, *peers: Peer) -> Iterator[Result]:
        self.entrant = ours
        yield Result(work, math.nan, "", math.nan, ALLOWANCE, is_speedup=False)
        self.entrant = None


class Comparison:
    def __init__(self, now: Side, before: Side, commit: str) -> None:
        self.now = now
        self.before = before
        self.commit = commit

    def results(self, case: Case) -> Iterator[Result]:
        for ours, theirs in zip(case(self.now), case(self.before), strict=True):
            now, before = ours.ours, theirs.ours
            if self.now.entrant and self.before.entrant:
                now, before = medians([self.now.entrant, self.before.entrant], self.now.seconds)
            yield Result(ours.work, now, self.commit, before, ALLOWANCE, False, ours.unit)

    def reconnect(self) -> None:
        for side in (self.now, self.before):
            side.entrant = None
            side.reconnect()


@contextlib.contextmanager
def open_comparison(revision: str, rows: int, seconds: float) -> Iterator[Comparison]:
    commit = run("git", "rev-parse", "--verify", f"{revision}^{{commit}}").strip()
    core_library = Path(run("scripts/stage", "--bench-core", commit).strip())
    with (
        Server(SETTINGS) as ours,
        Server(SETTINGS, installation=Installation.of_commit(commit)) as theirs,
    ):
        before = Side(theirs, rows, seconds, core_library)
        yield Comparison(Side(ours, rows, seconds), before, commit[:7])
