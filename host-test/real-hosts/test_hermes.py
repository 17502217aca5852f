"""What a user of Hermes sees, beyond the scenarios that all hosts share."""

import json

import pytest

from claude_code import ClaudeCode
from hermes import Hermes, HermesWithHooksOnAThread
from model import SUMMARY
from sandbox import wait_for
from wire import Call, Say
from work import FINISHED, RULE, TASK, ToolLoop

HOOK_LIMIT = 10_000
PERSIAN_TITLE = "گزارش\u200cهای ساخت"
ANOTHER_ENGINE = """
    from agent.context_engine import ContextEngine

    class KeepTheEnd(ContextEngine):
        name = "keep-the-end"
        threshold_percent = 0.3

        def update_from_response(self, usage):
            self.last_prompt_tokens = usage.get("prompt_tokens", 0)

        def should_compress(self, prompt_tokens=None):
            return prompt_tokens > self.threshold_tokens

        def compress(self, messages, **_):
            self.compression_count += 1
            return [{"role": "user", "content": "Carry on."}, *map(dict, messages[-2:])]

    def register(context):
        context.register_context_engine(KeepTheEnd())
"""


@pytest.fixture
def hermes(set_up):
    hermes = set_up(Hermes)
    hermes.add_baton()
    return hermes


def test_compress_now_and_new_in_one_terminal(hermes, model):
    hermes.configure(
        model={"max_tokens": 20_000},
        compression={"threshold": 0.8},
        approvals={"destructive_slash_confirm": False},
    )
    chat = hermes.converse()
    # The wall is 80% of what max_tokens leaves, a setting that newer versions have dropped.
    assert ("160k" if hermes.own_install else "144k") in chat.send("/baton status")

    def work_on(prompt):
        """Newer versions keep a conversation that is shorter than its brief."""
        ToolLoop(hermes, lambda loop: loop.steps == 1)
        chat.send(prompt)

    work_on(TASK)

    chat.send("/compress drop the logs")
    work_on("Skip the docs folder too.")
    [brief] = model.turns[-1].briefs
    assert RULE in brief
    assert "drop the logs" not in brief

    chat.send("/baton now")
    chat.send("Go on.")
    [second] = model.turns[-1].briefs
    assert second != brief
    assert second.count(RULE) == second.count("Skip the docs folder too.") == 1

    chat.send("/new")
    work_on("Tidy the changelog.")
    assert not model.turns[-1].briefs
    chat.send("/baton now")
    chat.send("Go on.")
    assert "Tidy the changelog." in model.turns[-1].briefs[0]
    assert RULE not in model.turns[-1].text
    assert not model.of_kind("summary")


def test_user_is_told_the_truth_of_a_handoff_in_a_very_short_conversation(hermes, model):
    chat = hermes.converse()
    chat.send(TASK)
    chat.send("Thank you.")

    shown = chat.send("/compress")
    chat.send("Go on.")

    assert ("Handed off" in shown) == bool(model.handoffs) == (not hermes.own_install)


def test_large_brief_does_not_bring_the_next_handoff_forward(hermes, model):
    """Hermes keeps a brief's text twice, and sends it once."""
    hermes.sandbox.env["BATON_THRESHOLD"] = "50k"
    chores = (f"Give part {number} of the parser a better name." for number in range(600))
    ToolLoop(hermes, lambda _: len(model.handoffs) == 2)

    assert FINISHED in hermes.run("\n".join([TASK, *chores]))

    first, second = model.handoffs
    earlier, last = model.turns[-3:-1]
    assert len(first.briefs[0]) > 25_000
    assert second is model.turns[-1]
    assert last.tokens + (last.tokens - earlier.tokens) > 49_000


def test_turn_has_more_handoffs_than_hermes_allows_compactions(hermes, model):
    hermes.sandbox.env["BATON_THRESHOLD"] = "40k"
    ToolLoop(hermes, lambda loop: len(model.handoffs) == 5 or loop.steps == 30)

    assert FINISHED in hermes.run(TASK)

    assert len(model.handoffs) == 5


