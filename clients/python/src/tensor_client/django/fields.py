"""The model field."""

import contextlib
import functools
import re
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.query_utils import DeferredAttribute

from tensor_client._columns import ANY_LENGTH, ColumnType, ShapeLike, result
from tensor_client._converting import assigned, checked
from tensor_client._formats import Array, as_array, from_text
from tensor_client._subscripts import subscript_sql
from tensor_client.django.forms import TensorFormField
from tensor_client.django.values import held, shown


class _EmptyValues:
    """Django asks `value in empty_values`, and a list would compare an array element by element."""

    def __contains__(self, value: object) -> bool:
        return value is None or (isinstance(value, str) and not value)


class _TensorAttribute(DeferredAttribute):
    def __set__(self, instance: models.Model, value: Any) -> None:
        instance.__dict__[self.field.attname] = held(value)


def _has_numpy(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_numpy, value))
    return isinstance(value, np.ndarray | np.generic)


def _for_migration(value: Any) -> Any:
    """A migration can neither write NumPy's values nor compare them, so they go as text."""
    return shown(as_array(value)) if _has_numpy(value) else value


class TensorField(models.Field):
    """`TensorField("float32", (384,))`. Leave out the dtype or the shape to allow any.

    Values are NumPy arrays, or whatever `numpy.asarray` takes. Results are arrays.
    """

    description = "An n-dimensional array"
    descriptor_class = _TensorAttribute
    empty_strings_allowed = False
    empty_values = _EmptyValues()

    def __init__(self, dtype: Any = None, shape: ShapeLike = None, **options: Any) -> None:
        self._declared = ColumnType.of(dtype, shape)
        self.dtype, self.shape = self._declared.dtype, self._declared.shape
        if "db_default" in options:
            options["db_default"] = _for_migration(options["db_default"])
        super().__init__(**options)

    def deconstruct(self) -> tuple[str, str, list[Any], dict[str, Any]]:
        name, path, arguments, options = super().deconstruct()
        if "default" in options:
            options["default"] = _for_migration(options["default"])
        declared = {"dtype": self.dtype, "shape": self.shape}
        return name, path, arguments, options | {k: v for k, v in declared.items() if v}

    def get_default(self) -> Any:
        """Each instance gets an array of its own, also from a migration's text."""
        default = super().get_default()
        if isinstance(default, str):
            with contextlib.suppress(ValueError):  # The server reads more forms than we do.
                return held(from_text(default))
        return held(default.copy()) if isinstance(default, np.ndarray) else default

    def db_type(self, connection: Any) -> str:
        return str(self._declared)

    def get_placeholder(self, value: Any, compiler: Any, connection: Any) -> str:
        """A constraint is validated on values that have no column to take their type from."""
        return "%s" if hasattr(value, "as_sql") else "%s::tensor"

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return held(result(value))

    def get_prep_value(self, value: Any) -> str | None:
        return self._declared.parameter(super().get_prep_value(value))

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        # bulk_update and ArrayField cast to the column's type.
        return super().get_db_prep_save(self._declared.for_cast(value), connection)

    def to_python(self, value: Any) -> Any:
        """The array as it will be stored, so that the checks of uniqueness see that."""
        if value in self.empty_values:
            return None
        try:
            array = checked(value)
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise ValidationError(
                "Enter numbers in brackets, such as [1, 2.5]: %(cause)s",
                code="invalid",
                params={"cause": error},
            ) from error
        try:
            return held(assigned(array, self.dtype) if self.dtype else array)
        except ValueError as error:
            raise ValidationError("%(cause)s.", code="dtype", params={"cause": error}) from error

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
        if options.get("form_class") is None:
            options |= {"form_class": TensorFormField, "dtype": self.dtype}
        empty = {"empty_value": None} if self.null else {}
        return super().formfield(**{**empty, **options})

    def get_transform(self, name: str) -> Any:
        """`v__0` is `v[0]`, and `v__1_3` is `v[1:3]`."""
        found = re.fullmatch(r"(-?\d+)(?:_(-?\d+))?", name)
        if found is None:
            return super().get_transform(name)
        key = slice(int(found[1]), int(found[2])) if found[2] else int(found[1])
        return functools.partial(SubscriptTransform, key=key)

    def slice_expression(self, expression: Any, start: int, length: int | None) -> Any:
        """`F("v")[1:3]`. Django counts `start` from 1."""
        stop = None if length is None else start - 1 + length
        return SubscriptTransform(expression, key=slice(start - 1, stop))


class SubscriptTransform(models.Transform):
    """A part of a tensor, which keeps its dtype."""

    def __init__(self, expression: Any, key: Any) -> None:
        super().__init__(expression)
        self.key = key

    @property
    def identity(self) -> tuple[Any, ...]:
        # A slice cannot be hashed before Python 3.12.
        return (type(self), self.lhs, repr(self.key))

    def _resolve_output_field(self) -> TensorField:
        whole = self.lhs.output_field
        return TensorField(getattr(getattr(whole, "output_field", whole), "dtype", None))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        sql, parameters = compiler.compile(self.lhs)
        return "".join(subscript_sql(f"({sql})", self.key, lambda bound: False)), parameters
