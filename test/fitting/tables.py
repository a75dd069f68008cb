"""Tables of samples, the data sets that go into them, and the models that come out."""

import functools
import io

import numpy as np
import pytest
from sklearn import datasets

from harness.queries import value
from oracle import codec


def store(db, x, y=None, name="samples"):
    """A table (id, x, y) in the rows' order."""
    y = np.zeros(len(x)) if y is None else y
    db.execute(f"DROP TABLE IF EXISTS {name}")
    db.execute(
        f"CREATE TABLE {name} AS SELECT id::int - 1 AS id, x, y"
        " FROM ROWS FROM (unstack(tensor_from_npy(%s)), unnest(%s::float8[]))"
        " WITH ORDINALITY r(_, x, y, id)",
        [npy(x), np.asarray(y, float).tolist()],
    )


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def array(db, query, *parameters):
    """The tensor that a query gives."""
    return codec.decode(value(db, f"SELECT tensor_send(({query}))", *parameters))


class Fitted:
    def __init__(self, db, call, source="samples"):
        self.db = db
        self.text = value(db, f"SELECT {call}::text FROM {source}")
        self.info = value(db, "SELECT model_info(%s)", self.text)

    def __getitem__(self, name):
        return array(self.db, "SELECT model_parameter(%s, %s)", self.text, name)

    def applied(self, function, source="samples"):
        """The function's result for each row."""
        call = f"{function}(%s::tensor_model, x)"
        if function in ("predict", "predict_label"):
            query = f"SELECT array_agg({call} ORDER BY id) FROM {source}"
            return np.array(value(self.db, query, self.text))
        return array(self.db, f"SELECT tensor_agg({call} ORDER BY id) FROM {source}", self.text)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@functools.cache
def real(name):
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def untidy(kind, seed=0, rows=400):
    """Samples with one kind of trouble, and a score for each that depends on them."""
    random = np.random.default_rng([seed, rows])
    columns = 3 * rows // 2 if kind == "wide" else 8
    x = random.standard_normal((rows, columns)) @ (
        np.eye(columns) + random.standard_normal((columns, columns)) / np.sqrt(columns)
    )
    score = x @ random.standard_normal(columns) / np.sqrt(columns / 4)
    if kind == "unscaled":
        x = x * np.logspace(-3, 6, columns) + np.logspace(4, -2, columns)
    elif kind == "times":
        x[:, 0] = np.round(1.7e9 + 3e7 * x[:, 0])
        x[:, 1] = np.round(1.7e9 + 20 * x[:, 1])
    elif kind == "constant":
        x[:, 2], x[:, 5] = 0.1, 1.7e9
    elif kind == "collinear":
        x[:, 1], x[:, 2] = x[:, 0], x[:, 3] - 2 * x[:, 4]
        x[:, 5:] = np.eye(3)[random.integers(0, 3, rows)]
    elif kind == "repeated times":
        x[:, 0] = x[:, 1] = np.round(1.7e9 + 3e7 * x[:, 0])
    elif kind == "duplicates":
        chosen = random.integers(0, 25, rows)
        x, score = x[chosen], score[chosen]
    elif kind == "sentinel":
        x[score.argmax(), 0] = x[score.argmin(), 1] = 999_999_999
        x[np.argsort(score)[-2], 2] = x[np.argsort(score)[1], 3] = -999_999_999
    elif kind == "float32":
        x = (x * np.logspace(-2, 3, columns) + 50).astype(np.float32)
    return x, score


KINDS = ["plain", "unscaled", "times", "constant", "collinear", "repeated times", "duplicates"]
KINDS += ["sentinel", "float32", "wide"]
