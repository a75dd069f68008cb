"""The extensions' objects as lines of text. As a program, this adds to catalog.txt."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness import ROOT, Connection, Server

LISTING = Path(__file__).with_name("catalog.txt")
EXTENSIONS = ("tensor", "tensor_pgvector", "tensor_onnx")

# Each row is what users may rely on, and then what a release may change.
_QUERY = """
    WITH member AS (
        SELECT classid, objid, pg_describe_object(classid, objid, 0) AS name
        FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
        WHERE deptype = 'e' AND extname = ANY (%(extensions)s))
    SELECT format('%%s %%s(%%s) -> %%s%%s%%s parallel=%%s',
            CASE prokind WHEN 'a' THEN 'aggregate' ELSE 'function' END, proname,
            pg_get_function_arguments(oid), pg_get_function_result(oid),
            CASE provolatile WHEN 'i' THEN '' WHEN 's' THEN ' stable' ELSE ' volatile' END,
            CASE WHEN proisstrict THEN ' strict' END, proparallel),
        concat_ws(' ', CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END, proacl,
            obj_description(oid, 'pg_proc'),
            (SELECT to_jsonb(a) - '{aggtranstype,aggmtranstype,aggsortop}'::text[]
                || jsonb_build_array(aggtranstype::regtype, aggsortop::regoperator)
            FROM pg_aggregate a WHERE aggfnoid = p.oid))
    FROM pg_proc p JOIN member ON (classid, objid) = (tableoid, oid)
    UNION ALL
    SELECT format('operator %%s -> %%s', oid::regoperator, oprresult::regtype),
        concat_ws(' ', oprcode::oid::regprocedure, oprcom::regoperator, oprnegate::regoperator,
            oprrest, oprjoin, oprcanhash, oprcanmerge, obj_description(oid, 'pg_operator'))
    FROM pg_operator JOIN member ON (classid, objid) = (tableoid, oid)
    UNION ALL
    SELECT format('%%s context=%%s', name, castcontext), castfunc::regprocedure::text
    FROM pg_cast JOIN member ON (classid, objid) = (tableoid, oid)
    UNION ALL
    SELECT format('%%s category=%%s align=%%s', name, typcategory, typalign),
        concat_ws(' ', typstorage, typinput, typoutput, typreceive, typsend, typmodin, typmodout,
            typanalyze, typsubscript, obj_description(oid, 'pg_type'))
    FROM pg_type JOIN member ON (classid, objid) = (tableoid, oid)
    UNION ALL
    SELECT pg_describe_object(a.tableoid, a.oid, 0), ''
    FROM (SELECT tableoid, oid, amopfamily AS family FROM pg_amop
        UNION ALL SELECT tableoid, oid, amprocfamily FROM pg_amproc) a
    JOIN member ON (classid, objid) = ('pg_opfamily'::regclass, family)
    UNION ALL
    SELECT name, concat_ws(' ', coalesce(relacl, acldefault('r', relowner)), relrowsecurity,
        reloptions, pg_get_viewdef(c.oid), obj_description(c.oid, 'pg_class'),
        ARRAY(SELECT concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull,
                attstorage, attcollation::regcollation, attgenerated, pg_get_expr(adbin, adrelid))
            FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
        ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint
            WHERE conrelid = c.oid ORDER BY 1))
    FROM pg_class c JOIN member ON (classid, objid) = (tableoid, oid)
    UNION ALL
    SELECT name, concat_ws(' ', opcintype::regtype, opckeytype::regtype, opcdefault)
    FROM pg_opclass JOIN member ON (classid, objid) = (tableoid, oid)
    UNION ALL
    SELECT name, '' FROM member
    WHERE classid <> ALL ('{pg_proc,pg_operator,pg_cast,pg_type,pg_class,pg_opclass}'::regclass[])
    UNION ALL
    SELECT format('setting %%s %%s%%s context=%%s', name, vartype, enumvals, context), ''
    FROM pg_settings WHERE split_part(name, '.', 1) = ANY (%(extensions)s)
"""


def whole(db: Connection, extensions: Sequence[str] = EXTENSIONS) -> list[tuple[str, str]]:
    # The settings appear once the library is loaded.
    for library in {"tensor", "tensor_onnx"}.intersection(extensions):
        db.execute(f"LOAD '{library}'")
    return sorted(db.execute(_QUERY, {"extensions": list(extensions)}))


def is_manual(path: str) -> bool:
    """Whether a file of the repository is a page for users."""
    for_developers = ("docs/architecture.md", "docs/development.md")
    return bool(re.fullmatch(r"(README|docs/.*)\.md", path)) and path not in for_developers


def documented(lines: Iterable[str], manual: Iterable[str]) -> set[str]:
    """Leaves out the internals: the functions named tensor_something that no page names."""
    words = {word for page in manual for word in re.findall(r"\w+", page)}

    def is_internal(line: str) -> bool:
        # The manual gives the functions of a state by patterns, such as tensor_state_add_KIND.
        named = re.match(r"function (tensor_(?!state_)\w+)\(", line)
        return bool(named and named[1] not in words or re.search(r"[( ]internal\b", line))

    return {line for line in lines if not is_internal(line)}


def serves(current: str, released: str) -> bool:
    """A function may gain arguments that have defaults, and a cast may apply in assignments too."""
    start, arrow, end = released.partition(") -> ")
    if arrow:
        more = r"(, \w+ [^,]+ DEFAULT [^,]+)*"
        return bool(re.fullmatch(re.escape(start) + more + re.escape(arrow + end), current))
    return current in (released, re.sub(r"^(cast .* context=)e$", r"\1a", released))


def lost(released: Iterable[str], current: Iterable[str]) -> list[str]:
    """The released lines that are gone or have changed, which breaks users' SQL."""
    lines = set(current)
    return sorted(old for old in set(released) - lines if not any(serves(n, old) for n in lines))


def listing(db: Connection) -> list[str]:
    return [line for line, _ in whole(db)]


def install(db: Connection) -> None:
    db.execute("CREATE EXTENSION tensor_pgvector CASCADE; CREATE EXTENSION tensor_onnx")


def record(db: Connection) -> None:
    released, current = LISTING.read_text().splitlines(), listing(db)
    if lines := lost(released, current):
        sys.exit("\n".join(["released, but now gone or changed:", *lines]))
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    manual = [page.read_text() for page in pages if is_manual(str(page.relative_to(ROOT)))]
    LISTING.write_text("".join(f"{x}\n" for x in sorted({*released, *documented(current, manual)})))


if __name__ == "__main__":
    with Server() as server, server.database(extension=False) as connection:
        install(connection)
        record(connection)
