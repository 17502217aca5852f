"""Codex as a host, on each of its two routes."""

import json
import re
from pathlib import Path
from typing import ClassVar

from host import Host
from installs import REPOSITORY, npm_install
from model import SUMMARY, Model
from sandbox import JsonLines, Sandbox
from wire import Call, Json

BATON = REPOSITORY / "dist/bin/baton"
SETTINGS = """\
model = "{name}"
model_provider = "loopback"
model_context_window = {window}
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.loopback]
name = "{provider}"
base_url = "{url}/v1"
env_key = "LOOPBACK_KEY"
stream_max_retries = 0

# These would reach for the network.
[features]
apps = false
remote_plugin = false
daemon_auto_start = false
unbounded_connection_retries = false
"""


class AppServer:
    """The program behind Codex's terminal and its desktop app."""

    def __init__(self, process: JsonLines) -> None:
        self.process = process
        self.thread = ""
        self.turns: list[str] = []
        client = {"name": "tests", "version": "0"}
        self.request("initialize", clientInfo=client, capabilities={"experimentalApi": True})

    def request(self, method: str, **params: object) -> Json:
        ticket = f"request-{len(self.process.events)}"
        self.process.write({"id": ticket, "method": method, "params": params})
        *_, response = self.process.read_until(lambda event: event.get("id") == ticket)
        assert "result" in response, response
        return dict(response["result"])

    def send(self, text: str, **options: object) -> str:
        typed = {"type": "text", "text": re.sub("^/baton", "$baton", text)}
        return self.run_turn("turn/start", input=[typed], **options)

    def compact(self) -> str:
        return self.run_turn("thread/compact/start")

    def run_turn(self, method: str, **params: object) -> str:
        start = len(self.process.events)
        self.request(method, threadId=self.thread, **params)
        if not any(map(self._ends_turn, self.process.events[start:])):
            self.process.read_until(self._ends_turn)
        events = self.process.events[start:]
        self.turns += [event["params"]["turn"]["id"] for event in events if self._ends_turn(event)]
        return "\n".join(filter(None, map(shown, events)))

    def _ends_turn(self, event: Json) -> bool:
        is_end = event.get("method") == "turn/completed"
        return is_end and event["params"]["threadId"] == self.thread

    def close(self) -> None:
        self.process.close()


def shown(event: Json) -> str:
    match event:
        case {"method": "item/completed", "params": {"item": {"type": "agentMessage"} as item}}:
            return str(item["text"])
        case {"method": "hook/completed", "params": {"run": {"entries": list(entries)}}}:
            return "\n".join(entry["text"] for entry in entries if entry["kind"] != "context")
        case {"method": "error", "params": {"error": {"message": str(text)}}}:
            return text
    return ""


class Codex(Host):
    """As `baton install codex` leaves it, with a model that calls its tools directly."""

    name = "codex"
    recall_tool = "mcp__baton.recall"
    keeps_its_summary = True
    lacks: ClassVar[dict[str, str]] = {
        "note": "a hook cannot make a request to the model",
        "overflow": "no hook runs when the provider refuses a request",
    }
    exempt_from = frozenset({"component"})
    model_name: ClassVar[str] = "gpt-5.5"
    provider: ClassVar[str] = "loopback"
    """Codex asks the model for its summary, but a provider named OpenAI for an opaque one."""
    install_flags: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def install(cls) -> Path:
        return npm_install("codex", "@openai/codex@0.177.3")

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        [self.program] = self.install().glob("@openai/codex-*/vendor/*/bin/codex")
        self.settings = sandbox.home / ".codex"
        self.config = self.settings / "config.toml"
        self.arguments = ["--skip-git-repo-check"]
        self.settings.mkdir()
        fields = {"name": self.model_name, "provider": self.provider, "url": model.url}
        self.config.write_text(SETTINGS.format(window=model.window, **fields))
        sandbox.env["LOOPBACK_KEY"] = "dummy"
        sandbox.add_to_path(self.program.parent)

    def baton(self, *arguments: str) -> str:
        """Runs the released program. Returns all that it printed, whatever its status."""
        result = self.sandbox.run([BATON, *arguments], check=False)
        return result.stderr + result.stdout

    def add_baton(self) -> Path:
        self.sandbox.run([BATON, "install", "codex", *self.install_flags])
        self.accept_plugin()
        [program] = self.settings.glob("plugins/cache/baton/baton/*/bin/baton")
        return program

    def accept_plugin(self) -> None:
        server = self.app_server()
        [listed] = server.request("hooks/list", cwds=[str(self.sandbox.project)])["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
        if state:
            edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
            server.request("config/batchWrite", edits=[edit])
        server.close()

    def shell_call(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def command(self, *arguments: str) -> list[str | Path]:
        """Only Codex can start a compaction, so a user gives it the threshold too."""
        setting = "model_auto_compact_token_limit"
        threshold = self.sandbox.env.get("BATON_THRESHOLD")
        if threshold and setting not in self.config.read_text():
            self.config.write_text(f"{setting} = {threshold}\n{self.config.read_text()}")
        return [self.program, *arguments]

    def run(self, prompt: str, *, resume: bool = False) -> str:
        latest = ["resume", "--last"] if resume else []
        return self.sandbox.run(self.command("exec", *self.arguments, *latest, prompt)).stdout

    def app_server(self) -> AppServer:
        return AppServer(self.sandbox.json_lines(self.command("app-server")))

    def converse(self, *, resume: bool = False) -> AppServer:
        server = self.app_server()
        if resume:
            header = json.loads(self.rollouts()[-1].read_text().partition("\n")[0])
            opened = server.request("thread/resume", threadId=header["payload"]["id"])
        else:
            opened = server.request("thread/start", cwd=str(self.sandbox.project))
        server.thread = opened["thread"]["id"]
        return server

    def time_readings(self, prompt: str) -> list[float]:
        """Codex has its own gauge, so Baton takes no readings."""
        self.run(prompt)
        return []

    def rollouts(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.settings.glob("sessions/*/*/*/*.jsonl"))

    def pad_transcript(self, size: int) -> None:
        file = self.rollouts()[-1]
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        said = [row for row in rows if row["type"] == "response_item"]
        summary = {"type": "compacted", "payload": {"message": SUMMARY, "replacement_history": []}}
        copies = [*(said * (size // len(json.dumps(said)))), said[0] | summary, *said]
        with file.open("a") as appended:
            for ordinal, row in enumerate(copies, len(rows)):
                print(json.dumps(row | {"ordinal": ordinal}), file=appended)


class CodexFreshWindow(Codex):
    """With `--fresh-window`, and a model that calls its tools from scripts."""

    name = "codex-fresh-window"
    keeps_its_summary = False
    lacks = Codex.lacks | {"off-at-once": "a running thread keeps its summaries switched off"}
    exempt_from = Codex.exempt_from | {"package"}
    model_name = "gpt-6.2-sol"
    provider = "OpenAI"
    install_flags = ("--fresh-window",)

    def shell_call(self, command: str) -> Call:
        arguments = json.dumps(super().shell_call(command).arguments)
        return Call("exec", f"text((await tools.exec_command({arguments})).output)")


class CodexOnOpenAI(CodexFreshWindow):
    """That model and provider on the default route."""

    name = "codex-on-openai"
    keeps_its_summary = True
    install_flags = ()
