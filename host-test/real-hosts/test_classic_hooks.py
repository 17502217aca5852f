"""Claude Code without the mod, served by `baton hook`."""

import pytest

from claude_code import ClaudeCode
from installs import built
from wire import Call, Say
from work import FINISHED, RULE, TASK

HOOK_LIMIT = 10_000
PARTS = ("parser", "linker", "loader", "runner", "writer", "scanner", "checker")
CHORES = (
    f"The {part} number {n} could do with a better name." for n in range(60) for part in PARTS
)
LONG_TASK = "\n".join([TASK, *CHORES])


@pytest.fixture
def claude(set_up):
    claude = set_up(ClaudeCode)
    claude.sandbox.run([built("release/baton"), "hook", "install"])
    return claude


def test_brief_follows_the_hosts_summary_whole_and_once(claude, model):
    model.script(*(Call("Bash", {"command": "true"}, tokens) for tokens in (None, None, 170_000)))
    conversation = claude.converse()

    conversation.send(LONG_TASK)
    conversation.send("What is left to do?")

    [handoff] = model.handoffs
    [brief] = model.turns[-1].briefs
    assert handoff is model.turns[-2]
    assert len(model.of_kind("summary")) == 1
    assert RULE in brief
    assert HOOK_LIMIT / 2 < len(brief) <= HOOK_LIMIT


def test_compaction_that_another_hook_blocks_brings_no_brief(claude, model):
    claude.add_hook("PreCompact", "touch blocked; exit 2")
    model.script(*(Call("Bash", {"command": "true"}, tokens) for tokens in (None, None, 170_000)))
    conversation = claude.converse()

    conversation.send(TASK)
    conversation.send("What is left to do?")

    assert (claude.sandbox.project / "blocked").exists()
    assert any(claude.sandbox.store.rglob("*")), "Baton's own hook has run"
    assert not model.of_kind("summary")
    assert not model.handoffs


def test_parked_handoff_arrives_in_the_next_terminal_and_in_no_script(claude, model):
    claude.run(LONG_TASK)
    claude.sandbox.run([built("release/baton"), "write"])
    claude.run("Count the files.")
    assert not model.handoffs
    model.script(Say(FINISHED))

    terminal = claude.open_terminal()
    terminal.enter("Go on.")
    terminal.wait_for(FINISHED)

    [brief] = model.turns[-1].briefs
    assert RULE in brief
    assert len(brief) <= HOOK_LIMIT
