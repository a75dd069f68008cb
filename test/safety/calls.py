"""Calls of everything in the extension's catalog, with seeded choices of arguments."""

import itertools
import math
import random
import re
from dataclasses import dataclass

from compat.formats import KINDS
from harness import Connection
from oracle.dtypes import DTYPES


def literals(type_name: str, *texts: str | None) -> list[str]:
    return [f"NULL::{type_name}" if t is None else f"'{t}'::{type_name}" for t in texts]


def integers(bits: int) -> list[str | None]:
    return [None, *map(str, [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1, -2, -1, 0, 1, 2, 3, 16, 17])]


def arrays(*items: str) -> list[str | None]:
    """The first two items are ordinary."""
    a, b = items[:2]
    bodies = ["", "NULL", f"{a},NULL", f"{{{a},{b}}},{{{b},{a}}}", "{{{{{" + a + "}}}}}"]
    bodies += [",".join([a] * n) for n in (16, 17)]
    bodies += [*items, *(f"{x},{y}" for x in items for y in items[1:4])]
    return [None, f"[-5:-4]={{{a},{b}}}", *(f"{{{body}}}" for body in bodies)]


FLOATS = [None, "NaN", "Infinity", "-Infinity", "-0", "0", "-1", "0.5", "3e38", "-3e38", "1e-45"]
RANK_16 = "(" + "1," * 15 + "2):[1,0]"
TENSORS = [
    None,
    *(f"{d}:{body}" for d in DTYPES for body in ["1", "[1,0]", "[[1,0],[1,1]]"]),
    *(f"{d}{shape}:[]" for d in ["bool", "int8", "float32"] for shape in ["(0)", "(0,2)", "(2,0)"]),
    *(f"{d}{RANK_16}" for d in ["int64", "float16", "float64"]),
    *["float64(0,0):[]", "int16(2,0,3):[]", f"float32({'0,' * 15}0):[]", "uint8(0,70000):[]"],
    *[
        "NaN",
        "[NaN,1]",
        "[[NaN,Infinity],[-Infinity,-0.0]]",
        "float16:[65504,NaN]",
        "[[0,0],[0,0]]",
    ],
    *["[[1e308,-1e308],[5e-324,1e308]]", "float32:[3e38,3e38]", "int8:[-128,-1]", "-1", "0"],
    *[f"[{-(2**63)},{2**63 - 1}]", str(-(2**63)), f"[{2**64 - 1},1]", f"[{-(2**31)},{2**31 - 1}]"],
    *["[[[1.0,2],[3,4]],[[5,6],[7,8]]]", "[[1,2,3],[4,5,6]]", "[[1.0],[2.0]]", "[[2.0]]"],
]
TEXTS = [
    *[None, "", " ", "é", "%s%n", "x" * 300, "NaN", "-Infinity", "1e999", "0.5", "-1", "[]"],
    *[str(2**64), "{0,1}", "{NULL}", "{{0}}", "[[0]]", "[true,false]", "l1", "cosine", *DTYPES],
]
STATES = [
    f"(SELECT tensor_state_of_{kind}(t{', 2' * (kind == 'weighted')})"
    f" FROM unnest('{rows}'::tensor[]) t)"
    for rows in [
        "{1.0,2.0}",
        "{int8(0):[]}",
        f"{{{2**64 - 1},{2**64 - 1}}}",
        "{[NaN],[true]}",
        "{}",
    ]
    for kind in KINDS
]
NPY = "tensor_to_npy('[1,2]')"
SAFETENSORS = """'\\x3500000000000000'::bytea
    || '{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}1'::bytea"""
JSON = [None, "null", "{}", "[]", "[[]]", "[[1],[]]", '"NaN"', '"[1]"', "1e400", "[null]", "true"]

