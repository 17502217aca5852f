"""What an adapter supplies to a `Session`."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, TypedDict

from .extensions import CarryImages, HostFacts
from .recent import Step
from .values import Fields

Audience: TypeAlias = Literal["interactive", "script", "shell", "gateway", "subagent", "other"]
Cause: TypeAlias = Literal["threshold", "requested", "overflow"]
"""Why the host is about to compact."""


class Unsupported(Exception):
    """Raised by a handler if the host cannot do this, or not now."""


class Failed(Exception):
    """Raised by a handler with the cause of a failure that is no fault of the adapter's."""


class Reading(NamedTuple):
    counted: int | None = None
    estimated: int | None = None
    window: int | None = None
    wall: int | None = None


class Transcript(NamedTuple):
    name: str
    by_row: bool = False


@dataclass(kw_only=True)
class Description(HostFacts):
    """What only the host knows of a `situation`, as things stand now."""

    audience: Audience
    title: str | None = None
    transcript: Transcript | None = None
    profile: Fields = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    inject_limit: int | None = None
    recall_tool: str | None = None


class Rows(NamedTuple):
    """A part of the transcript."""

    text: str
    next: int
    is_last: bool
    live_row: str | None = None
    """If a rewind writes no row: the id of the row at which the conversation ends, or ""."""


class Answer(NamedTuple):
    text: str
    failed: bool


class Question(NamedTuple):
    prompt: str
    timeout_ms: int


class Replacement(NamedTuple):
    brief: str
    keep_last: int
    carry_on: str | None


class Successor(NamedTuple):
    title: str
    brief: str
    prompt: str | None
    profile: Fields
    asked_by_user: bool


class Opening(NamedTuple):
    session: str
    profile: Fields
    prompted: bool


class Handlers(TypedDict, total=False):
    """One handler for each effect that the host performs. `wit/baton.wit` says what each must do.

    The handlers that are there are the host's abilities. If one raises anything but `Unsupported`,
    its effect has `failed`.
    """

    describe: Callable[[], Description]
    folder: Callable[[], Path]
    """The session's working folder."""
    read_transcript: Callable[[int, int], Rows | None]
    """Takes a position and the bytes wanted. None if there are no rows yet."""
    live_steps: Callable[[], Iterable[Step]]
    """The live context, newest first. The session takes only as many steps as it needs."""
    notify: Callable[[str], object]
    inject: Callable[[str], object]
    submit: Callable[[str], object]
    ask_model: Callable[[Question], str]
    replace_context: Callable[[Replacement], object]
    request_compaction: Callable[[], object]
    open_session: Callable[[Successor], Opening | Future[Opening]]
    """With a future, the event's call returns, and its task goes on when the future is done."""
    carry_images: Callable[[CarryImages], bool]
    """False if those images cannot follow the brief."""

    # The session supplies these itself.
    reply: Callable[[Answer], object]
    record_again: Callable[[], object]
    file_parts: list[str]
    """What this task has written of a file that is not finished."""
