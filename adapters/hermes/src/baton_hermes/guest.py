"""The process's one instance of the component, which all its sessions share."""

import json
import secrets
import time
from pathlib import Path

from hermes_constants import get_hermes_home

from .driver import Driver, Fields

NAME = "baton"
RECALL_TOOL = "baton_recall"

_PACKAGE = Path(__file__).parent
WORDING: dict[str, str] = json.loads((_PACKAGE / "wording.json").read_bytes())
DRIVER = Driver(_PACKAGE / "baton.wasm", WORDING["stopped"], get_hermes_home() / "cache" / NAME)
RECALL_SCHEMA = {
    "name": RECALL_TOOL,
    "description": WORDING["recall_description"],
    "parameters": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": WORDING["recall_query"]},
            "turn": {"type": "integer", "description": WORDING["recall_turn"]},
        },
    },
}


def stamp(session: str) -> Fields:
    return {"session": session, "now_ms": time.time_ns() // 10**6, "nonce": secrets.token_hex(16)}
