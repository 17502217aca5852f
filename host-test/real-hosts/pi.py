"""pi and oh-my-pi as hosts."""

import json
import platform
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from host import Host
from installs import HOSTS, built, install, npm_install
from model import MODEL, SUMMARY, Model
from sandbox import JsonLines, Sandbox, Terminal, wait_for
from wire import Call, Json

IS_ARM = platform.machine() in {"arm64", "aarch64"}
NODE = f"node-{sys.platform}-{'arm64' if IS_ARM else 'x64'}"
BUN = f"@oven/bun-{sys.platform}-{'aarch64' if IS_ARM else 'x64'}"
OTHER_MODEL = "scripted-large"


class Rpc:
    """A host in RPC mode."""

    def __init__(self, process: JsonLines, last_event: str) -> None:
        self.process = process
        self._last_event = last_event
        self.state()

    def request(self, kind: str, **fields: object) -> Json:
        ticket = str(len(self.process.events))
        self.process.write({"type": kind, "id": ticket, **fields})
        *_, response = self.process.read_until(
            lambda event: event["type"] == "response" and event.get("id") == ticket
        )
        assert response["success"], response
        return response.get("data") or {}

    def state(self) -> Json:
        return self.request("get_state")

    def send(self, text: str, **options: object) -> str:
        start = len(self.process.events)
        self.request("prompt", message=text, **options)
        if text.startswith("/"):
            self.wait_for(could_answer_a_command, since=start)
        else:
            self.wait_for(lambda event: event["type"] == self._last_event, since=start)
        wait_for(self._is_idle, "the host to be idle")
        return "\n".join(filter(None, map(shown, self.process.events[start:])))

    def wait_for(self, is_wanted: Callable[[Json], object], since: int = 0) -> None:
        if not any(map(is_wanted, self.process.events[since:])):
            self.process.read_until(is_wanted)

    def wait_until_shown(self, text: str) -> None:
        self.wait_for(lambda event: text in shown(event))
        wait_for(self._is_idle, "the host to be idle")

    def wait_for_session_after(self, state: Json) -> None:
        wait_for(lambda: self.state()["sessionId"] != state["sessionId"], "a new session")

    def _is_idle(self) -> bool:
        state = self.state()
        return not (state["isStreaming"] or state.get("isCompacting"))

    def close(self) -> None:
        self.process.close()


def could_answer_a_command(event: Json) -> bool:
    """The first recording, which runs in the background, may give its notice at any moment."""
    text = shown(event)
    return bool(text) and not text.startswith("Baton records your sessions")


def shown(event: Json) -> str:
    match event:
        case {"method": "notify", "message": str(text)}:
            return text
        case {"type": "message_end", "message": {"role": "assistant", "content": list(blocks)}}:
            return "".join(block.get("text", "") for block in blocks)
    return ""


