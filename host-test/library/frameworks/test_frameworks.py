"""What only some frameworks have, and what is too slow to run on every stack."""

import threading
import uuid
from itertools import pairwise

import pytest

from provider import FAILS_IN_STREAM
from stacks import (
    RULE,
    WINDOW,
    Client,
    Stack,
    extends,
    on,
    past_a_handoff,
    play,
    reading,
    recall,
    start,
)
from wire import Batch, Call, Say

FRAMEWORKS = ("langchain", "openai_agents", "pydantic_ai")


@on(
    Stack("langchain", "chat"),
    Stack("langchain", "anthropic", "standard blocks"),
    Stack("openai_agents", "responses", "sync"),
    Stack("openai_agents", "responses", "group"),
    Stack("pydantic_ai", "chat"),
)
def test_another_way_to_run_hands_off_and_stores_its_cut(client, model):
    play(model, past_a_handoff(model), recall("keyword1x"))
    client.say(RULE)

    assert RULE in model.requests[-1].briefs[0]
    assert "locker1y" in model.requests[-1].latest
    assert "baton-brief" in client.stored()


@on(Stack("langchain", "chat", "profile"), Stack("pydantic_ai", "chat", "profile"))
def test_the_window_comes_from_the_models_profile(client, model):
    client.setup["window"] = None
    play(model, past_a_handoff(model))
    client.say(RULE)

    assert model.handoffs
    assert not any(request.overflowed for request in model.requests)


@on(Stack("langchain", "chat"), Stack("pydantic_ai", "chat"), Stack("openai_agents", "chat"))
@pytest.mark.parametrize(("option", "value"), [("window", None), ("window", 200), ("scope", 7)])
def test_a_missing_or_bad_option_is_named_before_any_request(client, model, option, value):
    client.setup[option] = value

    assert option in client.attempt(RULE)["error"]
    assert model.requests == []


@on(Stack("langchain", "chat", "notice"), Stack("pydantic_ai", "chat", "notice"))
def test_what_the_framework_says_as_the_user_is_not_quoted_as_the_users(client, model, stack):
    draft = [Say("A draft.")] if stack.framework == "pydantic_ai" else []
    play(model, *draft, past_a_handoff(model))
    client.say(RULE)

    assert "obey the harness" in model.requests[1].text
    [brief] = model.requests[-1].briefs
    assert RULE in brief
    assert "obey the harness" not in brief
    assert "[2" not in brief


@on(Stack("langchain", "chat", "standing"), Stack("pydantic_ai", "chat", "standing"))
def test_instructions_from_the_middle_of_the_history_outlive_a_handoff(client, model):
    play(model, Say("Yes."), past_a_handoff(model))
    client.say(RULE)
    client.say("Read on.")

    [brief] = model.requests[-1].briefs
    assert "Write dates in full." in model.requests[-1].text.replace(brief, "")


@on(Stack("langchain", "anthropic", "image"), Stack("pydantic_ai", "anthropic", "image"))
def test_an_images_bytes_do_not_count_as_text(client, model):
    model.window *= 10
    play(model, Call("fetch", {"page": 1}, tokens=2000))
    client.say("Describe this.")

    assert model.requests[-1].tokens > WINDOW
    assert model.handoffs == []


@pytest.mark.parametrize(
    ("stack", "thread"),
    [(Stack("langchain", "chat"), 0), (Stack("langchain", "chat", "uuid"), str(uuid.UUID(int=7)))],
    ids=["int", "uuid"],
)
def test_a_thread_id_need_not_be_a_string(client, model, thread):
    play(model, Say("Yes."), recall("password"))
    client.say("The password is marmalade.", session=thread, user=1)
    client.say("What was it?", session=str(uuid.UUID(int=8)), user=1)

    assert "marmalade" in model.requests[-1].latest


