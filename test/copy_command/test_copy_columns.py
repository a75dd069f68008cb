"""Which columns make the tensor, and what becomes of the others."""

import datetime
import decimal
import itertools
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy

import tensor_client.pandas

A, B = [0.5, 1.5, 2.5], [3.5, 4.5, 5.5]
NAMES = {"name": ["cat", "dog"]}
IDS = {"id": [7, 9]}
TEXTS = ["Opening hours\n\nMonday, 9 to 5", "# Returns\nWithin 30 days, by post"]


def write(text, name="f.csv"):
    """A and B stand for the two vectors' numbers, with commas between them."""
    numbers = {"A": "0.5,1.5,2.5", "B": "3.5,4.5,5.5"}
    Path(name).write_text(re.sub(r"\b[AB]\b", lambda found: numbers[found[0]], text))
    return name


def two_rows(**columns):
    return {"id": [0, 1], "name": [None, None], "value": [A, B]} | columns


KEPT = {
    "a tab, then commas": ("cat\tA\ndog\tB\n", NAMES),
    "a tab, then spaces": ("cat\t0.5 1.5 2.5\ndog\t3.5 4.5 5.5\n", NAMES),
    "quoted commas": ('word,vector\ncat,"A"\ndog,"B"\n', NAMES | {"word": NAMES["name"]}),
    "semicolons in a cell": ("name,v\ncat,0.5;1.5;2.5\ndog,3.5;4.5;5.5\n", NAMES),
    "spaces in a cell": ("id,v\n7,0.5 1.5 2.5\n9,3.5 4.5 5.5\n", IDS),
    "commas between semicolons": ("id;w;n;v\n7;1;2;A\n9;3;4;B\n", IDS | {"w": [1, 3], "n": [2, 4]}),
    "an index": ("index,a,b,c\n7,A\n9,B\n", IDS),
    "an index with points": ("index,a,b,c\n7.0,A\n9.0,B\n", IDS),
    "an index and ids": (",id,a,b,c\n3,7,A\n4,9,B\n", IDS | {"index": [3, 4]}),
    "ids that are text": ("id,a,b,c\ncat,A\ndog,B\n", NAMES | {"file_id": NAMES["name"]}),
    "a price": (
        'id,title,price,embedding\n7,cat,19.9,"[A]"\n9,dog,24.5,"[B]"\n',
        IDS | NAMES | {"title": NAMES["name"], "price": [19.9, 24.5]},
    ),
    "a price with a decimal comma": (
        "price;v\n1.019,9;[A]\nNA;[B]\n",
        {"price": [1019.9, None]},
    ),
    "a number that may be read in two ways": (
        "n;v\n1.234;[A]\n2.345;[B]\n",
        {"n": ["1.234", "2.345"]},
    ),
    "citations": (
        "[1] Li (2020),A\n[2] Ng (2021),B\n",
        {"name": ["[1] Li (2020)", "[2] Ng (2021)"]},
    ),
    "pandas' names and numbered header": (",0,1,2\ncat,A\ndog,B\n", NAMES),
    "line breaks": (
        f'text,embedding\n"{TEXTS[0]}","[A]"\n"{TEXTS[1]}","[B]"\n',
        {"name": TEXTS, "text": TEXTS},
    ),
    "a numbered header": ("0,1,2,label\nA,41\nB,42\n", {"name": ["41", "42"], "label": [41, 42]}),
    "numbered headings": ("w,e_0,e_1,e_2\n0.25,A\n0.75,B\n", {"w": [0.25, 0.75]}),
    "keys": ("userId,a,b,c,target\n5,A,1\n6,B,0\n", {"userId": [5, 6], "target": [1, 0]}),
    "several texts": ("a,b,A\nc,d,B\n", {"column_1": ["a", "c"], "column_2": ["b", "d"]}),
    "headings that a table cannot have": (
        'xmin,value2,value2,"a""; %s",v\n1,2,3,4,"[A]"\n5,6,7,8,"[B]"\n',
        {"file_xmin": [1, 5], "value2": [2, 6], "value2_2": [3, 7], 'a"; %s': [4, 8]},
    ),
    "cells that only look like arrays": (
        'tags,meta,v\n"[\'a\']","{""1"": true}","[A]"\n"[\'b\']",{},"[B]"\n',
        {"tags": ["['a']", "['b']"], "meta": ['{"1": true}', "{}"]},
    ),
}


