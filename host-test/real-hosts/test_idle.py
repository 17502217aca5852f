"""After a pause, the next prompt goes out with a brief and not with the cold context."""

import time
from itertools import count

import pytest

from claude_code import ClaudeCode
from hermes import Hermes
from marks import on
from opencode import OpenCode
from opencode_2 import OpenCode2
from pi import OhMyPi, Pi
from wire import Batch, Say
from work import FINISHED, RULE, TASK, filler

WINDOW = 1_000_000
LARGE = 300_000
PAUSE_SECONDS = 2
PROMPT = "Which module was linked last?"
HOSTS = [
    ClaudeCode,
    Hermes,
    OpenCode,
    OpenCode2,
    Pi,
    pytest.param(OhMyPi, marks=pytest.mark.oh_my_pi),
]


@pytest.fixture
def host(bare_host, model):
    """With an agent that reads logs until its context is large."""
    bare_host.set_window(WINDOW)
    bare_host.add_baton()
    numbers = count()

    def read_log():
        name = f"part-{next(numbers)}.log"
        (bare_host.sandbox.project / name).write_text(filler(name, 280))
        return bare_host.shell_call(f"cat {name}")

    def answer(request):
        if any(earlier.tokens >= LARGE for earlier in model.turns):
            return Say(FINISHED)
        return Batch([read_log() for _ in range(6)])

    model.agent = answer
    return bare_host


def assert_went_out_with_a_brief(model, request):
    [brief] = request.briefs
    assert request.tokens < 0.4 * LARGE
    assert RULE in brief
    assert request.text.replace(brief, "").count(PROMPT) == 1
    assert "Wait for the user" not in brief
    assert not model.of_kind("summary")


@on(*HOSTS)
def test_prompt_after_a_pause_goes_out_with_a_brief_only_if_idle_asks(host, model):
    conversation = host.converse()
    conversation.send(TASK)

    for setting in ["on", "off"]:
        conversation.send(f"/baton idle {setting}")
        conversation.send(f"Is anything {setting} the list?")
        assert model.turns[-1].tokens >= LARGE
        assert not model.handoffs

    conversation.send(f"/baton idle {PAUSE_SECONDS}s")
    time.sleep(PAUSE_SECONDS)
    before = len(model.turns)
    conversation.send(PROMPT)

    [request] = model.turns[before:]
    assert_went_out_with_a_brief(model, request)

    conversation.send("And which was first?")
    assert model.turns[-1].tokens < 0.4 * LARGE
    assert len(model.handoffs) == 1


@on(*HOSTS)
def test_resume_after_a_pause_starts_from_a_brief(host, model):
    host.sandbox.env["BATON_IDLE"] = "on"
    host.run(TASK)
    host.run("Is anything left?", resume=True)
    assert model.turns[-1].tokens >= LARGE

    host.sandbox.env["BATON_IDLE"] = f"{PAUSE_SECONDS}s"
    time.sleep(PAUSE_SECONDS)
    before = len(model.turns)
    host.run(PROMPT, resume=True)

    [request] = model.turns[before:]
    assert_went_out_with_a_brief(model, request)

    host.run("And which was first?", resume=True)
    assert model.turns[-1].tokens < 0.4 * LARGE
    assert len(model.handoffs) == 1


@on(ClaudeCode)
def test_terminal_tells_of_the_handoff_and_answers_the_prompt(host, model):
    host.sandbox.env["BATON_IDLE"] = f"{PAUSE_SECONDS}s"
    terminal = host.open_terminal()
    terminal.enter(TASK)
    terminal.wait_for(FINISHED)
    time.sleep(PAUSE_SECONDS)
    before = len(model.turns)
    model.script(Say("The zebra module."))

    terminal.enter(PROMPT)

    terminal.wait_for("The zebra module.")
    terminal.wait_for("follows a pause")
    [request] = model.turns[before:]
    assert_went_out_with_a_brief(model, request)


@on(ClaudeCode)
def test_user_who_has_switched_auto_compact_off_is_told_that_idle_needs_it(host, model):
    host.sandbox.env |= {"BATON_IDLE": "on", "DISABLE_AUTO_COMPACT": "1"}
    model.script(Say(FINISHED, tokens=LARGE))
    conversation = host.converse()
    conversation.send(TASK)

    assert "auto-compact" in conversation.send(PROMPT)
