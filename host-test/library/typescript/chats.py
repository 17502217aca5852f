"""Conversations with programs/chat.mjs, and the scripted model's part in them."""

from itertools import count

from sandbox import JsonLines
from wire import Batch, Call, Say
from work import RULE

WINDOW = 12_000
TASK = f"{RULE} Now read the build logs."


class Server:
    """One process of the application. `options` are the defaults of each turn."""

    def __init__(self, sandbox, project, model, **options):
        model.window = WINDOW
        self.process = sandbox.start([project.node, project.folder / "chat.mjs", model.url])
        self._lines = JsonLines(self.process)
        self._options = {"window": WINDOW, "session": "chat", **options}

    def begin(self, *turns):
        """The turns run at the same time."""
        self._lines.write([self._options | turn for turn in turns])

    def read(self):
        [answer] = self._lines.read_until(lambda _: True)
        return answer

    def turn(self, history, text=None, **options):
        """Adds the prompt and the turn's messages to `history`."""
        if text:
            history.append(user(text))
        self.begin({"messages": history, **options})
        [outcome] = self.read()
        history += outcome.get("messages", [])
        return outcome

    def say(self, history, text=None, **options):
        """A turn that must go well. Returns the answer."""
        outcome = self.turn(history, text, **options)
        assert (outcome.get("error"), outcome["warnings"]) == (None, [])
        return outcome["text"]


def user(text):
    return {"role": "user", "content": text}


def reading(steps, word="ticket"):
    """Replies that read two logs each. A log is some 600 tokens of `Filed as WORD-N-LINE:`."""
    numbers = count(1)
    return [
        Batch([Call("read_log", {"name": f"{word}-{next(numbers)}"}) for _ in range(2)])
        for _ in range(steps)
    ]


def recalling(query):
    return Call("baton_recall", {"query": query})


def long_answer(request):
    """Some 1,000 tokens."""
    return Say("There is much to say about that, and I will say all of it. " * 70)


def tool_names(request):
    return {tool["name"] for tool in request.body.get("tools", [])}
