"""Runs Baton's component for any Python host. Start at `Session`.

`wit/baton.wit` states the contract, and `Driver` is the bare loop under a session.
"""

from .extensions import CarryImages, Feature
from .files import read_project_settings
from .host import (
    Answer,
    Audience,
    Cause,
    Description,
    Failed,
    Handlers,
    Opening,
    Question,
    Reading,
    Replacement,
    Rows,
    Successor,
    Transcript,
    Unsupported,
)
from .loop import Driver, Entry, Perform, Task, advance
from .machine import Machine
from .recent import Role, Step
from .rules import count_tokens, store_folder
from .session import Guest, Session
from .store import FolderStore, Store
from .values import DONE, MISSING, UNSUPPORTED, Case, Fields, failed

__all__ = [
    "DONE",
    "MISSING",
    "UNSUPPORTED",
    "Answer",
    "Audience",
    "CarryImages",
    "Case",
    "Cause",
    "Description",
    "Driver",
    "Entry",
    "Failed",
    "Feature",
    "Fields",
    "FolderStore",
    "Guest",
    "Handlers",
    "Machine",
    "Opening",
    "Perform",
    "Question",
    "Reading",
    "Replacement",
    "Role",
    "Rows",
    "Session",
    "Step",
    "Store",
    "Successor",
    "Task",
    "Transcript",
    "Unsupported",
    "advance",
    "count_tokens",
    "failed",
    "read_project_settings",
    "store_folder",
]
