"""Keeps an agent's requests inside the model's window, with no model call. Start at `Baton`.

`langchain`, `openai_agents` and `pydantic_ai` each add it to a framework in one line. `postgres` is
a store for replicas, and `driver` runs the component for a coding agent.
"""

from ._baton import Baton
from ._guest import BatonError
from ._request import Request
from ._session import Session
from ._tool import RECALL_TOOL
from .driver import FolderStore, Store

__all__ = ["RECALL_TOOL", "Baton", "BatonError", "FolderStore", "Request", "Session", "Store"]
