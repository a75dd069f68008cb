"""A throwaway server on a Unix socket, and the check that none of its processes crashed."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import psycopg
from psycopg import sql

from harness.installation import ROOT, SERVER_USER, Installation, scratch_directory

Connection = psycopg.Connection[Any]

PATIENCE_SECONDS = 120
_CRASH_LINES = (ROOT / "scripts/lib/crash.regex").read_text().splitlines()
CRASH = re.compile("|".join(line for line in _CRASH_LINES if line[0] != "#"), re.MULTILINE)


class ServerCrashed(AssertionError):
    """A server process died. The message is the log from that point."""


class Server:
    """A new cluster. `with Server(...) as server` starts it and removes it afterwards.

    settings      postgresql.conf entries
    env           extra environment of the server's processes, such as LD_PRELOAD
    limits        resource limits by prlimit's names, such as {"as": 2**30}
    installation  another build or major version: Installation.of(14)
    initdb        extra arguments for initdb

    The first three stay as the attributes `settings`, `server_env` and `limits`,
    which each start reads anew. `directory` holds the socket, the log and
    `datadir`, and is a place for files that the server must read or write.
    """

    port = 5432
    user = "postgres"
    live: ClassVar[list["Server"]] = []

    def __init__(
        self,
        settings: Mapping[str, object] | None = None,
        *,
        env: Mapping[str, str] | None = None,
        limits: Mapping[str, int] | None = None,
        installation: Installation | None = None,
        initdb: Sequence[str] = (),
    ) -> None:
        self.settings = dict(settings or {})
        self.server_env = dict(env or {})
        self.limits = dict(limits or {})
        self.directory = scratch_directory("server")
        self.installation = installation or Installation.of()
        self.bindir = self.installation.bindir
        self.host = str(self.directory)
        self.datadir = self.directory / "data"
        self.logfile = self.directory / "log"
        self._postmaster: subprocess.Popen[bytes] | None = None
        self._checked_bytes = 0
        self._database_numbers = itertools.count(1)

        self.logfile.touch()
        self._make_datadir(initdb)
        with (self.datadir / "postgresql.conf").open("a") as conf:
            conf.write((ROOT / "scripts/lib/postgresql.conf").read_text())
            conf.write(f"unix_socket_directories = '{self.host}'\n")
        Server.live.append(self)

    def _make_datadir(self, initdb: Sequence[str]) -> None:
        options = ["--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync", *initdb]
        self.run("initdb", "-D", self.datadir, "-U", self.user, *options, as_server_user=True)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if not isinstance(error, KeyboardInterrupt):
                self.check()
        finally:
            self.close()

    # Clients

    @property
    def env(self) -> dict[str, str]:
        """A whole environment in which client programs find this server."""
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PG")}
        return inherited | {
            "PATH": f"{self.bindir}:{os.environ['PATH']}",
            "PGHOST": self.host,
            "PGPORT": str(self.port),
            "PGUSER": self.user,
            "PGDATABASE": "postgres",
        }

    def conninfo(self, dbname: str = "postgres") -> str:
        return f"host={self.host} port={self.port} user={self.user} dbname={dbname}"

    def connect(self, dbname: str = "postgres", **options: Any) -> Connection:
        """A psycopg connection, in autocommit mode unless `options` say otherwise."""
        options.setdefault("autocommit", True)
        return psycopg.connect(self.conninfo(dbname), **options)

    def run(
        self,
        program: str,
        *arguments: object,
        input: str | None = None,
        check: bool = True,
        cwd: Path | None = None,
        as_server_user: bool = False,
    ) -> subprocess.CompletedProcess[str]:
        """Run one of the installation's programs against this server, capturing its output."""
        command = [str(self.bindir / program), *map(str, arguments)]
        done = subprocess.run(
            _unprivileged() + command if as_server_user else command,
            input=input or "",
            env=self.env,
            cwd=cwd or self.directory,
            capture_output=True,
            text=True,
        )
        if check and done.returncode:
            raise RuntimeError(f"{program} exited with {done.returncode}:\n{done.stderr}")
        return done

    def psql(self, *arguments: object, dbname: str = "postgres", **options: Any) -> str:
        """What psql prints, unaligned and without headings; an error raises.

        `options` are those of `run`, which also gives the status and stderr.
        """
        flags = ["-XqAt", "--set=ON_ERROR_STOP=1", "--dbname", dbname]
        return self.run("psql", *flags, *arguments, **options).stdout

    def create_database(self, name: str | None = None, *, extension: bool = True) -> str:
        """Make a database, with the extension unless told not to, and return its name."""
        name = name or f"test_{next(self._database_numbers)}"
        template = self._template() if extension else "template0"
        with self.connect() as admin:
            statement = sql.SQL("CREATE DATABASE {} TEMPLATE {}")
            admin.execute(statement.format(sql.Identifier(name), sql.Identifier(template)))
        return name

    def drop_database(self, name: str) -> None:
        with self.connect() as admin:
            admin.execute(sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))

    @contextlib.contextmanager
    def database(self, *, extension: bool = True) -> Iterator[Connection]:
        """A connection to a database that lasts as long as the `with` block."""
        name = self.create_database(extension=extension)
        try:
            with contextlib.closing(self.connect(name)) as connection:
                yield connection
        finally:
            if self.running:
                self.wait_until_ready()
                self.drop_database(name)

    def _template(self) -> str:
        """Copying a database is quicker than running the install script in each."""
        name = "tensor_template"
        with self.connect() as admin:
            if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
                self.create_database(name, extension=False)
                try:
                    self.psql("-c", "CREATE EXTENSION tensor", dbname=name)
                except RuntimeError:
                    self.drop_database(name)
                    raise
        return name

    # The processes

    @property
    def running(self) -> bool:
        return self._postmaster is not None and self._postmaster.poll() is None

    @property
    def pid(self) -> int:
        """The postmaster's process id."""
        assert self._postmaster, "the server is not running"
        return self._postmaster.pid

    @property
    def log(self) -> str:
        return self.logfile.read_text(errors="replace")

    def start(self) -> None:
        assert not self.running, "the server is already running"
        command = [
            # The server must not outlive a test run that is itself killed.
            *_unprivileged("--pdeathsig=QUIT"),
            *["prlimit", "--core=0", *(f"--{name}={n}" for name, n in self.limits.items())],
            *["env", *(f"{name}={value}" for name, value in self.server_env.items())],
            *[str(self.bindir / "postgres"), "-D", str(self.datadir)],
            *(f"--{name}={value}" for name, value in self.settings.items()),
        ]
        with self.logfile.open("ab") as log:
            self._postmaster = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                cwd=self.directory,
                start_new_session=True,
            )
        self.wait_until_ready()

    def stop(self, *, immediate: bool = False) -> None:
        """Shut down cleanly, or with `immediate` without a checkpoint."""
        if self._postmaster:
            self._postmaster.send_signal(signal.SIGQUIT if immediate else signal.SIGINT)
            self._postmaster.wait(PATIENCE_SECONDS)
            self._postmaster = None

    def restart(self) -> None:
        self.stop()
        self.start()

    def kill(self) -> None:
        """SIGKILL every process of the server. The next `start` runs crash recovery."""
        assert self._postmaster, "the server is not running"
        # Stopped first, so that it neither forks nor logs its children's deaths.
        self._postmaster.send_signal(signal.SIGSTOP)
        os.waitpid(self.pid, os.WUNTRACED)
        children = [pid for pid, parent in _living_processes().items() if parent == self.pid]
        for pid in [*children, self.pid]:
            os.kill(pid, signal.SIGKILL)
        self._postmaster.wait()
        self._postmaster = None
        # A new postmaster refuses to start while one of them holds the shared memory.
        while _living_processes().keys() & children:
            time.sleep(0.01)

    def close(self) -> None:
        """Stop the server and delete its files."""
        self.stop(immediate=True)
        Server.live.remove(self)
        shutil.rmtree(self.directory)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while psycopg.pq.PGconn.ping(self.conninfo().encode()) != psycopg.pq.Ping.OK:
            if not self.running or time.monotonic() > deadline:
                raise RuntimeError(f"the server is not accepting connections:\n{self.log[-4000:]}")
            time.sleep(0.02)

    def check(self) -> None:
        """Raise ServerCrashed if a process has crashed since the last check."""
        if self.running:
            # Once the postmaster answers, it has logged any death and recovered from it.
            self.wait_until_ready()
        with self.logfile.open("rb") as log:
            log.seek(self._checked_bytes)
            news = log.read().decode(errors="replace")
            self._checked_bytes = log.tell()
        if crash := CRASH.search(news):
            raise ServerCrashed(news[news.rfind("\n", 0, crash.start()) + 1 :][:6000])


def _unprivileged(*options: str) -> list[str]:
    """The start of a command line that runs the rest as the server's user."""
    if SERVER_USER:
        user = [f"--reuid={SERVER_USER.pw_uid}", f"--regid={SERVER_USER.pw_gid}"]
        return ["setpriv", *user, "--clear-groups", *options]
    return ["setpriv", *options] if options else []


def _living_processes() -> dict[int, int]:
    """The parent of each process that is not a zombie."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    return parents
