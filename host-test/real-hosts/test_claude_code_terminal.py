"""What a user sees in Claude Code's terminal."""

import json
import subprocess

import pytest

from claude_code import ClaudeCode
from installs import REPOSITORY
from sandbox import wait_for
from wire import Say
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


def test_prompt_just_typed_follows_the_brief(claude, model):
    terminal = claude.open_terminal()
    ask(terminal, model, TASK, Say(FINISHED, tokens=170_000))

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
