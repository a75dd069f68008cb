"""Batches into a table, which is made if need be. The caller holds the transaction."""

import contextlib
import re
import selectors
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from tensor_client._catalog import FIND_TYPE, NOT_INSTALLED
from tensor_client._columns import ANY_LENGTH, ColumnType
from tensor_client._formats import Array, Buffer, from_binary
from tensor_client.copy import wire
from tensor_client.copy.rows import BadCell, Batch, CopyError, Field, File, unused_name

Connection = psycopg.Connection[Any]

# libpq moves what it has not yet sent to the start of its buffer, so it gets a little at a time.
PIECE_BYTES = 64 << 10
LARGEST_ID = 2**63 - 1

INTEGERS = ("smallint", "integer", "bigint")
# A file's column of such a heading is called file_id and so on. The last six are PostgreSQL's.
RESERVED = ("id", "name", "value", "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")

COLUMNS = """
    SELECT attname::pg_catalog.text, atttypid, pg_catalog.format_type(atttypid, atttypmod),
        atthasdef OR attidentity <> ''
    FROM pg_catalog.pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum
"""


class Attribute(NamedTuple):
    type_oid: int
    sql_type: str
    has_default: bool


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


def _own_name(field: Field) -> str:
    return f"file_{field.heading}" if field.heading in RESERVED else field.heading


