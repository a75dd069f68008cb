"""The README and docs/ agree with the extension, and with each other."""

import re

import pytest

from compat.formats import KINDS
from docs import pages
from harness import ROOT

WITH_EXAMPLES = [page for page in pages.PAGES if pages.examples(page)]
REFERENCE = [*ROOT.glob("docs/reference/*.md"), ROOT / "docs/from-pgvector.md"]

# Those that users call by name: not the ones behind a type, an operator, a cast or an aggregate,
# unless their name is their own rather than tensor_something.
PUBLIC_FUNCTIONS = """
    WITH member AS (
        SELECT objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
        WHERE deptype = 'e' AND extname LIKE 'tensor%')
    SELECT proname::text FROM pg_proc p JOIN member ON objid = oid
    WHERE proname NOT LIKE 'tensor\\_%' OR prorettype <> 'internal'::regtype
        AND 'internal'::regtype <> ALL (proargtypes) AND NOT EXISTS (
        SELECT FROM pg_depend
        WHERE (refclassid, refobjid) = (p.tableoid, p.oid) AND objid <> p.oid)
    UNION SELECT oprname FROM pg_operator JOIN member ON objid = oid
"""


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=pages.name)
def test_examples_print_what_the_page_shows(server, page):
    examples = pages.examples(page)
    with server.database(extension=examples[0][0] != "CREATE EXTENSION tensor;") as db:
        wrong = pages.misprinted(db, examples)
    assert not wrong, "\n".join(wrong.values())


def test_examples_are_found_in_the_readme_and_on_every_page_of_the_reference():
    assert {ROOT / "README.md", *REFERENCE} - {*WITH_EXAMPLES} == {
        ROOT / "docs/reference/README.md"
    }


def test_every_public_function_and_operator_has_a_row_in_the_reference(db):
    db.execute("CREATE EXTENSION tensor_pgvector CASCADE; CREATE EXTENSION tensor_onnx")
    rows = [row for page in REFERENCE for row in pages.table_rows(page) if "example" in row]
    calls = " ".join(row.get("function", "") for row in rows)
    documented = {*re.findall(r'`"?(\w+)"?\(', calls), *re.findall(r"`a (\S+) b`", calls)}
    documented |= {name.replace("KIND", kind) for name in documented for kind in KINDS}

    public = {name for (name,) in db.execute(PUBLIC_FUNCTIONS)}
    assert {"tensor_zeros", "l2_distance", "avg", "<=>"} <= public
    assert public - documented == set()


def test_every_setting_is_listed_with_its_default(db):
    db.execute("LOAD 'tensor'")
    settings = (
        "SELECT name, current_setting(name), context FROM pg_settings WHERE name ^@ 'tensor.'"
    )
    who = {"user": "anyone", "superuser": "superusers"}
    rows = pages.table_rows(ROOT / "docs/reference/settings.md")
    assert {(row["setting"], row["default"], row["who"]) for row in rows if "setting" in row} == {
        (f"`{name}`", f"`{default}`", who[context])
        for name, default, context in db.execute(settings)
    }


@pytest.mark.parametrize("page", pages.PAGES, ids=pages.name)
def test_relative_links_lead_to_files_and_headings(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in pages.anchors(target))

    assert [link for link in pages.links(page) if not resolves(link)] == []


def test_every_page_is_linked_from_an_index():
    indexes = [ROOT / "README.md", ROOT / "docs/reference/README.md"]
    linked = {(index.parent / link).resolve() for index in indexes for link in pages.links(index)}
    assert set(pages.PAGES) - linked == {ROOT / "README.md"}
