"""Runs Baton's component for any Python host. `wit/baton.wit` states the contract."""

from .loop import Driver, Entry, Perform, Task, advance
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
    "Store",
    "Task",
    "advance",
    "failed",
    "read_project_settings",
]
