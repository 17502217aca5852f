"""OpenCode 1 and Kilo as hosts, and what OpenCode 2 shares with them."""

import contextlib
import json
import platform
import shutil
import sqlite3
import sys
from pathlib import Path
from typing import Any, ClassVar

from host import Host
from installs import built, npm_install
from model import MODEL, SUMMARY, Model
from opencode_http import HttpServer
from sandbox import Sandbox, Terminal, end, wait_for
from wire import Call, Json

SYSTEM = f"{sys.platform}-{'arm64' if platform.machine() in {'arm64', 'aarch64'} else 'x64'}"
RIPGREP = f"@vscode/ripgrep-{SYSTEM}"
"""Without one on the PATH, the host would try to download it."""
OUTPUT_TOKENS = 16_000
SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")


class Server(HttpServer):
    """`opencode serve`, used as its own clients use it."""

    def __init__(self, sandbox: Sandbox, command: list[str | Path], *, resume: bool) -> None:
        super().__init__(sandbox, command, "/event")
        opened = (
            self.call("GET", "/session?roots=true")[0] if resume else self.call("POST", "/session")
        )
        self.session: str = opened["id"]

    def post(self, action: str, **body: object) -> Any:
        return self.call("POST", f"/session/{self.session}/{action}", **body)

    def messages(self) -> list[Json]:
        return list(self.call("GET", f"/session/{self.session}/message"))

    def send(self, text: str, **options: object) -> str:
        start = len(self.events)
        if text.startswith("/"):
            name, _, line = text[1:].partition(" ")
            # Baton answers by failing the call, which keeps the command from the model.
            self.open(
                "POST", f"/session/{self.session}/command", {"command": name, "arguments": line}
            ).read()
        else:
            self.post("message", parts=[{"type": "text", "text": text}], **options)
        return self.settle(start)

    def redo(self) -> None:
        self.post("unrevert")

    def settle(self, start: int = 0) -> str:
        wait_for(lambda: not self.call("GET", "/session/status"), "the host to be idle")
        last = f"end of {len(self.events)} events"
        self.call("POST", "/tui/append-prompt", text=last)
        wait_for(
            lambda: any(last in str(event.get("properties")) for event in self.events),
            "the events",
        )
        return self.shown_since(start)

    def close(self) -> None:
        self.call("POST", "/instance/dispose")
        end(self.process)

    def shown(self, event: Json) -> str:
        # Kilo also sends events that have no properties.
        match event["type"], event.get("properties"):
            case "tui.toast.show", {"message": str(text)}:
                return text
            case "message.part.updated", {"part": {"type": "text", "text": str(text)} as part}:
                is_answer = part.get("ignored") or "end" in part.get("time", {})
                return text if is_answer and not part.get("synthetic") else ""
        return ""


class OpenCodeFamily(Host):
    """What both versions of OpenCode, and Kilo, are set up with."""

    recall_tool = "baton_recall"
    command_name: ClassVar[str] = "opencode"
    """It also names the folders, the settings file and the switches."""
    npm_package: ClassVar[str]
    version: ClassVar[str]
    switched_off: ClassVar[tuple[str, ...]] = SWITCHED_OFF
    protocol = "@ai-sdk/openai-compatible"
    model_name = MODEL

    @classmethod
    def install(cls) -> Path:
        return npm_install(cls.name, f"{cls.npm_package}@{cls.version}", f"{RIPGREP}@1.18.0")

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        self.program = self.install() / self.npm_package / "bin" / self.command_name
        sandbox.add_to_path(self.install() / RIPGREP / "bin")
        self.package = sandbox.root / f"baton-{self.name}"
        self.settings = sandbox.home / ".config" / self.command_name
        data = sandbox.home / ".local" / "share" / self.command_name
        self.database = data / f"{self.command_name}.db"
        # With these two in place, the host does not ask a registry for its plugin package.
        (self.settings / "node_modules").mkdir(parents=True)
        needed = {"@opencode-ai/plugin": "*", "@kilocode/plugin": "*"}
        lock = {"packages": {"": {"dependencies": needed}}}
        (self.settings / "package-lock.json").write_text(json.dumps(lock))
        prefix = self.command_name.upper()
        sandbox.env |= {f"{prefix}_DISABLE_{name}": "1" for name in self.switched_off}
        sandbox.env |= {"npm_config_registry": model.url, "AWS_EC2_METADATA_DISABLED": "true"}
        self._config: Json = {
            "$schema": "https://opencode.ai/config.json",
            "model": f"loopback/{self.model_name}",
            "enabled_providers": ["loopback"],
            "share": "disabled",
            "agent": {"title": {"disable": True}},
        }
        self.configure()

    def configure(self, **settings: object) -> None:
        provider = {
            "npm": self.protocol,
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {
                self.model_name: {
                    "limit": {"context": self.model.window, "output": OUTPUT_TOKENS},
                    "modalities": {"input": ["text", "image"], "output": ["text"]},
                }
            },
        }
        self._config |= {"provider": {"loopback": provider}, **settings}
        (self.settings / f"{self.command_name}.json").write_text(json.dumps(self._config))

    def use_openrouter(self, model_name: str) -> None:
        self.protocol, self.model_name = "@openrouter/ai-sdk-provider", model_name
        self.configure(model=f"loopback/{model_name}")

    def set_window(self, tokens: int) -> None:
        self.model.window = tokens
        self.configure()

    def add_baton(self) -> Path:
        shutil.copytree(built("packages/opencode"), self.package)
        self.configure(plugin=[str(self.package)])
        return self.package / "baton.core.wasm"

    def add_idle_plugin(self) -> bool:
        self.add_baton().unlink()
        idle = 'export default { id: "idle", server: async () => ({}), setup() {} };'
        (self.package / "server.js").write_text(idle)
        return True

    def command(self, *arguments: str, resume: bool = False) -> list[str | Path]:
        return [self.program, *arguments, *(["--continue"] if resume else [])]

    def time_readings(self, prompt: str) -> list[float]:
        shutil.copy(Path(__file__).with_name("timed-opencode.mjs"), self.package)
        manifest = self.package / "package.json"
        manifest.write_text(manifest.read_text().replace("server.js", "timed-opencode.mjs"))
        self.run(prompt)
        return [float(time) for time in (self.package / "times").read_text().split()]


