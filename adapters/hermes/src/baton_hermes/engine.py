"""The context engine: Hermes' own compressor, with the guest asked first."""

import copy
import inspect
import logging
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from agent.context_compressor import ContextCompressor
from agent.model_metadata import estimate_request_tokens_rough

from ._driver import Cause, Failed, Fields, Handlers, Opening, Replacement, Successor
from .caller import calling_agent, calling_messages
from .commands import recall
from .compressor import compressor_arguments
from .conversations import CONVERSATIONS, Conversation
from .database import Database
from .guest import NAME, RECALL_SCHEMA
from .handlers import session_of
from .images import CarriedImages
from .messages import PERSISTED, Message, count_prompts
from .needs import LACKS
from .new_context import add_after_summary, check_size, fresh_context
from .outgoing import as_sent

log = logging.getLogger(__name__)


@dataclass
class Handoff:
    """A brief that waits for Hermes to call `compress`."""

    brief: str
    keep_last: int
    images: CarriedImages
    title: str | None = None
    """There if the brief opens a child session."""
    saved: Future[Opening] = field(default_factory=Future)
    """Names the session in which Hermes has saved the new context."""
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
        if self._is_due(prompt_tokens):
            return True
        # Hermes asks with the last count after a batch of tools, and then with an estimate that
        # includes their results. It heeds the second answer only three times in a turn, and the
        # first always, so the first must allow for the results too.
        with contained():
            estimate = self._estimate_after_tools(prompt_tokens)
            if estimate and not self.should_defer_preflight_to_real_usage(estimate):
                return self._is_due(estimate)
        return False

    def has_content_to_compress(self, messages: list[Message]) -> bool:
        """A brief can replace even the recent messages that Hermes' compressor must keep."""
        return bool(messages)

    def compress(
        self,
        messages: list[Message],
        current_tokens: int | None = None,
        focus_topic: str | None = None,
        force: bool = False,
        **options: Any,
    ) -> list[Message]:
        """Never raises: Hermes 0.19 would send the next turn with no history."""
        with contained():
            if force:
                self.withdraw()
            if not self._handoff and (conversation := self._conversation()):
                self._offer_compaction(conversation, messages, current_tokens, focus_topic, force)
            if self._handoff:
                return self._replace(messages, self._handoff)
        with contained():
            self.withdraw("Baton could not build the new context. Hermes' log has the cause")
        with contained():
            # Hermes offers every option to a method with `**`, but its own only those it names.
            known = inspect.signature(super().compress).parameters
            options = {name: value for name, value in options.items() if name in known}
            summarised = list(
                super().compress(messages, current_tokens, focus_topic, force, **options)
            )
            if summarised != messages and not getattr(self, "_last_compress_aborted", False):
                self._follow_summary(summarised)
            return summarised
        return messages

    def on_session_start(self, session_id: str, **details: Any) -> None:
        """Hermes also calls this after each compaction, and names the id from before it."""
        super().on_session_start(session_id, **details)
        follows_compaction = details.get("boundary_reason") == "compression"
        if follows_compaction and (conversation := self._conversation()):
            self._report_compaction(conversation, details["old_session_id"])

    def get_tool_schemas(self) -> list[Fields]:
        """Newer versions hide a plugin's tools behind a search, but not an engine's."""
        return [RECALL_SCHEMA]

    def handle_tool_call(self, name: str, arguments: Fields, **_: Any) -> str:
        conversation = self._conversation()
        return recall(arguments, conversation.id if conversation else "")

    def stage(self, handoff: Handoff) -> None:
        """Have the next `compress` return this brief."""
        if handoff.title is not None:
            # The child that Hermes opens for a compaction stays on the same agent, so it is
            # live with the same profile, in the terminal and the gateway alike.
            agent = self._agent()
            handoff.was_in_place, agent.compression_in_place = agent.compression_in_place, False
        self._handoff = handoff

    def withdraw(self, cause: str = "Hermes did not start the compaction") -> None:
        """Give up the handoff that waits, as when another process held Hermes' lock."""
        if handoff := self._take_handoff():
            handoff.saved.set_exception(Failed(cause))

    def _automatic_compression_blocked(self, **options: Any) -> bool:
        """Hermes pauses after its summaries fail, but a brief needs no summary."""
        conversation = CONVERSATIONS.find(self._session_id)
        is_needed = conversation and (conversation.compaction_wanted or conversation.overflowed)
        if self._handoff or is_needed:
            return False
        return bool(super()._automatic_compression_blocked(**options))

    def _is_due(self, tokens: int | None) -> bool:
        with contained():
            self.withdraw()
            if conversation := self._conversation():
                self._pause(conversation, tokens)
                if self._handoff or conversation.compaction_wanted:
                    return True
        return bool(super().should_compress(tokens))

    def _estimate_after_tools(self, tokens: int | None) -> int | None:
        """The size of the next request, if Hermes has asked with the count of the last one."""
        agent, messages = self._agent(), calling_messages()
        if not agent or not messages or messages[-1]["role"] != "tool":
            return None
        if tokens != self.last_real_prompt_tokens or self.get_active_compression_failure_cooldown():
            return None
        return int(
            estimate_request_tokens_rough(as_sent(agent, messages).messages, tools=agent.tools)
        )

    def _conversation(self) -> Conversation | None:
        if agent := self._agent():
            return CONVERSATIONS.of(agent)
        if not self._session_db:
            return None
        # A copy has no agent, and knows only what Hermes gives to every engine.
        conversation = CONVERSATIONS.get(self._session_id)
        conversation.database = Database(self._session_db)
        conversation.window, conversation.wall = self.context_length, self.threshold_tokens
        return conversation

    def _take_handoff(self) -> Handoff | None:
        handoff, self._handoff = self._handoff, None
        if handoff and handoff.title is not None:
            self._agent().compression_in_place = handoff.was_in_place
        return handoff

    def _pause(self, conversation: Conversation, tokens: int | None) -> None:
        # After a batch of tools Hermes passes the last count again, or 0; else its estimate.
        if tokens and tokens != self.last_real_prompt_tokens:
            conversation.counted, conversation.estimated = None, tokens
            session_of(conversation).usage(conversation.reading())
        if conversation.compaction_wanted:
            return
        messages = calling_messages()
        if not messages or not conversation.is_on_record(messages):
            return

        images = CarriedImages(messages)

        def open_session(successor: Successor) -> Future[Opening]:
            # The brief quotes any unseen results, and a waiting prompt stays as it was sent.
            handoff = Handoff(successor.brief, count_prompts(messages), images, successor.title)
            self.stage(handoff)
            return handoff.saved

        handlers: Handlers = {"request_compaction": conversation.request_compaction}
        if "new-session" not in LACKS:
            handlers |= {"open_session": open_session, "carry_images": images.choose}
        session_of(conversation, messages).paused(**handlers)

    def _offer_compaction(
        self,
        conversation: Conversation,
        messages: list[Message],
        tokens: int | None,
        goal: str | None,
        forced: bool,
    ) -> None:
        requested = forced or conversation.compaction_wanted
        cause: Cause = "requested" if requested else "threshold"
        if conversation.overflowed:
            cause = "overflow"
        conversation.compaction_wanted = conversation.overflowed = False
        conversation.estimated = conversation.estimated or tokens
        if not conversation.is_on_record(messages):
            return

        images = CarriedImages(messages)

        def replace_context(replacement: Replacement) -> None:
            check_size(messages, replacement.brief, replacement.keep_last, self.model)
            # Hermes goes on by itself if it was working, so `carry_on` is not needed.
            self.stage(Handoff(replacement.brief, replacement.keep_last, images))

        session_of(conversation, messages).compacting(
            cause, goal, replace_context=replace_context, carry_images=images.choose
        )

    def _replace(self, messages: list[Message], handoff: Handoff) -> list[Message]:
        context = fresh_context(messages, handoff.brief, handoff.keep_last, self.model)
        handoff.images.add_to(context)
        # Hermes reads the last summary's errors after any `compress`, and this clears them.
        self.on_session_end(self._session_id, messages)
        # Else newer versions count a handoff among the three compactions that a turn may have.
        self._last_compression_made_progress = True
        # Else Hermes ends the turn by writing the prompt over whatever now stands at its index.
        if agent := self._agent():
            agent._persist_user_message_override = None
        # Else, as it changes the id, Hermes appends a resumed history to the old session again.
        for message in messages:
            message[PERSISTED] = True
        return context

    def _follow_summary(self, summarised: list[Message]) -> None:
        """Report Hermes' own compaction before it is saved, while a brief can still join it."""
        with contained():
            if conversation := self._conversation():
                conversation.counted = conversation.estimated = None
                inject = partial(add_after_summary, summarised, self.model)
                session_of(conversation).compacted(inject=inject)

    def _report_compaction(self, conversation: Conversation, previous: str) -> None:
        handoff = self._take_handoff()
        conversation.counted = conversation.estimated = None
        has_new_id = previous != conversation.id
        if has_new_id and (left := CONVERSATIONS.remove(previous)):
            session_of(left).cancel_recording()
        if handoff and handoff.title is not None:
            if not has_new_id:
                handoff.saved.set_exception(Failed("Hermes did not open a new session"))
                return
            with contained():
                Database(self._session_db).set_title(conversation.id, handoff.title)
        elif has_new_id:
            session_of(conversation).renamed(previous)
        if handoff:
            handoff.saved.set_result(Opening(conversation.id, conversation.profile, prompted=True))


@contextmanager
def contained() -> Iterator[None]:
    """Keep a fault of Baton's from failing the user's turn."""
    try:
        yield
    except Exception:
        log.exception("Baton left this step to Hermes")
