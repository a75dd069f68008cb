"""pretty() and plot()."""

import re

import numpy as np
import pytest

from harness.queries import buffers, outcome, value
from oracle.dtypes import DTYPES


@pytest.fixture(scope="module")
def db(module_db):
    return module_db


def counting(shape):
    return f"reshape(tensor_arange(0, {np.prod(shape)}, 1, 'int32'), ARRAY{list(shape)})"


@pytest.mark.parametrize(
    "shape",
    [(3,), (2, 3), (1001,), (7, 143), (2000, 1), (1, 6, 200), (7, 7, 7, 7), (200, 2, 3), (9000, 7)],
)
def test_pretty_lays_integers_out_as_numpy_does(db, shape):
    table = "stored_" + "_".join(map(str, shape))
    db.execute(f"CREATE TABLE {table} AS SELECT {counting(shape)} AS t")
    heading, grid = value(db, f"SELECT pretty(t) FROM {table}").split("\n", 1)
    assert heading == f"int32({','.join(map(str, shape))})"
    assert grid == re.sub("\n\n+", "\n\n", str(np.arange(np.prod(shape)).reshape(shape)))


@pytest.mark.parametrize(
    ("tensor", "lines"),
    [
        (
            "[[0.5,-12.25],[100,0.123456789]]",
            ["[[  0.5      -12.25    ]", " [100          0.123457]]"],
        ),
        ("float16:[0.1,NaN,-Infinity]", ["[        0.1       NaN   -Infinity  ]"]),
        ("[1234567.8,1e300]", ["[1234568            1e+300]"]),
        ("[18446744073709551615]", ["[18446744073709551615]"]),
        ("[[true],[false]]", ["[[ true]", " [false]]"]),
        ("2.5", ["2.5"]),
        ("int8(2,0):[]", ["[]"]),
    ],
)
def test_pretty_aligns_the_points(db, tensor, lines):
    assert value(db, "SELECT pretty(%s)", tensor).split("\n")[1:] == lines


def test_pretty_shows_a_thousand_elements_in_lines_that_fit(db):
    lines = value(db, f"SELECT pretty({counting((1000,))})").split("\n")[1:]
    assert max(map(len, lines)) < 80
    assert re.findall(r"\d+", " ".join(lines)) == list(map(str, range(1000)))


def test_pretty_fetches_only_what_it_shows(db):
    db.execute("CREATE TABLE large AS SELECT tensor_ones('{1000,1000}') AS t")
    whole = buffers(db, "SELECT describe(t) FROM large")
    assert buffers(db, "SELECT pretty(t) FROM large") < whole / 10


def test_pretty_shortens_many_short_axes_further(db):
    shown = value(db, "SELECT pretty(tensor_ones(array_fill(3, '{16}'), 'int8'))")
    assert shown.partition("\n")[2].count("1") == 2**16


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ("'[0,1,2,3,4,5,6,7]'", ["▁▂▃▄▅▆▇█", "int64(8), from 0 to 7"]),
        ("'[0,2,4,6,7,11]', width => 3", ["▁▅█", "int64(6), means from 1 to 9"]),
        ("'[0,NaN,4,6]', 2", ["▁█", "float64(4), means from 0 to 5"]),
        ("'[-1.7e308,1.7e308,1.7e308,1.7e308]', 2", ["▁█", "float64(4), means from 0 to 1.7e+308"]),
        ("'[100000,100001]'", ["▁█", "int64(2), from 100000 to 100001"]),
        ("'[NaN]'", ["?", "float64(1), ? is NaN"]),
        ("'[-Infinity,2,Infinity]'", ["v▁^", "float64(3), all 2, ^ is Infinity, v is -Infinity"]),
        ("'2.5'", ["▁", "float64(), all 2.5"]),
        ("'int8(2,0):[]'", ["int8(2,0)"]),
        ("'[[0,1,2],[3,4,0]]'", ["··░░▒▒", "▓▓██··", "int64(2,3), from 0 to 4"]),
        ("'[[0,0,3,5],[1,1,2,2]]', 2", ["·█", "░▒", "int64(2,4), means from 0 to 4"]),
        (
            "'[[[0,0],[1,1],[1,3]],[[3,3],[4,4],[0,0]],[[0,0],[0,0],[0,0]]]', 3",
            ["·░▒", "▓█·", "···", "int64(3,3,2), means from 0 to 4"],
        ),
    ],
)
def test_plot_draws_means_and_gives_their_range(db, arguments, lines):
    assert value(db, f"SELECT plot({arguments})").split("\n") == lines


@pytest.mark.parametrize(
    ("shape", "lines", "columns"),
    [((28, 28), 28, 56), ((600, 1200), 15, 60), ((3, 384), 3, 60), ((9000, 2), 30, 4)],
)
def test_plot_keeps_a_matrix_in_proportion_and_on_the_screen(db, shape, lines, columns):
    picture = value(db, f"SELECT plot({counting(shape)})").split("\n")[:-1]
    assert list(map(len, picture)) == [columns] * lines


@pytest.mark.parametrize("width", [0, -1, 1001])
def test_plot_refuses_a_width_out_of_range(db, width):
    assert outcome(db, f"SELECT plot('[1]', {width})") == "22023"


@pytest.mark.parametrize("dtype", DTYPES)
def test_both_take_every_dtype(db, dtype):
    grid = "[false  true]" if dtype == "bool" else "[0 1]"
    assert value(db, f"SELECT pretty('{dtype}:[0,1]')") == f"{dtype}(2)\n{grid}"
    assert value(db, f"SELECT plot('{dtype}:[0,1]')") == f"▁█\n{dtype}(2), from 0 to 1"


def test_plot_is_ascii_in_a_database_that_is_not_utf8(server, db):
    db.execute("CREATE DATABASE latin_plots TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
    with server.connect("latin_plots") as latin:
        latin.execute("CREATE EXTENSION tensor")
        assert value(latin, "SELECT plot('[0,3,7]')") == "_-#\nint64(3), from 0 to 7"
        assert value(latin, "SELECT plot('[[0,2,4]]')") == "..++@@\nint64(1,3), from 0 to 4"
    server.drop_database("latin_plots")