# For each type: some values that most functions take, and its edges.
_TEXTS: dict[str, tuple[list[str], list[str | None]]] = {
    "tensor": (["[[2.0,1.0],[1.0,2.0]]", "[0,1]", "1"], TENSORS),
    "boolean": (["t", "f"], [None]),
    "smallint": (["0", "1"], integers(16)),
    "integer": (["0", "1", "-1"], integers(32)),
    "bigint": (["0", "1"], [*integers(64), *integers(32)[1:3]]),
    "oid": (["0"], [None]),
    "real": (["1"], FLOATS),
    "double precision": (["0", "1"], [*FLOATS, "1.7e308", "-1.7e308", "5e-324", str(2**63)]),
    "numeric": (["1"], [*FLOATS, "1e400", "1e-400", str(2**64), str(-(2**63) - 1)]),
    "text": (["float32", "0", "{0}", "[0,1]", "l2"], TEXTS),
    "cstring": (["1"], TEXTS),
    "json": (["[1]"], JSON),
    "jsonb": (["[1]"], JSON),
    "boolean[]": (["{t,f}"], arrays("t", "f")),
    "smallint[]": (["{1}"], arrays("1", "0", "-32768")),
    "integer[]": (["{0}", "{2}", "{2,2}"], arrays("1", "0", "-1", str(2**31 - 1), str(-(2**31)))),
    "bigint[]": (["{0}", "{1}"], arrays("1", "0", "-1", str(2**63 - 1), str(-(2**63)))),
    "real[]": (["{1}"], arrays("1", "NaN", "3e38")),
    "double precision[]": (["{1}"], arrays("1", "NaN", "-Infinity", "1e308")),
    "numeric[]": (["{1}"], arrays("1", "NaN", "-Infinity", "1e400")),
    "cstring[]": (["{float32,2}"], arrays("1", "int8", "-1", '""', str(2**31))),
    "tensor[]": (["{[1],[2]}"], arrays("[1]", "1.0", "int8(0):[]", f'"bool{RANK_16}"')),
}
VALUES = {name: (literals(name, *a), literals(name, *b)) for name, (a, b) in _TEXTS.items()} | {
    "tensor_state": (STATES[:9], STATES[9:]),
    "bytea": (
        [NPY, f"({SAFETENSORS})", "'\\x0000000000000000'::bytea"],
        literals("bytea", None, "", "\\x02", "\\x" + "ff" * 16, "\\x934e554d5059"),
    ),
}
VALUES["cstring"][0].append(f"tensor_state_out({STATES[0]})")
NEIGHBOR_STATE = "tensor_neighbor_state_add(NULL, '[1,0]', 1, '[0,1]', 1)"
VALUES["tensor_neighbor_state"] = (
    [NEIGHBOR_STATE],
    [
        "NULL::tensor_neighbor_state",
        "tensor_neighbor_state_add(NULL, '[NaN]', -1, '[[0],[1]]', 9, 'cosine')",
        "tensor_neighbor_state_add(NULL, '[1]', 1, 'int8(0,1):[]', 2147483647)",
    ],
)
VALUES["tensor_neighbors"] = (
    literals("tensor_neighbors", "([1],[0.5])"),
    ["NULL::tensor_neighbors"]
    + [f"ROW({t}, {t})::tensor_neighbors" for t in VALUES["tensor"][1]]
    + literals("tensor_neighbors", "(,[1])", "([1],)", "([1],[[1]])"),
)
COVARIANCE_STATE = (
    "tensor_covariance_state_add(tensor_covariance_state_add(NULL, '[1,0]'), '[0,1]')"
)
VALUES["tensor_covariance_state"] = (
    [COVARIANCE_STATE],
    [
        f"tensor_covariance_state_add(NULL, {row})"
        for row in literals("tensor", None, "[]", "[NaN,1]", "[1e308,5e-324]")
    ],
)
SCATTER_STATE = "tensor_scatter_state_add(NULL, 1, 1, '{2}')"
VALUES["tensor_scatter_state"] = (
    [SCATTER_STATE],
    ["NULL::tensor_scatter_state", "tensor_scatter_state_add(NULL, '{}'::int8[], 'NaN', '{}')"],
)
VALUES["bit varying"] = (["B'101'"], literals("varbit", None, "", "1" * 8, "0" * 4097))
VALUES['"any"'] = (
    [*VALUES["tensor"][0], "'int8'::text", "'{1,0}'::int[]"],
    [v for pair in VALUES.values() for v in pair[0] + pair[1][:3]],
)
VALUES["text[]"] = (literals("text[]", "{a,b}"), literals("text[]", *arrays("a", '""', "é")))
VALUES["anyarray"] = (VALUES["numeric[]"][0] + VALUES["boolean[]"][0], VALUES["numeric[]"][1])
_POINTS = "(VALUES ('[0,1]'::tensor, 1), ('[2,0]', 2), ('[1,1]', 3)) p(x, y)"
MODELS = {
    kind: f"(SELECT fit_{kind}({arguments}) FROM {_POINTS})"
    for kind, arguments in [
        *[("ridge", "x, y"), ("logistic", "x, y"), ("pca", "x, 2"), ("kmeans", "x, 2")],
        ("encoder", "ROW(x, y, y::text)"),
    ]
}
VALUES["tensor_model"] = (list(MODELS.values()), ["NULL::tensor_model"])
FIT_STATE = "tensor_fit_ridge_add(tensor_fit_ridge_add(NULL, '[1,0]', 1), '[0,1]', 2)"
VALUES["tensor_fit_state"] = (
    [FIT_STATE],
    [f"tensor_fit_pca_add(NULL, {row}, 1)" for row in literals("tensor", None, "[1e308,5e-324]")],
)
VALUES["record"] = (
    ["ROW('[0,1]'::tensor, 1, 'a'::text)"],
    [f"ROW({t}, 1, NULL::text)" for t in VALUES["tensor"][1]]
    + [f"ROW(ARRAY[1, NULL], {n}, 'é'::text)" for n in VALUES["numeric"][1]],
)
VALUES["anyelement"] = VALUES["numeric"]
VALUES["anycompatible"] = VALUES["numeric"]
VALUES["anycompatiblearray"] = VALUES["bigint[]"]
COMPARANDS = ["tensor", "numeric[]", "double precision[]"]
EQUATIONS = ["...,...", "ij,jk", "ii,...j->..."]
PROGRAMS = ["$1 + $2", "astype($1, $2)", "fill_like($1, $2)", "transpose($1, $2)", "matmul($1, $2)"]

