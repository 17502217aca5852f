"""What the adapter knows of each of Hermes' sessions. A gateway runs many, on many threads."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hermes_cli.config import cfg_get, load_config_readonly

from ._driver import Audience, Fields, Reading
from .caller import terminal
from .database import Database
from .messages import Message
from .needs import LACKS, check_agent

MAX_CONVERSATIONS = 1024
HELPERS = ("subagent", "curator")
"""The platforms of agents that Hermes starts for itself."""
_LOCAL_APPS = ("tui", "desktop", "acp")


@dataclass(eq=False, repr=False)
class Conversation:
    id: str
    audience: Audience = "other"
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
    lock: threading.Lock = field(default_factory=threading.Lock)

    def reading(self) -> Reading:
        return Reading(*map(_count, (self.counted, self.estimated, self.window, self.wall)))

    def request_compaction(self) -> None:
        self.compaction_wanted = True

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


class Conversations:
    """The most recently used conversations. One that drops out is rebuilt at its next event."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_id: OrderedDict[str, Conversation] = OrderedDict()

    def get(self, session_id: str) -> Conversation:
        with self._lock:
            conversation = self._by_id.pop(session_id, None) or Conversation(session_id)
            self._by_id[session_id] = conversation
            if len(self._by_id) > MAX_CONVERSATIONS:
                self._by_id.popitem(last=False)
            return conversation

    def find(self, session_id: str) -> Conversation | None:
        with self._lock:
            return self._by_id.get(session_id)

    def remove(self, session_id: str) -> Conversation | None:
        with self._lock:
            return self._by_id.pop(session_id, None)

    def of(self, agent: Any) -> Conversation | None:
        """The agent's conversation, or None for an agent that is left to Hermes."""
        # A background review borrows its parent's id, and is marked only by not being saved.
        if not agent or agent.platform in HELPERS or getattr(agent, "_persist_disabled", False):
            return None
        conversation = self.get(agent.session_id)
        conversation.bind(agent)
        return conversation


CONVERSATIONS = Conversations()


def configured_engine() -> str:
    return str(cfg_get(load_config_readonly(), "context", "engine") or "compressor")


def _audience(agent: Any) -> Audience:
    if agent.platform == "cli":
        return "interactive" if terminal() and terminal().agent is agent else "script"
    return "interactive" if agent.platform in _LOCAL_APPS else "gateway"


def _count(value: object) -> int | None:
    """Hermes writes an unknown figure as 0, -1 or None."""
    return value if isinstance(value, int) and 0 < value < 1 << 32 else None
