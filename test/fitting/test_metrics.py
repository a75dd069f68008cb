"""roc_auc, average_precision and log_loss equal scikit-learn's."""

import math

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from harness.queries import value

PEERS = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}


def metric(db, name, truths, scores):
    query = f"SELECT {name}(t, s) FROM unnest(%s::bool[], %s::float8[]) r(t, s)"
    return value(db, query, truths.tolist(), scores.tolist())


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(("rows", "digits"), [(9, 0), (500, 1), (500, 17), (30_000, 3)])
def test_rankings_with_ties_and_signed_zeros_in_little_memory(db, name, rows, digits):
    random = np.random.default_rng(rows)
    truths = random.random(rows) < 0.3
    scores = np.round(random.normal(size=rows) + truths, digits)
    db.execute("SET work_mem = '64kB'")
    assert metric(db, name, truths, scores) == pytest.approx(PEERS[name](truths, scores), rel=1e-12)


def test_log_loss_clips_at_both_ends(db):
    random = np.random.default_rng(0)
    truths = random.random(300) < 0.5
    scores = np.clip(random.normal(0.5, 0.4, 300), 0, 1)
    assert metric(db, "log_loss", truths, scores) == pytest.approx(log_loss(truths, scores), 1e-12)


def test_one_class_has_no_roc_curve(db):
    assert math.isnan(value(db, "SELECT roc_auc(true, 0.5)"))
    assert value(db, "SELECT average_precision(false, 0.5)") == 0
