"""What a folder's git repository is, found without running git.

`host-test/cases/rules.yaml` states the rule. A working folder is given by its real path.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .extensions import RepositoryFacts
from .files import PROJECT_SETTINGS_BYTES, read_head, write_atomically
from .host import Failed

ID_FILE = "baton-id"
LINE_BYTES = 4096
CONFIG_BYTES = 65_536


class _Repository(NamedTuple):
    main_folder: Path
    own_folder: Path | None
    """The folder with this checkout's `HEAD`."""
    git_folder: Path | None
    """Git's common folder, unless it may be another repository's."""


class Repositories:
    """Finds repositories for one user, by default the one who runs this process."""

    def __init__(self, home: Path | None = None) -> None:
        # Unlike `Path.home`, this does not raise where no home folder is known.
        self._home = _real_path(home or Path(os.path.expanduser("~")))

    def facts_of(self, folder: Path) -> RepositoryFacts:
        repository = self._find(folder)
        if not repository:
            return RepositoryFacts(_settings_in(folder.parents))
        main_folder, own_folder, git_folder = repository
        around_main = (main_folder, *main_folder.parents)
        elsewhere = [other for other in around_main if not folder.is_relative_to(other)]
        return RepositoryFacts(
            enclosing_settings=_settings_in([*folder.parents, *elsewhere]),
            main_folder=main_folder,
            branch=_branch(own_folder) if own_folder else "",
            git_folder=git_folder,
            id=_read_id(git_folder),
        )

    def id_of(self, folder: Path) -> str | None:
        """`folder` is a working folder or a git folder."""
        # A folder that is gone has no id, whatever lies around its place or a link there leads to.
        if _real_path(folder) != folder:
            return None
        is_git_folder = _holds_head(folder) and not os.path.exists(folder / ".git")
        return _read_id(folder if is_git_folder else self._git_folder(folder))

    def write_id(self, folder: Path, new_id: str) -> None:
        if not re.fullmatch("[0-9a-f]{1,64}", new_id):
            raise Failed("not a repository's id")
        git_folder = self._git_folder(folder)
        if git_folder is None:
            raise Failed("this session has no git folder")
        try:
            write_atomically(git_folder / ID_FILE, f"{new_id}\n".encode())
        except OSError as error:
            raise Failed(error) from error

    def _git_folder(self, folder: Path) -> Path | None:
        repository = self._find(folder)
        return repository.git_folder if repository else None

    def _find(self, folder: Path) -> _Repository | None:
        candidates = (folder, *folder.parents)
        top = next((each for each in candidates if os.path.exists(each / ".git")), None)
        # A repository of dotfiles would otherwise give all the user's other folders one memory.
        if top is None or (top != folder and top == self._home):
            return None
        entry = top / ".git"
        if os.path.islink(entry):
            own = _real_path(entry)
        elif os.path.isdir(entry):
            return _Repository(top, entry, entry)
        else:
            own = _follow(top, ".git", "gitdir: ")
        if own and (common := _common_folder_of_worktree(top, own)):
            return _Repository(common.parent if common.name == ".git" else common, own, common)
        return _Repository(top, own, own if own and _may_belong_to(top, own) else None)


def _settings_in(folders: Iterable[Path]) -> list[str]:
    texts = (_read_text(folder / ".baton.json", PROJECT_SETTINGS_BYTES) for folder in folders)
    return [text for text in texts if text is not None]


def _branch(own_folder: Path) -> str:
    branch = _after("ref: refs/heads/", _read_line(own_folder / "HEAD"))
    # With reftable, `HEAD` always names `.invalid`, and git's own tables hold the branch.
    return "" if branch == ".invalid" else branch


def _common_folder_of_worktree(top: Path, own: Path) -> Path | None:
    # A downloaded folder could name any repository, but only a real worktree is named in turn.
    if _follow(own, "gitdir") != top / ".git":
        return None
    common = _follow(own, "commondir")
    return common if common and own.parent == common / "worktrees" else None


def _may_belong_to(top: Path, git_folder: Path) -> bool:
    """A separate git folder has no pointer back, so this rules out what is plainly another's."""
    is_of_a_worktree = any(
        above.name == "worktrees" and _holds_head(above.parent) for above in git_folder.parents
    )
    is_bare_elsewhere = not git_folder.is_relative_to(top) and _is_bare(git_folder)
    return _holds_head(git_folder) and not is_of_a_worktree and not is_bare_elsewhere


def _holds_head(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD")


def _is_bare(git_folder: Path) -> bool:
    config = _read_text(git_folder / "config", CONFIG_BYTES) or ""
    return bool(re.search("(?im)^bare=true", re.sub("[ \t]", "", config)))


def _follow(folder: Path, file: str, prefix: str = "") -> Path | None:
    """The real path of what a file in `folder` names after `prefix`."""
    path = _after(prefix, _read_line(folder / file))
    return _real_path(folder / path) if path else None


def _after(prefix: str, text: str) -> str:
    return text.removeprefix(prefix) if text.startswith(prefix) else ""


def _read_id(git_folder: Path | None) -> str | None:
    # A link could put the start of any of the user's files into the store.
    if git_folder is None or os.path.islink(git_folder / ID_FILE):
        return None
    return _read_line(git_folder / ID_FILE) or None


def _read_line(path: Path) -> str:
    return (_read_text(path, LINE_BYTES) or "").strip(" \t\n\f\r")


def _read_text(path: Path, max_bytes: int) -> str | None:
    # Opening a pipe would block.
    if not os.path.isfile(path):
        return None
    try:
        return read_head(path, max_bytes).decode(errors="replace")
    except OSError:
        return None


def _real_path(path: Path) -> Path | None:
    try:
        return Path(os.path.realpath(path, strict=True))
    except (OSError, ValueError):
        return None
