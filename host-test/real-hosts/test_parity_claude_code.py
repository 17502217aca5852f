"""What Claude Code keeps through its own compaction, the successor has after a handoff.

Each test also runs on the bare host, whose scripted summary says nothing. That shows that the host
itself keeps these things. Under an organization's guard and in a new session the host restores
nothing, so there the brief must carry them.
"""

import json
import re

import pytest

from claude_code import PAST_THE_TRIGGER, ClaudeCode
from wire import Batch, Call, Say
from work import FINISHED, RULE, TASK, filler

SKILLS = {
    "log-style": "Quote each warning with its line number.",
    "release": "Tag the commit only once the changelog is signed.",
}
PATH_RULE = "Parsers never print; they return their warnings."
PLAN = "".join(
    f"{step}. Move stage {step} of the parser behind the new interface, and run its tests.\n"
    for step in range(1, 101)
)


def by(*routes):
    return pytest.mark.parametrize("claude", routes, indirect=True)


@pytest.fixture(params=["bare", "baton", "guarded"])
def claude(request, set_up, model):
    claude = set_up(ClaudeCode)
    if request.param != "bare":
        claude.add_baton()
    if request.param == "guarded":
        claude.hide_requests_from_baton()
    files = {
        ".claude/rules/parsers.md": f"---\npaths:\n  - 'src/*.py'\n---\n{PATH_RULE}\n",
        "src/parser.py": "def parse(text): ...\n",
    }
    for name, body in SKILLS.items():
        files[f".claude/skills/{name}/SKILL.md"] = f"---\ndescription: For {name}\n---\n{body}\n"
    for name, text in files.items():
        file = claude.sandbox.project / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    yield claude
    assert len(model.of_kind("summary")) == (request.param == "bare")
    assert len(model.handoffs) == (request.param != "bare")


def read_parser(claude):
    return Call("Read", {"file_path": str(claude.sandbox.project / "src/parser.py")})


def bulk(claude):
    """Steps that push all before them out of the recent ones, and then fill the context."""
    for number in range(6):
        log = claude.sandbox.project / f"{number}.log"
        log.write_text(filler(f"log {number}"))
        # The host looks after the last five files that were read, and counts `cat` as reading.
        yield claude.shell_call(f"sort {log.name}")
    yield Call("Bash", {"command": "echo build $((6 * 7))"}, PAST_THE_TRIGGER)


def first_after_compaction(model):
    request = next(turn for turn in model.turns if "build 42" in turn.text)
    assert "log 0 line 0100" not in request.text
    return request


def plan_path(request):
    return re.search(r"/\S+/plans/\S+\.md", request.text)[0]


def names_the_folder(claude, request):
    """In the host's words or the brief's."""
    folder = re.escape(str(claude.sandbox.project))
    return re.search(f"(working directory:|your own work in) {folder}(?!/)", request.text)


def play(model, *replies):
    """A reply may be a function of its request."""
    remaining = iter(replies)

    def answer(request):
        reply = next(remaining, Say(FINISHED))
        return reply(request) if callable(reply) else reply

    model.agent = answer


def write_plan(request):
    return Call("Write", {"file_path": plan_path(request), "content": PLAN})


def start_on_a_plan(claude, model, *steps):
    """Invokes both skills, has a plan approved and starts a job. Returns the texts to be kept."""
    claude.arguments += ["--permission-mode=plan", "--permission-prompt-tool=stdio"]
    conversation = claude.converse()
    play(model, Call("Skill", {"skill": "log-style"}), write_plan, Call("ExitPlanMode"))
    conversation.post(TASK)
    conversation.approve()
    conversation.wait_for(FINISHED)
    assert "approved" in model.turns[-1].latest
    earlier = len(model.turns)
    play(model, Call("Bash", {"command": "sleep 100", "run_in_background": True}), *steps)

    conversation.send("/release 2.0")

    output_file = re.search(r"/\S+\.output", model.turns[earlier + 1].text)[0]
    return conversation, [*SKILLS.values(), PLAN.strip(), plan_path(model.turns[0]), output_file]


def test_first_request_has_the_instructions_in_force(claude, model):
    _, expected = start_on_a_plan(claude, model, *bulk(claude))

    first = first_after_compaction(model)
    assert [text for text in expected if text not in first.text] == []
    assert names_the_folder(claude, first)


@by("baton")
def test_new_session_has_the_instructions_in_force(claude, model):
    claude.sandbox.env |= {"BATON_TARGET": "new-session", "BATON_KEEP": "off"}
    conversation, expected = start_on_a_plan(claude, model, read_parser(claude))

    conversation.send("/baton now")
    conversation.wait_for("renamed to")
    conversation.send("Go on.")

    assert len(claude.titles()) == 2
    assert [text for text in [*expected, PATH_RULE] if text not in model.turns[-1].text] == []
    assert names_the_folder(claude, model.turns[-1])


def test_first_request_has_the_rules_for_a_file_in_use(claude, model):
    play(model, read_parser(claude), *bulk(claude))

    claude.run(TASK)

    assert PATH_RULE in first_after_compaction(model).text


def test_first_request_says_that_plan_mode_is_on(claude, model):
    claude.arguments += ["--permission-mode=plan"]
    play(model, write_plan, *bulk(claude))

    claude.run(TASK)

    assert "Plan mode is active" in model.turns[0].text
    assert re.search("Plan mode is (active|on)", model.turns[-1].text)
    assert "log 0 line 0100" not in model.turns[-1].text


def test_file_that_the_successor_has_not_seen_is_not_overwritten(claude, model):
    parser = claude.sandbox.project / "src/parser.py"
    overwrite = Call("Write", {"file_path": str(parser), "content": ""})
    play(model, read_parser(claude), *bulk(claude), overwrite)

    claude.run(TASK)

    assert "def parse" in parser.read_text()


@by("bare", "baton")
def test_users_hooks_run_and_get_what_the_user_typed(claude, model):
    claude.add_hook("PreCompact", "cat > before.json")
    claude.add_hook("PostCompact", "touch after")
    conversation = claude.converse()
    conversation.send(TASK)

    conversation.send("/compact ship the parser first")
    conversation.send("Go on.")

    before = json.loads((claude.sandbox.project / "before.json").read_text())
    assert before["custom_instructions"] == "ship the parser first"
    assert (claude.sandbox.project / "after").exists()


@by("baton", "guarded")
def test_recent_steps_follow_the_brief_unchanged(claude, model):
    finding = "The warning comes from the lexer, so the cache is not to blame."
    *logs, last = bulk(claude)
    play(model, *logs, Batch([read_parser(claude), claude.shell_call("seq 3")], finding), last)

    claude.run(TASK)

    first = first_after_compaction(model)
    [brief] = first.briefs
    kept = first.text.partition(brief)[2]
    assert RULE in brief
    assert filler("log 5").splitlines()[100] in kept
    assert kept.index(finding) < kept.index("def parse") < kept.index("build 42")
    assert not model.rejections
