"""Subscripts, indexing and rearranging. These only move elements, so results match to the bit."""

from functools import partial, reduce
from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from oracle import generate
from oracle.dtypes import BFLOAT16, DTYPES, INTEGERS, widen
from oracle.expect import Refusal
from oracle.generate import any_bits, choose, small
from oracle.model import Number, astype, promote
from oracle.runner import Case, case

ROUNDS = 4
# Longer than the blocks in which elements are copied.
LARGE_SHAPES = [(70001,), (3, 9001), (9001, 3), (130, 3, 140)]


def integer(value):
    return Number("int4", int(value))


def tensors(rng, min_rank=0, max_rank=4):
    """Each dtype in several shapes, with any bits at all; an empty one; and some large ones."""
    for dtype in DTYPES * ROUNDS:
        yield any_bits(rng, dtype, generate.shape(rng, min_rank, max_rank))
    for shape in [(), (0,), (2, 0, 3), (1, 1, 1, 0), *LARGE_SHAPES]:
        if min_rank <= len(shape) <= max_rank:
            yield any_bits(rng, choose(rng, DTYPES), shape)


def tensors_and_axes(rng):
    """With every axis, counted from either end."""
    for t in tensors(rng, min_rank=1):
        for axis in range(t.ndim):
            yield t, axis - t.ndim * int(rng.integers(2))


def numpy_case(function, *operands, refusal="22000"):
    """What NumPy gives, with Numbers as Python's. Its exceptions are the manual's errors."""
    try:
        answer = np.asarray(function(*(x.value if isinstance(x, Number) else x for x in operands)))
    except np.exceptions.AxisError:
        answer = Refusal("22023")
    except IndexError:
        answer = Refusal("2202E")
    except ValueError:
        answer = Refusal(refusal)
    return Case(operands, answer)


def index_into(rng, length, shape=()):
    dtype = choose(rng, [d for d in INTEGERS if np.iinfo(d).max >= length])
    return np.asarray(rng.integers(-length if dtype.kind == "i" else 0, length, shape), dtype)


def key_of(brackets, numbers):
    """The NumPy key for brackets such as ["{}", "{}:", ":"], given the numbers in them."""
    numbers = iter(numbers)

    def part(bracket):
        ends = [next(numbers) if end else None for end in bracket.split(":")]
        return slice(*ends) if ":" in bracket else ends[0]

    return tuple(map(part, brackets))


def numbers_for(rng, brackets, shape):
    """Indexes that are in range unless the axis is empty, and bounds that need not be."""
    for bracket, length in zip(brackets, shape, strict=False):
        reach = length + 2 if ":" in bracket else max(length, 1)
        yield from (integer(rng.integers(-reach, reach)) for _ in range(bracket.count("{}")))


BRACKETS = [
    *product(["{}", "{}:{}", "{}:", ":{}", ":"]),
    *product(["{}", "{}:{}"], repeat=2),
    *product(["{}", "{}:"], repeat=3),
]
each_subscript = pytest.mark.parametrize("brackets", BRACKETS, ids=" ".join)


def written(brackets):
    return "".join(f"[{bracket}]" for bracket in brackets)


@each_subscript
def test_subscripts_read(oracle, rng, brackets):
    def read(t, *numbers):
        return t[key_of(brackets, numbers)]

    cases = (
        numpy_case(read, t, *numbers_for(rng, brackets, t.shape))
        for t in tensors(rng, len(brackets))
    )
    oracle.check("({})" + written(brackets), cases)


@each_subscript
def test_subscripts_assign_with_broadcasting(oracle, rng, brackets):
    count = written(brackets).count("{}")
    target = written(brackets).format(*(f"${n + 3}" for n in range(count)))
    oracle.connection.execute(
        f"CREATE OR REPLACE FUNCTION pg_temp.assigned(t tensor, value tensor{', int' * count})"
        f" RETURNS tensor LANGUAGE plpgsql AS 'BEGIN t{target} := value; RETURN t; END'"
    )

    def cases():
        for t in tensors(rng, len(brackets)):
            numbers = list(numbers_for(rng, brackets, t.shape))
            key = key_of(brackets, [number.value for number in numbers])
            if all(t.shape[: len(brackets)]):
                value = any_bits(rng, t.dtype, generate.broadcastable(rng, t[key].shape))
                changed = t.copy()
                changed[key] = value
                yield Case((t, value, *numbers), changed)

    oracle.check(f"pg_temp.assigned({{}}, {{}}{', {}' * count})", cases())


