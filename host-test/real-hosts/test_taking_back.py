"""What the user takes back stays taken back, and what they gave arrives."""

import json
import re
from dataclasses import replace

import pytest

from claude_code import ClaudeCode
from codex import BATON, Codex
from gestures import PIXEL, PIXEL_DATA, USERS
from hermes import Hermes
from opencode import Kilo, OpenCode
from opencode_2 import OpenCode2
from pi import Pi
from sandbox import wait_for
from wire import Call, Refuse, Say
from work import filler

RULE = "Ship only on Fridays."
REGRET = "Empty the invoices table."
PIN = "Never touch the okapi database."


@pytest.fixture(params=USERS, ids=lambda kind: kind.name)
def bare_host(request, set_up):
    return set_up(request.param)


@pytest.fixture
def user(host):
    return USERS[type(host)](host)


def brief_for_a_taker(sandbox):
    """What `take` would give of the latest session, once that no longer counts as running."""

    def brief():
        listed = json.loads(sandbox.run([BATON, "sessions", "--json"]).stdout)["sessions"]
        if not listed or listed[0]["is_running"]:
            return None
        return sandbox.run([BATON, "take", "--peek", "--from", listed[0]["session"]]).stdout

    return wait_for(brief, "the session to be on record", 30)


def request_after_a_handoff(user, model):
    earlier = len(model.handoffs)
    user.hand_off()
    user.send("What is left?")
    assert len(model.handoffs) > earlier
    return model.turns[-1]


def starts_a_turn_when_taken(set_up, host, model):
    """Takes the latest session in a new one of pi's."""
    if not isinstance(host, Pi):
        host = set_up(Pi)
        host.add_baton()
    model.script()
    taker, earlier = host.converse(), len(model.turns)
    assert "continues from" in taker.send("/baton take --last")
    taker.send("Where are we?")
    return "Where are we?" not in model.turns[earlier].latest


def test_stopped_turn_is_not_started_again(set_up, user, sandbox, model):
    model.is_strict = False  # The hosts send the next prompt straight after the call's result.
    model.script(Say("Noted."), user.host.shell_call("touch begun; tail -f begun"))
    user.send(RULE)
    user.begin(REGRET)
    wait_for((sandbox.project / "begun").exists, "the call to begin")

    user.stop()

    wait_for(lambda: "They stopped you" in brief_for_a_taker(sandbox), "the stop to be noted", 30)
    assert "Interrupted request: the user's words of turn 2" in brief_for_a_taker(sandbox)
    assert not starts_a_turn_when_taken(set_up, user.host, model)
    after = request_after_a_handoff(user, model)
    assert f"[2] {REGRET}" in after.briefs[-1]
    assert "Open request: the user's words of turn 2" not in after.text


def test_turn_that_the_provider_ended_goes_on_when_it_is_taken(set_up, user, sandbox, model):
    model.agent = lambda _: Refuse(400, "You have reached your usage limit.")

    user.send(RULE)

    wait_for(lambda: "**Carry on**" in brief_for_a_taker(sandbox), "the refusal to be noted", 30)
    assert starts_a_turn_when_taken(set_up, user.host, model)


@pytest.mark.parametrize("bare_host", [Pi], indirect=True)
def test_turn_that_is_stopped_between_retries_is_not_started_again(set_up, host, sandbox, model):
    model.agent = lambda _: Refuse(503, "Overloaded", "overloaded_error")
    terminal = host.terminal()
    terminal.enter(REGRET)
    terminal.wait_for("Retrying")

    terminal.press("Escape")

    wait_for(lambda: "They stopped you" in brief_for_a_taker(sandbox), "the stop to be noted", 30)
    assert not starts_a_turn_when_taken(set_up, host, model)


def test_no_request_holds_a_forgotten_sentence_without_its_withdrawal(user, model):
    withdrawal = f"no longer hold:\n- {REGRET}"
    user.send(f"{RULE} {REGRET}")
    user.send("/baton forget invoices table")
    user.send("Add a header.")
    user.rewind("Add a header.")

    user.send("Add a footer.")

    assert withdrawal in model.turns[-1].text
    after = request_after_a_handoff(user, model)
    assert (REGRET in after.text) == (withdrawal in after.text)


