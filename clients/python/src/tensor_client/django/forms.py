"""Form fields that show tensors as text. The model field reads and checks what comes back."""

from typing import Any

import numpy as np
from django import forms
from django.contrib.postgres.forms import SimpleArrayField

from tensor_client.django.values import shown


class TensorFormField(forms.CharField):
    widget = forms.Textarea

    def __init__(self, *, dtype: str | None = None, **options: Any) -> None:
        self.dtype = dtype
        super().__init__(**options)

    def prepare_value(self, value: Any) -> Any:
        is_tensor = isinstance(value, np.ndarray | list | tuple)
        return shown(np.asarray(value), self.dtype) if is_tensor else value

    def to_python(self, value: Any) -> Any:
        """A disabled field is given its initial array."""
        return super().to_python(self.prepare_value(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(super().has_changed(self.prepare_value(initial), data))


class TensorListFormField(SimpleArrayField):
    """Semicolons part the tensors, since each has commas of its own."""

    widget = forms.Textarea

    def __init__(self, base_field: forms.Field, *, delimiter: str = ";", **options: Any) -> None:
        super().__init__(base_field, delimiter=delimiter, **options)

    def has_changed(self, initial: Any, data: Any) -> bool:
        texts = initial and [self.base_field.prepare_value(tensor) for tensor in initial]
        return bool(super().has_changed(texts, data))
