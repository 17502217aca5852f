"""What a user sees on every host."""

import json
import re

import pytest

from installs import REPOSITORY
from model import NOTE, WINDOW
from traps import make_it_trap
from wire import Batch, Call, Refuse, Say
from work import FINISHED, RULE, TASK, ToolLoop, filler, log_ending

LOW_THRESHOLD = 70_000
"""Makes handoffs come sooner, and is above the least that every host can act on in a turn."""
STEPS_PAST_THE_WINDOW = 32
WORDING = json.loads((REPOSITORY / "guest/src/wording/adapters.json").read_text())
REFUSED_BY_MISTRAL = ("hermes", "kilo", "oh-my-pi", "opencode", "opencode-2")
"""With their own summary, these hosts put a user's message straight after a tool result."""


def assert_no_needless_summary_or_overflow(host):
    model = host.model
    assert len(model.of_kind("summary")) == host.keeps_its_summary * len(model.handoffs)
    assert not [request for request in model.requests if request.overflowed]


def assert_work_was_carried(host, loop, request):
    [brief] = request.briefs
    assert RULE in brief
    requests = host.model.requests
    reader = requests[requests.index(request) - 1] if host.keeps_its_summary else request
    assert loop.newest_result[request] in reader.text.replace(brief, "")


def run_through_handoffs(host, count):
    host.sandbox.env["BATON_THRESHOLD"] = str(LOW_THRESHOLD)
    loop = ToolLoop(host, lambda _: len(host.model.handoffs) >= count)
    assert FINISHED in host.run(TASK)
    return loop


def test_tool_loop_outgrows_the_window_and_runs_to_its_end(host, model):
    loop = ToolLoop(host, lambda loop: loop.steps == STEPS_PAST_THE_WINDOW)

    assert FINISHED in host.run(TASK)

    [handoff] = model.handoffs
    assert_work_was_carried(host, loop, handoff)
    assert_no_needless_summary_or_overflow(host)
    assert len(model.turns) == STEPS_PAST_THE_WINDOW + 1
    before = model.turns[model.turns.index(handoff) - 1]
    assert before.tokens + model.turns[-1].tokens - handoff.tokens > WINDOW


def test_handoff_between_turns_waits_for_the_next_prompt(host, model):
    host.sandbox.env["BATON_THRESHOLD"] = str(LOW_THRESHOLD)

    def part(number):
        """One paragraph, since Hermes draws its terminal anew for each line."""
        return " ".join(filler(f"part {number}").splitlines())

    model.agent = lambda _: Say(part(len(model.turns)))
    conversation = host.converse()
    prompts = [TASK, *(f"Write part {number} of the report." for number in range(2, 14))]

    for prompt in prompts:
        conversation.send(prompt)
        if model.handoffs:
            break

    [handoff] = model.handoffs
    [brief] = handoff.briefs
    assert RULE in brief
    assert prompt in handoff.latest.replace(brief, "")
    assert len(model.turns) == prompts.index(prompt) + 1
    assert handoff.tokens - model.turns[0].tokens < LOW_THRESHOLD / 3
    assert part(1) not in handoff.text
    assert_no_needless_summary_or_overflow(host)


@pytest.mark.needs("overflow")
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
        assert_work_was_carried(host, loop, handoff)
    assert_no_needless_summary_or_overflow(host)


def test_resumed_session_starts_from_the_brief(host, model):
    loop = run_through_handoffs(host, 1)
    model.script(Say("Nothing is left."))

    assert "Nothing is left." in host.run("What is left to do?", resume=True)

    [handoff], resumed = model.handoffs, model.turns[-1]
    assert resumed.briefs == handoff.briefs
    assert FINISHED in resumed.text
    assert loop.log(1).strip() not in resumed.text
    assert resumed.tokens < handoff.tokens + 5_000


