"""WIT values as plain Python.

A record is a dict with snake_case keys, a variant is a `Case`, an enum is its WIT name and an
absent option is None. A record that goes to the guest may leave out its options and lists.
"""

import re
from typing import Any, NamedTuple, TypeAlias

Fields: TypeAlias = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


class Case(NamedTuple):
    """One case of a variant: its WIT name, and its record if it has one."""

    tag: str
    fields: Fields | None = None


class Utf8(NamedTuple):
    """A string that is encoded already, and so crosses faster. It must be valid."""

    data: bytes


DONE = Case("done")
MISSING = Case("missing")
UNSUPPORTED = Case("unsupported")


def failed(cause: object) -> Case:
    return Case("failed", {"text": str(cause)})


def content(data: bytes) -> Case:
    return Case("content", {"data": bulk(data.decode(errors="replace"))})


def bulk(text: str | Utf8) -> Case:
    # wasmtime-py passes a string some 400 times faster than a list of bytes.
    return Case("text", {"text": text})


def without_surrogates(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
