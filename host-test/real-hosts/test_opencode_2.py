"""What is particular to OpenCode 2."""

import json
import shutil
from dataclasses import replace

import pytest

from gestures import PIXEL_DATA
from installs import built
from model import SUMMARY
from opencode import OpenCode
from opencode_2 import OpenCode2
from sandbox import wait_for
from wire import Batch, Call, Refuse, Say
from work import FINISHED, RULE, TASK, filler

WALL = 170_000
NEARLY_FULL = WALL - 1_500
"""Past Baton's threshold, and short of the host's."""
TOO_LONG = Refuse(400, "The prompt is too long.", "context_length_exceeded")
SECRET = "The okapi merger closes on Tuesday."

pytestmark = pytest.mark.parametrize("bare_host", [OpenCode2], ids=["opencode-2"], indirect=True)


def echo(host, word, tokens=None):
    """The result differs from the call, so that a test can tell which was kept."""
    return replace(host.shell_call(f"echo {word} | tr a-z A-Z"), tokens=tokens)


def last_result(request):
    last = request.messages[-1]
    assert last["role"] == "tool"
    return last["content"].strip()


@pytest.fixture
def service(host, sandbox):
    """The first command that needs it starts it, outside that command's process group."""
    yield
    sandbox.run(host.command("service", "stop"))


def test_handoff_is_stored_in_the_session_and_holds_in_a_fork_and_without_the_plugin(host, model):
    conversation = host.converse()
    model.script(echo(host, "unseen", NEARLY_FULL), echo(host, "later"), Say(FINISHED))
    assert FINISHED in conversation.send(TASK)
    [handoff] = model.handoffs
    assert handoff is model.turns[1]
    assert last_result(handoff) == "UNSEEN"
    assert "historical context" not in handoff.text

    conversation.session = conversation.post("fork")["id"]
    conversation.send("Go on in the fork.")
    assert model.turns[-1].extends(handoff)

    conversation.close()
    host.configure(plugin=[])
    host.run("What is left?", resume=True)
    assert model.turns[-1].briefs == handoff.briefs
    assert all(word in model.turns[-1].text for word in ("UNSEEN", "LATER"))
    assert model.requests == model.turns


def test_leap_to_the_wall_and_an_overflow_keep_the_unseen_result_whole(host, model, sandbox):
    sandbox.env["BATON_NOTE"] = "on"
    log = filler("linker")
    (sandbox.project / "linker.log").write_text(log)
    leap = replace(host.shell_call("cat linker.log"), tokens=WALL + 5_000)
    model.script(leap, echo(host, "seen"), echo(host, "unseen"), TOO_LONG, Say(FINISHED))

    assert FINISHED in host.converse().send(TASK)

    at_the_wall, after_the_overflow = model.handoffs
    assert last_result(at_the_wall) == log.strip()
    assert last_result(after_the_overflow) == "UNSEEN"
    assert len(model.of_kind("note")) == 1, "a context that is too long is not asked for a note"
    assert not model.of_kind("summary")


def test_compact_command_gives_a_brief_and_starts_no_turn(host, model):
    model.script(echo(host, "built"), Refuse(400, "You have reached your usage limit."))
    conversation = host.converse()
    conversation.send(TASK)
    conversation.send("/baton pin Never touch the okapi database.")

    conversation.post("compact")
    conversation.settle()

    assert len(model.requests) == 2
    model.is_strict = False  # The host sends the prompt straight after the call's result.
    conversation.send("What is left?")
    assert RULE in model.turns[-1].briefs[0]
    assert model.turns[-1].text.count("okapi database") == 1


def test_kept_images_are_sent_again_after_a_restart(host, model):
    model.script(Say("Hello."), Say("It is a pixel."), echo(host, "unseen", NEARLY_FULL))
    conversation = host.converse()
    conversation.send(RULE)
    conversation.send("What is this?", files=[{"uri": f"data:image/png;base64,{PIXEL_DATA}"}])
    conversation.send("Make it blue.")
    conversation.close()

    host.run("What is left?", resume=True)

    [handoff] = model.handoffs
    assert handoff.text.count(PIXEL_DATA) == 1
    assert model.turns[-1].extends(handoff)


def test_no_summary_is_written_in_the_background(host, model):
    host.configure(experimental={"background_compaction": True})
    host.sandbox.env["BATON_THRESHOLD"] = "165k"
    early = [echo(host, "early", tokens) for tokens in (100_000, 150_000, 155_000)]
    model.script(*early, echo(host, "unseen", WALL), Say(FINISHED))
    conversation = host.converse()

    assert FINISHED in conversation.send(TASK)

    [handoff] = model.handoffs
    assert last_result(handoff) == "UNSEEN"
    assert model.requests == model.turns

    model.is_strict = False
    conversation.send("/baton off")
    model.script(*early)
    conversation.send("Go on.")
    wait_for(lambda: model.of_kind("summary"), "the host's summary in the background", 30)


def test_plan_mode_stays_on_through_a_handoff(host, model):
    host.sandbox.env["BATON_KEEP"] = "off"
    model.is_strict = False  # The host puts its reminder straight after a tool result.
    conversation = host.converse()
    conversation.session = conversation.create(agent="plan")
    look = Call("glob", {"pattern": "*"})
    model.script(look, replace(look, tokens=NEARLY_FULL), look, look)

    conversation.send(TASK)

    assert model.handoffs
    assert all("plan mode" in request.text.lower() for request in model.turns)
    assert "You are in Plan mode" in model.turns[-1].text


