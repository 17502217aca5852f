"""The provider protocols that the scripted model speaks."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any

from prefix import signature

Json = dict[str, Any]

THOUGHT = "The next step follows from the last."
THOUGHT_SIGNATURE = "signature-of-a-thought"
"""Gemini's, which is bound to its call and not to what came before."""
CLAUDES_FORMAT = "anthropic-claude-v1"


@dataclass(frozen=True)
class Say:
    """A final answer. `tokens` overrides the size that is reported for the request."""

    text: str
    tokens: int | None = None


@dataclass(frozen=True)
class Call:
    """A tool call. On the Responses API, a tool may take text, and be named `NAMESPACE.TOOL`."""

    tool: str
    arguments: Json | str = field(default_factory=dict)
    tokens: int | None = None


@dataclass(frozen=True)
class Batch:
    """Tool calls in one message, after what the agent says with them."""

    calls: list[Call]
    text: str = ""
    tokens: int | None = None


@dataclass(frozen=True)
class Refuse:
    """An HTTP error."""

    status: int
    message: str
    code: str | None = None
    retry_after_s: int | None = None


Answer = Say | Call | Batch
Reply = Answer | Refuse


def fresh_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def as_batch(answer: Answer) -> Batch:
    match answer:
        case Say(text):
            return Batch([], text)
        case Call():
            return Batch([answer])
    return answer


def output_tokens(batch: Batch) -> int:
    return len(batch.text + "".join(json.dumps(call.arguments) for call in batch.calls)) // 4 + 1


