"""Runs each file of examples/ with psql, and holds its results to scikit-learn's or NumPy's."""

import io
import os
import runpy
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import get_window, spectrogram
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    StandardScaler,
    normalize,
)

from harness.installation import ROOT, run, scratch_directory
from oracle import codec

EXAMPLES = ROOT / "examples"
DIGITS = datasets.load_digits()
WINE = datasets.load_wine(as_frame=True).frame


class Results:
    """What the examples left in the database. They share one, as they would for a reader."""

    def __init__(self, server, connection):
        self.server = server
        self.connection = connection
        codec.register(connection)

    def psql(self, *arguments, **options):
        return self.server.psql(*arguments, dbname=self.connection.info.dbname, **options)

    def row(self, query):
        return self.connection.execute(query, binary=True).fetchone()

    def columns(self, query):
        rows = self.connection.execute(query, binary=True).fetchall()
        return [np.array(column) for column in zip(*rows, strict=True)]


@pytest.fixture(scope="module")
def loaded(server, module_db):
    results = Results(server, module_db)
    results.psql(input=subprocess.check_output([sys.executable, EXAMPLES / "load.py"], text=True))
    return results


@pytest.fixture
def example(request, loaded):
    """Runs the file that the test is named for."""
    loaded.psql("--file", EXAMPLES / f"{request.node.name.removeprefix('test_')}.sql")
    return loaded


def test_every_example_has_a_test_and_a_line_in_the_index():
    index = (EXAMPLES / "README.md").read_text()
    for path in EXAMPLES.glob("*.sql"):
        assert f"test_{path.stem}" in globals()
        assert f"({path.name})" in index


def test_1_features(example):
    measured = WINE[["malic_acid", "magnesium", "hue", "proline"]].to_numpy(copy=True)
    measured[::7, 1] = measured[::11, 2] = np.nan
    cultivars = WINE[["target"]].to_numpy(copy=True)
    cultivars[5] = 9
    training, y = WINE.index % 5 != 0, WINE["alcohol"].to_numpy()
    steps = [
        (make_pipeline(SimpleImputer(), StandardScaler()), measured),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), cultivars),
    ]
    expected = np.hstack([step.fit(x[training]).transform(x) for step, x in steps])

    for rows, is_training in [(training, True), (~training, False)]:
        exported = example.row(f"SELECT x, y FROM exported WHERE is_training = {is_training}")
        features, targets = (np.load(io.BytesIO(value)) for value in exported)
        assert features.dtype == np.float32
        assert_allclose(features, expected[rows], atol=3e-6)
        assert_array_equal(targets, y[rows])
    assert_allclose(
        *example.columns("SELECT predict(m, features) FROM prepared, regression ORDER BY id"),
        Ridge().fit(expected[training], y[training]).predict(expected),
        atol=1e-5,
    )


def test_2_k_means(example):
    (centers,) = example.row("SELECT model_parameter(m, 'centers') FROM k_means")
    squares = cdist(DIGITS.data, centers, "sqeuclidean")
    theirs = [KMeans(10, random_state=seed).fit(DIGITS.data).inertia_ for seed in range(5)]
    assert squares.min(1).sum() <= 1.02 * np.median(theirs)
    clusters = example.columns("SELECT cluster FROM clustered ORDER BY id")
    assert_array_equal(*clusters, squares.argmin(1))


def test_3_pca(example):
    pca = PCA(10, svd_solver="full").fit(DIGITS.data)
    shares = "SELECT model_parameter(m, 'explained_variance') / total_variance FROM pca"
    assert_allclose(*example.row(shares), pca.explained_variance_ratio_, rtol=1e-5)

    query = "SELECT coordinates, error FROM projected JOIN reconstruction USING (id) ORDER BY id"
    coordinates, errors = example.columns(query)
    expected = pca.transform(DIGITS.data)
    assert_allclose(coordinates, expected, atol=1e-4)
    residuals = DIGITS.data - pca.inverse_transform(expected)
    assert_allclose(errors, np.linalg.norm(residuals, axis=1), atol=1e-4)


def test_4_logistic_regression(example):
    x, y = datasets.load_breast_cancer(return_X_y=True)
    training = np.arange(len(y)) % 5 != 0
    for c in [0.01, 1, 100]:
        regression = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-10)
        expected = regression.fit(x[training], y[training]).predict_proba(x[~training])[:, 1]
        query = f"SELECT probability FROM predictions WHERE c = {c} AND held_out ORDER BY id"
        (probabilities,) = example.columns(query)
        assert_allclose(probabilities, expected, atol=0.02)
        area = example.row(f"SELECT roc_auc FROM scores WHERE c = {c}")
        assert_allclose(*area, roc_auc_score(y[~training], probabilities))


