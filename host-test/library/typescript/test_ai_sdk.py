"""`withBaton` on the AI SDK, with its real providers and a strict scripted model."""

import threading
import time
from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest
from chats import TASK, WINDOW, Server, long_answer, reading, recalling, tool_names, user

from frameworks.provider import FAILS_IN_STREAM
from sandbox import PATIENCE_S
from wire import Batch, Call, Refuse, Say
from work import RULE

each_provider = pytest.mark.parametrize("provider", ["anthropic", "openai"])
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["generate", "stream"])


@pytest.fixture
def start(sandbox, project, model):
    return partial(Server, sandbox, project, model)


def overflows(model):
    return sum(request.overflowed for request in model.requests)


def assert_loop_survives(server, model, **options):
    model.script(*reading(20), recalling("ticket-3-17"), Say("All read."))
    history = []

    assert server.say(history, TASK, **options) == "All read."

    *_, before_recall, after_recall = model.requests
    assert len(model.handoffs) >= 2 and overflows(model) == 0
    assert all(RULE in request.text for request in model.requests)
    assert all("You read build logs." in str(request.body) for request in model.requests)
    assert "Filed as ticket-3-17:" not in before_recall.text
    assert "Filed as ticket-3-17:" in after_recall.text
    assert all(f"Filed as ticket-{number}-17:" in str(history) for number in range(1, 41))
    assert "baton-brief" not in str(history)


@each_provider
@streamed_or_not
def test_tool_loop_past_the_window_keeps_its_rule_and_recalls_a_dropped_result(
    start, model, provider, stream
):
    assert_loop_survives(start(provider=provider, stream=stream), model)

    for earlier, later in pairwise(model.requests):
        is_extension = later.messages[: len(earlier.messages)] == earlier.messages
        assert is_extension == (later not in model.handoffs)


@pytest.mark.parametrize(
    ("variant", "name"),
    [
        ("prompt", "scripted"),
        ("modelByName", "scripted"),
        ("swappedModel", "swapped"),
        ("swappedByName", "swapped"),
    ],
)
def test_any_way_to_give_the_prompt_or_the_model_hands_off(start, model, variant, name):
    assert_loop_survives(start(variant=variant), model)

    assert {request.body["model"] for request in model.requests} == {name}


@pytest.mark.parametrize("options", [{"stream": True}, {"variant": "prepareCall"}], ids=str)
def test_tool_loop_agent_hands_off(start, model, options):
    assert_loop_survives(start(agent=True), model, **options)


def test_agent_may_choose_the_session_for_each_call(start, model):
    server = start(sessionOfCall=True, scope="ada")

    assert "room 8417" in recalled_by_another(server, model, {"session": "a"}, {"session": "b"})


def test_recall_is_active_beside_the_chosen_tools_unless_none_is(start, model):
    server = start()

    for variant in ("activeTools", "activeToolsOfStep", "noActiveTools"):
        server.say([], "Hello.", variant=variant)

    chosen = {"read_log", "baton_recall"}
    assert [tool_names(request) for request in model.requests] == [chosen, chosen, set()]


def test_step_has_one_number_in_brief_and_recall_when_prepare_step_drops_messages(start, model):
    server, history = start(), []
    model.script(*reading(1, "parcel"))
    server.say(history, "Read two logs.")
    model.script(*reading(12), Call("baton_recall", {"step": 1}))

    server.say(history, TASK, variant="withoutFirstTurn")

    assert "Filed as ticket-1-17:" in model.requests[-1].latest


@streamed_or_not
def test_plain_chat_hands_off_and_answers_after_a_recall(start, model, stream):
    server, history = start(variant="noTools", stream=stream), []
    model.agent = long_answer
    for text in (RULE, *(f"Tell me about topic {number}." for number in range(15))):
        server.say(history, text)
    model.script(recalling("vendor folder"), Say("I will leave it."))

    assert server.say(history, "What was my rule?") == "I will leave it."

    assert model.handoffs and overflows(model) == 0
    assert all(RULE in request.text for request in model.requests)


def test_call_without_stop_when_still_ends_at_the_applications_tool(start, model):
    model.script(Batch([recalling("logs"), Call("deploy")]))

    start(variant="oneStep").say([], "Deploy.")

    assert len(model.requests) == 1


