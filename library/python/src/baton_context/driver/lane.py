"""Keeps one session's recordings in the background, and apart from its other tasks."""

import contextvars
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


class Lane:
    def __init__(self) -> None:
        # Work in the background holds this throughout, and a task only to count itself in and out.
        self._gate = threading.Condition()
        self._tasks = 0
        self._cancellations = 0

    @contextmanager
    def task(self) -> Iterator[None]:
        """Wait for the work in the background, and let no more start. Tasks may nest or overlap."""
        with self._gate:
            self._tasks += 1
        try:
            yield
        finally:
            with self._gate:
                self._tasks -= 1
                self._gate.notify_all()

    def later(self, delay_s: float, work: Callable[[], object]) -> None:
        """Do the work on another thread, after the delay and when no task runs."""
        # A host may keep its working folder in a context variable.
        run = contextvars.copy_context().run
        timer = threading.Timer(delay_s, run, [self._do_when_idle, work, self._cancellations])
        timer.daemon = True
        timer.start()

    def cancel(self) -> None:
        """Drop the work that waits. What is under way ends first, since it may ask for more."""
        with self._gate:
            self._cancellations += 1

    def _do_when_idle(self, work: Callable[[], object], cancellations: int) -> None:
        with self._gate:
            self._gate.wait_for(lambda: not self._tasks)
            if cancellations == self._cancellations:
                try:
                    work()
                except Exception:
                    # Python would print it over the host's screen.
                    log.exception("a recording failed")
