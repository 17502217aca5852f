"""At a usage limit Baton names a command, which goes on with the work in another host."""

import re
import shlex
import tempfile
from pathlib import Path

import pytest

from claude_code import ClaudeCode, StreamJson
from codex import BATON, Codex, CodexOnOpenAI
from hermes import Hermes
from marks import on
from model import Request
from opencode import OpenCode
from opencode_2 import OpenCode2
from opencode_http import HttpServer
from pi import Pi
from sandbox import wait_for
from wire import Refuse, Say

RULE = "Ship only on Fridays."
REQUEST = "Rename the invoices table."
PIN = "Never touch the okapi database."
CARRIED_ON = "The table has its new name."
SPENT_CREDIT = Refuse(400, "Your credit balance is too low to access the API.")
CODEX_TITLE = re.compile(r"Generate a concise.* title")
OFFER = re.compile(r"`baton take (--last|--from \S+) --in \w+`")


def put_on_path(host):
    """As a user's own command would be, with the options that choose the scripted model."""
    match host:
        case ClaudeCode():
            name, command = "claude", host.command()
        case Pi():
            name, command = "pi", host.command()
        case _:
            name, command = host.program.name, [host.program]
    folder = host.sandbox.root / f"bin-{host.name}"
    folder.mkdir()
    (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    (folder / name).chmod(0o755)
    host.sandbox.add_to_path(folder)
    return name


@pytest.fixture
def codex(set_up, sandbox):
    """With its daemon, whose socket's path in Codex's home is limited to about 100 bytes."""
    host = set_up(CodexOnOpenAI)
    settings = host.config.read_text().replace("daemon_auto_start", "daemon_updates")
    settings += f'\n[projects."{sandbox.project}"]\ntrust_level = "trusted"\n'
    # A terminal that is still open may write there as the folder goes.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        host.settings, host.config = Path(folder), Path(folder, "config.toml")
        host.config.write_text(settings)
        sandbox.env["CODEX_HOME"] = folder
        host.add_baton()
        yield host
        sandbox.run(host.command("app-server", "daemon", "stop"), check=False)


def meet_the_limit(host, model):
    """Returns the session, which stays open, and what its last turn has shown so far."""
    conversation = host.converse()
    conversation.send(RULE)
    conversation.send(f"/baton pin {PIN}")
    model.script(host.shell_call("echo probed"), *[SPENT_CREDIT] * 10)
    return conversation, conversation.send(REQUEST)


def wait_until_over(sandbox):
    """The turn's end is recorded in the background."""
    peek = [BATON, "take", "--last", "--peek"]
    wait_for(lambda: "**Carry on**" in sandbox.run(peek).stdout, "the turn to be over")


def assert_carries_on(request: Request) -> None:
    [brief] = request.briefs
    assert RULE in brief
    assert REQUEST in brief
    assert "**Carry on**" in brief
    assert "baton take" not in request.text


def take_in_a_terminal(host, model, work="--last"):
    """Returns the first request of the host that starts."""
    earlier = len(model.turns)
    model.agent = lambda _: Say(CARRIED_ON)
    command = [BATON, "take", *work.split(), "--in", put_on_path(host)]
    terminal = host.sandbox.terminal(["sh", "-c", f"{shlex.join(map(str, command))}; read _"])
    terminal.wait_for(CARRIED_ON)
    assert not any("baton take" in request.text for request in model.requests)
    # Codex's request for a title looks like a turn.
    return next(turn for turn in model.turns[earlier:] if not CODEX_TITLE.search(turn.text))


def limit_claude_code_in_its_terminal(set_up, model):
    """Returns the option of the offer that picks the work."""
    claude = set_up(ClaudeCode)
    claude.add_baton()
    model.script(Say("Fridays it is."), claude.shell_call("echo probed"), SPENT_CREDIT)
    terminal = claude.open_terminal()
    terminal.enter(RULE)
    terminal.wait_for("Fridays it is.")
    terminal.enter(REQUEST)
    work = wait_for(lambda: OFFER.search(terminal.screen()), "the offer")[1]
    wait_until_over(claude.sandbox)
    return work


@on(Pi)
def test_claude_codes_limit_is_continued_in_pi(set_up, host, model):
    work = limit_claude_code_in_its_terminal(set_up, model)

    assert work == "--last"
    assert_carries_on(take_in_a_terminal(host, model, work))


def test_claude_codes_limit_is_continued_in_codex(set_up, codex, model):
    work = limit_claude_code_in_its_terminal(set_up, model)

    assert_carries_on(take_in_a_terminal(codex, model, work))


@on(ClaudeCode, Hermes, OpenCode, OpenCode2, Pi)
def test_limit_is_offered_once_and_the_host_can_be_started_on_it(host, model):
    conversation, shown = meet_the_limit(host, model)
    # These tell of a turn's end before Baton has heard of it.
    if isinstance(conversation, StreamJson):
        conversation.wait_for("baton take")
        shown = conversation.shown()
    elif isinstance(conversation, HttpServer):
        conversation.wait_until_shown("baton take")
        shown = conversation.shown_since(0)
    assert len(OFFER.findall(shown)) == 1, shown
    wait_until_over(host.sandbox)

    try:
        request = take_in_a_terminal(host, model)
    finally:
        if isinstance(host, OpenCode2):
            host.sandbox.run(host.command("service", "stop"))

    assert_carries_on(request)
    assert PIN in request.briefs[0]


@on(OpenCode2)
def test_first_input_that_comes_as_a_prompt_still_takes_the_work(host, model):
    conversation, _ = meet_the_limit(host, model)
    wait_until_over(host.sandbox)
    model.agent = lambda _: Say(CARRIED_ON)
    limited, conversation.session = conversation.session, conversation.create()

    conversation.post("prompt", text=f"/baton take --from {limited}")
    conversation.settle()

    assert_carries_on(model.turns[-1])


def assert_shows_what_a_file_brings(host):
    sandbox, transcript = host.sandbox, host.sandbox.root / "session.jsonl"
    transcript.write_text('{"baton": 1}\n{"kind": "user", "text": "Never feed the okapi."}\n')
    sandbox.run([BATON, "export", "--to", "work.baton", transcript])

    terminal = sandbox.terminal([BATON, "take", "--file", "work.baton", "--in", put_on_path(host)])

    # The shell's own list has the file's name in the place of these words.
    terminal.wait_for("This work came in a file")
    terminal.wait_for("- Never feed the okapi.")


@on(ClaudeCode, Pi)
def test_host_that_is_started_on_a_file_shows_what_it_brings(host):
    assert_shows_what_a_file_brings(host)


def test_codex_that_is_started_on_a_file_shows_what_it_brings(codex):
    assert_shows_what_a_file_brings(codex)


def test_codex_shows_the_offer_and_its_open_thread_is_continued(set_up, codex, model):
    replies = iter([codex.shell_call("echo probed")])

    def answer(request):
        # The request for a title comes at any moment, and must not take a reply of the turn's.
        if CODEX_TITLE.search(request.text):
            return Say("A title")
        return next(replies, Refuse(429, "Too many requests."))

    model.agent = answer
    terminal = codex.sandbox.terminal(codex.command("--no-alt-screen", f"{RULE} {REQUEST}"))
    wait_for(lambda: OFFER.search(terminal.screen()), "the offer")
    pi = set_up(Pi)
    pi.add_baton()

    assert_carries_on(take_in_a_terminal(pi, model))


@on(OpenCode)
def test_opencode_that_waits_an_hour_to_try_again_can_be_continued(set_up, host, sandbox, model):
    limit = Refuse(429, "The usage limit has been reached", retry_after_s=3600)
    model.script(host.shell_call("echo probed"), limit)
    conversation = host.converse()
    conversation.post("prompt_async", parts=[{"type": "text", "text": f"{RULE} {REQUEST}"}])
    wait_for(lambda: OFFER.search(conversation.shown_since(0)), "the offer")
    pi = set_up(Pi)
    pi.add_baton()

    assert_carries_on(take_in_a_terminal(pi, model))


@on(Codex, Pi)
def test_without_a_terminal_the_host_runs_headless(host, sandbox, model):
    sandbox.run(["git", "init", "--quiet"])
    meet_the_limit(host, model)
    wait_until_over(sandbox)
    model.script(Say(CARRIED_ON))

    printed = sandbox.run([BATON, "take", "--last", "--in", put_on_path(host)]).stdout

    assert CARRIED_ON in printed
    assert_carries_on(model.turns[-1])


@on(Pi)
def test_finished_work_starts_no_turn_even_where_only_a_wrapper_loads_baton(host, sandbox, model):
    host.run(RULE)
    (host.settings / "settings.json").unlink()
    host.arguments += ["--extension", str(host.package)]

    printed = sandbox.run([BATON, "take", "--last", "--in", put_on_path(host)]).stderr

    assert "This session continues from" in printed
    assert len(model.turns) == 1
