"""Every function, operator and aggregate gives a result or one of the documented errors."""

import os

from safety.calls import outcomes, routines

# Raise it for a deeper search.
CALLS_EACH = int(os.environ.get("EDGE_CALLS", "100"))
ALLOWED = {"22P02", "22P03", "22000", "22003", "22004", "22012", "22023", "2202E", "54000"}
ALLOWED |= {"value", "null"}


def hidden(arguments):
    """The planner folds a call on constants, and leaves one on these to the executor."""
    return [f"(SELECT {argument})" for argument in arguments]


def test_edge_arguments_give_a_result_or_a_documented_error(db):
    db.execute("SET statement_timeout = '60s'")
    everything = routines(db)
    assert len(everything) > 600
    faults = []
    for routine in everything:
        choices = routine.ordinary_arguments()[:CALLS_EACH] + routine.edge_arguments(CALLS_EACH)
        queries = [routine.form.format(*(a if i % 3 else hidden(a))) for i, a in enumerate(choices)]
        got = outcomes(db, queries)
        faults += [f"{q}: {o}" for q, o in zip(queries, got, strict=True) if o[:5] not in ALLOWED][
            :1
        ]
        if "value" not in got and routine.can_answer:
            faults.append(f"{routine}: no call got as far as a result")
    assert not faults, "\n".join(faults)
