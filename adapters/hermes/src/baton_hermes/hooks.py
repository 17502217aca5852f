"""Hermes' plugin hooks, as events. These run whichever engine holds the slot."""

from dataclasses import replace
from functools import partial
from typing import Any

from ._driver import Fields, Handlers, count_tokens
from .caller import agent_of_hook
from .conversations import CONVERSATIONS, HELPERS, Conversation
from .guest import NAME
from .handlers import describe, session_of

_OVERFLOWS = ("context_overflow", "payload_too_large", "long_context_tier")
# Hermes moves any longer text of a hook's to a file, and shows the model only its two ends.
_INJECT_LIMIT = 10_000


def pre_llm_call(user_message: object, **hook: Any) -> str | None:
    agent = _agent(hook)
    if not agent and hook.get("platform") not in HELPERS:
        _report_unreachable(CONVERSATIONS.get(hook["session_id"]))
    if not (conversation := CONVERSATIONS.of(agent)):
        return None
    session, database = session_of(conversation), conversation.database
    session.cancel_recording()
    texts: list[str] = []
    injection = _injection(conversation, texts)
    _report_foreign_compaction(conversation, injection)
    if user_message == conversation.submitted:
        conversation.submitted = None
    else:
        # `/undo` takes Baton's own messages for prompts, and a brief with the prompt beside it.
        session.prompted(
            follows_rewind=bool(database and database.ends_in_undone_row(conversation.id)),
            is_context_empty=bool(hook.get("is_first_turn") and conversation.is_on_record([])),
            **injection,
        )
    session.record_soon("working")
    return "\n\n".join(texts) or None


def post_api_request(usage: dict[str, int] | None, **hook: Any) -> None:
    if not (conversation := CONVERSATIONS.of(_agent(hook))):
        return
    conversation.overflowed = False
    if conversation.counted:
        # Hermes made no estimate since the last reply, so the old one is not of this request.
        conversation.estimated = None
    request, reply = ((usage or {}).get(name) or 0 for name in ("prompt_tokens", "output_tokens"))
    conversation.counted = count_tokens(request, output=reply)
    # The guest learns from the difference what the estimate leaves out of a request.
    conversation.estimated = conversation.estimated and conversation.estimated + reply
    session = session_of(conversation)
    session.usage(conversation.reading())
    session.record_soon("working")


def api_request_error(
    reason: str | None, status_code: int | None, error: Fields, **hook: Any
) -> None:
    if not (conversation := CONVERSATIONS.of(_agent(hook))):
        return
    session = session_of(conversation)
    # Hermes may give up on the turn next, and then calls no further hook.
    session.record("waiting")
    if reason not in _OVERFLOWS:
        # Hermes' own name for the error cannot be taken for an overflow, as the message could.
        # One that Hermes will get past is no usage limit yet.
        if _gives_up(conversation.agent(), hook):
            session.refused(status_code, reason or "")
        else:
            session.refused(None)
    elif conversation.wall:
        conversation.overflowed = True
    else:
        session.refused(status_code, error["message"], is_overflow=True)


def transform_tool_result(session_id: str, result: object, **_: Any) -> str | None:
    """Inside a tool loop, a result is all that a plugin can add to."""
    # Tools run on other threads, but `post_api_request` has just bound the conversation.
    conversation = CONVERSATIONS.find(session_id)
    if not conversation or not isinstance(result, str):
        return None
    texts: list[str] = []
    _report_foreign_compaction(conversation, _injection(conversation, texts))
    return "\n\n".join([result, *texts]) if texts else None


def post_llm_call(**hook: Any) -> None:
    """The process may exit next, so the guest must learn now of a brief that it owes."""
    if conversation := CONVERSATIONS.of(_agent(hook)):
        _report_foreign_compaction(conversation, {})


def on_session_end(**hook: Any) -> None:
    """Hermes calls this after every turn, also one that failed or was interrupted."""
    if not (conversation := CONVERSATIONS.of(_agent(hook))):
        return
    session = session_of(conversation)
    session.record("stopped" if hook.get("interrupted") else "waiting")
    if conversation.audience == "interactive" and conversation.database:
        # No hook tells of an `/undo`.
        session.record_on_change(partial(conversation.database.live_row, conversation.id))


def on_session_finalize(session_id: str, **_: Any) -> None:
    if conversation := CONVERSATIONS.remove(session_id):
        session_of(conversation).ended()


def _agent(hook: Fields) -> Any:
    return agent_of_hook(hook["session_id"], hook.get("turn_id"))


def _gives_up(agent: Any, hook: Fields) -> bool:
    """Hermes tells of every failed attempt, before it tries again or turns to another provider."""
    is_last_attempt = (hook.get("retry_count") or 0) + 1 >= (hook.get("max_retries") or 0)
    has_fallback = getattr(agent, "_has_pending_fallback", bool)()
    return (is_last_attempt or hook.get("retryable") is False) and not has_fallback


def _injection(conversation: Conversation, texts: list[str]) -> Handlers:
    """Gathers texts for a hook to return."""
    return {
        "inject": texts.append,
        "describe": lambda: replace(describe(conversation), inject_limit=_INJECT_LIMIT),
    }


def _report_unreachable(conversation: Conversation) -> None:
    """The agent cannot be found, as when plugins run in a process of their own."""
    description = describe(conversation)
    description.lacks = {**description.lacks, "handoff": "a way from its hooks to the agent"}
    session_of(conversation).prompted(describe=lambda: description)


def _report_foreign_compaction(conversation: Conversation, injection: Handlers) -> None:
    """No hook tells of another engine's compaction, so look for what it leaves behind."""
    agent, database = conversation.agent(), conversation.database
    if not agent or not database or agent.context_compressor.name == NAME:
        return
    session, archived = session_of(conversation), database.count_archived(conversation.id)
    # Tools that run side by side must not each find the same compaction.
    with conversation.lock:
        counted_before, conversation.archived_rows = conversation.archived_rows, archived
    if counted_before is None:
        # A new id. Only the parent that the database names is adopted, never a guess.
        ancestors = database.lineage(conversation.id)[1:]
        known = [ancestor for ancestor in ancestors if CONVERSATIONS.remove(ancestor)]
        if not known and not agent.context_compressor.compression_count:
            return
        if ancestors:
            session.renamed((known or ancestors)[0])
    elif archived <= counted_before:
        return
    session.compacting("threshold")
    session.compacted(**injection)
