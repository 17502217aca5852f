"""What a user of headless Claude Code sees, beyond the scenarios that all hosts share."""

import json
import re
import threading

import pytest

from claude_code import PAST_THE_TRIGGER, ClaudeCode
from installs import built
from model import SUMMARY
from sandbox import wait_for
from wire import Call, Refuse, Say
from work import FINISHED, RULE, TASK, ToolLoop


@pytest.fixture
def claude(set_up):
    claude = set_up(ClaudeCode)
    claude.add_baton()
    return claude


def outside_the_brief(request):
    [brief] = request.briefs
    return request.text.replace(brief, "")


def test_compact_is_answered_with_a_brief_that_leaves_out_its_advice(claude, model):
    conversation = claude.converse()
    conversation.send(TASK)

    conversation.send("/compact drop the logs")
    conversation.send("Go on.")

    [brief] = model.turns[-1].briefs
    assert RULE in brief
    assert "drop the logs" not in brief
    assert TASK not in outside_the_brief(model.turns[-1])
    assert len(model.requests) == 2


def test_handoff_waits_for_a_transcript_that_is_written_late(claude, model):
    model.script(Say(FINISHED))
    conversation = claude.converse()
    conversation.send(TASK)
    [file] = wait_for(
        lambda: [
            f for f in claude.settings.glob("projects/*/*.jsonl") if FINISHED in f.read_text()
        ],
        "the transcript",
    )
    unwritten = file.rename(claude.sandbox.root / "unwritten")
    threading.Timer(1, unwritten.rename, [file]).start()

    conversation.send("/compact")
    conversation.send("Go on.")

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]


def test_prompt_typed_during_the_last_tool_call_is_carried_over(claude, model):
    project = claude.sandbox.project
    wait = "timeout 60 sh -c 'until [ -e typed ]; do sleep 0.1; done'; echo build $((6 * 7))"
    model.script(Call("Bash", {"command": wait}, tokens=PAST_THE_TRIGGER), Say(FINISHED))
    conversation = claude.converse()
    conversation.post(TASK)
    conversation.process.read_until(lambda event: event["type"] == "assistant")

    ticket = conversation.post("Skip the docs folder too.")
    conversation.process.read_until(lambda event: event.get("command_uuid") == ticket)
    (project / "typed").touch()
    conversation.wait_for(FINISHED)

    [handoff] = model.handoffs
    assert "build 42" in outside_the_brief(handoff)
    assert "Skip the docs folder too." in outside_the_brief(handoff)


def test_threshold_above_the_floor_hands_off_inside_the_turn(claude, model):
    ToolLoop(claude, lambda _: model.handoffs)
    conversation = claude.converse()
    conversation.send("/baton threshold 80k")

    assert FINISHED in conversation.send(TASK)

    assert 65_000 < model.turns[-2].tokens < 80_000
    assert model.handoffs == model.turns[-1:]
    assert "167k" in conversation.send("/baton status")


def test_threshold_below_the_floor_hands_off_between_turns_and_says_so(claude, model):
    ToolLoop(claude, lambda loop: loop.steps == 4)
    conversation = claude.converse()
    told = conversation.send("/baton threshold 40k")

    told += conversation.send(TASK)
    assert model.turns[-1].tokens > 40_000
    assert not model.handoffs
    conversation.process.read_until(lambda event: event.get("subtype") == "compact_boundary")
    conversation.send("What is left to do?")

    assert "between turns" in told
    assert model.handoffs == model.turns[-1:]
    assert RULE in model.turns[-1].briefs[0]
    assert not model.of_kind("summary")


def test_off_puts_back_the_users_own_trigger(claude, model):
    claude.sandbox.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "150000"
    conversation = claude.converse()
    conversation.send("/baton threshold 70k")
    conversation.send(TASK)
    conversation.send("/baton off")

    model.script(Call("Bash", {"command": "true"}, tokens=100_000))
    conversation.send("Pass Baton's threshold.")
    assert not model.of_kind("summary")
    model.script(Call("Bash", {"command": "true"}, tokens=120_000))
    conversation.send("Pass the host's own.")

    assert model.of_kind("summary")
    assert not model.handoffs


def test_model_that_the_host_lets_overflow_still_hands_off(claude, model):
    claude.arguments += ["--model", "claude-sonnet-4-5"]
    refusal = Refuse(400, "prompt is too long: 200500 tokens > 200000 maximum")
    model.script(Call("Bash", {"command": "echo build $((6 * 7))"}), refusal, Say(FINISHED))

    assert FINISHED in claude.run(TASK)

    [handoff] = model.handoffs
    assert "build 42" in outside_the_brief(handoff)
    assert not model.of_kind("summary")


def test_refused_prompt_is_sent_again_with_compaction_turned_off(claude, model):
    claude.sandbox.env["DISABLE_AUTO_COMPACT"] = "1"
    refusal = Refuse(400, "prompt is too long: 200500 tokens > 200000 maximum")
    model.script(Say(FINISHED, tokens=150_000), refusal, Say("The linker was slowest."))
    conversation = claude.converse()
    conversation.send(TASK)

    conversation.send("Which step was the slowest?")
    conversation.wait_for("The linker was slowest.")

    [handoff] = model.handoffs
    assert "Which step was the slowest?" in outside_the_brief(handoff)
    assert not model.of_kind("summary")