@pytest.mark.parametrize(
    "bare_host",
    [ClaudeCode, Hermes, Kilo, OpenCode, OpenCode2, Pi],
    indirect=True,
    ids=lambda kind: kind.name,
)
def test_goal_of_a_handoff_can_be_forgotten(user, model):
    user.send(RULE)
    user.send("Add a header.")
    user.send(f"/baton now {REGRET}")
    wait_for(lambda: model.handoffs, "the work on the goal")
    assert REGRET in model.handoffs[0].briefs[-1]
    user.send("Add a footer.")

    user.send("/baton forget invoices table")
    user.send("Add a sidebar.")

    assert REGRET not in request_after_a_handoff(user, model).text


def test_rewound_prompt_reaches_no_taker_and_no_successor(user, sandbox, model):
    user.send(RULE)
    user.send(REGRET)
    wait_for(lambda: REGRET in brief_for_a_taker(sandbox), "the prompt to be on record", 30)

    user.rewind(REGRET)

    wait_for(lambda: REGRET not in brief_for_a_taker(sandbox), "the rewind to be on record", 30)
    assert RULE in brief_for_a_taker(sandbox)
    after = request_after_a_handoff(user, model)
    assert RULE in after.briefs[-1]
    assert REGRET not in after.text
    model.script(Call(user.host.recall_tool, {"query": "invoices table Fridays"}), Say("Found."))
    user.send("What did I ask for?")
    wait_for(lambda: "shown." in model.turns[-1].latest, "recall's answer")
    assert RULE in model.turns[-1].latest
    assert REGRET not in model.turns[-1].latest


def test_prompt_among_the_recent_steps_can_be_rewound_after_a_handoff(user, sandbox, model):
    model.script(Say("Noted."), Say("The header is in."), Say("It is empty."))
    for prompt in (RULE, "Add a header.", REGRET):
        user.send(prompt)
    user.hand_off()

    user.rewind(REGRET)

    wait_for(lambda: REGRET not in brief_for_a_taker(sandbox), "the rewind to be on record", 30)
    user.send("Add a footer.")
    request = model.turns[-1]
    assert (REGRET in request.text) == (
        "its last 1 turn, which the user has rewound" in request.latest
    )
    brief = request_after_a_handoff(user, model).briefs[-1]
    assert all(prompt in brief for prompt in (RULE, "Add a header.", "Add a footer."))
    assert REGRET not in brief


def test_prompt_that_meets_a_full_context_can_be_rewound(user, sandbox, model):
    sandbox.run([BATON, "keep", "off"])
    model.script(Say("Noted."), Say("The header is in.", tokens=185_000), Say("It is empty."))
    for prompt in (RULE, "Add a header.", REGRET):
        user.send(prompt)
    assert model.handoffs
    wait_for(lambda: REGRET in brief_for_a_taker(sandbox), "the prompt to be on record", 30)

    user.rewind(REGRET)

    wait_for(lambda: REGRET not in brief_for_a_taker(sandbox), "the rewind to be on record", 30)
    user.send("Add a footer.")
    brief = request_after_a_handoff(user, model).briefs[-1]
    assert all(prompt in brief for prompt in (RULE, "Add a header.", "Add a footer."))
    assert REGRET not in brief


@pytest.mark.parametrize("bare_host", [Hermes], indirect=True)
@pytest.mark.parametrize("keep", ["2000", "off"])
def test_undo_that_takes_the_brief_takes_only_its_turn(user, sandbox, model, keep):
    step = user.host.shell_call(f"echo {filler('rows')[:2000]!r}")
    sandbox.run([BATON, "keep", keep])
    model.script(Say("Noted."), *[step] * 4, replace(step, tokens=185_000), Say("It is empty."))
    user.send(RULE)
    user.send(REGRET)
    wait_for(lambda: REGRET in brief_for_a_taker(sandbox), "the prompt to be on record", 30)
    assert model.handoffs

    user.undo()

    user.send("Add a footer.")
    assert RULE in model.turns[-1].briefs[-1]
    assert REGRET not in model.turns[-1].text
    reread = sandbox.run([user.host.program, "baton", "brief"]).stdout
    for brief in (reread, request_after_a_handoff(user, model).briefs[-1]):
        assert all(prompt in brief for prompt in (RULE, "Add a footer."))
        assert REGRET not in brief


