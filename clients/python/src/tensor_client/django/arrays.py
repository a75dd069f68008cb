"""`ArrayField(TensorField())`, which is also the output field of `ArrayAgg`."""

from typing import Any

from django.contrib.postgres.fields import ArrayField

from tensor_client._columns import split_array
from tensor_client._overriding import Method, override
from tensor_client.django.fields import TensorField
from tensor_client.django.forms import TensorListFormField


def _holds_tensors(field: ArrayField) -> bool:
    item = field.base_field
    return _holds_tensors(item) if isinstance(item, ArrayField) else isinstance(item, TensorField)


@override(ArrayField, when=_holds_tensors)
def _from_db_value(self: ArrayField, original: Method, value: Any, *context: Any) -> Any:
    return original(split_array(value), *context)


@override(ArrayField, when=_holds_tensors)
def get_db_prep_save(self: ArrayField, original: Method, value: Any, connection: Any) -> Any:
    if not isinstance(value, list | tuple):
        return original(value, connection)
    return [self.base_field.get_db_prep_save(item, connection) for item in value]


@override(ArrayField, when=_holds_tensors)
def to_python(self: ArrayField, original: Method, value: Any) -> Any:
    value = original(value)
    return [*map(self.base_field.to_python, value)] if isinstance(value, list | tuple) else value


@override(ArrayField, when=lambda field: isinstance(field.base_field, TensorField))
def formfield(self: ArrayField, original: Method, **options: Any) -> Any:
    return original(**{"form_class": TensorListFormField, **options})
