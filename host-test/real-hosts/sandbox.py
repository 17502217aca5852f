"""Where a host runs: a scratch home and project, a bare environment and a private network."""

import contextlib
import json
import os
import queue
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from network import Network
from wire import Json

PATIENCE_S = 180
PASTE_WINDOW_S = 0.5
"""A host takes keys that follow each other sooner than this for pasted text."""

Command = Sequence[str | Path]
T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str, timeout_s: float = PATIENCE_S) -> T:
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.05)
    return found


class Sandbox:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.home = self.root / "home"
        self.project = self.root / "project"
        self.store = self.home / ".baton"
        for folder in (self.home, self.project, self.root / "tmp"):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        """The whole environment of each process that starts from now on."""
        self.network = Network()
        self._cleanup = contextlib.ExitStack()
        self._cleanup.callback(self.network.close)

    def add_to_path(self, folder: Path) -> None:
        self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"

    def recorded(self) -> str:
        """What the sessions' logs hold. A recording that is under way may remove a file."""
        for _ in range(10):
            with contextlib.suppress(FileNotFoundError):
                logs = self.store.glob("repositories/*/sessions/**/log*.jsonl")
                return "".join(map(conversation_in, logs))
        raise TimeoutError("The store never stood still.")

    def start(self, command: Command, *, capture_errors: bool = False) -> subprocess.Popen[str]:
        """Starts a process with piped input and output. Closing the sandbox ends it."""
        process = subprocess.Popen(
            [*self.network.prefix, *map(str, command)],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if capture_errors else None,
            encoding="utf-8",
            start_new_session=True,
        )
        self._cleanup.callback(end, process)
        return process

    def run(
        self, command: Command, *, stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        process = self.start(command, capture_errors=True)
        stdout, stderr = process.communicate(stdin, timeout=PATIENCE_S)
        if check and process.returncode:
            raise RuntimeError(f"{command[0]} exited with {process.returncode}\n{stdout}\n{stderr}")
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def json_lines(self, command: Command) -> "JsonLines":
        return JsonLines(self.start(command))

    def terminal(self, command: Command) -> "Terminal":
        # A socket's path is limited to about 100 bytes, which a test's own folder can pass.
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory())
        terminal = Terminal(self, Path(folder) / "tmux", command)
        self._cleanup.callback(terminal.close)
        return terminal

    def close(self) -> None:
        self._cleanup.close()


def conversation_in(log: Path) -> str:
    """`log.jsonl` opens with two lines about its session, which quote the first prompt."""
    text = log.read_text()
    return text.split("\n", 2)[-1] if log.name == "log.jsonl" else text


def end(process: subprocess.Popen[str]) -> None:
    """Ends a process that `Sandbox.start` started, and its children."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class JsonLines:
    """A process that reads and writes one JSON object to a line."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        self.events: list[Json] = []
        """All that `read_until` has read."""
        self._process = process
        self._input = process.stdin
        self._lines: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def write(self, message: Json) -> None:
        print(json.dumps(message), file=self._input, flush=True)

    def read_until(self, is_last: Callable[[Json], object]) -> list[Json]:
        start = len(self.events)
        while (line := self._lines.get(timeout=PATIENCE_S)) is not None:
            self.events.append(json.loads(line))
            if is_last(self.events[-1]):
                return self.events[start:]
        raise EOFError(f"The host exited. Its last events: {self.events[-3:]}")

    def close(self) -> None:
        self._input.close()
        self._process.wait(PATIENCE_S)

    def _read(self) -> None:
        for line in self._process.stdout or ():
            self._lines.put(line)
        self._lines.put(None)


class Terminal:
    """A program in a tmux server of its own."""

    def __init__(self, sandbox: Sandbox, socket: Path, command: Command) -> None:
        tmux = shutil.which("tmux")
        if not tmux:
            raise RuntimeError("The terminal tests need tmux.")
        self._sandbox = sandbox
        self._tmux = [tmux, "-u", "-f", os.devnull, "-S", str(socket)]
        # Hermes puts the terminal in line mode whenever it prints. The kernel would then act on
        # Ctrl+C and Ctrl+U itself, and Hermes would never read them.
        line = "stty intr undef kill undef && exec " + shlex.join(map(str, command))
        sandbox.run([*self._tmux, "new-session", "-d", "-x", "200", "-y", "50", line])

    def screen(self) -> str:
        """What is shown, with what has scrolled away."""
        return self._sandbox.run([*self._tmux, "capture-pane", "-p", "-J", "-S", "-"]).stdout

    def styles(self) -> set[str]:
        """The numbers in the escape codes that would draw what is shown."""
        drawn = self._sandbox.run([*self._tmux, "capture-pane", "-p", "-e"]).stdout
        return set(";".join(re.findall(r"\x1b\[([\d;]+)m", drawn)).split(";"))

    def wait_for(self, text: str) -> str:
        try:
            wait_for(lambda: text in self.screen(), repr(text))
        except TimeoutError as error:
            error.add_note(self.screen())
            raise
        return self.screen()

    def type(self, text: str) -> None:
        self._sandbox.run([*self._tmux, "send-keys", "-l", "--", text])

    def paste(self, text: str) -> None:
        self._sandbox.run([*self._tmux, "set-buffer", text, ";", "paste-buffer", "-p"])

    def wait_until_ended(self) -> None:
        panes = [*self._tmux, "list-panes"]
        wait_for(lambda: self._sandbox.run(panes, check=False).returncode, "the program to exit")

    def press(self, key: str) -> None:
        self._sandbox.run([*self._tmux, "send-keys", key])

    def enter(self, text: str) -> None:
        """An Enter that the host reads with the text, or just after it, is part of a paste."""
        before = self.screen()
        self.type(text)
        if text.strip():
            wait_for(lambda: self._shows_typed(text, before), f"the terminal to show {text!r}")
        time.sleep(PASTE_WINDOW_S)
        self.press("Enter")

    def _shows_typed(self, text: str, before: str) -> bool:
        """Only the last word is looked for, since a host may wrap the line."""
        screen = self.screen()
        return screen != before and text.split()[-1] in screen

    def close(self) -> None:
        self._sandbox.run([*self._tmux, "kill-server"], check=False)
