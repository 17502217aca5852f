"""Every name that extends a type of `wit/baton.wit`, with its fields. Only this module has them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from .values import Case, Fields

# `effect.other`


class ReadRecent(NamedTuple):
    max_bytes: int


class CarryImages(NamedTuple):
    number: int
    """How many of the last images that the user attached."""
    label: str
    """The text that goes before them."""


class RecordAgain(NamedTuple):
    pass


class FindProcess(NamedTuple):
    id: str


class ReadRepositoryId(NamedTuple):
    folder: str


class WriteRepositoryId(NamedTuple):
    id: str


class ReadFile(NamedTuple):
    path: str
    position: int
    max_bytes: int


class WriteFile(NamedTuple):
    path: str
    text: str
    has_more: bool


OtherEffect: TypeAlias = (
    ReadRecent
    | CarryImages
    | RecordAgain
    | FindProcess
    | ReadRepositoryId
    | WriteRepositoryId
    | ReadFile
    | WriteFile
)


def other_effect(extension: Fields) -> OtherEffect | None:
    """None for a name that this driver does not know."""
    match extension["name"], {pair["name"]: pair["value"] for pair in extension["fields"]}:
        case "read-recent", {"max-bytes": max_bytes}:
            return ReadRecent(int(max_bytes))
        case "carry-images", {"count": count, "label": label}:
            return CarryImages(int(count), label)
        case "record-again", _:
            return RecordAgain()
        case "find-process", {"id": process_id}:
            return FindProcess(process_id)
        case "read-repository-id", {"folder": folder}:
            return ReadRepositoryId(folder)
        case "write-repository-id", {"id": new_id}:
            return WriteRepositoryId(new_id)
        case "read-file", {"path": path, "position": position, "max-bytes": max_bytes}:
            return ReadFile(path, int(position), int(max_bytes))
        case "write-file", {"path": path, "text": text, **flags}:
            return WriteFile(path, text, flags.get("has-more") == "true")
    return None


# `moment.other`

Activity: TypeAlias = Literal["working", "waiting", "stopped"]
"""The agent is in a turn, waits for the user, or has just been stopped by the user."""


def record_moment(activity: Activity, process_id: int) -> Case:
    fields = {
        "is-working": activity == "working",
        "is-stopped": activity == "stopped",
        "process": process_id,
    }
    return Case("other", {"name": "record", "fields": pairs(fields)})


# `turn-event.extra`


def prompt_extra(*, follows_rewind: bool, is_context_empty: bool) -> list[Fields]:
    return pairs({"follows-rewind": follows_rewind, "is-context-empty": is_context_empty})


def recall_extra(arguments: Fields) -> list[Fields]:
    return pairs({"tool-arguments": json.dumps(arguments)})


def refusal_extra(*, is_overflow: bool) -> list[Fields]:
    return pairs({"is-overflow": is_overflow})


# `chunk.extra`


def chunk_extra(live_row: str | None) -> list[Fields]:
    return pairs({"live-row": live_row})


# `host.extra`

Feature: TypeAlias = Literal["handoff", "replacement", "new-session", "note", "wall"]


@dataclass(kw_only=True)
class HostFacts:
    name: str
    version: str | None = None
    lacks: Mapping[Feature, str] = field(default_factory=dict)
    """For each feature, the calls that the adapter has found missing in its host."""
    compaction_off: str | None = None
    """If the user has switched off the compaction that Baton needs: the command to switch it on."""
    context_engine: str | None = None
    """Another engine that holds Baton's slot."""
    is_agents_shell: bool = False
    set_up_at_ms: int | None = None
    """For `doctor`: when the adapter or the host's settings last changed."""
    session_began_at_ms: int | None = None
    """For `doctor`: when the latest session that has a reply began."""


def host_extra(facts: HostFacts) -> list[Fields]:
    of_this_host = {
        "version": facts.version,
        **{f"lacks-{feature}": missing for feature, missing in facts.lacks.items()},
        "compaction-off": facts.compaction_off,
        "set-up-at-ms": facts.set_up_at_ms,
        "session-began-at-ms": facts.session_began_at_ms,
    }
    return pairs(
        {f"{name}:{facts.name}": value for name, value in of_this_host.items()}
        | {"context-engine": facts.context_engine, "is-agents-shell": facts.is_agents_shell}
    )


# `situation.extra`


class RepositoryFacts(NamedTuple):
    enclosing_settings: list[str]
    """The text of each `.baton.json` above the working folder, or in or above the main folder."""
    main_folder: Path | None = None
    branch: str | None = None
    git_folder: Path | None = None
    id: str | None = None


def situation_extra(facts: RepositoryFacts) -> list[Fields]:
    repository = {
        "repository": facts.main_folder,
        "branch": facts.branch,
        "git-folder": facts.git_folder,
        "repository-id": facts.id,
    }
    settings = [{"name": "enclosing-settings", "value": text} for text in facts.enclosing_settings]
    return pairs(repository) + settings


def pairs(values: Mapping[str, object]) -> list[Fields]:
    """Leaves out what is None or False."""
    return [
        {"name": name, "value": "true" if value is True else str(value)}
        for name, value in values.items()
        if value is not None and value is not False
    ]
