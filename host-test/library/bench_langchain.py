"""Measures what Baton adds to a LangChain request, and prints a Markdown table.

`cargo xtask bench --only library` runs this.
"""

import gc
import itertools
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, SummarizationMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool

from baton_context import FolderStore
from baton_context.driver.instance import Instance
from baton_context.langchain import BatonMiddleware

WINDOW = 200_000
RULE = "Never edit a migration that has been released."
RESULT_LINES = [2, 5, 10, 20, 80]
"""The results take these lengths in turn. A line has about 60 characters."""
SESSIONS = (f"chat-{number}" for number in itertools.count())


class InstantModel(BaseChatModel):
    """Answers at once, and keeps the latest request."""

    request: list[BaseMessage] = []  # noqa: RUF012 (pydantic copies a default)

    @property
    def _llm_type(self) -> str:
        return "instant"

    def bind_tools(self, *_: Any, **__: Any) -> "InstantModel":
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        self.request = messages
        tokens = sum(len(message.content) for message in messages) // 3
        usage = {"input_tokens": tokens, "output_tokens": 2, "total_tokens": tokens + 2}
        reply = AIMessage("Done.", usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def search(pattern: str, folder: str = ".") -> str:
    """Find the lines that hold a pattern."""
    return f"No line in {folder} holds {pattern}."


TOOLS = [tool(f"search_{number}")(search) for number in range(10)]


def conversation(length: int) -> list[BaseMessage]:
    """Turns of twenty messages: a prompt, nine calls with their results, and an answer."""
    messages: list[BaseMessage] = []
    for turn in range(length // 20 + 1):
        messages.append(HumanMessage(f"{RULE if turn == 0 else ''} Now look into failure {turn}."))
        for step in range(9 * turn, 9 * turn + 9):
            call = {"id": f"call_{step}", "name": "search_0", "args": {"pattern": f"order_{step}"}}
            lines = [
                f'src/orders/part_{step}.py:{line}:    total = price("order_{line}")\n'
                for line in range(RESULT_LINES[step % len(RESULT_LINES)])
            ]
            messages.append(AIMessage("I will search for the next use.", tool_calls=[call]))
            messages.append(ToolMessage("".join(lines), tool_call_id=call["id"]))
        messages.append(AIMessage("The total was rounded twice — it is fixed now ✅. " * 8))
    for index, message in enumerate(messages):
        message.id = str(index)
    return messages[: length + 1]


class Stopwatch:
    """Adds up the time spent inside the functions that it wraps."""

    def __init__(self) -> None:
        self.ms = 0.0

    def wrap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **options: Any) -> Any:
            began = time.perf_counter()
            result = function(*arguments, **options)
            self.ms += (time.perf_counter() - began) * 1000
            return result

        return timed


COMPONENT = Stopwatch()
Instance.call = COMPONENT.wrap(Instance.call)


class Times(NamedTuple):
    whole_ms: float
    component_ms: float


class Agent:
    def __init__(self, *middleware: AgentMiddleware) -> None:
        self.model = InstantModel()
        self._agent = create_agent(self.model, TOOLS, middleware=middleware)

    def time(self, messages: list[BaseMessage], session: str) -> Times:
        whole, COMPONENT.ms = Stopwatch(), 0.0
        # A full collection takes longer than a request, and falls on whichever agent is running.
        gc.collect()
        config = {"configurable": {"thread_id": session}}
        whole.wrap(self._agent.invoke)({"messages": messages}, config)
        return Times(whole.ms, COMPONENT.ms)

    def has_rule(self) -> bool:
        return any(RULE in message.text for message in self.model.request)


class Passive(AgentMiddleware):
    """Sends the model as many messages as Baton did, so that only Baton's own work differs."""

    def __init__(self, other: Agent) -> None:
        self._other = other

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        count = len(self._other.model.request)
        return handler(request.override(messages=request.messages[-count:]))


def in_turns(rounds: int, *measures: Callable[[], Times]) -> list[Times]:
    """Each one's medians, after a round to warm up. A busy spell slows all of them alike."""
    runs = [[measure() for measure in measures] for _ in range(rounds + 1)][1:]
    return [Times(*map(median, zip(*times, strict=True))) for times in zip(*runs, strict=True)]


def size(messages: list[BaseMessage]) -> str:
    return f"{len(messages) - 1:,} messages, {sum(len(m.text) for m in messages) / 1e6:.1f} MB"


def ordinary_request(store: FolderStore, length: int, rounds: int) -> list[str]:
    messages, session = conversation(length), next(SESSIONS)
    ours = Agent(BatonMiddleware(window=WINDOW, store=store))
    bare = Agent(Passive(ours))
    baton, without = in_turns(
        rounds, lambda: ours.time(messages, session), lambda: bare.time(messages, session)
    )
    added = baton.whole_ms - without.whole_ms
    return [
        f"Request at {size(messages)}",
        f"{baton.whole_ms:.1f} ms",
        f"without Baton: {without.whole_ms:.1f} ms",
        f"{baton.whole_ms / without.whole_ms:.1f} times as long: {added:.1f} ms more, "
        f"{baton.component_ms:.1f} of them in calls of the component",
    ]


def handoff(store: FolderStore, length: int, rounds: int) -> list[str]:
    messages = conversation(length)
    ours = Agent(BatonMiddleware(window=WINDOW // 2, store=store))
    peer = Agent(SummarizationMiddleware(InstantModel(), trigger=("tokens", WINDOW // 2)))
    baton, summary = in_turns(
        rounds,
        lambda: ours.time(messages, next(SESSIONS)),
        lambda: peer.time(messages, next(SESSIONS)),
    )
    if not ours.has_rule() or max(len(each.model.request) for each in (ours, peer)) > length / 2:
        raise SystemExit("There was no handoff or no summary, or the first rule was lost.")
    return [
        f"Handoff at {size(messages)}",
        f"{baton.whole_ms:.1f} ms",
        f"`SummarizationMiddleware`, with an instant model: {summary.whole_ms:.1f} ms",
        f"{baton.whole_ms / summary.whole_ms:.1f} times as long",
    ]


def main() -> None:
    print("\n| Measure | Baton | Beside | Result |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for measure in (ordinary_request, handoff):
            for length, rounds in ((1_000, 41), (10_000, 9)):
                print(f"| {' | '.join(measure(FolderStore(folder), length, rounds))} |", flush=True)


if __name__ == "__main__":
    main()
