"""Exact search: many queries at once, the nearest centre, packed bits, int8 and MaxSim."""

from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from bench.growth import ten_times_the_rows
from bench.measure import Result, Run, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import CHECKED_ROWS, WIDTH, Case, Workbench, agree, literal, random_floats

WIDE = 768
QUERIES = 100
K = 10
# A LATERAL join scans the table once for each query, so a few queries show what all would take.
LATERAL_QUERIES = 4


def top_k(table: str, distance: str) -> str:
    return f"SELECT id FROM {table} ORDER BY {distance} LIMIT {K}"


def checked_top_k(bench: Workbench, table: str, distance: str, expected: Array) -> Run:
    """Rows may tie, so it is their distances that must agree."""
    agree(expected[bench.column(top_k(table, distance))], np.sort(expected)[:K])
    return bench.query(top_k(table, distance))


def numpy_neighbors(data: Array, squares: Array, queries: Array) -> Array:
    """One product, given the rows' squared norms. Unlike ours, the answer is only float32's."""
    scores = (-2 * queries) @ data.T
    scores += squares
    nearest = np.argpartition(scores, K, axis=1)[:, :K]
    order = np.argsort(np.take_along_axis(scores, nearest, 1), axis=1)
    return np.take_along_axis(nearest, order, 1)


def many_queries(bench: Workbench) -> Iterator[Result]:
    data, queries = bench.data(WIDE), random_floats(QUERIES, WIDE, seed=1)
    squares = np.einsum("ij,ij->i", data, data)
    index = faiss.IndexFlatL2(WIDE)
    index.add(data)

    def distances_to(ids: Array) -> Array:
        return np.asarray(np.linalg.norm(data[ids] - queries[: len(ids), None], axis=-1))

    expected = distances_to(numpy_neighbors(data, squares, queries))
    agree(distances_to(index.search(queries, K)[1]), expected, 1e-5)
    tables = [bench.table(f"search_{t}", t, data) for t in ("tensor", "vector")]
    asked = bench.table("asked_vector", "vector", queries[:LATERAL_QUERIES])
    search = f"nearest_neighbors(v, id, {bench.stored('asked', queries)}, {K})"
    ours = f"SELECT ({search}).ids::int[] FROM {tables[0]}"
    lateral = (
        f"SELECT array_agg(near.id) FROM {asked} q, LATERAL ({top_k(tables[1], 'v <-> q.v')}) near"
        " GROUP BY q.id ORDER BY q.id"
    )
    with bench.dropping(*tables):
        agree(distances_to(np.array(bench.value(ours))), expected, 1e-5)
        agree(distances_to(np.array(bench.column(lateral))), expected[:LATERAL_QUERIES], 1e-5)
        few = bench.query(lateral)
        yield from bench.race(
            f"top {K} for {QUERIES} queries, {WIDE} elements, TOASTed",
            bench.query(ours),
            outrun(
                f"pgvector, LATERAL, scaled from {LATERAL_QUERIES} queries",
                lambda: few() * QUERIES / LATERAL_QUERIES,
                50,
            ),
            stay_within(
                "NumPy in RAM", timed(lambda: numpy_neighbors(data, squares, queries)), 1.75
            ),
            stay_within("FAISS's flat index in RAM", timed(lambda: index.search(queries, K)), 1.75),
        )


def wide_items(bench: Workbench) -> str:
    """Rows of float32 that lie in the table, although they are past the size for TOAST."""
    if not bench.value("SELECT to_regclass('wide_inline')"):
        with bench.dropping(bench.table("wide_source", "tensor", bench.data(WIDE))):
            bench.derived_table(
                "wide_inline", "tensor", "SELECT id, v * 1 FROM wide_source", "PLAIN"
            )
    return "wide_inline"


