"""Arrays, subscripts, distances and arithmetic in queries, indexes and constraints."""

from typing import Any

from django.db import models
from django.db.migrations.serializer import BaseSimpleSerializer
from django.db.migrations.writer import MigrationWriter
from django.db.models.expressions import Combinable, register_combinable_fields

from tensor_client._formats import to_text
from tensor_client.django.fields import SubscriptTransform, TensorField


class TensorValue(models.Func):
    """An array in an expression: `F("v") - TensorValue(mean)`. It also takes text, and None."""

    template = "%(expressions)s::tensor"

    def __init__(self, value: Any) -> None:
        text = value if value is None or isinstance(value, str) else to_text(value)
        super().__init__(models.Value(text), output_field=TensorField())
        # Migrations write these, and expressions are compared by them. An array suits neither.
        self._constructor_args: Any = ((text,), {})


class Subscript(SubscriptTransform):
    """NumPy's subscripts on a field's name or an expression: `Subscript("m", np.s_[::2, -1])`."""


MigrationWriter.register_serializer(slice, BaseSimpleSerializer)


class _Distance(models.Func):
    """Each side is a field's name, an expression or an array."""

    template = "(%(expressions)s)"
    output_field = models.FloatField()

    def __init__(self, a: Any, b: Any, **extra: Any) -> None:
        def operand(side: Any) -> Any:
            is_expression = isinstance(side, str) or hasattr(side, "resolve_expression")
            return side if is_expression else TensorValue(side)

        sides = (operand(a), operand(b))
        super().__init__(*sides, **extra)
        self._constructor_args: Any = (sides, extra)


class L2Distance(_Distance):
    arg_joiner = " <-> "


class L1Distance(_Distance):
    arg_joiner = " <+> "


class CosineDistance(_Distance):
    arg_joiner = " <=> "


class MaxInnerProduct(_Distance):
    """The inner product negated, so that the most similar sorts first."""

    arg_joiner = " <#> "


def _register_arithmetic() -> None:
    """Tells Django that `F("v") * 2` is a tensor, so that it needs no ExpressionWrapper."""
    for op in (Combinable.ADD, Combinable.SUB, Combinable.MUL, Combinable.DIV, Combinable.POW):
        for other in (TensorField, models.IntegerField, models.FloatField, models.DecimalField):
            register_combinable_fields(TensorField, op, other, TensorField)
            register_combinable_fields(other, op, TensorField, TensorField)


_register_arithmetic()
