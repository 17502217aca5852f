"""Measures Claude Code on the day after a large import, in turns beside an empty store.

It knows nothing of the store's layout.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench import FACT, fresh
from bench_transcripts import Author, Transcript
from claude_code import ClaudeCode
from host import Host
from installs import built
from sandbox import Sandbox
from wire import Call, Say

QUESTION = "Which port does the heron mirror listen on?"
IMPORT_PATIENCE_S = 3600
OLDEST_AGE = timedelta(days=25)
"""Within the 30 days for which sessions are kept by default."""
NEWEST_AGE = timedelta(days=2)

Send = Callable[[str], str]
"""Gives a host a prompt, and returns what the user was shown."""


@dataclass
class Side:
    """One of the two hosts that are compared."""

    host: Host
    has_history: bool

    def turn(self, send: Send) -> None:
        self.host.model.script(Say("Hello."))
        shown = send("Hi")
        assert "Hello." in shown, shown

    def sessions(self, send: Send) -> None:
        requests = len(self.host.model.turns)
        shown = send("/baton sessions")
        assert shown and len(self.host.model.turns) == requests, f"Baton gave no list: {shown}"

    def recall(self, send: Send) -> None:
        model = self.host.model
        model.script(Call(self.host.recall_tool, {"query": QUESTION}), Say("Found."))
        send("Look it up.")
        answer = model.turns[-1].latest
        assert (FACT in answer) == self.has_history, f"Recall answered: {answer}"


ACTIONS = {"A one-word turn": Side.turn, "`/baton sessions`": Side.sessions, "Recall": Side.recall}
Action = Callable[[Side, Send], None]


def yesterday() -> dict[str, str]:
    """The variables that set a program's clock back by a day."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        sys.exit("libfaketime is needed to import on the day before. On Debian, install faketime.")
    return {
        "LD_PRELOAD": str(library),
        "FAKETIME": "-1d",
        "NO_FAKE_STAT": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }


def transcripts_folder(sandbox: Sandbox) -> Path:
    return Path(sandbox.env["CLAUDE_CONFIG_DIR"], "projects")


def write_transcripts(sandbox: Sandbox, count: int) -> int:
    """The oldest session alone holds the fact. Returns the bytes of text in all of them."""
    name = re.sub("[^A-Za-z0-9]", "-", str(sandbox.project))
    folder = transcripts_folder(sandbox) / name
    folder.mkdir(parents=True)
    author, text_bytes = Author(seed=0), 0
    start, gap = datetime.now(UTC) - OLDEST_AGE, (OLDEST_AGE - NEWEST_AGE) / count
    for number in range(count):
        prompt = author.prose() if number else FACT
        transcript = Transcript(author, sandbox.project, start + number * gap, prompt)
        file = folder / f"{transcript.id}.jsonl"
        file.write_text("".join(transcript.lines()))
        os.utime(file, (transcript.now.timestamp(),) * 2)
        text_bytes += transcript.text_bytes
    return text_bytes


def import_all(sandbox: Sandbox, count: int, clock: dict[str, str]) -> float:
    """Returns the seconds that it took."""
    variables = [f"{name}={value}" for name, value in clock.items()]
    began = time.perf_counter()
    process = sandbox.start(["env", *variables, built("release/baton"), "import", "--json"])
    output, _ = process.communicate(timeout=IMPORT_PATIENCE_S)
    seconds = time.perf_counter() - began
    assert json.loads(output).get("imported") == count, output
    return seconds


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def seconds_for(action: Action, side: Side, send: Send) -> float:
    began = time.perf_counter()
    action(side, send)
    return time.perf_counter() - began


def compare(
    what: str, action: Action, sides: Sequence[Side], sends: Sequence[Send], rounds: int
) -> None:
    """The sides take turns, so that a busy spell slows both."""
    runs = [
        [seconds_for(action, side, send) for side, send in zip(sides, sends, strict=True)]
        for _ in range(rounds)
    ]
    full, empty = map(statistics.median, zip(*runs, strict=True))
    ratio = full / empty
    cells = (f"{full * 1000:.0f} ms", f"empty: {empty * 1000:.0f} ms", f"{ratio:.1f} times as long")
    print_row(what, *cells)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def prepare(host: Host) -> None:
    """Makes the project a repository, and fills the host's caches while Baton is not there yet."""
    host.sandbox.run([shutil.which("git") or "git", "init", "--quiet"])
    host.run("Hi")
    shutil.rmtree(transcripts_folder(host.sandbox))
    host.add_baton()
    host.model.request_cap = sys.maxsize


def measure(full: Host, empty: Host, count: int, rounds: int, clock: dict[str, str]) -> None:
    print(f"Writing and importing {count:,} transcripts", file=sys.stderr)
    text_bytes = write_transcripts(full.sandbox, count)
    seconds = import_all(full.sandbox, count, clock)
    store_bytes = size_of(full.sandbox.store)
    # The two hosts are to differ in their stores alone.
    shutil.rmtree(transcripts_folder(full.sandbox))

    print("\n| Measure | Baton | Beside | Result |\n|---|---|---|---|")
    print_row(f"Import of {count:,} sessions", f"{seconds:.1f} s", "", "")
    sizes = (f"{store_bytes / 1e6:.1f} MB", f"its text: {text_bytes / 1e6:.1f} MB")
    print_row("The store's size", *sizes, f"{store_bytes / text_bytes:.2f} times as large")

    sides = [Side(full, has_history=True), Side(empty, has_history=False)]
    runs = [full.run, empty.run]
    # A whole run, since the host may answer before Baton's work on the turn is over.
    compare("The day's first turn, a whole `claude -p`, once", Side.turn, sides, runs, 1)
    with closing(full.converse()) as with_history, closing(empty.converse()) as without:
        sends = [with_history.send, without.send]
        for what, action in ACTIONS.items():
            compare(f"{what}, in an open conversation", action, sides, sends, rounds)
    for what, action in ACTIONS.items():
        compare(f"{what}, a whole `claude -p`", action, sides, runs, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=3000, help="how many to import")
    parser.add_argument("--rounds", type=int, default=7, help="more of them give steadier medians")
    options = parser.parse_args()

    clock = yesterday()
    ClaudeCode.install()
    with fresh(ClaudeCode, with_baton=False) as full, fresh(ClaudeCode, with_baton=False) as empty:
        prepare(full)
        prepare(empty)
        measure(full, empty, options.sessions, options.rounds, clock)


if __name__ == "__main__":
    main()
