"""Checks what the application passes, so that a mistake is raised at the call that made it."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import TypeAlias, TypeVar
from uuid import UUID

_Run = TypeVar("_Run")
Scope: TypeAlias = str | Callable[[_Run], str | int | UUID | None] | None
"""An integration's option: a name, or a function of the framework's run."""
Idle: TypeAlias = str | bool | timedelta | None
"""The pause after which a prompt goes out with a brief: "off", "on" (an hour), or a time."""

MIN_WINDOW_TOKENS = 1_000
MAX_TOKENS = 2**32 - 1
MAX_RETAINED_DAYS = 36_500

# The guest reads the time, but is not compiled until the first request.
_UNIT = "s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?"
_SPAN = rf"([0-9]+(?:\.[0-9]+)?) ?({_UNIT}) ?"
_SECONDS_IN = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_NUMBER = re.compile(r"[0-9.]+")


def check_number(name: str, value: object, lowest: int, highest: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not lowest <= value <= highest:
        raise ValueError(f"{name} must be from {lowest:,} to {highest:,}, not {value:,}")


def check_window(window: object) -> None:
    if window is not None:
        check_number("window, in tokens,", window, MIN_WINDOW_TOKENS, MAX_TOKENS)


def check_retain(retain: object) -> None:
    if retain not in (None, "forever"):
        check_number('retain, unless it is "forever",', retain, 1, MAX_RETAINED_DAYS)


def idle_text(idle: object) -> str | None:
    """The option as the guest takes it."""
    wanted = '"off", "on", or a time of a second or more, such as "90m"'
    match idle:
        case None:
            return None
        case bool():
            return "on" if idle else "off"
        case timedelta() if idle >= timedelta(seconds=1):
            return f"{idle // timedelta(seconds=1)}s"
        case str() if idle.lower() in ("on", "off") or _seconds(idle.lower()) >= 1:
            return idle
        case int() | float() | str() if _NUMBER.fullmatch(str(idle)):
            raise ValueError(f"idle has no unit: it must be {wanted}, not {idle!r}")
        case timedelta() | str():
            raise ValueError(f"idle must be {wanted}, not {idle!r}")
    raise TypeError(f"idle must be {wanted}, not {idle!r}")


def _seconds(time: str) -> float:
    """Of a time such as "1h 30m". Zero for any other text."""
    if not re.fullmatch(f"({_SPAN})+", time):
        return 0
    return sum(float(number) * _SECONDS_IN[unit[0]] for number, unit in re.findall(_SPAN, time))


def check_name(name: str, value: object) -> None:
    """For a session's id and its scope."""
    if value is None:
        return
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string or None, not {type(value).__name__}")
    if not value:
        raise ValueError(f"{name} must not be empty: pass None if there is none")
    # All lone surrogates reach the guest as one character, which would join two users' names.
    if any("\ud800" <= character <= "\udfff" for character in value):
        raise ValueError(f"{name} must be valid Unicode, not {value!r}")


def check_scope(scope: Scope[_Run]) -> None:
    """What a function gives can be checked only in a run."""
    if not callable(scope):
        check_name("scope", scope)


def scope_name(scope: Scope[_Run], run: _Run) -> str | None:
    """Only numbers and UUIDs become text: that of any other object could be many users'."""
    name = scope(run) if callable(scope) else scope
    if isinstance(name, bool):
        raise TypeError(f"scope must give a name or None, not {name}")
    return str(name) if isinstance(name, int | UUID) else name
