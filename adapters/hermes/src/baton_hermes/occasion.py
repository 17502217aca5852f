"""Sends one event to the guest, and performs the effects that follow from it."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TypeAlias

from agent.runtime_cwd import resolve_agent_cwd

from .driver import (
    DONE,
    MISSING,
    Case,
    Entry,
    Fields,
    Repositories,
    Store,
    advance,
    find_process,
    read_project_settings,
)
from .guest import DRIVER, NAME, RECALL_TOOL, stamp
from .messages import Message, attached_images, for_guest, recent, tail
from .needs import LACKS, hermes_version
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
        if "new-session" in LACKS:
            self.abilities.pop("open-session", None)
        agent = session.agent()
        if agent and messages and "note" not in LACKS:
            self.abilities["ask-model"] = lambda question: ask_model(agent, messages, question)

    def measure(self) -> None:
        self._send("on-usage", {"reading": self.session.reading()})

    def mark(self, moment: str, extra: dict[str, str] | None = None, **fields: object) -> None:
        self._send(
            "on-turn", {"moment": Case(moment, fields or None), "extra": _pairs(extra or {})}
        )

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
            case Case("other", {"name": "read-recent", "fields": fields}):
                max_bytes = _field(fields, "max-bytes")
                return Case("tail", {"messages": recent(self._context(), int(max_bytes))})
            case Case("other", {"name": "carry-images", "fields": fields}):
                count, label = int(_field(fields, "count")), _field(fields, "label")
                images = attached_images(self._context())[-count:]
                if len(images) < count:
                    return MISSING
                self.session.carried_images = (label, images)
                return DONE
            case Case("other", {"name": "find-process", "fields": fields}):
                return find_process(_field(fields, "id"))
            case Case("other", {"name": "read-repository-id", "fields": fields}):
                return Repositories().read_id(_field(fields, "folder"))
            case Case("other", {"name": "write-repository-id", "fields": fields}):
                return Repositories().write_id(self.project(), _field(fields, "id"))
            case Case("notify", {"text": text}):
                self.notify(text)
                return DONE
            case Case(tag, fields) if tag in self.abilities:
                return self.abilities[tag](fields or {})
        return Store().perform(effect)

    def notify(self, text: str) -> None:
        agent = self.session.agent()
        if hasattr(agent, "_emit_status") and not getattr(agent, "suppress_status_output", False):
            agent._emit_status(text)
        else:
            print(text, file=sys.stderr)

    def project(self) -> Path:
        return Path(resolve_agent_cwd()).resolve()

    def transcript_source(self) -> str:
        """The id of the session whose rows are the transcript."""
        return self.session.id

    def facts(self) -> dict[str, str]:
        """What `host.extra` says of Hermes."""
        lacks = {f"lacks-{feature}": missing for feature, missing in dict(LACKS).items()}
        return {"adapter": "enabled", "version": hermes_version(), **lacks}

    def host_facts(self) -> dict[str, str]:
        """All of `host.extra`."""
        agent = self.session.agent()
        facts = {f"{fact}:hermes": value for fact, value in self.facts().items()}
        if agent and not getattr(agent, "compression_enabled", True):
            facts["compaction-off:hermes"] = "hermes config set compression.enabled true"
        if (engine := configured_engine()) != NAME:
            facts["context-engine"] = engine
        return facts

    def _send(self, entry: Entry, event: Fields) -> bool | None:
        self._task = DRIVER.task(entry, {"stamp": stamp(self.session.id), **event})
        # A reading touches no file, and must not wait for a recording.
        with nullcontext() if entry == "on-usage" else self.session.recorder.other_task():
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
            "extra": Repositories().describe(self.project()),
        }

    def _host(self) -> Fields:
        agent = self.session.agent()
        return {
            "name": "hermes",
            "abilities": list(self.abilities),
            "inject_limit": self.inject_limit,
            "recall_tool": RECALL_TOOL
            if not agent or RECALL_TOOL in agent.valid_tool_names
            else None,
            "store_path": str(Store().root),
            "extra": _pairs(self.host_facts()),
        }


class Recording(Occasion):
    def __init__(self, session: Session, *, is_working: bool, is_stopped: bool = False) -> None:
        super().__init__(session)
        self._fields = {
            "is-working": str(is_working).lower(),
            "is-stopped": str(is_stopped).lower(),
            "process": str(os.getpid()),
        }
        self._has_more = False

    def __call__(self) -> bool:
        """Have the guest record what is new, and say whether a long transcript has more."""
        self._has_more = False
        with contained():
            self.mark("other", name="record", fields=_pairs(self._fields))
        return self._has_more

    def perform(self, effect: Case) -> Case | None:
        match effect:
            case Case("other", {"name": "record-again"}):
                self._has_more = True
                return DONE
        return super().perform(effect)


@contextmanager
def contained() -> Iterator[None]:
    """Keep a fault of Baton's from failing the user's turn."""
    try:
        yield
    except Exception:
        log.exception("Baton left this step to Hermes")


def _field(pairs: list[Fields], name: str) -> str:
    return next((pair["value"] for pair in pairs if pair["name"] == name), "")


def _pairs(values: dict[str, str]) -> list[Fields]:
    return [{"name": name, "value": value} for name, value in values.items()]