def test_subagent_is_compacted_by_the_host_and_not_recorded(host, model):
    model.is_strict = False
    task = {"agent": "general", "description": "Count herons", "prompt": "Count them."}
    model.script(Call("subagent", task), echo(host, "private", WALL), Say("Seven."), Say(FINISHED))

    assert FINISHED in host.run(TASK)

    assert SUMMARY in model.turns[-2].text
    assert not model.handoffs
    assert "Seven." in host.sandbox.recorded()
    assert "PRIVATE" not in host.sandbox.recorded()


@pytest.mark.usefixtures("service")
def test_background_service_gives_each_session_its_own_callers_variables(host, model, sandbox):
    def run(prompt, *arguments, **variables):
        settings = [f"{name}={value}" for name, value in variables.items()]
        sandbox.run(["env", *settings, *host.command("run", *arguments)], stdin=prompt)

    own, other = sandbox.store, sandbox.root / "other"
    run("Add a header.", BATON_HOME=other)
    run(SECRET, BATON_REMEMBER="off")
    run(RULE)
    run(SECRET, "--continue", BATON_REMEMBER="off")

    assert len(model.turns) == 4
    in_own = sandbox.recorded()
    sandbox.store = other
    in_other = sandbox.recorded()
    assert [RULE in in_own, "Add a header." in in_own] == [True, False]
    assert [RULE in in_other, "Add a header." in in_other] == [False, True]
    files = [file for store in (own, other) for file in store.rglob("*") if file.is_file()]
    assert not [file for file in files if SECRET.encode() in file.read_bytes()]


@pytest.mark.usefixtures("service")
def test_terminal_shows_the_gauge_notices_and_answers_with_its_own_variables(host, model, sandbox):
    sandbox.run(host.command("service", "start"))
    sandbox.env["BATON_THRESHOLD"] = "123k"
    model.script(echo(host, "unseen", 130_000), Batch([], FINISHED, 23_000))
    terminal = host.terminal()

    terminal.enter(TASK)

    terminal.wait_for("Handed off at 130k")
    terminal.wait_for("baton: 23k")
    terminal.enter("/baton status")
    terminal.wait_for("123k (BATON_THRESHOLD)")
    assert len(model.turns) == 2


def test_long_answer_scrolls_in_the_terminal(host, model):
    model.script(Say(filler("report", 80)))
    host.run(RULE)
    terminal = host.terminal("--standalone")

    terminal.enter("/baton take --last --peek")

    assert "</baton-brief>" not in terminal.wait_for("<baton-brief")
    terminal.press("End")
    terminal.wait_for("</baton-brief>")


def test_parked_handoff_arrives_with_the_first_prompt_in_a_terminal(host, model):
    conversation = host.converse()
    conversation.send(RULE)
    conversation.send("/baton write")
    conversation.close()
    terminal = host.terminal("--standalone")

    terminal.enter("What is left?")

    wait_for(lambda: model.turns[1:], "the request")
    assert RULE in model.turns[-1].briefs[0]


def test_command_reads_the_hosts_database_and_its_export(host, model, sandbox):
    sandbox.env["BATON_HOME"] = str(sandbox.root / "the plugin's")
    model.script(
        replace(host.shell_call("echo probed; exit 3"), tokens=NEARLY_FULL), Say("It failed.")
    )
    host.run(RULE)
    del sandbox.env["BATON_HOME"]
    baton = built("release/baton")

    assert json.loads(sandbox.run([baton, "import", "--json"]).stdout)["imported"] == 1
    taken = sandbox.run([baton, "take", "--last"]).stdout
    [listed] = json.loads(sandbox.run([baton, "sessions", "--json"]).stdout)["sessions"]
    export = '"$0" session export --standalone "$1" > saved.json'
    sandbox.run(["sh", "-c", export, host.program, listed["session"]])

    brief = sandbox.run([baton, "brief"]).stdout
    assert model.handoffs
    assert brief == sandbox.run([baton, "brief", "saved.json"]).stdout
    assert all(part in text for part in (RULE, "exit 3", "It failed.") for text in (brief, taken))


@pytest.mark.xfail(strict=True, reason="`opencode run` takes a command for a prompt")
def test_command_in_a_headless_run_makes_no_request(host, model):
    host.run("/baton status")

    assert not model.turns


def test_session_that_version_1_began_goes_on_with_the_new_prompts(second_model, bare_host):
    sandbox, model = second_model
    OpenCode.install()
    earlier = OpenCode(sandbox, model)
    earlier.add_baton()
    earlier.run("Delete the old fixtures.")
    shutil.rmtree(earlier.settings / "node_modules")
    upgraded = type(bare_host)(sandbox, model)
    upgraded.add_baton()
    model.script(echo(upgraded, "first", NEARLY_FULL), echo(upgraded, "second"), Say(FINISHED))

    assert FINISHED in upgraded.run(TASK, resume=True)

    [brief] = model.handoffs[0].briefs
    words = brief.partition("## The user's words")[2].partition("\n## ")[0]
    assert words.count("Delete the old fixtures.") == 1
    assert RULE in words.partition("Delete the old fixtures.")[2]
