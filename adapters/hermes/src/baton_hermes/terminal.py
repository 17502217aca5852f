"""What a command can do in the interactive terminal, where it runs between turns."""

import logging
from typing import Any

from hermes_cli.plugins import PluginContext

from ._driver import Handlers, Opening, Replacement, Successor, Unsupported
from .conversations import CONVERSATIONS, Conversation
from .guest import NAME
from .images import CarriedImages
from .messages import PERSISTED
from .needs import LACKS

log = logging.getLogger(__name__)


def terminal_conversation(cli: Any) -> Conversation:
    # Hermes makes the agent at the first prompt, but the window and the wall are needed now.
    cli._init_agent()
    return CONVERSATIONS.of(cli.agent) or Conversation(cli.session_id, "interactive")


def terminal_handlers(context: PluginContext, cli: Any, conversation: Conversation) -> Handlers:
    if (database := conversation.database) is None:
        return {}

    images = CarriedImages(cli.conversation_history)

    def inject(text: str) -> None:
        # Saved at once: a claimed handoff must not be lost if the user leaves before a prompt.
        cli.agent._ensure_db_session()
        database.append_context(cli.session_id, text)
        cli.conversation_history.append({"role": "user", "content": text, PERSISTED: True})

    def submit(prompt: str) -> None:
        CONVERSATIONS.get(cli.session_id).submitted = prompt
        if not context.inject_message(prompt):
            raise Unsupported

    def replace_context(replacement: Replacement) -> None:
        _hand_off(cli, replacement.brief, replacement.keep_last, images)
        if replacement.carry_on:
            # The context is replaced, whether or not Hermes takes the prompt.
            try:
                submit(replacement.carry_on)
            except Unsupported:
                log.warning("Hermes did not take the prompt that was to follow the brief")

    def open_session(successor: Successor) -> Opening:
        return _hand_off(cli, successor.brief, 0, images, successor.title)._replace(prompted=False)

    handlers: Handlers = {"inject": inject, "submit": submit}
    if cli.agent.context_compressor.name == NAME and hasattr(cli.agent, "_compress_context"):
        handlers |= {"replace_context": replace_context, "carry_images": images.choose}
        if "new-session" not in LACKS:
            handlers["open_session"] = open_session
    return handlers


def _hand_off(
    cli: Any, brief: str, keep_last: int, images: CarriedImages, title: str | None = None
) -> Opening:
    """Do as `/compress` does, with the brief ready."""
    from .engine import Handoff
    from .new_context import check_size

    check_size(cli.conversation_history, brief, keep_last, cli.agent.model)
    agent, handoff = cli.agent, Handoff(brief, keep_last, images, title)
    agent.context_compressor.stage(handoff)
    try:
        cli.conversation_history, _ = agent._compress_context(cli.conversation_history, None)
    finally:
        agent.context_compressor.withdraw()
    for message in cli.conversation_history:
        message[PERSISTED] = True
    if agent.session_id != cli.session_id:
        _carry_approvals(cli.session_id, agent.session_id)
        cli.session_id = agent.session_id
    return handoff.saved.result(timeout=0)


def _carry_approvals(old_id: str, new_id: str) -> None:
    """`/yolo` holds for a session's id."""
    from tools import approval

    if approval.is_session_yolo_enabled(old_id):
        approval.enable_session_yolo(new_id)
        approval.disable_session_yolo(old_id)
