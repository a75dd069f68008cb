"""Signals and images. Each tolerance is the bound that docs/reference/signals.md states."""

from bisect import bisect_right
from fractions import Fraction
from functools import partial
from itertools import cycle, product

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view

from oracle.dtypes import (
    DTYPES,
    FLOAT32,
    FLOAT64,
    INT64,
    WIDE,
    finfo,
    is_float,
    ulp,
    widen,
    working_dtype,
)
from oracle.expect import Near, Refusal
from oracle.generate import any_bits, choose, small
from oracle.model import astype, promote
from oracle.runner import Case, case
from oracle.test_matmul import product_dtype, summed

both_floats = pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
each_mode = pytest.mark.parametrize("mode", ["full", "same", "valid"])
each_axis = pytest.mark.parametrize("axis", [0, 1, -1])

SHAPES = [(5, 8, 7), (1, 1, 1), (17, 2, 32), (0, 3, 4), (3, 0, 4), (3, 4, 0)]
# Every radix in either step, primes and twice a prime, and transforms past one piece of work.
FFT_LENGTHS = [*range(1, 70), 121, 127, 128, 169, 256, 257, 338, 512, 1000, 1009, 1024, 2018, 2310]
FFT_LENGTHS += [4096, 4099, 30030, 44100, 40009, 140000]
# More taps than this go through the FFT.
DIRECT_TAPS = 256


def eps(dtype):
    return float(finfo(dtype).eps)


def signal_dtype(dtype):
    return working_dtype(dtype) if is_float(dtype) else FLOAT64


def samples(rng):
    return [small(rng, dtype, shape) for dtype, shape in product(DTYPES, SHAPES)]


def norm(values, axis):
    return np.sqrt((np.abs(values) ** 2).sum(axis, keepdims=True))


# Frames and padding


@each_axis
def test_frames(oracle, rng, axis):
    def model(length, step, t):
        if step < 1 or not 0 <= length <= t.shape[axis]:
            raise Refusal("22023")
        windows = sliding_window_view(t, length, axis)
        return windows.take(range(0, windows.shape[axis % t.ndim], step), axis % t.ndim)

    tensors = samples(rng)[::5]
    for length, step in [(0, 2), (1, 1), (2, 3), (3, 2), (4, 2**31 - 1), (2, 0), (-1, 1)]:
        cases = [case(partial(model, length, step), t) for t in tensors]
        oracle.check(f"frames({{}}, {length}, {step}, {axis})", cases)


@each_axis
@pytest.mark.parametrize("mode", ["edge", "reflect", "wrap"])
def test_pad_with(oracle, rng, mode, axis):
    def model(widths, t):
        if t.shape[axis] == 0 and any(widths):
            raise Refusal("22000")
        if t.size == 0:
            return np.pad(t, [widths if i == axis % t.ndim else (0, 0) for i in range(t.ndim)])
        return t.take(np.pad(np.arange(t.shape[axis]), widths, mode), axis)

    tensors = [any_bits(rng, dtype, shape) for dtype, shape in product(DTYPES, SHAPES)][::5]
    for widths in [(0, 0), (1, 0), (0, 3), (4, 7), (37, 2), (1, 70)]:
        cases = [case(partial(model, widths), t) for t in tensors]
        oracle.check(f"pad_with({{}}, {axis}, {widths[0]}, {widths[1]}, '{mode}')", cases)


# Fourier transforms


def transform_bound(dtype, length, exact, axis):
    """Relative to the norm of the exact result along the axis."""
    return eps(dtype) * (2 + np.log2(length)) * norm(exact, axis)


def spectrum(part, axis, t):
    if t.shape[axis] == 0:
        raise Refusal("22000")
    dtype = signal_dtype(t.dtype)
    exact = np.fft.rfft(widen(t), axis=axis)
    bound = transform_bound(dtype, t.shape[axis], exact, axis)
    if part == "power":
        power = np.abs(exact) ** 2
        return Near(dtype, power, 2 * bound * np.abs(exact) + bound**2 + 2 * eps(dtype) * power)
    return Near(dtype, exact.real if part == "re" else exact.imag, bound)


