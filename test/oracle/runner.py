"""Runs cases on the server at each SIMD level, and holds the results to their answers.

TENSOR_TEST_SETTINGS, as in `tensor.gpu=force tensor.fusion=off`, adds settings to the
connection. The cases then run once, at the level that those settings leave.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import psycopg

from harness.queries import info
from oracle import codec
from oracle.expect import Refusal, mismatch
from oracle.model import Number, Operand

EXTRA_SETTINGS = dict(
    setting.split("=", 1) for setting in os.environ.get("TENSOR_TEST_SETTINGS", "").split()
)

FAILURES_SHOWN = 12


class Case(NamedTuple):
    operands: tuple[Operand, ...]
    answer: Any


def case(model: Callable[..., Any], *operands: Operand) -> Case:
    """The case whose answer is what `model` returns, or the `Refusal` that it raises."""
    try:
        return Case(operands, model(*operands))
    except Refusal as refusal:
        return Case(operands, refusal.with_traceback(None))


def sifted(
    model: Callable[..., Any], rng: np.random.Generator, *operands: Operand, refusals: int = 2
) -> Iterator[Case]:
    """Cases from vectors of one length (and weak operands), some of whose elements are refused.

    One bad element would hide the rest. So the good ones make one case, and up to `refusals`
    bad ones of each kind make a case each, at a random place among good ones.
    """

    def picked(index: np.ndarray) -> list[Operand]:
        return [x[index] if isinstance(x, np.ndarray) and x.ndim else x for x in operands]

    good = np.arange(max(x.size for x in operands if isinstance(x, np.ndarray)))
    bad: list[int] = []
    result = case(model, *operands)
    while isinstance(result.answer, Refusal):
        where = result.answer.where
        if where is None or where.ndim == 0:
            yield result
            return
        bad += rng.permutation(good[where])[:refusals].tolist()
        good = good[~where]
        result = case(model, *picked(good))
    yield result
    for position in bad:
        company = good[: rng.integers(70)]
        yield case(model, *picked(np.insert(company, rng.integers(company.size + 1), position)))


def _sql_types(operands: tuple[Operand, ...]) -> tuple[str, ...]:
    return tuple(x.sql_type if isinstance(x, Number) else "tensor" for x in operands)


def _describe(operand: Operand) -> str:
    if isinstance(operand, Number):
        return f"{operand.text}::{operand.sql_type}"
    return f"{operand.dtype}{operand.shape}" + (f":{operand.tolist()}" if operand.size < 5 else "")


class Oracle:
    def __init__(self, connection: psycopg.Connection) -> None:
        self.connection = connection
        codec.register(connection)
        for name, value in EXTRA_SETTINGS.items():
            self.set(name, value)
        self.levels: Sequence[str | None] = (
            [None] if EXTRA_SETTINGS else info(connection, "simd_levels").split()
        )

    def set(self, name: str, value: str) -> None:
        self.connection.execute("SELECT set_config(%s, %s, false)", [name, value])

    def evaluate(self, sql: str, rows: list[tuple[Operand, ...]]) -> list[Any]:
        """The result or `Refusal` of each row, all rows having the same SQL types.

        They go in one query, so one call site sees its dtypes and shapes change between rows.
        """
        types = _sql_types(rows[0])
        names = [f"x{i}" for i in range(len(types))]
        arrays = ", ".join("%b" if name == "tensor" else f"%t::{name}[]" for name in types)
        query = f"SELECT {sql.format(*names)} FROM unnest({arrays}) AS operands({', '.join(names)})"
        columns = [
            [x.text if isinstance(x, Number) else x for x in column]
            for column in zip(*rows, strict=True)
        ]
        try:
            return [row[0] for row in self.connection.execute(query, columns, binary=True)]
        except psycopg.Error as error:
            if error.sqlstate is None or isinstance(error, psycopg.ProgrammingError):
                raise
            if len(rows) > 1:
                return [self.evaluate(sql, [row])[0] for row in rows]
            refusal = Refusal(error.sqlstate)
            refusal.__cause__ = error
            return [refusal]

    def _results(self, sql: str, cases: list[Case]) -> list[Any]:
        batches = defaultdict(list)
        for i, (operands, answer) in enumerate(cases):
            batches[_sql_types(operands), i if isinstance(answer, Refusal) else None].append(i)
        results: dict[int, Any] = {}
        for batch in batches.values():
            rows = [cases[i].operands for i in batch]
            results.update(zip(batch, self.evaluate(sql, rows), strict=True))
        return [results[i] for i in range(len(cases))]

    def check(self, sql: str, cases: Iterable[Case], same_bits: bool = True) -> None:
        """Assert that `sql`, with a `{}` for each operand, gives each case's answer.

        Unless `same_bits` is off, as it is for BLAS, all levels must also agree to the bit.
        """
        cases = list(cases)
        assert cases, "no cases"
        answers = [answer for _, answer in cases]
        failures = []
        for level in self.levels:
            if level:
                self.set("tensor.simd", level)
            results = self._results(sql, cases)
            for (operands, _), result, answer in zip(cases, results, answers, strict=True):
                if problem := mismatch(result, answer, operands):
                    failures.append(f"{level}: {sql.format(*map(_describe, operands))}: {problem}")
            if same_bits:
                answers = results
        assert not failures, "\n".join([f"{len(failures)} failures", *failures[:FAILURES_SHOWN]])
