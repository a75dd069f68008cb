"""Installing the extension changes no call of a built-in function, aggregate or operator."""

from itertools import product

from psycopg import pq

# 0 is a parameter without a type, which resolves as an untyped literal or NULL does.
NUMBERS = ["int2", "int4", "int8", "numeric", "float4", "float8"]
OTHERS = ["text", "bool", "interval", "timestamptz", "jsonb", "bytea", "point", "record"]

OURS = """
    SELECT objid FROM pg_depend JOIN pg_extension ON refobjid = pg_extension.oid
    WHERE extname = 'tensor' AND deptype = 'e'
"""
SHARED_FUNCTIONS = f"""
    SELECT DISTINCT quote_ident(proname), pronargs - generate_series(0, pronargdefaults)
    FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
        AND proname IN (SELECT proname FROM pg_proc WHERE oid IN ({OURS}))
"""
SHARED_OPERATORS = f"""
    SELECT DISTINCT oprname::text, oprkind = 'b'
    FROM pg_operator WHERE oprnamespace = 'pg_catalog'::regnamespace
        AND oprname IN (SELECT oprname FROM pg_operator WHERE oid IN ({OURS}))
"""


def shared_calls(db):
    """Each shared name, applied to parameters, and their number."""
    for name, count in db.execute(SHARED_FUNCTIONS).fetchall():
        yield f"{name}({', '.join(f'${i + 1}' for i in range(count))})", count
    for name, infix in db.execute(SHARED_OPERATORS).fetchall():
        yield (f"$1 {name} $2", 2) if infix else (f"{name} $1", 1)


def signatures(db, count):
    types = db.adapters.types
    numbers = [0, *(types[name].oid for name in NUMBERS)]
    others = [*(types[name].oid for name in OTHERS), types["int4"].array_oid]
    if count > 3:
        return product([0, types["int4"].oid], repeat=count)
    beside_untyped = [pair for oid in others for pair in ((oid, 0), (0, oid))] if count == 2 else []
    return [*product(numbers, repeat=count), *beside_untyped]


def resolve(db, call, types):
    """The types of the parameters and of the result, or None if the call does not resolve."""
    prepared = db.pgconn.prepare(b"", f"SELECT {call}".encode(), types)
    if prepared.status != pq.ExecStatus.COMMAND_OK:
        return None
    described = db.pgconn.describe_prepared(b"")
    return [described.param_type(i) for i in range(described.nparams)], described.ftype(0)


def test_calls_resolve_as_they_did_before_create_extension(server, db):
    calls = [(call, types) for call, n in shared_calls(db) for types in signatures(db, n)]
    with server.database(extension=False) as plain:
        before = {call: resolve(plain, *call) for call in calls}
    assert {"abs($1)", "round($1, $2)", "power($1, $2)", "$1 ^ $2", "- $1", "$1 = $2"} <= {
        call for (call, _), resolved in before.items() if resolved
    }

    # An untyped call that had no meaning may gain one, as a call of ours.
    changed = {
        call: (old, new)
        for call, old in before.items()
        if (old or 0 not in call[1]) and (new := resolve(db, *call)) != old
    }
    # `$1 *< $2` gave both parameters the type record, for which no value can be sent.
    records = [db.adapters.types["record"].oid] * 2
    assert not {
        call: (old, new)
        for call, (old, new) in changed.items()
        if not (call[1] == (0, 0) and old[0] == records)
    }
