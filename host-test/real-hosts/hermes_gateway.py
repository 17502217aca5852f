"""The ways in which other people reach one Hermes process."""

import http.client
import json
import select
from contextlib import closing, suppress

from hermes import Hermes
from sandbox import PATIENCE_S, wait_for

API_KEY = "dummy-key-for-the-api-server-under-test"


def start_gateway(host: Hermes) -> None:
    # Nothing would read a pipe, and a full one would stop the server.
    host.sandbox.start(["sh", "-c", 'exec "$0" gateway run >&2', host.program])


class ApiServer:
    """The gateway, serving OpenAI's API."""

    def __init__(self, host: Hermes) -> None:
        self._network = host.sandbox.network
        self._port = self._network.free_port()
        host.sandbox.env |= {
            "API_SERVER_ENABLED": "true",
            "API_SERVER_HOST": "127.0.0.1",
            "API_SERVER_PORT": str(self._port),
            "API_SERVER_KEY": API_KEY,
        }
        host.configure(gateway={"api_server": {"max_concurrent_runs": 0}})
        start_gateway(host)
        wait_for(self._is_listening, "the API server")

    def send(self, session: str | None, *messages: str) -> str:
        """`messages` alternate between the user and the agent."""
        roles = ("user", "assistant")
        body = [{"role": roles[i % 2], "content": text} for i, text in enumerate(messages)]
        headers = {"Authorization": f"Bearer {API_KEY}", "Content-Type": "application/json"}
        if session:
            headers["X-Hermes-Session-Id"] = session
        with closing(http.client.HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.sock = self._network.connect(self._port)
            connection.sock.settimeout(PATIENCE_S)
            request = json.dumps({"messages": body})
            connection.request("POST", "/v1/chat/completions", request, headers)
            answer = json.load(connection.getresponse())
        assert "choices" in answer, answer
        return str(answer["choices"][0]["message"]["content"])

    def _is_listening(self) -> bool:
        with suppress(ConnectionRefusedError), self._network.connect(self._port):
            return True
        return False


class Irc:
    """The gateway on a chat platform. This is the server's end, with people in private chats."""

    def __init__(self, host: Hermes, *people: str) -> None:
        with host.sandbox.network.listen() as listener:
            host.sandbox.env |= {
                "IRC_SERVER": "127.0.0.1",
                "IRC_PORT": str(listener.getsockname()[1]),
                "IRC_USE_TLS": "false",
                "IRC_NICKNAME": "hermes",
                "IRC_CHANNEL": "#work",
                "IRC_HOME_CHANNEL": "#work",
                "IRC_ALLOWED_USERS": ",".join(people),
            }
            start_gateway(host)
            listener.settimeout(PATIENCE_S)
            self._socket, _ = listener.accept()
        self._socket.settimeout(PATIENCE_S)
        self._lines = self._socket.makefile("rb", buffering=0)
        self._socket.sendall(b":server 001 hermes :Welcome\r\n")

    def send(self, person: str, text: str, until: str = "") -> str:
        """Returns what that person is told, which goes on at least to the words `until`."""
        self._socket.sendall(f":{person}!{person}@chat PRIVMSG hermes :{text}\r\n".encode())
        told = ""
        # Hermes sends a line every 0.3 s, and nothing marks the last one.
        while not told or until not in told or select.select([self._socket], [], [], 1)[0]:
            line = self._lines.readline().decode()
            assert line, "The gateway hung up."
            told += line.partition(f"PRIVMSG {person} :")[2]
        return told