def test_history_follows_a_session_whose_id_changes(hermes, model):
    hermes.configure(compression={"in_place": False})
    hermes.sandbox.env["BATON_THRESHOLD"] = "40k"
    ToolLoop(hermes, lambda _: model.handoffs)
    hermes.run(TASK)
    ToolLoop(hermes, lambda _: len(model.handoffs) == 2)

    assert FINISHED in hermes.run("Read the next logs.", resume=True)

    first, second, third = hermes.sessions()
    assert (second["parent_session_id"], third["parent_session_id"]) == (first["id"], second["id"])
    [brief] = model.turns[-1].briefs
    assert brief.count(RULE) == 1
    assert "Read the next logs." in brief
    assert not model.of_kind("summary")


def test_recording_goes_on_after_now_has_changed_the_id(hermes, sandbox, model):
    hermes.configure(compression={"in_place": False})
    terminal = hermes.converse()
    for prompt in ("Mind the heron.", "Mind the zebra."):
        model.script(hermes.shell_call("seq 5000"), Say(FINISHED))
        terminal.send(prompt)
        wait_for(lambda said=prompt: said in sandbox.recorded(), "the turn to be on record")
        assert "Handed off" in terminal.send("/baton now")


def test_brief_holds_what_hermes_own_compaction_archived(hermes, model):
    # Hermes opens the new context with its summary as the agent, which Bedrock refuses.
    model.is_strict = False
    hermes.configure(model={"context_length": 64_000}, compression={"protect_first_n": 0})
    hermes.sandbox.env["BATON_ENABLED"] = "off"
    model.script(Say("I will."))
    hermes.run(RULE)
    ToolLoop(hermes, lambda _: model.of_kind("summary"))
    hermes.run("Read the logs.", resume=True)
    assert SUMMARY in model.turns[-1].text

    del hermes.sandbox.env["BATON_ENABLED"]
    ToolLoop(hermes, lambda _: model.handoffs)
    hermes.run("Read the next logs.", resume=True)

    [brief] = model.turns[-1].briefs
    assert brief.count(f"] {RULE}") == 1
    assert len(model.of_kind("summary")) == 1


@pytest.mark.parametrize(("kind", "in_place"), [(HermesWithHooksOnAThread, True), (Hermes, False)])
def test_with_another_engine_baton_warns_and_adds_its_brief_afterwards(
    set_up, model, kind, in_place
):
    hermes = set_up(kind)
    hermes.add_baton()
    hermes.add_plugin("keep-the-end", ANOTHER_ENGINE)
    hermes.configure(context={"engine": "keep-the-end"}, compression={"in_place": in_place})
    # In place the loop goes on after the compaction. With a new id, the process ends first.
    ToolLoop(hermes, lambda _: model.handoffs or not (in_place or RULE in model.turns[-1].text))

    shown = hermes.run(TASK)
    hermes.run("What is left to do?", resume=True)

    assert shown.count("The context is at") == 1
    [handoff], [brief] = model.handoffs, model.turns[-1].briefs
    assert handoff is model.turns[-2 if in_place else -1]
    assert RULE in brief
    assert RULE not in handoff.text.replace(brief, "")
    assert len(brief) <= HOOK_LIMIT


def test_fresh_session_is_live_with_its_title_and_profile(hermes, model):
    hermes.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "40k"}
    hermes.arguments += ["--model", "scripted-large", "--max-turns", "37"]
    chat = hermes.converse()
    chat.send(TASK)

    chat.send(f"/baton now {PERSIAN_TITLE}")
    loop = ToolLoop(hermes, lambda _: len(model.handoffs) == 2)
    assert FINISHED in chat.send("Read the next logs.")

    first, second, third = hermes.sessions()
    assert (second["parent_session_id"], third["parent_session_id"]) == (first["id"], second["id"])
    assert PERSIAN_TITLE in second["title"]
    assert PERSIAN_TITLE in third["title"]
    assert third["model"] == model.turns[-1].body["model"] == "scripted-large"
    assert json.loads(third["model_config"])["max_iterations"] == 37
    assert third["message_count"] == len(model.turns[-1].body["messages"])
    [brief] = model.turns[-1].briefs
    assert brief.count(RULE) == 1
    assert model.turns[-1].text.count(loop.newest_result[model.turns[-1]]) == 1


