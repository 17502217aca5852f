"""The store's five calls, the effects that they serve, and the store that is a folder."""

import os
import re
import shutil
import stat
from abc import ABC, abstractmethod
from pathlib import Path

from .files import make_folders, read_head, write_atomically
from .values import DONE, MISSING, UNSUPPORTED, Case, content, failed

MAX_FILE_BYTES = 4 << 20

_SEGMENT = r"[a-z0-9_-][a-z0-9._-]{0,99}"
_KEY = re.compile(f"{_SEGMENT}(/{_SEGMENT}){{0,7}}")


class Store(ABC):
    """Keys are segments joined by `/`, and are checked before they reach one of the five calls.

    Calls may come from several threads at once. One that cannot be served raises OSError.
    """

    path: str = ""
    """Where the user of a coding agent is told that the store is."""

    @abstractmethod
    def read(self, key: str) -> bytes | None:
        """None if the key is not there."""

    @abstractmethod
    def write(self, key: str, text: str) -> None:
        """A reader sees all of the text or none."""

    @abstractmethod
    def create(self, key: str, text: str) -> bool:
        """For one caller alone. False if the key was there already."""

    @abstractmethod
    def list(self, key: str) -> list[str] | None:
        """The segments that directly follow this key, in any order. None if it is not there."""

    @abstractmethod
    def remove(self, key: str) -> None:
        """Remove the key and all below it, if there is any."""


def perform_on_store(effect: Case, store: Store) -> Case:
    """Any effect that is not one of the store's is `unsupported`."""
    try:
        match effect:
            case Case(_, {"key": key}) if not _KEY.fullmatch(key):
                return failed(f"{key[:200]!r} is not a store key")
            case Case("read-key", {"key": key}):
                data = store.read(key)
                return MISSING if data is None else content(data)
            case Case("write-key", {"key": key, "text": text}):
                store.write(key, text)
                return DONE
            case Case("create-key", {"key": key, "text": text}):
                return DONE if store.create(key, text) else Case("exists")
            case Case("list-keys", {"key": key}):
                names = store.list(key)
                return MISSING if names is None else Case("listed", {"names": names})
            case Case("remove-key", {"key": key}):
                store.remove(key)
                return DONE
    except OSError as error:
        return failed(error)
    return UNSUPPORTED


class FolderStore(Store):
    """A folder that the guest cannot leave. It is made at the first write, for this user alone."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = str(Path(folder).expanduser().absolute())

    def read(self, key: str) -> bytes | None:
        file = self._locate(key)
        try:
            # Opening a pipe would wait for ever.
            if not stat.S_ISREG(file.stat().st_mode):
                raise OSError(f"{file} is not a regular file")
            data = read_head(file, MAX_FILE_BYTES + 1)
        except FileNotFoundError:
            return None
        if len(data) > MAX_FILE_BYTES:
            raise OSError(f"{file} is over {MAX_FILE_BYTES >> 20} MiB")
        return data

    def write(self, key: str, text: str) -> None:
        write_atomically(self._locate(key), text.encode())

    def create(self, key: str, text: str) -> bool:
        path = self._locate(key)
        make_folders(path.parent)
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                if text:
                    file.write(text.encode())
                    file.flush()
                    os.fsync(file.fileno())
        except FileExistsError:
            return False
        except OSError:
            # A claim that nobody holds would block everybody.
            path.unlink(missing_ok=True)
            raise
        return True

    def list(self, key: str) -> list[str] | None:
        try:
            names = os.listdir(self._locate(key))
        except FileNotFoundError:
            return None
        return [name for name in names if re.fullmatch(_SEGMENT, name)]

    def remove(self, key: str) -> None:
        path = self._locate(key)
        if path.is_dir():
            shutil.rmtree(path, onerror=_raise_unless_gone)
        else:
            path.unlink(missing_ok=True)

    def _locate(self, key: str) -> Path:
        path = Path(os.path.realpath(self.path), key)
        if Path(os.path.realpath(path)) != path:
            raise PermissionError(f"{key!r} passes through a link")
        return path


def _raise_unless_gone(
    _call: object, _path: str, failure: tuple[object, BaseException, object]
) -> None:
    """Another process may be removing the same folder."""
    if not isinstance(failure[1], FileNotFoundError):
        raise failure[1]
