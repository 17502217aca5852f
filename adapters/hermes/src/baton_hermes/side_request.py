"""The `ask-model` effect."""

import contextvars
import threading
from queue import Empty, SimpleQueue
from typing import Any

from .driver import Case, Fields, failed
from .messages import Message, for_model


def ask_model(agent: Any, messages: list[Message], question: Fields) -> Case:
    from agent.auxiliary_client import call_llm

    seconds = question["timeout_ms"] / 1000
    conversation = [*map(for_model, messages), {"role": "user", "content": question["prompt"]}]
    outcomes: SimpleQueue[Case] = SimpleQueue()

    def request() -> None:
        try:
            # Unlike the plugin context's `llm`, this can be pointed at the session's own model.
            route = agent._current_main_runtime()
            reply = call_llm(main_runtime=route, messages=conversation, timeout=seconds)
            outcomes.put(Case("answered", {"text": reply.choices[0].message.content or ""}))
        except Exception as error:
            outcomes.put(failed(error))

    # Hermes applies the time limit to each of several tries, so the wait needs one of its own.
    threading.Thread(target=contextvars.copy_context().run, args=[request], daemon=True).start()
    try:
        return outcomes.get(timeout=seconds)
    except Empty:
        return failed(f"timed out after {seconds:g} s")
