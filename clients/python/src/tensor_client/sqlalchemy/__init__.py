"""A column type for SQLAlchemy 2.

Importing this package also teaches the type to reflection, `func`, `ARRAY` and the ORM.
"""

from tensor_client.sqlalchemy import arrays, functions, orm  # noqa: F401
from tensor_client.sqlalchemy.types import Tensor

__all__ = ["Tensor"]

# Alembic writes this path into migrations.
Tensor.__module__ = __name__