def test_5_inference(example):
    network = runpy.run_path(EXAMPLES / "load.py")["trained_network"]()
    query = "SELECT probabilities, guess FROM scored JOIN classified USING (id) ORDER BY id"
    probabilities, guesses = example.columns(query)
    assert_allclose(probabilities, network.predict_proba(DIGITS.data / 16), atol=1e-5)
    assert_array_equal(guesses, network.predict(DIGITS.data / 16))
    assert np.mean(guesses[1200:] == DIGITS.target[1200:]) > 0.9


def test_6_pooling_and_rerank(example):
    texts = [normalize(image.T[image.sum(0) > 8]) for image in DIGITS.images]
    pooled = np.array([tokens.mean(0) for tokens in texts])
    assert_allclose(*example.columns("SELECT pooled FROM documents ORDER BY id"), pooled, atol=1e-6)

    distances = 1 - normalize(pooled) @ normalize(pooled)[4]
    ids, scores = example.columns("SELECT id, score FROM results")
    assert set(ids) == set(np.argsort(distances)[1:101])
    assert_allclose(scores, [(texts[4] @ texts[i].T).max(1).sum() for i in ids], rtol=1e-6)


def test_7_embeddings(example):
    query = "SELECT embedding, code FROM embeddings JOIN codes USING (id) ORDER BY id"
    embeddings, codes = example.columns(query)
    expected = normalize(PCA(svd_solver="full").fit_transform(DIGITS.data))
    assert_allclose(embeddings[:, :24], expected[:, :24], atol=1e-4)

    weights = 2 ** (np.arange(len(embeddings)) / 500)
    means = [np.average(embeddings, 0, weights * (DIGITS.target == label)) for label in range(10)]
    assert_allclose(*example.columns("SELECT taste FROM profiles ORDER BY label"), means, atol=1e-6)

    assert codes.dtype == np.int8
    assert_allclose(codes, 127 * normalize(embeddings[:, :24]), rtol=0, atol=0.5001)

    def neighbours(vectors, i):
        order = np.argsort(-(vectors.astype(np.float64) @ vectors[i]), kind="stable")
        return set(order[order != i][:10])

    found = [len(neighbours(embeddings, i) & neighbours(codes, i)) for i in range(20)]
    assert_array_equal(*example.columns("SELECT found FROM recall ORDER BY id"), found)
    assert np.mean(found) > 8


def test_8_rolling_windows(example):
    x = WINE[["alcohol", "flavanoids", "color_intensity", "proline"]]
    recent, past = x.rolling(5, min_periods=1), x.shift().rolling(20, min_periods=2)
    expected = {
        "change": x.diff(),
        "mean": recent.mean(),
        "spread": recent.max() - recent.min(),
        "z_score": (x - past.mean()) / past.std(),
    }
    for name, frame in expected.items():
        query = f"SELECT id, {name} FROM rolling WHERE {name} IS NOT NULL ORDER BY id"
        ids, values = example.columns(query)
        assert_array_equal(ids, frame.dropna().index)
        assert_allclose(values, frame.dropna(), atol=1e-9)

    assert_array_equal(*example.row("SELECT history FROM rolling WHERE id = 100"), x[96:101])
    assert_allclose(*example.row("TABLE smoothed"), recent.mean()["alcohol"][4:])


def test_9_recommender(example):
    person, film, training, stars = example.columns("TABLE ratings")
    start = "SELECT tensor_randn('{4}', -1 - film) FROM generate_series(0, 119) film"
    (films,) = example.columns(start)

    def half_step(own, other, fixed):
        groups = [training & (own == i) for i in range(own.max() + 1)]
        grams = [fixed[other[rows]].T @ fixed[other[rows]] + 0.5 * np.eye(4) for rows in groups]
        targets = [stars[rows] @ fixed[other[rows]] for rows in groups]
        return np.array([np.linalg.solve(a, b) for a, b in zip(grams, targets, strict=True)])

    for _ in range(12):
        people = half_step(person, film, films)
        films = half_step(film, person, people)
    assert_allclose(*example.columns("SELECT factors FROM films ORDER BY film"), films, atol=1e-8)

    error, baseline = example.row("TABLE held_out")
    assert error < 0.2 < 0.8 < baseline
    scores = people @ films.T
    scores[person, film] = -np.inf
    (recommended,) = example.columns("SELECT films FROM recommended ORDER BY person")
    assert_array_equal(recommended, np.argsort(-scores)[:, :5])


def test_11_near_duplicates(example):
    distances = squareform(pdist(DIGITS.data))
    first, second = np.nonzero(np.triu(distances < 10, 1))
    assert len(first) > 10
    found = example.columns("SELECT first, second, distance FROM near_duplicates ORDER BY 1, 2")
    assert_allclose(found, [first, second, distances[first, second]], rtol=1e-15)
    assert example.row("SELECT count(*) FROM distinct_digits") == (1797 - len(set(second)),)


