"""Real providers accept what the adapters of Hermes, OpenCode and pi send."""

import json
from dataclasses import replace

import pytest

from hermes import Hermes, HermesOnAnthropic
from marks import on
from model import NOTE
from opencode import OpenCode, OpenCodeOnAnthropic
from opencode_2 import OpenCode2, OpenCode2OnAnthropic
from pi import OhMyPi, Pi, PiAsArcane, PiOnAnthropic
from wire import THOUGHT, THOUGHT_SIGNATURE, Refuse, Say
from work import FINISHED, RULE, TASK, ToolLoop

OH_MY_PI = pytest.param(OhMyPi, marks=pytest.mark.oh_my_pi)


def hand_off_twice_with_notes(host, model):
    host.sandbox.env |= {"BATON_THRESHOLD": "50k", "BATON_NOTE": "on"}
    ToolLoop(host, lambda _: len(model.handoffs) == 2, host.shell_call("true"))

    assert FINISHED in host.run(TASK)

    assert not model.rejections
    for note, handoff in zip(model.of_kind("note"), model.handoffs, strict=True):
        before = model.requests[model.requests.index(note) - 1]
        assert note.extends(before), "the prompt cache serves the note"
        assert note.body.get("thinking") == before.body.get("thinking")
        assert NOTE in handoff.briefs[0]


def thinking_blocks(request):
    return json.dumps(request.body["messages"]).count('"type": "thinking"')


@on(HermesOnAnthropic, PiOnAnthropic)
def test_only_thinking_from_before_a_handoff_is_dropped(host, model):
    hand_off_twice_with_notes(host, model)
    assert [thinking_blocks(request) for request in model.turns[-2:]] == [0, 1]

    model.script(Say("Nothing is left."))
    assert "Nothing is left." in host.run("What is left to do?", resume=True)
    assert not model.rejections


@on(OpenCodeOnAnthropic, OpenCode2OnAnthropic)
def test_thinking_that_the_host_lets_anthropic_drop_is_left_alone(host, model):
    hand_off_twice_with_notes(host, model)

    assert thinking_blocks(model.handoffs[-1])


def reasoning_details(request):
    return [each for message in request.messages for each in message.get("reasoning_details") or []]


@on(OpenCode, OpenCode2)
def test_through_openrouter_only_claudes_thinking_from_before_a_handoff_is_dropped(host, model):
    host.use_openrouter("anthropic/claude-opus-5.5")

    hand_off_twice_with_notes(host, model)

    assert [len(reasoning_details(request)) for request in model.turns[-2:]] == [0, 1]
    assert len(reasoning_details(model.turns[-3])) > 1
    model.script(Say("Nothing is left."))
    assert "Nothing is left." in host.run("What is left to do?", resume=True)
    assert not model.rejections


@on(OpenCode, OpenCode2)
def test_through_openrouter_a_kept_call_has_geminis_signature(host, model):
    host.use_openrouter("google/gemini-3-pro")
    model.script(replace(host.shell_call("true"), tokens=160_000))
    host.sandbox.env["BATON_THRESHOLD"] = "150k"

    host.run(TASK)

    [handoff] = model.handoffs
    assert [each["data"] for each in reasoning_details(handoff)] == [THOUGHT_SIGNATURE]


@pytest.mark.parametrize(
    ("bare_host", "name", "needed"),
    [
        (Hermes, "gemini-3-pro", THOUGHT_SIGNATURE),
        (Hermes, "deepseek-v4", THOUGHT),
        (OpenCode, "", THOUGHT),
        (OpenCode2, "", THOUGHT),
        (Pi, "", THOUGHT),
    ],
    indirect=["bare_host"],
    ids=["hermes-gemini", "hermes-deepseek", "opencode", "opencode-2", "pi"],
)
def test_kept_call_has_the_reasoning_that_its_provider_needs(host, model, name, needed):
    if name:
        host.configure(model={"default": name})

    hand_off_twice_with_notes(host, model)

    assert needed in model.handoffs[-1].text


@on(Pi, PiAsArcane, OH_MY_PI)
def test_overflow_inside_a_loop_goes_on_from_the_tool_result(host, model):
    too_long = Refuse(400, "The prompt is too long.")
    ToolLoop(host, lambda loop: loop.steps == 4, too_long)
    conversation = host.converse()
    conversation.request("set_auto_compaction", enabled=False)

    conversation.send(TASK)
    conversation.wait_for(lambda _: model.handoffs or model.rejections)
    assert not model.rejections
    conversation.wait_until_shown(FINISHED)
    conversation.send("Thank you.")

    [handoff] = model.handoffs
    assert handoff.body["messages"][-1]["role"] == "tool"
    assert model.turns[-1].extends(handoff)
    assert not model.rejections


@on(OpenCode, OpenCode2)
def test_overflow_goes_on_where_the_user_has_turned_compaction_off(host, model):
    host.configure(compaction={"auto": False})
    too_long = Refuse(400, "The prompt is too long.", "context_length_exceeded")
    model.script(host.shell_call("echo unseen | tr a-z A-Z"), too_long, Say(FINISHED))
    conversation = host.converse()

    conversation.send(TASK)
    conversation.wait_until_shown(FINISHED)

    [handoff] = model.handoffs
    assert handoff.body["messages"][-1]["content"].strip() == "UNSEEN"
    assert model.requests == model.turns


@on(Hermes)
def test_open_todos_do_not_follow_a_tool_result_as_the_user(host, model):
    host.sandbox.env["BATON_THRESHOLD"] = "40k"
    loop = ToolLoop(host, lambda _: model.handoffs)
    todos = [{"id": "t7", "content": "Sum up the logs", "status": "pending"}]
    opening = iter([host.todo_call(todos)])
    model.agent = lambda request: next(opening, None) or loop.answer(request)

    assert FINISHED in host.run(TASK)
    host.run("What is left to do?", resume=True)

    assert "Todos (1 of 1 open" in model.handoffs[0].briefs[0]
    assert "t7. Sum up the logs" in model.turns[-1].text
    assert not model.rejections


@on(Hermes)
def test_error_that_only_hermes_knows_for_an_overflow_parks_a_brief(host, model):
    host.configure(compression={"enabled": False})
    ToolLoop(host, lambda loop: loop.steps == 2, Refuse(400, "It exceeds the limit."))

    host.sandbox.run(host.command("--quiet", "--query", TASK), check=False)

    assert RULE in host.sandbox.run([host.program, "baton", "show"]).stdout
