"""What is particular to OpenCode."""

import json
from dataclasses import replace

import pytest

from installs import built
from model import SUMMARY, WINDOW
from opencode import OUTPUT_TOKENS, OpenCode
from sandbox import wait_for
from wire import Batch, Call, Refuse, Say
from work import FINISHED, RULE, TASK, filler

WALL = WINDOW - OUTPUT_TOKENS
NEARLY_FULL = WALL - 2_000
"""Past Baton's threshold, and short of the host's."""
TOO_LONG = Refuse(400, "The prompt is too long.", "context_length_exceeded")

pytestmark = pytest.mark.parametrize("bare_host", [OpenCode], ids=["opencode"], indirect=True)


def echo(host, word, tokens=None):
    """The result differs from the call, so that a test can tell which was kept."""
    return replace(host.shell_call(f"echo {word} | tr a-z A-Z"), tokens=tokens)


def waiting_call(host):
    """It makes the file `started`, and ends once there is a file `go`."""
    return host.shell_call("touch started; timeout 60 sh -c 'until [ -e go ]; do sleep 0.1; done'")


def outside_brief(request):
    [brief] = request.briefs
    return request.text.replace(brief, "")


def prompts(conversation):
    return [
        each["info"]["id"] for each in conversation.messages() if each["info"]["role"] == "user"
    ]


def test_reply_that_leaps_to_the_wall_is_handed_off_with_no_request(host, model):
    model.script(echo(host, "early"), echo(host, "unseen", WALL + 5_000), Say(FINISHED))
    conversation = host.converse()
    assert FINISHED in conversation.send(TASK)
    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert "UNSEEN" in outside_brief(handoff)

    model.script(echo(host, "last", WALL))
    conversation.send("Go on.")

    assert len(model.handoffs) == 2
    assert model.requests == model.turns
    assert not model.rejections


def test_leap_beside_another_running_session_leaves_the_hosts_setting_alone(host, model, sandbox):
    model.script(waiting_call(host), echo(host, "unseen", WALL), Say(FINISHED))
    conversation = host.converse()
    conversation.post("prompt_async", parts=[{"type": "text", "text": "Wait."}])
    wait_for((sandbox.project / "started").exists, "the other session's command to start")
    conversation.session = conversation.call("POST", "/session")["id"]

    conversation.post("message", parts=[{"type": "text", "text": TASK}])

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert handoff.body["messages"][-1]["content"].strip() == "UNSEEN"
    assert len(model.of_kind("aside")) == 1
    assert not model.of_kind("summary")
    (sandbox.project / "go").touch()


def test_now_hands_off_in_place_or_to_a_linked_session(host, model):
    conversation = host.converse()
    conversation.send(TASK, agent="plan")
    conversation.send("/baton now")
    conversation.send("Plan it.", agent="plan")
    assert RULE in model.turns[-1].briefs[0]

    conversation.send("/baton target new-session")
    conversation.send("/baton now Sum up the herons")
    wait_for(lambda: len(model.handoffs) == 2, "the new session's first request")

    assert all(part in model.turns[-1].briefs[0] for part in (RULE, "Plan it.", "herons"))
    [opened] = [each for each in conversation.call("GET", "/session") if each.get("metadata")]
    assert opened["metadata"] == {"baton": {"parent": conversation.session}}
    assert opened["agent"] == "plan"


def test_answer_past_the_wall_is_not_compacted_after_a_restart(host, model):
    model.script(Batch([], FINISHED, WALL + 5_000))
    host.run(TASK)
    model.script(Say("Nothing is left."))

    assert "Nothing is left." in host.run("What is left?", resume=True)

    assert model.requests == model.turns
    assert len(model.turns) == 2
    assert RULE in model.turns[-1].briefs[0]


def test_overflow_keeps_the_work_of_its_turn(host, model):
    conversation = host.converse()
    conversation.send(RULE)
    model.script(
        echo(host, "older"), echo(host, "unseen"), TOO_LONG, echo(host, "later"), Say(FINISHED)
    )

    assert FINISHED in conversation.send("Read the logs.")
    conversation.send("Thank you.")

    [handoff], [filler_request] = model.handoffs, model.of_kind("aside")
    assert handoff.body["messages"][-1]["content"].strip() == "UNSEEN"
    assert "OLDER" in outside_brief(handoff)
    assert RULE in handoff.briefs[0]
    assert filler_request.tokens < 500
    assert model.turns[-1].extends(handoff)
    assert not model.of_kind("summary")
    assert not model.rejections
    assert host.sandbox.recorded().count("Read the logs.") == 1, "the host's copy is not the user's"