def test_linked_project_settings_apply_and_the_gauge_counts_the_reply(host, model, sandbox):
    (sandbox.root / "team.json").write_text('{"threshold": "123k"}')
    (sandbox.project / ".baton.json").symlink_to(sandbox.root / "team.json")
    model.script(Batch([], filler("essay")[:20_000], tokens=40_000))
    conversation = host.converse()
    conversation.send("Write at length.")

    status = conversation.send("/baton status")

    assert "123k" in status
    assert "45k" in status


@pytest.mark.needs("off-at-once")
def test_host_compacts_by_itself_after_off(host, model):
    model.is_strict = host.name not in REFUSED_BY_MISTRAL
    ToolLoop(host, lambda _: model.of_kind("summary"))
    conversation = host.converse()
    conversation.send("/baton off")

    assert FINISHED in conversation.send(TASK)

    assert model.of_kind("summary")
    assert not model.handoffs


@pytest.mark.needs("component")
def test_component_that_traps_is_reported_once_and_the_host_compacts(bare_host, model):
    model.is_strict = bare_host.name not in REFUSED_BY_MISTRAL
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
            if step > 1:
                return super().log(step)
            # A brief keeps the odd line among repeats, so these differ by more than a number.
            lines = filler("log").translate(str.maketrans("0123456789", "abcdefghij"))
            return lines.replace("line acaa:", f"line acaa: {fact};") + log_ending(step) + "\n"

    host.sandbox.env["BATON_THRESHOLD"] = str(LOW_THRESHOLD)
    recall = Call(host.recall_tool, {"query": "heron mirror"})
    LoopWithFact(host, lambda _: len(model.handoffs) >= 2, recall)

    assert FINISHED in host.run(TASK)

    asked, answered = model.turns[-2:]
    assert asked is model.handoffs[1]
    assert fact not in asked.text
    assert fact in answered.latest


def test_recall_tool_takes_a_period_and_opens_a_step_in_pages(host, model):
    host.sandbox.env["BATON_THRESHOLD"] = str(LOW_THRESHOLD)
    asked = [
        {"query": "vendor folder", "until": "2020-01-01"},
        {"query": "vendor folder", "since": "2 days ago"},
        # Where a script runs the command, the script is step 1.
        {"step": 2, "page": 2},
    ]
    calls = [Call(host.recall_tool, arguments) for arguments in asked]
    ToolLoop(host, lambda _: model.handoffs, *calls)

    assert FINISHED in host.run(TASK)

    long_ago, lately, page = (request.latest for request in model.turns[-3:])
    assert "until 2020-01-01" in long_ago
    assert RULE in lately
    assert re.search("log [12] line", page)
    assert "Page 2 of" in page


def test_failed_recall_tells_the_model_why_and_the_turn_goes_on(host, model):
    recalls = [Call(host.recall_tool, {"query": "heron"}), Call(host.recall_tool, {})]
    model.script(*recalls, Say(FINISHED))

    assert FINISHED in host.run(TASK)

    last = model.turns[-1]
    assert "Give a query" in last.latest
    # Only Anthropic's protocol has these blocks, and a mark for an error.
    contents = (message.get("content") for message in last.messages)
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    marks = [bool(block.get("is_error")) for block in blocks if block["type"] == "tool_result"]
    assert marks in ([], [False, True])


@pytest.mark.needs("note")
def test_models_note_arrives_in_the_brief(host, model):
    host.sandbox.env["BATON_NOTE"] = "on"

    run_through_handoffs(host, 1)

    [asked], [handoff] = model.of_kind("note"), model.handoffs
    assert RULE in asked.text
    assert NOTE in handoff.briefs[0]
    assert_no_needless_summary_or_overflow(host)


@pytest.mark.needs("note")
def test_failed_note_changes_nothing_else(host, model):
    host.sandbox.env["BATON_NOTE"] = "on"
    model.note = lambda _: Refuse(400, "The note was refused.")

    loop = run_through_handoffs(host, 1)

    [handoff] = model.handoffs
    assert model.of_kind("note")
    assert "The note was refused." not in handoff.text
    assert_work_was_carried(host, loop, handoff)
    assert_no_needless_summary_or_overflow(host)
