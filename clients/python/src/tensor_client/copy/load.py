"""Batches into a table, which is made if need be. The caller holds the transaction."""

import itertools
import selectors
from collections.abc import Iterable, Sequence
from typing import Any

import psycopg
from psycopg import sql

from tensor_client._catalog import FIND_TYPE, NOT_INSTALLED
from tensor_client._columns import ANY_LENGTH, ColumnType
from tensor_client._formats import Buffer
from tensor_client.copy import wire
from tensor_client.copy.rows import Batch, CopyError

Connection = psycopg.Connection[Any]

# libpq moves what it has not yet sent to the start of its buffer, so it gets a little at a time.
PIECE_BYTES = 64 << 10
LARGEST_ID = 2**63 - 1

COLUMNS = """
    SELECT attname::pg_catalog.text, atttypid, pg_catalog.format_type(atttypid, atttypmod)
    FROM pg_catalog.pg_attribute WHERE attrelid = %s AND NOT attisdropped
"""


def find_type(db: Connection) -> tuple[str, int]:
    """The schema of the type tensor, and its OID."""
    found = db.execute(FIND_TYPE).fetchone()
    if found is None:
        raise CopyError(NOT_INSTALLED)
    return found[0], found[1]


def _value_of(db: Connection, query: Any, *parameters: object) -> Any:
    [(value,)] = db.execute(query, parameters or None).fetchall()
    return value


def _identifier(db: Connection, name: str) -> sql.Identifier:
    """As SQL reads a name, with its schema and quotes. Any other text is a name just as it is."""
    try:
        with db.transaction():
            return sql.Identifier(*_value_of(db, "SELECT pg_catalog.parse_ident(%s)", name))
    except psycopg.errors.InvalidParameterValue:
        return sql.Identifier(name)


def _allowing(declared: ColumnType, other: ColumnType) -> ColumnType:
    """The narrowest type that holds the values of both."""
    shape = None
    if declared.shape and other.shape and len(declared.shape) == len(other.shape):
        pairs = zip(declared.shape, other.shape, strict=True)
        shape = tuple(a if a == b else ANY_LENGTH for a, b in pairs)
    return ColumnType(declared.dtype if declared.dtype == other.dtype else None, shape)


def _send(db: Connection, copy: psycopg.Copy, data: Buffer) -> None:
    """libpq would queue without bound, so each piece waits until the socket has taken the last."""
    with selectors.DefaultSelector() as selector:
        selector.register(db.pgconn.socket, selectors.EVENT_READ | selectors.EVENT_WRITE)
        for start in range(0, len(data), PIECE_BYTES):
            copy.write(data[start : start + PIECE_BYTES])
            while db.pgconn.flush():
                selector.select()
                db.pgconn.consume_input()


class Table:
    """(id bigint, name text, value tensor). Other columns take their defaults."""

    def __init__(self, db: Connection, name: str) -> None:
        self.db = db
        self.type_schema, self.type_oid = find_type(db)
        self.name = _identifier(db, name)
        self.oid = _value_of(db, "SELECT pg_catalog.to_regclass(%s)::oid", self.name.as_string(db))
        self.is_new = self.oid is None
        # Of a new table, None until the first batch shows what it must hold.
        self.declared = None if self.is_new else self._check_columns()
        self.next_id = 0 if self.is_new else self._after_last_id()

    def _check_columns(self) -> ColumnType:
        found = {name: (oid, text) for name, oid, text in self.db.execute(COLUMNS, [self.oid])}
        (_, id_type), (_, name_type), (value_oid, value_type) = (
            found.get(column, (0, "missing")) for column in ("id", "name", "value")
        )
        is_text = name_type.startswith(("text", "character varying")) and "[" not in name_type
        if id_type != "bigint" or not is_text or value_oid != self.type_oid:
            raise CopyError(
                f"the table needs the columns id bigint, name text and value tensor, but id is "
                f"{id_type}, name is {name_type} and value is {value_type}; "
                "load into a new table, and INSERT from that"
            )
        return ColumnType.parse(value_type.rpartition("tensor")[2])

    def _after_last_id(self) -> int:
        """Loads into one table take turns, so that two do not number their rows alike."""
        lock = "SELECT pg_catalog.pg_advisory_xact_lock('pg_class'::regclass::int, %s::oid::int)"
        self.db.execute(lock, [self.oid])
        last = _value_of(self.db, sql.SQL("SELECT pg_catalog.max(id) FROM {}").format(self.name))
        return 0 if last is None else int(last) + 1

    def _declare(self, wanted: ColumnType) -> None:
        """Makes the table, or relaxes its column, which rewrites nothing."""
        statement = "CREATE TABLE {} (id bigint, name text, value {}.{})"
        if self.declared is not None:
            statement = "ALTER TABLE {} ALTER value TYPE {}.{}"
        parts = (self.name, sql.Identifier(self.type_schema), sql.SQL(str(wanted)))
        try:
            with self.db.transaction():
                self.db.execute(sql.SQL(statement).format(*parts))
            self.declared = wanted
        except psycopg.errors.InvalidParameterValue:
            # The shape does not fit in a type modifier.
            if wanted.shape is None:
                raise
            self._declare(ColumnType(wanted.dtype))

    def _ids(self, batch: Batch) -> Sequence[int]:
        """A row that has none comes after the highest so far."""
        count = len(batch.values)
        if batch.ids is None and self.next_id + count <= LARGEST_ID:
            self.next_id += count
            return range(self.next_id - count, self.next_id)
        ids = []
        for given in batch.ids or [None] * count:
            ids.append(self.next_id if given is None else given)
            self.next_id = max(self.next_id, ids[-1] + 1)
        if self.next_id > LARGEST_ID + 1:
            raise CopyError("the ids are past the range of bigint")
        return ids

    def load(self, batches: Iterable[Batch], dtype: str | None) -> None:
        """`dtype` is for a new table, in place of the batches' own."""
        needed = self.declared

        def needed_type(batch: Batch) -> ColumnType | None:
            nonlocal needed
            if self.is_new:
                own = ColumnType.of(dtype or batch.values.dtype, batch.values.shape[1:])
                needed = _allowing(needed or own, own)
            return needed

        statement = sql.SQL("COPY {} (value, id, name) FROM STDIN (FORMAT binary)")
        for column_type, run in itertools.groupby(batches, needed_type):
            if self.is_new and column_type is not None:
                self._declare(column_type)
            with self.db.cursor().copy(statement.format(self.name)) as copy:
                copy.write(wire.HEADER)
                for batch in run:
                    _send(self.db, copy, wire.encode(batch, self._ids(batch)))
                copy.write(wire.TRAILER)
        if self.declared is None:
            raise CopyError("the file has no rows")
