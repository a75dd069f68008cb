"""A model field for Django, with its expressions, its index and its migration operation."""

from tensor_client.django import arrays  # noqa: F401
from tensor_client.django.expressions import (
    CosineDistance,
    L1Distance,
    L2Distance,
    MaxInnerProduct,
    Subscript,
    TensorValue,
)
from tensor_client.django.fields import TensorField
from tensor_client.django.schema import TensorExtension, TensorFlatIndex

__all__ = [
    "CosineDistance",
    "L1Distance",
    "L2Distance",
    "MaxInnerProduct",
    "Subscript",
    "TensorExtension",
    "TensorField",
    "TensorFlatIndex",
    "TensorValue",
]

# Migrations name a class by its module, and must outlast any rearranging of this package.
for _name in __all__:
    globals()[_name].__module__ = __name__
