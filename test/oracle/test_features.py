"""Feature vectors, encoders, scattering and quantiles, against NumPy and scikit-learn."""

import warnings
from functools import partial
from itertools import product

import numpy as np
import pytest
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import MultiLabelBinarizer, OneHotEncoder

from oracle import codec, generate
from oracle.dtypes import BOOL, DTYPES, FLOAT32, FLOATS, INT64, INTEGERS, is_float, ulp, widen
from oracle.expect import Near, Refusal
from oracle.generate import choose, mixed, small
from oracle.model import Number, assign, astype
from oracle.reductions import real_dtype
from oracle.runner import Case, case

WORDS = ["", "a", "ab", "abc", "abcd", "abcde", "é", "naïveté", "ÿ" * 9, "x" * 300]


def with_nan(rng, dtype, shape):
    values = small(rng, dtype, shape)
    if not is_float(dtype):
        return values
    odd = np.asarray(rng.choice([np.nan, np.inf, -np.inf], shape, p=[0.8, 0.1, 0.1]))
    return np.where(rng.random(shape) < 0.25, odd.astype(dtype), values)


def column(db, query, *parameters):
    return np.array([row[0] for row in db.execute(query, parameters, binary=True)])


def test_tensor_features(oracle, rng):
    def joined(*parts):
        return np.concatenate([astype(part, FLOAT32).ravel() for part in parts])

    cases = [
        case(joined, with_nan(rng, dtype, generate.shape(rng)), number, mixed(rng, dtype, 3))
        for dtype, number in product(DTYPES, generate.NUMBERS[::3])
    ]
    oracle.check("tensor_features({}, {}, {})", cases)


@pytest.mark.parametrize("count", [1, 3, 200])
def test_one_hot_and_multi_hot(oracle, rng, count):
    categories = [f"c{i}" for i in rng.permutation(count)]
    values = [f"c{i}" for i in rng.integers(count + 2, size=300)]
    encoder = OneHotEncoder(categories=[categories], handle_unknown="ignore", dtype=np.float32)
    query = "SELECT encode_one_hot(v, %s::text[]) FROM unnest(%s::text[]) v"
    np.testing.assert_array_equal(
        column(oracle.connection, query, categories, values),
        encoder.fit_transform(np.array(values, object)[:, None]).toarray(),
        strict=True,
    )

    lists = [values[i : i + i % 5] for i in range(100)]
    query = "SELECT encode_multi_hot(string_to_array(v, ' '), %s::text[]) FROM unnest(%s::text[]) v"
    with warnings.catch_warnings():
        # It warns of each unseen item.
        warnings.simplefilter("ignore", UserWarning)
        expected = MultiLabelBinarizer(classes=categories).fit_transform(lists)
    got = column(oracle.connection, query, categories, [" ".join(items) for items in lists])
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1"])
def test_hashing_is_scikit_learns_in_any_encoding(server, oracle, rng, encoding):
    name = f"hashing_{encoding.lower()}"
    oracle.connection.execute(
        f"CREATE DATABASE {name} TEMPLATE template0 ENCODING '{encoding}' LOCALE 'C'"
    )
    tokens = WORDS + [f"{choose(rng, WORDS)}={i % 70}" for i in range(200)]
    with server.connect(name) as db:
        db.execute("CREATE EXTENSION tensor")
        codec.register(db)
        for width in (1, 7, 1024, 100_003):
            hasher = FeatureHasher(width, input_type="string", dtype=np.float32)
            got = column(db, "SELECT encode_hashed(%s::text[], %s::int)", tokens, width)
            np.testing.assert_array_equal(got, hasher.transform([tokens]).toarray(), strict=True)


def test_fill_nan(oracle, rng):
    def filled(x, fill):
        fill = astype(fill, x.dtype) if is_float(x.dtype) else np.zeros(fill.shape, x.dtype)
        return np.where(np.isnan(widen(x)), fill, x)

    cases = []
    for dtype, other in product(DTYPES, DTYPES):
        shape = choose(rng, [generate.shape(rng), (1100, 3)])
        fill = with_nan(rng, other, generate.broadcastable(rng, shape))
        cases.append(case(filled, with_nan(rng, dtype, shape), fill))
    oracle.check("fill_nan({}, {})", cases)


def test_bucketize_with_a_row_of_edges_for_each_column(oracle, rng):
    def digitize(x, edges):
        places = np.zeros(x.shape, INT64)
        for i, row in enumerate(edges):
            places[..., i] = np.digitize(x[..., i].astype(float), row.astype(float))
        return places

    cases = []
    for dtype, edge_dtype in product(DTYPES, DTYPES):
        shape = choose(rng, [generate.shape(rng, min_rank=1), (700, 7)])
        edges = small(rng, edge_dtype, (shape[-1], rng.integers(6)))
        edges = np.sort(edges.astype(float)).astype(edge_dtype)
        edges[::2] = edges[::2, ::-1].copy()
        cases.append(case(digitize, with_nan(rng, dtype, shape), edges))
    oracle.check("bucketize({}, {})", cases)