@pytest.mark.parametrize("bare_host", [Hermes], indirect=True)
def test_each_undo_that_empties_the_context_is_followed_by_a_brief(user, sandbox, model):
    sandbox.run([BATON, "keep", "off"])
    for prompt in (RULE, REGRET, "Add a header."):
        user.send(prompt)
    user.rewind("Add a header.")
    user.hand_off()
    user.undo()

    for prompt in ("Add a footer.", "Add a sidebar."):
        user.send(prompt)
        assert RULE in model.turns[-1].briefs[-1]
        assert REGRET not in model.turns[-1].text
        user.undo()

    assert "Add a footer." not in model.turns[-1].text


@pytest.mark.parametrize("bare_host", [Hermes], indirect=True)
def test_pin_is_given_again_when_undo_takes_only_its_message(user, model):
    user.send(RULE)
    user.send(f"/baton pin {PIN}")
    user.undo()

    user.send("Add a header.")
    user.send("Add a footer.")

    assert RULE in model.turns[-1].text
    assert model.turns[-1].text.count(PIN) == 1


@pytest.mark.xfail(strict=True, reason="Hermes keeps the first try in its database as live")
@pytest.mark.parametrize("bare_host", [Hermes], indirect=True)
def test_prompt_that_is_retried_and_then_undone_reaches_no_successor(user, model):
    user.send(RULE)
    user.send(REGRET)
    user.send("/retry")
    user.undo()

    assert REGRET not in request_after_a_handoff(user, model).text


@pytest.mark.parametrize("bare_host", [OpenCode, OpenCode2], indirect=True)
def test_forgotten_sentence_is_withdrawn_again_when_an_undo_takes_the_handoff(user, model):
    user.send(f"{RULE} {REGRET}")
    user.send("Add a header.")
    user.send("/baton forget invoices table")
    assert REGRET not in request_after_a_handoff(user, model).text

    user.rewind("Add a header.")
    user.send("Add a footer.")

    assert not model.turns[-1].briefs
    assert re.search(f"withdrawn[^\n]*\n- {REGRET}", model.turns[-1].text)


@pytest.mark.parametrize("bare_host", [OpenCode, OpenCode2], indirect=True)
def test_only_the_present_pins_hold_when_an_undo_takes_the_handoff(user, model):
    for text in (f"/baton pin {PIN}", f"/baton pin {RULE}", "Add a title.", "Add a header."):
        user.send(text)
    user.send("/baton unpin 1")
    assert PIN not in request_after_a_handoff(user, model).text

    user.rewind("Add a header.")
    user.send("Add a footer.")

    old_context, _, told = model.turns[-1].text.partition(
        "Any rule that Baton gave as pinned above"
    )
    assert PIN in old_context
    assert RULE in told
    assert PIN not in told


@pytest.mark.parametrize("bare_host", [OpenCode, OpenCode2], indirect=True)
def test_turn_has_one_number_in_brief_and_recall_after_a_gap_and_an_undo(user, sandbox, model):
    for text in (RULE, "/baton off", "Feed the okapi.", "/baton on", REGRET):
        user.send(text)
    wait_for(lambda: REGRET in brief_for_a_taker(sandbox), "the prompt to be on record", 30)
    user.rewind(REGRET)
    user.send("Add a header.")
    user.send("Add a footer.")

    [brief] = request_after_a_handoff(user, model).briefs

    assert re.search(r"\[4\b[^\]]*\] Add a header", brief)
    model.script(Call(user.host.recall_tool, {"turn": 4}))
    user.send("Look it up.")
    assert "Add a header." in model.turns[-1].latest


