"""Reading the manual's Markdown. docs/development.md describes how examples are written."""

import re
from collections.abc import Iterator
from pathlib import Path

import psycopg

from harness import ROOT, Connection

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    ROOT / "examples/README.md",
]
OUTPUT = "--> "
_BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def name(page: Path) -> str:
    return str(page.relative_to(ROOT))


def prose(page: Path) -> str:
    return _BLOCK.sub("", page.read_text())


def statements(page: Path) -> Iterator[tuple[str, list[str]]]:
    """Each statement of the sql blocks, and the lines that it should print."""
    pattern = re.compile(rf"(.*?;)(?: +--[^\n]*)?\n((?:{OUTPUT}[^\n]*\n)*)", re.DOTALL)
    for language, block in _BLOCK.findall(page.read_text()):
        if language == "sql":
            assert not pattern.sub("", block).strip(), f"no final semicolon in:\n{block}"
            for statement, output in pattern.findall(block):
                yield statement, [line.removeprefix(OUTPUT) for line in output.splitlines()]


def table_rows(page: Path) -> Iterator[dict[str, str]]:
    """Each row of each table, by the headings of its columns."""
    for table in re.findall(r"(?:^\|.*\n)+", prose(page), re.MULTILINE):
        headings, _, *rows = (
            [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        for row in rows:
            assert len(row) == len(headings), row
            yield dict(zip(headings, row, strict=True))


def examples(page: Path) -> list[tuple[str, list[str]]]:
    """The blocks' statements, and then one for each example in a table."""
    return [
        *statements(page),
        *(
            (f"SELECT ({row['example'].strip('`')})::text", [row["result"].strip("`")])
            for row in table_rows(page)
            if {"example", "result"} <= row.keys()
        ),
    ]


def printed(db: Connection, statement: str) -> list[str]:
    """As psql -At prints it."""
    try:
        result = db.execute(statement, prepare=False).pgresult
    except psycopg.DatabaseError as error:
        return [f"ERROR {error.sqlstate}"]
    assert result is not None
    rows = [
        b"|".join(result.get_value(row, column) or b"" for column in range(result.nfields))
        for row in range(result.ntuples)
    ]
    return [line for row in rows for line in row.decode().split("\n")]


def misprinted(db: Connection, shown: list[tuple[str, list[str]]]) -> dict[str, str]:
    """Runs the examples. Gives a report on each statement that prints something else."""
    return {
        statement: f"{statement}\n  shown: {lines}\n  got:   {got}"
        for statement, lines in shown
        if (got := printed(db, statement)) != lines
    }


def links(page: Path) -> list[str]:
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