_BITS = "'uint8:[1,0]'::tensor"
_NO_OPTIONS = "'{}'::jsonb"
_SEARCH = ["'[1,0]'::tensor", "1::bigint", "'[0,1]'::tensor", "1", "'l2'::text"]
# Arguments that work, for those that refuse the ordinary ones. A call may take only the first few.
WORKING = {
    "<~>": [_BITS, _BITS],
    "bincount": ["'[1,0]'::tensor", "3"],
    "conv2d": ["'[[[1,2],[3,4]]]'::tensor", "'[[[[0.5,1]]]]'::tensor", "1", "1"],
    "convolve": [_BITS, _BITS, "'same'::text", "0"],
    "fit_encoder": [VALUES["record"][0][0], _NO_OPTIONS],
    "fit_kmeans": [_BITS, "1", _NO_OPTIONS],
    "fit_logistic": [_BITS, "random()::numeric", _NO_OPTIONS],
    "fit_pca": [_BITS, "1", _NO_OPTIONS],
    "fit_ridge": [_BITS, "1::float8", _NO_OPTIONS],
    "hamming_distance": [_BITS, _BITS],
    "maxsim": [_BITS, _BITS, "'hamming'::text"],
    "model_parameter": [MODELS["ridge"], "'bias'::text"],
    "nearest_neighbors": _SEARCH,
    "pad_with": [_BITS, "0", "1", "3", "'reflect'::text"],
    "resize": [_BITS, "'{3}'::int[]", "'linear'::text"],
    "tensor_comparands": ["'{[0.1],[1e39],NULL}'::tensor[]", "'float32'::text"],
    "tensor_fit_pca_add": ["NULL::tensor_fit_state", _BITS, "1", _NO_OPTIONS],
    "tensor_fit_ridge_add": [FIT_STATE, _BITS, "1::float8", _NO_OPTIONS],
    "tensor_fit_state_in": [f"tensor_fit_state_out({FIT_STATE})"],
    "tensor_log_loss_add": ["'{0,0,0}'::float8[]", "true", "0.5::float8"],
    "tensor_model_in": [f"tensor_model_out({MODELS['pca']})"],
    "tensor_neighbor_state_add": ["NULL::tensor_neighbor_state", *_SEARCH],
    "tensor_neighbor_state_in": [f"tensor_neighbor_state_out({NEIGHBOR_STATE})"],
    "tensor_covariance_state_in": [f"tensor_covariance_state_out({COVARIANCE_STATE})"],
    "tensor_scatter_state_in": [f"tensor_scatter_state_out({SCATTER_STATE})"],
    "tensor_to_bit": ["'[true]'::tensor"],
    "unpackbits": [_BITS, "3"],
}


