"""The conformance protocol over the Python driver: `python.py CACHE_FOLDER COMPONENT`.

The runner chooses each event's stamp and order, so events go straight to the loop. Effects and
rules take the same way as a `Session`'s.
"""

import json
import logging
import sys
from pathlib import Path
from typing import Any

from baton_context.driver import (
    Case,
    Description,
    Driver,
    FolderStore,
    Handlers,
    Machine,
    count_tokens,
    store_folder,
)
from baton_context.driver.effects import perform

# The runner hears of a stopped task through the protocol.
logging.getLogger("baton_context").setLevel(logging.ERROR)


def from_wire(value: Any) -> Any:
    match value:
        case {"tag": "bytes", "val": {"bytes": numbers}}:
            return Case("bytes", {"bytes": bytes(numbers)})
        case {"tag": tag}:
            return Case(tag, from_wire(value.get("val")))
        case dict():
            return {name.replace("-", "_"): from_wire(field) for name, field in value.items()}
        case list():
            return [from_wire(item) for item in value]
    return value


def to_wire(value: Any) -> Any:
    match value:
        case Case(tag, fields):
            return {"tag": tag, "val": to_wire(fields)}
        case dict():
            return {name.replace("_", "-"): to_wire(field) for name, field in value.items()}
        case list() | bytes():
            return [to_wire(item) for item in value]
    return value


def report(kind: str, value: object) -> None:
    print(json.dumps({kind: to_wire(value)}), flush=True)


def apply(rule: dict[str, Any]) -> object:
    match rule:
        case {"store-folder": {"chosen": chosen, "home": home}}:
            return str(store_folder(chosen, Path(home)))
        case {"count-tokens": usage}:
            return count_tokens(**from_wire(usage))
        case {"repository": {"folder": folder, "home": home} as given}:
            return apply_repository(given, Machine(home=Path(home)), Path(folder))
        case {"user-files": {"folder": folder, "home": home, "effects": effects}}:
            machine = Machine(home=Path(home))
            task: Handlers = {"folder": lambda: Path(folder), "file_parts": []}
            return [perform(from_wire(effect), machine, task) for effect in effects]
    return perform_in(Path(rule["project-settings"]), Case("read-project-settings"), Machine())


def apply_repository(rule: dict[str, Any], machine: Machine, folder: Path) -> object:
    def extension(name: str, field: str, value: str) -> Case:
        return Case("other", {"name": name, "fields": [{"name": field, "value": value}]})

    match rule:
        case {"read-id": str(other)}:
            return perform_in(folder, extension("read-repository-id", "folder", other), machine)
        case {"write-id": str(new_id)}:
            return perform_in(folder, extension("write-repository-id", "id", new_id), machine)
    outcome = perform_in(folder, Case("describe"), machine)
    return (outcome.fields or {})["extra"]


def perform_in(folder: Path, effect: Case, machine: Machine) -> Case:
    """As a session that works in this folder would."""
    description = Description(name="conformance", audience="script")
    outcome = perform(effect, machine, {"describe": lambda: description, "folder": lambda: folder})
    assert isinstance(outcome, Case)
    return outcome


class Shim:
    driver: Driver
    machine: Machine

    def __init__(self, cache: Path, component: Path) -> None:
        self.cache = cache
        self.component = component

    def next_answer(self) -> dict[str, Any]:
        """Serve requests until one answers an effect."""
        for line in sys.stdin.buffer:
            match json.loads(line):
                case {"open": folder}:
                    self.driver = Driver(self.component, "Stopped: {cause}", self.cache)
                    self.machine = Machine(FolderStore(folder))
                case {"call": {"entry": entry, "event": event}}:
                    report("ended", self.driver.run(entry, from_wire(event), self.ask))
                case {"apply": rule}:
                    report("applied", apply(rule))
                case answer:
                    return dict(answer)
        sys.exit()

    def ask(self, effect: Case) -> Case:
        report("effect", effect)
        answer = self.next_answer()
        if "outcome" in answer:
            return Case(*from_wire(answer["outcome"]))
        outcome = perform_in(Path(), effect, self.machine)
        report("performed", outcome)
        return outcome


if __name__ == "__main__":
    Shim(*map(Path, sys.argv[1:])).next_answer()
