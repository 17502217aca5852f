"""pi and oh-my-pi as hosts."""

import json
import platform
import shutil
import sys
from pathlib import Path
from typing import ClassVar

from host import Host
from installs import built, npm_install
from model import MODEL, WINDOW, Model
from sandbox import JsonLines, Sandbox
from wire import Call, Json

IS_ARM = platform.machine() in {"arm64", "aarch64"}
NODE = f"node-{sys.platform}-{'arm64' if IS_ARM else 'x64'}"
BUN = f"@oven/bun-{sys.platform}-{'aarch64' if IS_ARM else 'x64'}"
OTHER_MODEL = "scripted-large"


class Rpc:
    """A host in RPC mode."""

    def __init__(self, process: JsonLines) -> None:
        self.process = process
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

    def send(self, text: str) -> str:
        start = len(self.process.events)
        self.request("prompt", message=text)
        if not text.startswith("/"):
            self.process.read_until(lambda event: event["type"] == "agent_settled")
        return "\n".join(filter(None, map(shown, self.process.events[start:])))

    def close(self) -> None:
        self.process.close()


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

    @classmethod
    def install(cls) -> Path:
        return npm_install(cls.name, "@earendil-works/pi-coding-agent@1.10.0", f"{NODE}@22.24.0")

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        self.settings = sandbox.home / self.folder / "agent"
        self.settings.mkdir(parents=True)
        self.program = self.configure()
        self.arguments = ["--model", f"loopback/{MODEL}"]

    def configure(self) -> list[str | Path]:
        """Returns the command that starts the host."""
        (self.settings / "models.json").write_text(json.dumps(self.models()))
        self.sandbox.env["PI_OFFLINE"] = "1"
        self.sandbox.add_to_path(self.install() / NODE / "bin")
        return [self.install() / ".bin" / "pi"]

    def models(self) -> Json:
        limits = {"contextWindow": WINDOW, "maxTokens": 16_384, "reasoning": True}
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": name, **limits} for name in (MODEL, OTHER_MODEL)],
        }
        return {"providers": {"loopback": provider}}

    def add_baton(self) -> Path:
        package = shutil.copytree(built("packages/pi"), self.sandbox.root / "baton-pi")
        self.arguments += ["--extension", str(package)]
        [component] = package.rglob("*.wasm")
        return component

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def command(self, *arguments: str, resume: bool = False) -> list[str | Path]:
        return [*self.program, *self.arguments, *(["--continue"] if resume else []), *arguments]

    def run(self, prompt: str, *, resume: bool = False) -> str:
        result = self.sandbox.run(self.command("--print", prompt, resume=resume))
        return result.stdout + result.stderr

    def converse(self, *, resume: bool = False) -> Rpc:
        return Rpc(self.sandbox.json_lines(self.command("--mode", "rpc", resume=resume)))
