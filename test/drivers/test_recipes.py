"""Runs the recipes for drivers, frameworks and files, and holds each to the output under it."""

import re
import secrets
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest

import harness
from harness import ROOT, Server

PAGES = ["drivers.md", "frameworks.md", "tensor-copy.md"]
TEXT = "".join((ROOT / "docs" / page).read_text() for page in PAGES)
TABLE = re.search(r"```sql\n(.*?)```", TEXT, re.DOTALL)[1]
# By the heading above it: a recipe's code and what it prints.
RECIPES = {
    heading: blocks.groups()
    for heading, section in re.findall(r"^#+ (.*)\n((?:(?!#+ ).*\n)*)", TEXT, re.MULTILINE)
    if (blocks := re.search(r"```\w+\n([^\0]*?)```\n\n```text\n([^\0]*?)```", section))
}
JDBC_DRIVER = Path("/usr/share/java/postgresql.jar")
# node-postgres, and what it loads from other packages.
NODE_PACKAGES = ["node-pg", "node-split2", "node-xtend"]


@pytest.fixture(scope="module")
def server():
    """JDBC cannot use a Unix socket, so this one also listens on loopback, behind a password."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {"listen_addresses": "127.0.0.1", "port": port}
    listening = Server(settings, initdb=["--auth-host=scram-sha-256"])
    listening.port = port
    with listening:
        yield listening


@pytest.fixture
def run(server, db, tmp_path):
    """Runs a command in a scratch directory, against a database that has the page's table."""
    db.execute(TABLE)
    environment = server.env | {
        "PGDATABASE": db.info.dbname,
        "PYTHONPATH": str(ROOT / "clients/python/src"),
    }

    def run_command(*command):
        if not shutil.which(command[0], path=environment["PATH"]):
            pytest.skip(f"needs {command[0]}")
        return harness.run(*command, cwd=tmp_path, env=environment, timeout=300)

    return run_command


def saved(heading, file):
    """Writes the recipe's code, and gives what it should print."""
    code, output = RECIPES[heading]
    file.write_text(code)
    return output


PYTHON_RECIPES = ["psycopg 3", "asyncpg", "psycopg without the adapter", "SQLAlchemy", "pandas"]
FILES = "Loading and saving files"


def test_no_recipe_is_left_out():
    assert {*RECIPES} == {*PYTHON_RECIPES, "Django", "psql", "node-postgres", "JDBC", FILES}


@pytest.mark.parametrize("heading", PYTHON_RECIPES)
def test_python(run, tmp_path, heading):
    output = saved(heading, tmp_path / "recipe.py")
    assert run(sys.executable, "recipe.py") == output


def test_django(run, db, tmp_path):
    output = saved("Django", recipe := tmp_path / "recipe.py")
    recipe.write_text(recipe.read_text().replace('"NAME": "shop"', f'"NAME": "{db.info.dbname}"'))
    assert run(sys.executable, "recipe.py") == output


def test_tensor_copy(run, tmp_path):
    output = saved(FILES, tmp_path / "recipe.sh")
    np.save(tmp_path / "features.npy", np.ones((3, 4), np.float32))
    (tmp_path / "words.csv").write_text("a,1,2,3\nb,4,5,6\n")
    script = f'tensor-copy() {{ {sys.executable} -m tensor_client.copy "$@"; }}; source recipe.sh'
    assert run("bash", "-ec", script) == output


def test_psql(run, tmp_path):
    output = saved("psql", tmp_path / "recipe.sql")
    (tmp_path / "items.csv").write_text('id,t\n1,"[[1, 2], [3, 4]]"\n')
    assert run("psql", "-XqAt", "--set=ON_ERROR_STOP=1", "--file=recipe.sql") == output


# Whatever they hold, and wherever a tensor is expected, raw bytes are refused with the way out.
TYPED_ARRAYS = """
import pg from "pg";
const client = new pg.Client();
await client.connect();
const outcomes = new Set();
for (const Type of [Float32Array, Float64Array, Int32Array, Uint8Array])
  for (const items of [[], [0], [1], [1, 0], [0, 0, 0, 0], [0.5, NaN], Array(384).fill(1)])
    for (const query of ["SELECT $1::tensor", "SELECT '[1]'::tensor * $1"])
      await client.query(query, [new Type(items)]).then(
        () => outcomes.add(`misread ${Type.name} ${items}`),
        (error) => outcomes.add(`${error.code} ${/tensor_from_bytes/.test(error.hint)}`));
console.log([...outcomes].join());
await client.end();
"""


def test_node_postgres(run, tmp_path):
    """The packages are unpacked, since apt will not install them beside another vendor's node."""
    if not shutil.which("apt-get"):
        pytest.skip("needs the node-pg package of Debian or Ubuntu")
    root = Path(harness.run(ROOT / "scripts/unpack", *NODE_PACKAGES).strip())
    shutil.copytree(root / "usr/share/nodejs", tmp_path / "node_modules", symlinks=True)
    output = saved("node-postgres", tmp_path / "recipe.mjs")
    assert run("node", "recipe.mjs") == output
    assert run("node", "--input-type=module", "--eval", TYPED_ARRAYS) == "22P03 true\n"


def test_jdbc(run, server, db, tmp_path):
    if not JDBC_DRIVER.exists():
        pytest.skip(f"needs {JDBC_DRIVER}")
    password = secrets.token_hex()
    db.execute(f"ALTER ROLE {server.user} PASSWORD '{password}'")
    url = f"jdbc:postgresql://127.0.0.1:{server.port}/{db.info.dbname}"
    url += f"?user={server.user}&password={password}"
    output = saved("JDBC", tmp_path / "Recipe.java")
    assert run("java", "--class-path", str(JDBC_DRIVER), "Recipe.java", url) == output
