"""Hermes Agent as a host."""

import functools
import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import textwrap
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import ClassVar

from host import Host
from installs import REPOSITORY, built, pip_install
from model import MODEL, WINDOW, Model
from sandbox import PASTE_WINDOW_S, Sandbox, Terminal, wait_for
from wire import Call, Json

NO_EXTRA_REQUESTS: Json = {
    "auxiliary": {"title_generation": {"enabled": False}},
    "model_catalog": {"enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "telemetry": {"shared_metrics": {"enabled": False, "offer_version": 2}},
    "lsp": {"enabled": False},
    "curator": {"enabled": False},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
    "agent": {"environment_probe": False},
}
COMPILE = """
from pathlib import Path
from baton_hermes._driver.compiled import compile_component

compile_component(Path("baton_hermes/baton.wasm"), Path("compiled"))
"""
WORKER_THREAD = """
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from hermes_cli.plugins import PluginManager

def invoke_hook(manager, hook, /, direct=PluginManager.invoke_hook, **details):
    # Newer versions keep this one on the caller's thread, since it may be a gate.
    if hook == "pre_gateway_dispatch":
        return direct(manager, hook, **details)
    with ThreadPoolExecutor(1) as worker:
        return worker.submit(copy_context().run, direct, manager, hook, **details).result()

def register(context):
    PluginManager.invoke_hook = invoke_hook
"""
TIMED_HOOK = """
def post_api_request(untimed=post_api_request, **details):
    import os, time

    began = time.perf_counter()
    untimed(**details)
    os.write(2, f"\\nspent {(time.perf_counter() - began) * 1000}\\n".encode())
"""


class Chat:
    """The interactive terminal."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self._sent = 0
        terminal.wait_for("❯")

    def send(self, text: str) -> str:
        earlier_mark = f"⚙️  /idle-{self._sent:03}"
        self.terminal.enter(text)
        if text.startswith("/baton"):
            # A prompt that the command submits may join the queue behind this first mark.
            self._wait_for_queue()
        return self._wait_for_queue().rpartition(earlier_mark)[2]

    def close(self) -> None:
        self.terminal.enter("/quit")
        self.terminal.wait_until_ended()

    def _wait_for_queue(self) -> str:
        """Hermes queues commands behind a turn, so this one's echo shows that the rest is done."""
        self._sent += 1
        wait_for(lambda: self._is_typed(f"/idle-{self._sent:03}"), "Hermes to take input")
        time.sleep(PASTE_WINDOW_S)
        self.terminal.press("Enter")
        return self.terminal.wait_for(f"⚙️  /idle-{self._sent:03}")

    def _is_typed(self, text: str) -> bool:
        """Hermes drops what is typed while a slow command runs, though the kernel may echo it."""
        self.terminal.type(text)
        with suppress(TimeoutError):
            return wait_for(lambda: f"❯ {text}" in self.terminal.screen(), text, timeout_s=5)
        self.terminal.press("C-u")
        return False


class Hermes(Host):
    name = "hermes"
    recall_tool = "baton_recall"
    own_install: ClassVar[Path | None] = None
    """Hermes after 0.19 has no wheel, so whoever has one can name its environment."""

    @classmethod
    def install(cls) -> Path:
        return cls.own_install or pip_install(
            cls.name, "hermes-agent[anthropic]==0.19.0", "wasmtime==51.0.0", "aiohttp==3.14.5"
        )

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        self.program = self.install() / "bin" / "hermes"
        self.python = self.install() / "bin" / "python"
        self.arguments: list[str] = []
        self.settings = sandbox.home / ".hermes"
        if self.own_install:
            # Under pytest, newer versions want a home of their own in place of the default one.
            self.settings = sandbox.root / "hermes-home"
            sandbox.env["HERMES_HOME"] = str(self.settings)
        self.compiled = self.settings / "cache" / "baton"
        self.settings.mkdir()
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": "0.19.0"}
        (self.settings / ".update_check").write_text(json.dumps(checked))
        self._config: Json = {}
        route = {"provider": "custom", "base_url": f"{model.url}/v1", "api_key": "dummy"}
        self.configure(
            model={"default": MODEL, "context_length": WINDOW, **route}, **NO_EXTRA_REQUESTS
        )

    def configure(self, **sections: Json) -> None:
        for name, values in sections.items():
            self._config[name] = self._config.get(name, {}) | values
        # JSON is YAML too.
        (self.settings / "config.yaml").write_text(json.dumps(self._config))

    def set_window(self, tokens: int) -> None:
        self.model.window = tokens
        self.configure(model={"context_length": tokens})

    def add_baton(self) -> Path:
        packages = shutil.copytree(installed_baton().name, self.sandbox.root / "baton-hermes")
        self.compiled.parent.mkdir(exist_ok=True)
        (packages / "compiled").rename(self.compiled)
        self.sandbox.env["PYTHONPATH"] = str(packages)
        self.configure(plugins={"enabled": ["baton"]}, context={"engine": "baton"})
        return Path(packages, "baton_hermes", "baton.wasm")

    def add_idle_plugin(self) -> bool:
        self.add_plugin("idle", "def register(context): pass")
        return True

    def add_plugin(self, name: str, source: str) -> None:
        folder = self.settings / "plugins" / name
        folder.mkdir(parents=True)
        (folder / "plugin.yaml").write_text(f"name: {name}")
        (folder / "__init__.py").write_text(textwrap.dedent(source))
        enabled = self._config.get("plugins", {}).get("enabled", [])
        self.configure(plugins={"enabled": [*enabled, name]})

    def shell_call(self, command: str) -> Call:
        return Call("terminal", {"command": command})

    def todo_call(self, todos: list[Json]) -> Call:
        """After 0.19 the tool has another name, and is reached through a bridge."""
        if not self.own_install:
            return Call("todo", {"todos": todos})
        return Call("tool_call", {"calls": [{"name": "todo_list", "arguments": {"todos": todos}}]})

    def command(self, *arguments: str, resume: bool = False) -> list[str | Path]:
        resuming = ["--continue"] if resume else []
        return [self.program, "chat", *self.arguments, *resuming, *arguments]

    def run(self, prompt: str, *, resume: bool = False) -> str:
        result = self.sandbox.run(self.command("--quiet", "--query", prompt, resume=resume))
        return result.stdout + result.stderr

    def converse(self, *, resume: bool = False) -> Chat:
        return Chat(self.sandbox.terminal(self.command(resume=resume)))

    def time_readings(self, prompt: str) -> list[float]:
        with (self.sandbox.root / "baton-hermes/baton_hermes/hooks.py").open("a") as hooks:
            hooks.write(TIMED_HOOK)
        return [float(ms) for ms in re.findall(r"^spent (.+)$", self.run(prompt), re.MULTILINE)]

    def pad_transcript(self, size: int) -> None:
        session = self.sessions()[-1]["id"]
        with closing(sqlite3.connect(self.settings / "state.db")) as database, database:
            query = "SELECT max(id), sum(length(content)) FROM messages WHERE session_id = ?"
            last, length = database.execute(query, [session]).fetchone()
            columns = "session_id, role, content, tool_calls, tool_call_id, tool_name"
            copy = f"""
                INSERT INTO messages ({columns}, timestamp)
                SELECT {columns}, {time.time()} FROM messages
                WHERE session_id = ? AND id <= ? ORDER BY id
            """
            database.executemany(copy, [(session, last)] * (size // length))
            archive = "UPDATE messages SET active = 0, compacted = 1 WHERE session_id = ?"
            database.execute(archive, [session])
            database.execute(copy, [session, last])

    def sessions(self) -> list[Json]:
        """The sessions that Hermes has saved, oldest first."""
        with closing(sqlite3.connect(self.settings / "state.db")) as database:
            database.row_factory = sqlite3.Row
            return list(map(dict, database.execute("SELECT * FROM sessions ORDER BY started_at")))


class HermesOnAnthropic(Hermes):
    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        super().__init__(sandbox, model)
        # Hermes sends thinking back only if the address holds this name, be it in the path.
        address = f"{model.url}/anthropic.com"
        route = {"base_url": address, "api_mode": "anthropic_messages"}
        self.configure(model={"default": "claude-sonnet-4-6", **route})


class HermesWithHooksOnAThread(Hermes):
    """Calls each hook from a worker thread, as versions after 0.19 do."""

    def add_baton(self) -> Path:
        component = super().add_baton()
        self.add_plugin("worker-thread", WORKER_THREAD)
        return component


@functools.cache
def installed_baton() -> tempfile.TemporaryDirectory[str]:
    """A folder with Baton's package as pip builds it, and the cache that a first start leaves."""
    folder = tempfile.TemporaryDirectory()
    python = str(Hermes.install() / "bin/python")
    pip = [python, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run(
        [*pip, "--target", folder.name, str(REPOSITORY / "adapters/hermes")],
        env=os.environ | {"BATON_COMPONENT": str(built("baton.wasm"))},
        check=True,
    )
    subprocess.run([python, "-c", COMPILE], cwd=folder.name, check=True)
    return folder
