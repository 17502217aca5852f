"""What the guest asks about the machine: a folder's repository, and whether a process lives."""

import os
from pathlib import Path

from .values import DONE, MISSING, UNSUPPORTED, Case


def describe_repository(folder: Path) -> dict[str, str]:
    """The `repository` and the `branch` of a situation's `extra`. Outside git there are none."""
    top = next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)
    if top is None:
        return {}
    own = (top / (_read(top / ".git").removeprefix("gitdir: ") or ".git")).resolve()
    main = top
    # A downloaded folder could name any repository, but only a real worktree is named in turn.
    if own.parent.name == "worktrees" and (own / _read(own / "gitdir")).resolve() == top / ".git":
        common = own.parent.parent
        main = common.parent if common.name == ".git" else common
    return {"repository": str(main), "branch": _read(own / "HEAD").partition("refs/heads/")[2]}


def find_process(process_id: str) -> Case:
    # On Windows, signal 0 would interrupt the process.
    if os.name != "posix" or not process_id.isdecimal():
        return UNSUPPORTED
    try:
        os.kill(int(process_id), 0)
    except OSError:
        return MISSING
    return DONE


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip() if path.is_file() else ""
    except OSError:
        return ""
