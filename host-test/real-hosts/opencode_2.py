"""OpenCode 2 as a host."""

import base64
import contextlib
import json
import sqlite3
from pathlib import Path
from typing import Any

from model import SUMMARY
from opencode import SWITCHED_OFF, SYSTEM, OpenCodeFamily
from opencode_http import HttpServer
from sandbox import Sandbox, Terminal, end, wait_for
from wire import Call, Json

PASSWORD = "dummy"


class Server(HttpServer):
    """`opencode serve`, used as its own clients use it."""

    def __init__(self, sandbox: Sandbox, command: list[str | Path], *, resume: bool) -> None:
        login = base64.b64encode(f"opencode:{PASSWORD}".encode()).decode()
        super().__init__(sandbox, command, "/api/event", {"Authorization": f"Basic {login}"})
        self._location = {"directory": str(sandbox.project)}
        self.session: str = (
            self.call("GET", "/api/session")["data"][0]["id"] if resume else self.create()
        )

    def create(self, **options: object) -> str:
        created = self.call("POST", "/api/session", location=self._location, **options)
        return str(created["data"]["id"])

    def post(self, action: str, **body: object) -> Any:
        answer = self.call("POST", f"/api/session/{self.session}/{action}", **body)
        return answer and answer.get("data")

    def messages(self) -> list[Json]:
        listed = self.call("GET", f"/api/session/{self.session}/message?order=asc&limit=200")
        return list(listed["data"])

    def send(self, text: str, **options: object) -> str:
        start, answer = len(self.events), ""
        if text.startswith("/"):
            name, _, line = text[1:].partition(" ")
            body = {"name": name, "text": line}
            # With no terminal on the session, Baton's answer comes as the command's failure.
            failure = self.open("POST", f"/api/session/{self.session}/command", body).read()
            answer = json.loads(failure)["message"] if failure else ""
        else:
            self.post("prompt", text=text, **options)
        return f"{answer}\n{self.settle(start)}"

    def undo(self, prompt: str) -> None:
        holder = next(each for each in self.messages() if each.get("text") == prompt)
        self.post("revert/stage", messageID=holder["id"])
        self.settle()

    def redo(self) -> None:
        self.call("DELETE", f"/api/session/{self.session}/revert")

    def settle(self, start: int = 0) -> str:
        self.call("POST", f"/api/experimental/session/{self.session}/wait")
        # This event changes nothing that the tests look at.
        last = [{"action": f"end-of-{len(self.events)}", "resource": "*", "effect": "deny"}]
        self.call("PATCH", f"/api/session/{self.session}", permissions=last)
        wait_for(
            lambda: any(event["data"].get("permissions") == last for event in self.events),
            "the events",
        )
        return self.shown_since(start)

    def close(self) -> None:
        end(self.process)

    def shown(self, event: Json) -> str:
        is_shown = event["type"] in ("session.text.ended", "rpc.baton.notice")
        return str(event["data"]["text"]) if is_shown else ""


class OpenCode2(OpenCodeFamily):
    name = "opencode-2"
    npm_package = f"@opencode/cli-{SYSTEM}"
    version = "2.2.5"
    switched_off = (*SWITCHED_OFF, "FREE_MODELS", "FFF", "FILEWATCHER")

    def shell_call(self, command: str) -> Call:
        return Call("shell", {"command": command})

    def run(self, prompt: str, *, resume: bool = False) -> str:
        # It would put quotes around an argument that holds a space.
        result = self.sandbox.run(self.command("run", "--standalone", resume=resume), stdin=prompt)
        return result.stdout + result.stderr

    def converse(self, *, resume: bool = False) -> Server:
        self.sandbox.env["OPENCODE_PASSWORD"] = PASSWORD
        return Server(self.sandbox, self.command(), resume=resume)

    def terminal(self, *arguments: str) -> Terminal:
        """With Baton. The host draws its prompt before it has the plugin's terminal half."""
        loaded = self.sandbox.root / "loaded"
        with (self.package / "tui.js").open("a") as half:
            half.write(f'await Bun.write({json.dumps(str(loaded))}, "");')
        terminal = self.sandbox.terminal(self.command(*arguments))
        wait_for(loaded.exists, "the terminal's half")
        terminal.wait_for(self.model_name)
        return terminal

    def pad_transcript(self, size: int) -> None:
        """Puts copies of the session's messages, and then a compaction, before the first."""
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            [session] = database.execute(
                "SELECT id FROM session_v2 ORDER BY time_created DESC"
            ).fetchone()
            select = "SELECT type, time_created, data FROM session_message WHERE session_id = ?"
            said = database.execute(f"{select} ORDER BY seq", [session]).fetchall()
            time = said[0][1]
            summary = {"status": "completed", "reason": "auto", "summary": SUMMARY}
            compaction = ("compaction", time, json.dumps(summary | {"time": {"created": time}}))
            copies = [*said * (size // len(json.dumps(said))), compaction]
            # Two steps, since no two messages may have the same place in between.
            move = "UPDATE session_message SET seq = ? - seq WHERE session_id = ?"
            database.execute(move, [-1, session])
            database.execute(move, [len(copies) - 1, session])
            database.execute(
                "UPDATE event_sequence SET seq = seq + ? WHERE aggregate_id = ?",
                [len(copies), session],
            )
            database.executemany(
                "INSERT INTO session_message (id, session_id, type, seq, time_created,"
                " time_updated, data) VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (f"msg_0{number:08}", session, kind, number, created, created, data)
                    for number, (kind, created, data) in enumerate(copies)
                ],
            )


class OpenCode2OnAnthropic(OpenCode2):
    """With a model that binds its thinking to what came before it."""

    protocol = "@ai-sdk/anthropic"
    model_name = "claude-opus-5-5"
