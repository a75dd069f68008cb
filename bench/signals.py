"""Signals and images, against SciPy, NumPy and PyTorch on data that is already in memory."""

import math
import subprocess
from collections.abc import Iterator

import numpy as np
import scipy.fft
import scipy.signal

from bench.growth import growth
from bench.measure import Result, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import CHECKED_ROWS, Case, Workbench, agree, consume, random_floats
from harness.installation import ROOT

FRAME = 256
SAMPLES = 1_000_000
IMAGES = 20
# Of a long result, this many elements at its end are checked.
CHECKED = 1000


def taps(count: int) -> Array:
    return random_floats(count, seed=1) / np.float32(math.sqrt(count))


def frames(bench: Workbench) -> str:
    return bench.table("frames", "tensor", bench.data(FRAME))


def signal(bench: Workbench, length: int) -> tuple[Array, str]:
    """Samples, and the table whose one row holds them."""
    samples = random_floats(length)
    return samples, bench.single(f"signal_{length}", samples)


def next_prime(least: int) -> int:
    while any(least % factor == 0 for factor in range(2, math.isqrt(least) + 1)):
        least += 1
    return least


def power_spectrum(bench: Workbench) -> Iterator[Result]:
    def in_scipy(rows: Array) -> Array:
        spectra = scipy.fft.rfft(rows)
        power: Array = spectra.real**2 + spectra.imag**2
        return power

    rows = bench.data(FRAME)
    expected = in_scipy(rows[:CHECKED_ROWS])
    ours = bench.scan("power_spectrum(v)", frames(bench), expected)
    peer = stay_within("SciPy", timed(lambda: in_scipy(rows)), 2)
    yield from bench.race(f"`power_spectrum`, rows of {FRAME}", ours, peer)


def prime_rfft(bench: Workbench) -> Iterator[Result]:
    """Each query plans its transform anew. SciPy keeps its plan from one run to the next."""
    length = next_prime(bench.scaled(SAMPLES))
    samples, table = signal(bench, length)
    expected = scipy.fft.rfft(samples)[-CHECKED:]
    parts = f"SELECT (stack(ARRAY[re, im]))[:][-{CHECKED}:]::real[] FROM {table}, rfft(v)"
    agree(bench.value(parts), [expected.real, expected.imag], 1e-5 * math.sqrt(length))
    peer = stay_within("SciPy", timed(lambda: scipy.fft.rfft(samples)), 3)
    ours = bench.query(consume("rfft(v)", table))
    yield from bench.race(f"`rfft` of {length:,} elements", ours, peer)


def convolve_rows(bench: Workbench) -> Iterator[Result]:
    def in_numpy() -> None:
        for row in rows:
            np.convolve(row, kernel)

    rows, kernel = bench.data(FRAME), taps(31)
    expected = np.array([np.convolve(row, kernel) for row in rows[:CHECKED_ROWS]])
    ours = bench.scan(f"convolve(v, {bench.stored('taps_31', kernel)})", frames(bench), expected)
    peer = outrun("a loop over `numpy.convolve`", timed(in_numpy), 3)
    yield from bench.race(f"`convolve`, 31 taps on rows of {FRAME}", ours, peer)


def convolve_with(bench: Workbench, count: int) -> Iterator[Result]:
    samples, table = signal(bench, bench.scaled(SAMPLES))
    kernel = taps(count)
    expression = f"convolve(v, {bench.stored(f'taps_{count}', kernel)})"
    ending = bench.value(f"SELECT ({expression})[-{CHECKED + count}:]::real[] FROM {table}")
    agree(ending, scipy.signal.convolve(samples, kernel)[-CHECKED - count :])
    peer = stay_within("SciPy", timed(lambda: scipy.signal.convolve(samples, kernel)), 1.5)
    work = f"`convolve`, {count:,} taps on {len(samples):,} samples"
    yield from bench.race(work, bench.query(consume(expression, table)), peer)


def convolve_long(bench: Workbench) -> Iterator[Result]:
    for count in (201, 4001):
        yield from convolve_with(bench, count)


def conv2d(bench: Workbench) -> Iterator[Result]:
    side = bench.scaled(224, axes=2)
    images, weight = random_floats(IMAGES, 3, side, side), random_floats(16, 3, 3, 3)
    table = bench.table("images", "tensor", images)
    expression = f"conv2d(v, {bench.stored('conv_weight', weight)})"
    operands, answer = (bench.server.directory / name for name in ("conv2d.npz", "conv2d.npy"))
    np.savez(operands, images=images, weight=weight)
    command = [ROOT / "scripts/pytorch", ROOT / "bench/pytorch_conv2d.py", operands, answer]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def in_pytorch() -> float:
            assert peer.stdout is not None
            print(file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        in_pytorch()
        last_rows = f"SELECT ({expression})[:][-2:]::real[] FROM {table} WHERE id = 0"
        agree(bench.value(last_rows), np.load(answer)[:, -2:])
        work = f"`conv2d`, 3 to 16 channels, 3 × 3, {IMAGES} images of {side} × {side}"
        ours = bench.query(consume(expression, table))
        yield from bench.race(work, ours, stay_within("PyTorch", in_pytorch, 2))


def longer_signals(bench: Workbench) -> Iterator[Result]:
    """Both lengths are primes. The kernel is a hundredth of the signal, so it grows too."""
    lengths = [next_prime(bench.scaled(n)) for n in (SAMPLES, 10 * SAMPLES)]
    tables = [signal(bench, length)[1] for length in lengths]
    time = 10 * math.log(lengths[1]) / math.log(lengths[0])
    with bench.dropping(*tables):
        for name, expression in [
            ("power_spectrum", "power_spectrum(v)"),
            ("convolve", "convolve(v, v[:size(v) / 100])"),
        ]:
            small, large = (consume(expression, table) for table in tables)
            work = f"`{name}`, {lengths[1]:,} samples"
            yield from growth(bench, work, small, large, time=time, memory=10)


CASES: list[Case] = [
    power_spectrum,
    prime_rfft,
    convolve_rows,
    convolve_long,
    conv2d,
    longer_signals,
]