def test_handoff_holds_in_a_fork_and_goes_with_its_undone_turn(host, model):
    conversation = host.converse()
    conversation.send(RULE)
    model.script(echo(host, "doomed", NEARLY_FULL))
    conversation.send("Delete the okapi tests.")
    [handoff], original = model.handoffs, conversation.session

    conversation.session = conversation.post("fork")["id"]
    conversation.send("Go on in the fork.")
    assert model.turns[-1].extends(handoff)

    conversation.session = original
    conversation.post("revert", messageID=prompts(conversation)[-1])
    conversation.send("/baton status")
    assert "revert" in conversation.call("GET", f"/session/{original}"), "the user can still redo"
    model.script(echo(host, "instead", NEARLY_FULL))
    conversation.send("Rename the heron tests.")

    restored, again = model.turns[-2:]
    assert not restored.briefs
    assert RULE in restored.text
    assert all(part in again.briefs[0] for part in (RULE, "heron"))
    assert "okapi" not in restored.text + again.text


def test_prompt_typed_during_a_step_reaches_the_successor(host, model, sandbox):
    model.is_strict = False  # The host itself sends it straight after the result.
    model.script(replace(waiting_call(host), tokens=NEARLY_FULL), Say(FINISHED))
    conversation = host.converse()
    conversation.post("prompt_async", parts=[{"type": "text", "text": TASK}])
    wait_for((sandbox.project / "started").exists, "the command to start")
    wait_for(lambda: "touch started" in sandbox.recorded(), "the running call to be on record")
    conversation.post("prompt_async", parts=[{"type": "text", "text": "Skip the linker's log."}])
    wait_for(lambda: len(prompts(conversation)) == 2, "the prompt to be stored")
    (sandbox.project / "go").touch()

    conversation.wait_until_shown(FINISHED)

    [handoff] = model.handoffs
    assert "Skip the linker's log." in handoff.latest
    assert "[1, mid-turn]" in handoff.briefs[0]
    assert handoff.briefs[0].count("touch started") <= 1


def test_long_session_from_before_baton_is_read_to_its_end(bare_host, model):
    model.script(echo(bare_host, "padding"))
    bare_host.run("Say something. " + filler("old", 100))
    bare_host.pad_transcript(3_000_000)
    bare_host.add_baton()
    model.script(echo(bare_host, "unseen", NEARLY_FULL))

    bare_host.run(TASK, resume=True)

    [handoff] = model.handoffs
    assert RULE in handoff.briefs[0]
    assert bare_host.sandbox.recorded().count("old line 0099") > 250
    assert bare_host.sandbox.recorded().count(RULE) == 1


def test_plan_mode_stays_on_through_a_command_and_a_handoff(host, model):
    host.sandbox.env["BATON_KEEP"] = "off"
    conversation = host.converse()
    conversation.send(TASK, agent="plan")
    conversation.send("/baton status")
    assert conversation.call("GET", f"/session/{conversation.session}")["agent"] == "plan"
    model.script(Call("glob", {"pattern": "*"}, NEARLY_FULL))

    conversation.send("Plan the rest.", agent="plan")

    [handoff] = model.handoffs
    assert "Plan the rest." not in outside_brief(handoff)
    assert "Plan mode" in outside_brief(handoff)


def test_compact_command_gives_a_brief_that_outlives_the_plugin(host, model):
    conversation = host.converse()
    conversation.send(TASK)

    conversation.post("summarize", providerID="loopback", modelID=host.model_name)
    conversation.close()
    host.configure(plugin=[])
    host.run("What is left?", resume=True)

    assert RULE in model.turns[-1].briefs[0]
    assert len(model.turns) == 2
    assert not model.of_kind("summary")