@pytest.mark.parametrize("form", KEPT)
def test_other_columns_are_kept(copier, form):
    text, columns = KEPT[form]
    copier.load(write(text))
    assert copier.columns() == two_rows(**columns)
    copier.load("f.csv")
    assert copier.columns()["value"].count(B) == 2


@pytest.mark.parametrize(
    ("cell", "column_type"),
    [
        ("[np.float32(0.5), np.float32(1.5), np.float32(2.5)]", "tensor(float64,3)"),
        ("array([0.5, 1.5, 2.5], dtype=float32)", "tensor(float32,3)"),
        ("tensor([0.5, 1.5, 2.5], device='cuda:0')", "tensor(float32,3)"),
        ("float16(3):[0.5,1.5,2.5]", "tensor(float16,3)"),
        ("(0.5, 1.5, 2.5)", "tensor(float64,3)"),
        ("[0.5 1.5\n 2.5]", "tensor(float64,3)"),
        ("0.5 | 1.5 | 2.5", "tensor(float64,3)"),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_array_in_a_cell_is_read_as_the_type_reads_it(copier, cell, column_type, suffix):
    frame = pd.DataFrame(IDS | {"embedding": [cell, cell]})
    frame.to_csv("f.csv", index=False)
    frame.to_json("f.jsonl", orient="records", lines=True)
    frame.to_parquet("f.parquet")
    copier.load(f"f.{suffix}")
    assert copier.listed() == [(7, None, A), (9, None, A)]
    assert copier.column_type() == column_type


def test_a_bad_array_far_down_is_found_by_its_line(copier):
    lines = ["v", *['"[1,2]"'] * 12_000, '"[1,null]"', '"[3,4]"']
    message = copier.refusal("load", write("\n".join(lines)), "t")
    assert "line 12002, column 'v'" in message
    assert "--missing" in message
    copier.load("f.csv", "--missing", "0")
    assert [row[2] for row in copier.listed()[-2:]] == [[1, 0], [3, 4]]
    assert copier.column_type() == "tensor(float64,2)"

    copier.db.execute("TRUNCATE t; ALTER TABLE t ADD CHECK (id <> 11000)")
    assert "line 11001" in copier.refusal("load", "f.csv", "t", "--missing", "0")


# A file, the column that the message names, and the first tensor after each option that it gives.
DOUBTS = [
    ("7,A\n9,B\n", "column 1", [A, [7, *A]]),
    ("a,b,c,kind\nA,1\nB,0\n", "column 'kind'", [A, [*A, 1]]),
    ("u,a,b,doc_id,c,y\n7,0.5,1.5,1,2.5,4\n9,3.5,4.5,2,5.5,4\n", "'u', 'y'", [A, [7, *A, 4]]),
    ("A,1.0e+00\nB,0.0e+00\n" * 2, "column 4", [A, [*A, 1]]),
    ("3,0,255\n7,80,90\n" * 4, "column 1", [[0, 255], [3, 0, 255]]),
    ("A,900,1\nB,800,2\n" * 4, "column 5", [[*A, 900], [*A, 900, 1]]),
    ("x1,x2,speed\nA\nB\n", "column 'speed'", [A[:2], A]),
    ("0.5 1.5\t2.5\n3.5 4.5\t5.5\n", "column 1", [A[:2], A[2:]]),
    ("1,50,60\n2,70,80\n3,90,10\n", "column 1", [[50, 60], [1, 50, 60]]),
    ("tags,a,b,c\n3|5,A\n1|2,B\n", "column 'tags'", [[3, 5], A]),
    ('u,v\n"[1]","[A]"\n"[2]","[B]"\n', "columns 'u', 'v'", [[1], A]),
    ("id,w,value\n1,0.5,1.5\n2,2.5,3.5\n", "column 'value'", [1.5, [0.5, 1.5]]),
]


@pytest.mark.parametrize(("text", "column", "tensors"), DOUBTS)
def test_each_option_that_a_doubt_names_gives_what_it_says(copier, text, column, tensors):
    message = copier.refusal("load", write(text), "t")
    assert column in message
    options = re.findall(r"--value \S+", message)
    for option, tensor in zip(options, tensors, strict=True):
        copier.load("f.csv", *shlex.split(option))
        assert copier.listed()[0][2] == tensor
        copier.db.execute("DROP TABLE t")


def test_whole_numbers_that_join_the_tensor_are_reported(copier):
    assert "whole numbers of column 'n'" in copier.load(write("a,n,b\n0.5,3,1.5\n2.5,4,3.5\n"))


@pytest.mark.parametrize("separator", [";", "|", " "])
def test_a_name_never_takes_in_the_first_element(copier, separator):
    text = f"cat{separator}A\ndog{separator}B\n"
    assert "--delimiter" in copier.refusal("load", write(text), "t")
    copier.load("f.csv", "--delimiter", separator)
    assert copier.columns() == two_rows(**NAMES)


def test_a_title_with_a_comma_is_no_header_over_decimal_commas(copier):
    copier.load(write("Results,final\n1,5;2\n4,5;5\n"))
    assert copier.listed()[0] == (0, None, [1.5, 2])


def test_an_id_before_an_array_is_no_decimal_fraction(copier):
    copier.load(write("7,50 60 70\n9,10 20 30\n"), "--id", "1")
    assert copier.listed()[0] == (7, None, [50, 60, 70])


def test_a_header_of_numbers_is_never_to_be_skipped(copier):
    message = copier.refusal("load", write("400,450,500,label\nA,41\nB,42\nA,43\n"), "t")
    assert "--header" in message
    assert "--skip" not in message
    copier.load("f.csv", "--header")
    assert copier.listed()[0] == (0, "41", A)


def test_columns_are_chosen_in_lists_and_ranges(copier):
    write('a,b,"c,d",x,y,z,w\n1,2,3,A,cat\n4,5,6,B,dog\n')
    copier.load("f.csv", "--ignore", "a,b", "--ignore", "c,d", "--name", "w")
    assert copier.columns() == two_rows(**NAMES)
    copier.load("f.csv", "--value", "x:6", "--ignore", "2:3,w", table="again")
    assert copier.columns("again") == two_rows(a=[1, 4])


def test_the_type_of_a_column_of_text_fits_all_its_cells(copier):
    first = "1,1,007,1,True,2024-01-31,2024-01-31 10:00,2024-01-31T10:00:00Z,[1.5],[1]\n"
    last = f"NA,0.5,1,{'9' * 20},False,,,,[2],[2]\n"
    write("n,x,zip,long,b,d,t,z,u,value\n" + first * 10_001 + last)
    copier.load("f.csv")
    assert list(copier.types().values())[3:] == [
        *("bigint", "double precision", "text", "text", "boolean", "date"),
        *("timestamp without time zone", "timestamp with time zone", "tensor"),
    ]
    columns = copier.columns()
    assert (columns["zip"][0], columns["n"][-1], columns["x"][-1]) == ("007", None, 0.5)


def test_a_field_that_comes_late_in_json_lines_is_kept(copier):
    rows = [{"v": A, "n": 1}] * 50 + [{"v": B, "n": 0.5, "meta": {"k": ["a"]}}]
    Path("f.jsonl").write_text("\n".join(map(json.dumps, rows)))
    copier.load("f.jsonl")
    columns = copier.columns()
    assert (columns["n"][-2:], columns["meta"][-2:]) == ([1, 0.5], [None, {"k": ["a"]}])


TYPED = pa.table(
    {
        "small": pa.array([1, None], pa.int16()),
        "ratio": pa.array([0.25, float("inf")], pa.float32()),
        "is_new": [True, False],
        "title": ['a\t"b",\\\n', "c"],
        "remark": ["d", None],
        "price": pa.array([decimal.Decimal("19.90"), None], pa.decimal128(6, 2)),
        "day": [datetime.date(2024, 1, 31), None],
        "at": pa.array([1_700_000_000_000_001, None], pa.timestamp("us", "UTC")),
        "took": pa.array([-1_500_000, None], pa.duration("us")),
        "image": [b"\0\xff", b""],
        "tags": [['a"', None, "\\"], []],
    }
)


def test_the_columns_of_parquet_come_back_with_their_types(copier):
    pq.write_table(TYPED.append_column("v", [[A, B]]), "f.parquet")
    copier.load("f.parquet")
    copier.save("TABLE t ORDER BY id", "out.parquet")
    assert pq.read_table("out.parquet").select(TYPED.column_names).equals(TYPED)


def test_a_cell_that_parquet_cannot_hold_is_reported(copier):
    query = "SELECT '{{1},{2}}'::int[] AS grid, '[1]'::tensor"
    assert "column 'grid'" in copier.refusal("save", query, "f.parquet")


def test_nested_columns_of_parquet_are_jsonb(copier):
    pq.write_table(pa.table({"meta": [{"k": 1, "x": float("nan")}, None], "v": [A, B]}), "f.pq")
    copier.load("f.pq")
    assert copier.columns() == two_rows(meta=[{"k": 1, "x": "nan"}, None])


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_other_columns_survive_a_round_trip(copier, suffix):
    write('title,price,n,ok,u,e\n"a\nb",19.9,1,true,[1.5],"[A]"\nc,,2,false,[2.5],"[B]"\n')
    copier.load("f.csv", "--value", "e")
    copier.save("TABLE t ORDER BY id", f"out.{suffix}")
    copier.load(f"out.{suffix}", table="again")
    if suffix == "parquet":
        copier.db.execute("ALTER TABLE again ALTER u TYPE tensor USING u::tensor")
    assert copier.columns("again") == copier.columns()
    assert copier.types("again") == copier.types()


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.Index([7, 9]), IDS),
        (pd.RangeIndex(7, 11, 2), IDS),
        (pd.RangeIndex(7, 11, 2, name="doc"), IDS | {"doc": [7, 9]}),
        (pd.Index([7, 9], name="doc"), IDS | {"doc": [7, 9]}),
        (pd.Index(["cat", "dog"]), NAMES),
        (pd.Index([0.25, 0.75]), {"index": [0.25, 0.75]}),
    ],
)
def test_a_pandas_index_is_the_id(copier, index, columns):
    pd.DataFrame([A, B], index, list("abc")).to_parquet("f.parquet")
    copier.load("f.parquet")
    assert copier.columns() == two_rows(**columns)


