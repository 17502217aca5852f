"""A real PostgreSQL server of the tests' own, which listens only on a Unix socket."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psycopg

PATIENCE_S = 120
USER = "baton"


def programs() -> Path:
    """Debian keeps the server's programs off PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        raise FileNotFoundError("PostgreSQL is missing: install it (on Debian, postgresql).")
    return Path(found).resolve().parent


class Server:
    def __init__(self) -> None:
        # Not under pytest's folders: they are closed to other users, and too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="baton-postgres-"))
        self._process: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count(1)
        self._how = {"env": {}, "cwd": self.folder}
        if os.getuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            # In a sandbox's user namespace, root reaches the socket only through its group.
            os.chown(self.folder, nobody.pw_uid, os.getgid())
            self.folder.chmod(0o710)
            self._how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        options = ["--auth=trust", f"--username={USER}", "--encoding=UTF8", "--no-sync"]
        initdb = [programs() / "initdb", *options, "data"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._how)

    def url(self, database: str) -> str:
        return f"postgresql://{USER}@/{database}?host={quote(str(self.folder))}"

    def start(self) -> None:
        """Returns when the server takes connections. Does nothing if it runs already."""
        if self._process:
            return
        options = ["-D", "data", "-k", self.folder, "-c", "listen_addresses=", "-c", "fsync=off"]
        log = self.folder / "log"
        with log.open("ab") as output:
            command = [programs() / "postgres", *options]
            self._process = subprocess.Popen(command, stderr=output, **self._how)
        deadline = time.monotonic() + PATIENCE_S
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
                return
            time.sleep(0.02)
        raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")

    def stop(self) -> None:
        """Breaks every connection, and keeps the data."""
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait(PATIENCE_S)
            self._process = None

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Meanwhile, the server keeps its connections open and answers none."""
        with psycopg.connect(self.url("postgres")) as connection:
            clients = "SELECT pid FROM pg_stat_activity WHERE datname LIKE 'test%'"
            processes = [self._process.pid, *(pid for (pid,) in connection.execute(clients))]
        try:
            _signal_all(processes, signal.SIGSTOP)
            yield
        finally:
            _signal_all(processes, signal.SIGCONT)

    def new_database(self) -> "Database":
        self.start()
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return Database(self, name)

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)


class Database:
    """An empty database. `url` suits both psycopg and node-postgres, in any network namespace."""

    def __init__(self, server: Server, name: str) -> None:
        self.url = server.url(name)
        self.start, self.stop, self.frozen = server.start, server.stop, server.frozen

    def query(self, statement: str, *parameters: object) -> list[tuple]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []


def _signal_all(processes: list[int], number: int) -> None:
    for process in processes:
        # A client may have just left.
        with suppress(ProcessLookupError):
            os.kill(process, number)