@dataclass(frozen=True)
class Routine:
    """`form` is a query with a {} for each argument."""

    form: str
    types: tuple[str, ...]

    def __str__(self) -> str:
        return self.form.format(*self.types)

    @property
    def can_answer(self) -> bool:
        """One index has rank 0, and so never the rank of a tensor that has an axis.

        A window's first row is a single class.
        """
        if "fit_logistic" in self.form and "OVER" in self.form:
            return False
        return str(self) != "SELECT take_along_axis(tensor, bigint, integer)"

    def ordinary_arguments(self) -> list[tuple[str, ...]]:
        return self.near_working() or list(
            itertools.product(*(VALUES[name][0] for name in self.types))
        )

    def near_working(self) -> list[tuple[str, ...]]:
        """The routine's arguments in WORKING, and then those with one of them changed."""
        working = WORKING.get(re.findall(r"SELECT (?:{} )?([^( ]*)", self.form)[0])
        if working is None:
            return []
        rows = 2 if "VALUES" in self.form else 1
        first = working[: len(self.types) // rows]
        changed = [
            (*first[:i], other, *first[i + 1 :]) * rows
            for i in range(len(first))
            for other in itertools.chain(*VALUES[self.types[i]])
        ]
        random.Random(str(self)).shuffle(changed)
        return [tuple(first) * rows, *changed]

    def edge_arguments(self, count: int) -> list[tuple[str, ...]]:
        """Every combination, or `count` in which some arguments are ordinary so as to get far."""
        choices = [VALUES[name] for name in self.types]
        if math.prod(len(a) + len(b) for a, b in choices) <= count:
            return list(itertools.product(*(a + b for a, b in choices)))
        chance = random.Random(str(self))
        odds = min(0.8, 1.6 / len(choices))
        return [
            tuple(chance.choice(pair[chance.random() < odds]) for pair in choices)
            for _ in range(count)
        ]


_MEMBERS = """
    JOIN pg_depend ON objid = o.oid AND deptype = 'e'
        AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'tensor')
"""
_FUNCTIONS = f"""
    SELECT quote_ident(proname), prokind, provariadic <> 0, proargtypes::regtype[]::text[]
    FROM pg_proc o {_MEMBERS} WHERE 'internal'::regtype <> ALL (proargtypes)
"""
_OPERATORS = f"""
    SELECT oprname, array_remove(ARRAY[oprleft, oprright], 0::oid)::regtype[]::text[]
    FROM pg_operator o {_MEMBERS}
"""


def routines(db: Connection) -> list[Routine]:
    """Functions that take `internal` cannot be called, and are reached through their aggregates."""
    found = [
        Routine("SELECT ({})[{}]", ("tensor", "bigint")),
        Routine("SELECT ({})[{}:{}]", ("tensor", "bigint", "bigint")),
        Routine("SELECT ({})[:][{}]", ("tensor", "bigint")),
    ]
    for name, types in db.execute(_OPERATORS):
        found.append(Routine(f"SELECT {'{}' * (len(types) - 1)} {name} {{}}", tuple(types)))
    for name, kind, variadic, types in db.execute(_FUNCTIONS):
        slots = ["{}"] * len(types)
        if name == "tensor_fused":
            found += [
                Routine(f"SELECT {name}('{p}', {{}}, {{}})", ('"any"',) * 2) for p in PROGRAMS
            ]
        elif name == "einsum":
            found += [
                Routine(f"SELECT {name}('{e}', {{}}, {{}})", ("tensor",) * 2) for e in EQUATIONS
            ]
            found.append(
                Routine(f"SELECT {name}(replace({{}}, 'l2', 'i'), {{}})", ("text", '"any"'))
            )
        elif name.startswith("tensor_array_"):
            continue  # Its operator reaches it.
        elif name == "tensor_comparand":
            found += [Routine(f"SELECT {name}({{}}, {{}})", (t, "text")) for t in COMPARANDS]
        elif name == "tensor_features":
            found.append(Routine(f"SELECT {name}({{}}, {{}})", ('"any"',) * 2))
        elif kind == "a":
            row = f"({', '.join(slots)})"
            columns = ", ".join(f"column{i + 1}" for i in range(len(types)))
            for over in ["", "OVER (ROWS 1 PRECEDING)"]:
                form = f"SELECT {name}({columns}) {over} FROM (VALUES {row}, {row}) v"
                found.append(Routine(form, tuple(types) * 2))
        else:
            slots[-1:] = ["VARIADIC {}"] if variadic else slots[-1:]
            found.append(Routine(f"SELECT {name}({', '.join(slots)})", tuple(types)))
    return sorted(found, key=str)


def outcomes(db: Connection, queries: list[str]) -> list[str]:
    """For each query "value", "null", or its SQLSTATE and message. Results are read as text."""
    db.execute("""
        CREATE OR REPLACE FUNCTION pg_temp.outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
        DECLARE printed text;
        BEGIN
            EXECUTE format('SELECT max(r::text) FROM (%s OFFSET 0) q(r)', query) INTO printed;
            RETURN CASE WHEN printed IS NULL THEN 'null' ELSE 'value' END;
        EXCEPTION WHEN OTHERS THEN
            RETURN SQLSTATE || ' ' || SQLERRM;
        END $$
    """)
    rows = db.execute("SELECT pg_temp.outcome(q) FROM unnest(%s::text[]) q", [queries])
    return [outcome for (outcome,) in rows]
