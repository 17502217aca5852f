"""What must be the same on every host. `host-test/cases/rules.yaml` states each rule."""

from pathlib import Path


def count_tokens(
    input: int = 0, cache_read: int = 0, cache_write: int = 0, output: int = 0
) -> int | None:
    """A reading's `counted`. The reply is part of the context from now on, so it counts."""
    request = input + cache_read + cache_write
    return request + output if request else None


def store_folder(chosen: str | None, home: Path | None = None) -> Path:
    """The store's folder, given `BATON_HOME`."""
    return with_home(Path(chosen or "~/.baton"), home)


def with_home(path: Path, home: Path | None) -> Path:
    """No shell has expanded a `~` that comes from a settings file, or from a command in a host."""
    return (home or Path.home()).joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path
