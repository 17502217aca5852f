"""Runs statements on PostgreSQL, so that a server which is down or silent holds no request up."""

from __future__ import annotations

import inspect
import math
import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import scalar_row

if TYPE_CHECKING:
    from psycopg_pool import ConnectionPool

MAX_OWN_CONNECTIONS = 4
# One request makes several calls. After one has timed out, the rest fail at once for this long.
REST_S = 5.0


class Connections:
    def __init__(self, source: str | ConnectionPool[Any], timeout_s: float) -> None:
        if not isinstance(timeout_s, int | float) or not 0 < timeout_s < math.inf:
            raise ValueError(f"timeout must be a number of seconds, not {timeout_s!r}")
        if not isinstance(source, str) and not _is_synchronous_pool(source):
            raise TypeError(
                "connection must be a connection string or a psycopg_pool.ConnectionPool, "
                f"not {type(source).__name__}"
            )
        self._pool = _OwnPool(source) if isinstance(source, str) else source
        self._timeout_s = timeout_s
        self._rests_until = -math.inf

    def execute(self, statement: sql.Composed, parameters: Mapping[str, object]) -> list[Any]:
        """Commit one statement, and return the first column of its rows."""
        began = time.monotonic()
        if began < self._rests_until:
            raise psycopg.OperationalError("the server did not answer in time a moment ago")
        try:
            try:
                return self._execute_once(statement, parameters)
            except _ConnectionLost:
                # The server may have restarted while the connection lay idle.
                return self._execute_once(statement, parameters)
        except psycopg.OperationalError:
            if time.monotonic() - began >= self._timeout_s:
                self._rests_until = time.monotonic() + REST_S
            raise

    def close(self) -> None:
        if isinstance(self._pool, _OwnPool):
            self._pool.close()

    def _execute_once(self, statement: sql.Composed, parameters: Mapping[str, object]) -> list[Any]:
        with (
            self._pool.connection(self._timeout_s) as connection,
            _deadline(connection, self._timeout_s),
            # An application's pool may have a row factory of its own.
            connection.cursor(row_factory=scalar_row) as cursor,
        ):
            try:
                # A prepared statement would not survive PgBouncer.
                cursor.execute(statement, parameters, prepare=False)
                values = cursor.fetchall() if cursor.description else []
                connection.commit()
            except psycopg.OperationalError as error:
                if connection.broken:
                    raise _ConnectionLost(str(error)) from error
                raise
            return values


class _ConnectionLost(psycopg.OperationalError):
    pass


class _OwnPool:
    """Connects on the caller's thread.

    psycopg_pool connects on threads of its own, which a forked process lacks. It also answers a
    wrong password or a refused connection only with a timeout.
    """

    def __init__(self, connection_string: str) -> None:
        try:
            conninfo_to_dict(connection_string)
        except psycopg.ProgrammingError:
            # psycopg's message quotes the string, which may hold a password.
            raise ValueError("connection is not a PostgreSQL connection string") from None
        self._connection_string = connection_string
        self._by_process: dict[int, tuple[threading.Semaphore, list[psycopg.Connection]]] = {}

    @contextmanager
    def connection(self, timeout: float) -> Iterator[psycopg.Connection]:
        places, idle = self._of_this_process()
        if not places.acquire(timeout=timeout):
            raise psycopg.OperationalError(f"no connection was free within {timeout:g} s")
        try:
            connection = _take(idle) or psycopg.connect(
                self._connection_string, autocommit=True, connect_timeout=math.ceil(timeout)
            )
            try:
                yield connection
            except BaseException:
                # What broke this connection has probably broken the idle ones too.
                connection.close()
                self.close()
                raise
            idle.append(connection)
        finally:
            places.release()

    def close(self) -> None:
        _, idle = self._of_this_process()
        while connection := _take(idle):
            connection.close()

    def _of_this_process(self) -> tuple[threading.Semaphore, list[psycopg.Connection]]:
        """A child must neither use nor close the connections that it has inherited."""
        unused = threading.Semaphore(MAX_OWN_CONNECTIONS)
        return self._by_process.setdefault(os.getpid(), (unused, []))


def _take(idle: list[psycopg.Connection]) -> psycopg.Connection | None:
    try:
        return idle.pop()
    except IndexError:
        return None


def _is_synchronous_pool(source: Any) -> bool:
    return hasattr(source, "getconn") and not inspect.iscoroutinefunction(source.getconn)


@contextmanager
def _deadline(connection: psycopg.Connection[Any], timeout_s: float) -> Iterator[None]:
    """Breaks the connection after the timeout. A frozen server would enforce none of its own."""
    has_passed = threading.Event()
    with socket.socket(fileno=socket.dup(connection.fileno())) as channel:

        def hang_up() -> None:
            has_passed.set()
            with suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(timeout_s, hang_up)
        timer.start()
        try:
            yield
        except psycopg.OperationalError as error:
            if has_passed.is_set():
                raise psycopg.OperationalError(f"no answer within {timeout_s:g} s") from error
            raise
        finally:
            timer.cancel()
            timer.join()
