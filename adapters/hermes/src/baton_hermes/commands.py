"""The four ways to run a verb: in the terminal, in a chat, in the shell, and as a tool."""

import argparse
import json
import os
import sys
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from hermes_cli.plugins import PluginContext
from hermes_constants import get_hermes_home

from . import opening
from ._driver import Description, Fields, Handlers, Session
from .caller import terminal
from .conversations import CONVERSATIONS, Conversation, configured_engine
from .database import Database
from .guest import GUEST, NAME, WORDING
from .handlers import describe, handlers_of, session_of
from .messages import Message
from .terminal import terminal_conversation, terminal_handlers

# Hermes gives a command no session. The gateway shows each message to a hook first, though,
# in the same asyncio task.
_dispatched: ContextVar[tuple[Any, Any] | None] = ContextVar("baton_dispatched", default=None)


def pre_gateway_dispatch(event: Any, session_store: Any, **_: Any) -> None:
    _dispatched.set((event, session_store))


def slash(context: PluginContext, line: str) -> str:
    if cli := terminal():
        conversation = terminal_conversation(cli)
        handlers = terminal_handlers(context, cli, conversation)
        return _answer(line, conversation, handlers, cli.conversation_history)

    dispatched = _dispatched.get()
    _dispatched.set(None)
    if not dispatched:
        # Where the sender is not known, the command speaks for no session.
        return _answer(line, Conversation(""), {})
    event, session_store = dispatched
    conversation = CONVERSATIONS.get(session_store.get_or_create_session(event.source).session_id)
    conversation.audience = "gateway"
    handlers = {}
    if session_store._db:
        conversation.database = Database(session_store._db)
        handlers["inject"] = partial(conversation.database.append_context, conversation.id)
        if configured_engine() == NAME:
            handlers["request_compaction"] = conversation.request_compaction
    return _answer(line, conversation, handlers)


def recall(arguments: Fields, session_id: str = "", **_: Any) -> str:
    conversation = CONVERSATIONS.find(session_id) or Conversation(session_id, "subagent")
    answer = session_of(conversation).recall(arguments)
    return json.dumps({"error": answer.text}, ensure_ascii=False) if answer.failed else answer.text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _add_options(parser)
    parser.add_argument(opening.OPTION, action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="VERB")


def run(context: PluginContext, arguments: argparse.Namespace) -> None:
    """`hermes baton`."""
    if arguments.in_terminal:
        opening.open_terminal(context, " ".join(arguments.words))
    else:
        shell(arguments)


def shell(arguments: argparse.Namespace) -> None:
    from hermes_state import SessionDB

    # argparse leaves options that follow the verb among its words.
    options = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    _add_options(options)
    _, words = options.parse_known_args(arguments.words, arguments)
    named, database = arguments.session or "", Database(SessionDB())
    # With no session named, the command speaks for none, but reads the folder's newest.
    source = Conversation(named or database.newest_in(Path.cwd().resolve()), "shell", database)
    answer = Session(GUEST, named, **handlers_of(source)).command(
        " ".join(words),
        "json" if arguments.json else "text",
        describe=partial(_describe_for_command, source),
        folder=Path.cwd,
        inject=print,
    )
    if answer.text:
        print(answer.text, file=sys.stderr if answer.failed and not arguments.json else sys.stdout)
    sys.exit(int(answer.failed))


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID")
    parser.add_argument("--json", action="store_true")


def _answer(
    line: str, conversation: Conversation, handlers: Handlers, messages: list[Message] | None = None
) -> str:
    """The reply to `/baton`, after the notices that come with it."""
    texts: list[str] = []
    handlers |= {"notify": texts.append, "describe": partial(_describe_for_command, conversation)}
    reply = session_of(conversation, messages).command(line, **handlers).text
    # When the guest first stops, the notice is also the reply.
    if reply and reply not in texts:
        texts.append(reply)
    return "\n".join(texts)


def _describe_for_command(conversation: Conversation) -> Description:
    description = describe(conversation)
    if conversation.audience == "shell":
        variables = WORDING["agents_shell_variables"].split()
        description.is_agents_shell = any(map(os.environ.get, variables))
    # `doctor` compares these two times with the last sign that a hook has left.
    with suppress(OSError):
        files = (Path(__file__), get_hermes_home() / "config.yaml")
        description.set_up_at_ms = int(max(file.stat().st_ctime for file in files) * 1000)
    if conversation.database and (began := conversation.database.latest_beginning()):
        description.session_began_at_ms = int(began * 1000)
    return description
