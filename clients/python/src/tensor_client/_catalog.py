"""Finding the type, whatever schema the extension is in and whatever the search path."""

FIND_TYPE = """
    SELECT n.nspname::pg_catalog.text, t.oid, t.typarray
    FROM pg_catalog.pg_extension e
    JOIN pg_catalog.pg_namespace n ON n.oid = e.extnamespace
    JOIN pg_catalog.pg_type t ON t.typnamespace = n.oid AND t.typname = 'tensor'
    WHERE e.extname = 'tensor'
"""

NOT_INSTALLED = "this database has no tensor type; run CREATE EXTENSION tensor first"
