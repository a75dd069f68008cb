"""Text as people save it gives the tensor that the clean form does, or an error with the cause."""

import csv
import io
import json
import pprint

import numpy as np
import pandas as pd
import psycopg
import pytest

MATRIX = np.array([[0.001, -2.5, 1.0], [0.5, 5.0, 1234.5]])
CLEAN = "[[0.001,-2.5,1.0],[0.5,5.0,1234.5]]"

PRINTOUTS = {
    "json": json.dumps(MATRIX.tolist()),
    "indented json": json.dumps(MATRIX.tolist(), indent=2),
    "json with tabs": json.dumps(MATRIX.tolist(), indent="\t"),
    "pprint": pprint.pformat(MATRIX.tolist(), width=12),
    "tuples": repr(tuple(map(tuple, MATRIX.tolist()))),
    "numpy scalars": repr([list(row) for row in MATRIX]),
    "numpy str": str(MATRIX),
    "numpy repr": repr(MATRIX),
    "typed by hand": "[[1E-3, -2.50, +1], [.5, 5., 1.2345E+03]]",
}

MANGLINGS = {
    "nothing": lambda text: text,
    "crlf": lambda text: (text + "\n").replace("\n", "\r\n"),
    "cr": lambda text: (text + "\n").replace("\n", "\r"),
    "line separator": lambda text: text.replace("\n", "\u2028"),
    "bom": lambda text: "\ufeff" + text,
    "direction marks": lambda text: f"\u202a{text}\u202c\u200e",
    "no-break spaces": lambda text: text.replace("  ", " \u00a0").replace(", ", ",\u00a0"),
    "ideographic spaces": lambda text: text.replace(", ", ",\u3000"),
    "zero-width spaces": lambda text: text.replace(",", "\u200b,\u200b"),
    "typographic minus": lambda text: text.replace("-2", "\u22122"),
    "en dash": lambda text: text.replace("-2", "\u20132"),
}


def read(db, text):
    return db.execute("SELECT %s::tensor::text", [text]).fetchone()[0]


@pytest.mark.parametrize("mangle", MANGLINGS.values(), ids=MANGLINGS)
def test_a_printout_survives_editors_and_clipboards(module_db, mangle):
    got = {name: read(module_db, mangle(text)) for name, text in PRINTOUTS.items()}
    assert got == dict.fromkeys(PRINTOUTS, CLEAN)


def copy_csv(db, data, options=""):
    with db.transaction(force_rollback=True):
        db.execute("CREATE TABLE cells (id int, t tensor)")
        with db.cursor().copy(f"COPY cells FROM STDIN (FORMAT csv, HEADER{options})") as copy:
            copy.write(data)
        return [text for (text,) in db.execute("SELECT t::text FROM cells ORDER BY id")]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("separator", "line_end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r\n")])
def test_cells_that_pandas_writes(module_db, quoting, separator, line_end):
    wrapped = np.arange(-50, 50) / 4
    cells = [MATRIX, MATRIX.tolist(), wrapped, np.array([np.nan, np.inf]), np.array([True]), (7,)]
    file = io.BytesIO()
    pd.DataFrame({"t": cells}).to_csv(
        file, sep=separator, quoting=quoting, lineterminator=line_end, encoding="utf-8-sig"
    )
    long = json.dumps(wrapped.tolist(), separators=(",", ":"))
    got = copy_csv(module_db, file.getvalue(), f", DELIMITER '{separator}'")
    assert got == [CLEAN, CLEAN, long, "[NaN,Infinity]", "[true]", "[7]"]


def test_cells_that_a_spreadsheet_writes(module_db):
    sheet = (
        '\ufeffid,t\r\n1,"{1.00E-03,2}"\r\n2,TRUE\r\n3,1.5E+20\r\n4,"[1,\n2]"\r\n5, -2 \r\n6,\r\n'
    )
    assert copy_csv(module_db, sheet) == ["[0.001,2.0]", "true", "1.5e+20", "[1,2]", "-2", None]


def test_an_array_that_pandas_shortened_is_refused(module_db):
    with pytest.raises(psycopg.errors.InvalidTextRepresentation, match="shortened"):
        copy_csv(module_db, pd.DataFrame({"t": [np.arange(1536.0)]}).to_csv())


# With the cause and the position, in characters, that the error must give.
REFUSED = [
    ("(2.5)", "negative amount", 1),
    ("(1,234.50)", "negative amount", 1),
    ("[(2.5), (3.5)]", "negative amount", 2),
    ("[1,5; 2,5]", "semicolons", 5),
    ("[1,5 2,5]", "both commas and spaces", 6),
    ("[1 234.5, 2]", "both commas and spaces", 11),
    ("[1,000.5]", "separator inside", 4),
    ("[1\u00a0234.5]", "separator inside", 4),
    ("[1\u2008234.5]", "separator inside", 4),
    ("[1.\u200b5]", "invisible character", 5),
    ("[1\u200b.5]", "invisible character", 4),
    ("[12\ufeff34]", "invisible character", 5),
    ("1,234.5", "after the value", 2),
    ("2.5-", "after the value", 4),
    ("[1e\u22123]", "exponent has a typographic minus", 3),
    ("\ufeff[\u22121, \u20142]", "U+2014", 7),
    ("[\uff11]", "U+FF11", 2),
    ("[1, \u201cNaN\u201d]", "typographic quotation marks", 5),
    ('"[1, 2]"', "inside quotation marks", 2),
    ("[[1 2]\\n [3 4]]", "escape sequence", 7),
    ("[0.25, 0.5...", "shortened", 11),
    ("[1, \u2026, 9]", "shortened", 5),
    ("[1, 2", "closing bracket is missing", 6),
    ("[1, #N/A]", "missing value", 5),
    ("[1.0 --]", "missing value", 6),
    ("#DIV/0!", "spreadsheet's error", 1),
    ("[50%]", "percent or currency", 4),
    ("[$5]", "percent or currency", 2),
    ("[1] // one", "comment", 5),
    ("```json\n[1]\n```", "code fence", 1),
    (repr(list(MATRIX)), "several arrays", 2),
]


@pytest.mark.parametrize(("text", "cause", "position"), REFUSED)
def test_what_could_be_misread_is_refused_with_its_cause(module_db, text, cause, position):
    with pytest.raises(psycopg.errors.InvalidTextRepresentation) as refusal:
        read(module_db, text)
    assert cause in refusal.value.diag.message_primary
    assert refusal.value.diag.message_detail.startswith(f"At position {position},")


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("(2.5,)", "[2.5]"),
        ("(1,2)", "[1,2]"),
        ("(1, 234.5)", "[1.0,234.5]"),
        ("(0,100)", "[0,100]"),
        ("(1,2e3)", "[1.0,2000.0]"),
        ("(1,2345)", "[1,2345]"),
        ("[(1,234)]", "[[1,234]]"),
        ("[1,234.5]", "[1.0,234.5]"),
        ("[1.\u00a05.]", "[1.0,5.0]"),
    ],
)
def test_plain_lists_that_resemble_those_are_read(module_db, text, clean):
    assert read(module_db, text) == clean
