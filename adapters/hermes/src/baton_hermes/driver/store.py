"""The effects on files: the store, and a project's settings."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from .rules import store_folder
from .values import DONE, MISSING, UNSUPPORTED, Case, failed

MAX_FILE_BYTES = 4 << 20
PROJECT_SETTINGS_BYTES = 65_537

_SEGMENT = r"[a-z0-9_-][a-z0-9._-]{0,99}"
_KEY = re.compile(f"{_SEGMENT}(/{_SEGMENT}){{0,7}}")


class Store:
    """A folder that the guest reaches by key, and cannot leave."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = (root or store_folder(os.environ.get("BATON_HOME"))).absolute()

    def perform(self, effect: Case) -> Case:
        """Perform an effect on the store. Any other effect is `unsupported`."""
        try:
            match effect:
                case Case("read-key", {"key": key}):
                    return _read(self._locate(key))
                case Case("write-key", {"key": key, "text": text}):
                    write_atomically(self._locate(key), text.encode())
                    return DONE
                case Case("create-key", {"key": key, "text": text}):
                    return _create(self._locate(key), text.encode())
                case Case("list-keys", {"key": key}):
                    return _list(self._locate(key))
                case Case("remove-key", {"key": key}):
                    return _remove(self._locate(key))
        except FileNotFoundError as error:
            return MISSING if effect.tag in ("read-key", "list-keys") else failed(error)
        except OSError as error:
            return failed(error)
        return UNSUPPORTED

    def _locate(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise PermissionError(f"{key[:200]!r} is not a store key")
        path = Path(os.path.realpath(self.root), key)
        if Path(os.path.realpath(path)) != path:
            raise PermissionError(f"{key!r} passes through a link")
        return path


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


def content(data: bytes) -> Case:
    # wasmtime-py passes a string some 400 times faster than a list of bytes.
    return Case("content", {"data": Case("text", {"text": data.decode(errors="replace")})})


def _read(path: Path) -> Case:
    data = read_head(path, MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        return failed(f"{path} is over {MAX_FILE_BYTES >> 20} MiB")
    return content(data)


def _create(path: Path, data: bytes) -> Case:
    make_folders(path.parent)
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
    except FileExistsError:
        return Case("exists")
    return DONE


def _list(path: Path) -> Case:
    return Case("listed", {"names": [name for name in os.listdir(path) if name[0] != "."]})


def _remove(path: Path) -> Case:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    return DONE
