"""Claude Code as a host."""

import json
import platform
import re
import shutil
import sys
import uuid
from pathlib import Path

from host import Host
from installs import built, npm_install
from model import SUMMARY, Model
from sandbox import JsonLines, Sandbox, Terminal
from wire import Call, Json

ARCHITECTURE = "arm64" if platform.machine() in {"arm64", "aarch64"} else "x64"
PACKAGE = f"@anthropic-ai/claude-code-{sys.platform}-{ARCHITECTURE}"
VERSION = "2.1.358"
KEY = "dummy-key-for-the-scripted-model"
MODEL = "claude-sonnet-4-6"
"""The host knows each model's window by its name, and this one's is 200k."""
PAST_THE_TRIGGER = 170_000
STREAM_JSON = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
TIMED_MEASURE = """async function measure($, usage, limits, session) {
  const began = performance.now();
  await untimedMeasure($, usage, limits, session);
  $.ui.log(`spent ${performance.now() - began}`);
}
async function untimedMeasure("""


class StreamJson:
    """Claude Code as the SDK and the desktop app drive it."""

    def __init__(self, process: JsonLines) -> None:
        self.process = process
        request = {"subtype": "initialize"}
        process.write({"type": "control_request", "request_id": "first", "request": request})
        process.read_until(lambda event: event["type"] == "control_response")

    def post(self, text: str) -> str:
        """Sends a prompt without waiting, and returns its id."""
        ticket = str(uuid.uuid4())
        message = {"role": "user", "content": text}
        self.process.write({"type": "user", "uuid": ticket, "message": message})
        return ticket

    def send(self, text: str) -> str:
        start = len(self.process.events)
        ticket = self.post(text)
        self.process.read_until(lambda event: ticket in answered_prompts(event))
        return self.shown(start)

    def approve(self) -> None:
        """Waits until the host asks whether a tool may run, and says yes."""
        *_, asked = self.process.read_until(lambda event: event["type"] == "control_request")
        allow = {"behavior": "allow", "updatedInput": asked["request"]["input"]}
        response = {"subtype": "success", "request_id": asked["request_id"], "response": allow}
        self.process.write({"type": "control_response", "response": response})

    def wait_for(self, text: str) -> None:
        """Waits for what Baton or the agent does unasked, after a prompt's own result."""
        if text not in self.shown():
            self.process.read_until(lambda event: text in shown(event))

    def shown(self, start: int = 0) -> str:
        return "\n".join(filter(None, map(shown, self.process.events[start:])))

    def close(self) -> None:
        self.process.close()


def answered_prompts(event: Json) -> list[str]:
    return event.get("user_message_uuids", []) if event["type"] == "result" else []


def shown(event: Json) -> str:
    match event:
        case {"subtype": "ui_log", "text": str(text)} | {"type": "result", "result": str(text)}:
            return text
    return ""


