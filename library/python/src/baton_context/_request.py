"""One request to the model: what to send, and what came of it."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ._arguments import MAX_TOKENS, check_number
from ._cuts import LAST_CUTS, Cut
from ._guest import BatonError, Caller, Stopped, log

_Message = TypeVar("_Message")


class Draft(NamedTuple):
    """A request as the application would send it without Baton."""

    history: list[Any]
    lines: list[bytes]
    instructions: str
    window: int


class Request:
    """What `Session.prepare` gives."""

    brief: str | None
    """What stands for the earlier messages. None while the whole history is sent."""
    tokens: int | None
    """An estimate of the request's size. None if Baton failed."""
    handed_off: bool
    """Whether the brief is new with this request."""

    def __init__(self, caller: Caller, draft: Draft, refusal: Mapping[str, object]) -> None:
        self._caller = caller
        self._draft = draft
        self._may_retry = not refusal
        fields = {"window": draft.window, "instructions": draft.instructions, **refusal}
        try:
            reply = json.loads(caller.ask("prepare", fields, draft.lines))
        except Stopped as error:
            self._cut = LAST_CUTS.find(caller, draft.lines)
            self._ticket, self.tokens, self.handed_off = None, None, False
            log.warning("%s Sending %s.", error, "the last brief" if self._cut else "the history")
        except BatonError as error:
            # The guest outlasts a failing store, and refuses only what it cannot read.
            raise ValueError(str(error)) from None
        else:
            is_cut = reply["brief"] is not None
            self._cut = Cut(reply["brief"], reply["lead"], reply["keep_from"]) if is_cut else None
            self._ticket, self.tokens = reply["ticket"], reply["tokens"]
            self.handed_off = reply["handed_off"]
            LAST_CUTS.remember(caller, draft.lines, self._cut)
        self.brief = self._cut.brief if self._cut else None

    @property
    def messages(self) -> list[Any]:
        """What to send: the history's own messages, and the brief as a user's message."""
        return self.apply(self._draft.history, lambda text: {"role": "user", "content": text})

    def apply(
        self, originals: Sequence[_Message], make_user: Callable[[str], _Message]
    ) -> list[_Message]:
        """Make the same cut in a framework's own messages, one for each message of the history."""
        expected = len(self._draft.history)
        if len(originals) != expected:
            raise ValueError(f"the history has {expected} messages, and originals {len(originals)}")
        if self._cut is None:
            return list(originals)
        lead = [originals[index] for index in self._cut.lead]
        return [*lead, make_user(self._cut.brief), *originals[self._cut.keep_from :]]

    def answered(self, tokens: int | None = None) -> None:
        """Optional. `tokens` is the provider's count of the input, with its cached tokens.

        The count corrects Baton's estimates.
        """
        if tokens is not None:
            check_number("tokens", tokens, 0, MAX_TOKENS)
        if self._ticket is None:
            return
        try:
            self._caller.ask("answered", {"ticket": self._ticket, "tokens": tokens})
        except BatonError as error:
            log.warning("%s", error)

    def refused(self, error: BaseException | str, is_overflow: bool = False) -> "Request | None":
        """A smaller request to send instead, if the provider's error was an overflow.

        None means that the error stands. The smaller request is not retried in its turn.
        """
        if not self._may_retry:
            return None
        self._may_retry = False
        refusal = {
            "refusal": _describe(error),
            "status": _status(error),
            "is-overflow": bool(is_overflow),
        }
        smaller = Request(self._caller, self._draft, refusal)
        return smaller if smaller.handed_off else None

    async def aanswered(self, tokens: int | None = None) -> None:
        await asyncio.to_thread(self.answered, tokens)

    async def arefused(
        self, error: BaseException | str, is_overflow: bool = False
    ) -> "Request | None":
        return await asyncio.to_thread(self.refused, error, is_overflow)


def _describe(error: BaseException | str) -> str:
    """Some providers name an overflow only in the error's code."""
    code = getattr(error, "code", None)
    return f"{error}\n{code}" if isinstance(code, str) else str(error)


def _status(error: object) -> int | None:
    """A provider's client has the HTTP status on its error, and httpx on the error's response."""
    for holder in (error, getattr(error, "response", None)):
        status = getattr(holder, "status_code", None)
        if isinstance(status, int) and 100 <= status < 600:
            return int(status)
    return None
