"""The column type and its operators."""

import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any, ClassVar

import numpy as np
from sqlalchemy import BigInteger, ColumnElement, Dialect, Double, Function, Numeric, cast, literal
from sqlalchemy.dialects.postgresql.base import ischema_names
from sqlalchemy.sql import operators, sqltypes
from sqlalchemy.sql.elements import BindParameter
from sqlalchemy.types import TypeEngine, UserDefinedType

from tensor_client._columns import ColumnType, ShapeLike, is_same, result
from tensor_client._formats import Array
from tensor_client.sqlalchemy.subscripts import Subscript, is_expression

# Each operator's symbol, and its precedence on SQLAlchemy's scale. SQLAlchemy's own division would
# cast the divisor to numeric.
_ARITHMETIC = {
    "add": ("+", 7),
    "sub": ("-", 7),
    "mul": ("*", 8),
    "truediv": ("/", 8),
    "pow_": ("^", 9),
}
# Below a sum and above a comparison, as PostgreSQL ranks the operators that it does not know.
_DISTANCE_PRECEDENCE = 6


def _arithmetic(op: operators.OperatorType) -> operators.OperatorType:
    if op.__name__ not in _ARITHMETIC:
        return op
    symbol, precedence = _ARITHMETIC[op.__name__]
    return operators.custom_op(symbol, precedence=precedence, return_type=Tensor())


class Tensor(UserDefinedType[Array]):
    """`Tensor("float32", (384,))`. Leave out the dtype or the shape to allow any; -1 is any length.

    Values are NumPy arrays, or whatever `numpy.asarray` takes. Results are arrays.
    """

    cache_ok = True
    hashable = False

    def __init__(self, dtype: Any = None, shape: ShapeLike = None) -> None:
        self._declared = ColumnType.of(dtype, shape)
        self.dtype, self.shape = self._declared.dtype, self._declared.shape

    def __repr__(self) -> str:
        given = [(name, getattr(self, name)) for name in ("dtype", "shape")]
        return f"Tensor({', '.join(f'{name}={value!r}' for name, value in given if value)})"

    def get_col_spec(self, **options: Any) -> str:
        return str(self._declared)

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        return self._declared.parameter

    def bind_expression(self, bindvalue: BindParameter[Array]) -> ColumnElement[Array]:
        # A cast to the column's own type would drop fractions, which assignment refuses to do.
        return cast(bindvalue, Tensor())

    def literal_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        def quoted(value: Any) -> str:
            return "'{}'".format(str(self._declared.parameter(value)).replace("'", "''"))

        return quoted

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Array | None]:
        return result

    def compare_values(self, x: Any, y: Any) -> bool:
        return is_same(x, y)

    def coerce_compared_value(self, op: Any, value: Any) -> TypeEngine[Any]:
        """A Python number goes as a SQL number, which takes the tensor's dtype."""
        if isinstance(value, float):
            return _Number(Double)
        if isinstance(value, int) and not isinstance(value, bool):
            return _Number(BigInteger if -(2**63) <= value < 2**63 else Numeric)
        return _Number(Numeric) if isinstance(value, Decimal) else self

    class Comparator(TypeEngine.Comparator[Array]):
        """NumPy's operators, and the distances, whose names are those of pgvector's adapter."""

        # So that NumPy leaves `array * column` to the column.
        __array_priority__: ClassVar[int] = 1000

        def operate(self, op: Any, *other: Any, **kwargs: Any) -> ColumnElement[Any]:
            if op is operators.getitem:
                return Subscript.of(self.expr, other[0], self._part_type())
            if op is operator.matmul:
                return Function("matmul", self.expr, self._operand(other[0]), type_=Tensor())
            return super().operate(_arithmetic(op), *other, **kwargs)

        def reverse_operate(self, op: Any, other: Any, **kwargs: Any) -> ColumnElement[Any]:
            if op is operator.matmul:
                return Function("matmul", self._operand(other), self.expr, type_=Tensor())
            return super().reverse_operate(_arithmetic(op), other, **kwargs)

        def _part_type(self) -> "Tensor":
            return Tensor(getattr(self.type, "dtype", None))

        def _operand(self, other: Any) -> Any:
            return other if is_expression(other) else literal(other, self._part_type())

        def _distance(self, symbol: str, other: Any) -> ColumnElement[float]:
            op = operators.custom_op(
                symbol, precedence=_DISTANCE_PRECEDENCE, return_type=Double[float]()
            )
            return self.operate(op, other)

        def l2_distance(self, other: Any) -> ColumnElement[float]:
            return self._distance("<->", other)

        def l1_distance(self, other: Any) -> ColumnElement[float]:
            return self._distance("<+>", other)

        def cosine_distance(self, other: Any) -> ColumnElement[float]:
            return self._distance("<=>", other)

        def max_inner_product(self, other: Any) -> ColumnElement[float]:
            """The inner product negated, so that the most similar sorts first."""
            return self._distance("<#>", other)

    comparator_factory = Comparator


class _Number(Tensor):
    """A number beside a tensor. In `10 - column`, the ORM asks this type what the result is."""

    cache_ok = True

    def __init__(self, sql_type: type[TypeEngine[Any]]) -> None:
        super().__init__()
        self.sql_type = sql_type

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return lambda number: number

    def bind_expression(self, bindvalue: BindParameter[Any]) -> ColumnElement[Any]:
        return cast(bindvalue, self.sql_type)

    def literal_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return lambda number: f"'{number}'"


def item_type(column_type: object) -> Tensor | None:
    """The `Tensor` of a `Tensor` or an `ARRAY(Tensor)`, also under a `TypeDecorator`."""
    inner = getattr(column_type, "impl_instance", column_type)
    inner = getattr(inner, "item_type", inner)
    return inner if isinstance(inner, Tensor) else None


def _reflected(*modifier: object) -> Tensor:
    declared = ColumnType.parse(",".join(map(str, modifier)))
    return Tensor(declared.dtype, declared.shape)


ischema_names["tensor"] = _reflected  # type: ignore[assignment]
# The type of an array that no column stands beside, such as a function's argument.
sqltypes._type_map[np.ndarray] = Tensor()
