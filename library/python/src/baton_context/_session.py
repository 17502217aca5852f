"""One conversation, and the two calls that an agent loop makes."""

import asyncio
from collections.abc import Mapping, Sequence

from ._arguments import check_window
from ._cuts import LAST_CUTS
from ._guest import BatonError, Caller
from ._history import to_json, to_lines
from ._request import Draft, Request


class Session:
    """What `Baton.session` gives. It holds no state, so each request may make its own.

    A history is a list of messages of OpenAI's Chat Completions or Responses, or of Anthropic's
    Messages: dicts, or those clients' own objects. Baton never changes it.
    """

    def __init__(self, caller: Caller, window: int | None) -> None:
        self._caller = caller
        self._window = window

    def prepare(
        self, history: Sequence[object], instructions: str = "", window: int | None = None
    ) -> Request:
        """Call this before each request to the model, with the whole history.

        `instructions` is the text of all else in the request, such as the system prompt and the
        tools' schemas. `window` overrides Baton's. This raises only for a bad argument.
        """
        check_window(window)
        window = window or self._window
        if window is None:
            raise ValueError("window is missing: give the model's context window, in tokens")
        if not isinstance(instructions, str):
            raise TypeError(f"instructions must be a string, not {type(instructions).__name__}")
        lines = to_lines(history)
        return Request(self._caller, Draft(list(history), lines, instructions, window), {})

    def recall(self, history: Sequence[object], arguments: Mapping[str, object] | str) -> str:
        """Answer a call of `RECALL_TOOL`, given its arguments as a dict or as the model's JSON.

        After a bad query or a failure, the text tells the model why.
        """
        lines = to_lines(history)
        text = arguments if isinstance(arguments, str) else to_json(arguments).decode()
        try:
            return self._caller.ask("recall", {"arguments": text}, lines)
        except BatonError as error:
            return str(error)

    def erase(self) -> None:
        """Remove what the store holds under this session's id, in whichever scope.

        Raises BatonError if the store fails.
        """
        LAST_CUTS.forget(self._caller.session_id)
        self._caller.ask("erase", {})

    async def aprepare(
        self, history: Sequence[object], instructions: str = "", window: int | None = None
    ) -> Request:
        return await asyncio.to_thread(self.prepare, history, instructions, window)

    async def arecall(
        self, history: Sequence[object], arguments: Mapping[str, object] | str
    ) -> str:
        return await asyncio.to_thread(self.recall, history, arguments)

    async def aerase(self) -> None:
        await asyncio.to_thread(self.erase)
