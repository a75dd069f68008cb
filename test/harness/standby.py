"""A hot standby of a throwaway server."""

import time
from collections.abc import Mapping, Sequence

from harness.queries import value
from harness.server import PATIENCE_SECONDS, Server


class Standby(Server):
    """A streaming copy of a running server: `with Standby(primary) as standby`.

    It has the primary's installation and settings, and then those given here. With
    `max_standby_streaming_delay` at 0, a query that holds up replay is cancelled at once.
    """

    def __init__(self, primary: Server, settings: Mapping[str, object] | None = None) -> None:
        self.primary = primary
        super().__init__(primary.settings | dict(settings or {}), installation=primary.installation)

    def _make_datadir(self, initdb: Sequence[str]) -> None:
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        self.primary.run("pg_basebackup", "-D", self.datadir, *options, as_server_user=True)

    def catch_up(self) -> None:
        """Wait until all that the primary has done so far is replayed."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self.primary.connect() as source, self.connect() as replica:
            # Only flushed WAL is sent, and VACUUM flushes none. This statement's commit does.
            end = value(source, "SELECT pg_logical_emit_message(true, 'standby', '')")
            while not value(replica, "SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", end):
                if time.monotonic() > deadline:
                    raise RuntimeError(f"the standby is not replaying:\n{self.log[-4000:]}")
                time.sleep(0.005)
