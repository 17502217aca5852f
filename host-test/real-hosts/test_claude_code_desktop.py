"""The desktop app's route to a fresh session: real Claude Code, with a stand-in for the app."""

import json
import sys

import pytest

import claude_code_desktop
from claude_code import ClaudeCode
from work import FINISHED, RULE, TASK, ToolLoop


@pytest.fixture
def desktop(set_up, sandbox):
    """Starts a session in an app that accepts these initiations. Also gives the app's calls."""

    def start(*accepted):
        claude = set_up(ClaudeCode)
        claude.add_baton()
        log = sandbox.root / "calls.jsonl"
        server = {
            "command": sys.executable,
            "args": [claude_code_desktop.__file__, str(log), *accepted],
        }
        claude.arguments += ["--mcp-config=" + json.dumps({"mcpServers": {"ccd_session": server}})]
        sandbox.env |= {"BATON_TARGET": "new-session", "BATON_THRESHOLD": "40k"}
        ToolLoop(claude, lambda loop: loop.steps == 5)
        return claude.converse(), lambda: [
            json.loads(line) for line in log.read_text().splitlines()
        ]

    return start


def test_app_starts_the_successor_and_the_parent_stops(desktop, model):
    conversation, calls = desktop("user_asked")
    conversation.send("/rename Parser work")

    assert FINISHED not in conversation.send(TASK)

    [call] = calls()
    assert RULE in call["prompt"]
    assert call["title"].startswith("Parser work")
    assert (call["context"], call["use_worktree"]) == ("fresh", False)
    assert len(call["background"]) >= 80
    assert not model.handoffs


def test_proposed_session_leaves_the_parent_working_and_a_handoff_parked(desktop, model, sandbox):
    conversation, calls = desktop("own_initiative")

    assert FINISHED in conversation.send(TASK)

    [parked] = sandbox.store.glob("repositories/*/parked/*")
    assert "proposed" in conversation.shown()
    assert f"/baton take --from {json.loads(parked.read_text())['id']}" in conversation.shown()
    assert [call["initiation"] for call in calls()] == ["user_asked", "own_initiative"]
    assert not model.handoffs


def test_app_that_refuses_both_leads_to_a_handoff_in_place(desktop, model):
    conversation, calls = desktop()

    assert FINISHED in conversation.send(TASK)
    conversation.process.read_until(lambda event: event.get("subtype") == "compact_boundary")
    conversation.send("What is left to do?")

    assert [call["initiation"] for call in calls()] == ["user_asked", "own_initiative"]
    assert RULE in model.turns[-1].briefs[0]