class OpenCode(OpenCodeFamily):
    """Version 1."""

    name = "opencode"
    npm_package = f"opencode-{SYSTEM}"
    version = "1.19.5"

    def add_baton(self) -> Path:
        (self.settings / "tui.json").write_text(json.dumps({"plugin": [str(self.package)]}))
        return super().add_baton()

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def run(self, prompt: str, *, resume: bool = False) -> str:
        # It would put quotes around an argument that holds a space.
        result = self.sandbox.run(self.command("run", resume=resume), stdin=prompt)
        return result.stdout + result.stderr

    def converse(self, *, resume: bool = False) -> Server:
        return Server(self.sandbox, self.command(), resume=resume)

    def terminal(self) -> Terminal:
        terminal = self.sandbox.terminal(self.command())
        terminal.wait_for(self.model_name)
        return terminal

    def pad_transcript(self, size: int) -> None:
        """Puts copies of the session, and then a compaction, before its first message."""
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            [session] = database.execute(
                "SELECT id FROM session ORDER BY time_created DESC"
            ).fetchone()
            stored = database.execute(
                "SELECT id, data FROM message WHERE session_id = ? ORDER BY id", [session]
            )
            select = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
            said = [
                (
                    json.loads(info),
                    [json.loads(part) for [part] in database.execute(select, [message])],
                )
                for message, info in stored.fetchall()
            ]
            copies = said * (size // len(json.dumps(said)))
            summary = {"summary": True, "finish": "stop", "parentID": f"msg_0{len(copies):08}"}
            copies.append((said[0][0], [{"type": "compaction", "auto": True}]))
            copies.append((said[1][0] | summary, [{"type": "text", "text": SUMMARY}]))
            for number, (info, parts) in enumerate(copies):
                message, time = (
                    f"msg_0{number:08}",
                    said[0][0]["time"]["created"] - len(copies) + number,
                )
                data = json.dumps(info | {"time": {"created": time, "completed": time}})
                database.execute(
                    "INSERT INTO message VALUES (?, ?, ?, ?, ?)",
                    [message, session, time, time, data],
                )
                database.executemany(
                    "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)",
                    [
                        (
                            f"prt_0{number:08}{index:04}",
                            message,
                            session,
                            time,
                            time,
                            json.dumps(part),
                        )
                        for index, part in enumerate(parts)
                    ],
                )


class OpenCodeOnAnthropic(OpenCode):
    """With a model that binds its thinking to what came before it."""

    protocol = "@ai-sdk/anthropic"
    model_name = "claude-opus-5-5"


class Kilo(OpenCode):
    """A fork of version 1."""

    name = command_name = "kilo"
    npm_package = f"@kilocode/cli-{SYSTEM}"
    version = "7.7.9"
    switched_off = (*SWITCHED_OFF, "SESSION_INGEST", "SHARE", "CODEBASE_INDEXING", "PRESENCE")

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        own = {"TELEMETRY_LEVEL": "off", "API_URL": model.url, "NO_DAEMON": "1"}
        sandbox.env |= {f"KILO_{name}": value for name, value in own.items()}
        self.configure(permission={"bash": "allow"})