@np.errstate(all="ignore")
def scatter(adds, x, indices, updates, axis):
    axis = axis.value % x.ndim
    if ((indices < -x.shape[axis]) | (indices >= x.shape[axis])).any():
        raise Refusal("2202E")
    where = (slice(None),) * axis + (indices,)
    result, updates = x.copy(), assign(updates, x.dtype)
    if adds and x.dtype != BOOL:
        wide = x.astype(INT64 if x.dtype in INTEGERS else float)
        np.add.at(wide, where, updates.astype(wide.dtype))
        return astype(wide, x.dtype)
    if adds:
        np.add.at(result, where, updates)
    else:
        result[where] = updates
    return result


@pytest.mark.parametrize("name", ["scatter", "scatter_add"])
def test_scatter(oracle, rng, name):
    cases = []
    for dtype, turn in product(DTYPES, range(14)):
        shape = (3, 700) if turn == 0 else generate.shape(rng, 1, 3)
        axis = int(rng.integers(-len(shape), len(shape)))
        length = max(shape[axis], 1)
        indices = np.asarray(rng.integers(-length, length + (turn == 1), generate.shape(rng, 0, 1)))
        picked = (*shape[: axis % len(shape)], *indices.shape, *shape[axis % len(shape) + 1 :])
        source = dtype if turn % 4 else choose(rng, DTYPES)
        updates = with_nan(rng, source, generate.broadcastable(rng, picked))
        # Of one sign, so that they fit an unsigned dtype.
        updates = np.asarray(np.abs(updates) if source in INTEGERS else updates)
        if turn % 4 or source in INTEGERS or source == BOOL or is_float(dtype):
            x = with_nan(rng, dtype, shape)
            model = partial(scatter, name == "scatter_add")
            cases.append(case(model, x, indices, updates, Number("int4", axis)))
    oracle.check(f"{name}({{}}, {{}}, {{}}, {{}})", cases)


def test_scatter_add_rounds_or_checks_only_the_totals(oracle):
    totals = [
        ("f2", 0, [1] * 3000),
        ("f4", 2**24, [1] * 1000),
        ("f2", 6e4, [6e4, -6e4]),
        ("i1", 100, [100, -99]),
    ]
    cases = [
        Case(
            (np.array([7, start], dtype), np.ones(len(updates), INT64), np.array(updates, dtype)),
            np.array([7, start + sum(updates)], dtype),
        )
        for dtype, start, updates in totals
    ]
    oracle.check("scatter_add({}, {}, {})", cases)


def test_bincount(oracle, rng):
    values = [
        np.abs(small(rng, dtype, length))
        for dtype, length in product([BOOL, *INTEGERS], [0, 1, 9, 1100])
    ]
    for sql, least in [("bincount({})", 0), ("bincount({}, 12)", 12)]:
        cases = [Case((x,), np.bincount(x.astype(INT64), minlength=least)) for x in values]
        oracle.check(sql, cases)


def test_argwhere(oracle, rng):
    shapes = [(), (0,), (3000,), *(generate.shape(rng) for _ in range(8))]
    cases = []
    for dtype, shape in product(DTYPES, shapes):
        x = np.where(rng.random(shape) < 0.5, with_nan(rng, dtype, shape), np.zeros((), dtype))
        cases.append(case(lambda x: np.argwhere(widen(x) != 0), x))
    oracle.check("argwhere({})", cases)


FIRST_AXIS = Number("int4", 0)
FRACTIONS = [0.5, 0, 1, 0.25, 0.999, 0.25, 1 / 3]


def quantiles(fractions, skip_nan, x, axis=FIRST_AXIS):
    """NumPy's, but that a quantile at or beside an infinity is that infinity rather than NaN."""
    lines = np.moveaxis(widen(x), axis.value, -1)
    value = np.full((len(fractions), *lines.shape[:-1]), np.nan, lines.dtype)
    scale = np.zeros_like(value)
    for index in np.ndindex(lines.shape[:-1]):
        line = lines[index][~np.isnan(lines[index])] if skip_nan else lines[index]
        if line.size == 0:
            continue
        low, high = (np.quantile(line, fractions, method=end) for end in ("lower", "higher"))
        with np.errstate(all="ignore"):
            finite = np.quantile(np.nan_to_num(line, nan=np.nan), fractions)
            value[(..., *index)] = np.where(np.isinf(low) | np.isinf(high), low + high, finite)
        scale[(..., *index)] = np.nan_to_num(np.maximum(np.abs(low), np.abs(high)), posinf=0)
    dtype = real_dtype(x.dtype)
    return Near(dtype, value, 1e-12 * scale + ulp(value, dtype) / 2)


