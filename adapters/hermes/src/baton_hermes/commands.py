"""The four ways to run a verb: in the terminal, in a chat, in the shell, and as a tool."""

import argparse
import json
import os
import sys
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from hermes_cli.plugins import PluginContext
from hermes_constants import get_hermes_home

from .caller import terminal
from .database import Database
from .driver import DONE, Case, Fields, recall_line
from .guest import DRIVER, NAME, WORDING
from .messages import Message
from .occasion import Abilities, Occasion
from .sessions import SESSIONS, Session, configured_engine
from .terminal import terminal_abilities, terminal_session

# Hermes gives a command no session. The gateway shows each message to a hook first, though,
# in the same asyncio task.
_dispatched: ContextVar[tuple[Any, Any] | None] = ContextVar("baton_dispatched", default=None)


class Command(Occasion):
    """Gathers the reply, and the notices that come with it."""

    def __init__(
        self,
        session: Session,
        abilities: Abilities | None = None,
        messages: list[Message] | None = None,
    ) -> None:
        super().__init__(session, abilities, messages)
        self.output: list[str] = []
        self.failed = False

    def run(self, line: str, style: str = "text") -> str:
        if not self._send("on-command", {"line": line, "style": style}):
            self.failed = True
            notice = DRIVER.last_failure or ""
            return json.dumps({"error": notice}, ensure_ascii=False) if style == "json" else notice
        return "\n".join(filter(None, self.output))

    def perform(self, effect: Case) -> Case | None:
        match effect:
            case Case("reply", {"text": text, "failed": failed}):
                self.failed = failed
                self.output.append(text)
                return DONE
        return super().perform(effect)

    def notify(self, text: str) -> None:
        self.output.append(text)

    def facts(self) -> dict[str, str]:
        """`doctor` compares these with the last sign that a hook has left."""
        facts = super().facts()
        with suppress(OSError):
            files = (Path(__file__), get_hermes_home() / "config.yaml")
            facts["set-up-at-ms"] = str(int(max(file.stat().st_ctime for file in files) * 1000))
        if self.session.database and (began := self.session.database.latest_beginning()):
            facts["session-began-at-ms"] = str(int(began * 1000))
        return facts


class ShellCommand(Command):
    def __init__(self, session: Session) -> None:
        super().__init__(session, {"inject": self._inject})

    def notify(self, text: str) -> None:
        print(text, file=sys.stderr)

    def host_facts(self) -> dict[str, str]:
        is_agents = any(map(os.environ.get, WORDING["agents_shell_variables"].split()))
        return super().host_facts() | {"is-agents-shell": str(is_agents).lower()}

    def project(self) -> Path:
        return Path.cwd().resolve()

    def transcript_source(self) -> str:
        database = self.session.database
        return self.session.id or (database and database.newest_in(self.project())) or ""

    def _inject(self, plain: Fields) -> Case:
        self.output.append(plain["text"])
        return DONE


def pre_gateway_dispatch(event: Any, session_store: Any, **_: Any) -> None:
    _dispatched.set((event, session_store))


def slash(context: PluginContext, line: str) -> str:
    if cli := terminal():
        session = terminal_session(cli)
        abilities = terminal_abilities(context, cli, session)
        return Command(session, abilities, cli.conversation_history).run(line)

    dispatched = _dispatched.get()
    _dispatched.set(None)
    if not dispatched:
        # Where the sender is not known, the command speaks for no session.
        return Command(Session("")).run(line)
    event, session_store = dispatched
    session = SESSIONS.get(session_store.get_or_create_session(event.source).session_id)
    session.audience = "gateway"
    abilities = {}
    if session_store._db:
        database = session.database = Database(session_store._db)
        abilities["inject"] = lambda plain: database.append_context(session.id, plain["text"])
        if configured_engine() == NAME:
            abilities["request-compaction"] = lambda _: session.request_compaction()
    return Command(session, abilities).run(line)


def recall(arguments: Fields, session_id: str = "", **_: Any) -> str:
    command = Command(SESSIONS.find(session_id) or Session(session_id, "subagent"))
    text = command.run(recall_line(arguments))
    return json.dumps({"error": text}, ensure_ascii=False) if command.failed else text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _add_options(parser)
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="VERB")


def shell(arguments: argparse.Namespace) -> None:
    from hermes_state import SessionDB

    # argparse leaves options that follow the verb among its words.
    options = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    _add_options(options)
    _, words = options.parse_known_args(arguments.words, arguments)
    command = ShellCommand(Session(arguments.session or "", "shell", Database(SessionDB())))
    text = command.run(" ".join(words), "json" if arguments.json else "text")
    if text:
        print(text, file=sys.stderr if command.failed and not arguments.json else sys.stdout)
    sys.exit(int(command.failed))


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID")
    parser.add_argument("--json", action="store_true")