@pytest.mark.parametrize("count", [1, 2, 3])
def test_item(oracle, rng, count):
    def item(t, *index):
        exact = widen(np.asarray(t.ravel()[index[0].value] if count == 1 else t[key(index)]))
        if t.dtype in INTEGERS and np.float64(exact) != exact:
            raise Refusal("22003")
        return np.float64(exact)

    def key(index):
        return tuple(i.value for i in index)

    cases = (
        case(item, t, *numbers_for(rng, ["{}"] * count, (t.size,) if count == 1 else t.shape))
        for t in (tensors(rng) if count == 1 else tensors(rng, count, count))
        if t.size
    )
    oracle.check(f"item({{}}{', {}' * count})", cases)


@pytest.mark.parametrize("ends", ["{}, {}", "{}, NULL", "NULL, {}", "NULL, NULL"])
def test_slice(oracle, rng, ends):
    brackets = [ends.replace("NULL", "").replace(", ", ":")]

    def sliced(t, axis, *numbers):
        (part,) = key_of(brackets, numbers)
        return t[(slice(None),) * (axis % t.ndim) + (slice(part.start, part.stop, numbers[-1]),)]

    def cases():
        for t, axis in tensors_and_axes(rng):
            step = integer(choose(rng, [1, 2, 3, -1, -2, -5, 2**31 - 1, -(2**31)]))
            bounds = numbers_for(rng, brackets, [t.shape[axis]])
            yield numpy_case(sliced, t, integer(axis), *bounds, step)

    oracle.check(f"slice({{}}, {{}}, {ends}, {{}})", cases())


def test_take(oracle, rng):
    def take(t, indices, axis):
        return np.take(t, indices.astype(np.int64), axis)

    def cases():
        for t, axis in tensors_and_axes(rng):
            if t.shape[axis]:
                shape = generate.shape(rng, max_rank=2 if t.size < 999 else 1)
                yield numpy_case(take, t, index_into(rng, t.shape[axis], shape), integer(axis))
        for index in (3, -4, 2**32, -(2**63)):
            yield numpy_case(take, np.zeros(3), np.array([0] * 600 + [index]), integer(0))

    oracle.check("take({}, {}, {})", cases())


def test_take_along_axis_broadcasts_both_ways(oracle, rng):
    def along(t, indices, axis):
        return np.take_along_axis(t, indices.astype(np.int64), axis)

    def cases():
        for t, axis in tensors_and_axes(rng):
            shape = [3 if n == 1 else choose(rng, [n, n, 1]) for n in t.shape]
            shape[axis] = rng.integers(5)
            if t.shape[axis]:
                yield numpy_case(along, t, index_into(rng, t.shape[axis], shape), integer(axis))

    oracle.check("take_along_axis({}, {}, {})", cases())


def test_compress_takes_a_mask_of_any_dtype(oracle, rng):
    def compress(t, mask, axis):
        return np.compress(widen(mask) != 0, t, axis)

    def cases():
        for t, axis in tensors_and_axes(rng):
            mask = small(rng, choose(rng, DTYPES), t.shape[axis])
            mask[rng.random(mask.size) < 0.4] = 0
            yield numpy_case(compress, t, mask, integer(axis))

    oracle.check("compress({}, {}, {})", cases())


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_one_hot(oracle, rng, dtype):
    def one_hot(indices, depth):
        return np.eye(depth, dtype=dtype)[indices]

    cases = (
        numpy_case(one_hot, rng.integers(0, n, generate.shape(rng, 0, 3), index_dtype), integer(n))
        for index_dtype, n in product(INTEGERS, (1, 7))
    )
    oracle.check(f"one_hot({{}}, {{}}, '{dtype}')", cases)


@pytest.mark.parametrize("function", ["flip", "squeeze", "expand_dims"])
def test_a_function_of_one_axis(oracle, rng, function):
    operands = [*tensors_and_axes(rng), *((np.zeros((1, 2)), axis) for axis in range(-4, 4))]
    cases = (numpy_case(getattr(np, function), t, integer(axis)) for t, axis in operands)
    oracle.check(f"{function}({{}}, {{}})", cases)


def test_squeeze_everywhere(oracle, rng):
    oracle.check("squeeze({})", (numpy_case(np.squeeze, t) for t in tensors(rng)))


