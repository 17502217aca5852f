"""An application's history as the guest reads it: one line of JSON for each message."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from enum import Enum

from .driver import Rows


def to_lines(messages: Sequence[object], name: str = "history") -> list[str]:
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise TypeError(f"{name} must be a list of messages, not {type(messages).__name__}")
    lines = []
    for index, message in enumerate(messages):
        try:
            line = to_json(message)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{name}[{index}] cannot be written as JSON: {error}") from error
        if not line.startswith("{"):
            raise TypeError(f"{name}[{index}] must be a message, not {type(message).__name__}")
        lines.append(line)
    return lines


def read_lines(lines: Sequence[str], position: int, max_bytes: int) -> Rows:
    end, size = position, 0
    while end < len(lines) and (end == position or size + len(lines[end]) < max_bytes):
        size += len(lines[end]) + 1
        end += 1
    return Rows("\n".join([*lines[position:end], ""]), end, is_last=end >= len(lines))


def to_json(value: object) -> str:
    try:
        return _STRICT.encode(value)
    except ValueError:
        # JSON has no NaN and no infinity.
        return _STRICT.encode(json.loads(_LENIENT.encode(value), parse_constant=lambda _: None))


def _plain(value: object) -> object:
    if hasattr(value, "model_dump") and not isinstance(value, type):
        return value.model_dump(by_alias=True, exclude_none=True, warnings=False)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Enum):
        return value.value
    # The guest needs no bytes. An object's default text holds its address, which would pass for
    # an edit in another process.
    if isinstance(value, bytes | bytearray) or type(value).__str__ is object.__str__:
        return None
    return str(value)


_LENIENT = json.JSONEncoder(ensure_ascii=False, skipkeys=True, default=_plain)
_STRICT = json.JSONEncoder(
    ensure_ascii=False, skipkeys=True, default=_plain, allow_nan=False, separators=(",", ":")
)
