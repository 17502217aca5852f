"""A framework on a provider's API, as the tests drive it, and the scripts that they share."""

import sys
from dataclasses import dataclass
from inspect import isgenerator
from itertools import chain
from pathlib import Path

import pytest

from prefix import unmarked
from wire import Batch, Call, Say

WINDOW = 20_000
MAX_STEPS = 20
RULE = "Never quote the bursar by name."


@dataclass(frozen=True)
class Stack:
    framework: str
    wire: str
    variant: str | None = None

    def __str__(self):
        return "-".join(filter(None, (self.framework, self.wire, self.variant)))


STACKS = [
    Stack("langchain", "anthropic"),
    Stack("langchain", "responses"),
    Stack("langchain", "anthropic", "deep"),
    Stack("openai_agents", "responses"),
    Stack("openai_agents", "chat"),
    Stack("pydantic_ai", "anthropic"),
    Stack("pydantic_ai", "responses"),
]


def on(*stacks):
    return pytest.mark.parametrize("stack", stacks, ids=str)


def start(sandbox, framework):
    return sandbox.json_lines([sys.executable, Path(__file__).with_name(f"app_{framework}.py")])


class Client:
    """Has an application take turns. See `app.py` for the fields of a set-up and of a turn."""

    def __init__(self, process, stack, model, folder):
        self.process = process
        self.store = folder / "store"
        self.setup = {"wire": stack.wire, "variant": stack.variant, "window": WINDOW}
        self.setup |= {"url": model.url, "folder": str(folder)}
        self.warnings = []

    def at_once(self, *turns):
        self.process.write({"setup": self.setup, "turns": turns})
        [reply] = self.process.read_until(lambda _: True)
        self.warnings += reply["warnings"]
        return reply["outcomes"]

    def attempt(self, prompt, session="chat-1", **turn):
        [outcome] = self.at_once({"prompt": prompt, "session": session, **turn})
        return outcome

    def say(self, prompt, **turn):
        outcome = self.attempt(prompt, **turn)
        assert "error" not in outcome, outcome["error"]
        return outcome

    def stored(self):
        files = sorted(path for path in self.store.rglob("*") if path.is_file())
        return "".join(f"{path}\n{path.read_text()}\n" for path in files)


def reading(steps, first_page=0):
    """Two calls at each step, for about 2,000 tokens. Ten steps pass the window."""
    pages = range(first_page, first_page + 2 * steps, 2)
    return [Batch([Call("fetch", {"page": page + next}) for next in (0, 1)]) for page in pages]


def past_a_handoff(model, first_page=0):
    """Reads until a step after a new brief, so that the next handoff is far off."""
    earlier = len(model.handoffs)
    for step in reading(MAX_STEPS, first_page):
        has_handed_off = len(model.handoffs) > earlier
        yield step
        if has_handed_off:
            return


def play(model, *script):
    """Like `Model.script`, but an item may also be a generator of replies."""
    replies = chain.from_iterable(item if isgenerator(item) else [item] for item in script)
    model.agent = lambda _: next(replies, Say("Done."))


def recall(query):
    return Call("baton_recall", {"query": query})


def extends(later, earlier):
    """Whether a prompt cache that the earlier request filled would serve the later one."""

    def cached(request):
        fixed = [request.body.get(key) for key in ("system", "instructions", "tools")]
        messages = request.messages[: len(earlier.messages)]
        return fixed, messages if "input" in request.body else list(map(unmarked, messages))

    return cached(later) == cached(earlier)
