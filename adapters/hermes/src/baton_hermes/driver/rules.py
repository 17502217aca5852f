"""What must be the same on every host. `host-test/cases/rules.yaml` states each rule."""

import re
from pathlib import Path

from .values import Fields


def recall_line(arguments: Fields) -> str:
    """The command for a call of the recall tool."""
    words, turn = _text(arguments.get("query")), _text(arguments.get("turn"))
    # A query comes first, since a model may fill `turn` with a 0.
    if not words and re.fullmatch("[0-9]+", turn):
        return f"recall --turn {turn}"
    return f"recall -- {words}"


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if type(value) in (str, int) else ""


def count_tokens(
    input: int = 0, cache_read: int = 0, cache_write: int = 0, output: int = 0
) -> int | None:
    """A reading's `counted`. The reply is part of the context from now on, so it counts."""
    request = input + cache_read + cache_write
    return request + output if request else None


def store_folder(chosen: str | None, home: Path | None = None) -> Path:
    """The store's folder, given `BATON_HOME`."""
    path = Path(chosen or "~/.baton")
    # No shell has expanded a `~` that comes from a settings file.
    return (home or Path.home()).joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path
