"""Binary formats, round trips, and what tensor-copy does to tables and files."""

import os
import pty
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import safetensors.numpy

from harness import ROOT, Server
from oracle.dtypes import DTYPES
from oracle.expect import mismatch
from oracle.generate import edges
from tensor_client.copy import command

MATRIX = np.random.default_rng(0).standard_normal((6, 4), np.float32)
COMMAND = [sys.executable, "-m", "tensor_client.copy"]


def assert_values(rows, wanted):
    for (_, _, got), array in zip(rows, wanted, strict=True):
        assert mismatch(got, np.asarray(array)) is None


@pytest.mark.parametrize(
    ("array", "column_type"),
    [
        (MATRIX, "tensor(float32,4)"),
        (np.asfortranarray(MATRIX.reshape(4, 3, 2)), "tensor(float32,3,2)"),
        (MATRIX.astype(">f8"), "tensor(float64,4)"),
        (np.array([[0, 1, 255]], np.uint8).view(bool), "tensor(bool,3)"),
        (np.arange(3, dtype=np.uint16), "tensor(uint16)"),
        (np.zeros((0, 5), np.int8), "tensor(int8,5)"),
        (np.zeros((2, 0), np.int8), "tensor(int8,0)"),
        # This shape does not fit in a type modifier.
        (np.ones((2, 9, 1, 1, 1, 1), np.int8), "tensor(int8)"),
        (np.arange(3_000_000, dtype=np.int32).reshape(-1, 150), "tensor(int32,150)"),
    ],
)
def test_an_npy_file_has_a_row_for_each_row(copier, array, column_type):
    np.save("in.npy", array)
    wanted = array.view(np.uint8) > 0 if array.dtype == bool else array.astype(array.dtype.name)
    assert f"loaded {len(array)} row" in copier.load("in.npy")
    assert copier.column_type() == column_type
    rows = copier.rows()
    assert [row[:2] for row in rows] == [(i, None) for i in range(len(array))]
    assert_values(rows[-3:], wanted[-3:])

    copier.save("SELECT * FROM t ORDER BY id; ", "out.npy")
    assert mismatch(np.load("out.npy"), wanted if len(array) else np.empty(0)) is None


@pytest.mark.parametrize("name", ["f.npz", "f.safetensors"])
def test_named_arrays_are_rows_unless_a_key_picks_one(copier, name):
    arrays = {"a.bias": MATRIX[0], "a.weight": MATRIX, "step": np.array(3)}
    if name == "f.npz":
        np.savez_compressed(name, **arrays)
    else:
        arrays["z"] = MATRIX.astype(ml_dtypes.bfloat16)
        safetensors.numpy.save_file(arrays, name)
    copier.load(name)
    assert copier.column_type() == "tensor"
    assert [row[1] for row in copier.rows()] == list(arrays)
    assert_values(copier.rows(), arrays.values())

    copier.save("TABLE t", f"out.{name}")
    saved = (
        np.load(f"out.{name}") if name == "f.npz" else safetensors.numpy.load_file(f"out.{name}")
    )
    assert not any(mismatch(saved[key], array) for key, array in arrays.items())

    copier.load(name, "--key", "a.weight", table="again")
    assert_values(copier.rows("again"), MATRIX)
    assert "a.bias, a.weight" in copier.refusal("load", name, "t", "--key", "weight")


@pytest.mark.parametrize(
    "columns",
    [
        {"v": list(MATRIX)},
        {"v": pa.FixedSizeListArray.from_arrays(MATRIX.ravel(), 4)},
        {"v": pa.FixedShapeTensorArray.from_numpy_ndarray(MATRIX)},
        dict(zip("wxyz", MATRIX.T, strict=True)),
    ],
    ids=["lists", "fixed lists", "tensors", "a column for each element"],
)
def test_parquet(copier, columns):
    labels = {"id": range(10, 16), "word": pa.array(list("abcdef")).dictionary_encode()}
    pq.write_table(pa.table(labels | columns), "f.parquet", row_group_size=4)
    copier.load("f.parquet")
    assert [row[:2] for row in copier.rows()] == list(enumerate("abcdef", 10))
    assert_values(copier.rows(), MATRIX)


