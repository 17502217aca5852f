"""What `cargo xtask demo` runs. Each claim is checked against the request that the model got."""

import io
import json
import sys

import screen
from loop import Message, Step, run_turn
from story import QUESTION, REPLICAS, RULE, TASK, WANTED_LINE, WINDOW, ScriptedModel, read_log

from baton_context import Baton


class Demo:
    def __init__(self) -> None:
        self.session = Baton(window=WINDOW).session(None)  # with no id, nothing is stored
        self.model = ScriptedModel()
        self.history: list[Message] = []
        self.steps = 0

    def run(self) -> None:
        screen.show(
            f"baton.wasm in an agent loop, with a scripted model and a {WINDOW // 1000}k window."
        )
        screen.show("Each bar is one request, as the model got it.")
        self.turn(TASK)
        self.turn(QUESTION)
        screen.show()
        received = self.model.received
        screen.check("Recall found the line that had left the context.", WANTED_LINE in received)
        screen.check("The first rule is in the last request too.", RULE in received)
        sizes = self.model.sizes
        screen.check(
            f"{len(sizes)} requests, all inside the window, and none for a summary.",
            max(sizes) < WINDOW and len(sizes) == self.steps,
        )
        screen.show()
        screen.show("The loop is host-test/examples/demo/loop.py. For yours, see docs/library.md.")

    def turn(self, prompt: str) -> None:
        screen.show()
        screen.speech("User", prompt)
        self.history.append({"role": "user", "content": prompt})
        for step in run_turn(self.session, self.history, self.model, {"read_log": read_log}):
            self.draw(step)

    def draw(self, step: Step) -> None:
        request, reply = step
        self.steps += 1
        if request.handed_off:
            self.draw_handoff(request.brief or "")
        elif QUESTION in self.model.received and WANTED_LINE in self.model.received:
            self.draw_recall()
        screen.gauge(action(reply), self.model.sizes[-1], WINDOW, request.brief is not None)
        if reply["content"]:
            screen.speech("Agent", reply["content"])

    def draw_handoff(self, brief: str) -> None:
        received = self.model.received
        kept = [line for line in read_log("gateway").splitlines() if line in received]
        is_dropped = len(kept) < REPLICAS / 2 and WANTED_LINE not in kept
        screen.show()
        screen.speech("Baton", "hands off. A brief replaces the earlier messages:", screen.MAGENTA)
        screen.quote(brief, opening=2, wanted=RULE)
        screen.check(
            "The first rule is still there, word for word.", RULE in brief and brief in received
        )
        screen.check("Most of the gateway's log has left the context.", is_dropped)
        screen.show()

    def draw_recall(self) -> None:
        screen.speech("Baton", "finds it in the history:", screen.MAGENTA)
        screen.quote(
            self.model.received.partition(QUESTION)[2].strip(), opening=1, wanted=WANTED_LINE
        )


def action(reply: Message) -> str:
    if not reply.get("tool_calls"):
        return "answer"
    function = reply["tool_calls"][0]["function"]
    return " ".join([function["name"], *json.loads(function["arguments"]).values()])


if __name__ == "__main__":
    # A pipe on Windows, or the C locale, would choose an encoding that lacks the bars.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    Demo().run()