def test_diag(oracle, rng):
    operands = [t for t in tensors(rng, 0, 3) if t.shape != LARGE_SHAPES[0]]
    oracle.check("diag({})", (numpy_case(np.diag, t) for t in operands))


def test_broadcast_to(oracle, rng):
    def cases():
        for like in tensors(rng):
            shape = np.array(like.shape, np.int32)
            fitting = any_bits(rng, like.dtype, generate.broadcastable(rng, like.shape))
            yield numpy_case(np.broadcast_to, fitting, shape)
            yield numpy_case(np.broadcast_to, np.zeros((2, 1)), shape)

    oracle.check("broadcast_to({}, {}::int[])", cases())


def test_tile(oracle, rng):
    cases = [
        numpy_case(np.tile, t, rng.choice([0, 1, 1, 2, 2, 3, 5], rng.integers(1, 4)))
        for t in tensors(rng)
    ]
    cases.append(numpy_case(np.tile, small(rng, BFLOAT16, (2,) * 9), np.full(9, 2)))
    oracle.check("tile({}, {})", cases)


def test_roll(oracle, rng):
    cases = (
        numpy_case(np.roll, t, integer(rng.integers(-40, 40)), integer(axis))
        for t, axis in tensors_and_axes(rng)
    )
    oracle.check("roll({}, {}, {})", cases)


def test_pad(oracle, rng):
    def pad(t, axis, before, after, value):
        widths = [(0, 0)] * t.ndim
        widths[axis] = (before, after)
        return np.pad(t, widths, constant_values=t.dtype.type(value))

    cases = (
        numpy_case(pad, t, *map(integer, (axis, *rng.integers(4, size=2), rng.integers(2))))
        for t, axis in tensors_and_axes(rng)
    )
    oracle.check("pad({}, {}, {}, {}, {})", cases)


def test_sliding_window(oracle, rng):
    windows = partial(numpy_case, sliding_window_view, refusal="22023")
    cases = (windows(t, integer(rng.integers(4)), integer(n)) for t, n in tensors_and_axes(rng))
    oracle.check("sliding_window({}, {}, {})", cases)


@np.errstate(invalid="ignore")
def joined(function, *parts_and_axis):
    *parts, axis = parts_and_axis
    dtypes = sorted((part.dtype for part in parts), key=DTYPES.index, reverse=True)
    if BFLOAT16 not in dtypes:
        return function(parts, axis)
    return function([astype(part, reduce(promote, dtypes)) for part in parts], axis)


@pytest.mark.parametrize("function", [np.concatenate, np.stack])
def test_joining_promotes(oracle, rng, function):
    def cases():
        for t, axis in tensors_and_axes(rng):
            others = []
            for _ in range(2):
                shape = list(t.shape)
                if function is np.concatenate:
                    shape[axis] = rng.integers(4)
                others.append(small(rng, choose(rng, [t.dtype, choose(rng, DTYPES)]), shape))
            yield numpy_case(partial(joined, function), others[0], t, others[1], integer(axis))

    oracle.check(f"{function.__name__}(ARRAY[{{}}, {{}}, {{}}], {{}})", cases())


def test_the_operator_joins_every_pair_of_dtypes(oracle, rng):
    def concatenated(a, b):
        return joined(np.concatenate, a, b, 0)

    cases = (
        numpy_case(concatenated, any_bits(rng, a, (2, 9)), any_bits(rng, b, (3, 9)))
        for a, b in product(DTYPES, repeat=2)
    )
    oracle.check("{} || {}", cases)


def test_unstack_gives_each_entry_in_order(oracle, rng):
    cases = (
        numpy_case(lambda t, axis: np.moveaxis(t, axis, 0), t, integer(axis))
        for t, axis in tensors_and_axes(rng)
        if 0 < t.shape[axis] < 999
    )
    oracle.check("(SELECT stack(array_agg(value ORDER BY index)) FROM unstack({}, {}))", cases)


def test_tensor_elements_gives_each_position(oracle, rng):
    for dtype in DTYPES:
        t = small(rng, dtype, generate.shape(rng, max_rank=3))
        rows = oracle.connection.execute("SELECT * FROM tensor_elements(%b)", [t]).fetchall()
        assert rows == [(list(index), float(value)) for index, value in np.ndenumerate(t)]
