"""Conversations in Hermes' `state.db`, with the rows that compaction archived."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ._driver import Rows

# A compaction that changes the id ends the session for this reason and names it as the parent.
# After 0.19 the child begins just before that. A branch or a subagent names it in its settings too.
_LINEAGE = """
    WITH RECURSIVE lineage(id) AS (
        VALUES (:session)
        UNION
        SELECT parent.id FROM lineage
        JOIN sessions child ON child.id = lineage.id
        JOIN sessions parent ON parent.id = child.parent_session_id
        WHERE parent.end_reason = 'compression' AND (
            child.started_at >= parent.ended_at
            OR NOT instr(coalesce(child.model_config, ''), parent.id)
        )
    )
"""
# After 0.19, a headless run has a source of its own.
_FROM_A_TERMINAL = "source IN ('cli', 'oneshot')"
_ROWS_PER_CHUNK = 2000
_IN_STRETCHES = """
    json_each(:stretches) stretch JOIN messages
    ON session_id = json_extract(stretch.value, '$[0]')
    AND messages.id > json_extract(stretch.value, '$[1]')
    AND messages.id < json_extract(stretch.value, '$[2]')
"""
_ROWS = f"""
    SELECT id, session_id, role, content, api_content, tool_calls, tool_call_id, tool_name,
           timestamp, finish_reason, active, compacted
    FROM messages WHERE id IN (
        SELECT messages.id FROM {_IN_STRETCHES} AND messages.id > :position
        ORDER BY messages.id LIMIT {_ROWS_PER_CHUNK}
    ) ORDER BY id
"""
# `/undo` leaves its rows in place, neither active nor compacted.
_LAST_STANDING = """
    SELECT id FROM messages WHERE session_id = :session AND id > :after AND id < :before
    AND (active OR compacted) ORDER BY id DESC LIMIT 1
"""
_NO_END = 1 << 62
# `/branch` writes its copies one after another, and nobody sends a prompt so soon after it.
_COPYING_S = 1.0
_IS_LOCAL = "source IN ('cli', 'oneshot', 'tui', 'desktop', 'acp')"
# A script may name a source of its own, but only a platform's chat has a user's id.
_FROM_A_GATEWAY = f"source = 'api_server' OR (user_id IS NOT NULL AND NOT {_IS_LOCAL})"
_STRUCTURED_CONTENT = "\0json:"


class Stretch(NamedTuple):
    """A session's rows between two ids."""

    session: str
    after: int
    before: int


