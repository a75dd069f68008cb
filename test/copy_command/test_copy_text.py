"""Text files as people save them give the clean file's rows, or a message with the cause."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

VALUES = [[1.5, -2.0, 3.25], [40.0, 0.5, -6.0], [7.0, 8.125, 9000.5]]
PLAIN = [(i, None, value) for i, value in enumerate(VALUES)]
NAMED = [(i, name, value) for (i, _, value), name in zip(PLAIN, ["a", "b c", "é"], strict=True)]
CLEAN = "1.5,-2,3.25\n40,0.5,-6\n7,8.125,9000.5\n"
LABELED = "a,1.5,-2,3.25\nb c,40,0.5,-6\né,7,8.125,9000.5\n"


def continental(text):
    return text.replace(",", ";").replace(".", ",")


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


SAME_ROWS = {
    "clean": (CLEAN, PLAIN),
    "header": ("x,y,z\n" + CLEAN, PLAIN),
    "BOM and CRLF": ("\ufeff" + CLEAN.replace("\n", "\r\n"), PLAIN),
    "CR": (CLEAN.replace("\n", "\r"), PLAIN),
    "no final line end": (CLEAN.strip(), PLAIN),
    "tabs": (CLEAN.replace(",", "\t"), PLAIN),
    "pipes": (CLEAN.replace(",", " | "), PLAIN),
    "aligned": ("  1.5     -2    3.25\n   40    0.5      -6\n    7  8.125  9000.5\n", PLAIN),
    "spaces after commas": ("x, y, z\n" + CLEAN.replace(",", ", "), PLAIN),
    "decimal commas": (continental(CLEAN), PLAIN),
    "quoted decimal commas": ('"1,5",-2,"3,25"\n40,"0,5",-6\n7,"8,125","9000,5"\n', PLAIN),
    "grouped thousands": (continental(CLEAN).replace("9000", "9.000"), PLAIN),
    "quoted thousands": (CLEAN.replace("9000.5", '"9,000.5"'), PLAIN),
    "typographic minus": (CLEAN.replace("-", "−"), PLAIN),
    "blank rows": ("\n" + CLEAN.replace("\n", "\n\n,,\n"), PLAIN),
    "trailing delimiters": ("x,y,z,\n" + CLEAN.replace("\n", ",\n"), PLAIN),
    "title": ("Run 3, second try\n\nx,y,z\n" + CLEAN, PLAIN),
    "padded title": ("Results;;\nx;y;z\n" + continental(CLEAN), PLAIN),
    "title without a header": ("Results of 2024\n" + CLEAN, PLAIN),
    "comments": ("# made by savetxt\n# x,y,z\n" + CLEAN + "# the end\n", PLAIN),
    "header again": ("x,y,z\n" + CLEAN.replace("40", "x,y,z\n40"), PLAIN),
    "labels": (LABELED, NAMED),
    "labels and a header": ("word,x,y,z\n" + LABELED, NAMED),
    "labels last": ("1.5,-2,3.25,a\n40,0.5,-6,b c\n7,8.125,9000.5,é\n", NAMED),
    "labels, semicolons and a title": ("Words\nw;x;y;z\n" + continental(LABELED), NAMED),
    "remarks": ("name,x,y,z,remarks\n" + LABELED.replace("\n", ",fine\n"), NAMED),
    "a row of totals": (LABELED + "Total,48.5,6.625,8997.75\n", NAMED),
    "totals under the ids": (
        "id,x,y,z\n0,1.5,-2,3.25\n1,40,0.5,-6\n2,7,8.125,9000.5\nTotal,48.5,6.625,8997.75\n",
        PLAIN,
    ),
    "labels and dates": (LABELED.replace("\n", ",31.01.2024\n"), NAMED),
    "ids with a point": ("id,x,y,z\n0.0,1.5,-2,3.25\n1.0,40,0.5,-6\n2.0,7,8.125,9000.5\n", PLAIN),
    "an index of times": (",x,y,z\n0.5," + CLEAN.replace("\n", "\n1.5,", 2), PLAIN),
    "R's row names": ('"x","y","z"\n' + LABELED, NAMED),
    "numbered header": ("name,0,1,2\n" + LABELED, NAMED),
    "arrays in cells": (
        'name,v\na,"[1.5, -2, 3.25]"\nb c,[40.   0.5 -6. ]\né,"{7,8.125,9000.5}"\n',
        NAMED,
    ),
}


@pytest.mark.parametrize("form", SAME_ROWS)
def test_a_table_as_people_save_it(copier, form):
    text, rows = SAME_ROWS[form]
    copier.load(write("f.csv", text))
    assert copier.listed() == rows
    assert copier.column_type() == "tensor(float64,3)"


@pytest.mark.parametrize(
    "options",
    [{}, {"index": False}, {"sep": ";", "decimal": ","}, {"header": False, "index": False}],
)
def test_what_pandas_saves(copier, options):
    pd.DataFrame(VALUES).to_csv("f.csv", **options)
    copier.load("f.csv")
    assert copier.listed() == PLAIN


@pytest.mark.parametrize("name", ["f.txt", "f.txt.gz"])
@pytest.mark.parametrize(
    "options", [{}, {"header": "x y z"}, {"fmt": "%12.4f"}, {"delimiter": ","}]
)
def test_what_savetxt_saves(copier, name, options):
    np.savetxt(name, VALUES, **options)
    copier.load(name)
    assert copier.listed() == PLAIN


# A file, words of the message, the options that settle it, and then its first row.
AMBIGUOUS = [
    (
        "1,234;5,678\n2,000;3,100\n",
        "line 1: '1,234'",
        ["--decimal", ","],
        (0, None, [1.234, 5.678]),
    ),
    ("1.234;5\n2.000;3\n", "fraction", ["--decimal", ","], (0, None, [1234, 5])),
    ("1,5 2,5\n3,5 4,5\n", "line 1", ["--delimiter", "space"], (0, None, [1.5, 2.5])),
    ("x\n1,5\n2,5\n", "twice the cells", ["--delimiter", ";"], (0, None, [1.5])),
    ("town,2019,2020\na,1,2\n", "may be a header", ["--header"], (0, "a", [1, 2])),
    ("Title,,\na,1,2\nb,3,4\n", "line 1", ["--skip", "1"], (0, "a", [1, 2])),
    ("0,1,2\n3,4,5\n", "line 1 may be a header", ["--no-header"], (0, None, [0, 1, 2])),
    ("name,400,410\na,1,2\nb,3,4\n", "may be a header", ["--header"], (0, "a", [1, 2])),
    ("x,y\n1,\n3,4\n", "line 2, column 'y'", ["--missing", "-1"], (0, None, [1, -1])),
    ("NA,2\n3,4\n5,6\n", "line 1, column 1: 'NA'", ["--missing", "0"], (0, None, [0, 2])),
    ("9007199254740993,1\n2,3\n", "rounded", ["--dtype", "int64"], (0, None, [2**53 + 1, 1])),
    ("u,v\n[1],[2]\n", "columns 'u', 'v'", ["--value", "v"], (0, None, [2])),
    ("3,2\n1,2,3\n4,5,6\n7,8,9\n", "line 1 has 2 cells", ["--skip", "1"], (0, None, [1, 2, 3])),
]


@pytest.mark.parametrize(("text", "cause", "options", "first_row"), AMBIGUOUS)
def test_a_message_names_the_cause_and_the_option(copier, text, cause, options, first_row):
    message = copier.refusal("load", write("f.csv", text), "t")
    assert cause in message
    assert options[0] in message
    assert copier.column_type() is None
    copier.load("f.csv", *options)
    assert copier.listed()[0] == first_row


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(copier, encoding):
    assert "--encoding" in copier.refusal("load", write("f.csv", LABELED, encoding), "t")
    copier.load("f.csv", "--encoding", encoding)
    assert copier.listed() == NAMED


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("f.csv", "", "no rows"),
        ("f.csv", "1\0,\0", "NUL bytes"),
        ("f.csv", '1,2,a\n3,4,b\n5,6,"c\n7,8,d\n', "line 3 opens a quote"),
        ("f.csv", "x,y\n1,2,3\n4,5,6\n", "one cell fewer"),
        ("f.csv", "x,y\n-,-\n1.5,2.5\n", "gives units"),
        ("f.csv", "x,y\n", "no row holds numbers"),
        ("f.csv", "1,oops,3\n4,5,6\n7,8,9\n", "line 1, column 2: 'oops'"),
        ("f.csv", "a,,\nb,5,6\nc,8,9\n", "line 1, column 2: '' is a missing value"),
        ("f.csv", "1,2\n" * 500 + "3\n", "line 501 has 1 cell where"),
        ("f.csv", "1,2\n" * 500 + "3,4,5\n", "line 501 has 3 cells"),
        ("f.csv", "1,2\n" * 500 + "#N/A,4\n", "line 501, column 1"),
        ("f.csv", "1;2\n" * 500 + "3,125;4\n", "--decimal"),
        ("f.csv", "1,5;2\n3.5;4\n", "line 2, column 1: '3.5'"),
        ("f.csv", "x,y\n1,50%\n2,60%\n", "'50%' is not a plain number"),
        ("f.csv", "1,2\n3,4\n1_0,1\n", "'1_0'"),
        ("f.csv", "1,2\n1e999,1\n", "does not fit float64"),
        ("f.csv", "v\n[1. 2. ... 9.]\n", "line 2, column 'v': invalid input"),
        ("f.txt", "3 2\nthe 1 2\nof 3 4\n", "promises 3 words"),
        ("f.glove", "the 1 2\nof 3\n", "line 2 has 1 numbers"),
        ("f.glove", "the 1 2\nof 3 4 5\n", "line 2 has 3 numbers"),
        ("f.jsonl", "[1, 2]\n[3,\n", "line 2 is not JSON"),
        ("f.jsonl", "[[1, 2], [3]]\n", "different lengths"),
        ("f.jsonl", '{"v": [1]}\n{"w": 2}\n', "line 2 has no value for 'v'"),
        ("f.jsonl", "[1, null]\n", "--missing"),
        ("f.csv", "version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"),
        ("f.xlsx", "", "--format"),
    ],
)
def test_damage_is_reported_and_loads_nothing(copier, name, text, cause):
    assert cause in copier.refusal("load", write(name, text), "t")
    assert copier.column_type() is None


def test_an_id_column_gives_the_ids_and_a_label_column_the_names(copier):
    copier.load(write("f.csv", "label,id,p0,p1\n5,70,0,255\n0,30,1,2\n"), "--dtype", "uint8")
    assert copier.listed() == [(30, "0", [1, 2]), (70, "5", [0, 255])]
    assert copier.column_type() == "tensor(uint8,2)"


def test_an_option_picks_the_name_among_several_columns_of_text(copier):
    copier.load(write("f.csv", "a,b,1\nc,d,2\n"), "--name", "2")
    assert copier.listed()[0] == (0, "b", [1])


def test_a_row_that_is_only_called_total_is_kept(copier):
    assert "kept the last row" in copier.load(write("f.csv", "a,1\nb,2\ntotal,7\n"))
    assert len(copier.rows()) == 3


def test_an_option_that_would_have_no_effect_is_refused(copier):
    assert "--key does not apply" in copier.refusal(
        "load", write("f.csv", CLEAN), "t", "--key", "a"
    )


def test_one_column(copier):
    copier.load(write("f.csv", "x\n1.5\n2\n"))
    assert copier.listed() == [(0, None, [1.5]), (1, None, [2])]


@pytest.mark.parametrize("counts", ["", "7 2\n"], ids=["GloVe", "word2vec"])
def test_words_may_be_quotes_commas_numbers_and_spaces(copier, counts):
    words = ["the", '"', ",", "#", "1999", ". . .", "a\xa0b"]
    with gzip.open("f.txt.gz", "wt") as file:
        file.write(counts + "".join(f"{word} {i}.5 -1e-2 \n" for i, word in enumerate(words)))
    copier.load("f.txt.gz")
    assert copier.listed() == [(i, w, [i + 0.5, np.float32(-0.01)]) for i, w in enumerate(words)]
    assert copier.column_type() == "tensor(float32,2)"


def test_json_lines(copier):
    lines = (
        '{"text": "a", "id": "7", "n": 1, "v": [[1, 2]]}\r\n\n{"v": [[0.5, "Infinity"], [3, 4]]}'
    )
    copier.load(write("f.jsonl", "\ufeff" + lines))
    assert copier.columns()["n"] == [1, None]
    assert copier.listed() == [(7, "a", [[1, 2]]), (8, None, [[0.5, np.inf], [3, 4]])]
    assert copier.column_type() == "tensor(float64,-1,2)"
