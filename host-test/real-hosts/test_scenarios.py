"""What a user sees on every host."""

import json

from installs import REPOSITORY
from model import NOTE, WINDOW
from traps import make_it_trap
from wire import Call, Refuse, Say
from work import FINISHED, RULE, TASK, ToolLoop, filler

LOW_THRESHOLD = "70k"
"""Makes handoffs come sooner, and is above the least that every host can act on in a turn."""
STEPS_PAST_THE_WINDOW = 32
WORDING = json.loads((REPOSITORY / "guest/src/wording/adapters.json").read_text())


def assert_no_summary_or_overflow(model):
    assert not model.of_kind("summary")
    assert not [request for request in model.requests if request.overflowed]


def assert_work_was_carried(loop, request):
    [brief] = request.briefs
    assert RULE in brief
    assert loop.newest_result[request] in request.text.replace(brief, "")


def run_through_handoffs(host, count):
    host.sandbox.env["BATON_THRESHOLD"] = LOW_THRESHOLD
    loop = ToolLoop(host, lambda _: len(host.model.handoffs) >= count)
    assert FINISHED in host.run(TASK)
    return loop


def test_tool_loop_outgrows_the_window_and_runs_to_its_end(host, model):
    loop = ToolLoop(host, lambda loop: loop.steps == STEPS_PAST_THE_WINDOW)

    assert FINISHED in host.run(TASK)

    [handoff] = model.handoffs
    assert_work_was_carried(loop, handoff)
    assert_no_summary_or_overflow(model)
    assert len(model.turns) == STEPS_PAST_THE_WINDOW + 1
    before = model.turns[model.turns.index(handoff) - 1]
    assert before.tokens + model.turns[-1].tokens - handoff.tokens > WINDOW


def test_handoff_between_turns_waits_for_the_next_prompt(host, model):
    host.sandbox.env["BATON_THRESHOLD"] = LOW_THRESHOLD
    model.agent = lambda _: Say(filler(f"part {len(model.turns)}"))
    conversation = host.converse()
    prompts = [TASK, *(f"Write part {part} of the report." for part in range(2, 14))]

    for prompt in prompts:
        conversation.send(prompt)
        if model.handoffs:
            break

    [handoff] = model.handoffs
    [brief] = handoff.briefs
    assert RULE in brief
    assert prompt in handoff.latest.replace(brief, "")
    assert len(model.turns) == prompts.index(prompt) + 1
    assert handoff.tokens < model.turns[-2].tokens / 2
    assert_no_summary_or_overflow(model)


def test_prompt_refused_as_too_long_is_sent_again_with_a_brief(host, model):
    ToolLoop(host, lambda loop: loop.steps == 12)
    conversation = host.converse()
    conversation.send(TASK)
    model.window = model.turns[-1].tokens
    model.script(Say("The linker was slowest."))
    prompt = "Which step was the slowest?"

    assert "The linker was slowest." in conversation.send(prompt)

    refused, retried = model.turns[-2:]
    [brief] = retried.briefs
    assert refused.overflowed
    assert RULE in brief
    assert prompt in retried.text.replace(brief, "")
    assert not model.of_kind("summary")


def test_rule_survives_three_handoffs_in_a_row(host, model):
    loop = run_through_handoffs(host, 3)

    assert len(model.handoffs) == 3
    for handoff in model.handoffs:
        assert_work_was_carried(loop, handoff)
    assert_no_summary_or_overflow(model)


def test_resumed_session_starts_from_the_brief(host, model):
    loop = run_through_handoffs(host, 1)
    model.script(Say("Nothing is left."))

    assert "Nothing is left." in host.run("What is left to do?", resume=True)

    [handoff], resumed = model.handoffs, model.turns[-1]
    assert resumed.briefs == handoff.briefs
    assert FINISHED in resumed.text
    assert loop.log(1).strip() not in resumed.text
    assert resumed.tokens < handoff.tokens + 5_000


def test_host_compacts_by_itself_after_off(host, model):
    ToolLoop(host, lambda _: model.of_kind("summary"))
    conversation = host.converse()
    conversation.send("/baton off")

    assert FINISHED in conversation.send(TASK)

    assert model.of_kind("summary")
    assert not model.handoffs


def test_component_that_traps_is_reported_once_and_the_host_compacts(bare_host, model):
    make_it_trap(bare_host.add_baton())
    ToolLoop(bare_host, lambda _: model.of_kind("summary"))

    shown = bare_host.converse().send(TASK)

    assert FINISHED in shown
    assert shown.count(WORDING["stopped"].partition(" (")[0]) == 1
    assert model.of_kind("summary")
    assert not model.handoffs


def test_recall_answers_from_two_handoffs_back(host, model):
    fact = "the heron mirror listens on port 48213"

    class LoopWithFact(ToolLoop):
        def log(self, step):
            return super().log(step).replace("log 1 line 0200:", f"log 1 line 0200: {fact};")

    host.sandbox.env["BATON_THRESHOLD"] = LOW_THRESHOLD
    recall = Call(host.recall_tool, {"query": "heron mirror"})
    LoopWithFact(host, lambda _: len(model.handoffs) >= 2, recall)

    assert FINISHED in host.run(TASK)

    asked, answered = model.turns[-2:]
    assert asked is model.handoffs[1]
    assert fact not in asked.text
    assert fact in answered.latest


def test_models_note_arrives_in_the_brief(host, model):
    host.sandbox.env["BATON_NOTE"] = "on"

    run_through_handoffs(host, 1)

    [asked], [handoff] = model.of_kind("note"), model.handoffs
    assert RULE in asked.text
    assert NOTE in handoff.briefs[0]
    assert_no_summary_or_overflow(model)


def test_failed_note_changes_nothing_else(host, model):
    host.sandbox.env["BATON_NOTE"] = "on"
    model.note = lambda _: Refuse(400, "The note was refused.")

    loop = run_through_handoffs(host, 1)

    [handoff] = model.handoffs
    assert model.of_kind("note")
    assert "The note was refused." not in handoff.text
    assert_work_was_carried(loop, handoff)
    assert_no_summary_or_overflow(model)
