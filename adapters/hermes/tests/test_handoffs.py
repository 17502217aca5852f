"""When and how the context is handed over."""

import shutil
from unittest.mock import Mock

import pytest
from agent.context_compressor import SUMMARY
from agent.conversation_loop import Refusal, run_conversation
from run_agent import AIAgent
from tools import approval

from frontends import Terminal
from scripted import NOTE, RULE, TASK, briefs_in, read_log, read_logs, text_of
from traps import make_it_trap

OVERFLOW = Refusal(400, "context_overflow")


def saved_sessions(terminal):
    return terminal.agent._session_db.execute("SELECT * FROM sessions ORDER BY started_at")


@pytest.mark.parametrize("has_worker_thread", [False, True])
def test_tool_loop_hands_off_and_keeps_its_latest_step(
    open_terminal, hermes, model, has_worker_thread
):
    terminal = open_terminal(threshold="40k")
    hermes.plugins.has_worker_thread = has_worker_thread
    model.script = read_logs(7)

    terminal.send(TASK)

    brief, *kept = model.first_briefed
    assert RULE in brief["content"]
    assert [message["role"] for message in kept[-2:]] == ["assistant", "tool"]
    assert "end of log 6" in kept[-1]["content"]
    assert "end of log 1" not in text_of(kept)
    assert "Handed off" in "".join(terminal.agent.statuses)
    assert terminal.agent.context_compressor.compression_count == 0


def test_compress_gives_a_brief_in_place_of_a_summary(open_terminal, model):
    terminal = open_terminal()
    model.script = read_logs(3)
    terminal.send(TASK)

    terminal.compress()
    terminal.send("Go on.")

    assert RULE in model.brief
    assert SUMMARY not in text_of(model.requests[-1])


def test_hermes_summarises_while_baton_is_off(open_terminal, model):
    terminal = open_terminal(enabled="off")
    model.script = [read_log(1, tokens=160_000)]

    terminal.send(TASK)

    assert model.requests[-1][0]["content"] == SUMMARY
    assert not briefs_in(model.requests[-1])


def test_overflow_hands_off_and_the_turn_goes_on(open_terminal, model):
    terminal = open_terminal()
    model.script = [*read_logs(3), OVERFLOW]

    terminal.send(TASK)

    assert RULE in model.brief
    assert terminal.conversation_history[-1]["content"] == "Done."


def test_models_note_is_in_the_brief(open_terminal, model):
    terminal = open_terminal(threshold="40k", note="on")
    model.script = read_logs(7)

    terminal.send(TASK)

    [request] = model.side_requests
    assert TASK in text_of(request)
    assert NOTE in model.brief


def test_image_of_the_open_request_follows_the_brief(open_terminal, model):
    terminal = open_terminal(threshold="40k")
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    model.script = read_logs(7)

    terminal.send([{"type": "text", "text": TASK}, image])

    brief, carried = model.first_briefed[0]["content"]
    assert RULE in brief["text"]
    assert carried == image


def test_images_of_a_handoff_that_failed_follow_no_later_brief(open_terminal, model, monkeypatch):
    terminal = open_terminal()
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    model.script = read_logs(3)
    terminal.send(TASK)
    model.script = [*read_logs(2), Refusal(429, "rate_limit")]
    terminal.send([{"type": "text", "text": "Look at this."}, image])
    with monkeypatch.context() as locked:
        locked.setattr(terminal.agent, "_compress_context", lambda messages, _: (messages, None))
        terminal.baton("now")
    terminal.undo()

    terminal.compress()
    terminal.send("Go on.")

    assert RULE in text_of(model.requests[-1])
    assert "AAAA" not in str(model.requests[-1])


def test_new_context_that_cannot_be_built_leaves_hermes_as_it_was(
    open_terminal, model, monkeypatch, caplog
):
    terminal = open_terminal(threshold="40k", target="new-session")
    monkeypatch.setattr("baton_hermes.engine.fresh_context", Mock(side_effect=KeyError("role")))
    model.script = read_logs(7)

    terminal.send(TASK)

    assert terminal.agent.compression_in_place
    assert terminal.conversation_history[-1]["content"] == "Done."
    assert "KeyError" in caplog.text
    caplog.clear()


def test_history_follows_a_session_whose_id_changes(open_terminal, model):
    terminal = open_terminal(threshold="40k")
    terminal.agent.compression_in_place = False
    model.script = read_logs(7)
    terminal.send(TASK)
    model.script = read_logs(5)

    terminal.send("Read the next logs.")

    assert len(saved_sessions(terminal)) == 3
    assert model.brief.count(RULE) == 1
    assert "Read the next logs." in model.brief


def test_tool_loop_moves_to_a_new_session(open_terminal, hermes, model):
    terminal = open_terminal(threshold="40k", target="new-session")
    model.script = read_logs(7)

    terminal.send(TASK)

    first, second = saved_sessions(terminal)
    assert second["parent_session_id"] == first["id"]
    assert "vendor" in second["title"]
    assert RULE in model.brief
    assert "new session" in "".join(terminal.agent.statuses)
    assert terminal.agent.compression_in_place
    assert "end of log 7" in hermes.recorded()


def test_now_opens_a_new_session_with_the_goal_and_the_approvals(open_terminal, model):
    terminal = open_terminal(target="new-session")
    terminal.send(TASK)
    approval.enable_session_yolo(terminal.session_id)

    terminal.baton("now Fix the linker")

    _, second = saved_sessions(terminal)
    assert terminal.session_id == second["id"]
    assert "Fix the linker" in second["title"]
    assert RULE in model.brief
    assert approval.is_session_yolo_enabled(second["id"])


@pytest.mark.parametrize("is_in_place", [True, False])
def test_brief_follows_the_summary_of_another_engine(open_terminal, model, is_in_place):
    terminal = open_terminal(engine="compressor")
    terminal.agent.compression_in_place = is_in_place
    model.script = [read_log(1, tokens=100_000), read_log(2, tokens=45_000), *read_logs(2)]

    terminal.send(TASK)

    assert model.requests[-1][0]["content"] == SUMMARY
    assert RULE in model.brief


def test_subagent_is_left_to_hermes(hermes, model):
    hermes.start(threshold="40k")
    model.script = [*read_logs(7), OVERFLOW]

    run_conversation(AIAgent(model, "subagent"), TASK, [])

    assert model.requests[-1][0]["content"] == SUMMARY
    assert not hermes.recorded()


def test_trap_is_told_once_and_hermes_summarises(hermes, model, tmp_path, monkeypatch):
    broken = shutil.copytree(hermes.package, tmp_path / "broken/baton_hermes")
    make_it_trap(broken / "baton.wasm")
    monkeypatch.syspath_prepend(broken.parent)
    (hermes.home / "cache").unlink()
    hermes.start()
    terminal = Terminal(model)
    model.script = [*read_logs(2), OVERFLOW]

    terminal.send(TASK)

    [notice] = terminal.agent.statuses
    assert "Baton stopped working" in notice
    assert model.requests[-1][0]["content"] == SUMMARY
    assert terminal.baton("status") == notice
