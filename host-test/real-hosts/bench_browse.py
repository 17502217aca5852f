"""Measures how soon `baton browse` shows a large store, in turns beside an empty one."""

import argparse
import os
import pty
import resource
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import closing
from pathlib import Path

from bench_store import import_all, print_row, write_transcripts
from installs import built
from sandbox import Sandbox

LAST_OF_A_FRAME = b"quit"

Times = tuple[float, float]
"""Seconds on the clock, and of the processor."""


def time_until(sandbox: Sandbox, arguments: list[str], shown: bytes) -> Times:
    """From the start of the process until its terminal has been sent `shown`."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 120))
    command = [str(built("release/baton")), *arguments]
    spent, began = processor_seconds(), time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=sandbox.project,
        env=sandbox.env,
        stdin=theirs,
        stdout=theirs,
        start_new_session=True,
    ) as process:
        os.close(theirs)
        output = b""
        while shown not in output:
            output = output[-len(shown) :] + os.read(ours, 1 << 16)
        seconds = time.perf_counter() - began
        process.kill()
    os.close(ours)
    return seconds, processor_seconds() - spent


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(full: Sandbox, empty: Sandbox, count: int, rounds: int) -> None:
    runs = [
        (
            time_until(full, ["browse"], LAST_OF_A_FRAME),
            time_until(empty, ["browse"], LAST_OF_A_FRAME),
            time_until(full, ["sessions", "--json"], b'{"sessions"'),
        )
        for _ in range(rounds)
    ]
    medians = [
        [statistics.median(times) for times in zip(*side, strict=True)]
        for side in zip(*runs, strict=True)
    ]
    ours, bare, whole = (f"{wall * 1000:.0f} ms (CPU {cpu * 1000:.0f} ms)" for wall, cpu in medians)
    print("\n| Measure | Baton | Beside | Result |\n|---|---|---|---|")
    what, peers = f"`browse` opens on {count:,}", f"empty: {bare}; `sessions --json`: {whole}"
    result = f"{medians[2][0] / medians[0][0]:.1f} times as fast as the latter"
    print_row(what, ours, peers, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=3000, help="how many to import")
    parser.add_argument("--rounds", type=int, default=9, help="more of them give steadier medians")
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Sandbox(Path(folder, "full"))) as full,
        closing(Sandbox(Path(folder, "empty"))) as empty,
    ):
        print(f"Writing and importing {options.sessions:,} transcripts", file=sys.stderr)
        full.env["CLAUDE_CONFIG_DIR"] = str(full.home / ".claude")
        write_transcripts(full, options.sessions)
        import_all(full, options.sessions, clock={})
        measure(full, empty, options.sessions, options.rounds)


if __name__ == "__main__":
    main()
