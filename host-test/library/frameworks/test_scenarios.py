"""What holds in every framework."""

import json
import re
import threading
import time
from itertools import pairwise

import pytest

from stacks import RULE, STACKS, WINDOW, extends, on, past_a_handoff, play, reading, recall
from wire import Call, Refuse, Say

pytestmark = on(*STACKS)
streamed_or_not = pytest.mark.parametrize("is_streamed", [False, True], ids=["plain", "streamed"])


def overflows(model):
    return [request for request in model.requests if request.overflowed]


@streamed_or_not
def test_a_tool_loop_past_the_window_keeps_the_rule_and_can_recall(client, model, is_streamed):
    play(model, *reading(20), recall("keyword1x"), Say("All is read."))
    outcome = client.say(RULE, is_streamed=is_streamed)

    assert outcome["answer"] == "All is read."
    assert len(model.handoffs) >= 2
    assert not overflows(model)
    for request in model.requests:
        assert RULE in request.text
        assert "archivist of Thornfield" in json.dumps(request.body)
        assert len(request.briefs) <= 1
    *_, before_recall, after_recall = model.requests
    assert "locker1y" not in before_recall.text
    assert "locker1y" in after_recall.text
    for earlier, later in pairwise(model.requests):
        assert later in model.handoffs or extends(later, earlier)
    assert all(f"locker{page}y" in outcome["saved"] for page in range(40))
    assert "baton-brief" not in outcome["saved"] + outcome["streamed"]
    assert ("All is read." in outcome["streamed"]) == is_streamed
    assert client.warnings == []


def test_the_model_hears_of_no_repository_shell_or_command(client, model):
    play(
        model, past_a_handoff(model), recall("keyword1x"), recall("xylophone"), Call("baton_recall")
    )
    client.say(RULE)

    [tool] = [tool for tool in model.requests[0].body["tools"] if "baton_recall" in str(tool)]
    seen = [str(tool), *(request.briefs[0] for request in model.handoffs)]
    seen += [request.latest for request in model.requests[-3:]]
    assert model.handoffs
    assert not re.findall(r"repositor|\bshell|/baton\b(?!-)|\bgit\b|`baton ", "".join(seen), re.I)


def test_a_plain_chat_past_the_window_keeps_the_rule(client, model):
    model.agent = lambda _: Say("The minutes of that year record little. " * 250)
    for prompt in [RULE, *(f"What happened in {year}?" for year in range(1900, 1910))]:
        client.say(prompt)
        assert prompt in model.requests[-1].text

    assert model.requests[-1].briefs
    assert RULE in model.requests[-1].text
    assert not overflows(model)


def test_words_that_were_edited_away_are_in_no_request_or_recall(client, model):
    play(model, past_a_handoff(model))
    client.say("The password is marmalade.", user="ann")
    assert "marmalade" in model.requests[-1].briefs[0]
    model.requests.clear()

    play(model, recall("password"), Say("Yes."), recall("password"))
    client.say("Do you remember?", user="ann", edit=["marmalade", "chutney"])
    assert "chutney" in model.requests[0].briefs[0]
    client.say("And you?", user="ann", session="chat-2")
    assert "chutney" in model.requests[-1].latest
    assert not any("marmalade" in request.text for request in model.requests)


def test_a_reply_that_was_regenerated_is_in_no_request_or_recall(client, model):
    play(model, past_a_handoff(model), Say("Read."), past_a_handoff(model, 100))
    client.say(RULE)
    client.say("Read on.")
    model.requests.clear()

    play(model, recall("keyword101x"), past_a_handoff(model, 200), recall("keyword101x"))
    client.say("Read on.", rewinds=True)
    assert RULE in model.requests[-1].briefs[0]
    assert not any(re.search(r"locker1\d\dy", request.text) for request in model.requests)


@streamed_or_not
def test_an_overflow_is_retried_with_a_smaller_request(client, model, is_streamed):
    client.setup["window"] = 10 * WINDOW
    play(model, past_a_handoff(model), Say("All is read."))
    outcome = client.say(RULE, is_streamed=is_streamed)

    assert outcome["answer"] == "All is read."
    retry = model.requests[model.requests.index(overflows(model)[0]) + 1]
    assert not retry.overflowed
    assert RULE in retry.briefs[0]
    assert "baton-brief" not in outcome["saved"] + outcome["streamed"]


@streamed_or_not
def test_a_second_overflow_reaches_the_application(client, model, is_streamed):
    play(model, *reading(5))
    client.say(RULE)
    model.window = 10
    outcome = client.attempt("Thank you.", is_streamed=is_streamed)

    assert re.search("too long|context", outcome["error"])
    assert len(overflows(model)) == 2


@streamed_or_not
def test_another_error_reaches_the_application_at_once(client, model, is_streamed):
    play(model, *reading(5), Refuse(400, "Your credit has run out."))

    assert "credit" in client.attempt(RULE, is_streamed=is_streamed)["error"]
    assert len(model.requests) == 6


def test_the_providers_count_brings_a_handoff_forward(client, model):
    play(model, *reading(4), Call("fetch", {"page": 50}, tokens=WINDOW - 500))
    client.say(RULE)

    assert model.handoffs == [model.requests[-1]]


