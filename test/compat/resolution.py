"""Every way to write a call of the documented functions and operators, and what each one finds."""

import itertools
import re
from collections.abc import Iterator, Sequence

from compat.catalog import EXTENSIONS, LISTING
from harness import Connection

_MEMBERS = """
    JOIN pg_depend ON (classid, objid, deptype) = (o.tableoid, o.oid, 'e')
    JOIN pg_extension e ON e.oid = refobjid AND extname = ANY (%s)
"""
_FUNCTIONS = f"""
    SELECT quote_ident(proname), proargtypes::regtype[]::text[],
        CASE WHEN prokind <> 'a' THEN proargnames[:pronargs] END,
        pronargdefaults, nullif(provariadic, 0)::regtype::text
    FROM pg_proc o {_MEMBERS} WHERE 'internal'::regtype <> ALL (proargtypes)
"""
_OPERATORS = f"""
    SELECT oprname, array_remove(ARRAY[oprleft, oprright], 0::oid)::regtype[]::text[]
    FROM pg_operator o {_MEMBERS}
"""

# A view stores its query as parsed, and runs nothing. The first call in it is pg_typeof.
_RESOLVE = r"""
    CREATE OR REPLACE FUNCTION pg_temp.resolve(call text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        node text[];
    BEGIN
        EXECUTE format('CREATE TEMPORARY VIEW parsed AS SELECT pg_typeof(%s)', call);
        SELECT parts INTO STRICT node
        FROM pg_rewrite, regexp_matches(ev_action, ':(funcid|aggfnoid|opno) (\d+)', 'g') m (parts)
        WHERE ev_class = 'parsed'::text::regclass OFFSET 1 LIMIT 1;
        -- This undoes the view, and frees its locks.
        RAISE assert_failure;
    EXCEPTION
        WHEN assert_failure THEN
            RETURN CASE node[1] WHEN 'opno' THEN node[2]::regoperator::text
                ELSE node[2]::regprocedure::text END;
        WHEN undefined_function OR ambiguous_function OR datatype_mismatch THEN
            RETURN NULL;
    END $$
"""


def _arguments(types: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each mixture of typed and untyped arguments."""
    typed = ("NULL::tensor" if type == '"any"' else f"NULL::{type}" for type in types)
    return itertools.product(*((argument, "NULL") for argument in typed))


def calls(db: Connection) -> list[str]:
    """With and without the arguments that have defaults, by position and, if allowed, by name."""
    found = set()
    documented = set(re.findall(r"^(?:function|aggregate) (\w+)\(", LISTING.read_text(), re.M))
    for name, types, names, defaults, variadic in db.execute(_FUNCTIONS, [list(EXTENSIONS)]):
        if name.strip('"') not in documented:
            continue
        if variadic:
            types[-1] = variadic
        for count in range(len(types) - defaults, len(types) + 1):
            for arguments in _arguments(types[:count]):
                found.add(f"{name}({', '.join(arguments)})")
                if names and not variadic:
                    named = map('"{}" => {}'.format, names, arguments)
                    found.add(f"{name}({', '.join(named)})")
    for symbol, types in db.execute(_OPERATORS, [list(EXTENSIONS)]):
        found.update(" ".join([*left, symbol, right]) for *left, right in _arguments(types))
    return sorted(found)


def resolve(db: Connection, calls: list[str]) -> dict[str, str]:
    """The function or operator that each call finds, leaving out the calls that find none."""
    db.execute(_RESOLVE)
    rows = db.execute("SELECT call, pg_temp.resolve(call) FROM unnest(%s::text[]) call", [calls])
    return {call: target for call, target in rows if target}


def changed(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """The calls that no longer find what they did, or that function with more arguments."""
    return [
        call
        for call, target in before.items()
        if not after.get(call, "").startswith((target, f"{target[:-1]},"))
    ]
