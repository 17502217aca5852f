"""Performs each of the guest's effects, on the machine or by one of the host's handlers."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from . import extensions as other
from .host import (
    Answer,
    Failed,
    Handlers,
    Opening,
    Question,
    Replacement,
    Rows,
    Successor,
    Unsupported,
)
from .machine import Machine
from .recent import recent_steps
from .store import perform_on_store
from .values import DONE, MISSING, UNSUPPORTED, Case, Fields, bulk, content, failed

_Handler = TypeVar("_Handler")

_ABILITIES = {
    "inject": "inject",
    "submit": "submit",
    "ask_model": "ask-model",
    "replace_context": "replace-context",
    "request_compaction": "request-compaction",
    "open_session": "open-session",
}


def perform(effect: Case, machine: Machine, handlers: Handlers) -> Case | Future[Case]:
    """A future stands for an outcome that the host gives only after its hook has returned."""
    try:
        return _perform(effect, machine, handlers)
    except Unsupported:
        return UNSUPPORTED
    except Failed as cause:
        return failed(cause)


def _perform(effect: Case, machine: Machine, handlers: Handlers) -> Case | Future[Case]:
    fields = effect.fields or {}
    match effect.tag:
        case "describe":
            return Case("described", _situation(machine, handlers))
        case "read-project-settings":
            return machine.read_project_settings(_project(machine, handlers))
        case "read-transcript":
            read = _supplied(handlers.get("read_transcript"))
            return _chunk(read(fields["position"], fields["max_bytes"]))
        case "read-tail":
            return recent_steps(_supplied(handlers.get("live_steps"))())
        case "notify":
            return _done(handlers.get("notify"), fields["text"])
        case "reply":
            return _done(handlers.get("reply"), Answer(**fields))
        case "inject":
            return _done(handlers.get("inject"), fields["text"])
        case "submit":
            return _done(handlers.get("submit"), fields["text"])
        case "ask-model":
            text = _supplied(handlers.get("ask_model"))(Question(**fields))
            return Case("answered", {"text": text})
        case "replace-context":
            return _done(handlers.get("replace_context"), Replacement(**fields))
        case "request-compaction":
            return _done(handlers.get("request_compaction"))
        case "open-session":
            opening = _supplied(handlers.get("open_session"))(Successor(**fields))
            return _opened_later(opening) if isinstance(opening, Future) else _opened(opening)
        case "other":
            return _perform_other(other.other_effect(fields), machine, handlers)
    return perform_on_store(effect, machine.store())


def _perform_other(effect: other.OtherEffect | None, machine: Machine, handlers: Handlers) -> Case:
    match effect:
        case other.ReadRecent(max_bytes):
            return recent_steps(_supplied(handlers.get("live_steps"))(), max_bytes)
        case other.CarryImages():
            return DONE if _supplied(handlers.get("carry_images"))(effect) else MISSING
        case other.RecordAgain():
            return _done(handlers.get("record_again"))
        # To the system, any other number names a group of processes.
        case other.FindProcess(process_id) if process_id.isdecimal() and int(process_id) > 0:
            return DONE if machine.is_alive(int(process_id)) else MISSING
        case other.ReadRepositoryId(folder):
            found = machine.repositories().id_of(Path(folder))
            return content(found.encode()) if found else MISSING
        case other.WriteRepositoryId(new_id):
            machine.repositories().write_id(_project(machine, handlers), new_id)
            return DONE
        case other.ReadFile():
            return machine.read_file(_project(machine, handlers), effect)
        case other.WriteFile():
            parts = _supplied(handlers.get("file_parts"))
            machine.write_file(_project(machine, handlers), effect, parts)
            return DONE
    return UNSUPPORTED


def _situation(machine: Machine, handlers: Handlers) -> Fields:
    description, project = _supplied(handlers.get("describe"))(), _project(machine, handlers)
    variables = machine.environment()
    return {
        "host": {
            "name": description.name,
            "abilities": [ability for name, ability in _ABILITIES.items() if name in handlers],
            "inject_limit": description.inject_limit,
            "recall_tool": description.recall_tool,
            "store_path": machine.store().path,
            "extra": other.host_extra(description),
        },
        "audience": description.audience,
        "project": str(project),
        "title": description.title,
        "transcript": description.transcript and description.transcript._asdict(),
        "profile": description.profile,
        "reading": description.reading._asdict(),
        "environment": other.pairs(
            {name: value for name, value in variables.items() if name.startswith("BATON_")}
        ),
        "extra": other.situation_extra(machine.repositories().facts_of(project)),
    }


def _project(machine: Machine, handlers: Handlers) -> Path:
    return machine.real_path(_supplied(handlers.get("folder"))())


def _supplied(handler: _Handler | None) -> _Handler:
    if handler is None:
        raise Unsupported
    return handler


def _done(handler: Callable[..., object] | None, *arguments: object) -> Case:
    _supplied(handler)(*arguments)
    return DONE


def _chunk(rows: Rows | None) -> Case:
    if rows is None:
        return MISSING
    chunk = {"data": bulk(rows.text), "next": rows.next, "last": rows.is_last}
    return Case("chunk", chunk | {"extra": other.chunk_extra(rows.live_row)})


def _opened(opening: Opening) -> Case:
    return Case("opened", opening._asdict())


def _opened_later(opening: Future[Opening]) -> Future[Case]:
    outcome: Future[Case] = Future()

    def settle(_: object) -> None:
        error = opening.exception()
        outcome.set_result(failed(error) if error else _opened(opening.result()))

    opening.add_done_callback(settle)
    return outcome