class Table:
    """A new table is (id, name, value) and the file's other columns. An old one may be any."""

    def __init__(self, db: Connection, name: str) -> None:
        self.db = db
        self.type_schema, self.type_oid = find_type(db)
        self.name = _identifier(db, name)
        self.oid = self._find()
        self.is_new = self.oid is None
        self.columns = self._columns()
        # The first batch settles these: the tensor's column and its type, where the other cells
        # go, and whether the ids are ours to send.
        self.value = "value"
        self.declared: ColumnType | None = None
        self.places: dict[str, Field] = {}
        self.next_id: int | None = None
        # The COPY that is under way, the rows before it, and all the rows so far.
        self.copy: psycopg.Copy | None = None
        self.copying = contextlib.ExitStack()
        self.trailer = b""
        self.rows_before = self.rows = 0

    def _find(self) -> Any:
        return _value_of(
            self.db, "SELECT pg_catalog.to_regclass(%s)::oid", self.name.as_string(self.db)
        )

    def _columns(self) -> dict[str, Attribute]:
        return {name: Attribute(*rest) for name, *rest in self.db.execute(COLUMNS, [self.oid])}

    def _tensor_columns(self) -> dict[str, ColumnType]:
        return {
            name: ColumnType.parse(column.sql_type.rpartition("tensor")[2])
            for name, column in self.columns.items()
            if column.type_oid == self.type_oid
        }

    def _column_named(self, *names: str | None) -> str | None:
        """The first that the table has, in its own letter case or else in any."""
        folded = {name.lower(): name for name in self.columns}
        for name in (unused_name(name, ()) for name in names if name):
            if found := name if name in self.columns else folded.get(name.lower()):
                return found
        return None

    def prepare(self, file: File) -> None:
        """Tells the reader what the table holds."""
        file.parse_tensors = self._parse
        if self.is_new:
            return
        if not (tensors := self._tensor_columns()):
            types = ", ".join(f"{name} is {c.sql_type}" for name, c in self.columns.items())
            raise CopyError(f"the table has no column of type tensor: {types[:300]}")
        file.table_columns = {name.lower().removeprefix("file_") for name in self.columns}
        dtypes = {declared.dtype for declared in tensors.values()}
        if file.dtype not in (None, *dtypes):
            held = " and ".join(map(str, tensors.values()))
            raise CopyError(f"--dtype is for a new table; this one holds {held}")
        if "value" in tensors or len(dtypes) == 1:
            file.dtype = file.dtype or tensors.get("value", next(iter(tensors.values()))).dtype

    def _parse(self, texts: Sequence[str]) -> list[Array]:
        """By the type's input function. If it fails, halving the texts finds the first bad one."""
        self._end_copy()
        query = sql.SQL("SELECT t::{}.tensor FROM pg_catalog.unnest(%b::pg_catalog.text[]) AS t")
        schema = sql.Identifier(self.type_schema.replace("%", "%%"))
        try:
            with self.db.transaction():
                rows = self.db.execute(query.format(schema), [list(texts)], binary=True).fetchall()
            return [from_binary(data) for (data,) in rows]
        except psycopg.DataError as error:
            cause = f"{error.diag.message_primary}. {error.diag.message_detail or ''}".strip()
            if isinstance(error, psycopg.errors.NullValueNotAllowed):
                cause = (
                    "the array has a missing value; say what stands for one, as in --missing nan"
                )
        if len(texts) == 1:
            raise BadCell(0, cause)
        first = self._parse(texts[: len(texts) // 2])
        try:
            return first + self._parse(texts[len(first) :])
        except BadCell as error:
            raise BadCell(len(first) + error.position, str(error)) from None

    def _create(self, fields: Iterable[Field]) -> None:
        tensor = sql.SQL("{}.tensor").format(sql.Identifier(self.type_schema))
        types: dict[str, sql.Composable] = {"id": sql.SQL("bigint"), "name": sql.SQL("text")}
        types["value"] = tensor
        for field in fields:
            if field.has_column:
                sql_type = tensor if field.sql_type == "tensor" else sql.SQL(field.sql_type)
                types[name := unused_name(_own_name(field), types)] = sql_type
                self.places[name] = field
            if field.role in ("id", "name"):
                self.places[field.role] = field
        columns = (sql.SQL("{} {}").format(sql.Identifier(n), t) for n, t in types.items())
        self.db.execute(
            sql.SQL("CREATE TABLE {} ({})").format(self.name, sql.SQL(", ").join(columns))
        )
        self.oid = self._find()
        self.columns = self._columns()
        self.next_id = 0

    def _match(self, fields: Sequence[Field], file: File) -> None:
        """Finds a column of the table for the tensor, and at least one for each field."""
        tensors = self._tensor_columns()
        id_column = self._column_named("id")
        has_ids = id_column is not None and self.columns[id_column].sql_type in INTEGERS
        for field in fields:
            # A column headed id that does not give the ids is no number.
            is_apart = field.heading.lower() == "id" and has_ids and field.role != "id"
            is_apart |= field.heading == "value" and "value" in tensors
            is_own = field.role == "id" and field.heading == "id"
            own = None if is_own or not field.has_column else _own_name(field)
            if (place := self._column_named(own, None if is_apart else field.heading)) is not None:
                self.places.setdefault(place, field)
        for field in fields:
            if field.role in ("id", "name") and (place := self._column_named(field.role)):
                self.places.setdefault(place, field)
        placed = {*self.places.values()}
        if lost := [f for f in fields if f not in placed and f.role != "position"]:
            headings = ", ".join(repr(field.heading) for field in lost)
            ignore = ",".join(field.reference for field in lost)
            raise CopyError(
                f"the table has no column {headings}; add it"
                + f", or leave it out with --ignore {ignore}" * bool(ignore)
            )

        free = [name for name in tensors if name not in self.places]
        named = [name for name in (self._column_named(file.value_heading), "value") if name in free]
        if not named and len(free) != 1:
            raise CopyError(f"cannot tell which of {', '.join(tensors)} the file's tensors are for")
        self.value = (named or free)[0]
        self.declared = tensors[self.value]
        if id_column and has_ids:
            given = self.places.get(id_column)
            if (given.role == "id") if given else not self.columns[id_column].has_default:
                self.next_id = self._after_last_id(id_column)

    def _after_last_id(self, column: str) -> int:
        """Loads into one table take turns, so that two do not number their rows alike."""
        lock = "SELECT pg_catalog.pg_advisory_xact_lock('pg_class'::regclass::int, %s::oid::int)"
        self.db.execute(lock, [self.oid])
        query = sql.SQL("SELECT pg_catalog.max({}) FROM {}").format(
            sql.Identifier(column), self.name
        )
        last = _value_of(self.db, query)
        return 0 if last is None else int(last) + 1

    def _declare(self, wanted: ColumnType) -> None:
        """Sets the type of a new table's column, or relaxes it, which rewrites nothing."""
        self._end_copy()
        parts = (self.name, sql.Identifier(self.type_schema), sql.SQL(str(wanted)))
        try:
            with self.db.transaction():
                self.db.execute(sql.SQL("ALTER TABLE {} ALTER value TYPE {}.{}").format(*parts))
            self.declared = wanted
        except psycopg.errors.InvalidParameterValue:
            # The shape does not fit in a type modifier.
            if wanted.shape is None:
                raise
            self._declare(ColumnType(wanted.dtype))

    def _ids(self, given: Sequence[str | None] | None, count: int) -> Sequence[int]:
        """A row that has none comes after the highest so far."""
        assert self.next_id is not None
        if given is None and self.next_id + count <= LARGEST_ID:
            self.next_id += count
            return range(self.next_id - count, self.next_id)
        ids = []
        for text in given or [None] * count:
            ids.append(self.next_id if text is None else int(text))
            self.next_id = max(self.next_id, ids[-1] + 1)
        if self.next_id > LARGEST_ID + 1:
            raise CopyError("the ids are past the range of bigint")
        return ids

    def _write(self, batch: Batch) -> None:
        """Binary COPY is faster, but only text lets the server read a cell as any type."""
        cells = {name: batch.cells.get(field, ()) for name, field in self.places.items()}
        ids, id_columns = None, []
        if self.next_id is not None:
            id_columns = [str(self._column_named("id"))]
            ids = self._ids(cells.pop(id_columns[0], None), len(batch.values))
        is_binary = all(self.columns[name].sql_type == "text" for name in cells)
        is_binary &= all(self.columns[name].sql_type == "bigint" for name in id_columns)
        if self.copy is None:
            names = sql.SQL(", ").join(map(sql.Identifier, [self.value, *id_columns, *cells]))
            statement = f"COPY {{}} ({{}}) FROM STDIN (FORMAT {'binary' if is_binary else 'text'})"
            copy = self.db.cursor().copy(sql.SQL(statement).format(self.name, names))
            self.copy, self.rows_before = self.copying.enter_context(copy), self.rows
            if is_binary:
                self.copy.write(wire.HEADER)
                self.trailer = wire.TRAILER
        encode = wire.encode_binary if is_binary else wire.encode_text
        _send(self.db, self.copy, encode(batch.values, ids, list(cells.values())))
        self.rows += len(batch.values)

    def _end_copy(self) -> None:
        """The connection can do nothing else until then."""
        copy, self.copy = self.copy, None
        try:
            if copy is not None:
                copy.write(self.trailer)
            self.copying.close()
        except psycopg.Error as error:
            # The server counts the rows of this COPY alone.
            def in_file(found: re.Match[str]) -> str:
                return f"{found[1]}{self.rows_before + int(found[2])}"

            raise type(error)(re.sub(r"(COPY .*?, line )(\d+)", in_file, str(error))) from None

    def load(self, batches: Iterable[Batch], file: File) -> None:
        needed = None
        with self.copying:
            for batch in batches:
                if self.declared is None and self.is_new:
                    self._create(batch.cells)
                elif self.declared is None:
                    self._match(list(batch.cells), file)
                if self.is_new:
                    own = ColumnType.of(file.dtype or batch.values.dtype, batch.values.shape[1:])
                    if needed != (needed := _allowing(needed or own, own)):
                        self._declare(needed)
                self._write(batch)
            self._end_copy()
        if self.declared is None and self.is_new:
            raise CopyError("the file has no rows")
        self.declared = self.declared or next(iter(self._tensor_columns().values()))
