"""What the shared scenarios need from a host."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Protocol

from model import Model
from sandbox import Sandbox
from wire import Call


class Conversation(Protocol):
    """One running process of a host, which takes prompt after prompt."""

    def send(self, text: str) -> str:
        """Sends a prompt or a `/baton` command, and waits until the host is idle again.

        Returns what the user was shown meanwhile: answers, replies and Baton's notices.
        """

    def close(self) -> None:
        """Leaves as a user would, and waits for the process to end."""


class Host(ABC):
    """A real host, set up in a sandbox to use the scripted model with a window of 200k.

    It starts without Baton. Settings go in `sandbox.env` before a process is started.
    """

    name: ClassVar[str]
    recall_tool: ClassVar[str]
    """The recall tool's name, as the model sees it."""
    keeps_its_summary: ClassVar[bool] = False
    """The host still asks for its summary, and the brief follows that."""
    lacks: ClassVar[dict[str, str]] = {}
    """Its known gaps, each with the cause. A shared test that needs one must fail here."""
    exempt_from: ClassVar[frozenset[str]] = frozenset()
    """Needs that mean nothing for this host, so that their tests are not run."""

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        self.sandbox = sandbox
        self.model = model

    @classmethod
    @abstractmethod
    def install(cls) -> Path:
        """Installs the host under target/hosts/, unless it is there already."""

    @abstractmethod
    def add_baton(self) -> Path:
        """Enables a private copy of the built package. Returns the component or program in it."""

    def add_idle_plugin(self) -> bool:
        """Enables a plugin that does nothing. False if none was written for this host."""
        return False

    def accept_plugin(self) -> None:  # noqa: B027
        """Does what the host asks of the user before it runs a new plugin, if anything."""

    @abstractmethod
    def shell_call(self, command: str) -> Call:
        """A call of the host's shell tool, which runs without asking for approval."""

    @abstractmethod
    def run(self, prompt: str, *, resume: bool = False) -> str:
        """Runs one prompt headless, in a new session or the latest one. Returns the output."""

    @abstractmethod
    def converse(self, *, resume: bool = False) -> Conversation:
        """Starts the host, and returns once it is ready for a prompt."""

    @abstractmethod
    def time_readings(self, prompt: str) -> list[float]:
        """Runs one prompt. Returns the milliseconds that Baton spent on each of its readings."""

    @abstractmethod
    def pad_transcript(self, size: int) -> None:
        """Adds `size` bytes of compacted history to the latest session."""
