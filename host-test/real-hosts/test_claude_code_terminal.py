"""What a user sees in Claude Code's terminal."""

import json
import re
import subprocess

import pytest

from claude_code import PAST_THE_TRIGGER, ClaudeCode
from installs import REPOSITORY, built
from sandbox import wait_for
from wire import Call, Say
from work import FINISHED, RULE, TASK, ToolLoop


@pytest.fixture
def claude(set_up):
    claude = set_up(ClaudeCode)
    claude.add_baton()
    return claude


def ask(terminal, model, prompt, answer):
    model.script(answer)
    terminal.enter(prompt)
    return terminal.wait_for(answer.text)


def test_status_shows_the_gauge_and_now_hands_off(claude, model):
    terminal = claude.open_terminal()
    ask(terminal, model, TASK, Say(FINISHED, tokens=52_000))
    terminal.wait_for("52k")

    terminal.enter("/baton status")
    terminal.wait_for("Threshold")
    terminal.enter("/baton now ship the parser first")
    terminal.wait_for("Compacted")

    wait_for(lambda: model.handoffs, "the work on the goal")
    [brief] = model.handoffs[0].briefs
    assert brief.index("ship the parser first") < brief.index(RULE)
    assert not model.of_kind("summary")


def test_now_without_a_goal_leaves_no_empty_notice(claude, model):
    terminal = claude.open_terminal()
    ask(terminal, model, TASK, Say(FINISHED, tokens=52_000))

    terminal.enter("/baton now")
    terminal.wait_for("Compacted")
    terminal.enter("/baton status")

    assert not re.search(r"baton:\s*$", terminal.wait_for("Threshold"), re.MULTILINE)


def test_notice_of_a_new_pin_has_a_line_for_it(claude, model):
    claude.sandbox.run([built("release/baton"), "pin", "--project", RULE])
    terminal = claude.open_terminal()

    screen = ask(terminal, model, "Hello.", Say(FINISHED))

    assert "Newly pinned" in screen
    assert re.search(rf"baton: +{RULE}", screen)
    assert "\N{REPLACEMENT CHARACTER}" not in screen


def test_gauge_stands_under_the_users_status_line_with_no_warning_sign(claude, model):
    own = {"statusLine": {"type": "command", "command": "echo on branch heron"}}
    (claude.settings / "settings.json").write_text(json.dumps(own))
    terminal = claude.open_terminal()

    ask(terminal, model, TASK, Say(FINISHED, tokens=52_000))

    terminal.wait_for("on branch heron")
    assert re.search(r"on branch heron.*\n +baton: 52k", terminal.wait_for("52k"))


def hand_off_in_a_turn(terminal, model):
    steps = (Call("Bash", {"command": "true"}, tokens) for tokens in (None, PAST_THE_TRIGGER))
    model.script(*steps, Say(FINISHED))
    terminal.enter(TASK)
    terminal.wait_for(FINISHED)
    assert model.handoffs


def test_brief_is_neither_printed_nor_offered_by_rewind(claude, model):
    terminal = claude.open_terminal()
    hand_off_in_a_turn(terminal, model)

    terminal.enter("/rewind")

    screen = terminal.wait_for("Restore the code")
    assert "baton-brief" not in screen
    assert "ctrl+o shows it" not in screen


def test_brief_that_cannot_be_a_summary_is_drawn_as_one_line(claude, model):
    claude.hide_requests_from_baton()
    terminal = claude.open_terminal()

    hand_off_in_a_turn(terminal, model)

    assert "The user's words" not in terminal.wait_for("ctrl+o shows it")
    terminal.press("C-o")
    terminal.wait_for("The user's words")


def test_prompt_just_typed_follows_the_brief(claude, model):
    terminal = claude.open_terminal()
    ask(terminal, model, TASK, Say(FINISHED, tokens=PAST_THE_TRIGGER))

    ask(terminal, model, "Which step was the slowest?", Say("The linker was slowest."))

    [handoff] = model.handoffs
    [brief] = handoff.briefs
    assert RULE in brief
    assert "Which step was the slowest?" in handoff.text.replace(brief, "")
    assert not model.of_kind("summary")


def test_tool_loop_carries_on_through_two_fresh_sessions(claude, model):
    claude.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "50k"}
    loop = ToolLoop(claude, lambda _: len(model.handoffs) == 2)
    terminal = claude.open_terminal()
    terminal.enter("/rename Parser work")
    terminal.wait_for("renamed")

    terminal.enter(TASK)
    terminal.wait_for(FINISHED)

    for handoff in model.handoffs:
        assert RULE in handoff.briefs[0]
        assert loop.newest_result[handoff] in handoff.text
        assert handoff.body["model"] == model.turns[0].body["model"]
    assert len(model.turns) == loop.steps + 1
    assert not model.of_kind("summary")
    wait_for(lambda: len(set(claude.titles().values())) == 3, "three titles")
    assert all(title.startswith("Parser work") for title in claude.titles().values())


def test_parked_handoff_arrives_once_with_the_first_prompt(claude, model):
    writer = claude.converse()
    writer.send(TASK)
    writer.send("/baton write")
    writer.close()

    ask(claude.open_terminal(), model, "What is left to do?", Say("The linker is left."))
    ask(claude.open_terminal(), model, "Format the changelog.", Say("It is formatted."))

    _, first, second = model.turns
    assert RULE in first.briefs[0]
    assert not second.briefs


def test_mod_agrees_with_the_hosts_own_declarations(claude):
    claude.open_terminal()
    types = claude.package / ".claude-plugin" / "types"
    declarations = [types / name / "index.d.ts" for name in ("claude-code", "claude-code-tools")]
    wait_for(lambda: all(file.exists() for file in declarations), "the declarations")
    project = {
        "extends": str(REPOSITORY / "tsconfig.json"),
        "compilerOptions": {"types": [], "lib": ["esnext"]},
        "include": [],
        "files": [
            str(file)
            for file in (REPOSITORY / "adapters/claude-code/src/register.ts", *declarations)
        ],
    }
    (claude.sandbox.root / "tsconfig.json").write_text(json.dumps(project))

    tsc = [REPOSITORY / "node_modules/.bin/tsc", "--project", claude.sandbox.root]
    checked = subprocess.run(tsc, capture_output=True, text=True, check=False)

    assert (checked.returncode, checked.stdout) == (0, "")
