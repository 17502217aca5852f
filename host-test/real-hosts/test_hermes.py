"""What a user of Hermes sees, beyond the scenarios that all hosts share."""

import json
import textwrap

import pytest

from claude_code import ClaudeCode
from hermes import Hermes
from model import SUMMARY
from sandbox import wait_for
from wire import Call, Say
from work import FINISHED, RULE, TASK, ToolLoop, filler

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
    assert "144k" in chat.send("/baton status"), "the wall is 80% of what max_tokens leaves"
    model.script(hermes.shell_call("echo build $((6 * 7))"), Say(filler("report", 20)))
    chat.send(TASK)

    chat.send("/compress ship the parser first")
    chat.send("Skip the docs folder too.")
    [brief] = model.turns[-1].briefs
    assert brief.index("ship the parser first") < brief.index(RULE)

    chat.send("/baton now")
    chat.send("Go on.")
    [second] = model.turns[-1].briefs
    assert second != brief
    assert second.count(RULE) == second.count("Skip the docs folder too.") == 1

    chat.send("/new")
    chat.send("Tidy the changelog.")
    assert not model.turns[-1].briefs
    chat.send("/baton now")
    chat.send("Go on.")
    assert "Tidy the changelog." in model.turns[-1].briefs[0]
    assert RULE not in model.turns[-1].text
    assert not model.of_kind("summary")


def test_chain_follows_a_session_whose_id_changes(hermes, model):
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


def test_brief_holds_what_hermes_own_compaction_archived(hermes, model):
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
    assert brief.count(RULE) == 1
    assert len(model.of_kind("summary")) == 1


@pytest.mark.parametrize("in_place", [True, False])
def test_with_another_engine_baton_warns_and_adds_its_brief_afterwards(hermes, model, in_place):
    plugin = hermes.settings / "plugins" / "keep-the-end"
    plugin.mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: keep-the-end")
    (plugin / "__init__.py").write_text(textwrap.dedent(ANOTHER_ENGINE))
    hermes.configure(
        plugins={"enabled": ["baton", "keep-the-end"]},
        context={"engine": "keep-the-end"},
        compression={"in_place": in_place},
    )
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