def test_long_instructions_bring_a_handoff_forward(client, model):
    play(model, *reading(4))
    client.say(RULE)
    client.setup["instructions"] = "Be brief, and be exact in what you say. " * 1200
    client.say("Thank you.")

    assert model.handoffs == [model.requests[-1]]
    assert not overflows(model)


def test_a_result_larger_than_the_window_is_not_sent_and_can_be_recalled(client, model):
    # deepagents moves a result of over 80,000 characters to a file by itself.
    client.setup["window"] = model.window = 15_000
    play(model, Call("fetch", {"page": 7, "lines": 1600}), recall("keyword7x"))
    client.say(RULE)

    assert not overflows(model)
    assert RULE in model.requests[1].briefs[0]
    assert "locker7y" in model.requests[-1].latest


@pytest.mark.parametrize("users", [(None, None), ("ann", "bob")], ids=["no scope", "two scopes"])
def test_two_users_at_once_cannot_recall_each_other(client, model, users):
    scripts = {
        "marmalade": iter([*reading(12), recall("password"), recall("keyword1x")]),
        "chutney": iter([*reading(12, first_page=100), recall("password"), recall("keyword1x")]),
    }
    in_step = threading.Barrier(2, timeout=120)

    def answer(request):
        in_step.wait()
        word = "marmalade" if "marmalade" in request.text else "chutney"
        return next(scripts[word], Say(word))

    model.agent = answer
    first, second = client.at_once(
        {"prompt": "The password is marmalade.", "session": "chat-1", "user": users[0]},
        {"prompt": "The password is chutney.", "session": "chat-2", "user": users[1]},
    )

    assert (first["answer"], second["answer"]) == ("marmalade", "chutney")
    assert len(model.handoffs) >= 2
    assert first["saved"].count("is marmalade") > 1
    assert second["saved"].count("is chutney") > 1
    assert "chutney" not in first["saved"]
    assert "marmalade" not in second["saved"]
    assert "locker1y" not in second["saved"]


@pytest.mark.parametrize("form", ["function", "name"])
def test_a_scope_joins_two_sessions(client, model, form):
    turn = {"user": "ann"} if form == "function" else {}
    client.setup["scope"] = "team" if form == "name" else None
    play(model, Say("The password is marmalade."), Say("Yes."), recall("password"))
    client.say("Choose a word.", **turn)
    client.say("Thank you.", **turn)
    client.say("What was it?", session="chat-2", **turn)

    assert "marmalade" not in model.requests[-2].text
    assert "marmalade" in model.requests[-1].latest


def test_runs_without_an_id_hand_off_and_share_nothing(client, model, stack):
    play(model, past_a_handoff(model), recall("keyword1x"), Say("Read."), recall("keyword1x"))
    client.say(RULE, session=None)
    *_, before_recall, after_recall = model.requests
    client.say("What was found?", session=None)

    assert RULE in before_recall.briefs[0]
    assert extends(after_recall, before_recall)
    assert "locker1y" in after_recall.latest
    assert "locker1y" not in model.requests[-1].text
    # Pydantic AI makes up an id for each conversation.
    assert stack.framework == "pydantic_ai" or client.stored() == ""


def test_a_failing_store_fails_no_request(client, model):
    client.store.write_text("A file stands where the folder should be.")
    play(model, past_a_handoff(model), recall("keyword1x"))
    client.say(RULE, user="ann")

    *_, before_recall, after_recall = model.requests
    assert RULE in before_recall.briefs[0]
    assert extends(after_recall, before_recall)
    assert "locker1y" in after_recall.latest
    assert not overflows(model)
    assert client.warnings


def test_a_subagent_hands_off_in_a_session_of_its_own(client, model, stack):
    task = "Read the annex, and never skip a footnote."
    delegation = Call("delegate", {"input": task})
    if stack.variant == "deep":
        delegation = Call("task", {"description": task, "subagent_type": "general-purpose"})
    subagents = [past_a_handoff(model, 100), recall("keyword101x"), recall("bursar"), Say("Read.")]
    play(model, past_a_handoff(model), delegation, *subagents, recall("keyword101x"))
    client.say(RULE, user="ann")

    first = next(index for index, request in enumerate(model.requests) if task in request.text)
    before, *inside, after, after_recall = model.requests[first - 1 :]
    assert task in inside[-1].briefs[0]
    assert "locker101y" in inside[-2].latest
    assert not any(RULE in request.text for request in inside)
    assert before.briefs
    assert extends(after, before)
    assert "locker101y" not in after_recall.text + client.stored()
    assert not overflows(model)


def test_with_idle_a_prompt_after_a_pause_goes_out_with_a_brief(client, model):
    model.window = 1_000_000
    client.setup |= {"window": model.window, "idle": "1s"}
    # A step to each page, since deepagents moves a larger result to a file.
    play(model, *(Call("fetch", {"page": page, "lines": 1_400}) for page in range(8)))
    client.say(RULE)
    assert not model.handoffs
    time.sleep(1.1)

    client.say("I am back. What is left?")

    *_, before, after = model.requests
    assert before.tokens > 100_000
    assert after.tokens < 0.4 * before.tokens
    assert RULE in after.briefs[0]
    assert "I am back. What is left?" in after.latest
    assert client.warnings == []