def check_spectra(oracle, tensors, axis):
    for part, sql in [
        ("re", f"(rfft({{}}, {axis})).re"),
        ("im", f"(rfft({{}}, {axis})).im"),
        ("power", f"power_spectrum({{}}, {axis})"),
    ]:
        oracle.check(sql, [case(partial(spectrum, part, axis), t) for t in tensors])


def inverse(length, axis, re, im):
    dtype = signal_dtype(promote(re.dtype, im.dtype))
    # NumPy returns uninitialised memory for a spectrum without bins.
    ends = [(0, int(i == axis % re.ndim)) for i in range(re.ndim)]
    exact = np.fft.irfft(np.pad(widen(re) + 1j * widen(im), ends), length, axis)
    return Near(dtype, exact, transform_bound(dtype, length, exact, axis))


@both_floats
def test_spectra_of_every_kind_of_length(oracle, rng, dtype):
    tensors = [small(rng, dtype, n) for n in FFT_LENGTHS]
    tensors += [np.ones(n, dtype) for n in (64, 1009)] + [np.eye(1, 1009, 5, dtype)[0]]
    check_spectra(oracle, tensors, -1)


@each_axis
def test_spectra_along_an_axis(oracle, rng, axis):
    check_spectra(oracle, samples(rng), axis)