def test_an_index_that_only_counts_the_rows_numbers_on(copier):
    pd.DataFrame({"v": [A, B]}).to_parquet("f.parquet")
    copier.load("f.parquet")
    copier.load("f.parquet")
    assert copier.columns()["id"] == [0, 1, 2, 3]


def arrow_tensors(stored, **options):
    kind = pa.fixed_shape_tensor(pa.from_numpy_dtype(stored.dtype), stored.shape[1:], **options)
    storage = pa.FixedSizeListArray.from_arrays(stored.ravel(), stored[0].size)
    return pa.ExtensionArray.from_storage(kind, storage)


@pytest.mark.parametrize("permutation", list(itertools.permutations(range(3))))
def test_axis_i_of_an_arrow_tensor_is_the_stored_axis_permutation_i(copier, permutation):
    stored = np.arange(48).reshape(2, 2, 3, 4)
    pq.write_table(pa.table({"v": arrow_tensors(stored, permutation=permutation)}), "f.pq")
    copier.load("f.pq")
    value = copier.rows()[1][2]
    assert value.shape == tuple(stored.shape[1 + axis] for axis in permutation)
    for place in np.ndindex(2, 3, 4):
        assert value[tuple(place[axis] for axis in permutation)] == stored[1][place]


def test_lists_of_arrow_tensors_of_booleans(copier):
    stored = np.random.default_rng(0).random((3, 2, 4)) < 0.5
    lists = pa.ListArray.from_arrays([0, 1, 3], arrow_tensors(stored, permutation=[1, 0]))
    pq.write_table(pa.table({"v": lists}), "f.pq")
    copier.load("f.pq")
    wanted = stored.transpose(0, 2, 1).tolist()
    assert copier.columns()["value"] == [wanted[:1], wanted[1:]]
    assert copier.column_type() == "tensor(bool,-1,4,2)"


