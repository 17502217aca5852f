"""The process's one instance of the component, which all its sessions share."""

import json
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from ._driver import Driver, Guest, Machine

NAME = "baton"
RECALL_TOOL = "baton_recall"

_PACKAGE = Path(__file__).parent
WORDING: dict[str, Any] = json.loads((_PACKAGE / "wording.json").read_bytes())
_CACHE = get_hermes_home() / "cache" / NAME
GUEST = Guest(Driver(_PACKAGE / "baton.wasm", WORDING["stopped"], _CACHE), Machine())
RECALL_SCHEMA = {
    "name": RECALL_TOOL,
    "description": WORDING["recall_description"],
    "parameters": {"type": "object", "properties": WORDING["recall_properties"]},
}