def hamming_scan(bench: Workbench, width: int) -> Iterator[Result]:
    data, query = bench.data(width) > 0, random_floats(width, seed=1) > 0
    with bench.dropping(bench.table("unpacked", "tensor", bench.data(width))):
        signs = "(SELECT id, greater(v, 0) AS v FROM unpacked) signs"
        packed = bench.derived_table("packed", "tensor", f"SELECT id, packbits(v) FROM {signs}")
        to_bits = f"SELECT id, tensor_to_bit(v) FROM {signs}"
        bits = bench.derived_table("bits", f"bit({width})", to_bits)
    expected = (data != query).sum(1)
    as_bytes = f"'uint8:{np.packbits(query).tolist()}'"
    as_bits = f"B'{''.join(map(str, query.astype(int)))}'"
    with bench.dropping(packed, bits):
        yield from bench.race(
            f"top {K} by Hamming distance, {width:,} bits",
            checked_top_k(bench, packed, f"v <~> {as_bytes}", expected),
            outrun("pgvector", checked_top_k(bench, bits, f"v <~> {as_bits}", expected), 1),
        )


def hamming(bench: Workbench) -> Iterator[Result]:
    for width in (WIDE, 1024):
        yield from hamming_scan(bench, width)


def nearest_centre(bench: Workbench) -> Iterator[Result]:
    for width in (128, WIDE):
        data = bench.data(width)
        with bench.dropping(bench.table("points", "tensor", data)):
            for count in (50, 1000):
                centres = random_floats(count, width, seed=1)
                stored = bench.stored(f"centres_{count}_{width}", centres)
                ours = f"argmin(pairwise_distance(expand_dims(v, 0), {stored}))"
                theirs = partial(pairwise_distances_argmin, data, centres)
                expected = pairwise_distances_argmin(data[:CHECKED_ROWS], centres)
                yield from bench.race(
                    f"nearest of {count:,} centres, {width} elements",
                    bench.scan(ours, "points", expected),
                    stay_within("scikit-learn in RAM", timed(theirs), 1.5),
                )


def int8(bench: Workbench) -> Iterator[Result]:
    data, query, floats = bench.data(WIDE), random_floats(WIDE, seed=1), wide_items(bench)
    quantise = f"SELECT id, astype(clip(v * 32, -127, 127), 'int8') FROM {floats}"
    codes, code = (np.clip(x * 32, -127, 127).astype(np.int8) for x in (data, query))
    with bench.dropping(bench.derived_table("codes", "tensor", quantise), floats):
        exact = np.linalg.norm(codes - code.astype(np.float32), axis=1)
        ours = checked_top_k(bench, "codes", f"v <-> 'int8:{code.tolist()}'", exact)
        distance = f"v <-> {literal(query, 'tensor')}"
        theirs = checked_top_k(bench, floats, distance, np.linalg.norm(data - query, axis=1))
        work = f"top {K} on `int8`, {WIDE} elements"
        yield from bench.race(work, ours, outrun("`float32`, inline", theirs, 1.5))


def maxsim(bench: Workbench) -> Iterator[Result]:
    query, documents = random_floats(32, 128), random_floats(bench.scaled(4000), 100, 128)
    expected = (documents[:20] @ query.T).max(1).sum(1)
    q = bench.stored("tokens", query)
    gemm = f"reduce_sum(reduce_max(gemm({q}, v, transpose_b => true), 1))"
    with bench.dropping(bench.table("documents", "tensor", documents)):
        yield from bench.race(
            f"`maxsim`, 32 × 128 against 100 × 128, {len(documents):,} rows",
            bench.scan(f"maxsim({q}, v)", "documents", expected),
            outrun("its `gemm` form", bench.scan(gemm, "documents", expected), 1),
        )


def many_queries_on_more_rows(bench: Workbench) -> Iterator[Result]:
    queries = bench.stored("asked_narrow", random_floats(QUERIES, WIDTH, seed=1))
    query = f"SELECT nearest_neighbors(v, id, {queries}, {K}) FROM {{items}}"
    yield from ten_times_the_rows(bench, "`nearest_neighbors`", query)


CASES: list[Case] = [many_queries, nearest_centre, hamming, int8, maxsim, many_queries_on_more_rows]