def test_save_writes_arrow_tensors_only_for_one_shape(copier):
    query = "SELECT i AS id, tensor_ones(ARRAY[2, 1 + i / 3]) FROM generate_series(1, {}) i"
    copier.save(query.format(2), "f.parquet")
    assert pq.read_schema("f.parquet").types[1] == pa.fixed_shape_tensor(pa.float64(), [2, 1])
    copier.save(query.format(6), "f.parquet")
    assert pq.read_table("f.parquet").to_pydict() == {
        "id": [1, 2, 3, 4, 5, 6],
        "value": [[[1] * length] * 2 for length in (1, 1, 2, 2, 2, 3)],
    }


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_it_appends_to_a_table_that_to_sql_made(copier, suffix):
    frame = pd.DataFrame({"title": ["a", "b"], "price": [19.9, 24.5], "embedding": [A, B]})
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(copier.db.info.dsn)
    )
    tensor_client.pandas.to_sql(frame, "t", engine)
    engine.dispose()
    getattr(frame[["embedding", "price", "title"]], f"to_{suffix}")(f"f.{suffix}")
    copier.load(f"f.{suffix}")
    wanted = {"index": [0, 1], **frame.to_dict("list")}
    assert copier.columns() == {name: cells * 2 for name, cells in wanted.items()}