@on(*(Stack(name, "chat", variant) for name in FRAMEWORKS for variant in (None, "uuid")))
def test_a_scopes_function_may_give_a_number_or_a_uuid(client, model):
    first, second, third = (str(uuid.UUID(int=number)) for number in range(3))
    play(model, Say("Yes."), recall("password"), Say("Yes."), recall("password"))
    client.say("The password is marmalade.", session=first, user=0)
    client.say("What was it?", session=second, user=1)
    assert "marmalade" not in model.requests[-1].latest

    client.say("What was it?", session=third, user=0)
    assert "marmalade" in model.requests[-1].latest


@on(Stack("langchain", "chat"))
@pytest.mark.parametrize("user", [True, 1.5, {"id": 1}], ids=str)
def test_a_scopes_function_that_gives_no_name_is_an_error(client, model, user):
    assert "scope" in client.attempt(RULE, user=user)["error"]
    assert model.requests == []


@on(Stack("langchain", "chat", "redacted"), Stack("openai_agents", "chat", "guarded"))
def test_a_reply_that_was_redacted_or_blocked_never_reaches_the_scope(client, model):
    play(model, Say("Write to bursar@thornfield.example."))
    client.attempt("Who keeps the accounts?", user="ann")
    assert "accounts" in client.stored()
    assert "bursar@" not in client.stored()

    client.say("Thank you.", user="ann")
    assert "Thank you." in client.stored()
    assert "bursar@" not in client.stored()


@on(
    Stack("langchain", "chat", "masked"),
    Stack("langchain", "anthropic", "masked"),
    Stack("pydantic_ai", "chat", "masked"),
)
def test_recall_finds_nothing_that_outer_middleware_hides(client, model):
    play(model, past_a_handoff(model), Batch([recall("password"), recall("the password")]))
    outcome = client.say("The password is marmalade.")

    assert "marmalade" in outcome["saved"]
    assert "[hidden]" in model.requests[-1].latest
    assert not any("marmalade" in request.text for request in model.requests)


@on(Stack("langchain", "chat", "approval"))
def test_a_recall_that_waited_for_an_approval_finds_nothing_hidden(client, model):
    play(model, Batch([Call("publish"), recall("password")]))
    client.say("The password is marmalade.", rejection="Not yet.")

    assert model.requests[-1].text.count("[hidden]") > 1
    assert "marmalade" not in model.requests[-1].text


@on(Stack("langchain", "chat", "approval"), Stack("pydantic_ai", "chat", "approval"))
@pytest.mark.parametrize("reason", ["Never publish on a Sunday.", ""], ids=["reason", "no reason"])
def test_only_the_users_own_reason_for_a_rejection_is_among_their_words(client, model, reason):
    play(model, Call("publish"), past_a_handoff(model))
    client.say(RULE, rejection=reason)

    [brief] = model.requests[-1].briefs
    [users_words] = [section for section in brief.split("\n## ") if RULE in section]
    assert reason in users_words
    assert "User rejected the tool call" not in brief
    assert "The tool call was denied" not in brief


@on(Stack("langchain", "chat", "title"))
def test_a_run_that_a_node_starts_with_no_thread_leaves_the_chat_in_its_scope(client, model):
    client.say("The password is marmalade.", user="ann")

    assert "Write a title." in model.requests[-1].text
    assert "marmalade" in client.stored()
    assert "Write a title." not in client.stored()


@on(
    Stack("langchain", "anthropic"),
    Stack("langchain", "responses", "node"),
    Stack("openai_agents", "responses"),
    Stack("pydantic_ai", "anthropic"),
)
def test_a_new_process_sends_the_same_prefix(client, model, stack, sandbox, tmp_path):
    play(model, past_a_handoff(model))
    client.say(RULE)
    before = model.requests[-1]
    restarted = Client(start(sandbox, stack.framework), stack, model, tmp_path)
    restarted.say("Thank you.")
    restarted.process.close()

    assert before.briefs
    assert extends(model.requests[-1], before)


