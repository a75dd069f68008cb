"""Prints SQL that loads the data sets which ship with scikit-learn.

python3 examples/load.py | psql                every table
python3 examples/load.py digits wine | psql    just these
"""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from sklearn import datasets
from sklearn.neural_network import MLPClassifier

TRAINING_DIGITS = 1200


def table(name: str, columns: str, rows: Iterable[Sequence[Any]]) -> str:
    """A Python list prints as a tensor's text, so no driver is needed."""
    lines = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    return f"CREATE TABLE {name} ({columns});\nCOPY {name} FROM STDIN;\n{lines}\\.\n"


def labelled(data: Any) -> Iterable[tuple[int, list[float], int]]:
    return zip(range(len(data.target)), data.data.tolist(), data.target.tolist(), strict=True)


def digits() -> str:
    """1,797 handwritten digits, as 8 by 8 grey levels from 0 to 16."""
    columns = "id int PRIMARY KEY, pixels tensor(float32, 64), label int"
    return table("digits", columns, labelled(datasets.load_digits()))


def cancer() -> str:
    """30 measurements of each of 569 tumours."""
    columns = "id int PRIMARY KEY, features tensor(float64, 30), benign int"
    return table("cancer", columns, labelled(datasets.load_breast_cancer()))


def wine() -> str:
    """13 measurements of each of 178 wines, in ordinary columns."""
    data = datasets.load_wine()
    measurements = ", ".join(f"{name.replace('/', '_')} float8" for name in data.feature_names)
    rows = ((i, *values, data.target_names[label]) for i, values, label in labelled(data))
    return table("wine", f"id int PRIMARY KEY, {measurements}, cultivar text", rows)


def trained_network() -> Any:
    data = datasets.load_digits()
    model = MLPClassifier((32,), learning_rate_init=0.02, tol=1e-2, random_state=0)
    return model.fit(data.data[:TRAINING_DIGITS] / 16, data.target[:TRAINING_DIGITS])


def network() -> str:
    """A classifier of digits. Each weight is (outputs, inputs), as PyTorch would store it."""
    model = trained_network()
    (w1, w2), (b1, b2) = model.coefs_, model.intercepts_
    columns = ", ".join(f"{name} tensor(float32)" for name in ("w1", "b1", "w2", "b2"))
    return table("network", columns, [[part.tolist() for part in (w1.T, b1, w2.T, b2)]])


TABLES = {make.__name__: make for make in (digits, cancer, wine, network)}


def main(names: Sequence[str]) -> None:
    if not set(names) <= set(TABLES):
        sys.exit(f"usage: load.py [{' | '.join(TABLES)}]...")
    print("CREATE EXTENSION IF NOT EXISTS tensor;")
    for name in names or TABLES:
        print(TABLES[name]())


if __name__ == "__main__":
    main(sys.argv[1:])