def test_parquet_with_uneven_lists_and_nulls(copier):
    pd.DataFrame({"v": [[1.0, 2.0], [None], []]}).to_parquet("f.parquet")
    assert "--missing" in copier.refusal("load", "f.parquet", "t")
    copier.load("f.parquet", "--missing", "9")
    assert copier.listed() == [(0, None, [1, 2]), (1, None, [9]), (2, None, [])]
    assert copier.column_type() == "tensor(float64,-1)"


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "jsonl", "parquet"])
@pytest.mark.parametrize("shape", [(), (-1,), (1, -1)])
def test_ids_names_and_values_survive_a_round_trip(copier, suffix, shape):
    names = ['a "b", c;\nd', None, "12"]
    rows = [
        (7 * i, name, MATRIX[i].reshape(shape) if shape else MATRIX[i, 0, ...])
        for i, name in enumerate(names)
    ]
    copier.db.execute("CREATE TABLE t (id int, name text, value tensor)")
    copier.db.cursor().executemany("INSERT INTO t VALUES (%s, %s, %s)", rows)
    copier.save("SELECT * FROM t ORDER BY id -- all of it", f"f.{suffix}")
    copier.load(f"f.{suffix}", "--dtype", "float32", table="again")
    assert copier.listed("again") == copier.listed()


@pytest.mark.parametrize("suffix", ["csv", "txt", "vec", "glove", "jsonl", "parquet", "npy"])
def test_the_edges_of_every_dtype_survive_a_round_trip(copier, suffix):
    for dtype in DTYPES:
        copier.db.execute("DROP TABLE IF EXISTS t, again")
        query = "CREATE TABLE t AS SELECT 0 AS id, 'word' AS name, %s AS value"
        copier.db.execute(query, [edges(dtype)])
        copier.save("TABLE t", f"f.{suffix}")
        copier.load(f"f.{suffix}", "--dtype", dtype.name, table="again")
        assert_values(copier.rows("again"), [edges(dtype)])


def test_other_programs_read_what_is_saved(copier):
    np.save("in.npy", MATRIX)
    copier.load("in.npy")
    for name in ("f.txt", "f.csv", "f.parquet", "f.vec"):
        copier.save("SELECT id, 'w' || id AS name, value FROM t ORDER BY id", name)
    assert mismatch(np.loadtxt("f.txt", np.float32), MATRIX) is None
    assert mismatch(pd.read_csv("f.csv").filter(like="v").to_numpy(np.float32), MATRIX) is None
    assert mismatch(np.stack(pd.read_parquet("f.parquet")["value"]), MATRIX) is None
    assert Path("f.vec").read_text().startswith(f"6 4\nw0 {MATRIX[0, 0]!s} ")


def test_appending_numbers_on_and_converts_to_the_column(copier):
    np.save("a.npy", np.array([[1, 2]], np.int8))
    np.save("b.npy", np.array([[3.0, 4.0], [5.0, 6.0]]))
    copier.load("a.npy")
    copier.load("b.npy")
    assert copier.listed() == [(0, None, [1, 2]), (1, None, [3, 4]), (2, None, [5, 6])]
    assert copier.column_type() == "tensor(int8,2)"

    np.save("c.npy", np.array([[7, 8], [0.5, 0]]))
    assert "line 2" in copier.refusal("load", "c.npy", "t")
    assert len(copier.rows()) == 3


def test_a_table_of_other_columns_is_refused(copier):
    np.save("f.npy", MATRIX)
    copier.db.execute("CREATE TABLE t (id bigint, name text, value bytea)")
    assert "value is bytea" in copier.refusal("load", "f.npy", "t")


@pytest.mark.parametrize(
    ("given", "made"),
    [
        ("Items", "public.items"),
        ('public."My %s Items"', 'public."My %s Items"'),
        ("word-vectors", '"word-vectors"'),
        ('x"; DROP TABLE t; --', '"x""; DROP TABLE t; --"'),
    ],
)
def test_table_names_stay_names(copier, given, made):
    np.save("f.npy", MATRIX)
    copier.load("f.npy")
    copier.load("f.npy", table=given)
    copier.load("f.npy", table=given)
    assert (len(copier.rows(made)), len(copier.rows())) == (12, 6)
    copier.db.execute(f"DROP TABLE {made}")


def test_the_extension_may_be_missing_or_off_the_search_path(copier, empty_db):
    np.save("f.npy", MATRIX)
    copier.db = empty_db
    assert "CREATE EXTENSION" in copier.refusal("load", "f.npy", "t")
    empty_db.execute('CREATE SCHEMA "My tensor"; CREATE EXTENSION tensor SCHEMA "My tensor"')
    copier.load("f.npy")
    copier.load("f.npy")
    copier.save("SELECT * FROM t ORDER BY id", "f.npy")
    assert mismatch(np.load("f.npy"), np.vstack([MATRIX, MATRIX])) is None


