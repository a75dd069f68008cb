"""A query's rows as batches."""

import selectors
from collections.abc import Generator, Iterator, Sequence

import psycopg
from psycopg import sql

from tensor_client.copy import wire
from tensor_client.copy.load import Connection, find_type
from tensor_client.copy.rows import Batch, CopyError

_LABEL_TYPES = {"id": "int8", "name": "text"}


def _check(result: psycopg.pq.abc.PGresult, hint: str = "") -> None:
    if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise psycopg.DatabaseError(result.error_message.decode().removeprefix("ERROR:  ") + hint)


def _describe(db: Connection, query: str) -> list[tuple[str, int]]:
    """The names and types of the columns, without running it. It must be one statement."""
    hint = f"For a whole table, say 'TABLE {query}'." if len(query.split()) == 1 else ""
    _check(db.pgconn.prepare(b"", query.encode()), hint)
    _check(result := db.pgconn.describe_prepared(b""))
    return [((result.fname(i) or b"").decode(), result.ftype(i)) for i in range(result.nfields)]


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


def query_batches(
    db: Connection, query: str, labels: Sequence[str], notes: list[str]
) -> Generator[Batch, None, None]:
    """`labels` are those of id and name that the file can keep."""
    query = query.rstrip("; \t\r\n")
    _, type_oid = find_type(db)
    columns = _describe(db, query)
    names = [name for name, _ in columns]
    tensors = [i for i, (_, oid) in enumerate(columns) if oid == type_oid]
    if len(tensors) != 1:
        raise CopyError(f"the query must return one column of type tensor, not {len(tensors)}")

    kept = {label: names.index(label) for label in labels if label in names}
    used = {*tensors, *kept.values()}
    if left_out := [n for i, n in enumerate(names) if i not in used and n not in _LABEL_TYPES]:
        keeps = " and ".join(["the tensor", *labels])
        notes.append(f"left out {', '.join(left_out)}; this format keeps only {keeps}")

    # Columns go by position, since their names may repeat.
    fields = [f"c{tensors[0]}", *(f"c{i}::pg_catalog.{_LABEL_TYPES[k]}" for k, i in kept.items())]
    statement = sql.SQL("COPY (SELECT {} FROM ({}\n) AS query ({})) TO STDOUT (FORMAT binary)")
    aliases = [f"c{i}" for i in range(len(columns))]
    parts = (sql.SQL(part) for part in (", ".join(fields), query, ", ".join(aliases)))
    with db.cursor().copy(statement.format(*parts)):
        yield from wire.decode(_messages(db), list(kept))
