"""What real providers document that they refuse. Each rule gives their error, or None."""

from collections.abc import Callable
from itertools import pairwise

from prefix import blocks, signature
from wire import CLAUDES_FORMAT, Json


def thinking_behind_another_prefix(body: Json) -> str | None:
    """Anthropic binds a signed thinking block to all that came before it."""
    binding = (body.get("thinking") or {}).get("block_binding", {})
    if binding.get("prefix_mismatch_behavior") == "drop_block":
        return None
    for index, message in enumerate(body["messages"]):
        content = message.get("content")
        for position, block in enumerate(content if isinstance(content, list) else []):
            if block["type"] == "thinking" and block.get("signature") != signature(body, index):
                return (
                    f"messages.{index}.content.{position}: Invalid `signature` in `thinking` "
                    "block. The block is bound to a different conversation."
                )
    return None


def routed_thinking_behind_another_prefix(body: Json) -> str | None:
    """The same, for the thinking that OpenRouter passes on to Anthropic."""
    for index, message in enumerate(body["messages"]):
        for detail in message.get("reasoning_details") or []:
            if detail["format"] == CLAUDES_FORMAT and detail["signature"] != signature(body, index):
                return f"messages.{index}: The block is bound to a different conversation."
    return None


def user_after_tool(body: Json) -> str | None:
    """Mistral's servers want the agent to answer a result before the user speaks again."""
    if ("tool", "user") in pairwise(message["role"] for message in body["messages"]):
        return "Unexpected role 'user' after role 'tool'"
    return None


def tool_blocks_without_tools(body: Json) -> str | None:
    """Bedrock reads calls and results only beside a list of tools."""
    if not body.get("tools") and any(map(calls_in, body["messages"])):
        return "The toolConfig field must be defined when using toolUse and toolResult blocks."
    return None


def agent_speaks_first(body: Json) -> str | None:
    """Bedrock wants the user to open a conversation."""
    roles = (message["role"] for message in body["messages"])
    if next((role for role in roles if role not in ("system", "developer")), None) != "user":
        return "A conversation must start with a user message."
    return None


def call_apart_from_its_result(body: Json) -> str | None:
    """Every provider wants the results of a message's calls directly after that message."""
    waiting: set[str] = set()
    for message in body["messages"]:
        results = results_in(message)
        if results - waiting:
            return f"Unexpected tool result with no call before it: {min(results - waiting)}"
        if waiting and not results:
            break
        waiting = (waiting - results) | calls_in(message)
    return f"A tool call has no result directly after it: {min(waiting)}" if waiting else None


def calls_in(message: Json) -> set[str]:
    uses = [block for block in blocks(message.get("content")) if block["type"] == "tool_use"]
    return {call["id"] for call in message.get("tool_calls") or uses}


def results_in(message: Json) -> set[str]:
    if message["role"] == "tool":
        return {message["tool_call_id"]}
    content = blocks(message.get("content"))
    return {block["tool_use_id"] for block in content if block["type"] == "tool_result"}


def call_or_output_alone(body: Json) -> str | None:
    """The Responses API wants an output for each call, and a call before each output."""
    waiting: set[str] = set()
    for item in (item for item in body["input"] if item.get("call_id")):
        if item.get("type") in ("function_call", "custom_tool_call"):
            waiting.add(item["call_id"])
        elif item.get("type") in ("function_call_output", "custom_tool_call_output"):
            if item["call_id"] not in waiting:
                return (
                    f"No tool call found for function call output with call_id {item['call_id']}."
                )
            waiting.remove(item["call_id"])
    return f"No tool output found for function call {min(waiting)}." if waiting else None


def reasoning_alone(body: Json) -> str | None:
    """The Responses API wants reasoning to be followed by the message or call that it led to."""
    for item, following in pairwise([*body["input"], {}]):
        is_led_to = following.get("role") == "assistant" or following.get("type", "").endswith(
            "_call"
        )
        if item.get("type") == "reasoning" and not is_led_to:
            return "Item of type 'reasoning' was provided without its required following item."
    return None


RULES: list[Callable[[Json], str | None]] = [
    thinking_behind_another_prefix,
    routed_thinking_behind_another_prefix,
    user_after_tool,
    tool_blocks_without_tools,
    agent_speaks_first,
    call_apart_from_its_result,
]


def broken_rule(body: Json) -> str | None:
    rules = [call_or_output_alone, reasoning_alone] if "input" in body else RULES
    return next(filter(None, (rule(body) for rule in rules)), None)
