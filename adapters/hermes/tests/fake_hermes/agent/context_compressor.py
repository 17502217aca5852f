from agent.context_engine import ContextEngine

COMPRESSED_SUMMARY_METADATA_KEY = "_compressed_summary"
SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] The agent read some logs."


class ContextCompressor(ContextEngine):
    name = "compressor"
    context_length = 200_000
    last_real_prompt_tokens = compression_count = 0

    def __init__(self, model="", threshold_percent=0.75):
        self.model = model
        self.threshold_tokens = int(self.context_length * threshold_percent)

    def bind_session_state(self, session_db, session_id):
        self._session_db, self._session_id = session_db, session_id

    def on_session_start(self, session_id, **details):
        self._session_id = session_id

    def on_session_end(self, session_id, messages):
        pass

    def should_compress(self, prompt_tokens=None):
        return prompt_tokens >= self.threshold_tokens

    def should_defer_preflight_to_real_usage(self, tokens):
        return False

    def get_active_compression_failure_cooldown(self):
        return None

    def compress(self, messages, current_tokens=None, focus_topic=None, force=False):
        self.compression_count += 1
        summary = {"role": "user", "content": SUMMARY, COMPRESSED_SUMMARY_METADATA_KEY: True}
        kept = messages[-2:] if messages[-1]["role"] == "tool" else messages[-1:]
        return [summary, *map(dict, kept)]

    @staticmethod
    def _is_context_summary_content(text):
        return text.startswith(SUMMARY)
