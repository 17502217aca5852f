"""Hosts that are too old or too new, or that have changed, say so once, and their turns finish."""

import shutil
from dataclasses import replace

import pytest

from claude_code import PAST_THE_TRIGGER, ClaudeCode
from codex import Codex
from hermes import Hermes, HermesWithHooksOnAThread
from installs import REPOSITORY
from model import NOTE
from pi import NewerOhMyPi, Pi
from wire import Say
from work import FINISHED, RULE, TASK, ToolLoop

WITHOUT_A_MODULE = """
    import sys

    sys.modules[{name!r}] = None

    def register(context):
        pass
"""
WITHOUT_A_CALL = """
    from hermes_cli.plugins import VALID_HOOKS

    def register(context):
        VALID_HOOKS.discard("post_api_request")
"""


def hands_off(host):
    host.model.script(host.shell_call("seq 5000"), replace(host.shell_call("true"), tokens=190_000))
    shown = host.run(TASK)
    assert [RULE in request.briefs[0] for request in host.model.handoffs] == [True]
    return shown


def changed_hermes(set_up, plugin):
    """Hermes loads its folder plugins before Baton's wheel, so one can take something away."""
    hermes = set_up(Hermes)
    hermes.add_baton()
    hermes.add_plugin("change", plugin)
    hermes.set_window(64_000)
    hermes.model.is_strict = False
    return hermes


@pytest.mark.parametrize(
    ("version", "fix"), [("2.1.300", "upgrade it"), ("2.1.330", "claude update")]
)
def test_claude_code_that_is_too_old_says_so_once_and_compacts(set_up, model, version, fix):
    claude = set_up(ClaudeCode)
    claude.use_version(version)
    claude.add_baton()
    claude.sandbox.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "200000"
    full = replace(claude.shell_call("true"), tokens=PAST_THE_TRIGGER)
    model.script(claude.shell_call("true"), full, Say(FINISHED))
    conversation = claude.converse()

    shown = conversation.send(TASK) + conversation.send("Thank you.")

    assert FINISHED in shown
    assert shown.count("too old") == 1
    assert "TypeError" not in shown
    assert model.of_kind("summary")
    assert not model.handoffs
    for line in ("/baton", "/baton doctor"):
        answer = conversation.send(line)
        assert all(part in answer for part in (version, "too old", fix))
        assert "store" not in answer


def test_codex_of_an_unknown_major_version_says_so_once_and_records(set_up, sandbox):
    codex = set_up(Codex)
    codex.add_baton()
    codex.run("Hello.")
    [rollout] = codex.rollouts()
    rollout.write_text(rollout.read_text().replace('"0.177.3"', '"1.177.3"'))
    conversation = codex.converse(resume=True)

    shown = conversation.send(TASK) + conversation.send("Thank you.")

    assert shown.count("Codex 1.177.3 is a major version that Baton does not know") == 1
    assert "Thank you." in sandbox.recorded()


def test_pi_that_lacks_a_call_says_so_once_and_compacts(set_up, model):
    pi = set_up(Pi)
    pi.add_baton()
    pi.load_through("without-settings.mjs")
    ToolLoop(pi, lambda _: model.of_kind("summary"))
    conversation = pi.converse()

    shown = conversation.send(TASK) + conversation.send("Thank you.")

    assert FINISHED in shown
    assert shown.count("(getSettings)") == shown.count("pi 1.10.0 lacks") == 1
    assert not [
        event for event in conversation.process.events if event["type"] == "extension_error"
    ]
    assert not model.handoffs
    assert "(getSettings)" in conversation.send("/baton doctor")


@pytest.mark.parametrize(
    ("plugin", "cause", "briefs"),
    [
        (WITHOUT_A_CALL, "(post_api_request)", 0),
        (WITHOUT_A_MODULE.format(name="baton_hermes.binding"), "Baton stopped working", 0),
        (WITHOUT_A_MODULE.format(name="baton_hermes.compressor"), "follows its summary", 1),
    ],
    ids=["hook", "plugin", "engine"],
)
def test_hermes_that_lacks_something_says_so_once_and_compacts(
    set_up, model, plugin, cause, briefs
):
    hermes = changed_hermes(set_up, plugin)
    ToolLoop(hermes, lambda _: model.of_kind("summary"), hermes.shell_call("true"))

    shown = hermes.run(TASK)

    assert FINISHED in shown
    assert shown.count(cause) == 1
    assert len(model.handoffs) == briefs


def test_hermes_with_compression_off_says_that_baton_cannot_act(set_up, model):
    hermes = set_up(Hermes)
    hermes.add_baton()
    hermes.configure(compression={"enabled": False})
    model.script(replace(hermes.shell_call("true"), tokens=190_000))

    shown = hermes.run(TASK)

    assert shown.count("compression.enabled true") == 1
    assert not model.handoffs


def test_hermes_with_hooks_on_a_thread_gives_pins_and_records(set_up, sandbox, model):
    hermes = set_up(HermesWithHooksOnAThread)
    hermes.add_baton()
    sandbox.run([hermes.program, "baton", "pin", "--project", "Use tabs."])

    hands_off(hermes)

    assert "Use tabs." in model.turns[0].text
    assert "Done." in sandbox.recorded()


def test_hermes_loads_the_package_as_a_folder_and_exits_quietly(set_up, sandbox):
    hermes = set_up(Hermes)
    folder = hermes.add_baton().parent.rename(sandbox.root / "baton")
    del sandbox.env["PYTHONPATH"]
    shutil.copytree(REPOSITORY / "adapters/hermes/folder", folder, dirs_exist_ok=True)
    shutil.copytree(folder, hermes.settings / "plugins/baton")

    shown = hands_off(hermes) + sandbox.run([hermes.program, "baton", "status"]).stderr

    assert "Traceback" not in shown


@pytest.mark.oh_my_pi
def test_newer_oh_my_pi_gives_its_wall_a_note_and_a_handoff(set_up, model):
    host = set_up(NewerOhMyPi)
    host.add_baton()
    with (host.settings / "config.yml").open("r+") as settings:
        quiet = settings.read()
        settings.seek(0)
        settings.write('{"compaction": {"thresholdTokens": 90000}, ' + quiet.removeprefix("{"))
    host.sandbox.env["BATON_NOTE"] = "on"
    ToolLoop(host, lambda _: model.handoffs)
    conversation = host.converse()

    assert FINISHED in conversation.send(TASK)

    assert NOTE in model.handoffs[0].briefs[0]
    assert not model.of_kind("summary")
    assert "Host's limit 90k" in conversation.send("/baton status")
    assert "Nothing is wrong" in conversation.send("/baton doctor")
