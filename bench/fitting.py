"""Fitting models in SQL, against scikit-learn on one thread with its data already in RAM."""

import functools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bench.features import generated
from bench.growth import ALLOWANCE
from bench.measure import Peer, Result, Run, beside, outrun, stay_within, timed
from bench.wire import Array
from bench.workbench import Case, Workbench, agree, consume, random_floats

# Rows and columns, at full size.
SHAPES = [(1_000_000, 30), (200_000, 384)]
CENTERS = 16
ITERATIONS = 20
COMPONENTS = 10
GROUP_ROWS = 100
NUMBERS = [f"x{i}" for i in range(14)]
WORDS = {f"c{i}": count for i, count in enumerate([2, 3, 5, 8, 12, 20])}


@functools.cache
def samples(rows: int, width: int) -> tuple[Array, Array, Array]:
    """Columns that are correlated, as real ones are; a noisy quantity; and a noisy class.

    The columns are of one scale, and their covariance's eigenvalues fall as 1 / rank.
    """
    random = np.random.default_rng([rows, width])
    rotation = np.linalg.qr(random.standard_normal((width, width)))[0]
    mixing = rotation / np.sqrt(np.arange(1, width + 1))[:, None]
    x = random_floats(rows, width) @ (mixing / np.linalg.norm(mixing, axis=0)).astype(np.float32)
    score = x @ random.standard_normal(width)
    y = (2 * score / score.std() + random.logistic(size=rows)).astype(np.float32)
    return x, y, y > 0


def table_of(bench: Workbench, rows: int, width: int) -> str:
    name = f"samples_{rows}_by_{width}"
    if not bench.value(f"SELECT to_regclass('{name}')"):
        x, y, _ = samples(rows, width)
        with bench.dropping(bench.table("unsplit", "tensor", np.c_[x, y])):
            bench.db.execute(
                f"CREATE UNLOGGED TABLE {name} AS SELECT id, v[:-1] AS x, v[-1]::float8 AS y,"
                " v[-1]::float8 > 0 AS label FROM unsplit"
            )
        bench.settle(name)
    return name


def tables(bench: Workbench) -> Iterator[tuple[str, str, tuple[Array, Array, Array]]]:
    for full_rows, width in SHAPES:
        rows = bench.scaled(full_rows)
        yield table_of(bench, rows, width), f"{rows:,} × {width}", samples(rows, width)


@functools.cache
def fetch_seconds(bench: Workbench, table: str, width: int) -> float:
    """By psycopg's binary COPY, with one matrix made of the rows' bytes."""
    statement = f"COPY (SELECT x FROM {table}) TO STDOUT (FORMAT binary)"

    def fetch() -> Array:
        with bench.db.cursor().copy(statement) as copy:
            rows = [bytes(row[-4 * width :]) for row in copy]
        return np.frombuffer(b"".join(rows[:-1]), np.float32).reshape(-1, width)

    return min(timed(fetch)() for _ in range(2))


def race_fit(
    bench: Workbench, work: str, call: str, table: str, peer: Peer, width: int
) -> Iterator[Result]:
    """The second row has no target of its own: it shows what scikit-learn's time leaves out."""
    seconds = fetch_seconds(bench, table, width)
    fetch = beside("fetching the rows into Python", lambda: seconds)
    return bench.race(work, bench.query(f"SELECT {call} FROM {table}"), peer, fetch)


def parameter(bench: Workbench, call: str, table: str, name: str) -> Array:
    return np.array(bench.value(f"SELECT model_parameter({call}, '{name}')::float8[] FROM {table}"))


def fitter(estimator: Any, *data: Array) -> Run:
    def fit() -> None:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(*data)

    return timed(fit)


def loosest_to_reach(objective: float, x: Array, label: Array) -> LogisticRegression:
    """scikit-learn's L-BFGS with the loosest tol that comes within 0.01% of our objective."""
    for tol in 1e-3 / 2.0 ** np.arange(14):
        theirs = LogisticRegression(tol=tol, max_iter=1000).fit(x, label)
        chances = theirs.predict_proba(x)[:, 1].astype(np.float64)
        reached = log_loss(label, chances) + (theirs.coef_**2).sum() / (2 * len(x))
        if reached <= objective * 1.0001:
            agree(objective, reached, 1e-3)
            return theirs
    raise AssertionError("scikit-learn does not reach our objective")


def logistic(bench: Workbench) -> Iterator[Result]:
    call = "fit_logistic(x, label)"
    for table, size, (x, _, label) in tables(bench):
        objective = bench.value(f"SELECT model_info({call}) FROM {table}")["objective"]
        peer = outrun("scikit-learn", fitter(loosest_to_reach(objective, x, label), x, label), 1.5)
        yield from race_fit(bench, f"`fit_logistic`, {size}", call, table, peer, x.shape[1])


def kmeans(bench: Workbench) -> Iterator[Result]:
    call = f"""fit_kmeans(x, {CENTERS}, '{{"max_iter": {ITERATIONS}, "tol": 0}}')"""
    for table, size, (x, _, _) in tables(bench):
        ours = bench.value(f"SELECT model_info({call}) FROM {table}")
        theirs = KMeans(CENTERS, max_iter=ours["iterations"], tol=0, random_state=0).fit(x)
        assert theirs.n_iter_ == ours["iterations"] and ours["objective"] < 1.02 * theirs.inertia_
        work = f"`fit_kmeans`, {CENTERS} centres, {theirs.n_iter_} iterations, {size}"
        peer = outrun("scikit-learn", fitter(theirs, x), 1.5)
        yield from race_fit(bench, work, call, table, peer, x.shape[1])


