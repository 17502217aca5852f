"""Arcane's route, through the context event, on pi with every other route withheld."""

import pytest

from model import WINDOW
from pi import PiAsArcane
from wire import Say
from work import FINISHED, RULE, TASK, ToolLoop, filler

OWN_HANDOFF = "Arcane would hand off now."


@pytest.fixture
def bare_host(set_up):
    return set_up(PiAsArcane)


def test_tool_loop_is_handed_off_and_that_holds_across_resume(host, model):
    loop = ToolLoop(host, lambda loop: loop.steps == 32)

    assert FINISHED in host.run(TASK)
    host.run("What is left to do?", resume=True)

    [handoff], resumed = model.handoffs, model.turns[-1]
    assert RULE in handoff.briefs[0]
    assert loop.newest_result[handoff] in handoff.latest
    assert resumed.briefs == handoff.briefs
    assert "log 2 line 0100" not in resumed.text
    assert not [request for request in model.requests if request.overflowed]
    [file] = host.session_files()
    assert '"type":"compaction"' not in file.read_text()


def test_host_does_not_hand_off_again_after_a_full_final_answer(host, model):
    model.script(Say(filler("report"), tokens=WINDOW * 93 // 100))
    conversation = host.converse()

    shown = conversation.send(TASK) + conversation.send("Thank you.")

    assert RULE in model.turns[-1].briefs[0]
    assert OWN_HANDOFF not in shown
    assert (len(model.requests), len(host.session_files())) == (2, 1)


def test_host_hands_off_by_itself_again_after_off(host, model):
    full = Say(filler("report"), tokens=WINDOW * 93 // 100)
    model.script(full, full)
    conversation = host.converse()
    conversation.send(TASK)
    conversation.send("/baton off")

    assert OWN_HANDOFF in conversation.send("Write it again.")


def test_prompt_refused_as_too_long_is_sent_again(host, model):
    ToolLoop(host, lambda loop: loop.steps == 8)
    conversation = host.converse()
    conversation.send(TASK)
    model.window = model.turns[-1].tokens
    model.script(Say("The linker was slowest."))

    conversation.send("Which step was the slowest?")
    conversation.wait_until_shown("The linker was slowest.")

    [brief] = model.turns[-1].briefs
    assert "Which step was the slowest?" in model.turns[-1].text.replace(brief, "")
    assert len(host.session_files()) == 1
