"""What one host's session said reaches the repository's others."""

import pytest

from claude_code import ClaudeCode
from codex import Codex
from hermes import Hermes
from installs import built
from opencode import OpenCode
from pi import OhMyPi, Pi
from sandbox import end, wait_for
from wire import Call, Refuse, Say
from work import filler

FACT = "The heron mirror listens on port 48213."
PIN = "Never touch the okapi database."


def with_baton(set_up, kind):
    host = set_up(kind)
    host.add_baton()
    return host


def test_work_that_was_killed_in_one_host_goes_on_in_a_worktree_of_another(set_up, sandbox, model):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    main, worktree = sandbox.project, sandbox.root / "worktree"
    sandbox.run([*git, "init", "--quiet"])
    sandbox.run([*git, "commit", "--quiet", "--allow-empty", "--message", "Start"])
    sandbox.run([*git, "worktree", "add", "--quiet", worktree])
    claude = with_baton(set_up, ClaudeCode)
    # The call's shell has a process group of its own, so it must notice that its host is gone.
    until_killed = claude.shell_call("tail --pid=$PPID -f /dev/null # waiting")
    model.script(claude.shell_call("echo probed"), until_killed)
    process = sandbox.start(claude.command("-p", f"{FACT} Move the uploads there."))
    process.stdin.close()
    wait_for(lambda: "# waiting" in sandbox.recorded(), "the last call to be on record")

    sandbox.project = worktree
    pi = with_baton(set_up, Pi)
    conversation = pi.converse()
    assert "still running" in conversation.send("/baton take --last")
    end(process)

    model.script(Call(pi.recall_tool, {"query": "Which port does the mirror use?"}), Say("Found."))
    conversation.send("Where is the mirror?")
    assert FACT in model.turns[-1].latest
    model.script(Say("Carried on."))
    conversation.send("/baton take --last")
    assert "Carried on." in conversation.send("Go on.")
    [brief] = model.turns[-1].briefs
    assert all(
        part in brief for part in (FACT, "broke off", "probed", f"another folder, {worktree}")
    )

    conversation.send(f"/baton pin --project {PIN}")
    sandbox.project = main / "docs"
    sandbox.project.mkdir()
    earlier = len(model.turns)
    model.script(Say("Hello."))
    with_baton(set_up, Hermes).run("Hello.")
    assert PIN in model.turns[earlier].text


@pytest.mark.parametrize("bare_host", [Hermes, Pi], indirect=True)
def test_call_is_on_record_while_it_runs(host, model):
    model.script(host.shell_call("sleep 100 # waiting"))
    prompt = ["--quiet", "--query", FACT] if isinstance(host, Hermes) else ["--print", FACT]

    host.sandbox.start(host.command(*prompt)).stdin.close()

    wait_for(lambda: "# waiting" in host.sandbox.recorded(), "the call to be on record", 90)


def test_turn_that_the_provider_refuses_is_on_record_and_over(host, model):
    model.agent = lambda _: Refuse(400, "You have reached your usage limit.")

    conversation = host.converse()
    conversation.send(FACT)

    wait_for(lambda: FACT in host.sandbox.recorded(), "the prompt to be on record")
    take = [built("release/baton"), "take", "--last"]
    wait_for(lambda: FACT in host.sandbox.run(take, check=False).stdout, "the turn to be over", 20)


def test_long_resumed_transcript_is_caught_up_while_the_host_waits(host, model):
    model.script(Say(filler("report")), Say("Nothing is left."))
    host.sandbox.env["BATON_REMEMBER"] = "off"
    host.run(FACT)
    host.pad_transcript(2 << 20)
    del host.sandbox.env["BATON_REMEMBER"]

    host.converse(resume=True).send("What is left?")

    wait_for(
        lambda: "Nothing is left." in host.sandbox.recorded(), "the last reply to be on record", 60
    )


