"""A model field for Django, with its migration operation and its expressions."""

import json
from typing import Any

import numpy as np
from django import forms
from django.contrib.postgres.operations import CreateExtension
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.expressions import Combinable, register_combinable_fields

from tensor_client._columns import ANY_LENGTH, ColumnType, ShapeLike, result
from tensor_client._formats import Array, as_array, from_text, to_binary, to_text

__all__ = [
    "CosineDistance",
    "L1Distance",
    "L2Distance",
    "MaxInnerProduct",
    "TensorExtension",
    "TensorField",
    "TensorValue",
]


class TensorExtension(CreateExtension):
    """The migration operation that runs `CREATE EXTENSION tensor`."""

    def __init__(self, **options: Any) -> None:
        super().__init__("tensor", **options)


class _EmptyValues:
    """Django asks `value in empty_values`, and a list would compare an array element by element."""

    def __contains__(self, value: object) -> bool:
        return value is None or (isinstance(value, str) and not value)


class _TensorFormField(forms.CharField):
    """Shows a tensor as JSON. The model field reads and checks what comes back."""

    widget = forms.Textarea

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value.tolist()) if isinstance(value, np.ndarray) else value

    def to_python(self, value: Any) -> Any:
        """A disabled field is given its initial array."""
        return super().to_python(self.prepare_value(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(super().has_changed(self.prepare_value(initial), data))


class TensorField(models.Field):
    """`TensorField("float32", (384,))`. Leave out the dtype or the shape to allow any.

    Values are NumPy arrays, or whatever `numpy.asarray` takes. Results are arrays.
    """

    description = "An n-dimensional array"
    empty_strings_allowed = False
    empty_values = _EmptyValues()

    def __init__(self, dtype: Any = None, shape: ShapeLike = None, **options: Any) -> None:
        self._declared = ColumnType.of(dtype, shape)
        self.dtype, self.shape = self._declared.dtype, self._declared.shape
        super().__init__(**options)

    def deconstruct(self) -> tuple[str, str, list[Any], dict[str, Any]]:
        name, path, arguments, options = super().deconstruct()
        declared = {"dtype": self.dtype, "shape": self.shape}
        return name, path, arguments, options | {k: v for k, v in declared.items() if v}

    def db_type(self, connection: Any) -> str:
        return str(self._declared)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Array | None:
        return result(value)

    def get_prep_value(self, value: Any) -> str | None:
        return self._declared.parameter(super().get_prep_value(value))

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        # bulk_update casts to the column's type, and a cast drops fractions without a word.
        is_value = isinstance(value, np.ndarray | np.generic | list | tuple | float)
        may_lose = self.dtype and not self._declared.is_float
        if is_value and may_lose and as_array(value).dtype.name != self.dtype:
            return self._declared.converted(value)
        return super().get_db_prep_save(value, connection)

    def to_python(self, value: Any) -> Array | None:
        if value in self.empty_values:
            return None
        try:
            array = from_text(value) if isinstance(value, str) else as_array(value)
            to_binary(array)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValidationError(
                "Enter numbers in brackets, such as [1, 2.5]: %(cause)s",
                code="invalid",
                params={"cause": error},
            ) from error
        return array

    def validate(self, value: Array | None, model_instance: Any) -> None:
        super().validate(value, model_instance)
        if value is None or self.shape is None:
            return
        lengths = zip(self.shape, value.shape, strict=False)
        if value.ndim != len(self.shape) or any(n not in (ANY_LENGTH, got) for n, got in lengths):
            raise ValidationError(
                "Expected a tensor of shape %(wanted)s, not %(given)s.",
                code="shape",
                params={"wanted": self.shape, "given": value.shape},
            )

    def value_to_string(self, obj: Any) -> str | None:
        return self._declared.parameter(self.value_from_object(obj))

    def formfield(self, **options: Any) -> Any:
        empty = {"empty_value": None} if self.null else {}
        return super().formfield(**{"form_class": _TensorFormField, **empty, **options})


class TensorValue(models.Func):
    """An array in an expression: `F("v") - TensorValue(mean)`."""

    template = "%(expressions)s::tensor"

    def __init__(self, value: Any) -> None:
        super().__init__(models.Value(to_text(value)), output_field=TensorField())


class _Distance(models.Func):
    """Each side is a field's name, an expression or an array."""

    template = "(%(expressions)s)"
    output_field = models.FloatField()

    def __init__(self, a: Any, b: Any, **extra: Any) -> None:
        def operand(side: Any) -> Any:
            is_expression = isinstance(side, str) or hasattr(side, "resolve_expression")
            return side if is_expression else TensorValue(side)

        super().__init__(operand(a), operand(b), **extra)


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
