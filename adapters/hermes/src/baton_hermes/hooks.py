"""Hermes' plugin hooks, as events. These run whichever engine holds the slot."""

from functools import partial
from typing import Any

from .caller import agent_of_hook
from .driver import DONE, Case, Fields, count_tokens
from .guest import NAME
from .occasion import Occasion, Recording, contained
from .sessions import HELPERS, SESSIONS, Session

_OVERFLOWS = ("context_overflow", "payload_too_large", "long_context_tier")


class Injection(Occasion):
    """Gathers text for a hook to return."""

    # Hermes moves anything longer to a file, and shows the model only its two ends.
    inject_limit = 10_000

    def __init__(self, session: Session) -> None:
        super().__init__(session, {"inject": self._inject})
        self.text = ""

    def _inject(self, plain: Fields) -> Case:
        self.text += f"\n\n{plain['text']}" if self.text else plain["text"]
        return DONE


class Unreachable(Occasion):
    """A session whose agent cannot be found, as when plugins run in a process of their own."""

    def facts(self) -> dict[str, str]:
        return super().facts() | {"lacks-handoff": "a way from its hooks to the agent"}


def pre_llm_call(user_message: object, **hook: Any) -> str | None:
    agent = _agent(hook)
    if not agent and hook.get("platform") not in HELPERS:
        Unreachable(SESSIONS.get(hook["session_id"])).mark("prompted")
    if not (session := SESSIONS.of(agent)):
        return None
    session.recorder.close()
    injection = Injection(session)
    _report_foreign_compaction(injection)
    if user_message == session.submitted:
        session.submitted = None
    else:
        injection.mark("prompted", _traces_of_undo(session, hook))
    session.recorder.soon(Recording(session, is_working=True))
    return injection.text or None


def post_api_request(usage: dict[str, int] | None, **hook: Any) -> None:
    if session := SESSIONS.of(_agent(hook)):
        session.overflowed = False
        if session.counted:
            # Hermes made no estimate since the last reply, so the old one is not of this request.
            session.estimated = None
        request, reply = (
            (usage or {}).get(name) or 0 for name in ("prompt_tokens", "output_tokens")
        )
        session.counted = count_tokens(request, output=reply)
        # The guest learns from the difference what the estimate leaves out of a request.
        session.estimated = session.estimated and session.estimated + reply
        Occasion(session).measure()
        session.recorder.soon(Recording(session, is_working=True))


def api_request_error(
    reason: str | None, status_code: int | None, error: Fields, **hook: Any
) -> None:
    if not (session := SESSIONS.of(_agent(hook))):
        return
    # Hermes may give up on the turn next, and then calls no further hook.
    session.recorder.now(Recording(session, is_working=False))
    if reason not in _OVERFLOWS:
        # Without the message, the guest cannot take it for an overflow where Hermes does not.
        Occasion(session).mark("refused", status=status_code, message="")
    elif session.wall:
        session.overflowed = True
    else:
        verdict = {"is-overflow": "true"}
        Occasion(session).mark("refused", verdict, status=status_code, message=error["message"])


def transform_tool_result(session_id: str, result: object, **_: Any) -> str | None:
    """Inside a tool loop, a result is all that a plugin can add to."""
    # Tools run on other threads, but `post_api_request` has just bound the session.
    session = SESSIONS.find(session_id)
    if not session or not isinstance(result, str):
        return None
    injection = Injection(session)
    _report_foreign_compaction(injection)
    return f"{result}\n\n{injection.text}" if injection.text else None


def post_llm_call(**hook: Any) -> None:
    """The process may exit next, so the guest must learn now of a brief that it owes."""
    if session := SESSIONS.of(_agent(hook)):
        _report_foreign_compaction(Occasion(session))


def on_session_end(**hook: Any) -> None:
    """Hermes calls this after every turn, also one that failed or was interrupted."""
    if not (session := SESSIONS.of(_agent(hook))):
        return
    is_stopped = bool(hook.get("interrupted"))
    session.recorder.now(Recording(session, is_working=False, is_stopped=is_stopped))
    if session.audience == "interactive":
        # No hook tells of an `/undo`.
        recording = Recording(session, is_working=False)
        session.recorder.watch(partial(_live_row, session), recording)


def on_session_finalize(session_id: str, **_: Any) -> None:
    if session := SESSIONS.remove(session_id):
        session.recorder.close()
        Occasion(session).mark("ended")


def _traces_of_undo(session: Session, hook: Fields) -> dict[str, str]:
    """`/undo` takes Baton's own messages for prompts, and a brief with the prompt beside it."""
    traces = {
        "follows-rewind": session.database and session.database.ends_in_undone_row(session.id),
        "is-context-empty": hook.get("is_first_turn") and session.is_on_record([]),
    }
    return {name: "true" for name, is_so in traces.items() if is_so}


def _live_row(session: Session) -> str | None:
    with contained():
        return session.database.live_row(session.id) if session.database else None
    return None


def _agent(hook: Fields) -> Any:
    return agent_of_hook(hook["session_id"], hook.get("turn_id"))


def _report_foreign_compaction(occasion: Occasion) -> None:
    """No hook tells of another engine's compaction, so look for what it leaves behind."""
    session, agent = occasion.session, occasion.session.agent()
    if not agent or not session.database or agent.context_compressor.name == NAME:
        return
    archived = session.database.count_archived(session.id)
    # Tools that run side by side must not each find the same compaction.
    with session.lock:
        counted_before, session.archived_rows = session.archived_rows, archived
    if counted_before is None:
        # A new id. Only the parent that the database names is adopted, never a guess.
        ancestors = session.database.lineage(session.id)[1:]
        known = [ancestor for ancestor in ancestors if SESSIONS.remove(ancestor)]
        if not known and not agent.context_compressor.compression_count:
            return
        if ancestors:
            Occasion(session).mark("renamed", previous=(known or ancestors)[0])
    elif archived <= counted_before:
        return
    Occasion(session).mark("compacting", cause="threshold")
    occasion.mark("compacted")
