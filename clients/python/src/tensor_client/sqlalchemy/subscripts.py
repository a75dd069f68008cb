"""An element or a slice of a tensor, as an expression."""

from typing import Any

from sqlalchemy import ClauseElement, ColumnClause, Grouping, literal_column
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import Function
from sqlalchemy.types import TypeEngine

from tensor_client._formats import Array
from tensor_client._subscripts import subscript_sql


def is_expression(value: Any) -> bool:
    return isinstance(value, ClauseElement) or hasattr(value, "__clause_element__")


class Subscript(Function[Array]):
    """Its arguments are the pieces of its SQL, so the statement cache tells subscripts apart."""

    inherit_cache = True

    @classmethod
    def of(cls, tensor: Any, key: Any, type_: TypeEngine[Array]) -> "Subscript":
        pieces = subscript_sql(tensor, key, is_expression)
        # Anything but a column needs parentheses. The target of an UPDATE may not have them.
        if not isinstance(tensor, ColumnClause) or tensor.is_literal:
            place = next(i for i, piece in enumerate(pieces) if piece is tensor)
            pieces[place : place + 1] = ["(", tensor, ")"]
        clauses = [literal_column(piece) if isinstance(piece, str) else piece for piece in pieces]
        return cls("subscript", *clauses, type_=type_)

    def self_group(self, against: Any = None) -> Any:
        """CREATE INDEX asks with no operator, and takes only a column or a call bare."""
        return Grouping(self) if against is None else self


@compiles(Subscript)
def _compile(element: Subscript, compiler: SQLCompiler, **options: Any) -> str:
    return "".join(compiler.process(piece, **options) for piece in element.clauses)
