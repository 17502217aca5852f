"""The conformance protocol over the Python driver: `python.py CACHE_FOLDER COMPONENT`."""

import json
import logging
import sys
from pathlib import Path
from typing import Any

from baton_hermes.driver import (
    Case,
    Driver,
    Repositories,
    Store,
    count_tokens,
    read_project_settings,
    recall_line,
    store_folder,
)

# The runner hears of a stopped task through the protocol.
logging.getLogger("baton_hermes").setLevel(logging.ERROR)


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
        case {"recall-line": arguments}:
            return recall_line(arguments)
        case {"count-tokens": usage}:
            return count_tokens(**from_wire(usage))
        case {"repository": {"home": home, "read-id": str(folder)}}:
            return Repositories(Path(home)).read_id(folder)
        case {"repository": {"folder": folder, "home": home, "write-id": str(new_id)}}:
            return Repositories(Path(home)).write_id(Path(folder), new_id)
        case {"repository": {"folder": folder, "home": home}}:
            return Repositories(Path(home)).describe(Path(folder))
    return read_project_settings(Path(rule["project-settings"]))


class Shim:
    driver: Driver
    store: Store

    def __init__(self, cache: Path, component: Path) -> None:
        self.cache = cache
        self.component = component

    def next_answer(self) -> dict[str, Any]:
        """Serve requests until one answers an effect."""
        for line in sys.stdin.buffer:
            match json.loads(line):
                case {"open": folder}:
                    self.driver = Driver(self.component, "Stopped: {cause}", self.cache)
                    self.store = Store(Path(folder))
                case {"call": {"entry": entry, "event": event}}:
                    report("ended", self.driver.run(entry, from_wire(event), self.perform))
                case {"apply": rule}:
                    report("applied", apply(rule))
                case answer:
                    return dict(answer)
        sys.exit()

    def perform(self, effect: Case) -> Case:
        report("effect", effect)
        answer = self.next_answer()
        if "outcome" in answer:
            return Case(*from_wire(answer["outcome"]))
        outcome = self.store.perform(effect)
        report("performed", outcome)
        return outcome


if __name__ == "__main__":
    Shim(*map(Path, sys.argv[1:])).next_answer()