@each_provider
@streamed_or_not
def test_model_that_keeps_recalling_is_made_to_answer(start, model, provider, stream):
    def recall_if_allowed(request):
        is_barred = request.body.get("tool_choice") in ("none", {"type": "none"})
        return Say("I cannot find it.") if is_barred else recalling("logs")

    server = start(variant="noTools", provider=provider, stream=stream)
    model.agent = recall_if_allowed

    assert server.say([], "Think back.") == "I cannot find it."

    assert len(model.requests) == 9


def test_endless_recalls_end_though_the_application_requires_a_tool(start, model):
    server = start(variant="toolRequired")
    model.agent = lambda _: recalling("logs")

    server.say([], "Deploy.")

    assert [request.body["tool_choice"]["type"] for request in model.requests] == ["any"] * 9


def cache_mark(ttl):
    return {"providerOptions": {"anthropic": {"cacheControl": {"type": "ephemeral", "ttl": ttl}}}}


def marked_blocks(request):
    blocks = (block for message in request.messages for block in message["content"])
    return [block for block in blocks if "cache_control" in block]


@pytest.mark.parametrize(
    "task",
    [user(TASK) | cache_mark("5m"), user([{"type": "text", "text": TASK} | cache_mark("5m")])],
    ids=["on a message", "on a part"],
)
def test_brief_takes_the_latest_cache_mark_of_what_it_replaces(start, model, task):
    model.script(*reading(12))

    start().say([user("Hello.") | cache_mark("1h"), task])

    assert model.handoffs
    for request in (request for request in model.requests if request.briefs):
        [block] = marked_blocks(request)
        assert "<baton-brief" in block["text"] and block["cache_control"]["ttl"] == "5m"


def test_brief_takes_no_cache_mark_from_four_later_messages(start, model):
    server, history = start(), [user(TASK) | cache_mark("5m")]
    model.script(*reading(12))
    server.say(history)
    questions = [f"Question {number}?" for number in range(4)]

    server.say([*history, *(user(question) | cache_mark("5m") for question in questions)])

    assert model.requests[-1].briefs
    assert [block["text"] for block in marked_blocks(model.requests[-1])] == questions


def test_new_process_sends_the_same_prefix(start, model):
    history = []
    model.script(*reading(12))
    start().say(history, TASK)

    start().say(history, "Go on.")

    *_, before, after = model.requests
    assert before.briefs and after.extends(before)


@each_provider
def test_history_that_has_been_through_a_browser_keeps_its_brief(start, model, provider):
    server, history = start(provider=provider, browser=True), []
    model.script(recalling("logs"), *reading(12))

    for text in (TASK, "Go on."):
        history.append({"id": text, "role": "user", "parts": [{"type": "text", "text": text}]})
        server.say(history)

    *_, before, after = model.requests
    assert before.briefs and after.messages[: len(before.messages)] == before.messages


@each_provider
def test_edited_message_leaves_brief_and_recall(start, model, provider):
    server, history = start(provider=provider), []
    model.script(*reading(12))
    server.say(history, "The password is walrus. Read the logs.")
    assert "walrus" in model.requests[-1].briefs[0]
    history[0] = user("The password is penguin. Read the logs.")
    earlier = len(model.requests)
    model.script(recalling("password"))

    server.say(history, "What is the password?")

    assert all("penguin" in request.briefs[0] for request in model.requests[earlier:])
    assert not any("walrus" in request.text for request in model.requests[earlier:])


@each_provider
def test_regenerated_answer_is_forgotten(start, model, provider):
    server, history = start(provider=provider), []
    model.script(*reading(12))
    server.say(history, TASK)
    history.append(user("Read some more."))
    model.script(*reading(12, "walrus"), Say("The walrus did it."))
    server.say([*history])
    earlier = len(model.requests)
    model.script(recalling("who did it filed"))

    server.say(history)

    assert all(RULE in request.text for request in model.requests[earlier:])
    assert not any("walrus" in request.text for request in model.requests[earlier:])
    assert overflows(model) == 0


@each_provider
@streamed_or_not
def test_overflow_is_retried_with_a_brief(start, model, provider, stream):
    server = start(provider=provider, stream=stream, window=10 * WINDOW)
    model.script(*reading(10), Say("All read."))

    assert server.say([], TASK) == "All read."

    assert overflows(model) == 1
    assert RULE in model.requests[-1].briefs[0]


