"""What the three test applications share. Each reads orders and writes outcomes, as lines of JSON.

An application keeps its own history in `Setup.folder`, as its framework's users do.
"""

import asyncio
import json
import logging
import sys
import traceback
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from baton_context import FolderStore

SYSTEM_PROMPT = "You are the archivist of Thornfield."
STANDING_ORDER = "Write dates in full."
IMAGE = bytes(120_000)


@dataclass(frozen=True)
class Setup:
    """One agent object serves all turns of equal set-ups."""

    wire: str
    url: str
    folder: str
    window: int | None
    variant: str | None = None
    instructions: str = ""
    """More for the model to read beside the history."""
    scope: str | None = None
    """Without it, the scope is a function of the run that gives `Turn.user`."""
    idle: str | None = None

    def options(self, scope_of_run):
        store = FolderStore(Path(self.folder, "store"))

        def as_uuid(run):
            return uuid.UUID(int=scope_of_run(run))

        scope = self.scope or (as_uuid if self.variant == "uuid" else scope_of_run)
        return {"window": self.window, "store": store, "scope": scope, "idle": self.idle}


@dataclass(frozen=True)
class Turn:
    prompt: str
    session: str | int | None
    user: str | int | None = None
    is_streamed: bool = False
    rewinds: bool = False
    """Whether to take back the last prompt first, with all that followed."""
    edit: tuple[str, str] | None = None
    """Words to replace in the stored prompts first."""
    rejection: str | None = None
    """The user's reason to reject a call that waits for approval. It may be empty."""


def fetch(page: int, lines: int = 80) -> str:
    """Fetch a page of the archive."""
    # A brief quotes a line that stands out, so the page's own number hides among others.
    numbers = [page if line == lines // 2 else 10_000 + line for line in range(lines)]
    return "\n".join(f"In this index, keyword{n}x means locker{n}y." for n in numbers)


def publish() -> str:
    """Publish the findings."""
    return "Published."


class Warnings(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.seen = []

    def emit(self, record):
        self.seen.append(record.getMessage())


def serve(application):
    """`application(setup).take(turn)` gives the answer, what was streamed, and what is saved."""
    build = cache(application)
    warnings = Warnings()
    logging.getLogger("baton_context").addHandler(warnings)

    async def take(setup, turn):
        try:
            answer, streamed, saved = await build(setup).take(turn)
        except Exception as error:
            traceback.print_exc()
            return {"error": f"{type(error).__name__}: {error}"}
        return {"answer": answer, "streamed": streamed, "saved": saved}

    async def take_at_once(setup, turns):
        return await asyncio.gather(*(take(Setup(**setup), Turn(**turn)) for turn in turns))

    with asyncio.Runner() as runner:
        for line in sys.stdin:
            warnings.seen.clear()
            outcomes = runner.run(take_at_once(**json.loads(line)))
            print(json.dumps({"outcomes": outcomes, "warnings": warnings.seen}), flush=True)
