"""Private installations of PostgreSQL that hold the extension, as scripts/stage makes them."""

import functools
import os
import pwd
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
NEWEST_VERSION = 18

# PostgreSQL refuses root. None means that servers run as the caller.
SERVER_USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def scratch_directory(prefix: str = "scratch") -> Path:
    """A new directory that servers can use, unlike the checkout or pytest's tmp_path.

    The calling script removes it at the end of the run.
    """
    if "TENSOR_WORK" not in os.environ:
        raise RuntimeError("run this through scripts/test or scripts/bench")
    path = Path(tempfile.mkdtemp(prefix=f"{prefix}.", dir=os.environ["TENSOR_WORK"]))
    if SERVER_USER:
        os.chown(path, SERVER_USER.pw_uid, SERVER_USER.pw_gid)
    return path


def run(*command: object, cwd: Path = ROOT, **options: Any) -> str:
    """What the program prints. If it fails, the error shows the end of that."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return str(done.stdout)


@functools.cache
def _stage(*arguments: str) -> Path:
    command = [str(ROOT / "scripts/stage"), *arguments]
    return Path(subprocess.check_output(command, text=True).strip())


@dataclass(frozen=True)
class Installation:
    bindir: Path

    @classmethod
    def of(cls, server: int | str = NEWEST_VERSION, *make_arguments: str) -> "Installation":
        """This checkout, built once a run for a major version or for "system".

        The default is the newest version, which has pgvector and PL/Python.
        """
        return cls(_stage(str(server), *make_arguments))

    @classmethod
    def around(cls, destdir: Path, server: int | str) -> "Installation":
        """Whatever was installed or unpacked into `destdir`, with that server around it."""
        return cls(_stage("--around", str(destdir), str(server)))

    @classmethod
    def of_commit(cls, commit: str, version: int | str = NEWEST_VERSION) -> "Installation":
        """An earlier commit, in a new directory that a test may change."""
        return cls(_stage("--commit", commit, str(scratch_directory()), str(version)))

    @property
    def pkglibdir(self) -> Path:
        return self._staged("--pkglibdir")

    @property
    def sharedir(self) -> Path:
        return self._staged("--sharedir")

    def _staged(self, option: str) -> Path:
        # pg_config is a link, so it describes the original installation.
        command = [str(self.bindir / "pg_config"), "--bindir", option]
        bindir, directory = subprocess.check_output(command, text=True).splitlines()
        return Path(str(self.bindir).removesuffix(bindir) + directory)
