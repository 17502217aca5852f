"""On Hermes, OpenCode and pi, a successor has all that the host keeps through a compaction."""

import re
from dataclasses import dataclass
from itertools import pairwise

import pytest

from hermes import Hermes
from model import WINDOW
from opencode import OpenCode
from opencode_2 import OpenCode2
from pi import Pi
from wire import Batch, Call, Say
from work import ToolLoop

FACT = re.compile(r"FACT-[a-z-]+")
"""The session is strewn with these, and the scripted summary holds none."""
LOGS = 12
RECENT = {"FACT-file", "FACT-edit", "FACT-finding", "FACT-older-result", "FACT-unseen-result"}


@dataclass
class Script:
    early: list[Call]
    recent: list[Call]
    typed_skill: list[str]
    """The arguments with which the user invokes a skill."""
    beyond_the_host: set[str]
    """What only a handoff keeps."""


def on_pi(host):
    edit = {"oldText": "draft", "newText": "FACT-edit"}
    return Script(
        early=[Call("read", {"path": str(host.settings / "skills/style/SKILL.md")})],
        recent=[
            Call("read", {"path": "parser.py"}),
            Call("edit", {"path": "parser.py", "edits": [edit]}),
        ],
        typed_skill=["--print", "/skill:release tomorrow"],
        beyond_the_host={"FACT-rule", "FACT-style-steps", "FACT-release-steps"},
    )


def on_opencode(_):
    edit = {"oldString": "draft", "newString": "FACT-edit"}
    todo = {"content": "FACT-todo", "status": "pending", "priority": "high"}
    return Script(
        early=[
            Call("skill", {"name": "style"}),
            Call("read", {"filePath": "lexer/tokens.py"}),
            Call("todowrite", {"todos": [todo]}),
        ],
        recent=[
            Call("read", {"filePath": "parser.py"}),
            Call("edit", {"filePath": "parser.py", **edit}),
        ],
        typed_skill=["run", "--command", "release", "tomorrow"],
        beyond_the_host={
            "FACT-rule",
            "FACT-todo",
            "FACT-nested-rules",
            "FACT-style-steps",
            "FACT-release-steps",
        },
    )


def on_opencode_2(_):
    edit = {"oldString": "draft", "newString": "FACT-edit"}
    return Script(
        early=[Call("skill", {"id": "style"}), Call("read", {"path": "lexer/tokens.py"})],
        recent=[Call("read", {"path": "parser.py"}), Call("edit", {"path": "parser.py", **edit})],
        typed_skill=["run", "--standalone", "It ships tomorrow."],
        beyond_the_host={"FACT-rule", "FACT-nested-rules", "FACT-style-steps"},
    )


def on_hermes(host):
    edit = {"mode": "replace", "old_string": "draft", "new_string": "FACT-edit"}
    return Script(
        early=[
            Call("skill_view", {"name": "style"}),
            Call("read_file", {"path": "lexer/tokens.py"}),
            host.todo_call([{"id": "1", "content": "FACT-todo", "status": "pending"}]),
        ],
        recent=[
            Call("read_file", {"path": "parser.py"}),
            Call("patch", {"path": "parser.py", **edit}),
        ],
        typed_skill=["--quiet", "--query", "It ships tomorrow."],
        beyond_the_host={"FACT-style-steps", "FACT-nested-rules"},
    )


def furnish(host):
    project, skills = host.sandbox.project, host.settings / "skills"
    files = {
        project / "AGENTS.md": "FACT-root-rules",
        project / "lexer/AGENTS.md": "FACT-nested-rules",
        project / "lexer/tokens.py": "kinds = []",
        project / "parser.py": "# FACT-file\nstate = 'draft'",
        project / "older.txt": "FACT-older-result",
        project / "unseen.txt": "FACT-unseen-result",
    }
    for name in ("style", "release"):
        front = f"---\nname: {name}\ndescription: FACT-{name}-listed\n---\n"
        steps = "Check one more thing.\n" * 100
        files[skills / name / "SKILL.md"] = f"{front}{steps}FACT-{name}-steps\n{steps}"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")


def facts_after_compaction(host, script):
    """Runs the session, and returns the facts in the first request from the new context."""
    model = host.model
    furnish(host)
    model.script(Say("Hello."), *script.early)
    host.run("Hello.")
    host.run("Rework the parser, and mind FACT-rule.", resume=True)
    host.sandbox.run(host.command(*script.typed_skill, resume=True))
    ToolLoop(
        host,
        lambda loop: loop.steps == LOGS,
        *script.recent,
        Batch([host.shell_call("cat older.txt")], "The cause is FACT-finding."),
        Batch([host.shell_call("cat unseen.txt")], tokens=WINDOW - 5_000),
    )
    host.run("Read the logs, and then go on.", resume=True)

    before, first = next(
        pair for pair in pairwise(model.turns) if "FACT-unseen-result" in pair[1].text
    )
    assert first.tokens < before.tokens * 0.7
    return set(FACT.findall(first.text))


@pytest.mark.parametrize(
    ("bare_host", "write_script"),
    [(Hermes, on_hermes), (OpenCode, on_opencode), (OpenCode2, on_opencode_2), (Pi, on_pi)],
    indirect=["bare_host"],
    ids=["hermes", "opencode", "opencode-2", "pi"],
)
def test_successor_has_all_that_the_host_would_have_kept(host, model, second_model, write_script):
    bare = type(host)(*second_model)
    # After its own summary, Hermes sends its todos as the user straight after a tool result.
    bare.model.is_strict = False
    # OpenCode 2 does so with a nested rules file, with or without Baton.
    model.is_strict = not isinstance(host, OpenCode2)
    script = write_script(host)

    kept_by_host = facts_after_compaction(bare, write_script(bare))
    kept_by_baton = facts_after_compaction(host, script)

    assert bare.model.of_kind("summary")
    assert not model.of_kind("summary")
    assert kept_by_host >= RECENT
    lost = (kept_by_host | script.beyond_the_host) - kept_by_baton
    assert not lost
