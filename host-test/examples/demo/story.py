"""A night's deploy logs, and a scripted model that reads them."""

import json
import re
import uuid
import zlib

from loop import Message

from baton_context import RECALL_TOOL

WINDOW = 20_000
RULE = "Never restart the billing database."
TASK = f"{RULE} Now read last night's deploy logs."
QUESTION = "Which build did replica 57 of the gateway get?"
SERVICES = [
    "accounts",
    "gateway",
    "billing",
    "search",
    "mailer",
    "uploads",
    "reports",
    "webhooks",
    "images",
    "exports",
    "audit",
    "scheduler",
    "sessions",
    "catalog",
]
REPLICAS = 110


def log_line(service: str, replica: int) -> str:
    build = zlib.crc32(f"{service} {replica}".encode()) % 90_000 + 10_000
    return f"{service} replica {replica} got build {build}, and is healthy again"


WANTED_LINE = log_line("gateway", 57)


def read_log(service: str) -> str:
    return "\n".join(log_line(service, replica) for replica in range(REPLICAS))


class ScriptedModel:
    """Reads each log in turn. It answers the question only from what it is sent."""

    def __init__(self) -> None:
        self.received = ""
        """The text of the latest request."""
        self.sizes: list[int] = []
        """Each request's tokens, at four characters to a token."""
        self._unread = iter(SERVICES)

    def __call__(self, messages: list[Message]) -> Message:
        self.sizes.append(len(json.dumps(messages)) // 4)
        self.received = "\n".join(message["content"] or "" for message in messages)
        if QUESTION not in self.received:
            service = next(self._unread, None)
            if service is None:
                return say(f"I have read all {len(SERVICES)} logs. Every deploy is healthy.")
            return call("read_log", service=service)
        if found := re.search(r"gateway replica 57 got build (\d+)", self.received):
            return say(f"Build {found[1]}.")
        if messages[-1]["role"] == "tool":
            return say("I could not find it.")
        return call(RECALL_TOOL["name"], query="gateway replica 57")


def say(text: str) -> Message:
    return {"role": "assistant", "content": text}


def call(tool: str, **arguments: str) -> Message:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    tool_call = {"id": uuid.uuid4().hex, "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [tool_call]}
