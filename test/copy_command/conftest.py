"""tensor-copy, run in this process against a database that the tests of a module share."""

import signal

import numpy as np
import pytest

import tensor_client.psycopg
from tensor_client.copy import command


class Copier:
    """Works in a scratch directory, on the table `t`."""

    def __init__(self, db, capsys):
        self.db = db
        self.capsys = capsys

    def run(self, *arguments):
        """The exit status, and all that it printed."""
        handler = signal.getsignal(signal.SIGTERM)
        status = command.run([*map(str, arguments), "-d", self.db.info.dsn])
        signal.signal(signal.SIGTERM, handler)
        return status, "".join(self.capsys.readouterr())

    def load(self, file, *options, table="t"):
        status, printed = self.run("load", file, table, *options)
        assert status == 0, printed
        return printed

    def save(self, query, file, *options):
        status, printed = self.run("save", query, file, *options)
        assert status == 0, printed
        return printed

    def refusal(self, *arguments):
        status, printed = self.run(*arguments)
        assert status == 1, printed
        return printed

    def rows(self, table="t"):
        query = f"SELECT id, name, value FROM {table} ORDER BY id"
        return self.db.execute(query, binary=True).fetchall()

    def listed(self, table="t"):
        return [(id, name, value.tolist()) for id, name, value in self.rows(table)]

    def columns(self, table="t"):
        """Each column's cells in the order of loading, with lists for tensors."""
        cursor = self.db.execute(f"TABLE {table}", binary=True)
        columns = zip(cursor.description, zip(*cursor, strict=True), strict=True)
        return {
            column.name: [c.tolist() if isinstance(c, np.ndarray) else c for c in cells]
            for column, cells in columns
        }

    def types(self, table="t"):
        query = """SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
            WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum"""
        return dict(self.db.execute(query, [table]).fetchall())

    def column_type(self):
        """None if there is no table."""
        query = """SELECT max(format_type(atttypid, atttypmod)) FROM pg_attribute
            WHERE attrelid = to_regclass('t') AND attname = 'value'"""
        return self.db.execute(query).fetchone()[0]


@pytest.fixture
def copier(module_db, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module_db.prepare_threshold = None
    tensor_client.psycopg.register(module_db)
    yield Copier(module_db, capsys)
    module_db.execute("DROP TABLE IF EXISTS t, again")
