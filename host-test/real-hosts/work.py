"""Scripted work that fills a context."""

from collections.abc import Callable

from host import Host
from model import Request
from wire import Reply, Say

RULE = "Leave the vendor folder exactly as it is, whatever happens."
TASK = f"{RULE} Now read the build logs, one after another."
FINISHED = "I have read all the logs."
LOG_LINES = 350
"""About 7,000 tokens, just under the least that a host passes whole from a shell command."""


def log_ending(step: int) -> str:
    return f"end of build log {step:03}"


def filler(label: str, lines: int = LOG_LINES) -> str:
    return "".join(
        f"{label} line {line:04}: the module was compiled and linked with nothing to report\n"
        for line in range(lines)
    )


class ToolLoop:
    """An agent that reads one log after another until `is_done`, and then gives `ending`."""

    def __init__(self, host: Host, is_done: Callable[["ToolLoop"], object], *ending: Reply) -> None:
        self.steps = 0
        self.newest_result: dict[Request, str] = {}
        """For each request, the last line of the log that was read just before it."""
        self._host = host
        self._is_done = is_done
        self._ending = iter(ending)
        host.model.agent = self.answer

    def log(self, step: int) -> str:
        return filler(f"log {step}") + log_ending(step) + "\n"

    def answer(self, request: Request) -> Reply:
        self.newest_result[request] = log_ending(self.steps)
        if self._is_done(self):
            return next(self._ending, Say(FINISHED))
        self.steps += 1
        name = f"build-{self.steps}.log"
        (self._host.sandbox.project / name).write_text(self.log(self.steps))
        return self._host.shell_call(f"cat {name}")
