"""What Baton knows of each session between events. A gateway runs many, on many threads."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hermes_cli.config import cfg_get, load_config_readonly

from .caller import terminal
from .database import Database
from .driver import DONE, Case, Fields
from .messages import Message
from .needs import LACKS, check_agent
from .recorder import Recorder

MAX_SESSIONS = 1024
HELPERS = ("subagent", "curator")
"""The platforms of agents that Hermes starts for itself."""
_LOCAL_APPS = ("tui", "desktop", "acp")


@dataclass
class Session:
    id: str
    audience: str = "other"
    database: Database | None = None
    began_on_a_gateway: bool | None = None
    # Weak, since the API server makes an agent for each request.
    agent: Callable[[], Any] = lambda: None
    profile: Fields = field(default_factory=dict)
    window: int | None = None
    wall: int | None = None
    counted: int | None = None
    estimated: int | None = None
    compaction_wanted: bool = False
    overflowed: bool = False
    submitted: str | None = None
    """A prompt of Baton's own that waits in the terminal's queue."""
    archived_rows: int | None = None
    """As last counted, to notice when another engine has compacted."""
    carried_images: tuple[str, list[Fields]] | None = None
    """What is to go beside the next brief: a label, and the images."""
    recorder: Recorder = field(default_factory=Recorder)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def reading(self) -> Fields:
        names = ("counted", "estimated", "window", "wall")
        return {name: _count(getattr(self, name)) for name in names}

    def request_compaction(self) -> Case:
        self.compaction_wanted = True
        return DONE

    def is_on_record(self, messages: list[Message]) -> bool:
        """Whether the database holds this conversation, and so a brief can be made from it."""
        if not self.database:
            return False
        if getattr(self.agent(), "platform", None) != "api_server":
            return True
        # A client that names no session sends its own history, and shares an id with all
        # others who began with the same words.
        replies = sum(message["role"] == "assistant" for message in messages)
        return replies == self.database.count_live_replies(self.id)

    def bind(self, agent: Any) -> None:
        """Take the agent's present figures, which `/model` or a fallback may have changed."""
        self.agent = weakref.ref(agent)
        self.audience = _audience(agent)
        check_agent(agent)
        if "handoff" in LACKS:
            return
        engine = agent.context_compressor
        self.database = Database(agent._session_db) if agent._session_db else None
        if self.database and self.began_on_a_gateway is None:
            self.began_on_a_gateway = self.database.began_on_a_gateway(self.id)
        # A chat holds other people's words also when the owner resumes it in a terminal.
        if self.began_on_a_gateway:
            self.audience = "gateway"
        self.window = engine.context_length
        self.wall = engine.threshold_tokens if agent.compression_enabled else None
        reasoning = agent.reasoning_config or {}
        self.profile = {
            "model": agent.model or None,
            "provider": agent.provider or None,
            "endpoint": agent.base_url or None,
            "thinking": reasoning.get("effort") if reasoning.get("enabled", True) else "none",
            "iteration_budget": _count(agent.max_iterations),
        }


class Sessions:
    """The most recently used sessions. One that drops out is rebuilt at its next event."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sessions: OrderedDict[str, Session] = OrderedDict()

    def get(self, session_id: str) -> Session:
        with self._lock:
            session = self._sessions.pop(session_id, None) or Session(session_id)
            self._sessions[session_id] = session
            if len(self._sessions) > MAX_SESSIONS:
                self._sessions.popitem(last=False)
            return session

    def find(self, session_id: str) -> Session | None:
        with self._lock:
            return self._sessions.get(session_id)

    def remove(self, session_id: str) -> Session | None:
        with self._lock:
            return self._sessions.pop(session_id, None)

    def of(self, agent: Any) -> Session | None:
        """The agent's session, or None for an agent that is left to Hermes."""
        # A background review borrows its parent's id, and is marked only by not being saved.
        if not agent or agent.platform in HELPERS or getattr(agent, "_persist_disabled", False):
            return None
        session = self.get(agent.session_id)
        session.bind(agent)
        return session


SESSIONS = Sessions()


def configured_engine() -> str:
    return str(cfg_get(load_config_readonly(), "context", "engine") or "compressor")


def _audience(agent: Any) -> str:
    if agent.platform == "cli":
        return "interactive" if terminal() and terminal().agent is agent else "script"
    return "interactive" if agent.platform in _LOCAL_APPS else "gateway"


def _count(value: object) -> int | None:
    """Hermes writes an unknown figure as 0, -1 or None."""
    return value if isinstance(value, int) and 0 < value < 1 << 32 else None
