"""The context engine: Hermes' own compressor, with the guest asked first."""

import copy
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from agent.context_compressor import ContextCompressor

from .caller import calling_agent, calling_messages
from .compressor import compressor_arguments
from .database import Database
from .driver import DONE, Case, Fields, failed
from .guest import NAME
from .messages import PERSISTED, Message, count_prompts, fresh_context
from .occasion import Abilities, Occasion, contained
from .sessions import SESSIONS, Session

NOT_COMPACTED = failed("Hermes did not start the compaction")


@dataclass
class Handoff:
    """A brief that waits for Hermes to call `compress`."""

    brief: str
    keep_last: int
    report: Callable[[Case], None] = lambda _: None
    """Takes the effect's outcome, once Hermes has saved the new context."""
    title: str | None = None
    """There if the brief opens a child session."""
    was_in_place: bool = True


class Engine(ContextCompressor):
    name = NAME

    def __init__(self) -> None:
        agent = calling_agent()
        super().__init__(**compressor_arguments(agent))
        self._agent: Callable[[], Any] = weakref.ref(agent) if agent else lambda: None
        self._handoff: Handoff | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The database cannot be copied, and the rest is immutable."""
        twin = copy.copy(self)
        twin._agent, twin._handoff = lambda: None, None
        return twin

    def should_compress(self, prompt_tokens: int | None = None) -> bool:
        """Hermes asks this before each request: the only time that it can change the context."""
        with contained():
            self.withdraw()
            if session := self._session():
                self._pause(session, prompt_tokens)
                if self._handoff or session.compaction_wanted:
                    return True
        return bool(super().should_compress(prompt_tokens))

    def has_content_to_compress(self, messages: list[Message]) -> bool:
        """A brief can replace even the recent messages that Hermes' compressor must keep."""
        return bool(messages)

    def compress(
        self,
        messages: list[Message],
        current_tokens: int | None = None,
        focus_topic: str | None = None,
        force: bool = False,
        memory_context: str = "",
    ) -> list[Message]:
        """Never raises: Hermes 0.19 would send the next turn with no history."""
        with contained():
            if force:
                self.withdraw()
            if not self._handoff and (session := self._session()):
                self._offer_compaction(session, messages, current_tokens, focus_topic, force)
            if self._handoff:
                return self._replace(messages, self._handoff)
        self._handoff = None
        with contained():
            return list(
                super().compress(messages, current_tokens, focus_topic, force, memory_context)
            )
        return messages

    def on_session_start(self, session_id: str, **details: Any) -> None:
        """Hermes also calls this after each compaction, and names the id from before it."""
        super().on_session_start(session_id, **details)
        if details.get("boundary_reason") == "compression" and (session := self._session()):
            self._report_compaction(session, details["old_session_id"])

    def stage(self, handoff: Handoff) -> None:
        """Have the next `compress` return this brief."""
        if handoff.title is not None:
            # The child that Hermes opens for a compaction stays on the same agent, so it is
            # live with the same profile, in the terminal and the gateway alike.
            agent = self._agent()
            handoff.was_in_place, agent.compression_in_place = agent.compression_in_place, False
        self._handoff = handoff

    def withdraw(self) -> None:
        """Give up a handoff that Hermes never came for, as when another process held its lock."""
        if handoff := self._take_handoff():
            handoff.report(NOT_COMPACTED)

    def _automatic_compression_blocked(self) -> bool:
        """Hermes pauses after its summaries fail, but a brief needs no summary."""
        session = SESSIONS.find(self._session_id)
        if self._handoff or (session and (session.compaction_wanted or session.overflowed)):
            return False
        return bool(super()._automatic_compression_blocked())

    def _session(self) -> Session | None:
        if agent := self._agent():
            return SESSIONS.of(agent)
        if not self._session_db:
            return None
        # A copy has no agent, and knows only what Hermes gives to every engine.
        session = SESSIONS.get(self._session_id)
        session.database = Database(self._session_db)
        session.window, session.wall = self.context_length, self.threshold_tokens
        return session

    def _take_handoff(self) -> Handoff | None:
        handoff, self._handoff = self._handoff, None
        if handoff and handoff.title is not None:
            self._agent().compression_in_place = handoff.was_in_place
        return handoff

    def _pause(self, session: Session, tokens: int | None) -> None:
        # After a batch of tools Hermes passes the last count again, or 0; else its estimate.
        if tokens and tokens != self.last_real_prompt_tokens:
            session.counted, session.estimated = None, tokens
            Occasion(session).measure()
        messages = calling_messages()
        if session.compaction_wanted or not messages or not session.is_on_record(messages):
            return

        def open_session(successor: Fields) -> None:
            # The brief quotes any unseen results, and a waiting prompt stays as it was sent.
            keep_last = count_prompts(messages)
            self.stage(Handoff(successor["brief"], keep_last, occasion.resume, successor["title"]))

        abilities: Abilities = {
            "open-session": open_session,
            "request-compaction": lambda _: session.request_compaction(),
        }
        occasion = Occasion(session, abilities, messages)
        occasion.mark("paused")

    def _offer_compaction(
        self,
        session: Session,
        messages: list[Message],
        tokens: int | None,
        goal: str | None,
        forced: bool,
    ) -> None:
        requested = forced or session.compaction_wanted
        cause = "overflow" if session.overflowed else "requested" if requested else "threshold"
        session.compaction_wanted = session.overflowed = False
        session.estimated = session.estimated or tokens
        if not session.is_on_record(messages):
            return

        def replace_context(replacement: Fields) -> Case:
            # Hermes goes on by itself if it was working, so `carry-on` is not needed.
            self.stage(Handoff(replacement["brief"], replacement["keep_last"]))
            return DONE

        occasion = Occasion(session, {"replace-context": replace_context}, messages)
        occasion.mark("compacting", cause=cause, goal=goal)

    def _replace(self, messages: list[Message], handoff: Handoff) -> list[Message]:
        # Hermes reads the last summary's errors after any `compress`, and this clears them.
        self.on_session_end(self._session_id, messages)
        # Else Hermes ends the turn by writing the prompt over whatever now stands at its index.
        if agent := self._agent():
            agent._persist_user_message_override = None
        # Else, as it changes the id, Hermes appends a resumed history to the old session again.
        for message in messages:
            message[PERSISTED] = True
        return fresh_context(messages, handoff.brief, handoff.keep_last)

    def _report_compaction(self, session: Session, previous: str) -> None:
        handoff = self._take_handoff()
        session.counted = session.estimated = None
        if previous != session.id:
            SESSIONS.remove(previous)
        if handoff and handoff.title is not None and previous != session.id:
            with contained():
                Database(self._session_db).set_title(session.id, handoff.title)
            opening = {"session": session.id, "profile": session.profile, "prompted": True}
            handoff.report(Case("opened", opening))
            return
        if previous != session.id:
            Occasion(session).mark("renamed", previous=previous)
        if handoff:
            handoff.report(DONE)
        else:
            Occasion(session).mark("compacted")
