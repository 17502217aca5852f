"""The effect loop."""

from __future__ import annotations

import gc
import logging
import os
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from .values import Case, Fields, failed

if TYPE_CHECKING:
    from .compiled import Compiled
    from .instance import Instance

Entry: TypeAlias = Literal["on-usage", "on-turn", "on-command"]
Perform: TypeAlias = Callable[[Case], Case | None]
Task: TypeAlias = Generator[Case, Case, bool]

MAX_EFFECT_BYTES = 4 << 20
MAX_EFFECTS = 100_000

log = logging.getLogger(__name__)


class Driver:
    """Loads the component at the first event, and serves tasks from any number of threads.

    `stopped` is the notice for the first time that the component fails, with `{cause}` in it.
    `cache` is a folder for compiled code, or a function that finds one when it is first needed.
    With `may_fork`, a child of this process can use the driver too. The driver then compiles on
    one core, and lives as long as the process.
    """

    def __init__(
        self,
        component: Path,
        stopped: str,
        cache: Path | Callable[[], Path | None] | None = None,
        *,
        may_fork: bool = False,
    ) -> None:
        self._component = component
        self._cache = cache
        self._stopped = stopped
        self._may_fork = may_fork
        self.last_failure: str | None = None
        # Held whenever a thread is inside wasmtime, and never while an effect is performed.
        self._lock = threading.Lock()
        self._compiled: Compiled | None = None
        self._instance: Instance | None = None
        if may_fork and hasattr(os, "register_at_fork"):
            # A child must not inherit the instance in the middle of another thread's call.
            release = self._lock.release
            os.register_at_fork(
                before=self._lock.acquire, after_in_parent=release, after_in_child=release
            )

    def preload(self) -> None:
        """Load on another thread. Compiling takes seconds, and does not hold Python's lock."""

        def load() -> None:
            # The first event tries again, and has a user to tell.
            with suppress(Exception):
                self._load()

        threading.Thread(target=load, name="baton-preload", daemon=True).start()

    def close(self) -> None:
        """Free wasmtime's objects. Left to Python's exit, they may outlive their module."""
        self._instance = self._compiled = None
        gc.collect()

    def run(self, entry: Entry, event: Fields, perform: Perform) -> bool:
        """Run a `task` to its end."""
        return bool(advance(self.task(entry, event), perform))

    def task(self, entry: Entry, event: Fields) -> Task:
        """Yield each effect and take its outcome. Return False if the component failed.

        Raises ValueError for an event that does not fit its type.
        """
        try:
            instance = self._load()
        except Exception as error:
            return (yield from self._stop(None, error))
        lowered = instance.lower(entry, event)
        try:
            yield from self._effects(instance, entry, lowered)
        except Exception as error:
            return (yield from self._stop(instance, error))
        return True

    def _effects(
        self, instance: Instance, entry: Entry, event: list[object]
    ) -> Generator[Case, Case, None]:
        with self._lock:
            task, effect = instance.call(entry, event)
        for _ in range(MAX_EFFECTS):
            if effect is None:
                return
            if _text_bytes(effect.fields) > MAX_EFFECT_BYTES:
                raise OverflowError(f"an effect of over {MAX_EFFECT_BYTES >> 20} MiB")
            outcome = yield effect
            try:
                lowered = instance.lower("resume", task, outcome)
            except ValueError as error:
                lowered = instance.lower("resume", task, failed(error))
            with self._lock:
                task, effect = instance.call("resume", lowered)
        raise OverflowError(f"a task of {MAX_EFFECTS:,} effects")

    def _load(self) -> Instance:
        with self._lock:
            if self._instance is None:
                # Importing wasmtime takes some 80 ms, which importing this module should not.
                from .compiled import compile_component
                from .instance import Instance

                cache = self._cache() if callable(self._cache) else self._cache
                self._compiled = self._compiled or compile_component(
                    self._component, cache, may_fork=self._may_fork
                )
                self._instance = Instance(self._compiled)
            return self._instance

    def _stop(self, instance: Instance | None, error: Exception) -> Task:
        log.warning("the component stopped: %s", error)
        # wasmtime puts a backtrace first and the cause last.
        cause = str(error).strip().rpartition("\n")[2].strip()
        notice = self._stopped.replace("{cause}", cause)
        with self._lock:
            # Another thread's task may have met the same trap, and a successor may be running.
            if self._instance is instance:
                self._instance = None
            told, self.last_failure = self.last_failure, notice
        if not told:
            yield Case("notify", {"kind": "failed", "text": notice})
        return False


def advance(task: Task, perform: Perform, outcome: Case | None = None) -> bool | None:
    """Perform a task's effects. An effect that raises is answered `failed`.

    Returns True if the task ended, and False if the component failed. Returns None if `perform`
    did: the task then waits, and this is to be called again with the outcome.
    """
    try:
        effect = next(task) if outcome is None else task.send(outcome)
        while outcome := _attempt(perform, effect):
            effect = task.send(outcome)
    except StopIteration as end:
        return bool(end.value)
    return None


def _attempt(perform: Perform, effect: Case) -> Case | None:
    try:
        return perform(effect)
    except Exception as error:
        log.warning("%s failed", effect.tag, exc_info=True)
        return failed(error)


def _text_bytes(value: object) -> int:
    match value:
        case str():
            return len(value.encode())
        case dict():
            return sum(map(_text_bytes, value.values()))
        case list():
            return sum(map(_text_bytes, value))
    return 0
