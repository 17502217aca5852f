"""The handlers that every event has. An event adds those that work only at its point."""

import sys
from functools import partial
from pathlib import Path

from agent.runtime_cwd import resolve_agent_cwd

from ._driver import Description, Handlers, Session, Transcript
from .conversations import Conversation, configured_engine
from .guest import GUEST, NAME, RECALL_TOOL
from .messages import Message, live_steps
from .needs import LACKS, hermes_version
from .side_request import ask_model


def session_of(conversation: Conversation, messages: list[Message] | None = None) -> Session:
    """`messages` is the live context, where the caller has it."""
    return Session(GUEST, conversation.id, **handlers_of(conversation, messages))


def handlers_of(conversation: Conversation, messages: list[Message] | None = None) -> Handlers:
    database, agent = conversation.database, conversation.agent()

    def context() -> list[Message]:
        if messages is None and database:
            return list(database.host.get_messages_as_conversation(conversation.id))
        return messages or []

    handlers: Handlers = {
        "describe": partial(describe, conversation),
        "folder": lambda: Path(resolve_agent_cwd()),
        "read_transcript": partial(database.read, conversation.id) if database else lambda *_: None,
        "live_steps": lambda: live_steps(context()),
        "notify": partial(_notify, conversation),
    }
    if agent and messages and "note" not in LACKS:
        handlers["ask_model"] = partial(ask_model, agent, messages)
    return handlers


def describe(conversation: Conversation) -> Description:
    agent, engine = conversation.agent(), configured_engine()
    description = Description(
        name="hermes",
        version=hermes_version(),
        lacks=dict(LACKS),
        context_engine=None if engine == NAME else engine,
        audience=conversation.audience,
        profile=conversation.profile,
        reading=conversation.reading(),
    )
    if not agent or RECALL_TOOL in agent.valid_tool_names:
        description.recall_tool = RECALL_TOOL
    if not getattr(agent, "compression_enabled", True):
        description.compaction_off = "hermes config set compression.enabled true"
    if conversation.id and (database := conversation.database):
        description.title = database.host.get_session_title(conversation.id)
        description.transcript = Transcript(database.lineage(conversation.id)[-1], by_row=True)
    return description


def _notify(conversation: Conversation, text: str) -> None:
    agent = conversation.agent()
    if hasattr(agent, "_emit_status") and not getattr(agent, "suppress_status_output", False):
        agent._emit_status(text)
    else:
        print(text, file=sys.stderr)
