"""A model that follows a script, records what it was asked, and is as strict as real ones."""

import json
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

from prefix import prefix
from rules import broken_rule
from wire import (
    Anthropic,
    Json,
    OpenAI,
    Provider,
    Refuse,
    Reply,
    Responses,
    Say,
    as_batch,
    asks_for_compaction,
)

MODEL = "scripted"
WINDOW = 200_000
SUMMARY = "<summary>The host's own summary of the work so far.</summary>"
HEADING = "## Objective"
NOTE = "We chose the streaming parser because the tree parser ran out of memory."

Kind = Literal["turn", "summary", "note", "aside"]

PROVIDERS: dict[str, Provider] = {
    "/v1/messages": Anthropic(),
    "/v1/chat/completions": OpenAI(),
    "/v1/responses": Responses(),
}
SUMMARY_INSTRUCTIONS = re.compile(
    "create a detailed summary of the conversation"  # Claude Code
    "|You are a summarization agent"  # Hermes
    "|Here is the conversation so far:"  # OpenCode 1
    "|Return only the (structured summary|updated Markdown)"  # OpenCode 2
    "|context summarization assistant"  # pi
    "|CONTEXT CHECKPOINT COMPACTION"  # Codex
    "|handoff document",  # oh-my-pi, Arcane
    re.IGNORECASE,
)
BRIEF = re.compile(r"<baton-brief.*?</baton-brief>", re.DOTALL)


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def is_agents(message: Json) -> bool:
    return message.get("role") == "assistant" or message.get("type", "").endswith("_call")


@dataclass(eq=False)
class Request:
    body: Json = field(repr=False)
    tokens: int
    received: float
    answered: float | None = None
    overflowed: bool = False

    @property
    def messages(self) -> list[Json]:
        """On the Responses API, its items."""
        return list(self.body["input"] if "input" in self.body else self.body["messages"])

    @cached_property
    def text(self) -> str:
        """Every string in the messages, one to a line."""
        return "\n".join(strings(self.messages))

    @cached_property
    def latest(self) -> str:
        """The text that follows the agent's last message."""
        messages = self.messages
        ends = [i + 1 for i, message in enumerate(messages) if is_agents(message)]
        return "\n".join(strings(messages[max(ends, default=0) :]))

    @cached_property
    def briefs(self) -> list[str]:
        return BRIEF.findall(self.text)

    @cached_property
    def kind(self) -> Kind:
        asked = BRIEF.sub("", self.latest)
        if SUMMARY_INSTRUCTIONS.search(asked) or asks_for_compaction(self.body):
            return "summary"
        if "handoff note" in asked:
            return "note"
        listed = any(item.get("type") == "additional_tools" for item in self.messages)
        return "turn" if self.body.get("tools") or listed else "aside"

    def extends(self, earlier: "Request") -> bool:
        """Whether a prompt cache that the earlier request filled would serve this one."""
        return prefix(self.body, len(earlier.body["messages"])) == prefix(earlier.body)


class Model:
    """Answers turns from `agent`, notes from `note`, and summaries and titles by itself."""

    def __init__(self, listener: socket.socket) -> None:
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.window = WINDOW
        self.request_cap = 200
        self.is_strict = True
        """False takes what a provider would refuse, which a host may send by itself."""
        self.agent: Callable[[Request], Reply] = lambda _: Say("Done.")
        self.note: Callable[[Request], Reply] = lambda _: Say(NOTE)
        self.requests: list[Request] = []
        self.rejections: list[str] = []
        """The error for each request that broke a provider's rule. These are not in `requests`."""
        self._server = Server(listener, self)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, *replies: Reply) -> None:
        """Gives these replies to the next turn requests, and then says "Done."."""
        remaining = iter(replies)
        self.agent = lambda _: next(remaining, Say("Done."))

    def of_kind(self, kind: Kind) -> list[Request]:
        return [request for request in self.requests if request.kind == kind]

    @property
    def turns(self) -> list[Request]:
        return self.of_kind("turn")

    @property
    def handoffs(self) -> list[Request]:
        """For each brief, the first turn request that held it."""
        first: dict[str, Request] = {}
        for request in self.turns:
            for brief in request.briefs:
                first.setdefault(brief, request)
        return list(first.values())

    def answer(self, request: Request, provider: Provider) -> Reply:
        if len(self.requests) + len(self.rejections) >= self.request_cap:
            return Refuse(400, f"The scripted model stops after {self.request_cap} requests.")
        if self.is_strict and (error := broken_rule(request.body)):
            self.rejections.append(error)
            return Refuse(400, error)
        self.requests.append(request)
        if request.tokens > self.window:
            request.overflowed = True
            return provider.overflow(request.tokens, self.window)
        match request.kind:
            case "turn":
                return self.agent(request)
            case "note":
                return self.note(request)
            case "summary":
                # OpenCode 2 asks again for a summary that has none of its headings.
                return Say(f"{HEADING}\n{SUMMARY}" if HEADING in request.latest else SUMMARY)
            case "aside":
                return Say("Scripted work")

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


class Server(ThreadingHTTPServer):
    def __init__(self, listener: socket.socket, model: Model) -> None:
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.model = model


class Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path != "/v1/models":
            return self.send_error(404)
        listed = {"id": MODEL, "object": "model", "context_length": self.server.model.window}
        return self.respond(200, json.dumps({"object": "list", "data": [listed]}))

    def do_POST(self) -> None:
        received = time.perf_counter()
        payload = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        _, version, endpoint = self.path.partition("?")[0].rpartition("/v1/")
        provider = PROVIDERS.get(version + endpoint)
        if provider is None:
            return self.send_error(404)
        request = Request(json.loads(payload), len(payload) // 4, received)
        reply = self.server.model.answer(request, provider)
        request.answered = time.perf_counter()
        if isinstance(reply, Refuse):
            error = json.dumps(provider.error(reply))
            return self.respond(reply.status, error, retry_after_s=reply.retry_after_s)
        arguments = (as_batch(reply), request.body, reply.tokens or request.tokens)
        if request.body.get("stream"):
            return self.respond(200, provider.stream(*arguments), "text/event-stream")
        return self.respond(200, json.dumps(provider.plain(*arguments)))

    def respond(
        self,
        status: int,
        text: str,
        content_type: str = "application/json",
        retry_after_s: int | None = None,
    ) -> None:
        payload = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(payload)))
        if retry_after_s:
            self.send_header("Retry-After", str(retry_after_s))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_: object) -> None:
        """Requests are recorded in `Model.requests` instead."""