class Database:
    """`host` is Hermes' `SessionDB`. Reads use their own connection, and not its lock."""

    def __init__(self, host: Any) -> None:
        self.host = host

    def lineage(self, session: str) -> list[str]:
        """The ids that this conversation has had, newest first."""
        with self._query(f"{_LINEAGE} SELECT id FROM lineage", session=session) as rows:
            return [row["id"] for row in rows]

    def read(self, session: str, position: int, max_bytes: int) -> Rows | None:
        lines: list[str] = []
        size = 0
        stretches = self._stretches(session)
        standing = self._last_standing(stretches, position)
        with self._query(_ROWS, stretches=json.dumps(stretches), position=position) as rows:
            for row in rows:
                lines.append(_line(row, previous=standing))
                if row["active"] or row["compacted"]:
                    standing = str(row["id"])
                size += len(lines[-1])
                position = row["id"]
                if size >= max_bytes:
                    break
        if not position:
            return None
        is_last = not lines or (size < max_bytes and len(lines) < _ROWS_PER_CHUNK)
        return Rows("".join(lines), position, is_last, live_row=standing or "")

    def live_row(self, session: str) -> str | None:
        """The id of the session's last row that has not been undone."""
        return self._last_standing([Stretch(session, 0, _NO_END)], _NO_END)

    def ends_in_undone_row(self, session: str) -> bool:
        query = """
            SELECT active, compacted FROM messages WHERE session_id = :session
            ORDER BY id DESC LIMIT 1
        """
        row = self._first(query, session=session)
        return row is not None and not any(row)

    def began_on_a_gateway(self, session: str) -> bool:
        query = f"SELECT 1 FROM sessions WHERE id = :session AND ({_FROM_A_GATEWAY})"
        return any(self._first(query, session=each.session) for each in self._stretches(session))

    def count_archived(self, session: str) -> int:
        return self._count(session, "active = 0 AND compacted = 1")

    def count_live_replies(self, session: str) -> int:
        return self._count(session, "active = 1 AND role = 'assistant'")

    def newest_in(self, folder: Path) -> str:
        """The terminal session that was last written to from this folder. Empty if none was."""
        query = f"""
            SELECT session_id FROM messages JOIN sessions ON sessions.id = session_id
            WHERE {_FROM_A_TERMINAL} AND cwd = :folder ORDER BY messages.id DESC LIMIT 1
        """
        row = self._first(query, folder=str(folder))
        return row["session_id"] if row else ""

    def latest_beginning(self) -> float | None:
        """When the latest terminal session that has a reply began, in seconds since the epoch."""
        query = f"""
            SELECT started_at FROM sessions WHERE {_FROM_A_TERMINAL} AND parent_session_id IS NULL
            AND EXISTS (
                SELECT 1 FROM messages WHERE session_id = sessions.id AND role = 'assistant'
            )
            ORDER BY started_at DESC LIMIT 1
        """
        row = self._first(query)
        return row["started_at"] if row else None

    def append_context(self, session: str, text: str) -> None:
        self.host.append_message(session, "user", text)

    def set_title(self, session: str, title: str) -> None:
        """Hermes' own setter strips zero-width non-joiners, which Persian needs to be read."""
        # Titles are unique. On a clash the session keeps the numbered one that Hermes gave it.
        statement = "UPDATE OR IGNORE sessions SET title = ? WHERE id = ?"
        values = (title[: self.host.MAX_TITLE_LENGTH], session)
        self.host._execute_write(lambda connection: connection.execute(statement, values))

    def _stretches(self, session: str, before: int = _NO_END) -> list[Stretch]:
        """The rows of a conversation.

        A branch opens with copies that have new times. The rows that they copy take their place,
        since it is by the times that the guest knows what was pruned or said off the record.
        """
        *later, first = self.lineage(session)
        stretches = [Stretch(each, 0, before) for each in later]
        query = f"""
            SELECT parent_session_id AS original, started_at,
                   (SELECT min(id) FROM messages WHERE session_id = :session) AS first_row
            FROM sessions WHERE id = :session AND {_IS_LOCAL}
            AND json_extract(model_config, '$._branched_from') = parent_session_id
        """
        branch = self._first(query, session=first)
        if not branch or not branch["first_row"] or branch["first_row"] >= before:
            return [*stretches, Stretch(first, 0, before)]
        own = Stretch(first, self._last_copy(first, branch), before)
        return [*stretches, own, *self._stretches(branch["original"], branch["first_row"])]

    def _last_standing(self, stretches: list[Stretch], up_to: int) -> str | None:
        found = (
            self._first(_LAST_STANDING, session=session, after=after, before=min(before, up_to + 1))
            for session, after, before in stretches
        )
        latest = max((row["id"] for row in found if row), default=None)
        return None if latest is None else str(latest)

    def _last_copy(self, session: str, branch: sqlite3.Row) -> int:
        """The id of the last row that `/branch` wrote. It gives a copy no `finish_reason`."""
        query = """
            SELECT role FROM messages WHERE session_id = :original AND id < :first_row
            AND active = 1 ORDER BY id DESC LIMIT 1
        """
        latest = self._first(query, **dict(branch))
        ends_in_a_prompt = latest and latest["role"] == "user"
        last, written_at = 0, branch["started_at"]
        query = """
            SELECT id, role, timestamp, finish_reason FROM messages WHERE session_id = :session
            ORDER BY id
        """
        with self._query(query, session=session) as rows:
            for row in rows:
                if row["finish_reason"] or row["timestamp"] > written_at + _COPYING_S:
                    break
                written_at = max(written_at, row["timestamp"])
                if row["role"] != "user" or ends_in_a_prompt:
                    last = row["id"]
        return last

    def _first(self, query: str, **parameters: object) -> sqlite3.Row | None:
        with self._query(query, **parameters) as rows:
            row: sqlite3.Row | None = rows.fetchone()
            return row

    def _count(self, session: str, condition: str) -> int:
        query = f"SELECT count(*) FROM messages WHERE session_id = :session AND {condition}"
        with self._query(query, session=session) as rows:
            return int(rows.fetchone()[0])

    @contextmanager
    def _query(self, query: str, **parameters: object) -> Iterator[sqlite3.Cursor]:
        address = f"{Path(self.host.db_path).resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            yield connection.execute(query, parameters)


def _line(row: sqlite3.Row, previous: str | None) -> str:
    fields = {**row, "previous": previous}
    if (row["content"] or "").startswith(_STRUCTURED_CONTENT):
        fields["content"] = _parsed(row["content"].removeprefix(_STRUCTURED_CONTENT))
    fields["tool_calls"] = _parsed(row["tool_calls"] or "null")
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _parsed(text: str) -> Any:
    """Damaged JSON stays text, so that it costs one field and not the session."""
    try:
        return json.loads(text)
    except ValueError:
        return text
