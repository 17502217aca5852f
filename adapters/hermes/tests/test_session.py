"""The driver's `Session`, under an agent loop that has no Hermes and no folder for a store."""

import json
import threading
from concurrent.futures import Future

import pytest

from baton_context.driver import (
    Description,
    Failed,
    Guest,
    Machine,
    Opening,
    Reading,
    Rows,
    Session,
    Step,
    Store,
    Transcript,
)
from baton_context.driver.lane import Lane
from scripted import RULE, TASK

FULL = Reading(counted=190_000, window=200_000)
PATIENCE_S = 60


class MemoryStore(Store):
    path = "memory"

    def __init__(self):
        self.texts = {}

    def read(self, key):
        return self.texts[key].encode() if key in self.texts else None

    def write(self, key, text):
        self.texts[key] = text

    def create(self, key, text):
        if key in self.texts:
            return False
        self.texts[key] = text
        return True

    def list(self, key):
        return list({each.removeprefix(f"{key}/").split("/")[0] for each in self._below(key)})

    def remove(self, key):
        for each in [key, *self._below(key)]:
            self.texts.pop(each, None)

    def _below(self, key):
        return [each for each in self.texts if each.startswith(f"{key}/")]


class Computer(Machine):
    def __init__(self):
        super().__init__(MemoryStore())
        self.variables = {}

    def environment(self):
        return self.variables


@pytest.fixture
def machine():
    return Computer()


@pytest.fixture
def notices():
    return []


@pytest.fixture
def session(driver, machine, notices, tmp_path):
    rows = [{"baton": 1, "cwd": str(tmp_path)}, {"kind": "user", "text": TASK}]
    text = "".join(f"{json.dumps(row)}\n" for row in rows)
    return Session(
        Guest(driver, machine),
        "one",
        describe=lambda: Description(
            name="loop", audience="interactive", transcript=Transcript("one"), reading=FULL
        ),
        folder=lambda: tmp_path,
        read_transcript=lambda position, _: Rows(text[position:], len(text), is_last=True),
        live_steps=lambda: [Step("user", TASK)],
        notify=notices.append,
    )


def test_handler_given_to_an_event_is_an_ability_during_that_event(session, machine):
    replacements = []
    session.usage(FULL)

    session.paused(replace_context=replacements.append)
    session.compacting("requested")

    [replacement] = replacements
    assert RULE in replacement.brief
    assert RULE in "".join(machine.store().texts.values())


def test_user_is_told_why_a_handler_failed(session, notices):
    def replace_context(_):
        raise Failed("the context is locked")

    session.usage(FULL)
    session.paused(replace_context=replace_context)

    assert "the context is locked" in "".join(notices)


def test_task_goes_on_when_the_new_session_has_opened(session, machine, notices):
    machine.variables["BATON_TARGET"] = "new-session"
    opening = Future()
    session.usage(FULL)

    session.paused(open_session=lambda _: opening)
    assert "new session" not in "".join(notices)
    opening.set_result(Opening("two", {}, prompted=True))

    assert "new session" in "".join(notices)


def test_handoff_is_in_place_when_the_new_session_does_not_open(session, machine):
    machine.variables["BATON_TARGET"] = "new-session"
    opening, replacements = Future(), []
    session.usage(FULL)

    session.paused(open_session=lambda _: opening, replace_context=replacements.append)
    assert not replacements
    opening.set_exception(Failed("no session opened"))

    assert RULE in replacements[0].brief


def test_recording_waits_for_a_task_and_is_dropped_if_cancelled_meanwhile():
    lane, dropped, done = Lane(), threading.Event(), threading.Event()
    earlier = set(threading.enumerate())

    with lane.task():
        lane.later(0, dropped.set)
        [waiting] = set(threading.enumerate()) - earlier
        waiting.join(0.1)
        lane.cancel()
        lane.later(0, done.set)

    waiting.join(PATIENCE_S)
    assert done.wait(PATIENCE_S)
    assert not dropped.is_set()
