"""What a host runs on: its store, files, environment and processes."""

import os
from collections.abc import Mapping
from pathlib import Path

from .extensions import ReadFile, WriteFile
from .files import read_project_settings
from .host import Failed, Unsupported
from .repository import Repositories
from .rules import store_folder, with_home
from .store import FolderStore, Store
from .user_files import read_user_file, write_user_file
from .values import Case


class Machine:
    """This computer. A session reaches it only through these methods.

    The defaults are looked up at each use, since a host may set variables after it loads Baton.
    """

    def __init__(self, store: Store | None = None, home: Path | None = None) -> None:
        self._store = store
        self._home = home

    def store(self) -> Store:
        return self._store or FolderStore(store_folder(os.environ.get("BATON_HOME")).absolute())

    def repositories(self) -> Repositories:
        return Repositories(self._home)

    def real_path(self, folder: Path) -> Path:
        return folder.resolve()

    def read_project_settings(self, folder: Path) -> Case:
        return read_project_settings(folder)

    def read_file(self, folder: Path, span: ReadFile) -> Case:
        try:
            return read_user_file(folder / with_home(Path(span.path), self._home), span)
        except OSError as error:
            raise Failed(error) from error

    def write_file(self, folder: Path, part: WriteFile, earlier_parts: list[str]) -> None:
        try:
            write_user_file(folder / with_home(Path(part.path), self._home), part, earlier_parts)
        except OSError as error:
            raise Failed(error) from error

    def environment(self) -> Mapping[str, str]:
        return os.environ

    def process_id(self) -> int:
        return os.getpid()

    def is_alive(self, process_id: int) -> bool:
        # On Windows, signal 0 would interrupt the process.
        if os.name != "posix":
            raise Unsupported
        try:
            os.kill(process_id, 0)
        except OSError:
            return False
        return True