@both_floats
def test_inverse_of_every_kind_of_length(oracle, rng, dtype):
    cases = [
        Case((re, im, np.zeros(n, bool)), inverse(n, -1, re, im))
        for n in FFT_LENGTHS
        for re, im in [small(rng, dtype, (2, n // 2 + 1))]
    ]
    oracle.check("irfft({}, {}, size({})::int)", cases)


@each_axis
@pytest.mark.parametrize("length", [1, 2, 7, 12, 67])
def test_inverse_crops_or_extends_the_spectrum(oracle, rng, length, axis):
    pairs = [(re, small(rng, choose(rng, DTYPES), re.shape)) for re in samples(rng)]
    cases = [case(partial(inverse, length, axis), *pair) for pair in pairs]
    oracle.check(f"irfft({{}}, {{}}, {length}, {axis})", cases)


# Convolution along an axis


def part_of_full(mode, length, taps):
    shorter, longer = sorted((length, taps))
    first = {"full": 0, "same": (taps - 1) // 2, "valid": shorter - 1}[mode]
    return slice(first, {"full": None, "same": first + length, "valid": longer}[mode])


def size_of_windows(line, kernel):
    """The norm of the shorter, times the largest of the longer's elements in each window."""
    shorter, longer = sorted((kernel, line), key=len)
    windows = sliding_window_view(np.pad(np.abs(longer), len(shorter) - 1), len(shorter))
    return windows.max(1) * np.sqrt(np.sum(shorter**2))


@np.errstate(all="ignore")
def convolution(mode, axis, t, kernel):
    length, taps = t.shape[axis], len(kernel)
    if length == 0 or taps == 0:
        raise Refusal("22000")

    def convolved(x, k, of_line=np.convolve):
        lines = np.moveaxis(x, axis, -1)
        full = [of_line(line, k) for line in lines.reshape(-1, length)]
        shaped = np.array(full, x.dtype).reshape(*lines.shape[:-1], length + taps - 1)
        return np.moveaxis(shaped[..., part_of_full(mode, length, taps)], -1, axis)

    dtype = product_dtype(t, kernel)
    if dtype == INT64:
        exact = convolved(t.astype(object), kernel.astype(object))
        if exact.size and not -(2**63) <= exact.min() <= exact.max() < 2**63:
            raise Refusal("22003")
        return exact.astype(INT64)
    x, k = widen(t), widen(kernel)
    exact, terms = convolved(x, k), min(length, taps)
    if terms <= DIRECT_TAPS or not np.isfinite(k if taps <= length else x).all():
        return summed(dtype, exact, convolved(np.abs(x), np.abs(k)), terms)
    share = 2.0**-36 if dtype == FLOAT64 else 2.0**-32
    magnitude = convolved(x, k, size_of_windows)
    underflow = terms * np.finfo(FLOAT64).smallest_subnormal
    return Near(dtype, exact, share * magnitude + underflow + ulp(exact, dtype) / 2)


def check_convolutions(oracle, pairs, mode, axis=-1):
    cases = [case(partial(convolution, mode, axis), *pair) for pair in pairs]
    oracle.check(f"convolve({{}}, {{}}, '{mode}', {axis})", cases)


@each_mode
def test_the_model_of_convolve_is_scipy(rng, mode):
    for length, taps in product([1, 2, 5, 8], repeat=2):
        t, kernel = small(rng, INT64, length), small(rng, INT64, taps)
        expected = scipy.signal.convolve(t, kernel, mode)
        np.testing.assert_array_equal(convolution(mode, 0, t, kernel), expected)


@each_mode
@each_axis
def test_convolve_along_an_axis(oracle, rng, mode, axis):
    kernels = (small(rng, choose(rng, DTYPES), choose(rng, [0, 1, 2, 3, 6, 40])) for _ in range(99))
    check_convolutions(oracle, zip(samples(rng), kernels, strict=False), mode, axis)


@each_mode
@both_floats
def test_convolve_with_short_and_long_kernels(oracle, rng, mode, dtype):
    sizes = [*product([1, 31, 256, 257, 601], repeat=2), (4200, 33), (4200, 300), (300, 4200)]
    pairs = [(small(rng, dtype, (2, n)), small(rng, dtype, taps)) for n, taps in sizes]
    check_convolutions(oracle, pairs, mode)


@each_mode
def test_convolve_is_exact_on_integers(oracle, rng, mode):
    """The magnitudes take sums in float32, in float64, by the FFT and in 128 bits, or overflow."""
    pairs = [
        tuple(rng.integers(-(2**bits), 2**bits, length) for length in (n, taps))
        for bits in (3, 14, 20, 26, 33)
        for n, taps in [(50, 7), (7, 50), (330, 260)]
    ]
    check_convolutions(oracle, [*pairs, (np.full(3, 2**64 - 1, "u8"), np.zeros(2, "i1"))], mode)


@each_mode
@both_floats
def test_a_value_that_is_not_finite_reaches_only_its_windows(oracle, rng, mode, dtype):
    pairs = []
    for (n, taps), bad, side in product([(90, 9), (9, 90), (2600, 270)], [np.nan, np.inf], [0, 1]):
        pair = [small(rng, dtype, n), small(rng, dtype, taps)]
        pair[side][[1, len(pair[side]) * 2 // 3]] = bad
        pairs.append(pair)
    check_convolutions(oracle, pairs, mode)


def uneven_signals(rng, length, dtype):
    """Their outputs differ widely in size."""
    noise, at = rng.standard_normal(length), np.arange(length)
    largest = float(finfo(dtype).max) / 16
    return [
        *(
            np.where(at == length // 3, big, noise)
            for big in (3e5, 1e9, 9.96921e36, largest, -np.inf)
        ),
        np.where(at == length // 3, 1e20, np.where(at == length // 2, np.nan, noise)),
        noise * np.where(at // (length // 5) % 2, 1e-15, 1e3),
        noise * np.where(at < length // 2, largest**-0.7, largest**0.7),
        noise * (at // (length // 7) % 2),
        noise * (rng.random(length) < 0.004),
        noise * np.exp(-70 * at / length),
    ]


def uneven_kernels(rng, taps):
    noise, at = rng.standard_normal(taps), np.linspace(-1, 1, taps)
    return [
        noise,
        np.exp(-70 * at**2),
        noise * (np.abs(at) > 0.9),
        np.where(at == 1, 1, noise / 1e18),
    ]


@both_floats
def test_each_output_of_a_long_convolution_is_as_precise_as_its_own_window(oracle, rng, dtype):
    """With 900 taps, a long run of small outputs goes through the FFT again."""
    signals, kernels = uneven_signals(rng, 3000, dtype), uneven_kernels(rng, 300)
    pairs = [*product(signals, kernels), *zip(kernels, signals[1::2], strict=False)]
    pairs += zip(uneven_signals(rng, 9000, dtype), cycle(uneven_kernels(rng, 900)[:3]))
    check_convolutions(oracle, [(t.astype(dtype), k.astype(dtype)) for t, k in pairs], "full")


@both_floats
def test_a_run_of_zeros_gives_zeros(oracle, rng, dtype):
    t = np.concatenate([small(rng, dtype, 700), np.zeros(900, dtype), small(rng, dtype, 700)])
    zeros = Case((t, small(rng, dtype, 300)), np.zeros(601, dtype))
    oracle.check("(convolve({}, {}))[999:1600]", [zeros])


def test_a_long_convolution_overflows_only_where_its_sums_do(oracle):
    t, kernel = np.full(900, 1e308), np.eye(1, 300, 4)[0]
    oracle.check("convolve({}, {})", [Case((t, kernel), np.convolve(t, kernel))])


# Images


def layer(stride, padding, x, weight):
    if any(x.shape[i] + 2 * padding < weight.shape[i] for i in (-2, -1)):
        raise Refusal("22000")

    def applied(image, kernels):
        padded = np.pad(image, [(0, 0)] * (x.ndim - 2) + [(padding, padding)] * 2)
        patches = sliding_window_view(padded, weight.shape[2:], (-2, -1))
        return np.einsum("...chwij,ocij->...ohw", patches[..., ::stride, ::stride, :, :], kernels)

    dtype = working_dtype(product_dtype(x, weight))
    exact = applied(widen(x), widen(weight))
    magnitude = applied(np.abs(widen(x)), np.abs(widen(weight)))
    return summed(dtype, exact, magnitude, np.prod(weight.shape[1:]))


LAYERS = [
    ((1, 1, 1), (1, 1, 1, 1)),
    ((3, 9, 40), (7, 3, 3, 3)),
    ((2, 2, 13, 5), (3, 2, 2, 5)),
    ((2, 3, 2), (1, 2, 5, 4)),
    ((0, 2, 4, 4), (3, 2, 3, 3)),
    ((2, 4, 4), (0, 2, 3, 3)),
    ((2, 0, 4), (2, 2, 1, 1)),
]
# Past one tile in pixels, in channels and in depth.
LARGE_LAYERS = [
    ((3, 21, 23), (2, 3, 3, 3)),
    ((1, 4, 3), (200, 1, 2, 2)),
    ((150, 7, 7), (2, 150, 3, 5)),
]


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (1, 1), (2, 0), (3, 4), (50, 2)])
def test_conv2d(oracle, rng, stride, padding):
    pairs = [
        (small(rng, dtype, x), small(rng, choose(rng, [dtype, *DTYPES[::3]]), weight))
        for (x, weight), dtype in product(LAYERS, DTYPES)
    ]
    pairs += [
        (small(rng, dtype, x), small(rng, dtype, weight))
        for (x, weight), dtype in product(LARGE_LAYERS, [FLOAT32, FLOAT64, INT64])
    ]
    pairs += [
        tuple(rng.integers(-(2**bits), 2**bits, shape) for shape in shapes)
        for shapes, bits in [(LARGE_LAYERS[2], 18), (LARGE_LAYERS[2], 25), (LAYERS[2], 28)]
    ]
    cases = [case(partial(layer, stride, padding), *pair) for pair in pairs]
    oracle.check(f"conv2d({{}}, {{}}, {stride}, {padding})", cases)


RESIZES = [(), (1,), (7,), (23,), (3, 11), (16, 4), (2, 3, 5), (4, 0), (700,)]


def resized(shape, method, t):
    wanted = t.shape[: t.ndim - len(shape)] + shape
    dtype = signal_dtype(t.dtype) if method == "linear" else t.dtype
    if any(have == 0 < want for have, want in zip(t.shape, wanted, strict=True)):
        raise Refusal("22000")
    if 0 in wanted:
        return np.zeros(wanted, dtype)
    if method == "nearest":
        cells = [(2 * np.arange(n) + 1) * t.shape[i] // (2 * n) for i, n in enumerate(wanted)]
        return t[np.ix_(*cells)]

    values = widen(t)
    for axis, n in enumerate(wanted):
        last = t.shape[axis] - 1
        at = np.clip((np.arange(n, dtype=WIDE) + 0.5) * t.shape[axis] / n - 0.5, 0, last)
        lower = at.astype(int)
        weight = (at - lower).reshape(-1, *[1] * (t.ndim - 1 - axis))
        upper = values.take(np.minimum(lower + 1, last), axis)
        values = (1 - weight) * values.take(lower, axis) + weight * upper
    return Near(dtype, values, 2 * len(shape) * eps(dtype) * np.abs(widen(t)).max())


def test_the_model_of_resize_is_scipy(rng):
    t = small(rng, FLOAT64, (5, 8))
    expected = scipy.ndimage.zoom(t, (11 / 5, 3 / 8), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(resized((11, 3), "linear", t).value.astype(FLOAT64), expected)


@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_resize(oracle, rng, method):
    tensors = samples(rng)
    for i, shape in enumerate(RESIZES):
        cases = [case(partial(resized, shape, method), t) for t in tensors[i % 5 :: 5]]
        oracle.check(f"resize({{}}, ARRAY{list(shape)}::int[], '{method}')", cases)


def test_interp(oracle, rng):
    @np.errstate(all="ignore")
    def model(x, xp, fp):
        dtype = signal_dtype(promote(x.dtype, promote(xp.dtype, fp.dtype)))
        exact = np.interp(*(astype(a, FLOAT64) for a in (x, xp, fp)))
        scale = np.abs(widen(fp)[np.isfinite(widen(fp))]).max(initial=0)
        return Near(dtype, widen(exact), 6 * eps(FLOAT64) * scale + ulp(widen(exact), dtype) / 2)

    triples = [
        (x, xp[np.argsort(widen(xp))], small(rng, choose(rng, DTYPES), len(xp)))
        for x in samples(rng)
        for xp in [small(rng, choose(rng, DTYPES), choose(rng, [1, 2, 3, 8, 100]))]
    ]
    edges = np.array([-np.inf, -1, 0, 0.5, 1, 1.5, 2, 2.5, 3, 9, np.inf, np.nan])
    triples += [
        (edges, np.array(xp, FLOAT64), np.array(fp, FLOAT64))
        for xp, fp in [
            ([0, 1, 2, 3], [np.inf, np.inf, 1, np.nan]),
            ([0, 0, 1, 1, 3], [1, 2, 3, 4, 5]),
            ([-np.inf, 1, np.inf], [0, 1, 2]),
            ([1], [7]),
        ]
    ]
    oracle.check("interp({}, {}, {})", [case(model, *triple) for triple in triples])


def exact_interp(x, xp, fp):
    xs, ys = ([Fraction(value) for value in a.tolist()] for a in (xp, fp))

    def at(value):
        i = bisect_right(xs, value)
        if i in (0, len(xs)):
            return ys[min(i, len(xs) - 1)]
        return ys[i - 1] + (ys[i] - ys[i - 1]) * (value - xs[i - 1]) / (xs[i] - xs[i - 1])

    exact = np.array([float(at(Fraction(value))) for value in x.tolist()])
    return Near(FLOAT64, widen(exact), 6 * eps(FLOAT64) * np.abs(widen(fp)).max())


def test_interp_keeps_every_digit_of_an_integer_position(oracle, rng):
    cases = []
    for start, dtype in [
        (17 * 10**17, "i8"),
        (-(2**63), "i8"),
        (2**53 - 999, "i8"),
        (2**64 - 9000, "u8"),
    ]:
        x, xp = (
            np.array([start + int(i) for i in rng.integers(0, 9000, n)], dtype) for n in (99, 40)
        )
        xp, fp = np.sort(xp), small(rng, FLOAT64, 40)
        triples = [(x, xp, fp), (x.astype(FLOAT64), xp, fp), (x, xp.astype(FLOAT64), fp)]
        cases += [case(exact_interp, *triple) for triple in triples]
    falling = np.array([2**60 + 1, 2**60])
    cases.append(Case((falling, falling, falling), Refusal("22023")))
    oracle.check("interp({}, {}, {})", cases)


def test_interp_neither_overflows_nor_underflows(oracle, rng):
    cases = []
    for width, height in product([1.7e308, 1, 1e-300], repeat=2):
        ends = np.array([-1.0, 1.0])
        cases.append(
            case(exact_interp, rng.uniform(-1, 1, 50) * width, ends * width, ends * height)
        )
    oracle.check("interp({}, {}, {})", cases)
