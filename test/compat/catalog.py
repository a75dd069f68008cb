"""The extensions' objects as lines of text. As a program, this adds to catalog.txt."""

import sys
from pathlib import Path

from harness import Connection, Server

LISTING = Path(__file__).with_name("catalog.txt")
EXTENSIONS = ("tensor", "tensor_pgvector")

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
    SELECT name, '' FROM member
    WHERE classid <> ALL ('{pg_proc,pg_operator,pg_cast,pg_type}'::regclass[])
    UNION ALL
    SELECT format('setting %%s %%s%%s context=%%s', name, vartype, enumvals, context), ''
    FROM pg_settings WHERE split_part(name, '.', 1) = ANY (%(extensions)s)
"""


def whole(db: Connection, extensions: tuple[str, ...] = EXTENSIONS) -> list[tuple[str, str]]:
    # The settings appear once the library is loaded.
    db.execute("LOAD 'tensor'")
    return sorted(db.execute(_QUERY, {"extensions": list(extensions)}))


def public(db: Connection) -> list[str]:
    """With tensor_onnx, which not every release or build has."""
    with db.transaction(force_rollback=True):
        db.execute("CREATE EXTENSION tensor_onnx; LOAD 'tensor_onnx'")
        return [line for line, _ in whole(db, (*EXTENSIONS, "tensor_onnx"))]


def lost(db: Connection) -> list[str]:
    """The released lines that are gone or have changed, which breaks users' SQL."""
    return sorted(set(LISTING.read_text().splitlines()) - set(public(db)))


def install(db: Connection) -> None:
    db.execute("CREATE EXTENSION tensor_pgvector CASCADE")


if __name__ == "__main__":
    with Server() as server, server.database(extension=False) as connection:
        install(connection)
        if lines := lost(connection):
            sys.exit("\n".join(["released, but now gone or changed:", *lines]))
        LISTING.write_text("".join(f"{line}\n" for line in public(connection)))