def test_appending_goes_by_name_and_leaves_the_rest_to_defaults(copier):
    copier.db.execute("""CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (START 5),
        weight numeric, v tensor(float32, 3), source varchar(9) DEFAULT 'file')""")
    write("a,b,c,Weight,note\nA,0.1,x\nB,0.2,y\n")
    assert "no column 'note'; add it, or leave it out with --ignore note" in copier.refusal(
        "load", "f.csv", "t"
    )
    copier.load("f.csv", "--ignore", "note")
    weights = [decimal.Decimal("0.1"), decimal.Decimal("0.2")]
    assert copier.columns() == {
        "id": [5, 6],
        "weight": weights,
        "v": [A, B],
        "source": ["file"] * 2,
    }


def test_appending_fills_several_tensor_columns(copier):
    copier.db.execute("CREATE TABLE t (id uuid, u tensor(int8), v tensor(float32))")
    copier.load(write(f'v,id,u\n"[A]",{"a" * 32},[1]\n'))
    columns = copier.columns()
    assert (columns["id"][0].hex, columns["u"], columns["v"]) == ("a" * 32, [[1]], [A])


def test_the_strings_of_an_npz_file_go_with_the_rows_of_a_key(copier):
    np.savez("f.npz", name=["cat", "dog"], vectors=[A, B], y=[4, 5])
    assert "say --key vectors" in copier.refusal("load", "f.npz", "t")
    copier.load("f.npz", "--key", "vectors")
    assert copier.columns() == two_rows(**NAMES, y=[4, 5])


def test_a_nul_in_text_is_reported_with_its_place(copier):
    frame = pd.DataFrame({"text": ["a"] * 300 + ["b\0"], "v": [A] * 301})
    frame.to_json("f.jsonl", orient="records", lines=True)
    frame.to_parquet("f.parquet")
    write("a,A\n" * 300 + "b\0,B\n")
    write("a 1 2\n" * 300 + "b\0 3 4\n", "f.glove")
    for name in ("f.csv", "f.glove", "f.jsonl", "f.parquet"):
        assert re.search(r"(line|row) 301\b.* NUL", copier.refusal("load", name, "t"))