def ridge(bench: Workbench) -> Iterator[Result]:
    call = "fit_ridge(x, y)"
    for table, size, (x, y, _) in tables(bench):
        agree(parameter(bench, call, table, "weights"), Ridge().fit(x, y).coef_, 1e-3)
        peer = outrun("scikit-learn", fitter(Ridge(), x, y), 0.6)
        yield from race_fit(bench, f"`fit_ridge`, {size}", call, table, peer, x.shape[1])


def pca(bench: Workbench) -> Iterator[Result]:
    call = f"fit_pca(x, {COMPONENTS})"
    for table, size, (x, _, _) in tables(bench):
        theirs = PCA(COMPONENTS, random_state=0).fit(x)
        agree(parameter(bench, call, table, "explained_variance"), theirs.explained_variance_, 1e-2)
        peer = outrun("scikit-learn", fitter(theirs, x), 0.4)
        yield from race_fit(bench, f"`fit_pca`, {size}", call, table, peer, x.shape[1])


def predict(bench: Workbench) -> Iterator[Result]:
    for table, size, (x, y, _) in tables(bench):
        bench.db.execute(f"CREATE TABLE model AS SELECT fit_ridge(x, y) AS m FROM {table}")
        with bench.dropping("model"):
            expected = Ridge().fit(x.astype(np.float64), y).predict(x[:100])
            ours = bench.scan("predict((SELECT m FROM model), x)", table, expected)
            peer = stay_within("a scan of the column", bench.query(consume("x", table)), 1.5)
            yield from bench.race(f"`predict`, {size}", ours, peer)


def encoder(bench: Workbench) -> Iterator[Result]:
    """A tenth of the first four numbers are missing."""
    rows = bench.scaled(SHAPES[0][0])
    columns = [
        f"CASE WHEN random() > {0.1 * (i < 4)} THEN random() * {10 ** (i % 5)} END AS {name}"
        for i, name in enumerate(NUMBERS)
    ]
    columns += [f"'word ' || random(1, {count}) AS {name}" for name, count in WORDS.items()]
    table = generated(bench, "mixed", ", ".join(columns), rows)
    frame = pd.DataFrame()

    def fetch() -> None:
        nonlocal frame
        fetched = bench.db.execute(f"TABLE {table}", binary=True).fetchall()
        frame = pd.DataFrame(fetched, columns=[*NUMBERS, *WORDS])

    seconds = timed(fetch)()
    theirs = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS),
            ("words", OneHotEncoder(sparse_output=False, dtype=np.float32), list(WORDS)),
        ]
    )
    call = f"encode_row((SELECT fit_encoder(t) FROM {table} t), r)"
    with bench.dropping(table):
        first_rows = bench.column(f"SELECT {call}::real[] FROM {table} r LIMIT 100")
        agree(first_rows, theirs.fit_transform(frame)[:100])
        yield from bench.race(
            f"`fit_encoder` and `encode_row`, {rows:,} × 20 columns",
            bench.query(consume(call, f"{table} r")),
            outrun("`ColumnTransformer`", timed(lambda: theirs.fit_transform(frame)), 2),
            beside("fetching the rows into pandas", lambda: seconds),
        )


def pandas_loop(frame: pd.DataFrame, width: int, estimator: Any, target: str) -> Run:
    """It takes so long that it is timed once."""

    def loop() -> None:
        for _, group in frame.groupby("group"):
            estimator.fit(group.iloc[:, :width].to_numpy(), group[target].to_numpy())

    return functools.cache(timed(loop))


def grouped(bench: Workbench, table: str, count: int) -> str:
    """The groups' rows are interleaved, as they are in a table that grows with time."""
    name = f"grouped_{count}"
    bench.db.execute(
        f"CREATE UNLOGGED TABLE {name} AS SELECT id % {count} AS g, x, y, label FROM {table}"
        f" WHERE id < {count * GROUP_ROWS}"
    )
    bench.settle(name)
    return name


def groups(bench: Workbench) -> Iterator[Result]:
    full_rows, width = SHAPES[0]
    rows = bench.scaled(full_rows)
    count = rows // GROUP_ROWS
    x, y, label = samples(rows, width)
    frame = pd.DataFrame(x).assign(group=np.arange(rows) % count, y=y, label=label)
    small, large = (grouped(bench, table_of(bench, rows, width), n) for n in (count // 10, count))
    fits = [
        ("fit_ridge(x, y)", Ridge(), "y"),
        ("fit_logistic(x, label)", LogisticRegression(), "label"),
    ]
    with bench.dropping(small, large):
        for call, estimator, target in fits:
            few, many = (
                f"SELECT count(m) FROM (SELECT {call} FROM {t} GROUP BY g) q(m)"
                for t in (small, large)
            )
            assert bench.value(many) == count
            yield from bench.race(
                f"`{call.split('(')[0]}`, {count:,} groups of {GROUP_ROWS} rows",
                bench.query(many),
                outrun("a pandas loop", pandas_loop(frame, width, estimator, target), 10),
                stay_within("a tenth of the groups", bench.query(few), 10 * ALLOWANCE),
            )


CASES: list[Case] = [logistic, kmeans, ridge, pca, predict, encoder, groups]
