"""What each column of a file becomes: the tensor, the id, the name, or a column of its own."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tensor_client.copy import numbers
from tensor_client.copy.cells import Kind
from tensor_client.copy.columns import (
    INDEX_HEADINGS,
    NAME_HEADINGS,
    NUMBERS,
    Column,
    listed,
    reference,
    select,
)
from tensor_client.copy.rows import CopyError, Field, File, Role, unused_name
from tensor_client.copy.rule import tensor_columns


@dataclass(frozen=True)
class Roles:
    """`values` is one column that holds whole tensors, or a column for each element of a vector."""

    values: list[Column]
    others: list[Column]
    fields: list[Field]

    @property
    def has_arrays(self) -> bool:
        return len(self.values) == 1 and self.values[0].kind in (Kind.ARRAY, Kind.LIST)

    @property
    def is_whole(self) -> bool:
        return self.has_arrays or (len(self.values) == 1 and self.values[0].is_headed("value"))

    def typed(self, type_of: Callable[[Column], str]) -> list[Field]:
        pairs = zip(self.fields, self.others, strict=True)
        return [f._replace(sql_type=f.sql_type or type_of(column)) for f, column in pairs]

    def checked(self, cells: Sequence[str | None], where: str) -> list[str | None]:
        """A row's other cells, as the server can read them."""
        result = list(cells)
        for i, cell in enumerate(cells):
            if cell is not None and "\0" in cell:
                raise CopyError(
                    f"{where}, column {self.others[i]}: text in PostgreSQL cannot hold a NUL"
                )
            if cell is not None and self.fields[i].role == "id":
                result[i] = numbers.row_id(cell, f"{where}, column {self.others[i]}")
        return result


def _has_integers(column: Column) -> bool:
    """A spreadsheet may write 7 as 7.0."""
    has_points = all(re.fullmatch(r"-?\d+(\.0*)?", cell) for cell in column.sample)
    return column.kind is Kind.INTEGER or (column.kind is Kind.NUMBER and has_points)


def _choose_id(others: list[Column]) -> Column | None:
    ids = [c for c in others if c.is_headed("id") and c.kind in NUMBERS]
    indexes = [c for c in others if c.is_index and _has_integers(c) and c.role != "position"]
    return next(iter(ids + indexes), None)


def _choose_name(others: list[Column]) -> Column | None:
    texts = [c for c in others if c.kind is Kind.TEXT]
    headed = [
        [c for h in NAME_HEADINGS for c in some if c.is_headed(h)] for some in (texts, others)
    ]
    # Dates and codes give way to words.
    texts = [c for c in texts if re.search(r"[^\W\dTZ]", "".join(c.sample))] or texts
    exact = [c for c in others if c.is_headed("name") and c.kind is not Kind.OTHER]
    return next(iter(exact + headed[0] + texts * (len(texts) == 1) + headed[1]), None)


def choose_roles(columns: list[Column], file: File) -> Roles:
    def one(word: str | None) -> Column | None:
        if word and len(found := select(columns, word)) > 1:
            raise CopyError(f"--id and --name take one column, not {word!r}")
        return found[0] if word else None

    given_id, given_name = one(file.id), one(file.name)
    values = [column for word in file.value for column in select(columns, word)]
    ignored = {column for word in file.ignore for column in select(columns, word)}
    taken = {given_id, given_name, *ignored}
    values = [column for column in values if len(values) == 1 or column not in taken]
    values = values or tensor_columns(columns, [c for c in columns if c not in taken], file)
    file.value_heading = values[0].heading if len(values) == 1 else None

    left = ignored | {*values}
    others = [c for c in columns if c not in left or c in (given_id, given_name)]
    id_column = given_id or _choose_id([c for c in others if c is not given_name])
    name = given_name or _choose_name([c for c in others if c is not id_column])
    if name is None and (
        texts := [c for c in others if c.kind is Kind.TEXT and c is not id_column]
    ):
        file.notes.append(f"none of the {listed(texts)} gives the names; --name chooses one")
    if given_id and given_id is given_name:
        raise CopyError("--id and --name need a column each")

    fields: list[Field] = []
    for column in others:
        role: Role = "id" if column is id_column else "name" if column is name else None
        is_unnamed = column.is_headed(*INDEX_HEADINGS[1:]) and column.heading != "#"
        heading = "index" if is_unnamed else column.heading or f"column_{column.position + 1}"
        # A role's own column would add nothing without a heading of its own.
        is_bare = is_unnamed or not column.heading or column.is_headed("#", str(role))
        is_merged = role is not None and (is_bare or column in (given_id, given_name))
        if role is None and column.role == "position":
            role, is_merged = "position", True
        fields.append(
            Field(
                unused_name(heading, [f.heading for f in fields]),
                "bigint" if role == "id" else "text" if is_merged else "",
                role,
                not is_merged,
                shlex.quote(reference(columns, column)),
            )
        )
    return Roles(values, others, fields)
