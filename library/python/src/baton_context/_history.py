"""An application's history as the guest reads it: one line of JSON for each message."""

import dataclasses
from collections.abc import Mapping, Sequence

import msgspec

from .driver import Case
from .driver.values import Utf8, bulk, without_surrogates

# A longer line may hold the bytes of a file, which the guest would count as text.
_MAX_UNCHECKED_BYTES = 16 << 10


def to_lines(messages: Sequence[object]) -> list[bytes]:
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise TypeError(f"history must be a list of messages, not {type(messages).__name__}")
    lines = []
    for index, message in enumerate(messages):
        try:
            line = to_json(message)
        except RecursionError:
            raise ValueError(f"history[{index}] holds itself, or is nested too deeply") from None
        if not line.startswith(b"{"):
            raise TypeError(f"history[{index}] must be a message, not {type(message).__name__}")
        lines.append(line)
    return lines


def read_lines(lines: Sequence[bytes], position: int, max_bytes: int) -> Case:
    """The outcome of `read-transcript`."""
    end, size = position, 0
    for line in lines[position:]:
        size += len(line) + 1
        if size > max_bytes and end > position:
            break
        end += 1
    data = bulk(Utf8(b"\n".join([*lines[position:end], b""])))
    return Case("chunk", {"data": data, "next": end, "last": end >= len(lines)})


def to_json(value: object) -> bytes:
    """Every request encodes the whole history, which takes Python's `json` six times as long."""
    try:
        line = _ENCODER.encode(value)
        if len(line) <= _MAX_UNCHECKED_BYTES:
            return line
    # msgspec asks `_plain` again and again about a key that it cannot write.
    except (TypeError, UnicodeEncodeError, RecursionError):
        pass
    return _ENCODER.encode(_cleaned(value))


def _cleaned(value: object) -> object:
    """The value without bytes, lone surrogates, and keys that JSON cannot have."""
    match value:
        case None | int() | float():
            return value
        case str():
            return without_surrogates(value)
        case bytes() | bytearray() | memoryview():
            return None
        case dict():
            return {without_surrogates(str(key)): _cleaned(item) for key, item in value.items()}
        case list() | tuple():
            return [_cleaned(item) for item in value]
    return _cleaned(_plain(value))


def _plain(value: object) -> object:
    if isinstance(value, type):
        return value.__name__
    if hasattr(value, "model_dump"):
        return value.model_dump(by_alias=True, exclude_none=True, warnings=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    # An object's default text holds its address, which would pass for an edit in another process.
    return None if type(value).__str__ is object.__str__ else str(value)


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)
