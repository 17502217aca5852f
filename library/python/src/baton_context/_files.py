"""Finds the component, its wording, and a place for its compiled code."""

import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from .driver.files import make_private


def _component_and_wording() -> tuple[Path, Path]:
    package = Path(__file__).parent
    if (package / "wording.json").exists():
        return package / "baton.wasm", package / "wording.json"
    # In a checkout, both are still where a wheel's build takes them from.
    repository = package.resolve().parents[3]
    component = os.environ.get("BATON_COMPONENT") or repository / "target/baton.wasm"
    return Path(component).absolute(), repository / "guest/src/wording/adapters.json"


COMPONENT, _WORDING_FILE = _component_and_wording()
WORDING: dict[str, Any] = json.loads(_WORDING_FILE.read_bytes())


def cache_folder() -> Path | None:
    """A server's user may have no home to write in, and compiling takes seconds at each start."""
    for locate in (_in_users_cache, _in_temporary_folder):
        # Python raises these if it finds no home, or no temporary folder.
        with suppress(RuntimeError, OSError):
            folder = locate()
            if make_private(folder) and os.access(folder, os.W_OK):
                return folder
    return None


def _in_users_cache() -> Path:
    chosen = Path(os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "baton-context"


def _in_temporary_folder() -> Path:
    # On Windows, each user has a temporary folder of their own.
    user = "cache" if sys.platform == "win32" else os.getuid()
    return Path(tempfile.gettempdir(), f"baton-context-{user}")