def test_subagent_is_left_to_the_host(claude, model):
    errand = "Count the heron logs."
    main = iter([Call("Agent", {"description": "Count logs", "prompt": errand})])
    subagent = iter(
        [Call("Bash", {"command": "true"}, tokens) for tokens in (None, PAST_THE_TRIGGER)]
    )
    model.agent = lambda request: next(main if RULE in request.text else subagent, Say(FINISHED))

    claude.run(TASK)

    [summarised] = model.of_kind("summary")
    assert errand in summarised.text
    assert RULE not in summarised.text
    assert not model.handoffs


def test_failed_write_is_told_once_and_the_host_compacts(claude, model):
    claude.sandbox.store.write_text("A file stands where the store should be.")
    conversation = claude.converse()
    conversation.send(TASK)

    for _ in range(2):
        model.script(
            *(claude.shell_call("true") for _ in range(3)), Say(FINISHED, PAST_THE_TRIGGER)
        )
        conversation.send("Read on.")
        conversation.send("What is left to do?")

    assert len(model.of_kind("summary")) == 2
    assert SUMMARY.removeprefix("<summary>").removesuffix("</summary>") in model.turns[-1].text
    assert conversation.shown().count("ENOTDIR") == 1
    assert not model.handoffs


def test_fresh_session_has_the_brief_a_title_and_the_same_model(claude, model):
    conversation = claude.converse()
    for line in ("/model claude-opus-4-6", "/effort low", "/rename Parser work", TASK):
        conversation.send(line)
    conversation.send("/baton target new-session")

    conversation.send("/baton now")
    conversation.wait_for("renamed to: Parser work ")
    conversation.send("What is left to do?")
    conversation.close()

    parent, successor = model.turns
    assert RULE in successor.briefs[0]
    assert TASK not in outside_the_brief(successor)
    assert successor.body["model"] == parent.body["model"] == "claude-opus-4-6"
    assert successor.body["output_config"] == {"effort": "low"}
    first, second = sorted(claude.titles().values())
    assert first == "Parser work"
    assert second.startswith(first)
    assert "2" in second


def test_prompt_queued_behind_a_fresh_session_is_not_lost(claude, model):
    claude.sandbox.env["BATON_TARGET"] = "new-session"
    conversation = claude.converse()
    conversation.send(TASK)

    conversation.post("/baton now")
    conversation.send("Skip the docs folder too.")
    conversation.process.read_until(lambda event: event.get("subtype") == "compact_boundary")
    conversation.send("What is left to do?")

    [brief] = model.turns[-1].briefs
    assert RULE in brief
    assert "Skip the docs folder too." in brief


def test_script_gets_a_parked_handoff_only_when_it_asks(claude, model):
    writer = claude.converse()
    writer.send(TASK)
    writer.send("/baton write")
    writer.close()
    script = claude.converse()

    script.send("Format the changelog.")
    assert not model.handoffs
    script.send("/baton take")
    script.send("What is left to do?")

    assert RULE in model.turns[-1].briefs[0]


def test_package_is_valid_and_hands_off_once_installed(set_up, model):
    claude = set_up(ClaudeCode)
    package = built("packages/claude-code")
    plugin = [claude.program, "plugin"]
    for manifest in ("plugin.json", "marketplace.json"):
        claude.sandbox.run([*plugin, "validate", "--strict", package / ".claude-plugin" / manifest])

    claude.sandbox.run([*plugin, "install", "baton", "--marketplace", package])
    model.script(Call("Bash", {"command": "true"}, tokens=PAST_THE_TRIGGER))
    claude.run(TASK)

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]


def test_fresh_session_keeps_the_task_list_and_guards_unseen_files(claude, model):
    claude.sandbox.env |= {"BATON_TARGET": "new-session", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}
    notes = claude.sandbox.project / "notes.txt"
    write = {"file_path": str(notes), "content": "The linker was slowest."}
    task = {"subject": "Time the linker", "description": "Use the release profile."}
    model.script(Call("TaskCreate", task), Call("Write", write))
    conversation = claude.converse()
    conversation.send(TASK)
    conversation.send("/baton now")
    conversation.wait_for("renamed to")

    model.script(Call("Write", write | {"content": ""}), Call("TaskGet", {"taskId": "1"}))
    conversation.send("What is left to do?")

    assert len(claude.titles()) == 2
    assert task["description"] in model.turns[-1].latest
    assert notes.read_text() == write["content"]


def test_only_a_failed_recall_is_marked_as_an_error(claude, model):
    recalls = [Call(claude.recall_tool, {"query": "vendor"}), Call(claude.recall_tool, {})]
    model.script(*recalls, Say(FINISHED))

    claude.run(TASK)

    messages = model.turns[-1].body["messages"]
    blocks = [b for each in messages if isinstance(each["content"], list) for b in each["content"]]
    results = [block for block in blocks if block["type"] == "tool_result"]
    assert [result.get("is_error", False) for result in results] == [False, True]


def test_mod_reads_the_variable_of_every_setting(claude):
    status = claude.sandbox.run([built("release/baton"), "status", "--json"])
    settings = json.loads(status.stdout)["settings"]
    del settings["retain"]  # It can only be saved, and has no variable.

    source = (claude.package / "hooks" / "register.js").read_text()

    read = set(re.findall(r'\$\.env\.get\("(\w+)"\)', source))
    assert {f"BATON_{name.upper()}" for name in settings} < read
