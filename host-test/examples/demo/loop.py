"""An agent loop with Baton in it. `ask_model` is any function that speaks OpenAI's chat format."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from baton_context import RECALL_TOOL, Request, Session

Message = dict[str, Any]
MAX_STEPS = 50


class Step(NamedTuple):
    request: Request
    reply: Message


def run_turn(
    session: Session,
    history: list[Message],
    ask_model: Callable[[list[Message]], Message],
    tools: dict[str, Callable[..., str]],
) -> Iterator[Step]:
    """Works until the model calls no more tools. `history` grows, and is never cut.

    `ask_model` offers the model `RECALL_TOOL` beside the schemas of `tools`.
    """
    for _ in range(MAX_STEPS):
        request = session.prepare(history)  # Baton's first call: what to send
        reply = ask_model(request.messages)
        history.append(reply)
        yield Step(request, reply)
        if not reply.get("tool_calls"):
            return
        for call in reply["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            if name == RECALL_TOOL["name"]:
                result = session.recall(history, arguments)  # and its second
            else:
                result = tools[name](**json.loads(arguments))
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    raise RuntimeError(f"the turn did not end in {MAX_STEPS} steps")
