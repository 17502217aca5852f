"""The scripted model refuses what real providers refuse, and takes the same request once mended."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from wire import Call

ANTHROPIC, OPENAI, RESPONSES = "/v1/messages", "/v1/chat/completions", "/v1/responses"
TOOLS = [{"name": "shell"}]
PROMPT = {"role": "user", "content": "List the files."}
BRIEF = {"role": "user", "content": "The user wants a list of the files."}


@pytest.fixture
def post(sandbox, model):
    """Sends a request. Returns the agent's message, or the text of the error."""

    def post(path, *messages, **fields):
        field = "input" if path == RESPONSES else "messages"
        body = {"model": "any", "tools": TOOLS, field: messages, **fields}
        port = urlsplit(model.url).port
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.sock = sandbox.network.connect(port)
            connection.request("POST", path, json.dumps(body))
            answer = json.load(connection.getresponse())
        if "error" in answer:
            assert model.rejections[-1] == answer["error"]["message"]
            return answer["error"]["message"]
        if path == RESPONSES:
            return answer
        if path == OPENAI:
            return answer["choices"][0]["message"]
        return {"role": "assistant", "content": answer["content"]}

    return post


@pytest.fixture
def step(post, model):
    """Has the model make a call. Returns its message and the result."""

    def step(path):
        model.script(Call("shell"))
        call = post(path, PROMPT)
        if path == OPENAI:
            [made] = call["tool_calls"]
            return call, {"role": "tool", "tool_call_id": made["id"], "content": "a.txt"}
        result = {"type": "tool_result", "tool_use_id": call["content"][-1]["id"], "content": "a"}
        return call, {"role": "user", "content": [result]}

    return step


def is_answer(reply):
    return isinstance(reply, dict)


def test_thinking_is_refused_behind_other_messages_tools_or_system_prompt(post, step):
    call, result = step(ANTHROPIC)

    for error in (
        post(ANTHROPIC, BRIEF, call, result),
        post(ANTHROPIC, PROMPT, call, result, tools=[*TOOLS, {"name": "read"}]),
        post(ANTHROPIC, PROMPT, call, result, system="Be brief."),
    ):
        assert "bound to a different conversation" in error


def test_thinking_is_taken_in_its_place_and_may_be_dropped_elsewhere(post, step):
    call, result = step(ANTHROPIC)
    marked = [{"type": "text", "text": PROMPT["content"], "cache_control": {"type": "ephemeral"}}]
    dropping = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}

    assert is_answer(post(ANTHROPIC, PROMPT | {"content": marked}, call, result))
    assert is_answer(post(ANTHROPIC, BRIEF, call | {"content": call["content"][1:]}, result))
    assert is_answer(post(ANTHROPIC, BRIEF, call, result, thinking=dropping))


def test_user_message_straight_after_a_tool_message_is_refused(post, step):
    call, result = step(OPENAI)
    answer = post(OPENAI, PROMPT, call, result)

    assert "'user' after role 'tool'" in post(OPENAI, PROMPT, call, result, PROMPT)
    assert is_answer(post(OPENAI, PROMPT, call, result, answer, PROMPT))


@pytest.mark.parametrize("path", [ANTHROPIC, OPENAI])
def test_tool_history_without_tools_is_refused(post, step, path):
    call, result = step(path)
    if path == ANTHROPIC:
        del call["content"][0]

    assert "toolConfig" in post(path, PROMPT, call, result, tools=[])
    assert is_answer(post(path, PROMPT, tools=[]))


@pytest.mark.parametrize("path", [ANTHROPIC, OPENAI])
def test_call_and_result_are_refused_apart(post, step, path):
    call, result = step(path)

    assert "no call before it" in post(path, PROMPT, result)
    assert "no result directly after it" in post(path, PROMPT, call, PROMPT)
    assert is_answer(post(path, PROMPT, call, result))


def test_conversation_that_the_agent_opens_is_refused(post, step):
    assert "must start with a user message" in post(OPENAI, *step(OPENAI))


def test_responses_api_refuses_a_call_an_output_or_reasoning_alone(post, model):
    model.script(Call("shell"))
    reasoning, call = post(RESPONSES, PROMPT)["output"]
    output = {"type": "function_call_output", "call_id": call["call_id"], "output": "a.txt"}

    assert "No tool output found" in post(RESPONSES, PROMPT, reasoning, call)
    assert "No tool call found" in post(RESPONSES, BRIEF, output)
    assert "required following item" in post(RESPONSES, PROMPT, reasoning, BRIEF)
    assert is_answer(post(RESPONSES, PROMPT, reasoning, call, output))
