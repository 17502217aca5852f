"""Puts a question to the process's one instance of the component, and performs its effects."""

import atexit
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ._files import COMPONENT, WORDING, cache_folder
from ._history import read_lines
from .driver import DONE, Answer, Case, Driver, FolderStore, Store, failed
from .driver.extensions import pairs
from .driver.session import stamp
from .driver.store import perform_on_store

DEFAULT_STORE = "~/.baton-context"

log = logging.getLogger("baton_context")

DRIVER = Driver(COMPONENT, WORDING["library_stopped"], cache_folder, may_fork=True)
atexit.register(DRIVER.close)


class BatonError(Exception):
    """`erase` or `expire` could not do its work. The message gives the cause."""


class Stopped(BatonError):
    """The guest gave no answer, even on a new instance."""


@dataclass(frozen=True)
class Caller:
    """Who asks: what goes with each question, whichever it is."""

    store: Store | None
    retain: int | str | None
    idle: str | None
    session_id: str | None = None
    scope: str | None = None

    def ask(self, moment: str, fields: Mapping[str, object], lines: Sequence[bytes] = ()) -> str:
        """Raises BatonError if the guest's answer is a failure, and `Stopped` if it has none."""
        all_fields = pairs(
            {**fields, "scope": self.scope, "retain": self.retain, "idle": self.idle}
        )
        question = Case("other", {"name": moment, "fields": all_fields})
        # The driver drops an instance that has stopped, so the second try is on a new one.
        answer = self._run(question, lines) or self._run(question, lines)
        if answer is None:
            raise Stopped(DRIVER.last_failure)
        if answer.failed:
            raise BatonError(answer.text)
        return answer.text

    def _run(self, question: Case, lines: Sequence[bytes]) -> Answer | None:
        answers: list[Answer] = []

        def perform(effect: Case) -> Case:
            match effect:
                case Case("read-transcript", {"position": position, "max_bytes": max_bytes}):
                    return read_lines(lines, position, max_bytes)
                case Case("notify", {"text": text}):
                    log.warning("%s", text)
                    return DONE
                case Case("reply", {"text": text, "failed": has_failed}):
                    answers.append(Answer(text, has_failed))
                    return DONE
            return self._perform_on_store(effect)

        DRIVER.run("on-turn", {"stamp": stamp(self.session_id or ""), "moment": question}, perform)
        return answers[0] if answers else None

    def _perform_on_store(self, effect: Case) -> Case:
        try:
            store = FolderStore(DEFAULT_STORE) if self.store is None else self.store
        except RuntimeError:
            return failed(f"there is no home folder for {DEFAULT_STORE}: give Baton a store")
        return perform_on_store(effect, store)
