"""Codex's terminals share one daemon, which has the environment of whoever started it."""

import tempfile
from pathlib import Path

import pytest

from codex import CodexOnOpenAI
from sandbox import wait_for
from wire import Say

SECRET = "The okapi eats at noon."
PUBLIC = "The heron fishes at dawn."
DONE = "Noted, and finished."


@pytest.fixture
def codex(set_up, sandbox):
    host = set_up(CodexOnOpenAI)
    settings = host.config.read_text().replace("daemon_auto_start", "daemon_updates")
    for folder in (sandbox.project, sandbox.home):
        settings += f'\n[projects."{folder}"]\ntrust_level = "trusted"\n'
    # The daemon's socket lies in Codex's home, and its path is limited to about 100 bytes.
    with tempfile.TemporaryDirectory() as folder:
        host.settings = Path(folder)
        host.config = host.settings / "config.toml"
        host.config.write_text(settings)
        sandbox.env["CODEX_HOME"] = folder
        host.add_baton()
        yield host
        sandbox.run(host.command("app-server", "daemon", "stop"))


def start_daemon(codex, *variables):
    codex.sandbox.run(["env", *variables, *codex.command("app-server", "daemon", "start")])


def open_terminal(codex, *before, arguments=()):
    """`before` are arguments of `env`."""
    command = codex.command("--no-alt-screen", *arguments)
    terminal = codex.sandbox.terminal(["env", *before, *command])
    terminal.wait_for("YOLO mode")
    return terminal


def say(codex, terminal, prompt):
    """Returns once the turn's last hook has run."""
    terminal.enter(prompt)
    wait_until_complete(codex, prompt)


def wait_until_complete(codex, prompt):
    def is_complete(file):
        return "task_complete" in file.read_text().partition(prompt)[2]

    wait_for(lambda: any(map(is_complete, codex.rollouts())), "the turn to end")


def test_terminal_that_has_recording_off_is_not_recorded_and_one_elsewhere_is(codex, sandbox):
    start_daemon(codex)
    private = open_terminal(codex, "BATON_REMEMBER=off")
    public = open_terminal(codex, "-C", sandbox.home)

    say(codex, private, SECRET)
    say(codex, public, PUBLIC)

    assert PUBLIC in sandbox.recorded()
    assert SECRET not in sandbox.recorded()


def test_terminal_in_a_folder_named_like_a_subcommand_is_not_recorded(codex, sandbox):
    folder = sandbox.project / "review"
    folder.mkdir()
    trust = f'\n[projects."{folder}"]\ntrust_level = "trusted"\n'
    codex.config.write_text(codex.config.read_text() + trust)
    start_daemon(codex)

    say(codex, open_terminal(codex, "BATON_REMEMBER=off", arguments=["-C", "review"]), SECRET)

    assert SECRET not in sandbox.recorded()


def test_terminal_that_was_started_through_a_link_is_not_recorded(codex, sandbox):
    start_daemon(codex)
    link = sandbox.home / "cx"
    link.symlink_to(codex.program)
    codex.program = link

    say(codex, open_terminal(codex, "BATON_REMEMBER=off"), SECRET)

    assert SECRET not in sandbox.recorded()


def test_terminals_store_counts_and_the_daemons_own_variables_do_not(codex, sandbox):
    start_daemon(codex, "BATON_REMEMBER=off")
    usual, sandbox.store = sandbox.store, sandbox.root / "chosen"

    say(codex, open_terminal(codex, f"BATON_HOME={sandbox.store}"), PUBLIC)

    assert PUBLIC in sandbox.recorded()
    assert not list(usual.glob("repositories/*"))


def test_turn_that_outlives_its_terminal_stays_unrecorded_beside_a_plain_one(codex, sandbox):
    start_daemon(codex)
    plain = open_terminal(codex)
    private = open_terminal(
        codex, "-C", sandbox.home, "BATON_REMEMBER=off", arguments=["-C", sandbox.project]
    )
    gate = sandbox.root / "gate"
    waits = f"for i in $(seq 900); do [ -e {gate} ] && break; sleep 0.1; done"
    steps = iter([codex.shell_call(waits)])

    def answer(request):
        is_for_title = "single-line task title" in request.latest
        return Say("Feeding") if is_for_title else next(steps, Say(DONE))

    codex.model.agent = answer
    private.enter(SECRET)
    wait_for(lambda: any(str(gate) in file.read_text() for file in codex.rollouts()), "the call")

    private.close()
    gate.touch()
    wait_until_complete(codex, SECRET)

    assert DONE not in sandbox.recorded()
    say(codex, plain, PUBLIC)
    assert PUBLIC in sandbox.recorded()
    assert SECRET not in sandbox.recorded()
