"""fit_logistic reaches the optimum of scikit-learn's objective."""

import json
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from fitting.tables import KINDS, Fitted, real, slow, store, untidy
from harness.queries import outcome


def labels(score, classes, noise=1, seed=0):
    noisy = score + noise * np.random.default_rng(seed).logistic(size=len(score))
    return np.searchsorted(np.quantile(noisy, np.arange(1, classes) / classes), noisy)


def objective(x, y, weights, bias, c=1):
    """The mean loss and the penalty, and the gradients by the scores."""
    scores = x @ weights.T + bias
    logs = log_softmax(np.c_[np.zeros(len(x)), scores] if len(weights) == 1 else scores, 1)
    total = -logs[np.arange(len(x)), y].sum() + (weights**2).sum() / (2 * c)
    slopes = np.exp(logs) - np.eye(logs.shape[1])[y]
    return total / len(x), slopes[:, -len(weights) :] / len(x)


def least_objective(x, y, start, c=1):
    """SciPy's, from our own answer, in coordinates where the columns' scales do not matter.

    scikit-learn's solvers stop far from the optimum on much of this data.
    """
    origin = np.median(x, 0)
    x = x - origin
    spread = np.maximum(np.subtract(*np.quantile(x, [0.9, 0.1], 0)), 1)
    weights, bias = start

    def value_and_gradient(flat):
        scaled, own_bias = np.split(flat.reshape(len(bias), -1), [-1], 1)
        own = scaled / spread
        value, slopes = objective(x, y, own, own_bias[:, 0], c)
        gradient = (slopes.T @ x + own / (c * len(x))) / spread
        return value, np.c_[gradient, slopes.sum(0)].ravel()

    first = np.c_[weights * spread, bias + weights @ origin].ravel()
    options = {"maxiter": 300, "ftol": 1e-13, "gtol": 0}
    return minimize(value_and_gradient, first, jac=True, method="L-BFGS-B", options=options).fun


def check_optimal(db, x, y, c=1):
    store(db, x, y)
    ours = Fitted(db, f"""fit_logistic(x, y, '{{"C": {c}}}')""")
    x = x.astype(float)
    reached = objective(x, y, ours["weights"], ours["bias"], c)[0]
    assert ours.info["objective"] == pytest.approx(reached, rel=1e-6)
    assert reached <= 1.001 * least_objective(x, y, (ours["weights"], ours["bias"]), c)
    return ours


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kind", KINDS)
def test_untidy_columns_converge(db, kind, classes):
    x, score = untidy(kind, rows=60 if kind == "wide" else 400)
    check_optimal(db, x, labels(score, classes))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", ["times", slow("plain"), slow("sentinel")])
def test_many_rows_converge_in_few_passes_from_a_fit_on_a_sample(db, kind, classes):
    x, score = untidy(kind, rows=40_000)
    iterations = check_optimal(db, x, labels(score, classes)).info["iterations"]
    assert kind == "sentinel" or iterations <= 4


@pytest.mark.parametrize("seed", range(4))
def test_one_huge_value_does_not_hide_its_column(db, seed):
    """Until its row is settled, that row is all the curvature that the column seems to have."""
    x, _ = untidy("plain", seed)
    y = labels(3 * x[:, 0], 2, seed=seed)
    x[y.argmax(), 0] = 10.0 ** (6 + 3 * seed)
    store(db, x, y)
    others = np.arange(len(x)) != y.argmax()
    expected = LogisticRegression(tol=1e-8).fit(x[others], y[others])
    assert_allclose(Fitted(db, "fit_logistic(x, y)")["weights"], expected.coef_, atol=0.05)


def test_a_heavy_tailed_column_does_not_stop_three_classes_early(db):
    """The curvature falls along directions that mix the classes, and in no single parameter."""
    x, score = untidy("wide", 59, rows=100)
    x[:, -1] = np.exp(3 * np.clip(score, -6, 6))
    store(db, x, labels(score, 3, seed=59))
    default, tight = (
        Fitted(db, f"""fit_logistic(x, y, '{{"C": 1e4, "tol": {tol}}}')""").info["objective"]
        for tol in (1e-4, 1e-10)
    )
    assert default <= 1.001 * tight


