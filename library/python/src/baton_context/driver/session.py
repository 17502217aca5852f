"""A host's session, as Baton follows it."""

import json
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Literal, Unpack
from weakref import WeakValueDictionary

from .effects import perform
from .extensions import Activity, prompt_extra, recall_extra, record_moment, refusal_extra
from .host import Answer, Cause, Handlers, Reading
from .lane import Lane
from .loop import Driver, Entry, Task, advance
from .machine import Machine
from .values import Case, Fields

# A host may save a prompt or a call just after the hook that tells of it.
_RECORD_DELAY_S = 0.25
_REST_S = 0.02
_POLL_S = 1.0


class Guest:
    """One instance of the guest, and what its sessions share. An adapter makes one of these."""

    def __init__(self, driver: Driver, machine: Machine) -> None:
        self.driver = driver
        self.machine = machine
        self._lock = threading.Lock()
        # A lane lives while a `Session` or a waiting recording holds it.
        self._lanes: WeakValueDictionary[str, Lane] = WeakValueDictionary()

    def lane(self, session_id: str) -> Lane:
        with self._lock:
            return self._lanes.setdefault(session_id, Lane())


class Session:
    """Sends one session's events to the guest, and performs the effects that follow.

    An adapter keeps to this order:

    1. `prompted`, when the user submits a prompt that the model has not seen.
    2. `usage` after each request, and `record_soon("working")` whenever the transcript grows.
    3. `paused`, when every tool call has its result and the next request has not been sent. Then
       on from 2.
    4. `refused` if the provider ended the turn, and `record` however it ended. Then on from 1.
    5. `ended`, when the session closes.

    At any point, `compacting` comes before a compaction of the host's. Unless that called
    `replace_context`, the host compacts in its own way, and `compacted` follows. `renamed`,
    `command` and `recall` may also come at any point.

    An event runs on the caller's thread, and no recording starts beside it. If the guest stops, the
    user is told once, and the host compacts as usual.

    An event takes the handlers that work only during that event, on top of the session's. All that
    outlives an event is kept in the `Guest`, so a host may make a `Session` in each hook.
    """

    def __init__(self, guest: Guest, session_id: str, **handlers: Unpack[Handlers]) -> None:
        self.id = session_id
        self._guest = guest
        self._handlers = handlers
        self._lane = guest.lane(session_id)

    def prompted(
        self,
        *,
        follows_rewind: bool = False,
        is_context_empty: bool = False,
        **handlers: Unpack[Handlers],
    ) -> None:
        self.cancel_recording()
        extra = prompt_extra(follows_rewind=follows_rewind, is_context_empty=is_context_empty)
        self._send_moment(Case("prompted"), handlers, extra)

    def usage(self, reading: Reading) -> None:
        # An ordinary reading touches no file, and must not wait for a recording.
        self._advance(self._start("on-usage", {"reading": reading._asdict()}), {})

    def paused(self, **handlers: Unpack[Handlers]) -> None:
        self._send_moment(Case("paused"), handlers)

    def refused(self, status: int | None, message: str = "", *, is_overflow: bool = False) -> None:
        error = {"status": status, "message": message}
        self._send_moment(Case("refused", error), {}, refusal_extra(is_overflow=is_overflow))

    def compacting(
        self, cause: Cause, goal: str | None = None, **handlers: Unpack[Handlers]
    ) -> None:
        self._send_moment(Case("compacting", {"cause": cause, "goal": goal}), handlers)

    def compacted(self, **handlers: Unpack[Handlers]) -> None:
        self._send_moment(Case("compacted"), handlers)

    def renamed(self, previous: str) -> None:
        """This session had the id `previous` until now."""
        self._guest.lane(previous).cancel()
        self._send_moment(Case("renamed", {"previous": previous}), {})

    def ended(self) -> None:
        self.cancel_recording()
        self._send_moment(Case("ended"), {})

    def command(
        self, line: str, style: Literal["text", "json"] = "text", **handlers: Unpack[Handlers]
    ) -> Answer:
        """Run what the user typed after `/baton`. If the guest stops, the answer says why."""
        return self._command({"line": line, "style": style}, handlers)

    def recall(self, arguments: Fields) -> Answer:
        """Answer a call of the recall tool."""
        return self._command(
            {"line": "recall", "style": "text", "extra": recall_extra(arguments)}, {}
        )

    def record(self, activity: Activity) -> None:
        """Record what is new, before this returns. A long transcript goes on in the background."""
        self.cancel_recording()
        self._record(activity)

    def record_soon(self, activity: Activity) -> None:
        """Record in the background, after a moment."""
        self._lane.later(_RECORD_DELAY_S, lambda: self._record(activity))

    def record_on_change(self, look: Callable[[], object]) -> None:
        """Between turns, record whenever `look` gives another answer: for a rewind with no hook."""
        seen = look()

        def poll() -> None:
            nonlocal seen
            self._lane.later(_POLL_S, poll)
            earlier, seen = seen, look()
            if seen != earlier:
                self._record("waiting")

        self._lane.later(_POLL_S, poll)

    def cancel_recording(self) -> None:
        """Drop the recordings that wait, as `prompted`, `record` and `ended` do."""
        self._lane.cancel()

    def _command(self, event: Fields, handlers: Handlers) -> Answer:
        answers: list[Answer] = []
        of_command: Handlers = {"reply": answers.append, "file_parts": []}
        self._run(self._start("on-command", event), handlers | of_command)
        if answers:
            return answers[0]
        notice = self._guest.driver.last_failure or ""
        is_json = event["style"] == "json"
        text = json.dumps({"error": notice}, ensure_ascii=False) if is_json else notice
        return Answer(text, failed=True)

    def _record(self, activity: Activity) -> None:
        def record_again() -> None:
            self._lane.later(_REST_S, lambda: self._record(activity))

        moment = record_moment(activity, self._guest.machine.process_id())
        self._send_moment(moment, {"record_again": record_again})

    def _send_moment(
        self, moment: Case, handlers: Handlers, extra: list[Fields] | None = None
    ) -> None:
        self._run(self._start("on-turn", {"moment": moment, "extra": extra}), handlers)

    def _start(self, entry: Entry, event: Fields) -> Task:
        return self._guest.driver.task(entry, {"stamp": stamp(self.id), **event})

    def _run(self, task: Task, handlers: Handlers, outcome: Case | None = None) -> None:
        with self._lane.task():
            self._advance(task, handlers, outcome)

    def _advance(self, task: Task, of_event: Handlers, outcome: Case | None = None) -> None:
        handlers = self._handlers | of_event
        awaited: list[Future[Case]] = []

        def perform_or_wait(effect: Case) -> Case | None:
            performed = perform(effect, self._guest.machine, handlers)
            if isinstance(performed, Future):
                awaited.append(performed)
                return None
            return performed

        advance(task, perform_or_wait, outcome)
        if awaited:
            awaited[0].add_done_callback(lambda done: self._run(task, of_event, done.result()))


def stamp(session_id: str) -> Fields:
    now_ms = time.time_ns() // 10**6
    return {"session": session_id, "now_ms": now_ms, "nonce": secrets.token_hex(16)}