def test_hosts_summary_after_a_handoff_is_of_the_brief_and_is_followed_by_one(host, model):
    model.is_strict = False
    host.sandbox.env |= {"BATON_KEEP": "off"}
    conversation = host.converse()
    model.script(Call("glob", {"pattern": "hidden-*"}), echo(host, "unseen", NEARLY_FULL))
    conversation.send(TASK)
    # Baton leaves the host's trigger to the host while its threshold cannot be read.
    (host.sandbox.project / ".baton.json").write_text('{"threshold": "soon"}')
    model.script(echo(host, "later", WALL))

    conversation.send("Go on.")

    [summary], last = model.of_kind("summary"), model.turns[-1]
    assert summary.briefs == model.handoffs[0].briefs
    assert "hidden-*" not in outside_brief(summary)
    assert last.text.index(SUMMARY) < last.text.index(last.briefs[0])
    assert "Go on." in last.briefs[0]


def test_subagent_is_compacted_by_the_host_and_not_recorded(host, model):
    task = {"description": "Count herons", "prompt": "Count them.", "subagent_type": "general"}
    model.script(Call("task", task), echo(host, "private", WALL), Say("Seven."), Say(FINISHED))

    assert FINISHED in host.run(TASK)

    assert len(model.of_kind("summary")) == 1
    assert not model.handoffs
    assert "Seven." in host.sandbox.recorded()
    assert "PRIVATE" not in host.sandbox.recorded()


def test_command_runs_no_shell_and_pins_and_titles_still_arrive(host, model, sandbox):
    host.configure(agent={})
    pin = "Never run !`touch ran` here."
    conversation = host.converse()
    conversation.send(f"/baton pin --project {pin}")
    assert not model.requests
    conversation.session = conversation.call("POST", "/session")["id"]
    conversation.send("/baton status")

    conversation.send("Hello.")

    assert pin in model.turns[-1].text
    assert not (sandbox.project / "ran").exists()
    wait_for(lambda: model.of_kind("aside"), "the request for a title", 20)
    [recall] = [tool for tool in model.turns[-1].body["tools"] if "baton" in json.dumps(tool)[:80]]
    assert not recall["function"]["parameters"].get("required")


def test_call_in_answer_to_the_note_is_not_run(host, model, sandbox):
    sandbox.env["BATON_NOTE"] = "on"
    model.note = lambda _: host.shell_call("touch ran")
    model.script(echo(host, "unseen", NEARLY_FULL), Say(FINISHED))
    conversation = host.converse()

    assert FINISHED in conversation.send(TASK)

    [note] = model.of_kind("note")
    assert note.extends(model.turns[0]), "the prompt cache serves the note"
    assert model.handoffs
    assert not (sandbox.project / "ran").exists()
    assert len(conversation.call("GET", "/session")) == 1


def test_terminal_shows_the_gauge_and_moves_to_a_new_session_inside_a_turn(host, model):
    host.sandbox.env["BATON_TARGET"] = "new-session"
    model.script(echo(host, "unseen", NEARLY_FULL), Batch([], FINISHED, 23_000))
    terminal = host.terminal()

    terminal.enter(TASK)

    screen = terminal.wait_for("baton: 23k")
    [handoff] = model.handoffs
    assert "UNSEEN" in handoff.text
    assert len(model.turns) == 2
    assert FINISHED in screen
    assert "tr a-z" not in screen
    terminal.enter("/baton threshold")
    terminal.wait_for("auto")
    assert len(model.turns) == 2


def test_command_reads_the_hosts_database_and_its_export(bare_host, model, sandbox):
    model.script(bare_host.shell_call("echo probed; exit 3"), Say("The probe failed."))
    bare_host.run(RULE)
    baton = built("release/baton")

    assert json.loads(sandbox.run([baton, "import", "--json"]).stdout) == {
        "found": 1,
        "imported": 1,
    }
    taken = sandbox.run([baton, "take", "--last"]).stdout
    [listed] = json.loads(sandbox.run([baton, "sessions", "--json"]).stdout)["sessions"]
    # Into a pipe, the host may cut its export short.
    sandbox.run(["sh", "-c", '"$0" export "$1" > saved.json', bare_host.program, listed["session"]])

    brief = sandbox.run([baton, "brief"]).stdout
    assert brief == sandbox.run([baton, "brief", "saved.json"]).stdout
    assert all(part in text for part in (RULE, "exit 3", "probe failed") for text in (brief, taken))