class Pi(Host):
    name = "pi"
    recall_tool = "baton_recall"
    folder: ClassVar[str] = ".pi"
    last_event: ClassVar[str] = "agent_settled"
    inputs: ClassVar[tuple[str, ...]] = ("text", "image")

    @classmethod
    def install(cls) -> Path:
        return npm_install(cls.name, "@earendil-works/pi-coding-agent@1.10.0", f"{NODE}@22.24.0")

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        self.settings = sandbox.home / self.folder / "agent"
        self.settings.mkdir(parents=True)
        self.package = sandbox.root / "baton-pi"
        self.program = self.configure()
        self.arguments = ["--model", f"loopback/{MODEL}"]

    def configure(self) -> list[str | Path]:
        """Returns the command that starts the host."""
        (self.settings / "models.json").write_text(json.dumps(self.models()))
        self.sandbox.env["PI_OFFLINE"] = "1"
        self.sandbox.add_to_path(self.install() / NODE / "bin")
        return [self.install() / ".bin" / "pi"]

    def models(self) -> Json:
        limits = {"contextWindow": self.model.window, "maxTokens": 16_384, "reasoning": True}
        limits["input"] = self.inputs
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": name, **limits} for name in (MODEL, OTHER_MODEL)],
        }
        return {"providers": {"loopback": provider}}

    def set_window(self, tokens: int) -> None:
        self.model.window = tokens
        self.configure()

    def add_baton(self) -> Path:
        shutil.copytree(built("packages/pi"), self.package)
        self.enable()
        return self.package / "baton.core.wasm"

    def add_idle_plugin(self) -> bool:
        self.add_baton().unlink()
        (self.package / "index.js").write_text("export default () => {};")
        return True

    def enable(self) -> None:
        self.sandbox.run([*self.program, "install", self.package])

    def load_through(self, wrapper: str) -> None:
        """Has the host load this file, which imports Baton, in place of the installed package."""
        copy = shutil.copy(Path(__file__).with_name(wrapper), self.package)
        self.arguments += ["--no-extensions", "--extension", str(copy)]

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def command(self, *arguments: str, resume: bool = False) -> list[str | Path]:
        return [*self.program, *self.arguments, *(["--continue"] if resume else []), *arguments]

    def run(self, prompt: str, *, resume: bool = False) -> str:
        result = self.sandbox.run(self.command("--print", prompt, resume=resume))
        return result.stdout + result.stderr

    def converse(self, *, resume: bool = False) -> Rpc:
        process = self.sandbox.json_lines(self.command("--mode", "rpc", resume=resume))
        return Rpc(process, self.last_event)

    def terminal(self) -> Terminal:
        terminal = self.sandbox.terminal(self.command())
        terminal.wait_for("200")
        return terminal

    def time_readings(self, prompt: str) -> list[float]:
        self.load_through("timed.mjs")
        return [float(time) for time in re.findall(r"^spent (.+)$", self.run(prompt), re.MULTILINE)]

    def session_files(self) -> list[Path]:
        """Oldest first."""
        return sorted((self.settings / "sessions").glob("*/*.jsonl"))

    def pad_transcript(self, size: int) -> None:
        file = self.session_files()[-1]
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        said = [row for row in rows if row["type"] == "message"]
        copies = [*(said * (size // len(json.dumps(said)))), {"type": "compaction"}, *said]
        parent = rows[-1]["id"]
        with file.open("a") as appended:
            for number, row in enumerate(copies):
                entry = {
                    **row,
                    "timestamp": said[-1]["timestamp"],
                    "id": f"{number:08x}",
                    "parentId": parent,
                }
                if row["type"] == "compaction":
                    entry |= {"summary": SUMMARY, "firstKeptEntryId": parent, "tokensBefore": 0}
                print(json.dumps(entry), file=appended)
                parent = entry["id"]


class PiOnAnthropic(Pi):
    """pi with a provider of the user's own that speaks Anthropic's protocol."""

    def models(self) -> Json:
        models = super().models()
        models["providers"]["loopback"] |= {"baseUrl": self.model.url, "api": "anthropic-messages"}
        return models


class PiAsArcane(Pi):
    """pi with its compaction off, and with Baton given only what Arcane would give it."""

    def enable(self) -> None:
        (self.settings / "settings.json").write_text('{"compaction": {"enabled": false}}')
        wrapper = shutil.copy(Path(__file__).with_name("as-arcane.mjs"), self.package)
        self.arguments += ["--extension", str(wrapper)]


class OhMyPi(Pi):
    name = "oh-my-pi"
    folder = ".omp"
    last_event = "agent_end"
    # For a model that sees, it compacts into images and sends no request for a summary.
    inputs = ("text",)

    @classmethod
    def install(cls) -> Path:
        return npm_install(cls.name, "@oh-my-pi/pi-coding-agent@18.2.3", f"{BUN}@1.5.0")

    def configure(self) -> list[str | Path]:
        quiet = {
            "startup": {"checkUpdate": False, "setupWizard": False},
            "marketplace": {"autoUpdate": "off"},
            "dev": {"autoqa": False},
            "disabledProviders": ["ollama", "llama.cpp", "lm-studio"],
        }
        (self.settings / "config.yml").write_text(json.dumps(quiet))
        (self.settings / "models.yml").write_text(json.dumps(self.models()))
        self.sandbox.add_to_path(self.install() / BUN / "bin")
        return [self.install() / ".bin" / "omp"]

    def enable(self) -> None:
        self.sandbox.run([*self.program, "plugin", "install", self.package])

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"i": "Reading a log", "command": command})


class NewerOhMyPi(OhMyPi):
    """18.3.4's own bundle, on the native addon of 18.2.3, since its own could not be had."""

    version = "18.3.4"

    def configure(self) -> list[str | Path]:
        super().configure()
        name, package = f"{self.name}-{self.version}", f"@oh-my-pi/pi-coding-agent@{self.version}"
        folder = HOSTS / name
        fetch = ["npm", "pack", "--silent", "--pack-destination", str(folder), package]
        archive = folder / f"oh-my-pi-pi-coding-agent-{self.version}.tgz"
        unpack = ["tar", "-xzf", str(archive), "-C", str(folder)]
        lend = [
            "node",
            str(Path(__file__).with_name("lend-addon.mjs")),
            str(self.install()),
            str(folder),
        ]
        return [install(name, (package,), fetch, unpack, lend) / "package/dist/cli.js"]
