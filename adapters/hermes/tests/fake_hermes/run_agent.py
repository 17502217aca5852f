import os
import time
import uuid
from types import SimpleNamespace

from agent.agent_init import init_engine
from hermes_cli.plugins import get_plugin_manager
from hermes_state import SessionDB

COLUMNS = ("role", "content", "api_content", "tool_calls", "tool_call_id", "tool_name")


class AIAgent:
    model, provider, base_url, api_mode = "scripted", "custom", "", "chat_completions"
    reasoning_config = tools = None
    max_iterations = 90
    compression_enabled = compression_in_place = True
    _persist_disabled = False
    _cached_system_prompt = "You are Hermes."

    def __init__(self, scripted_model, platform, session_id=None):
        self.scripted_model, self.platform = scripted_model, platform
        self.session_id = session_id or uuid.uuid4().hex
        self.statuses = []
        self.valid_tool_names = {"terminal", *get_plugin_manager().tools}
        self._session_db = SessionDB()
        self.context_compressor = init_engine(self)
        self.context_compressor.bind_session_state(self._session_db, self.session_id)
        self._ensure_db_session()

    def save(self, messages):
        for message in messages:
            if not message.get("_db_persisted"):
                self._append(message)

    def _append(self, message):
        message["_db_persisted"] = True
        columns = {name: message.get(name) for name in COLUMNS}
        self._session_db.append_message(self.session_id, **columns)

    def _ensure_db_session(self, parent=None):
        self._session_db.insert(
            "sessions",
            id=self.session_id,
            source=self.platform,
            user_id=None if self.platform == "cli" else "someone",
            parent_session_id=parent,
            started_at=time.time(),
            cwd=os.getcwd(),
        )

    def _compress_context(self, messages, system_message, **options):
        compressed = self.context_compressor.compress(messages, **options)
        if compressed == messages:
            return messages, system_message
        old_id, execute = self.session_id, self._session_db.execute
        if self.compression_in_place:
            archive = "active = 0, compacted = 1"
            execute(f"UPDATE messages SET {archive} WHERE session_id = ? AND active", old_id)
        else:
            ending = "end_reason = 'compression', ended_at = ?"
            execute(f"UPDATE sessions SET {ending} WHERE id = ?", time.time(), old_id)
            self.session_id = uuid.uuid4().hex
            self._ensure_db_session(parent=old_id)
        for message in compressed:
            self._append(message)
        self.context_compressor.on_session_start(
            self.session_id, boundary_reason="compression", old_session_id=old_id
        )
        return compressed, system_message

    def _emit_status(self, text):
        self.statuses.append(text)

    def _build_api_kwargs(self, messages, tools_for_api):
        return {"messages": messages}

    def _interruptible_api_call(self, request):
        return self.scripted_model.answer_aside(request["messages"])

    def _get_transport(self):
        return SimpleNamespace(normalize_response=lambda text: SimpleNamespace(content=text))
