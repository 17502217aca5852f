"""What must be the same on every host. `host-test/cases/rules.yaml` states each rule."""

import re
from pathlib import Path

from .values import Fields

_POSITIVE = re.compile("[1-9][0-9]*")


def recall_line(arguments: Fields) -> str:
    """The command for a call of the recall tool.

    A model may fill what it does not need with a 0, so a query comes first, and a step or a page
    of 0 counts as none.
    """
    words, turn = _text(arguments.get("query")), _text(arguments.get("turn"))
    step, page = _text(arguments.get("step")).removeprefix("#"), _text(arguments.get("page"))
    page_flag = f" --page {page}" if _POSITIVE.fullmatch(page) else ""
    if not words and _POSITIVE.fullmatch(step):
        return f"recall --step {step}{page_flag}"
    if not words and re.fullmatch("[0-9]+", turn):
        return f"recall --turn {turn}{page_flag}"
    period = "".join(_time_flag(name, _text(arguments.get(name))) for name in ("since", "until"))
    return f"recall{period} -- {words}"


def _time_flag(name: str, time: str) -> str:
    """The value is made one word, so that no part of it can pass for another flag."""
    word = re.sub(r"\s", "_", time)
    return f" --{name} {word}" if word else ""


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
