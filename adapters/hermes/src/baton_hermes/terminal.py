"""What a command can do in the interactive terminal, where it runs between turns."""

from typing import Any

from hermes_cli.plugins import PluginContext

from .database import Database
from .driver import DONE, UNSUPPORTED, Case, Fields
from .guest import NAME
from .messages import PERSISTED
from .occasion import Abilities
from .sessions import SESSIONS, Session


def terminal_session(cli: Any) -> Session:
    # Hermes makes the agent at the first prompt, but the window and the wall are needed now.
    cli._init_agent()
    return SESSIONS.of(cli.agent) or Session(cli.session_id, "interactive")


def terminal_abilities(context: PluginContext, cli: Any, session: Session) -> Abilities:
    if not session.database:
        return {}
    database: Database = session.database

    def inject(plain: Fields) -> Case:
        # Saved at once: a claimed handoff must not be lost if the user leaves before a prompt.
        cli.agent._ensure_db_session()
        database.append_context(cli.session_id, plain["text"])
        cli.conversation_history.append({"role": "user", "content": plain["text"], PERSISTED: True})
        return DONE

    def submit(plain: Fields) -> Case:
        SESSIONS.get(cli.session_id).submitted = plain["text"]
        return DONE if context.inject_message(plain["text"]) else UNSUPPORTED

    def replace_context(replacement: Fields) -> Case:
        outcome = _hand_off(cli, replacement["brief"], replacement["keep_last"])
        if outcome == DONE and replacement["carry_on"]:
            submit({"text": replacement["carry_on"]})
        return outcome

    def open_session(successor: Fields) -> Case:
        tag, opening = outcome = _hand_off(cli, successor["brief"], 0, successor["title"])
        return Case(tag, {**opening, "prompted": False}) if tag == "opened" and opening else outcome

    abilities: Abilities = {"inject": inject, "submit": submit}
    if cli.agent.context_compressor.name == NAME and hasattr(cli.agent, "_compress_context"):
        abilities |= {"replace-context": replace_context, "open-session": open_session}
    return abilities


def _hand_off(cli: Any, brief: str, keep_last: int, title: str | None = None) -> Case:
    """Do as `/compress` does, with the brief ready."""
    from .engine import Handoff
    from .successor import TOO_SHORT, would_be_refused

    if would_be_refused(cli.conversation_history, brief, keep_last):
        return TOO_SHORT
    agent, outcomes = cli.agent, list[Case]()
    agent.context_compressor.stage(Handoff(brief, keep_last, outcomes.append, title))
    try:
        cli.conversation_history, _ = agent._compress_context(cli.conversation_history, None)
    finally:
        agent.context_compressor.withdraw()
    for message in cli.conversation_history:
        message[PERSISTED] = True
    if agent.session_id != cli.session_id:
        _carry_approvals(cli.session_id, agent.session_id)
        cli.session_id = agent.session_id
    return outcomes[0]


def _carry_approvals(old_id: str, new_id: str) -> None:
    """`/yolo` holds for a session's id."""
    from tools import approval

    if approval.is_session_yolo_enabled(old_id):
        approval.enable_session_yolo(new_id)
        approval.disable_session_yolo(old_id)
