"""The index tensor_flat: searching it, building it and keeping it up.

Rows have norm 1, so that NumPy's and FAISS's inner products rank them as the cosine does. Each
search is timed over several queries in turn, none of which is a row.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import faiss
import numpy as np

from bench import embeddings
from bench.growth import ALLOWANCE
from bench.measure import Peer, Result, Run, beside, medians, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import SETTINGS, Case, Workbench, agree, consume, literal
from harness import Connection, Server
from harness.queries import plan

K = 10
QUERIES = 9
WIDTHS = (384, 768, 1536)
NODE = "Tensor Search"
KINDS: dict[str, Callable[[int, int], Array]] = {
    "real embeddings": embeddings.real,
    "the same with an offset": embeddings.offset,
    "Gaussian rows": embeddings.gaussian,
}
SINGLE_INSERTS = 500
WORK_MEM = 4 << 20


@dataclass(frozen=True)
class Corpus:
    rows: Array
    queries: Array
    table: str

    def __str__(self) -> str:
        return f"{len(self.rows):,} of {self.rows.shape[1]:,}"


@contextlib.contextmanager
def indexed(bench: Workbench, kind: str, count: int, width: int) -> Iterator[Corpus]:
    data = KINDS[kind](count + QUERIES, width)
    with bench.dropping(bench.table("indexed", "tensor", data[QUERIES:])) as (table,):
        bench.db.execute(f"CREATE INDEX indexed_flat ON {table} USING tensor_flat (v)")
        yield Corpus(data[QUERIES:], data[:QUERIES], table)


def nearest(table: str, query: Array, where: str = "true", sql_type: str = "tensor") -> str:
    return (
        f"SELECT id FROM {table} WHERE {where} ORDER BY v <=> {literal(query, sql_type)} LIMIT {K}"
    )


def in_turns(runs: list[Run]) -> Run:
    turns = itertools.cycle(runs)
    return lambda: next(turns)()


def searches(bench: Workbench, corpus: Corpus, every: int = 1) -> Run:
    """Among the rows whose id is a multiple of `every`. The planner must pick the index unasked."""
    runs = []
    for query in corpus.queries:
        statement = nearest(corpus.table, query, f"id % {every} = 0" if every > 1 else "true")
        scores = corpus.rows @ query
        assert NODE in plan(bench.db, statement)
        agree(scores[bench.column(statement)], np.sort(scores[::every])[: -K - 1 : -1], 1e-5)
        runs.append(bench.query(statement))
    return in_turns(runs)


def for_each_query(corpus: Corpus, search: Callable[[Array], object]) -> Run:
    turns = itertools.cycle(corpus.queries)
    return timed(lambda: search(next(turns)))


def in_numpy(corpus: Corpus, target: float) -> Peer:
    run = for_each_query(corpus, lambda query: np.argpartition(corpus.rows @ query, -K)[-K:])
    return outrun("NumPy in RAM", run, target)


def in_faiss(corpus: Corpus) -> Iterator[Peer]:
    width = corpus.rows.shape[1]
    eight_bits = faiss.ScalarQuantizer.QT_8bit
    for name, index in [
        ("FAISS `IndexFlatIP`", faiss.IndexFlatIP(width)),
        (
            "FAISS's 8-bit quantiser, not exact",
            faiss.IndexScalarQuantizer(width, eight_bits, faiss.METRIC_INNER_PRODUCT),
        ),
    ]:
        index.train(corpus.rows[:20_000])
        index.add(corpus.rows)
        yield beside(name, for_each_query(corpus, lambda q, own=index: own.search(q[None], K)))  # type: ignore[misc]


def top_ten(bench: Workbench) -> Iterator[Result]:
    for width, kind in itertools.product(WIDTHS, KINDS):
        with indexed(bench, kind, 2 * bench.rows, width) as corpus:
            peer = in_numpy(corpus, 1.3 if "Gaussian" in kind else 2.5)
            yield from bench.race(f"top {K}, {corpus}, {kind}", searches(bench, corpus), peer)


def other_searches(bench: Workbench) -> Iterator[Result]:
    for width in WIDTHS:
        with (
            indexed(bench, "real embeddings", 2 * bench.rows, width) as corpus,
            bench.dropping(bench.table("indexed_vector", "vector", corpus.rows)) as (theirs,),
        ):
            scan = bench.query(nearest(theirs, corpus.queries[0], sql_type="vector"))
            name = "pgvector's exact scan"
            peers = [outrun(name, scan, 20) if width >= 768 else beside(name, scan)]
            peers += in_faiss(corpus) if width == 768 else []
            yield from bench.race(f"top {K}, {corpus}", searches(bench, corpus), *peers)


def slower_of(*runs: Run) -> Run:
    return lambda: max(run() for run in runs)


def filters(bench: Workbench) -> Iterator[Result]:
    sorting = bench.connect(enable_indexscan="off")
    for width in WIDTHS[:2]:
        with indexed(bench, "real embeddings", 2 * bench.rows, width) as corpus:
            table, query = corpus.table, corpus.queries[0]
            bench.db.execute(f"CREATE STATISTICS ON (id % 2), (id % 100) FROM {table}")
            bench.db.execute(f"ANALYZE {table}")
            unfiltered = searches(bench, corpus)
            # With the plan forced, since a sort can be the quicker one where few rows pass.
            bench.db.execute("SET enable_seqscan = off")
            for every in (2, 100):
                ours, peer = searches(bench, corpus, every), stay_within("no filter", unfiltered, 3)
                yield from bench.race(f"a filter that passes {1 / every:.0%}, {corpus}", ours, peer)
            bench.db.execute("RESET enable_seqscan")

            # The planner has no statistics for these expressions, and expects a third to pass.
            for passes, where in [("3 rows", "id + 0 < 3"), ("none", "id + 0 < 0")]:
                statement = nearest(table, query, where)
                assert NODE in plan(bench.db, statement)
                assert bench.column(statement) == [i for (i,) in sorting.execute(statement)]
                base = slower_of(unfiltered, bench.query(statement, sorting))
                peer = stay_within("the slower of no filter and the sort", base, 3)
                work = f"a filter that passes {passes}, against expectation, {corpus}"
                yield from bench.race(work, bench.query(statement), peer)

            # The planner expects either limit to take a tenth. The search can read the first. The
            # second is volatile, so the search is as unaware of it as of a cursor's last fetch.
            most = len(corpus.rows) * 9 // 10
            limits = {"": f"(SELECT {most})", " unannounced,": f"{most} + 0 * random()"}
            for manner, limit in limits.items():
                search = nearest(table, query).replace(f"LIMIT {K}", f"LIMIT {limit}")
                statement = consume("id", f"({search}) s")
                assert NODE in plan(bench.db, statement)
                peer = stay_within("the sort", bench.query(statement, sorting), 2)
                work = f"nine rows in ten, in order,{manner} {corpus}"
                yield from bench.race(work, bench.query(statement), peer)
            idle = bench.peak_memory(f"SELECT {literal(query, 'tensor')} * 2")
            allowed = WORK_MEM + 16 * len(corpus.rows)
            used = bench.peak_memory(statement) - idle
            yield Result(work, used, "`work_mem` and 16 bytes a row", allowed, 1, False, "bytes")


def building(db: Connection, table: str, method: str) -> Run:
    create = timed(lambda: db.execute(f"CREATE INDEX built ON {table} USING {method}"))

    def run() -> float:
        db.execute("DROP INDEX IF EXISTS built")
        return create()

    return run


def one_builder(bench: Workbench) -> Connection:
    return bench.connect(max_parallel_maintenance_workers=0, maintenance_work_mem="2GB")


def build(bench: Workbench) -> Iterator[Result]:
    """One process, on a table that writes WAL."""
    for width in WIDTHS:
        rows = embeddings.real(2 * bench.rows, width)
        with bench.dropping(bench.table("unbuilt", "tensor", rows)) as (table,):
            bench.db.execute(f"ALTER TABLE {table} SET LOGGED")
            bench.settle(table)
            scan = stay_within("one scan", bench.query(f"SELECT sum(norm(v)) FROM {table}"), 6)
            size = f"{len(rows):,} of {width:,}"
            ours = building(one_builder(bench), table, "tensor_flat (v)")
            yield from bench.race(f"build, {size}", ours, scan)
            taken = bench.value("SELECT pg_relation_size('built')")
            yield Result(f"size, {size}", taken, "the data", rows.nbytes, 0.3, False, "bytes")


def hnsw(bench: Workbench) -> Iterator[Result]:
    """With pgvector's defaults. Its build takes minutes, and so is timed once."""
    for count in (bench.rows // 10, bench.rows // 2):
        with (
            indexed(bench, "real embeddings", count, WIDTHS[0]) as corpus,
            bench.dropping(bench.table("indexed_vector", "vector", corpus.rows)) as (theirs,),
        ):
            db = one_builder(bench)
            db.execute(f"ALTER TABLE {theirs} ALTER v TYPE vector({WIDTHS[0]})")
            bench.settle(theirs)
            (ours,) = medians([building(db, corpus.table, "tensor_flat (v)")], bench.seconds)
            graph = building(db, theirs, "hnsw (v vector_cosine_ops)")()
            yield Result(f"build, {corpus}", ours, "pgvector's HNSW", graph, 25, is_speedup=True)
            statements = [nearest(theirs, query, sql_type="vector") for query in corpus.queries]
            assert "built" in plan(bench.db, statements[0])
            found = [
                np.isin(
                    bench.column(statement), np.argpartition(corpus.rows @ query, -K)[-K:]
                ).sum()
                for statement, query in zip(statements, corpus.queries, strict=True)
            ]
            name = f"pgvector's HNSW, recall {np.mean(found) / K:.2f}"
            peer = beside(name, in_turns([bench.query(statement) for statement in statements]))
            yield from bench.race(f"top {K}, {corpus}", searches(bench, corpus), peer)


def inserts(bench: Workbench) -> Iterator[Result]:
    """Into tables that write WAL."""
    for width in WIDTHS[:2]:
        rows = embeddings.real(bench.rows // 5, width)
        source = bench.table("inserted", "tensor", rows)
        values = [(i, f"float32:{row.tolist()}") for i, row in enumerate(rows[:SINGLE_INSERTS])]
        sent = [(i, bench.value(f"SELECT tensor_send('{text}')")) for i, text in values]

        def into_empty(table: str, work: Callable[[str], object]) -> Run:
            def run() -> float:
                bench.db.execute(f"TRUNCATE {table}")
                return timed(lambda: work(table))()

            return run

        def one_by_one(table: str, sent: list[tuple[int, bytes]] = sent) -> None:
            connection = bench.db.pgconn
            connection.prepare(b"", f"INSERT INTO {table} VALUES ($1, $2)".encode())
            for number, data in sent:
                connection.exec_prepared(b"", [str(number).encode(), data], [0, 1])
            assert bench.value(f"SELECT count(*) FROM {table}") == len(sent)

        def in_bulk(table: str, source: str = source) -> None:
            bench.db.execute(f"INSERT INTO {table} TABLE {source}")

        with bench.dropping(source, "bare", "kept_up"):
            for table in ("bare", "kept_up"):
                bench.db.execute(f"CREATE TABLE {table} (id int, v tensor)")
            bench.db.execute("CREATE INDEX ON kept_up USING tensor_flat (v)")
            loads: list[tuple[str, Callable[[str], object], float]] = [
                (f"{len(sent)} single `INSERT`s", one_by_one, 0.7),
                (f"one `INSERT` of {len(rows):,} rows", in_bulk, 0.3),
            ]
            for work, insert, target in loads:
                peer = outrun("no index", into_empty("bare", insert), target)
                yield from bench.race(f"{work} of {width}", into_empty("kept_up", insert), peer)


def drift(bench: Workbench) -> Iterator[Result]:
    """The index is made on an empty table. The second half of the rows has another offset."""
    with indexed(bench, "the same with an offset", 2 * bench.rows, WIDTHS[0]) as built:
        rows, queries = built.rows.copy(), built.queries.copy()
        rows[bench.rows :] = -rows[bench.rows :, ::-1]
        queries[::2] = -queries[::2, ::-1]
        with bench.dropping(bench.table("arriving", "tensor", rows), "grown") as (source, table):
            bench.db.execute(f"CREATE UNLOGGED TABLE {table} (LIKE {source} INCLUDING STORAGE)")
            bench.db.execute(f"CREATE INDEX ON {table} USING tensor_flat (v)")
            bench.db.execute(f"INSERT INTO {table} TABLE {source} ORDER BY id")
            bench.settle(table)
            peer = stay_within("one distribution, built at once", searches(bench, built), ALLOWANCE)
            ours = searches(bench, Corpus(rows, queries, table))
            yield from bench.race(f"top {K}, {built}, inserted from two distributions", ours, peer)


def ten_times_the_rows(bench: Workbench) -> Iterator[Result]:
    with indexed(bench, "real embeddings", 20 * bench.rows, WIDTHS[0]) as corpus:
        yield from bench.race(f"top {K}, {corpus}", searches(bench, corpus), in_numpy(corpus, 2.5))


def past_shared_buffers(bench: Workbench) -> Iterator[Result]:
    """The index is five times the size of the buffers, and lies in the kernel's cache."""
    with Server(SETTINGS | {"shared_buffers": f"{max(bench.rows // 3200, 2)}MB"}) as server:
        small = Workbench(server, bench.rows, bench.seconds)
        with indexed(small, "real embeddings", 2 * bench.rows, WIDTHS[1]) as corpus:
            peer = beside("NumPy in RAM", in_numpy(corpus, 0).run)
            work = f"top {K}, {corpus}, past `shared_buffers`"
            yield from bench.race(work, searches(small, corpus), peer)


CASES: list[Case] = [
    top_ten,
    other_searches,
    filters,
    build,
    hnsw,
    inserts,
    drift,
    ten_times_the_rows,
    past_shared_buffers,
]