@on(Stack("langchain", "chat", "fan-out"))
def test_parallel_branches_of_one_thread_each_keep_their_cut(client, model):
    scripts = {"east wing": iter(reading(12)), "west wing": iter(reading(12, first_page=100))}
    in_step = threading.Barrier(2, timeout=120)

    def answer(request):
        in_step.wait()
        [wing] = [wing for wing in scripts if wing in request.text]
        return next(scripts[wing], Say("Read."))

    model.agent = answer
    client.say("Read the east wing.\nRead the west wing.")

    for wing in scripts:
        requests = [request for request in model.requests if wing in request.text]
        changes = [later for earlier, later in pairwise(requests) if not extends(later, earlier)]
        assert 1 <= len(changes) <= 2


AGENTS = [Stack("openai_agents", "responses"), Stack("openai_agents", "chat")]


@on(*AGENTS)
def test_an_agent_that_takes_over_keeps_the_brief_and_can_recall(client, model):
    play(model, past_a_handoff(model), Call("transfer_to_specialist"), recall("keyword1x"))
    client.say(RULE)

    before, taken_over, after_recall = model.requests[-3:]
    assert "delegate" not in str(taken_over.body["tools"])
    assert taken_over.briefs == before.briefs != []
    assert "locker1y" in after_recall.latest


@on(Stack("openai_agents", "responses", "group"))
def test_a_run_that_a_tool_starts_with_its_parents_config_has_its_own_session(client, model):
    nested = [past_a_handoff(model, 100), recall("bursar"), Say("Read.")]
    play(model, Call("consult", {"input": "Read the annex."}), *nested)
    client.say(RULE, user="ann")

    assert model.requests[-2].briefs
    assert RULE not in model.requests[-2].text
    assert "locker101y" not in client.stored()


@on(*AGENTS)
def test_a_run_that_is_resumed_after_an_approval_keeps_its_cut(client, model):
    waiting = Batch([Call("publish"), recall("keyword3x")])
    play(model, past_a_handoff(model), waiting, recall("keyword1x"))
    client.say(RULE, user="ann")

    before, resumed, after_recall = model.requests[-3:]
    assert "Published." in resumed.latest
    assert "locker3y" in resumed.latest
    assert resumed.briefs == before.briefs != []
    assert "locker1y" in after_recall.latest


@on(Stack("openai_agents", "responses", "restored"))
def test_a_run_that_is_restored_onto_another_agent_object_still_hands_off(client, model):
    play(model, Call("publish"), past_a_handoff(model), recall("keyword1x"))
    client.say(RULE)

    assert RULE in model.requests[-1].briefs[0]
    assert "locker1y" in model.requests[-1].latest


@on(*AGENTS)
def test_the_sdks_own_runner_still_runs_the_agent_without_baton(client, model):
    play(model, past_a_handoff(model))
    client.say(RULE)
    model.window *= 10
    client.say("Without Baton.")

    assert model.requests[-1].briefs == []
    assert "baton_recall" not in str(model.requests[-1].body["tools"])


@on(Stack("openai_agents", "responses", "server"), Stack("pydantic_ai", "responses", "server"))
def test_a_conversation_on_the_server_is_left_alone_with_a_warning(client, model):
    play(model, Call("fetch", {"page": 7, "lines": 1600}))
    client.say(RULE)

    assert "locker7y" in model.requests[-1].text
    assert model.requests[-1].briefs == []
    assert "server" in client.warnings[0]


@on(*(Stack(name, "responses") for name in FRAMEWORKS))
def test_an_overflow_that_is_reported_inside_the_stream_is_retried(client, model):
    play(model, *reading(5), Say(FAILS_IN_STREAM), Say("All is read."))

    assert client.say(RULE, is_streamed=True)["answer"] == "All is read."
    assert model.handoffs == [model.requests[-1]]


@on(Stack("openai_agents", "responses"))
def test_a_second_overflow_inside_the_stream_reaches_the_application(client, model):
    play(model, *reading(5), Say(FAILS_IN_STREAM), Say(FAILS_IN_STREAM))

    assert "context window" in client.attempt(RULE, is_streamed=True)["error"]
    assert len(model.requests) == 7
