"""Many people's sessions in one Hermes process."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermes import HermesWithHooksOnAThread
from hermes_gateway import ApiServer, Irc
from sandbox import PATIENCE_S
from wire import Call, Say
from work import FINISHED, filler

RULES = re.compile(r"Never touch the folder of team (\d+)")


@pytest.fixture
def hermes(set_up):
    """With hooks on other threads, only their ids tell whose they are."""
    hermes = set_up(HermesWithHooksOnAThread)
    hermes.add_baton()
    return hermes


def rule(team):
    return f"Never touch the folder of team {team:02}."


def teams_in(text):
    return {int(team) for team in RULES.findall(text)}


def test_twenty_concurrent_sessions_each_get_their_own_brief_and_recall(hermes, model):
    hermes.sandbox.env["BATON_THRESHOLD"] = "50k"
    server, teams = ApiServer(hermes), range(20)
    side_by_side = threading.Barrier(2)

    def agent(request):
        if not request.briefs:
            side_by_side.wait(PATIENCE_S)
            return Say(filler("report", 2_200))
        if "Go on." in request.latest and "shown." not in request.latest:
            return Call(hermes.recall_tool, {"query": "folder of team"})
        return Say(FINISHED)

    def work(team):
        server.send(f"session-{team}", f"{rule(team)} Write the report.")
        return server.send(f"session-{team}", f"Go on. You work for {team:02}.")

    model.agent = agent
    with ThreadPoolExecutor(len(teams)) as pool:
        assert set(pool.map(work, teams)) == {FINISHED}

    for team in teams:
        handoff, recalled = (turn for turn in model.turns if f"work for {team:02}" in turn.text)
        [brief] = handoff.briefs
        assert teams_in(brief) == teams_in(recalled.latest) == teams_in(recalled.text) == {team}
    assert not model.of_kind("summary")


def test_clients_that_name_no_session_and_begin_alike_get_no_brief_of_each_other(hermes, model):
    hermes.sandbox.env["BATON_THRESHOLD"] = "50k"
    server = ApiServer(hermes)
    for _ in range(2):
        server.send(None, "Hello.")
    server.send(None, "Hello.", "Done.", rule(1))

    server.send(None, "Hello.", filler("report", 2_200), rule(2))

    assert len(hermes.sessions()) == 1
    assert teams_in(model.turns[-1].text) == {2}


def test_command_in_a_chat_acts_on_its_senders_session_alone(hermes, model):
    chat = Irc(hermes, "first", "second")
    for team, person in enumerate(["first", "second"], 1):
        model.script(hermes.shell_call("seq 5000"), Say(FINISHED))
        chat.send(person, rule(team), until=FINISHED)

    chat.send("first", "/baton now")
    chat.send("second", "Go on.", until="Done.")
    assert not model.handoffs
    chat.send("first", "Go on.", until="Done.")

    assert model.handoffs == model.turns[-1:]
    assert teams_in(model.turns[-1].briefs[0]) == {1}
    assert teams_in(chat.send("second", "/baton recall folder of team")) <= {2}
    assert teams_in(chat.send("first", "/baton recall folder of team")) == {1}
    chat.send("second", "/baton off")
    chat.send("second", "/compress")
    chat.send("second", "Go on.", until="Done.")
    assert teams_in(model.turns[-1].briefs[0]) == {2}
    assert not model.of_kind("summary")


def test_chat_that_the_owner_resumes_in_a_terminal_stays_off_the_record(hermes, sandbox):
    Irc(hermes, "first").send("first", rule(1), until="Done.")
    [chat] = hermes.sessions()
    terminal = hermes.converse()

    for line in ["Mind the heron.", f"/resume {chat['id']}", "What was asked?"]:
        terminal.send(line)

    assert teams_in(terminal.send("/baton brief")) == {1}
    assert "heron" in sandbox.recorded()
    assert not teams_in(sandbox.recorded())
