"""nearest_neighbors, maxsim's screening, and packed bits."""

from itertools import product

import numpy as np
import pytest

from oracle.dtypes import DTYPES, FLOAT32, FLOAT64, widen
from oracle.generate import LENGTHS, any_bits, mixed, small
from oracle.runner import Case

OPERATORS = {"l2": "<->", "l1": "<+>", "cosine": "<=>", "inner_product": "<#>", "hamming": "<~>"}
each_metric = pytest.mark.parametrize("metric", ["l2", "l1", "cosine", "inner_product"])
UINT8 = np.dtype("uint8")


def single_distances(oracle, metric, queries, rows):
    """What the operator gives for each pair, which is what the others are held to."""
    (flat,) = oracle.evaluate(
        f"(SELECT tensor_agg(r.value {OPERATORS[metric]} q.value ORDER BY q.index, r.index)"
        " FROM unstack({}) q, unstack({}) r)",
        [(queries, rows)],
    )
    return flat.reshape(len(queries), len(rows))


def check_search(oracle, metric, pairs, k=5):
    """The ids fall as the rows go by, so a tie must displace a row that is already kept."""
    ids, distances = [], []
    for queries, rows in pairs:
        every = single_distances(oracle, metric, queries, rows)[:, ::-1]
        order = np.argsort(every, axis=1, kind="stable")[:, :k]
        ids.append(Case((queries, rows), order - (len(rows) - 1)))
        distances.append(Case((queries, rows), np.take_along_axis(every, order, 1)))
    search = f"nearest_neighbors(value, -index, {{}}, {k}, '{metric}')"
    oracle.check(f"(SELECT ({search}).ids FROM unstack({{}}))", ids)
    oracle.check(f"(SELECT ({search}).distances FROM unstack({{}}))", distances)


def awkward_data(rng, count=260, length=40):
    """Matrices on which a float32 product cannot tell the nearest rows from the next."""

    def normal(scale=1.0):
        return rng.normal(0, scale, (count, length))

    def near_duplicates(noise):
        return normal()[rng.integers(0, 3, count)] * (1 + normal(noise))

    def sprinkled(*values):
        rows = normal()
        rows[rng.integers(0, count, 30), rng.integers(0, length, 30)] = rng.choice(values, 30)
        return rows

    with_zeros = normal() * (rng.random((count, 1)) < 0.7)
    every_scale = normal() * 10.0 ** rng.integers(-44, 38, (count, 1))
    two_far_clusters = normal() + 1e6 * rng.choice([-1, 1], (count, 1))
    for rows in [
        *(normal() + 1e6, two_far_clusters, near_duplicates(1e-7), near_duplicates(0), with_zeros),
        *(sprinkled(np.nan, np.inf, -np.inf), sprinkled(3e38, -3e38, 1e19), every_scale),
        *(normal(scale) for scale in (1, 1e-42, 1e-23, 1e-15, 1e14, 1e19, 1e37)),
    ]:
        yield rows.astype(FLOAT32)
    yield from (normal() + 1e13, near_duplicates(1e-12), sprinkled(1e300, -1e300, 1e39))
    yield from (normal(scale) for scale in (1e-310, 1e-160, 1e-46, 1e160, 1e306))
    yield rng.integers(0, 2, (count, length)).astype("int8")
    for offset in (2**31, 2**52, 2**54, 2**62):
        yield rng.integers(-50, 50, (count, length)) + offset


@each_metric
def test_the_search_is_exact_on_awkward_data(oracle, rng, metric):
    check_search(oracle, metric, [(rows[-14::2], rows) for rows in awkward_data(rng)])


@each_metric
def test_queries_and_rows_of_unlike_data(oracle, rng, metric):
    data = list(awkward_data(rng, count=80, length=19))
    chosen = rng.integers(0, len(data), (40, 2))
    check_search(oracle, metric, [(data[i][:6], data[j]) for i, j in chosen], k=2)


@each_metric
def test_every_dtype_on_either_side(oracle, rng, metric):
    dtypes = {pair for d in DTYPES for pair in [(d, d), (d, FLOAT32), (FLOAT64, d)]}
    pairs = [
        (small(rng, a, (5, 21)), mixed(rng, b, 70 * 21).reshape(70, 21))
        for a, b in sorted(dtypes, key=str)
    ]
    check_search(oracle, metric, pairs)


@pytest.mark.parametrize("k", [1, 33, 1000])
def test_sizes_around_a_block_a_panel_and_k(oracle, rng, k):
    sizes = [
        (1, 70, 9),
        (3, 9, 17),
        (4, 1, 3),
        (7, 600, 1),
        (70, 57, 33),
        (5, 75, 2100),
        (5, 30, 0),
    ]
    pairs = [(small(rng, FLOAT32, (q, n)), small(rng, FLOAT32, (r, n))) for q, r, n in sizes]
    check_search(oracle, "l2", pairs, k)


