"""`baton browse` in a real terminal."""

import json
import os
import shlex
import signal

import pytest

from installs import built
from marks import on
from pi import Pi
from test_continuing import put_on_path
from wire import Say

INVOICES = "Rename the invoices table."
CHINESE = "請把發票資料表改名，不要修改遷移檔案。"
OKAPI = "The okapi mirror listens on port 48213."
LEFT = "left with"


def baton(sandbox, *arguments):
    return json.loads(sandbox.run([built("release/baton"), "--json", *arguments]).stdout)


def record(sandbox, session, *texts):
    """The user and the agent take turns."""
    rows = [{"kind": ("user", "agent")[at % 2], "text": text} for at, text in enumerate(texts)]
    file = sandbox.root / f"{session}.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in [{"baton": 1}, *rows]))
    baton(sandbox, "write", file, "--session", session)


def listed(sandbox):
    return {session["session"] for session in baton(sandbox, "sessions")["sessions"]}


def stored(sandbox):
    return {file: file.read_bytes() for file in sandbox.store.rglob("*") if file.is_file()}


def browse(sandbox):
    """In 80 columns. Afterwards the shell says whether the terminal is as it was."""
    command = shlex.join(
        ["sh", "-c", 'echo $$ >../pid; exec "$0" browse', str(built("release/baton"))]
    )
    script = f"""
        tmux resize-window -x 80 -y 24
        before=$(stty -g); {command}; status=$?
        [ "$before" = "$(stty -g)" ] && echo "modes restored"
        tmux display -p "alternate #{{alternate_on}}, cursor #{{cursor_flag}}"
        echo "{LEFT} $status"; read _
    """
    return sandbox.terminal(["sh", "-c", script])


def open_session(sandbox, words, text):
    terminal = browse(sandbox)
    terminal.wait_for("Search:")
    terminal.type(words)
    terminal.wait_for(f"> {text}")
    terminal.press("Enter")
    terminal.wait_for(f"┃ {text}")
    return terminal


def assert_restored(terminal):
    screen = terminal.wait_for(LEFT)
    assert "modes restored" in screen
    assert "alternate 0" in screen
    assert "Search:" not in screen


@pytest.fixture
def two_sessions(sandbox):
    record(sandbox, "monday", INVOICES, OKAPI)
    record(sandbox, "tuesday", CHINESE, "好的。")


@pytest.mark.usefixtures("two_sessions")
def test_what_was_said_is_found_and_read_and_the_store_stays_as_it_was(sandbox):
    before = stored(sandbox)
    terminal = browse(sandbox)
    terminal.wait_for(CHINESE)
    terminal.paste("okapi mirror")
    assert CHINESE not in terminal.wait_for(f"turn 1: {OKAPI}")

    terminal.press("Enter")
    terminal.wait_for("══ Handoff")
    terminal.press("Tab")
    terminal.wait_for("## The user's words")
    terminal.press("C-c")

    assert_restored(terminal)
    assert f"{LEFT} 0" in terminal.screen()
    assert stored(sandbox) == before


@pytest.mark.usefixtures("two_sessions")
def test_exported_file_can_be_taken_and_a_refusal_is_shown(sandbox):
    terminal = open_session(sandbox, "發票", CHINESE)
    terminal.type("e")
    terminal.wait_for("Export to: session-tuesday.baton")
    terminal.press("C-u")
    terminal.type("missing/work.baton")
    terminal.press("Enter")
    terminal.wait_for("Failed:")

    terminal.type("e")
    terminal.press("C-u")
    terminal.type("~/Zoé's 工作.baton")
    terminal.press("Enter")
    terminal.wait_for("Wrote")

    file = sandbox.home / "Zoé's 工作.baton"
    assert CHINESE in baton(sandbox, "take", "--file", file, "--peek")["brief"]


@pytest.mark.usefixtures("two_sessions")
def test_session_is_erased_only_after_a_yes(sandbox):
    terminal = open_session(sandbox, "invoices", INVOICES)
    terminal.type("d")
    terminal.wait_for("Type yes")
    terminal.press("Enter")
    terminal.wait_for("d erase")
    assert listed(sandbox) == {"monday", "tuesday"}

    terminal.type("dyes")
    terminal.wait_for("erase it: yes")
    terminal.press("Enter")
    terminal.wait_for("Erased 1 session")
    assert listed(sandbox) == {"tuesday"}
    terminal.press("C-u")
    assert INVOICES not in terminal.wait_for(f"> {CHINESE}")


def test_list_follows_what_other_processes_record_and_erase(sandbox):
    terminal = browse(sandbox)
    terminal.wait_for("`baton import`")
    record(sandbox, "monday", INVOICES, OKAPI)
    terminal.wait_for(INVOICES)
    baton(sandbox, "prune", "monday")
    terminal.wait_for("`baton import`")


def test_session_longer_than_one_reply_of_show_is_read_to_its_end(sandbox):
    replies = [f"Reply {turn}. " + "Words. " * 10_000 for turn in range(20)]
    turns = [text for turn, reply in enumerate(replies) for text in (f"Task {turn}.", reply)]
    record(sandbox, "long", *turns, "Sum it up.", OKAPI)
    assert not baton(sandbox, "show", "long")["is_whole"]

    terminal = open_session(sandbox, "task", "Task 0.")
    for turn in range(1, 20):
        terminal.press("Right")
        terminal.wait_for(f"┃ Task {turn}.")
        terminal.wait_for(f"  Reply {turn}.")
    terminal.press("End")
    assert "══ Handoff" in terminal.wait_for(OKAPI)


def test_terminal_is_restored_after_a_kill(sandbox):
    terminal = browse(sandbox)
    terminal.wait_for("Search:")
    os.kill(int((sandbox.root / "pid").read_text()), signal.SIGTERM)

    assert_restored(terminal)


@pytest.mark.usefixtures("two_sessions")
def test_selection_is_visible_without_colour(sandbox):
    sandbox.env["NO_COLOR"] = "1"
    terminal = browse(sandbox)
    terminal.wait_for(INVOICES)

    styles = terminal.styles()
    assert "7" in styles
    assert not {style for style in styles if int(style) in range(30, 39)}


def test_dumb_terminal_is_told_what_to_use_instead(sandbox):
    command = shlex.join(["env", "TERM=dumb", str(built("release/baton")), "browse"])
    terminal = sandbox.terminal(["sh", "-c", f'{command}; echo "{LEFT} $?"; read _'])

    assert "`baton sessions`" in terminal.wait_for(f"{LEFT} 1")


@pytest.mark.usefixtures("two_sessions")
@on(Pi)
def test_session_is_continued_in_a_real_host(host, sandbox, model):
    put_on_path(host)
    model.script(Say("The table has its new name."))
    terminal = open_session(sandbox, "invoices", INVOICES)
    terminal.type("c")
    terminal.wait_for("> pi")
    terminal.press("Enter")
    terminal.wait_for("This session continues from")
    terminal.enter("Go on.")
    terminal.wait_for("The table has its new name.")

    [brief] = model.turns[0].briefs
    assert INVOICES in brief
    assert CHINESE not in brief
