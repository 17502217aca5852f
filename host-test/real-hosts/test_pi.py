"""pi and oh-my-pi, beyond the shared scenarios."""

import json
import threading

import pytest

from pi import OTHER_MODEL, OhMyPi, Pi
from wire import Say
from work import FINISHED, RULE, TASK, ToolLoop

pytestmark = pytest.mark.parametrize(
    "bare_host",
    [Pi, pytest.param(OhMyPi, marks=pytest.mark.oh_my_pi)],
    ids=lambda kind: kind.name,
    indirect=True,
)


def after_some_work(host):
    ToolLoop(host, lambda loop: loop.steps == 6)
    conversation = host.converse()
    conversation.send(TASK)
    host.model.script()
    return conversation


def header(file):
    rows = map(json.loads, file.read_text().splitlines())
    return next(row for row in rows if row["type"] == "session")


def assert_starts_from_a_brief(request):
    [brief] = request.briefs
    assert RULE in brief
    assert "log 2 line 0100" not in request.text


def test_now_hands_off_a_small_session_and_holds_across_resume(host, model):
    host.sandbox.env["BATON_KEEP"] = "off"
    conversation = host.converse()
    ToolLoop(host, lambda loop: loop.steps == 2)
    conversation.send(TASK)

    model.script(Say("It is tidy."))
    conversation.send("/baton now tidy the changelog")
    conversation.wait_until_shown("It is tidy.")
    conversation.close()
    host.run("Begin.", resume=True)

    assert_starts_from_a_brief(model.turns[-1])
    assert "tidy the changelog" in model.turns[-1].briefs[0]
    assert len(model.turns) == 5


def test_compact_command_gives_a_brief_that_leaves_out_its_advice(host, model):
    conversation = after_some_work(host)

    conversation.request("compact", customInstructions="drop the logs")
    conversation.send("Begin.")

    assert_starts_from_a_brief(model.turns[-1])
    assert "drop the logs" not in model.turns[-1].briefs[0]
    assert not model.of_kind("summary")


def test_overflow_is_handed_off_with_the_hosts_compaction_off(host, model):
    conversation = after_some_work(host)
    conversation.request("set_auto_compaction", enabled=False)
    model.window = model.turns[-1].tokens
    model.script(Say("The linker was slowest."))

    conversation.send("Which step was the slowest?")
    conversation.wait_until_shown("The linker was slowest.")

    assert model.turns[-2].overflowed
    assert_starts_from_a_brief(model.turns[-1])
    assert "Which step was the slowest?" in model.turns[-1].latest


def test_fresh_session_has_its_parent_title_model_and_thinking_level(host, model):
    host.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "70k"}
    loop = ToolLoop(host, lambda _: model.handoffs)
    conversation = host.converse()
    conversation.request("set_model", provider="loopback", modelId=OTHER_MODEL)
    conversation.request("set_thinking_level", level="low")
    conversation.request("set_session_name", name="Build logs")
    parent = conversation.state()

    conversation.send(TASK)
    conversation.wait_until_shown(FINISHED)

    child = conversation.state()
    [handoff] = model.handoffs
    assert child["sessionId"] != parent["sessionId"]
    assert header(host.session_files()[-1])["parentSession"] == parent["sessionFile"]
    assert child["sessionName"].startswith("Build logs")
    assert "2" in child["sessionName"]
    assert (handoff.body["model"], child["thinkingLevel"]) == (OTHER_MODEL, "low")
    assert_starts_from_a_brief(handoff)
    assert loop.newest_result[handoff] in handoff.text
    assert len(model.turns) == loop.steps + 1


def test_fresh_session_after_a_final_answer_waits_for_the_user(host, model):
    host.sandbox.env["BATON_TARGET"] = "new-session"
    conversation = after_some_work(host)
    parent, requests = conversation.state(), len(model.turns)

    conversation.send("/baton now")
    conversation.wait_for_session_after(parent)
    conversation.send("Begin.")

    assert len(model.turns) == requests + 1
    assert_starts_from_a_brief(model.turns[-1])


def test_headless_run_with_target_new_session_runs_to_its_end(host, model):
    host.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "70k"}
    ToolLoop(host, lambda _: len(model.handoffs) == 2)

    assert FINISHED in host.run(TASK)

    assert_starts_from_a_brief(model.turns[-1])
    assert len(host.session_files()) == {"pi": 3, "oh-my-pi": 1}[host.name]


def test_queued_follow_up_is_not_lost_to_a_fresh_session(host, model):
    host.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "70k"}
    queued = threading.Event()
    ToolLoop(host, lambda _: queued.wait() and model.handoffs, Say(FINISHED), Say("It is tidy."))
    conversation = host.converse()

    conversation.request("prompt", message=TASK)
    conversation.wait_for(lambda event: event["type"] == "turn_start")
    conversation.request("follow_up", message="Then tidy the changelog.")
    queued.set()
    conversation.wait_until_shown("It is tidy.")

    assert_starts_from_a_brief(model.turns[-1])
    assert "Then tidy the changelog." in model.turns[-1].latest


def test_terminal_shows_the_gauge_and_hands_off_inside_a_run(host, model):
    host.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "70k"}
    ToolLoop(host, lambda _: model.handoffs)
    terminal = host.terminal()

    terminal.enter(TASK)
    terminal.wait_for(FINISHED)
    terminal.enter("/baton status")

    assert "of 70k to handoff" in terminal.wait_for("BATON_THRESHOLD")
    assert_starts_from_a_brief(model.turns[-1])
    assert len(host.session_files()) == 2


def test_parked_handoff_skips_a_script_and_reaches_the_next_terminal(host, model):
    conversation = after_some_work(host)
    conversation.send("/baton write")
    conversation.close()

    host.run("Count the files.")
    assert not model.handoffs

    model.script(Say("I will go on from the brief."))
    terminal = host.terminal()
    terminal.enter("Where were we?")
    terminal.wait_for("I will go on from the brief.")
    assert_starts_from_a_brief(model.turns[-1])


def test_take_continues_from_a_parked_handoff(host, model):
    after_some_work(host).send("/baton write")
    successor = host.converse()

    successor.send("/baton take")
    successor.send("Where were we?")

    assert_starts_from_a_brief(model.turns[-1])
