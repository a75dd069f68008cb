"""Timing rivals against each other, and judging the figures against a target."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

# Does the work once and returns the seconds that it took.
Run = Callable[[], float]
Unit = Literal["seconds", "bytes", "pages"]

LEAST_RUNS = 5
MOST_RUNS = 101


def timed(work: Callable[[], object]) -> Run:
    def run() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return run


def medians(runs: list[Run], seconds: float) -> list[float]:
    """The median time of each. Whichever is least far through its runs goes next, so that a quick
    side's runs are spread among a slow side's, and drift touches them alike.
    """
    samples: list[list[float]] = [[] for _ in runs]

    def progress(side: int) -> float:
        times = samples[side]
        return min(len(times) / LEAST_RUNS, max(sum(times) / seconds, len(times) / MOST_RUNS))

    while progress(side := min(range(len(runs)), key=progress)) < 1:
        samples[side].append(runs[side]())
    return [statistics.median(times) for times in samples]


@dataclass(frozen=True)
class Result:
    """One row of the table: our figure, a peer's or a baseline's, and the target."""

    work: str
    ours: float
    peer_name: str
    peer: float
    # None for a figure that is only shown.
    target: float | None
    # A speed-up is peer / ours and must reach the target. Otherwise the ratio is
    # ours / peer and must stay within it.
    is_speedup: bool
    unit: Unit = "seconds"

    @property
    def ratio(self) -> float:
        return self.peer / self.ours if self.is_speedup else self.ours / self.peer

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        return self.ratio >= self.target if self.is_speedup else self.ratio <= self.target


@dataclass(frozen=True)
class Peer:
    """What to run beside the extension, and the target against it."""

    name: str
    run: Run
    target: float | None
    is_speedup: bool


def outrun(name: str, run: Run, times: float) -> Peer:
    """The extension should be at least `times` as fast as this."""
    return Peer(name, run, times, is_speedup=True)


def stay_within(name: str, run: Run, times: float) -> Peer:
    """The extension should take at most `times` as long as this."""
    return Peer(name, run, times, is_speedup=False)


def beside(name: str, run: Run) -> Peer:
    """This is shown for comparison, with no target."""
    return Peer(name, run, None, is_speedup=True)