@pytest.mark.parametrize("c", [0.01, 1, 1e6])
@pytest.mark.parametrize("kind", ["plain", "unscaled"])
@pytest.mark.parametrize("classes", [2, 3])
def test_separable_classes_converge(db, classes, kind, c):
    x, score = untidy(kind)
    check_optimal(db, x, labels(score, classes, noise=0), c)


@pytest.mark.parametrize("positives", [slow(1), 3, slow(60)])
def test_a_rare_class_converges_even_if_its_rows_come_last(db, positives):
    x, score = untidy("unscaled", rows=30_000)
    x = x[np.argsort(score + np.random.default_rng(0).logistic(size=len(x)))]
    check_optimal(db, x, (np.arange(len(x)) >= len(x) - positives).astype(int))


@pytest.mark.parametrize(("rows", "columns", "classes"), [(300, 90, 12), (60, 2500, 2)])
def test_models_too_large_for_a_whole_hessian_converge(db, rows, columns, classes):
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, 6)) @ random.standard_normal((6, columns))
    y = labels(x[:, 0], classes)
    check_optimal(db, (x + random.standard_normal(x.shape)) * np.logspace(-1, 3, columns), y)


def test_columns_whose_squares_overflow_converge(db):
    x, score = untidy("plain")
    y = labels(score, 2)
    store(db, x * 1e200, y)
    expected = LogisticRegression(C=np.inf, tol=1e-10).fit(x, y)
    ours = Fitted(db, """fit_logistic(x, y, '{"tol": 1e-10}')""")
    assert_allclose(ours["weights"] * 1e200, expected.coef_, atol=1e-3)


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 5, 1: 0.5}])
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", slow("digits")])
def test_real_data_gives_scikit_learns_model(db, name, class_weight):
    x, y = (part[:500] for part in real(name))
    store(db, x, y)
    options = {"C": 0.5, "class_weight": class_weight, "tol": 1e-12}
    ours = Fitted(db, f"fit_logistic(x, y::int, '{json.dumps(options)}')")
    with warnings.catch_warnings(action="ignore"):
        theirs = LogisticRegression(**options, solver="newton-cholesky").fit(x, y)
    assert_allclose(ours["weights"], theirs.coef_, atol=1e-4)
    assert_allclose(ours["bias"], theirs.intercept_, atol=1e-2)
    assert_allclose(ours.applied("predict_proba"), theirs.predict_proba(x), atol=1e-5)
    assert ours.applied("predict_label").tolist() == theirs.predict(x).astype(str).tolist()
    assert ours.info["classes"] == theirs.classes_.astype(str).tolist()


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_real_data_converges_by_default(db, name):
    check_optimal(db, *(part[:500] for part in real(name)))


def test_too_few_iterations_are_an_error(db):
    store(db, *real("breast_cancer"))
    assert outcome(db, """SELECT fit_logistic(x, y, '{"max_iter": 2}') FROM samples""") == "22000"


@pytest.mark.parametrize(
    ("label", "classes"),
    [
        ("id % 2 = 0", ["false", "true"]),
        ("(ARRAY['b', 'é', 'B'])[id % 3 + 1] COLLATE \"C\"", ["B", "b", "é"]),
        ("(ARRAY[1.0, 1.00, -2])[id % 3 + 1]", ["-2", "1.0"]),
        ("date '2024-02-29' - id % 2", ["2024-02-28", "2024-02-29"]),
        ("to_timestamp(id % 2)", ["1970-01-01 00:00:00+00", "1970-01-01 00:00:01+00"]),
        ("(id % 2 + 1) / 3.0::float8", ["0.3333333333333333", "0.6666666666666666"]),
        ("repeat('ab', 3000 + id % 2)", ["ab" * 3000, "ab" * 3001]),
        ("(id * 7 % 20)::numeric", [str(i) for i in range(20)]),
    ],
    ids=lambda given: given[:12] if isinstance(given, str) else "",
)
def test_classes_follow_the_labels_order_and_no_setting(db, label, classes):
    store(db, untidy("plain", rows=60)[0])
    db.execute("SET datestyle = german; SET timezone = 'Asia/Tokyo'; SET extra_float_digits = -5")
    assert Fitted(db, f"fit_logistic(x, {label})").info["classes"] == classes
    assert db.execute("SHOW timezone").fetchone() == ("Asia/Tokyo",)
