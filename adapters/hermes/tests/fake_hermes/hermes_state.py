import json
import sqlite3
import time
from contextlib import closing

from hermes_constants import get_hermes_home

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS sessions (
        id PRIMARY KEY, source, user_id, model_config, parent_session_id, started_at, ended_at,
        end_reason, title UNIQUE, cwd
    );
    CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY, session_id, role, content, api_content, tool_calls, tool_call_id,
        tool_name, timestamp, finish_reason, active DEFAULT 1, compacted DEFAULT 0
    );
"""


class SessionDB:
    MAX_TITLE_LENGTH = 100

    def __init__(self):
        self.db_path = get_hermes_home() / "state.db"
        self._execute_write(lambda connection: connection.executescript(SCHEMA))

    def _execute_write(self, write):
        with closing(sqlite3.connect(self.db_path)) as connection, connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA synchronous = OFF")
            return list(map(dict, write(connection)))

    def execute(self, statement, *values):
        return self._execute_write(lambda connection: connection.execute(statement, values))

    def insert(self, table, **row):
        places = ", ".join("?" * len(row))
        self.execute(
            f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({places})", *row.values()
        )

    def append_message(self, session_id, role, content, tool_calls=None, **columns):
        self.insert(
            "messages",
            session_id=session_id,
            role=role,
            content=f"\0json:{json.dumps(content)}" if isinstance(content, list) else content,
            tool_calls=tool_calls and json.dumps(tool_calls),
            timestamp=time.time(),
            **columns,
        )

    def get_session_title(self, session_id):
        rows = self.execute("SELECT title FROM sessions WHERE id = ?", session_id)
        return rows[0]["title"] if rows else None

    def get_messages_as_conversation(self, session_id):
        rows = self.execute("SELECT * FROM messages WHERE session_id = ? AND active", session_id)
        return [
            row | {"tool_calls": json.loads(row["tool_calls"] or "null"), "_db_persisted": True}
            for row in rows
        ]
