"""A store in PostgreSQL, which replicas can share. It needs the extra `postgres`."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg import errors, sql

from ._connections import Connections
from .driver import Store

if TYPE_CHECKING:
    from psycopg_pool import ConnectionPool

__all__ = ["PostgresStore"]

_NAME = "[A-Za-z_][A-Za-z0-9_]{0,62}"
# The TypeScript package uses the same table.
_MAKE_TABLE = """
    CREATE TABLE IF NOT EXISTS {table} (key text COLLATE "C" PRIMARY KEY, value bytea NOT NULL)
"""
_INSERT = "INSERT INTO {table} (key, value) VALUES (%(key)s, %(value)s) ON CONFLICT (key)"
# "0" follows "/", so this range is all that is below the key. Unlike LIKE, it always has the index.
_IS_BELOW = "key > %(key)s::text || '/' AND key < %(key)s::text || '0'"
_NEXT_SEGMENT = "split_part(substr(key, length(%(key)s::text) + 2), '/', 1)"
# Replicas that make the table at the same moment all pass IF NOT EXISTS, and all but one then fail.
_MADE_BY_ANOTHER = (errors.UniqueViolation, errors.DuplicateTable, errors.DuplicateObject)


class PostgresStore(Store):
    """Takes a connection string, or the application's own `psycopg_pool.ConnectionPool`.

    It connects at its first use, and makes `table` if that is missing. The name may have a schema
    before it. A call gives up after `timeout` seconds of waiting for a connection or an answer.
    """

    def __init__(
        self,
        connection: str | ConnectionPool[Any],
        *,
        table: str = "baton_store",
        timeout: float = 2.0,
    ) -> None:
        if not isinstance(table, str) or not re.fullmatch(rf"({_NAME}\.)?{_NAME}", table):
            raise ValueError(f"table must be a name such as app.baton_store, not {table!r}")
        self._table = sql.Identifier(*table.split("."))
        self._connections = Connections(connection, timeout)

    def read(self, key: str) -> bytes | None:
        values = self._query("SELECT value FROM {table} WHERE key = %(key)s", key=key)
        return values[0] if values else None

    def write(self, key: str, text: str) -> None:
        self._query(f"{_INSERT} DO UPDATE SET value = excluded.value", key=key, value=text.encode())

    def create(self, key: str, text: str) -> bool:
        return bool(self._query(f"{_INSERT} DO NOTHING RETURNING 1", key=key, value=text.encode()))

    def remove(self, key: str) -> None:
        self._query(f"DELETE FROM {{table}} WHERE key = %(key)s OR {_IS_BELOW}", key=key)

    def close(self) -> None:
        """Close the store's idle connections. An application's pool stays open."""
        self._connections.close()

    def _query(self, template: str, **parameters: str | bytes) -> list[Any]:
        statement = sql.SQL(template).format(table=self._table)
        try:
            try:
                return self._connections.execute(statement, parameters)
            except errors.UndefinedTable:
                # Only now, so that a role which may not make tables can use one that is there.
                self._make_table()
                return self._connections.execute(statement, parameters)
        except psycopg.Error as error:
            cause = str(error).strip().partition("\n")[0]
            raise OSError(f"PostgreSQL: {cause}") from error

    def _make_table(self) -> None:
        with suppress(*_MADE_BY_ANOTHER):
            self._connections.execute(sql.SQL(_MAKE_TABLE).format(table=self._table), {})

    # Last, since below it `list` would name this method in a type.
    def list(self, key: str) -> list[str] | None:
        query = f"SELECT DISTINCT {_NEXT_SEGMENT} FROM {{table}} WHERE {_IS_BELOW}"
        return self._query(query, key=key) or None