def test_store_that_cannot_be_written_to_fails_no_turn(host, model):
    host.sandbox.store.write_text("This is a file.")
    model.script(host.shell_call("echo probed"), Say("The uploads are moved."))

    assert "The uploads are moved." in host.run(FACT)


def test_first_rule_goes_from_claude_code_to_codex_to_opencode_word_for_word(set_up, model):
    rule = "Round the café's invoices half to even: 2.5 → 2, and never use `float`."
    claude = with_baton(set_up, ClaudeCode)
    model.script(claude.shell_call("echo probed"), Say("The importer is done."))
    claude.run(rule)

    codex = with_baton(set_up, Codex).converse()
    assert "continues from claude-code session" in codex.send("/baton take --last")
    model.script(Say("The exporter is done."))
    codex.send("Now the exporter.")
    codex.close()
    assert f"[1 ✓] {rule}\n" in model.turns[-1].briefs[0]

    opencode = with_baton(set_up, OpenCode).converse()
    assert "continues from codex session" in opencode.send("/baton take --last")
    opencode.send("What is left?")

    [brief] = model.turns[-1].briefs
    assert f"[1 ✓] {rule}\n[2 ✓] Now the exporter.\n" in brief
    assert all(part in brief for part in ("probed", "The importer is", "The exporter is"))
    assert not model.rejections


@pytest.mark.parametrize("remember", ["on", "off"])
def test_session_is_on_record_once_unless_remember_is_off(host, model, remember):
    host.sandbox.env["BATON_REMEMBER"] = remember
    model.script(
        host.shell_call("echo probed"), Say("The uploads are moved."), Say("Nothing is left.")
    )

    host.run(FACT)
    host.run("What is left?", resume=True)

    record = host.sandbox.recorded()
    counts = [record.count(text) for text in (FACT, "The uploads are moved.", "Nothing is left.")]
    assert counts == [remember == "on"] * 3


@pytest.mark.parametrize("kind", [Pi, pytest.param(OhMyPi, marks=pytest.mark.oh_my_pi)])
def test_last_reply_is_on_record_though_the_host_exits_first(set_up, sandbox, model, kind):
    host = with_baton(set_up, kind)
    host.load_through("exits-early.mjs")

    def reply_after_the_first_recording(_):
        wait_for(lambda: FACT in sandbox.recorded(), "the prompt to be on record")
        return Say("The uploads are moved.")

    model.agent = reply_after_the_first_recording

    host.run(FACT)

    assert sandbox.recorded().count("The uploads are moved.") == 1


def test_memory_is_in_the_home_folder_and_follows_a_renamed_repository(host, sandbox, model):
    # A settings file leaves `~` as it is, and WSL may inherit Windows' home folder.
    sandbox.env |= {"BATON_HOME": "~/elsewhere", "USERPROFILE": str(sandbox.root / "windows")}
    sandbox.store = sandbox.home / "elsewhere"
    sandbox.run(["git", "init", "--quiet"])

    host.run(FACT)

    assert FACT in sandbox.recorded()
    assert not (sandbox.project / "~").exists()
    identity = (sandbox.project / ".git/baton-id").read_text()

    sandbox.project = sandbox.project.rename(sandbox.root / "renamed")
    model.script(Call(host.recall_tool, {"query": "heron mirror"}), Say("Found."))
    host.run("Where do the uploads go?")

    assert FACT in model.turns[-1].latest
    assert (sandbox.project / ".git/baton-id").read_text() == identity


@pytest.mark.parametrize(
    ("kind", "flag"),
    [(ClaudeCode, "--no-session-persistence"), (Codex, "--ephemeral"), (Pi, "--no-session")],
)
def test_session_that_the_host_does_not_save_is_not_recorded(set_up, sandbox, model, kind, flag):
    host = with_baton(set_up, kind)
    host.arguments.append(flag)
    model.script(Say("Noted."))

    assert "Noted." in host.run(FACT)

    assert not sandbox.recorded()