def test_overflow_that_is_reported_inside_the_stream_is_retried(start, model):
    model.script(*reading(5), Say(FAILS_IN_STREAM), Say("All read."))

    assert start(provider="openai", stream=True).say([], TASK) == "All read."

    assert RULE in model.requests[-1].briefs[0]


@streamed_or_not
def test_second_overflow_and_other_errors_reach_the_application(start, model, stream):
    server, too_long = start(stream=stream), Refuse(400, "prompt is too long")
    model.script(*reading(5), too_long, too_long)
    assert server.turn([], TASK)["error"] == too_long.message
    assert len(model.requests) == 7

    model.script(*reading(5), Refuse(401, "invalid x-api-key"))
    assert server.turn([], TASK, session="another")["error"] == "invalid x-api-key"
    assert len(model.requests) == 7 + 6


@streamed_or_not
def test_providers_count_brings_the_handoff_forward(start, model, stream):
    *steps, last = reading(4)
    model.script(*steps, replace(last, tokens=WINDOW - 500))

    start(stream=stream).say([], TASK)

    assert model.handoffs == model.requests[-1:]


def test_long_system_prompt_counts_towards_the_window(start, model):
    model.script(*reading(10))

    start(instructions="Read each log with great care. " * 700).say([], TASK)

    assert model.handoffs and overflows(model) == 0


@each_provider
def test_result_larger_than_the_window_is_left_to_recall(start, model, provider):
    huge = Call("read_log", {"name": "walrus-7", "lines": 3_000})
    model.script(huge, recalling("walrus-7-1500"), Say("Found."))

    assert start(provider=provider).say([], TASK) == "Found."

    assert overflows(model) == 0
    assert "walrus-7-1500" not in model.requests[-2].text
    assert RULE in model.requests[-1].text and "Filed as walrus-7-1500:" in model.requests[-1].text


def recalled_by_another(server, model, first, second):
    """What a new conversation finds of one that has handed off."""
    model.script(*reading(12, "walrus"), Say("The animal is in room 8417."))
    history = []
    server.say(history, TASK, **first)
    # An answer reaches the scope with the next request.
    server.say(history, "Thanks.", **first)
    model.script(recalling("animal room filed"))
    server.say([], "Where is it?", **second)
    return model.requests[-1].text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"session": "ada"}, {"session": "bob"}),
        ({"session": "a", "scope": "ada"}, {"session": "b", "scope": "bob"}),
        ({"session": None}, {"session": None}),
    ],
    ids=["ids", "scopes", "no ids"],
)
def test_two_users_cannot_recall_each_other(start, model, first, second):
    found = recalled_by_another(start(), model, first, second)

    assert not any(secret in found for secret in ("walrus", "8417", RULE))


@streamed_or_not
def test_session_recalls_an_answer_of_another_in_its_scope(start, model, stream):
    server = start(scope="ada", stream=stream)

    assert "room 8417" in recalled_by_another(server, model, {"session": "a"}, {"session": "b"})


def test_session_with_no_id_works_and_stores_nothing(start, model, sandbox):
    assert_loop_survives(start(session=None), model)

    assert not list(sandbox.home.iterdir())


def test_calls_that_share_an_agent_recall_only_their_own_history(start, model):
    both_have_asked = threading.Barrier(2, timeout=PATIENCE_S)

    def answer(request):
        both_have_asked.wait()
        return recalling("password") if len(request.messages) == 1 else Say(request.latest)

    server = start(agent=True, session=None)
    model.agent = answer

    server.begin(*({"messages": [user(f"The password is {word}.")]} for word in ("elk", "yak")))

    first, second = (outcome["text"] for outcome in server.read())
    assert "is elk" in first and "is yak" not in first
    assert "is yak" in second and "is elk" not in second


def test_with_idle_a_prompt_after_a_pause_goes_out_with_a_brief(start, model):
    server, history = start(window=1_000_000, idle="1s"), []
    model.window = 1_000_000
    model.script(Call("read_log", {"name": "ticket", "lines": 10_000}), Say("All read."))
    server.say(history, TASK)
    assert not model.handoffs
    time.sleep(1.1)

    server.say(history, "I am back. What is left?")

    *_, before, after = model.requests
    assert before.tokens > 100_000
    assert after.tokens < 0.4 * before.tokens
    assert RULE in after.briefs[0]
    assert "I am back. What is left?" in after.latest
