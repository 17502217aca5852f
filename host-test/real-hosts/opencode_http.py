"""`opencode serve` of either version: JSON over HTTP, and a stream of events."""

import contextlib
import http.client
import json
import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from sandbox import PATIENCE_S, Sandbox, wait_for
from wire import Json


class HttpServer(ABC):
    def __init__(
        self,
        sandbox: Sandbox,
        command: list[str | Path],
        events_path: str,
        headers: dict[str, str] | None = None,
    ) -> None:
        self._network = sandbox.network
        self._port = sandbox.network.free_port()
        self._headers = {"Content-Type": "application/json", **(headers or {})}
        self.process = sandbox.start([*command, "serve", "--port", str(self._port)])
        assert self.process.stdout
        next(line for line in self.process.stdout if "listening" in line)
        self.events: list[Json] = []
        stream = self.open("GET", events_path)
        threading.Thread(target=self._listen, args=(stream,), daemon=True).start()
        wait_for(lambda: self.events, "the first event")

    @abstractmethod
    def settle(self, start: int = 0) -> str:
        """Waits until the host is idle and its events have arrived. Returns what they showed."""

    @abstractmethod
    def shown(self, event: Json) -> str:
        """What a terminal would show of it."""

    def shown_since(self, start: int) -> str:
        return "\n".join(filter(None, map(self.shown, self.events[start:])))

    def wait_until_shown(self, text: str) -> None:
        wait_for(lambda: text in self.shown_since(0), repr(text))
        self.settle()

    def call(self, method: str, path: str, **body: object) -> Any:
        response = self.open(method, path, body)
        text = response.read()
        assert response.status < http.HTTPStatus.BAD_REQUEST, text
        return json.loads(text or "null")

    def open(self, method: str, path: str, body: Json | None = None) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        connection.sock = self._network.connect(self._port)
        connection.sock.settimeout(PATIENCE_S)
        payload = None if method == "GET" else json.dumps(body)
        connection.request(method, path, payload, self._headers)
        return connection.getresponse()

    def _listen(self, stream: http.client.HTTPResponse) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            for line in stream:
                if line.startswith(b"data:"):
                    self.events.append(json.loads(line.removeprefix(b"data:")))
