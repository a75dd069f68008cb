"""NumPy arrays to and from PostgreSQL's `tensor` type.

`tensor_client.psycopg` and `tensor_client.asyncpg` each have a `register(connection)`.
`tensor_client.sqlalchemy`, `.alembic`, `.django` and `.pandas` serve those frameworks.
The functions here do the converting, and serve any other driver.
"""

from tensor_client._formats import from_binary, from_text, to_binary, to_text

__all__ = ["from_binary", "from_text", "to_binary", "to_text"]
