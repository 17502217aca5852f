"""What gets on record, and what the user takes back."""

import json
import time
from pathlib import Path

from agent.conversation_loop import Refusal

from frontends import Terminal, shell
from scripted import RULE, TASK, read_log, read_logs


def wait_for(condition):
    for _ in range(3_000):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


def test_turn_is_on_record_when_it_ends(open_terminal, hermes, model):
    model.script = read_logs(1)

    open_terminal().send(TASK)

    assert all(text in hermes.recorded() for text in (RULE, "end of log 1", "Done."))


def test_row_with_damaged_json_costs_no_more_than_itself(open_terminal, hermes):
    terminal = open_terminal()
    database = terminal.agent._session_db
    damaged = {"content": '\0json:[{"text": "heron', "tool_calls": "[{", "timestamp": time.time()}
    database.insert("messages", session_id=terminal.session_id, role="assistant", **damaged)

    terminal.send(TASK)

    assert RULE in hermes.recorded()
    assert "heron" in hermes.recorded()


def test_steps_are_recorded_while_the_model_works(open_terminal, hermes, model):
    terminal, answer = open_terminal(), model.answer
    model.script = read_logs(2)

    def answer_once_recorded(request):
        latest = [RULE, "end of log 1", "end of log 2"][len(model.requests)]
        wait_for(lambda: latest in hermes.recorded())
        return answer(request)

    model.answer = answer_once_recorded
    terminal.send(TASK)

    assert len(model.requests) == 3


def test_turn_that_the_provider_cut_off_is_taken_up_unasked(open_terminal, model):
    model.script = [read_log(1), Refusal(429, "rate_limit")]
    open_terminal().send(TASK)

    Terminal(model).baton("take --last")

    assert RULE in model.brief


def test_stopped_turn_is_not_carried_on(open_terminal, model):
    model.script = [read_log(1), KeyboardInterrupt()]
    open_terminal().send(TASK)
    taker = Terminal(model)

    taker.baton("take --last")
    taker.send("Where were we?")

    assert "Interrupted request" in model.brief
    assert "**Carry on**" not in model.brief


def test_undone_prompt_is_in_no_brief(open_terminal, model):
    terminal = open_terminal()
    for prompt in (TASK, "Delete the okapi folder."):
        model.script = read_logs(2)
        terminal.send(prompt)

    terminal.undo()
    terminal.baton("now")
    terminal.send("Go on.")

    assert RULE in model.brief
    assert "okapi" not in model.brief


def test_undo_is_recorded_though_no_prompt_follows(open_terminal, hermes):
    terminal = open_terminal()
    terminal.send(TASK)
    terminal.send("Delete the okapi folder.")

    terminal.undo()

    wait_for(lambda: any(hermes.store.rglob("rewound.*")))


def test_projects_settings_turn_recording_off(open_terminal, hermes):
    Path(".baton.json").write_text('{"remember": "off"}')

    open_terminal().send(TASK)

    assert RULE not in hermes.recorded()


def test_repository_gets_an_id_and_its_session_has_the_branch(open_terminal, capsys):
    Path(".git").mkdir()
    Path(".git/HEAD").write_text("ref: refs/heads/linker-fix\n")
    terminal = open_terminal()

    terminal.send(TASK)

    assert Path(".git/baton-id").read_text().strip()
    assert shell("sessions", "--json") == 0
    [session] = json.loads(capsys.readouterr().out)["sessions"]
    assert session["branch"] == "linker-fix"
