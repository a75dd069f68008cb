"""The extension and its index, for migrations."""

from typing import Any

from django.contrib.postgres.indexes import PostgresIndex
from django.contrib.postgres.operations import CreateExtension


class TensorExtension(CreateExtension):
    """The migration operation that runs `CREATE EXTENSION tensor`."""

    def __init__(self, **options: Any) -> None:
        super().__init__("tensor", **options)


class TensorFlatIndex(PostgresIndex):
    """The index for exact search, on one field or one expression."""

    suffix = "tensor_flat"
