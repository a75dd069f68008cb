"""fit_ridge and fit_pca give scikit-learn's results."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from fitting.tables import KINDS, Fitted, real, store, untidy
from harness.queries import outcome, plan

PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0"""


def regression(kind):
    if kind == "diabetes":
        return real(kind)
    x, score = untidy(kind, rows=60 if kind == "wide" else 400)
    return x, score + np.random.default_rng(1).standard_normal(len(x))


@pytest.mark.parametrize("alpha", [1, 1e-3])
@pytest.mark.parametrize("kind", [*KINDS, "diabetes"])
def test_ridge_has_the_weights_and_predictions_of_an_svd(db, kind, alpha):
    x, y = regression(kind)
    store(db, x, y)
    ours = Fitted(db, f"""fit_ridge(x, y, '{{"alpha": {alpha}}}')""")
    # A constant of 1.7e9 has a mean that rounds, and the SVD would fit that rounding.
    shifted = x.astype(float) - x[0]
    theirs = Ridge(alpha, solver="svd").fit(shifted, y)
    spread = shifted.std(0) + 1e-9
    if kind == "repeated times":
        # The SVD splits their weight by rounding. The true optimum splits it evenly.
        theirs.coef_[:2] = theirs.coef_[:2].mean()
    assert_allclose(ours["weights"] * spread, theirs.coef_ * spread, atol=1e-5)
    assert_allclose(ours.applied("predict"), theirs.predict(shifted), atol=1e-5)
    assert ours["bias"].shape == ()
    assert ours.info == {"kind": "ridge", "rows": len(x)}


@pytest.mark.parametrize("kind", ["plain", "constant", "collinear", "duplicates", "wide"])
def test_without_alpha_ridge_has_the_shortest_of_the_best_weights(db, kind):
    x, y = regression(kind)
    store(db, x, y)
    shifted = x - x[0]
    expected = np.linalg.lstsq(shifted - shifted.mean(0), y - y.mean(), rcond=1e-10)[0]
    assert_allclose(
        Fitted(db, """fit_ridge(x, y, '{"alpha": 0}')""")["weights"], expected, atol=1e-8
    )


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("kind", [*KINDS, "digits", "wine", "breast_cancer"])
def test_pca_has_the_components_of_an_svd(db, kind, whiten):
    x = untidy(kind, rows=60)[0] if kind in KINDS else real(kind)[0]
    store(db, x)
    ours = Fitted(db, f"""fit_pca(x, 5, '{{"whiten": {str(whiten).lower()}}}')""")
    theirs = PCA(5, whiten=whiten, svd_solver="full").fit(x.astype(float))
    assert_allclose(ours["explained_variance"], theirs.explained_variance_, rtol=1e-6)
    assert_allclose(ours["mean"], theirs.mean_, rtol=1e-12, atol=1e-12)
    assert_allclose(ours["components"], theirs.components_, atol=1e-5)
    expected = (x - theirs.mean_) @ theirs.components_.T
    spread = np.sqrt(theirs.explained_variance_)
    got = ours.applied("transform")
    assert got.dtype == x.dtype
    assert_allclose(got / (1 if whiten else spread), expected / spread, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "parameter"), [("fit_ridge(x, y)", "weights"), ("fit_pca(x, 3)", "components")]
)
def test_a_parallel_plan_gives_the_same_model(db, call, parameter):
    store(db, *untidy("times", rows=20_000))
    serial = Fitted(db, call)
    db.execute(PARALLEL)
    assert "Partial Aggregate" in plan(db, f"SELECT {call} FROM samples")
    parallel = Fitted(db, call)
    assert parallel.info == serial.info
    assert_allclose(parallel[parameter], serial[parameter], rtol=1e-6, atol=1e-12)
    # Most workers then see no rows.
    assert Fitted(db, call, "samples WHERE id < 9").info["rows"] == 9


def test_a_window_goes_on_after_each_model(db):
    x, y = regression("plain")
    store(db, x[:40], y[:40])
    rows = db.execute(
        "SELECT predict(fit_ridge(x, y) OVER (ORDER BY id), x) FROM samples ORDER BY id"
    ).fetchall()
    expected = [Ridge().fit(x[: i + 1], y[: i + 1]).predict(x[[i]]) for i in range(40)]
    assert_allclose(rows, expected, atol=1e-9)


def test_pca_keeps_to_the_limit_on_lapack_and_a_regular_ridge_needs_none(db):
    store(db, *regression("collinear"))
    db.execute("SET tensor.lapack_limit = 4")
    assert outcome(db, "SELECT fit_pca(x, 2) FROM samples") == "54000"
    assert outcome(db, """SELECT fit_ridge(x, y, '{"alpha": 0}') FROM samples""") == "54000"
    assert Fitted(db, "fit_ridge(x, y)").info["rows"] == 400