def test_the_queries_are_multiplied_in_groups_when_they_are_many(oracle, rng):
    queries, rows = small(rng, FLOAT32, (9000, 2)), small(rng, FLOAT32, (520, 2))
    squares = ((queries[:, None].astype(FLOAT64) - rows) ** 2).sum(-1)
    sql = "(SELECT (nearest_neighbors(value, index, {}, 1)).ids FROM unstack({}))"
    oracle.check(sql, [Case((queries, rows), squares.argmin(1)[:, None])])


def test_hamming_search(oracle, rng):
    pairs = [
        (any_bits(rng, dtype, (queries, length)), any_bits(rng, dtype, (150, length)))
        for dtype in (UINT8, np.dtype(bool))
        for queries, length in [(1, 96), (6, 3), (6, 200), (4, 2100)]
    ]
    check_search(oracle, "hamming", pairs)


def test_maxsim_has_the_bits_of_the_single_function(oracle, rng):
    pairs = [(rows[-20::2], rows) for rows in awkward_data(rng)]
    data = list(awkward_data(rng, count=210, length=19))
    pairs += [(data[i][:5], data[j]) for i, j in rng.integers(0, len(data), (30, 2))]
    pairs += [(small(rng, d, (67, 33)), small(rng, d, (9, 33))) for d in DTYPES]
    cases = []
    with np.errstate(all="ignore"):
        for pair in pairs:
            best = -single_distances(oracle, "inner_product", *pair).min(1)
            cases.append(Case(pair, np.asarray(0 + np.cumsum(best)[-1])))
    oracle.check("maxsim({}, {})", cases)


def differing_bits(a, b):
    return np.asarray(np.bitwise_count(a ^ b).sum(-1), FLOAT64)


def test_hamming_distance(oracle, rng):
    pairs = [
        (any_bits(rng, dtype, length), rng.integers(0, 256, length).astype(dtype))
        for dtype in (UINT8, np.dtype(bool))
        for length in LENGTHS
    ]
    pairs.append((np.zeros(70000, UINT8), np.full(70000, 255, UINT8)))
    oracle.check("{} <~> {}", [Case(pair, differing_bits(*pair)) for pair in pairs])


def test_hamming_between_rows(oracle, rng):
    pairs = [
        (rng.integers(0, 256, (70, n), UINT8), rng.integers(0, 256, (67, n), UINT8))
        for n in (1, 16, 96, 131, 2049)
    ]
    every = [differing_bits(a[:, None], b) for a, b in pairs]
    oracle.check("pairwise_distance({}, {}, 'hamming')", map(Case, pairs, every))
    scores = [np.asarray(-distances.min(1).sum()) for distances in every]
    oracle.check("maxsim({}, {}, 'hamming')", map(Case, pairs, scores))


@each_metric
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64"])
def test_a_constant_query_gives_the_bits_of_one_that_changes(oracle, rng, metric, dtype):
    """A constant is converted once: to the rows' 8 bits if it fits, or to float64 for a cosine."""
    rows = any_bits(rng, np.dtype(dtype), (9, 150))
    for low, high in [(-128, 128), (0, 256), (-129, 257), (-(2**62), 2**62)]:
        query = rng.integers(low, high, 150)
        query[:2] = low, high - 1
        expected = single_distances(oracle, metric, query[None], rows)[0]
        sql = f"{{}} {OPERATORS[metric]} '{query.tolist()}'"
        oracle.check(sql, [Case((r,), np.asarray(d)) for r, d in zip(rows, expected, strict=True)])


def test_packbits(oracle, rng):
    shapes = [(), (0,), (3, 0), (0, 5), (1,), (8,), (13,), (3, 16), (2, 3, 9), (4097,), (2, 4104)]
    cases = []
    for dtype, shape in product(DTYPES, shapes):
        values = np.asarray(any_bits(rng, dtype, shape)).copy()
        values[rng.random(shape) < 0.5] = 0
        cases.append(Case((values,), np.packbits(np.atleast_1d(widen(values) != 0), axis=-1)))
    oracle.check("packbits({})", cases)


@pytest.mark.parametrize("count", [None, 0, 3, 8, 21, 100, -1, -8])
def test_unpackbits(oracle, rng, count):
    shapes = [(), (1,), (3,), (0, 2), (2, 3, 5), (700,)]
    cases = []
    for shape in shapes:
        packed = np.asarray(rng.integers(0, 256, shape, UINT8))
        bits = np.unpackbits(np.atleast_1d(packed), axis=-1, count=count)
        cases.append(Case((packed,), bits.astype(bool)))
    oracle.check(f"unpackbits({{}}, {'NULL' if count is None else count})", cases)


def test_bit_strings(oracle, rng):
    vectors = [rng.random(length) < 0.5 for length in (0, *LENGTHS)]
    texts = oracle.evaluate("tensor_to_bit({})::text", [(v,) for v in vectors])
    assert texts == ["".join("01"[bit] for bit in v.tolist()) for v in vectors]
    oracle.check("tensor_from_bit(tensor_to_bit({}))", [Case((v,), v) for v in vectors])
