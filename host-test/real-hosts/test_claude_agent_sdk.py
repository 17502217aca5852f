"""The mod as a plugin of the Claude Agent SDK, through the example in the manual."""

import json
import re
import shlex
import shutil

import pytest

from claude_code import MODEL, PAST_THE_TRIGGER, ClaudeCode
from installs import REPOSITORY, npm_install, pip_install
from wire import Call, Say
from work import RULE, TASK, ToolLoop

BATON = REPOSITORY / "dist/bin/baton"
TYPESCRIPT_SDK = "@anthropic-ai/claude-agent-sdk@0.3.358"
PYTHON_SDK = "claude-agent-sdk==0.2.205"
MAIN = """import { ask } from "./example.mjs";
const result = await ask(process.argv[2], JSON.parse(process.argv[3]));
console.log(result.session_id);
"""
PYTHON_MAIN = """import asyncio, sys
from claude_agent_sdk import ClaudeAgentOptions, query

async def main(path, prompt, scope=""):
    plugins = [{"type": "local", "path": path}]
    options = ClaudeAgentOptions(plugins=plugins, env={"BATON_SCOPE": scope})
    async for _ in query(prompt=prompt, options=options):
        pass

asyncio.run(main(*sys.argv[1:]))
"""
SECRET = "The locker code is okapi."
OWNERS_SECRET = "The locker code is zebra."
PIN = "Water the fern before each commit."


@pytest.fixture
def claude(set_up, sandbox):
    claude = set_up(ClaudeCode)
    claude.add_baton()
    permissions = {"permissions": {"allow": ["Bash"]}}
    (claude.settings / "settings.json").write_text(json.dumps(permissions))
    sandbox.env["ANTHROPIC_MODEL"] = MODEL
    return claude


@pytest.fixture
def application(claude, sandbox, capfd):
    """Gives the command that asks one question, and prints the session's id."""
    with capfd.disabled():
        modules = npm_install("claude-agent-sdk", TYPESCRIPT_SDK)
    folder = sandbox.root / "application"
    folder.mkdir()
    (folder / "node_modules").symlink_to(modules)
    manual = (REPOSITORY / "docs/hosts/claude-agent-sdk.md").read_text()
    example = re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1]
    example = example.replace("/opt/baton/claude-code", str(claude.package))
    (folder / "example.mjs").write_text(example)
    (folder / "main.mjs").write_text(MAIN)

    def command(prompt, **options):
        return [shutil.which("node"), folder / "main.mjs", prompt, json.dumps(options)]

    return command


@pytest.fixture
def recalled(claude, sandbox, model):
    """Runs a command whose agent searches for the locker code. Gives its last request's text."""

    def recalled(command):
        model.script(Call(claude.recall_tool, {"query": "locker code"}))
        sandbox.run(command)
        assert re.search("Nothing|locker code is", model.turns[-1].latest)
        return model.turns[-1].text

    return recalled


def test_session_hands_off_with_no_summary_and_resumes_and_recalls(
    claude, application, sandbox, model
):
    ToolLoop(claude, lambda _: model.handoffs)
    session = sandbox.run(application(TASK)).stdout.strip()
    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert "log 1 line 0050" not in handoff.text

    model.script(Call(claude.recall_tool, {"step": 1, "page": 1}))
    sandbox.run(application("What was in the first log?", resume=session))

    assert model.turns[-1].briefs == handoff.briefs
    assert "log 1 line 0050" in model.turns[-1].latest
    assert not model.of_kind("summary")


def test_sessions_are_private_by_default(claude, application, recalled, sandbox, model):
    conversation = claude.converse()
    for text in (OWNERS_SECRET, f"/baton pin --project {PIN}", "/baton write"):
        conversation.send(text)
    conversation.close()
    sandbox.run(application(SECRET))

    sandbox.run([BATON, "import"])

    seen_by_another_user = recalled(application("Hello."))
    seen_by_the_owner = recalled(claude.command("-p", "Hello."))

    assert not re.search("okapi|zebra|fern", seen_by_another_user)
    assert OWNERS_SECRET in seen_by_the_owner
    assert PIN in seen_by_the_owner
    assert "okapi" not in seen_by_the_owner


def test_only_the_sessions_of_one_scope_recall_each_other(claude, application, recalled, sandbox):
    sandbox.run(application(SECRET, user="ada"))

    assert SECRET in recalled(application("Hello.", user="ada"))
    assert "okapi" not in recalled(application("Hello.", user="grace"))
    assert "okapi" not in recalled(claude.command("-p", "Hello."))


@pytest.mark.parametrize(
    "variable",
    [
        "CLAUDE_CODE_ENTRYPOINT=claude-desktop",
        "CLAUDE_CODE_ENTRYPOINT=claude-vscode",
        "BATON_AUDIENCE=owner",
    ],
)
def test_owners_own_program_on_the_sdk_recalls_the_repository(
    claude, application, recalled, variable
):
    claude.run(OWNERS_SECRET)

    assert OWNERS_SECRET in recalled(["env", variable, *application("Hello.")])


@pytest.mark.parametrize("outer", ["claude -p", "desktop"])
def test_in_the_owners_shell_an_application_is_private_and_claude_is_not(
    claude, application, sandbox, model, outer
):
    claude.run(OWNERS_SECRET)
    commands = [application("I am a stranger."), claude.command("-p", "I am the owner.")]
    line = " && ".join(f"{shlex.join(map(str, command))} </dev/null" for command in commands)

    def agent(request):
        if any(message["role"] == "assistant" for message in request.messages):
            return Say("Done.")
        if "Run both." in request.text:
            return claude.shell_call(line)
        return Call(claude.recall_tool, {"query": "locker code"})

    model.agent = agent
    desktop = ["env", "CLAUDE_CODE_ENTRYPOINT=claude-desktop", *application("Run both.")]
    sandbox.run(desktop if outer == "desktop" else claude.command("-p", "Run both."))

    *_, stranger = (turn for turn in model.turns if "I am a stranger." in str(turn.messages[0]))
    *_, owner = (turn for turn in model.turns if "I am the owner." in str(turn.messages[0]))
    assert "Nothing" in stranger.latest
    assert "zebra" not in stranger.text
    assert OWNERS_SECRET in owner.latest


def test_python_sdk_hands_off_and_shares_only_in_a_scope(claude, recalled, sandbox, model, capfd):
    with capfd.disabled():
        python = pip_install("claude-agent-sdk-python", PYTHON_SDK) / "bin/python"
    application = [python, "-c", PYTHON_MAIN, claude.package]
    claude.run(OWNERS_SECRET)
    model.script(
        Call("Bash", {"command": "true"}), Call("Bash", {"command": "ls"}, PAST_THE_TRIGGER)
    )

    sandbox.run([*application, SECRET, "ada"])

    [handoff] = model.handoffs
    assert SECRET in handoff.briefs[0]
    assert not model.of_kind("summary")
    assert SECRET in recalled([*application, "Hello.", "ada"])
    assert not re.search("okapi|zebra", recalled([*application, "Hello."]))
