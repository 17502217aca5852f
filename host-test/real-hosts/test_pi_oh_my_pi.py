"""What only oh-my-pi does."""

import pytest

from pi import OhMyPi
from sandbox import wait_for
from wire import Call, Say
from work import FINISHED, RULE, TASK, ToolLoop, filler

pytestmark = pytest.mark.oh_my_pi


@pytest.fixture
def bare_host(set_up):
    return set_up(OhMyPi)


def test_subagent_is_left_to_the_host(host, model):
    # The host asks for its own summary straight after a tool result, which Mistral refuses.
    model.is_strict = False
    host.sandbox.env["BATON_THRESHOLD"] = "70k"
    subagent = ToolLoop(host, lambda _: model.of_kind("summary"), Call("yield", {"data": "read"}))
    delegation = {"i": "Delegating", "context": "The build.", "tasks": [{"task": TASK}]}
    main = iter([Call("task", delegation)])

    def agent(request):
        is_subagent = any(tool["function"]["name"] == "yield" for tool in request.body["tools"])
        return subagent.answer(request) if is_subagent else next(main, Say("Delegated."))

    model.agent = agent

    host.converse().send("Have another agent read the logs.")
    wait_for(lambda: model.of_kind("summary") or model.handoffs, "the subagent's context to fill")

    assert max(request.tokens for request in model.turns) > 150_000
    assert not model.handoffs


def test_overflow_with_no_result_to_shake_out_gives_one_handoff(host, model):
    model.agent = lambda _: Say(filler("report"))
    conversation = host.converse()
    for prompt in (TASK, *(f"Write part {part}." for part in range(6))):
        conversation.send(prompt)
    model.window = model.turns[-1].tokens
    model.script(Say("The linker was slowest."))

    conversation.send("Which step was the slowest?")
    conversation.wait_until_shown("The linker was slowest.")

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert "Which step was the slowest?" in handoff.latest.replace(handoff.briefs[0], "")
    assert not model.of_kind("summary")


def test_host_counting_hidden_messages_causes_no_second_handoff(host, model):
    ToolLoop(host, lambda loop: loop.steps == 28)

    assert FINISHED in host.run(TASK)

    [file] = host.session_files()
    assert file.read_text().count('"type":"compaction"') == 1
    assert len(model.handoffs) == 1
    assert not model.of_kind("summary")