def test_12_packed_bits(example):
    (planes,) = example.row("SELECT tensor_randn('{128,64}', 1, 'float32')")
    sides = (DIGITS.data - DIGITS.data.mean(0)) @ planes.T
    (codes,) = example.columns("SELECT code FROM coded ORDER BY id")
    clear = np.abs(sides) > 1e-3
    assert_array_equal(np.unpackbits(codes, axis=1)[clear], (sides > 0)[clear])

    truth = np.argsort(cdist(DIGITS.data[:100], DIGITS.data), kind="stable")[:, :10]
    (ids,) = example.columns(
        "SELECT array_agg(id) FROM true_neighbors GROUP BY query ORDER BY query"
    )
    assert_array_equal(np.sort(ids), np.sort(truth))

    # The index is built at random, so its recall is only near that of an exact Hamming search.
    by_bits = np.argsort(np.bitwise_count(codes[:100, None] ^ codes).sum(-1), kind="stable")
    expected = [
        np.mean([np.isin(true, near[:count]) for true, near in zip(truth, by_bits, strict=True)])
        for count in (10, 20, 40)
    ]
    with example.connection.transaction():
        (recall,) = example.columns("SELECT recall::float8 FROM index_recall ORDER BY candidates")
        assert example.row("SELECT pg_stat_get_xact_numscans('coded_near'::regclass) >= 300")[0]
    assert_allclose(recall, expected, atol=0.03)
    assert recall[-1] > 0.9


def test_10_vibration(example):
    samples, is_worn = example.columns("SELECT samples, is_worn FROM recordings ORDER BY id")
    # This divides each frame's transform by the sum of the window.
    *_, magnitudes = spectrogram(
        samples, 4096, "hann", 256, 128, detrend=False, scaling="spectrum", mode="magnitude"
    )
    power = ((magnitudes * get_window("hann", 256).sum()) ** 2).mean(axis=-1)
    (decibels,) = example.columns("SELECT decibels FROM band_energies ORDER BY id")
    assert_allclose(decibels, 10 * np.log10(power[:, :128].reshape(-1, 8, 16).sum(-1)), atol=1e-3)
    assert decibels[is_worn, 5].min() > decibels[~is_worn, 5].max() + 2


@pytest.fixture
def model_example(request, loaded):
    """As `example`, in a directory with the files of make_models.py. Gives what psql printed."""
    directory = scratch_directory()
    name = request.node.originalname.removeprefix("test_")
    model = {"13_boosted_trees": "churn", "14_semantic_search": "minilm"}[name]
    run(sys.executable, EXAMPLES / "make_models.py", model, cwd=directory)
    return loaded.psql("--file", EXAMPLES / f"{name}.sql", cwd=directory)


def test_13_boosted_trees(model_example, loaded):
    script = runpy.run_path(str(EXAMPLES / "make_models.py"))
    wanted = script["trained_trees"]().predict_proba(script["customers"]()[0])[:, 1]
    [risk] = loaded.columns("SELECT risk FROM churn_risk ORDER BY id")
    assert_allclose(risk, wanted, atol=1e-5)


@pytest.mark.slow
def test_14_semantic_search(model_example):
    lines = model_example.strip().splitlines()
    assert lines[0] == "Recovering your account when you cannot log in"
    assert lines[-1] == "Deleting your profile for good"


@pytest.mark.slow
def test_15_answers_from_documents(loaded, tmp_path):
    path = EXAMPLES / "15_answers_from_documents.sql"
    loaded.psql("-c", "CREATE EXTENSION IF NOT EXISTS tensor_onnx")
    script = [
        f'tensor-model() {{ {sys.executable} -m tensor_client.model "$@" -d "$DSN"; }}',
        f'python3() {{ {ROOT}/scripts/pytorch "{ROOT}/$1" "$2" "$OUT/$3"; }}',
        *(line[5:] for line in path.read_text().splitlines() if line.startswith("--   ")),
    ]
    variables = {
        "DSN": loaded.connection.info.dsn,
        "OUT": str(tmp_path),
        "PYTHONPATH": str(ROOT / "clients/python/src"),
    }
    run("bash", "-ec", "\n".join(script), cwd=tmp_path, env=os.environ | variables)
    loaded.psql("--file", path)

    assert loaded.row("SELECT count(*) FROM passages") == (9,)
    best = "SELECT answer FROM answers('{}') LIMIT 1"
    assert (
        "five working days"
        in loaded.row(best.format("how long does it take to get my money back?"))[0]
    )
    assert (
        "neighbours" in loaded.row(best.format("what happens if I am out when my parcel comes?"))[0]
    )
    plan = loaded.psql("-c", "SET enable_seqscan = off", "-c", "EXPLAIN " + best.format("why?"))
    assert "passages_embedding_idx" in plan
