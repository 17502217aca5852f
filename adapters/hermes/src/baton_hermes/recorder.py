"""Sends `record` in the background, and never while another task of the session runs."""

import contextvars
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Recording: TypeAlias = Callable[[], bool]
"""Records a part of what is new, and says whether there is more."""

# Hermes saves a prompt or a call just after the hook that tells of it.
_DELAY_S = 0.25
_REST_S = 0.02
_WATCH_S = 1.0


class Recorder:
    def __init__(self) -> None:
        # A recording holds this throughout, and any other task only to count itself in and out.
        self._gate = threading.Condition()
        self._other_tasks = 0
        self._turn = 0

    @contextmanager
    def other_task(self) -> Iterator[None]:
        """Such tasks may nest, also across threads."""
        with self._gate:
            self._other_tasks += 1
        try:
            yield
        finally:
            with self._gate:
                self._other_tasks -= 1
                self._gate.notify_all()

    def soon(self, recording: Recording, delay_s: float = _DELAY_S) -> None:
        run = contextvars.copy_context().run
        timer = threading.Timer(delay_s, run, [self._in_background, recording, self._turn])
        timer.daemon = True
        timer.start()

    def now(self, recording: Recording) -> None:
        """At a turn's end, when the process may exit."""
        self.close()
        with self.other_task():
            has_more = recording()
        if has_more:
            self.soon(recording, _REST_S)

    def watch(self, look: Callable[[], object], recording: Recording) -> None:
        """Record whenever `look` gives another answer, until `close` is called."""
        turn, seen = self._turn, look()

        def record_if_changed() -> bool:
            nonlocal seen
            earlier, seen = seen, look()
            if seen != earlier:
                recording()
            if turn == self._turn:
                self.soon(record_if_changed, _WATCH_S)
            return False

        self.soon(record_if_changed, _WATCH_S)

    def close(self) -> None:
        """Recordings that still wait are void."""
        self._turn += 1

    def _in_background(self, recording: Recording, turn: int) -> None:
        with self._gate:
            self._gate.wait_for(lambda: not self._other_tasks)
            if turn == self._turn and recording():
                self.soon(recording, _REST_S)
