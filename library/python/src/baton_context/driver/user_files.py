"""Performs `read-file` and `write-file`, on the files that a user names in a command."""

import codecs
from pathlib import Path

from .extensions import ReadFile, WriteFile
from .files import write_atomically
from .host import Failed
from .loop import MAX_EFFECT_BYTES
from .values import MISSING, Case, bulk


def read_user_file(path: Path, span: ReadFile) -> Case:
    if not path.exists():
        return MISSING
    # A pipe or a device might never end.
    if not path.is_file():
        raise Failed(f"{path} is not a regular file")
    with path.open("rb") as file:
        file.seek(span.position)
        data = file.read(min(span.max_bytes, MAX_EFFECT_BYTES))
        is_last = not file.read(1)
    text = _whole_characters(data, is_last)
    size = len(text.encode()) if text else len(data)
    part = bulk(text) if text else Case("bytes", {"bytes": data})
    return Case("chunk", {"data": part, "next": span.position + size, "last": is_last, "extra": []})


def write_user_file(path: Path, part: WriteFile, earlier_parts: list[str]) -> None:
    """Nothing reaches the disk before the last part, so a task that ends early leaves no file."""
    parts = [*earlier_parts, part.text]
    earlier_parts.clear()
    if not path.parent.is_dir():
        raise Failed(f"there is no folder {path.parent}")
    # The rename would put a file in the place of a link or a device.
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise Failed(f"{path} is not a regular file")
    if part.has_more:
        earlier_parts.extend(parts)
    else:
        write_atomically(path, "".join(parts).encode())


def _whole_characters(data: bytes, is_last: bool) -> str:
    """Text crosses far faster than bytes. Empty for damaged data, which the guest must see."""
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(data, final=is_last)
    except UnicodeDecodeError:
        return ""