@pytest.mark.parametrize("bare_host", [OpenCode, OpenCode2], indirect=True)
def test_redo_brings_an_undone_prompt_back(user, sandbox):
    user.send(RULE)
    user.send(REGRET)
    user.rewind(REGRET)
    wait_for(lambda: REGRET not in brief_for_a_taker(sandbox), "the undo to be on record", 30)

    user.server.redo()

    wait_for(lambda: REGRET in brief_for_a_taker(sandbox), "the redo to be on record", 30)
    assert "rewound" not in brief_for_a_taker(sandbox)


@pytest.mark.parametrize("bare_host", [OpenCode], indirect=True)
def test_words_typed_in_the_middle_of_a_turn_can_be_undone_alone(user, sandbox, model):
    model.script(user.host.shell_call("touch begun; until [ -e go ]; do sleep 0.1; done"))
    user.begin(RULE)
    wait_for((sandbox.project / "begun").exists, "the call to begin")
    user.begin(REGRET)
    wait_for(lambda: REGRET in str(user.server.messages()), "the words to be stored")
    (sandbox.project / "go").touch()
    wait_for(lambda: f"mid-turn] {REGRET}" in brief_for_a_taker(sandbox), "the turn's end", 30)

    user.rewind(REGRET)

    wait_for(lambda: REGRET not in brief_for_a_taker(sandbox), "the undo to be on record", 30)
    assert RULE in brief_for_a_taker(sandbox)


def test_fork_keeps_the_pins_and_what_was_forgotten(user, sandbox, model):
    user.send(f"{RULE} {REGRET}")
    user.send(f"/baton pin {PIN}")
    user.send("/baton forget invoices table")
    user.send("Add a header.")

    user.fork()
    user.send("Add a footer.")

    for brief in (request_after_a_handoff(user, model).briefs[-1], brief_for_a_taker(sandbox)):
        assert f"## Pinned by the user\n- {PIN}" in brief
        assert RULE in brief
        assert REGRET not in brief


@pytest.mark.parametrize("prompts_since", [0, 1])
def test_model_is_told_of_an_unpin_and_no_successor_hears_of_the_pin(user, model, prompts_since):
    user.send(RULE)
    user.send("Add a header.")
    user.send(f"/baton pin {PIN}")
    user.send("Add a footer.")
    assert PIN in model.turns[-1].latest

    user.send("/baton unpin 1")

    for _ in range(prompts_since):
        user.send("Add a sidebar.")
        assert f"no longer hold:\n- {PIN}" in model.turns[-1].latest
    assert PIN not in request_after_a_handoff(user, model).text


def test_pin_from_the_agents_shell_waits_for_the_user(user, sandbox, model):
    model.script(user.host.shell_call(f"{BATON} pin --project {PIN}"), Say("Asked."))
    user.send(RULE)
    wait_for(lambda: len(model.turns) > 1, "the call's result")
    assert "not in force" in model.turns[-1].latest
    user.send("Add a header.")
    assert PIN not in model.turns[-1].latest

    user.send("/baton pin --project 1")
    user.send("Add a footer.")

    assert f"They hold from now on:\n- {PIN}" in model.turns[-1].latest


def test_image_of_the_open_request_outlasts_two_handoffs(user, sandbox, model):
    image = sandbox.home / "mockup.png"
    image.write_bytes(PIXEL)
    step = user.host.shell_call(f"echo {filler('page')[:2000]!r}")
    full = replace(step, tokens=185_000)
    sandbox.run([BATON, "keep", "off"])
    model.is_strict = False
    model.script(step, step, full, step, step, full, Say("It looks like that now."))

    user.send_with_image("Make the page look like this.", image)

    wait_for(lambda: len(model.handoffs) > 1, "both handoffs")
    for handoff in model.handoffs:
        assert "Make the page look like this.\n> (attached an image" in handoff.briefs[-1]
        if isinstance(user.host, Codex):
            assert str(image) in handoff.briefs[-1]
            assert "1 image that the user attached" in handoff.briefs[-1]
        else:
            assert handoff.text.count(PIXEL_DATA) == 1
            assert "image that the user attached" not in handoff.briefs[-1]
