"""Where a history is cut, and each session's last cut, for when the guest cannot answer."""

import hashlib
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ._guest import Caller

MAX_SESSIONS = 256


class Cut(NamedTuple):
    brief: str
    lead: list[int]
    """The indices of the messages that go before the brief."""
    keep_from: int


class LastCuts:
    """Holds no lock, which a fork could leave taken. Each change to the dict is one step."""

    def __init__(self) -> None:
        self._by_session: OrderedDict[Hashable, tuple[Cut, bytes]] = OrderedDict()

    def remember(self, caller: Caller, lines: Sequence[bytes], cut: Cut | None) -> None:
        key = _key(caller, lines)
        last = self._by_session.pop(key, None)
        if cut is None:
            return
        # Between handoffs, this spares each request a pass over the whole history.
        is_same = last is not None and last[0] == cut
        self._by_session[key] = last if last and is_same else (cut, _digest(caller, lines, cut))
        if len(self._by_session) > MAX_SESSIONS:
            with suppress(KeyError):
                self._by_session.popitem(last=False)

    def find(self, caller: Caller, lines: Sequence[bytes]) -> Cut | None:
        """The last cut, if the messages that it covers are unchanged."""
        match self._by_session.get(_key(caller, lines)):
            case (cut, digest) if digest == _digest(caller, lines, cut):
                return cut
        return None

    def forget(self, session_id: str | None) -> None:
        self._by_session.pop(session_id, None)


def _key(caller: Caller, lines: Sequence[bytes]) -> Hashable:
    """A session with no id is known by its opening: a system prompt, perhaps, and the task."""
    return caller.session_id or hash(tuple(lines[:2]))


def _digest(caller: Caller, lines: Sequence[bytes], cut: Cut) -> bytes:
    digest = hashlib.sha256(repr(caller.scope).encode())
    for line in lines[: cut.keep_from]:
        digest.update(line)
    return digest.digest()


LAST_CUTS = LastCuts()
