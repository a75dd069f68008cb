"""How a command connects: with the options of psql."""

import argparse
import getpass
import sys
from typing import Any

import psycopg


def add_connection_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("connection, as for psql; PG* variables work too").add_argument
    add("-d", "--dbname", default="", help="a database's name, a connection string or a URI")
    add("-h", "--host")
    add("-p", "--port")
    add("-U", "--username")
    add("-w", "--no-password", action="store_true", help="never ask for a password")
    add("-W", "--password", action="store_true", help="ask for a password at once")


def connect(options: argparse.Namespace, program: str) -> psycopg.Connection[Any]:
    """As in psql, what a connection string says comes before the other options."""
    given = {"host": options.host, "port": options.port, "user": options.username}
    if "=" in options.dbname or options.dbname.startswith(("postgres://", "postgresql://")):
        given |= psycopg.conninfo.conninfo_to_dict(options.dbname)
    elif options.dbname:
        given["dbname"] = options.dbname
    given |= {"client_encoding": "UTF8", "fallback_application_name": program}

    if not options.password:
        try:
            return psycopg.connect(autocommit=True, **given)
        except psycopg.OperationalError as error:
            may_ask = not options.no_password and sys.stdin.isatty()
            if not (may_ask and error.pgconn and error.pgconn.needs_password):
                raise
    return psycopg.connect(autocommit=True, **given | {"password": getpass.getpass()})
