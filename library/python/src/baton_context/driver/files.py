"""Reading and writing files, and among them a project's settings."""

import os
import sys
import tempfile
from pathlib import Path

from .values import MISSING, Case, content, failed

PROJECT_SETTINGS_BYTES = 65_537


def read_project_settings(project: Path) -> Case:
    path = project / ".baton.json"
    if not path.exists():
        return MISSING
    # A cloned project could make this name a link to a pipe, which would never end.
    if not path.is_file():
        return failed(f"{path} is not a regular file")
    return content(read_head(path, PROJECT_SETTINGS_BYTES))


def make_folders(folder: Path) -> None:
    """Unlike `mkdir(parents=True)`, make the parents private too."""
    if not folder.parent.exists():
        make_folders(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def make_private(folder: Path) -> bool:
    """Make the folder if need be. False if that fails, or if it is open to another user."""
    try:
        make_folders(folder)
        status = folder.lstat()
    except OSError:
        return False
    if sys.platform == "win32":
        return True
    return status.st_uid == os.getuid() and not status.st_mode & 0o077


def write_atomically(path: Path, data: bytes) -> None:
    make_folders(path.parent)
    descriptor, temporary = tempfile.mkstemp(prefix=".", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def read_head(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)
