"""Makes the manual's pictures from real runs, in which only the model is scripted."""

import contextlib
import io
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import DIMMED_MONOKAI
from rich.text import Text

from claude_code import PAST_THE_TRIGGER, ClaudeCode
from codex import Codex
from host import Host
from installs import REPOSITORY, built
from model import Model
from sandbox import Command, Sandbox, Terminal, wait_for
from wire import Say
from work import filler

PICTURES = REPOSITORY / "docs" / "pictures"
COLUMNS = 120
LONG_STEP = "tr a-z A-Z < worker.log"
"""Prints about 7,000 tokens. After `cat`, Claude Code would show the file again at a handoff."""
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
# Rich's own template loads a font from the network.
SVG = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">
<style>
.{unique_id}-matrix {{
    font-family: Menlo, Consolas, "DejaVu Sans Mono", monospace;
    font-size: {char_height}px;
}}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


@dataclass(frozen=True)
class PastSession:
    host: type[Host]
    age: timedelta
    branch: str
    prompt: str
    answer: str
    steps: int


PAST_SESSIONS = [
    PastSession(
        ClaudeCode,
        timedelta(days=12),
        "main",
        "Why do deliveries to slow receivers time out?",
        "The worker gives up after 5 s, and that counts as a failed attempt.",
        steps=2,
    ),
    PastSession(
        Codex,
        timedelta(days=6),
        "backoff",
        "Replace the retry queue with backoff in the worker.",
        "The retry queue is gone: it reordered deliveries. The worker backs off for up to a day.",
        steps=9,
    ),
    PastSession(
        ClaudeCode,
        timedelta(days=3),
        "signing",
        "Sign each payload with HMAC-SHA256.",
        "Payloads are signed. Should a retry keep its first timestamp, or get a new one?",
        steps=4,
    ),
    PastSession(
        Codex,
        timedelta(hours=26),
        "main",
        "Upgrade to SQLAlchemy 2.",
        "The upgrade is done, and the tests pass.",
        steps=12,
    ),
    PastSession(
        ClaudeCode,
        timedelta(hours=2),
        "redrive",
        "Add a redrive command for dead deliveries.",
        "The command is in. It resets the retry count, and keeps payloads out of the logs.",
        steps=6,
    ),
]


class PicturedTerminal(Terminal):
    def __init__(self, sandbox: Sandbox, command: Command, rows: int) -> None:
        # Without focus events, Claude Code shows a hint about tmux.
        script = f'tmux resize-window -x {COLUMNS} -y {rows} \\; set -g focus-events on; exec "$@"'
        super().__init__(sandbox, sandbox.root / "tmux", ["sh", "-c", script, "sh", *command])

    def save(self, name: str, title: str) -> None:
        drawn = self._sandbox.run([*self._tmux, "capture-pane", "-p", "-e"]).stdout
        screen = Text.from_ansi(drawn.rstrip())
        if self._sandbox.root.name in screen.plain:
            raise RuntimeError(f"The scratch folder shows in the picture:\n{screen.plain}")
        console = Console(file=io.StringIO(), width=COLUMNS, record=True)
        console.print(screen, no_wrap=True)
        picture = PICTURES / f"{name}.svg"
        console.save_svg(
            str(picture), title=title, theme=DIMMED_MONOKAI, code_format=SVG, unique_id=name
        )
        print(f"Wrote {picture.relative_to(REPOSITORY)}")


@contextlib.contextmanager
def scratch_repository() -> Iterator[tuple[Sandbox, Model]]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(Sandbox(Path(folder))) as sandbox,
        contextlib.closing(Model(sandbox.network.listen())) as model,
    ):
        # Below the home folder, a host shows the path as `~/webhooks`.
        sandbox.project = sandbox.project.rename(sandbox.home / "webhooks")
        sandbox.run(["git", "init", "--quiet", "--initial-branch=main"])
        identity = ["-c", "user.name=Baton", "-c", "user.email="]
        sandbox.run(["git", *identity, "commit", "--quiet", "--allow-empty", "--message=Start"])
        (sandbox.project / "worker.log").write_text(filler("worker"))
        yield sandbox, model


def work_through_a_handoff(claude: ClaudeCode, terminal: Terminal) -> None:
    """The model reports the context's size, so a few steps can stand for a long session."""
    step = claude.shell_call(LONG_STEP)
    finished = "The redrive command is in, with a migration of its own. Its tests pass."
    claude.model.script(
        Say("After a day of retries it is marked dead, and nothing reads it again.", 96_000),
        *(replace(step, tokens=thousands * 1000) for thousands in range(110, 160, 10)),
        replace(step, tokens=PAST_THE_TRIGGER),
        Say(finished, 38_000),
    )
    terminal.wait_for("accept edits on")
    terminal.enter("Never edit an old migration. What happens to a delivery that keeps failing?")
    terminal.wait_for("96k")
    terminal.enter("Add a redrive command for those.")
    terminal.wait_for(finished)
    terminal.wait_for("38k")
    wait_for(lambda: "esc to interrupt" not in terminal.screen(), "the end of the turn")
    if not claude.model.handoffs or claude.model.of_kind("summary"):
        raise RuntimeError(f"Baton did not hand off:\n{terminal.screen()}")


def picture_a_handoff(sandbox: Sandbox, model: Model) -> None:
    claude = ClaudeCode(sandbox, model)
    claude.add_baton()
    # The first session gets the notices that come only once, which name the store's folder.
    with contextlib.closing(claude.open_terminal()) as first:
        work_through_a_handoff(claude, first)
    with contextlib.closing(PicturedTerminal(sandbox, claude.command(), rows=32)) as second:
        work_through_a_handoff(claude, second)
        second.save("handoff", "claude")


def backdate(transcript: Path, age: timedelta) -> None:
    def earlier(timestamp: re.Match[str]) -> str:
        return (datetime.fromisoformat(timestamp[0]) - age).isoformat()

    transcript.write_text(TIMESTAMP.sub(earlier, transcript.read_text()))


def picture_browse(sandbox: Sandbox, model: Model) -> None:
    hosts = {kind: kind(sandbox, model) for kind in (ClaudeCode, Codex)}
    for session in PAST_SESSIONS:
        known = set(sandbox.home.rglob("*.jsonl"))
        sandbox.run(["git", "checkout", "--quiet", "-B", session.branch])
        host = hosts[session.host]
        model.script(*[host.shell_call(LONG_STEP)] * session.steps, Say(session.answer))
        host.run(session.prompt)
        for transcript in set(sandbox.home.rglob("*.jsonl")) - known:
            backdate(transcript, session.age)

    baton = built("release/baton")
    sandbox.run([baton, "import"])
    with contextlib.closing(PicturedTerminal(sandbox, [baton, "browse"], rows=11)) as terminal:
        terminal.wait_for(PAST_SESSIONS[-1].prompt)
        terminal.type("retry")
        terminal.wait_for("resets the retry count")
        terminal.save("browse", "baton browse")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    for take_picture in (picture_a_handoff, picture_browse):
        with scratch_repository() as (sandbox, model):
            take_picture(sandbox, model)


if __name__ == "__main__":
    main()