def test_damaged_binary_files_are_reported(copier):
    np.save("whole.npy", MATRIX)
    np.savez("whole.npz", MATRIX)
    safetensors.numpy.save_file({"m": MATRIX}, "whole.safetensors")
    pq.write_table(pa.table({"v": list(MATRIX)}), "whole.parquet")
    for whole in list(Path().iterdir()):
        for length in (0, 9, whole.stat().st_size - 5):
            (cut := whole.with_stem("cut")).write_bytes(whole.read_bytes()[:length])
            assert copier.refusal("load", cut, "t").startswith(f"tensor-copy: {cut}: ")

    np.save("f.npy", np.array([{}], object))
    assert "objects" in copier.refusal("load", "f.npy", "t")
    np.save("f.npy", MATRIX * 1j)
    assert "complex64" in copier.refusal("load", "f.npy", "t")
    assert "No such file" in copier.refusal("load", "absent.npy", "t")
    assert copier.column_type() is None


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("VALUES ('[1]'::tensor), ('[1,2]')", "row 2 is int64[2] and row 1 is int64[1]"),
        ("VALUES ('[1]'::tensor), (NULL)", "row 2 has a NULL tensor"),
        ("SELECT 1", "one column of type tensor, not 0"),
        ("items", "say 'TABLE items'"),
        ("SELECT '1'::tensor; SELECT 2", "multiple commands"),
        ("SELECT (1 / (50000 - i))::tensor FROM generate_series(1, 50000) i", "division by zero"),
        ("SELECT tensor_ones(ARRAY[least(i, 2)]) FROM generate_series(1, 200000) i", "row 2"),
    ],
)
def test_a_failed_save_leaves_the_old_file(copier, query, cause):
    Path("f.npy").write_text("before")
    assert cause in copier.refusal("save", query, "f.npy")
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("f.npy", "before")]


@pytest.fixture
def environment(server, copier):
    path = f"{ROOT}/clients/python/src"
    return server.env | {"PGDATABASE": copier.db.info.dbname, "PYTHONPATH": path}


def test_it_connects_as_psql_does_and_shows_progress_on_a_terminal(copier, environment):
    np.save("f.npy", MATRIX)
    options = ["-h", environment.pop("PGHOST"), "-U", environment.pop("PGUSER")]
    load = [*COMMAND, "load", "f.npy", "t", *options]
    piped = subprocess.run(load, env=environment, capture_output=True, text=True)
    assert piped.stdout == 'loaded 6 rows into the new table "t", as tensor(float32, 4)\n'
    assert piped.stderr == ""

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run(load, env=environment, stderr=terminal, check=True)
    os.close(terminal)
    assert b" rows/s" in os.read(screen, 1000)
    os.close(screen)


def test_it_asks_for_a_password_only_on_a_terminal(tmp_path, monkeypatch, capsys):
    np.save(tmp_path / "f.npy", MATRIX)
    with Server() as server, server.database() as db:
        db.execute("CREATE ROLE guarded SUPERUSER LOGIN PASSWORD 'secret'")
        rules = server.datadir / "pg_hba.conf"
        rules.write_text("local all guarded scram-sha-256\n" + rules.read_text())
        server.restart()
        uri = f"postgresql://guarded@/{db.info.dbname}?host={server.host}"
        load = ["load", str(tmp_path / "f.npy"), "t", "-d", uri]
        monkeypatch.setattr("signal.signal", lambda *arguments: None)
        monkeypatch.setattr("getpass.getpass", lambda: "secret")
        assert command.run(load) == 1
        assert "no password supplied" in capsys.readouterr().err
        monkeypatch.setattr("sys.stdin.isatty", lambda: True)
        assert (command.run([*load, "-w"]), command.run(load)) == (1, 0)


def test_an_interrupted_load_leaves_nothing(copier, environment):
    np.save("f.npy", np.zeros((20_000, 100)))
    copier.db.execute(
        "CREATE TABLE t (id bigint CHECK (pg_sleep(0.001) IS NOT NULL), name text, value tensor)"
    )
    # If the tests run as a background job, they ignore SIGINT, and the child would inherit that.
    process = subprocess.Popen(
        [*COMMAND, "load", "f.npy", "t"],
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    progress = "SELECT FROM pg_stat_progress_copy WHERE tuples_processed > 0"
    while process.poll() is None and not copier.db.execute(progress).rowcount:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert copier.rows() == []