class Anthropic:
    """The Messages API."""

    def overflow(self, tokens: int, window: int) -> Refuse:
        return Refuse(400, f"prompt is too long: {tokens} tokens > {window} maximum")

    def error(self, refusal: Refuse) -> Json:
        kind = refusal.code or "invalid_request_error"
        return {"type": "error", "error": {"type": kind, "message": refusal.message}}

    def plain(self, batch: Batch, body: Json, tokens: int) -> Json:
        content: list[Json] = []
        if (body.get("thinking") or {}).get("type") != "disabled":
            content.append({"type": "thinking", "thinking": THOUGHT, "signature": signature(body)})
        if batch.text or not batch.calls:
            content.append({"type": "text", "text": batch.text})
        for call in batch.calls:
            use = {"id": fresh_id("toolu"), "name": call.tool, "input": call.arguments}
            content.append({"type": "tool_use", **use})
        return {
            "id": fresh_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": "tool_use" if batch.calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": tokens, "output_tokens": output_tokens(batch)},
        }

    def stream(self, batch: Batch, body: Json, tokens: int) -> str:
        whole = self.plain(batch, body, tokens)
        opening = whole | {"content": [], "stop_reason": None}
        events: list[tuple[str, Json]] = [("message_start", {"message": opening})]
        for index, block in enumerate(whole["content"]):
            empty, *deltas = self._pieces(block)
            events += [
                ("content_block_start", {"index": index, "content_block": block | empty}),
                *(("content_block_delta", {"index": index, "delta": delta}) for delta in deltas),
                ("content_block_stop", {"index": index}),
            ]
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        events.append(("message_delta", {"delta": ending, "usage": whole["usage"]}))
        events.append(("message_stop", {}))
        return "".join(
            f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events
        )

    def _pieces(self, block: Json) -> list[Json]:
        """The fields that a block starts empty with, and then the deltas that fill them."""
        if block["type"] == "thinking":
            return [
                {"thinking": "", "signature": ""},
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        if block["type"] == "text":
            return [{"text": ""}, {"type": "text_delta", "text": block["text"]}]
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return [{"input": {}}, delta]


class OpenAI:
    """The chat completions API, with what DeepSeek, Gemini and OpenRouter add to a call."""

    def overflow(self, tokens: int, window: int) -> Refuse:
        message = (
            f"This model's maximum context length is {window} tokens. However, your messages "
            f"resulted in {tokens} tokens. Please reduce the length of the messages."
        )
        return Refuse(400, message, "context_length_exceeded")

    def error(self, refusal: Refuse) -> Json:
        kind = "invalid_request_error"
        return {"error": {"type": kind, "message": refusal.message, "code": refusal.code}}

    def plain(self, batch: Batch, body: Json, tokens: int) -> Json:
        message: Json = {"role": "assistant", "content": batch.text}
        if batch.calls:
            calls = [self._call(index, call) for index, call in enumerate(batch.calls)]
            message |= {"content": batch.text or None, "tool_calls": calls}
            message |= self._reasoning(body, calls[0]["id"])
        ending = "tool_calls" if batch.calls else "stop"
        return {
            "id": fresh_id("chatcmpl"),
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": ending}],
            "usage": {
                "prompt_tokens": tokens,
                "completion_tokens": output_tokens(batch),
                "total_tokens": tokens + output_tokens(batch),
            },
        }

    def stream(self, batch: Batch, body: Json, tokens: int) -> str:
        whole = self.plain(batch, body, tokens)
        choice = whole["choices"][0]
        frame = whole | {"object": "chat.completion.chunk", "choices": [], "usage": None}
        chunks: list[Json] = [
            {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
            {"usage": whole["usage"]},
        ]
        lines = [*(json.dumps(frame | chunk) for chunk in chunks), "[DONE]"]
        return "".join(f"data: {line}\n\n" for line in lines)

    def _reasoning(self, body: Json, call_id: str) -> Json:
        """OpenRouter, whose models have their maker in their name, passes on each maker's form."""
        maker = body["model"].rpartition("/")[0]
        if maker == "anthropic":
            text = f"{THOUGHT} It is {call_id}."
            detail = {"type": "reasoning.text", "text": text, "signature": signature(body)}
            return {"reasoning": text, "reasoning_details": [detail | {"format": CLAUDES_FORMAT}]}
        if maker == "google":
            detail = {"type": "reasoning.encrypted", "id": call_id, "data": THOUGHT_SIGNATURE}
            return {"reasoning_details": [detail | {"format": "google-gemini-v1"}]}
        return {"reasoning_content": THOUGHT}

    def _call(self, index: int, call: Call) -> Json:
        return {
            "index": index,
            "id": fresh_id("call"),
            "type": "function",
            "function": {"name": call.tool, "arguments": json.dumps(call.arguments)},
            "extra_content": {"google": {"thought_signature": THOUGHT_SIGNATURE}},
        }


class Responses:
    """OpenAI's Responses API, which takes and gives a flat list of items."""

    def overflow(self, _tokens: int, _window: int) -> Refuse:
        message = "Your input exceeds the context window of this model."
        return Refuse(400, message, "context_length_exceeded")

    def error(self, refusal: Refuse) -> Json:
        return OpenAI().error(refusal)

    def plain(self, batch: Batch, body: Json, tokens: int) -> Json:
        written = output_tokens(batch)
        usage = {"input_tokens": tokens, "output_tokens": written, "total_tokens": tokens + written}
        return {"id": fresh_id("resp"), "output": self._output(batch, body), "usage": usage}

    def stream(self, batch: Batch, body: Json, tokens: int) -> str:
        whole = self.plain(batch, body, tokens)
        events: list[Json] = [
            {"type": "response.created", "response": {"id": whole["id"]}},
            *({"type": "response.output_item.done", "item": item} for item in whole["output"]),
            {"type": "response.completed", "response": whole},
        ]
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)

    def _output(self, batch: Batch, body: Json) -> list[Json]:
        if asks_for_compaction(body):
            return [{"type": "compaction", "encrypted_content": batch.text}]
        items: list[Json] = [{"type": "reasoning", "summary": [], "encrypted_content": THOUGHT}]
        if batch.text or not batch.calls:
            content = [{"type": "output_text", "text": batch.text}]
            phase = "commentary" if batch.calls else "final_answer"
            items.append(
                {"type": "message", "role": "assistant", "content": content, "phase": phase}
            )
        return items + [self._call(call) for call in batch.calls]

    def _call(self, call: Call) -> Json:
        namespace, _, name = call.tool.rpartition(".")
        item = {"call_id": fresh_id("call"), "name": name, "namespace": namespace or None}
        if isinstance(call.arguments, str):
            return item | {"type": "custom_tool_call", "input": call.arguments}
        return item | {"type": "function_call", "arguments": json.dumps(call.arguments)}


def asks_for_compaction(body: Json) -> bool:
    """On the Responses API, the provider itself can be asked for the summary."""
    return any(item.get("type") == "compaction_trigger" for item in body.get("input", []))


Provider = Anthropic | OpenAI | Responses
