"""A query's rows as batches."""

import enum
import re
import selectors
from collections.abc import Callable, Generator, Iterator
from typing import Any

import psycopg
from psycopg import sql

from tensor_client.copy import wire
from tensor_client.copy.load import Connection, find_type
from tensor_client.copy.rows import Batch, CopyError, Field, unused_name

TYPE_NAMES = """
    SELECT pg_catalog.format_type(oid, modifier)
    FROM ROWS FROM (pg_catalog.unnest(%s::oid[]), pg_catalog.unnest(%s::int[])) AS t (oid, modifier)
"""


class Others(enum.Enum):
    """What a format keeps of a query's columns beside the tensor."""

    NONE = enum.auto()
    NAME = enum.auto()
    AS_TEXT = enum.auto()
    AS_JSON = enum.auto()
    TYPED = enum.auto()


def _check(result: psycopg.pq.abc.PGresult, hint: str = "") -> None:
    if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise psycopg.DatabaseError(result.error_message.decode().removeprefix("ERROR:  ") + hint)


def _describe(db: Connection, query: str) -> list[tuple[str, int, str]]:
    """Each column's name, type OID and type, without running it. It must be one statement."""
    hint = f"For a whole table, say 'TABLE {query}'." if len(query.split()) == 1 else ""
    _check(db.pgconn.prepare(b"", query.encode()), hint)
    _check(result := db.pgconn.describe_prepared(b""))
    columns = range(result.nfields)
    names = [(result.fname(i) or b"").decode() for i in columns]
    oids = [*map(result.ftype, columns)]
    types = db.execute(TYPE_NAMES, [oids, [*map(result.fmod, columns)]])
    return [(name, oid, text) for name, oid, (text,) in zip(names, oids, types, strict=True)]


def _messages(db: Connection) -> Iterator[bytes]:
    """The rows of a COPY that has begun, straight from libpq: psycopg's reader is far slower."""
    receive, consume = db.pgconn.get_copy_data, db.pgconn.consume_input
    with selectors.DefaultSelector() as selector:
        selector.register(db.pgconn.socket, selectors.EVENT_READ)
        size = 0
        while size >= 0:
            consume()
            size, data = receive(True)
            if size == 0:
                selector.select()
            while size > 0:
                yield data.tobytes()
                size, data = receive(True)
    for result in list(iter(db.pgconn.get_result, None)):
        _check(result)


def _fetching(
    db: Connection, others: Others, column: str, oid: int, sql_type: str
) -> tuple[str, str, Callable[[bytes], Any]]:
    """What to select for a column, the type of that, and how to decode it."""
    if others is Others.TYPED:
        from tensor_client.copy.arrow_types import arrow_type

        if arrow_type(sql_type) is not None:
            loader = psycopg.adapt.Transformer(db).get_loader(oid, psycopg.pq.Format.BINARY)
            return column, sql_type, loader.load
    if others is Others.AS_JSON:
        column = f"pg_catalog.to_json({column})"
    return f"{column}::pg_catalog.text", "text", bytes.decode


def query_batches(
    db: Connection, query: str, others: Others, notes: list[str]
) -> Generator[Batch, None, None]:
    query = query.rstrip("; \t\r\n")
    _, type_oid = find_type(db)
    # So that the text of the other columns reads back the same anywhere.
    db.execute("SET DateStyle = ISO; SET IntervalStyle = postgres; SET extra_float_digits = 1")
    columns = _describe(db, query)
    names = [name for name, _, _ in columns]
    tensors = [i for i, (_, oid, _) in enumerate(columns) if oid == type_oid]
    tensors = [i for i in tensors if names[i] == "value"] or tensors
    if len(tensors) != 1:
        hint = "; call one of them value" * bool(tensors)
        raise CopyError(
            f"the query must return one column of type tensor, not {len(tensors)}{hint}"
        )

    first = [names.index(name) for name in ("id", "name") if name in names]
    kept = [i for i in dict.fromkeys([*first, *range(len(names))]) if i not in tensors]
    if others in (Others.NONE, Others.NAME):
        if left_out := [names[i] for i in kept if i not in first]:
            keeps = "the tensor" + " and name" * (others is Others.NAME)
            notes.append(f"left out {', '.join(left_out)}; this format keeps only {keeps}")
        kept = [i for i in kept if i in first and names[i] == "name" and others is Others.NAME]

    # Columns go by position, since their names may repeat.
    selected, decoders = [f"c{tensors[0]}"], {}
    headings = {name for name in names if re.fullmatch(r"value|v\d+", name)}
    for i in kept:
        expression, sql_type, decode = _fetching(db, others, f"c{i}", *columns[i][1:])
        headings.add(heading := unused_name(names[i], headings))
        selected.append(expression)
        decoders[Field(heading, sql_type, "name" if heading == "name" else None)] = decode
    statement = sql.SQL("COPY (SELECT {} FROM ({}\n) AS query ({})) TO STDOUT (FORMAT binary)")
    aliases = [f"c{i}" for i in range(len(columns))]
    parts = (sql.SQL(part) for part in (", ".join(selected), query, ", ".join(aliases)))
    with db.cursor().copy(statement.format(*parts)):
        yield from wire.decode(_messages(db), decoders)