def as_array(fractions):
    return f"ARRAY{list(map(float, fractions))}::float8[]"


@pytest.mark.parametrize("skip_nan", [False, True])
def test_reduce_quantiles(oracle, rng, skip_nan):
    cases = []
    for dtype, make, _ in product(DTYPES, [small, with_nan], range(2)):
        x = make(rng, dtype, choose(rng, [generate.shape(rng, 1, 2), (2, 3, 4), (300,)]))
        axis = Number("int4", int(rng.integers(-x.ndim, x.ndim)))
        cases.append(case(partial(quantiles, FRACTIONS, skip_nan), x, axis))
    oracle.check(f"reduce_quantiles({{}}, {as_array(FRACTIONS)}, {{}}, {skip_nan})", cases)


@pytest.mark.parametrize("count", [1, 41])
def test_quantiles_of_lines_that_are_hard_to_partition(oracle, rng, count):
    rising = np.arange(5001)
    lines = [rising, rising[::-1], np.minimum(rising, rising[::-1]), rising % 2, rising % 1250]
    lines += [np.zeros(999), *(mixed(rng, dtype, 3000) for dtype in DTYPES)]
    fractions = rng.permutation(np.linspace(0.02, 0.98, count))
    cases = [case(partial(quantiles, fractions, True), line) for line in lines]
    oracle.check(f"reduce_quantiles({{}}, {as_array(fractions)}, 0, true)", cases)


@pytest.mark.parametrize("prefix", ["", "nan"])
def test_median_and_quantiles_across_rows(oracle, rng, prefix):
    stacks = [
        make(rng, dtype, (rng.integers(1, 40), *generate.shape(rng, 0, 2)))
        for dtype, make in product(DTYPES, [small, with_nan])
    ]
    model = partial(quantiles, FRACTIONS, prefix == "nan")
    query = f"(SELECT {prefix}quantiles(value, {as_array(FRACTIONS)}) FROM unstack({{}}))"
    oracle.check(query, [case(model, x) for x in stacks])
    query = f"(SELECT expand_dims({prefix}median(value), 0) FROM unstack({{}}))"
    oracle.check(query, [case(partial(quantiles, [0.5], prefix == "nan"), x) for x in stacks])


def test_count_nan(oracle, rng):
    stacks = [with_nan(rng, dtype, (9, *generate.shape(rng))) for dtype in DTYPES * 3]
    cases = [case(lambda x: np.asarray(np.isnan(widen(x)).sum(0)), x) for x in stacks]
    oracle.check("(SELECT count_nan(value) FROM unstack({}))", cases)


def test_correlation(oracle, rng):
    def correlation(x):
        with np.errstate(all="ignore"):
            value = np.corrcoef(widen(x) - widen(x[0]), rowvar=False)
        dtype = real_dtype(x.dtype)
        value = np.reshape(value, (x.shape[1],) * 2)
        return Near(dtype, value, 1e-13 + ulp(value, dtype) / 2)

    stacks = [small(rng, d, shape) for d, shape in product(DTYPES, [(2, 3), (300, 9), (4, 1)])]
    stacks += [with_nan(rng, dtype, (3, 12)) for dtype in FLOATS]
    stacks += [np.zeros((2, 0)), 1e12 + rng.normal(size=(600, 4))]
    scales = [1e-300, 1e-130, 1, 1e200, 1e300]
    stacks += [np.tril(rng.normal(size=(40, 5)), -1) * scales, rng.normal(size=(300, 5)) * scales]
    cases = [case(correlation, x) for x in stacks]
    oracle.check("(SELECT correlation(value) FROM unstack({}))", cases, same_bits=False)
    states = """
        SELECT tensor_state_of_covariance(value)::text::tensor_covariance_state AS state
        FROM unstack({}) GROUP BY least(index, 3)"""
    query = f"(SELECT tensor_state_correlation(tensor_covariance_merge(state)) FROM ({states}) s)"
    oracle.check(query, cases, same_bits=False)


@pytest.mark.parametrize("shape", [(1,), (1000,), (3, 1, 5)])
def test_scatter_agg(oracle, rng, shape):
    indices = np.stack([rng.integers(-length, length, 500) for length in shape], 1)
    values = with_nan(rng, np.dtype(float), 500) if shape == (1000,) else rng.normal(size=500)
    expected = np.zeros(shape)
    with np.errstate(invalid="ignore"):
        np.add.at(expected, tuple(indices.T), values)
    index = "i.value::int8" if len(shape) == 1 else "i.value::int8[]"
    query = f"""(
        SELECT tensor_scatter_agg({index}, item({{1}}, index), ARRAY{list(shape)})
        FROM unstack({{0}}) i)"""
    oracle.check(query, [case(lambda *_: expected, indices, values)])
