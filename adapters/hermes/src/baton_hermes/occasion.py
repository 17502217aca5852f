"""Sends one event to the guest, and performs the effects that follow from it."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from agent.runtime_cwd import resolve_agent_cwd

from .driver import (
    DONE,
    MISSING,
    Case,
    Entry,
    Fields,
    Store,
    advance,
    read_project_settings,
)
from .guest import DRIVER, NAME, RECALL_TOOL, stamp
from .messages import Message, for_guest, tail
from .sessions import Session, configured_engine
from .side_request import ask_model

Abilities: TypeAlias = dict[str, Callable[[Fields], Case | None]]
"""How to perform each optional effect, by name. To answer later, return None and `resume`."""

log = logging.getLogger(__name__)


class Occasion:
    """`messages` is the live context, where the caller has it."""

    inject_limit: int | None = None

    def __init__(
        self,
        session: Session,
        abilities: Abilities | None = None,
        messages: list[Message] | None = None,
    ) -> None:
        self.session = session
        self.abilities = abilities or {}
        self.messages = messages
        agent = session.agent()
        if agent and messages:
            self.abilities["ask-model"] = lambda question: ask_model(agent, messages, question)

    def measure(self) -> None:
        self._send("on-usage", {"reading": self.session.reading()})

    def mark(self, moment: str, **fields: object) -> None:
        self._send("on-turn", {"moment": Case(moment, fields or None)})

    def resume(self, outcome: Case) -> None:
        advance(self._task, self.perform, outcome)

    def perform(self, effect: Case) -> Case | None:
        database = self.session.database
        match effect:
            case Case("describe"):
                return Case("described", self._situation())
            case Case("read-project-settings"):
                return read_project_settings(self.project())
            case Case("read-transcript", {"position": position, "max_bytes": max_bytes}):
                source = self.transcript_source()
                return database.read(source, position, max_bytes) if database else MISSING
            case Case("read-tail"):
                return Case("tail", {"messages": list(map(for_guest, tail(self._context())))})
            case Case("notify", {"text": text}):
                self.notify(text)
                return DONE
            case Case(tag, fields) if tag in self.abilities:
                return self.abilities[tag](fields or {})
        return Store().perform(effect)

    def notify(self, text: str) -> None:
        agent = self.session.agent()
        if agent and not agent.suppress_status_output:
            agent._emit_status(text)
        else:
            print(text, file=sys.stderr)

    def project(self) -> Path:
        return Path(resolve_agent_cwd()).resolve()

    def transcript_source(self) -> str:
        """The id of the session whose rows are the transcript."""
        return self.session.id

    def _send(self, entry: Entry, event: Fields) -> bool | None:
        self._task = DRIVER.task(entry, {"stamp": stamp(self.session.id), **event})
        return advance(self._task, self.perform)

    def _context(self) -> list[Message]:
        if self.messages is None and (database := self.session.database):
            return list(database.host.get_messages_as_conversation(self.transcript_source()))
        return self.messages or []

    def _situation(self) -> Fields:
        session, source = self.session, self.transcript_source()
        database = session.database if source else None
        return {
            "host": self._host(),
            "audience": session.audience,
            "project": str(self.project()),
            "title": database and database.host.get_session_title(source),
            "transcript": database and {"name": database.lineage(source)[-1], "by_row": True},
            "profile": session.profile,
            "reading": session.reading(),
            "environment": _pairs({k: v for k, v in os.environ.items() if k.startswith("BATON_")}),
        }

    def _host(self) -> Fields:
        agent = self.session.agent()
        facts = {"adapter:hermes": "enabled"}
        engine = agent.context_compressor.name if agent else configured_engine()
        if engine != NAME:
            facts["context-engine"] = engine
        return {
            "name": "hermes",
            "abilities": list(self.abilities),
            "inject_limit": self.inject_limit,
            "recall_tool": RECALL_TOOL
            if not agent or RECALL_TOOL in agent.valid_tool_names
            else None,
            "store_path": str(Store().root),
            "extra": _pairs(facts),
        }


@contextmanager
def contained() -> Iterator[None]:
    """Keep a fault of Baton's from failing the user's turn."""
    try:
        yield
    except Exception:
        log.exception("Baton left this step to Hermes")


def _pairs(values: dict[str, str]) -> list[Fields]:
    return [{"name": name, "value": value} for name, value in values.items()]