def test_subagent_is_left_to_hermes(hermes, model):
    hermes.configure(model={"context_length": 64_000})
    loop = ToolLoop(hermes, lambda _: model.of_kind("summary"))
    parent = iter([Call("delegate_task", {"goal": "Read the logs."})])
    model.agent = lambda request: (
        next(parent, Say("All is read.")) if RULE in request.text else loop.answer(request)
    )

    # A subagent runs in the background, and a headless run would not wait for it.
    hermes.converse().send(TASK)
    wait_for(lambda: model.of_kind("summary") or model.handoffs, "the subagent's context to fill")

    assert not model.handoffs


def test_work_parked_in_claude_code_is_taken_in_hermes(set_up, hermes, model):
    claude = set_up(ClaudeCode)
    claude.add_baton()
    conversation = claude.converse()
    conversation.send(TASK)
    conversation.send("/baton write")
    conversation.close()
    chat = hermes.converse()

    chat.send("/baton take")
    chat.send("Go on.")

    [brief] = model.turns[-1].briefs
    assert RULE in brief
    chat.send("/baton take")
    chat.send("Go on.")
    assert model.turns[-1].briefs == [brief]


def test_work_parked_from_the_shell_reaches_the_next_terminal_and_no_script(hermes, model):
    hermes.run(TASK)
    [writer] = hermes.sessions()
    hermes.sandbox.run([hermes.program, "baton", "write", "--session", writer["id"]])

    hermes.run("Count the files.")
    assert not model.handoffs
    hermes.converse().send("Go on.")

    assert RULE in model.turns[-1].briefs[0]


def test_shell_command_answers_in_json_and_fails_on_a_bad_value(hermes):
    status = hermes.sandbox.run([hermes.program, "baton", "status", "--json"])
    refused = hermes.sandbox.run([hermes.program, "baton", "threshold", "soon"], check=False)

    assert "threshold" in json.loads(status.stdout)
    assert refused.returncode == 1
    assert "soon" in refused.stderr


def test_branch_is_recorded_without_what_was_said_off_the_record(hermes, sandbox):
    terminal = hermes.converse()
    lines = ["Mind the heron.", "/baton remember off", "The code is okapi.", "/baton remember on"]
    for line in [*lines, "Go on.", "/branch", "Mind the zebra.", "/branch", "Mind the ibex."]:
        terminal.send(line)

    wait_for(lambda: "ibex" in sandbox.recorded(), "the second branch to be on record")
    assert "okapi" not in sandbox.recorded()
    [log] = (file for file in sandbox.store.rglob("log.jsonl") if "ibex" in file.read_text())
    _card, _place, entries = log.read_text().split("\n", 2)
    assert [entries.count(word) for word in ("heron", "zebra", "ibex")] == [1, 1, 1]


def test_branch_of_a_pruned_session_hands_off_and_is_not_stored(hermes, sandbox, model):
    terminal = hermes.converse()
    model.script(hermes.shell_call("seq 5000"), Say(FINISHED))
    terminal.send("The code is okapi.")
    wait_for(lambda: FINISHED in sandbox.recorded(), "the turn to be on record")
    [session] = hermes.sessions()
    terminal.send(f"/baton prune {session['id']}")

    for line in ["/branch", "Mind the zebra.", "/baton now", "Go on."]:
        terminal.send(line)

    [brief] = model.turns[-1].briefs
    assert "okapi" in brief
    assert "okapi" not in sandbox.recorded()
