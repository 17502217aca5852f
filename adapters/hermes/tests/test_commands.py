"""The verbs, in the terminal, on a gateway and in the shell."""

import importlib
import json

from frontends import Gateway, Terminal, shell
from scripted import RULE, TASK, briefs_in, call, read_logs, text_of


def test_status_knows_the_window_and_the_wall_before_any_prompt(open_terminal):
    status = open_terminal().baton("status")

    assert "200k" in status
    assert "150k" in status


def test_now_replaces_the_context(open_terminal, model):
    terminal = open_terminal()
    model.script = read_logs(3)
    terminal.send(TASK)

    assert "Handed off" in terminal.baton("now")
    terminal.send("Go on.")

    assert RULE in model.brief
    assert "end of log 1" not in text_of(model.requests[-1][1:])


def test_pin_reaches_the_model_with_the_next_prompt(open_terminal, hermes, model):
    terminal = open_terminal()
    assert shell("pin", "--project", "Use tabs.") == 0

    terminal.send(TASK)

    assert "Use tabs." in text_of(model.requests[0])


def test_agents_shell_can_only_propose_a_pin(hermes, monkeypatch, capsys):
    hermes.start()
    monkeypatch.setenv("HERMES_SESSION_ID", "one")

    shell("pin", "--project", "Use tabs.")

    assert "not in force" in capsys.readouterr().out


def test_failed_recall_is_an_error_and_one_that_finds_nothing_is_not(open_terminal, model):
    terminal = open_terminal()
    model.script = [call("baton_recall", {}), call("baton_recall", {"query": "heron mirror"})]

    terminal.send("Which port is it?")

    failed, missed = (request[-1]["content"] for request in model.requests[-2:])
    assert "Give a query" in json.loads(failed)["error"]
    assert missed.startswith("Nothing")


def test_agent_recalls_what_an_earlier_session_said(open_terminal, model):
    earlier = open_terminal()
    earlier.send("The heron mirror listens on port 48213.")
    earlier.close()
    model.script = [call("baton_recall", {"query": "heron mirror"})]

    Terminal(model).send("Which port is it?")

    assert "48213" in model.requests[-1][-1]["content"]


def test_work_parked_from_the_shell_reaches_the_next_terminal(open_terminal, model):
    open_terminal().send(TASK)

    assert shell("write") == 0
    Terminal(model).send("Go on.")

    assert RULE in model.brief


def test_shell_answers_in_json_and_fails_on_a_bad_value(hermes, capsys):
    hermes.start()

    assert shell("status", "--json") == 0
    assert shell("threshold", "soon") == 1

    printed = capsys.readouterr()
    assert "threshold" in json.loads(printed.out)
    assert "soon" in printed.err


def test_person_on_a_gateway_reaches_only_their_own_session(hermes, model):
    hermes.start()
    gateway = Gateway(model)
    for person, animal in [("first", "heron"), ("second", "zebra")]:
        model.script = read_logs(3)
        gateway.send(person, f"Mind the {animal} by the pond.")

    gateway.baton("second", "off")
    gateway.baton("first", "now")
    gateway.send("second", "Go on.")
    assert not briefs_in(model.requests[-1])
    gateway.send("first", "Go on.")
    assert "heron" in model.brief
    assert "zebra" not in model.brief
    assert "heron" in gateway.baton("first", "recall pond")
    assert "heron" not in gateway.baton("second", "recall pond")


def test_user_is_told_what_to_type_if_the_terminal_does_not_take_the_first_command(
    hermes, model, monkeypatch, capsys
):
    hermes.start()
    opening = importlib.import_module("baton_hermes.opening")
    monkeypatch.setattr(opening, "_PATIENCE_S", 0)
    opening._type_when_open(hermes.plugins, "take --from soup")
    Terminal(model)
    monkeypatch.setattr(hermes.plugins, "inject_message", lambda _: False)
    opening._type_when_open(hermes.plugins, "take --from soup")

    late, refused = capsys.readouterr().err.splitlines()
    assert "did not open" in late
    assert "refused" in refused
    assert "`/baton take --from soup`" in refused
