"""fit_kmeans clusters as well as scikit-learn does with a typical seed."""

import json
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from fitting.tables import KINDS, Fitted, real, slow, store, untidy


def inertia(x, centers):
    return cdist(x, centers, "sqeuclidean").min(1).sum()


def check_typical(db, x, k, seeds=7, **options):
    store(db, x)
    ours = Fitted(db, f"fit_kmeans(x, {k}, '{json.dumps(options)}')")
    with warnings.catch_warnings(action="ignore"):
        fits = [KMeans(k, **options | {"random_state": seed}).fit(x) for seed in range(seeds)]
    reached = inertia(x, ours["centers"])
    assert ours.info["objective"] == pytest.approx(reached, rel=1e-5, abs=1e-12)
    assert reached <= 1.02 * np.median([inertia(x, fit.cluster_centers_) for fit in fits]) + 1e-12
    return ours


def blobs(rows, count, columns, seed):
    """Their sizes differ a hundredfold, and they come one after another."""
    random = np.random.default_rng(seed)
    shares = np.logspace(0, 2, count)
    members = np.sort(random.choice(count, rows, p=shares / shares.sum()))
    return random.uniform(-20, 20, (count, columns))[members] + random.normal(size=(rows, columns))


@pytest.mark.parametrize("k", [slow(1), slow(3), 12])
@pytest.mark.parametrize("kind", [*KINDS, "iris", "wine", "breast_cancer", "digits"])
def test_small_data_is_within_two_percent(db, kind, k):
    x = untidy(kind, rows=60 if kind == "wide" else 400)[0] if kind in KINDS else real(kind)[0]
    check_typical(db, x[:600], k)


@pytest.mark.parametrize("seed", [0, slow(1)])
@pytest.mark.parametrize(("k", "columns"), [(8, 2), (40, 12)])
def test_more_rows_than_the_sample_are_within_two_percent(db, k, columns, seed):
    check_typical(db, blobs(20_000, k, columns, seed).astype(np.float32), k, 5, random_state=seed)


def test_a_few_distant_rows_among_many_get_their_own_centers(db):
    x = blobs(60_000, 4, 3, 0)
    x[[17, 30_011, 59_000]] += [[1e4, 0, 0], [0, 1e4, 0], [0, 0, -1e4]]
    check_typical(db, x, 7, 3)


def test_heavy_tails_with_many_centers_keep_their_outliers(db):
    check_typical(db, np.random.default_rng(7).lognormal(0, 2, (8000, 3)), 150, 3)


@pytest.mark.parametrize("options", [{"n_init": 10}, {"max_iter": 1}, {"tol": 0}], ids=str)
def test_the_options_are_scikit_learns(db, options):
    ours = check_typical(db, real("digits")[0][:600], 10, 3, **options)
    assert ours.info["iterations"] <= options.get("max_iter", 300)


@pytest.mark.parametrize("rows", [50, 9000])
def test_fewer_distinct_rows_than_centers_are_all_centers(db, rows):
    points = np.random.default_rng(0).normal(size=(3, 4))
    store(db, points[np.arange(rows) % 3])
    ours = Fitted(db, "fit_kmeans(x, 5)")
    assert inertia(points, ours["centers"]) < 1e-20
    assert ours.info["iterations"] < 5


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1e30), ("f4", 1e-30), ("f8", 1e-200)])
def test_magnitudes_whose_squares_leave_the_dtype_cluster_as_ordinary_ones(db, dtype, scale):
    x = blobs(300, 3, 2, 1)
    store(db, x)
    ordinary = Fitted(db, "fit_kmeans(x, 3)").info["objective"]
    store(db, (x * scale).astype(dtype))
    assert inertia(x, Fitted(db, "fit_kmeans(x, 3)")["centers"] / scale) == pytest.approx(ordinary)


def test_the_seed_alone_decides_the_model(db):
    store(db, untidy("plain")[0])
    texts = [Fitted(db, f"""fit_kmeans(x, 9, '{{"random_state": {s}}}')""").text for s in (0, 0, 1)]
    assert Fitted(db, "fit_kmeans(x, 9)").text == texts[0] == texts[1] != texts[2]


@pytest.mark.parametrize("k", [3, 40])
def test_predict_and_transform_measure_the_centers(db, k):
    x = untidy("times")[0]
    store(db, x)
    ours = Fitted(db, f"fit_kmeans(x, {k})")
    distances = cdist(x, ours["centers"])
    assert_allclose(ours.applied("transform"), distances, rtol=1e-12)
    assert_array_equal(ours.applied("predict"), distances.argmin(1))
