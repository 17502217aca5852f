"""The options that an application's sessions share."""

import asyncio
import json
from dataclasses import replace
from typing import Literal

from ._arguments import Idle, check_name, check_retain, check_window, idle_text
from ._files import WORDING
from ._guest import BatonError, Caller
from ._session import Session
from .driver import Store

_MAX_EXPIRY_STEPS = 10_000


class Baton:
    """Cheap to make, and safe to share between threads and with a forked process.

    `window` is the model's context window in tokens; without it, each `prepare` must give one.
    `store` is by default the folder `~/.baton-context`. `retain` is the days for which the store
    keeps an unused session. It is saved in the store, where it is 30 at first.

    With `idle`, a large session's first prompt after a pause goes out with a brief, since the
    provider's cache is cold by then. It is "off" (the default), "on" (an hour), a time such as
    "90m", a bool or a timedelta.

    Each call has a twin for asyncio, such as `aprepare`, which does the work on another thread.
    """

    def __init__(
        self,
        window: int | None = None,
        store: Store | None = None,
        retain: int | Literal["forever"] | None = None,
        idle: Idle = None,
    ) -> None:
        check_window(window)
        check_retain(retain)
        if store is not None and not isinstance(store, Store):
            kind = type(store).__name__
            raise TypeError(f"store must be a Store, such as FolderStore(path), not {kind}")
        self._window = window
        self._caller = Caller(store, retain, idle_text(idle))

    def session(self, id: str | None, scope: str | None = None) -> Session:
        """Sessions recall each other only if they name one scope, such as their user's id.

        A session is in one scope, that of its latest request. A session whose id is None stores
        nothing and shares nothing.
        """
        check_name("a session's id", id)
        check_name("scope", scope)
        return Session(replace(self._caller, session_id=id, scope=scope), self._window)

    def expire(self) -> int:
        """Remove the sessions that are past retention, and return their number.

        Raises BatonError if the store fails.
        """
        removed = 0
        for _ in range(_MAX_EXPIRY_STEPS):
            step = json.loads(self._caller.ask("expire", {}))
            removed += int(step["sessions"])
            if not step["has_more"]:
                return removed
        raise BatonError(WORDING["library_expiry_endless"])

    async def aexpire(self) -> int:
        return await asyncio.to_thread(self.expire)
