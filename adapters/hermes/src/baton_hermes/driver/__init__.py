"""Runs Baton's component for any Python host. `wit/baton.wit` states the contract."""

from .loop import Driver, Entry, Perform, Task, advance
from .machine import find_process
from .repository import Repositories
from .rules import count_tokens, recall_line, store_folder
from .store import Store, read_project_settings
from .values import DONE, MISSING, UNSUPPORTED, Case, Fields, failed

__all__ = [
    "DONE",
    "MISSING",
    "UNSUPPORTED",
    "Case",
    "Driver",
    "Entry",
    "Fields",
    "Perform",
    "Repositories",
    "Store",
    "Task",
    "advance",
    "count_tokens",
    "failed",
    "find_process",
    "read_project_settings",
    "recall_line",
    "store_folder",
]
