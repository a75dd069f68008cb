"""Casts in each mode, and conversion to and from SQL's own arrays and numbers."""

from functools import partial

import numpy as np
import pytest

from oracle import generate
from oracle.dtypes import BFLOAT16, BOOL, DTYPES, FLOAT16, FLOAT32, FLOAT64, INTEGERS, widen
from oracle.generate import boundaries, mixed, small
from oracle.model import assign, astype
from oracle.runner import case, sifted

each_target = pytest.mark.parametrize("target", DTYPES, ids=str)

SQL_TYPES = {
    "bool": BOOL,
    "int2": INTEGERS[1],
    "int4": INTEGERS[2],
    "int8": INTEGERS[3],
    "float4": FLOAT32,
    "float8": FLOAT64,
}


def conversions(rng, model):
    for source in DTYPES:
        values = np.concatenate([boundaries(source), mixed(rng, source, 300)])
        yield from sifted(model, rng, values, refusals=4)
        for shape in ((), (0, 2), (2, 3), *rng.choice(generate.LENGTHS, 4)):
            yield case(model, small(rng, BOOL, shape).astype(source))


@each_target
def test_a_cast_truncates_rounds_or_refuses(oracle, rng, target):
    cases = list(conversions(rng, partial(astype, dtype=target)))
    oracle.check(f"astype({{}}, '{target}')", cases)
    oracle.check(f"CAST({{}} AS tensor({target}))", cases)


@each_target
def test_a_saturating_cast_clamps(oracle, rng, target):
    cases = conversions(rng, partial(astype, dtype=target, saturate=True))
    oracle.check(f"astype({{}}, '{target}', saturate => true)", cases)


@each_target
def test_assignment_loses_only_float_precision(oracle, rng, target):
    oracle.connection.execute(f"""
        CREATE FUNCTION pg_temp.assign_{target}(source tensor) RETURNS tensor
        LANGUAGE plpgsql AS 'DECLARE t tensor({target}) := source; BEGIN RETURN t; END'
    """)
    cases = conversions(rng, partial(assign, dtype=target))
    oracle.check(f"pg_temp.assign_{target}({{}})", cases)


@each_target
def test_the_first_value_past_each_end_is_refused(oracle, target):
    """The neighbours of the last value that fits, which a random choice would seldom try."""
    model = partial(astype, dtype=target)
    cases = []
    for source in DTYPES:
        values = boundaries(source)
        values = values[np.argsort(widen(values))]
        refused = getattr(case(model, values).answer, "where", np.zeros(values.size, bool))
        for change in np.flatnonzero(refused[1:] != refused[:-1]):
            cases += [case(model, np.full(33, values[i])) for i in (change, change + 1)]
        cases.append(case(model, values[~refused]))
    oracle.check(f"astype({{}}, '{target}')", cases)


@pytest.mark.parametrize("half", [FLOAT16, BFLOAT16], ids=str)
def test_every_16_bit_float_widens_exactly_and_each_tie_goes_to_even(oracle, half):
    values = generate.every_value(half)
    oracle.check("astype({}, 'float32')", [case(partial(astype, dtype=FLOAT32), values)])

    ordered = np.unique(widen(values[np.isfinite(widen(values))]))
    cases = []
    for source in (FLOAT32, FLOAT64):
        ties = ((ordered[1:] + ordered[:-1]) / 2).astype(source)
        beside = [np.nextafter(ties, source.type(end)) for end in (-np.inf, np.inf)]
        cases.append(case(partial(astype, dtype=half), np.stack([ties, *beside])))
    oracle.check(f"astype({{}}, '{half}')", cases)


@pytest.mark.parametrize("sql_type", SQL_TYPES)
def test_a_sql_array_holds_what_astype_gives(oracle, rng, sql_type):
    model = partial(astype, dtype=SQL_TYPES[sql_type])
    cases = [c for source in DTYPES for c in sifted(model, rng, boundaries(source))]
    cases += [case(model, small(rng, BOOL, shape)) for shape in ((2, 3), (2, 1, 2, 1, 2, 3))]
    oracle.check(f"{{}}::{sql_type}[]::tensor", cases)


@pytest.mark.parametrize("sql_type", SQL_TYPES)
def test_a_sql_number_holds_what_astype_gives(oracle, sql_type):
    model = partial(astype, dtype=SQL_TYPES[sql_type])
    cases = [case(model, np.asarray(x)) for source in DTYPES for x in generate.edges(source)]
    oracle.check(f"{{}}::{sql_type}::tensor", cases)