class ClaudeCode(Host):
    name = "claude-code"
    recall_tool = "mcp__baton__recall"

    @classmethod
    def install(cls) -> Path:
        return npm_install(cls.name, f"{PACKAGE}@{VERSION}")

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        self.program = self.install() / PACKAGE / "claude"
        self.arguments = ["--model", MODEL, "--permission-mode=acceptEdits", "--allowedTools=Bash"]
        self.package = sandbox.root / "baton-mod"
        self.settings = sandbox.home / ".claude"
        self.settings.mkdir()
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(sandbox.project): {"hasTrustDialogAccepted": True}},
        }
        (self.settings / ".claude.json").write_text(json.dumps(first_run_answers))
        sandbox.env |= {
            "CLAUDE_CONFIG_DIR": str(self.settings),
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def set_window(self, tokens: int) -> None:
        """Only a million can be chosen, by a mark after the model's name."""
        assert tokens == 1_000_000
        self.model.window = tokens
        self.arguments[self.arguments.index(MODEL)] += "[1m]"

    def add_baton(self) -> Path:
        shutil.copytree(built("packages/claude-code"), self.package)
        self.arguments += ["--plugin-dir", str(self.package)]
        [component] = self.package.rglob("*.wasm")
        return component

    def add_idle_plugin(self) -> bool:
        self.add_baton().unlink()
        idle = 'export function register(on) { on("session.start", (_, e, next) => next(e)); }'
        (self.package / "hooks" / "register.js").write_text(idle)
        return True

    def hide_requests_from_baton(self) -> None:
        """An organization's guard raises the host's requests to no mod of a user's."""
        mod = self.package / "hooks" / "register.js"
        before, hook, after = mod.read_text().partition('on("http.fetch"')
        assert hook
        mod.write_text(f'{before}on("audio.play"{after}')

    def show_baton_a_copy_of_the_transcript(self, copy: Path) -> None:
        """The copy stands for a file that the host is slow to write."""
        mod = self.package / "hooks" / "register.js"
        own_path = re.compile(r"(\(await \$\.session\.info\(\)\)|info)\.transcriptPath")
        text, count = own_path.subn(json.dumps(str(copy)), mod.read_text())
        assert count
        mod.write_text(text)

    def prepare_summaries_ahead(self) -> None:
        """Anthropic's server switches this on for some accounts, and the host caches its word."""
        file = self.settings / ".claude.json"
        features = {"cachedGrowthBookFeatures": {"tengu_sepia_moth": True}}
        file.write_text(json.dumps(json.loads(file.read_text()) | features))
        self.sandbox.env["CLAUDE_CODE_GB_DISK_CACHE_WHEN_TELEMETRY_OFF"] = "1"

    def add_hook(self, event: str, command: str) -> None:
        """One of the user's own hooks, in their settings."""
        file = self.settings / "settings.json"
        settings = json.loads(file.read_text()) if file.exists() else {"hooks": {}}
        hook = {"type": "command", "command": command}
        settings["hooks"].setdefault(event, []).append({"hooks": [hook]})
        file.write_text(json.dumps(settings))

    def shell_call(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def command(self, *arguments: str, resume: bool = False) -> list[str | Path]:
        return [self.program, *self.arguments, *(["--continue"] if resume else []), *arguments]

    def run(self, prompt: str, *, resume: bool = False) -> str:
        result = self.sandbox.run(self.command("-p", prompt, resume=resume))
        return result.stdout + result.stderr

    def converse(self, *, resume: bool = False) -> StreamJson:
        return StreamJson(self.sandbox.json_lines(self.command("-p", *STREAM_JSON, resume=resume)))

    def time_readings(self, prompt: str) -> list[float]:
        mod = self.package / "hooks" / "register.js"
        mod.write_text(mod.read_text().replace("async function measure(", TIMED_MEASURE))
        return [float(time) for time in re.findall(r"spent (\S+)", self.converse().send(prompt))]

    def pad_transcript(self, size: int) -> None:
        [file] = self.settings.glob("projects/*/*.jsonl")
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        said = [row for row in rows if row["type"] in {"user", "assistant"}]
        shared = {key: said[0][key] for key in ("sessionId", "timestamp", "cwd", "isSidechain")}
        boundary = {"type": "system", "subtype": "compact_boundary", "parentUuid": None}
        summary = {"message": {"role": "user", "content": SUMMARY}, "isCompactSummary": True}
        compaction = [shared | boundary, shared | {"type": "user"} | summary]
        rounds = [said] * (size // len(json.dumps(said))) + [compaction, said]
        parent = said[-1]["uuid"]
        with file.open("a") as appended:
            for number, copies in enumerate(rounds):
                for row in copies:
                    # With its earlier time, a prompt would be known for a copy and not be read.
                    links = {"uuid": str(uuid.uuid4()), "timestamp": said[-1]["timestamp"]}
                    if "subtype" not in row:
                        links["parentUuid"] = parent
                    line = json.dumps(row | links, separators=(",", ":"))
                    # The host merges rows that share a message's or a call's id.
                    print(re.sub('"(msg|toolu)_', rf'"\1_{number}_', line), file=appended)
                    parent = links["uuid"]
            leaf = {"type": "last-prompt", "leafUuid": parent, "sessionId": shared["sessionId"]}
            print(json.dumps(leaf, separators=(",", ":")), file=appended)

    def use_version(self, version: str) -> None:
        modules = npm_install(f"{self.name}-{version}", f"{PACKAGE}@{version}")
        self.program = modules / PACKAGE / "claude"

    def titles(self) -> dict[str, str | None]:
        """Each session's latest title, by its id, as the host saved them."""
        titles: dict[str, str | None] = {}
        for transcript in self.settings.glob("projects/*/*.jsonl"):
            titles[transcript.stem] = None
            for line in transcript.read_bytes().splitlines():
                if line.startswith(b'{"type":"custom-title"'):
                    titles[transcript.stem] = json.loads(line)["customTitle"]
        return titles

    def open_terminal(self) -> Terminal:
        terminal = self.sandbox.terminal(self.command())
        terminal.wait_for("accept edits on")
        return terminal
