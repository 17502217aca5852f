"""How a user stops, rewinds and forks in each host, and attaches an image."""

import base64
import re
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from claude_code import ClaudeCode
from codex import Codex, CodexFreshWindow
from hermes import Hermes
from host import Host
from opencode import Kilo, OpenCode
from opencode_2 import OpenCode2
from pi import Pi
from sandbox import wait_for

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d4944415478da6364f8cf500f00038601805a347d6b0000000049454e44ae426082"
)
PIXEL_DATA = base64.b64encode(PIXEL).decode()
PATIENCE_S = 60
LISTED_PROMPTS = 3


class User(ABC):
    """Somebody at one running host, with Baton."""

    def __init__(self, host: Host) -> None:
        self.host = host

    @abstractmethod
    def send(self, text: str) -> None:
        """Sends a prompt or a command, and waits until the host is idle."""

    @abstractmethod
    def begin(self, text: str) -> None:
        """Sends a prompt, and does not wait."""

    @abstractmethod
    def stop(self) -> None:
        """Stops the running turn, and waits until the host is idle."""

    @abstractmethod
    def rewind(self, prompt: str) -> None:
        """Takes back the last prompt, which has this text."""

    @abstractmethod
    def fork(self) -> None:
        """Goes on in a copy of the session."""

    @abstractmethod
    def send_with_image(self, text: str, image: Path) -> None:
        """As `send`."""

    @abstractmethod
    def close(self) -> None:
        """Leaves the host."""

    def hand_off(self) -> None:
        self.send("/baton now")


class ClaudeCodeUser(User):
    host: ClaudeCode

    def __init__(self, host: ClaudeCode) -> None:
        super().__init__(host)
        self.terminal = host.open_terminal()

    def send(self, text: str) -> None:
        turns = len(self.host.model.turns)
        self.begin(text)
        if not text.startswith("/"):
            wait_for(lambda: self.host.model.turns[turns:], "a request")
        self._settle()

    def begin(self, text: str) -> None:
        self.terminal.enter(text)

    def stop(self) -> None:
        self.terminal.press("Escape")
        self.terminal.wait_for("Interrupted")

    def rewind(self, prompt: str) -> None:
        self.terminal.enter("/rewind")
        chosen = wait_for(self._choice, "the list of prompts", PATIENCE_S)
        for _ in range(LISTED_PROMPTS):
            if chosen != prompt:
                self.terminal.press("Up")
                chosen = wait_for(lambda last=chosen: self._choice(last), "another", PATIENCE_S)
        self.terminal.press("Enter")
        self.terminal.wait_for("Restore conversation")
        self.terminal.press("Enter")
        wait_for(lambda: "Restore conversation" not in self.terminal.screen(), "the rewind")
        wait_for(lambda: prompt in self._prompt_box(), "the prompt to be back in its box")

        def is_cleared() -> bool:
            self.terminal.press("C-u")
            return prompt not in self._prompt_box()

        wait_for(is_cleared, "the box to be empty")

    def fork(self) -> None:
        self.close()
        self.terminal = self.host.sandbox.terminal(self.host.command("--fork-session", resume=True))
        self.terminal.wait_for("accept edits on")

    def send_with_image(self, text: str, image: Path) -> None:
        self.terminal.paste(str(image))
        self.terminal.wait_for("[Image #1]")
        self.send(text)

    def hand_off(self) -> None:
        # The status line says this from a handoff until the next reply.
        fresh = "baton: handed off"
        wait_for(lambda: fresh not in self.terminal.screen(), "the gauge")
        self.begin("/baton now")
        self.terminal.wait_for(fresh)
        self._settle()

    def close(self) -> None:
        self.terminal.enter("/exit")
        self.terminal.wait_until_ended()

    def _since(self, text: str) -> str:
        return self.terminal.screen().rpartition(text)[2]

    def _choice(self, other_than: str = "") -> str | None:
        found = re.search("❯ (.*)", self._since("Rewind")) if self._is_listing() else None
        return found[1].strip() if found and found[1].strip() != other_than else None

    def _is_listing(self) -> bool:
        return "(current)" in self._since("Rewind")

    def _prompt_box(self) -> str:
        """It stands between the last two rules, which are missing while the screen is drawn."""
        parts = wait_for(lambda: re.split("─{20,}.*", self.terminal.screen())[1:-1], "the box")
        return parts[-1].strip("❯ \u00a0\n")

    def _settle(self) -> None:
        def is_idle() -> bool:
            box = self._prompt_box()
            is_empty = not box or box.startswith("Try ")
            return is_empty and "esc to interrupt" not in self._since("─")

        wait_for(is_idle, "Claude Code to be idle", PATIENCE_S)


class PiUser(User):
    host: Pi

    def __init__(self, host: Pi) -> None:
        super().__init__(host)
        # Only a terminal has `/tree`, and this extension's command makes the same call.
        extension = shutil.copy(Path(__file__).with_name("go-back.mjs"), host.sandbox.root)
        host.arguments += ["--extension", str(extension)]
        self.rpc = host.converse()

    def send(self, text: str) -> None:
        self.rpc.send(text)

    def begin(self, text: str) -> None:
        self.rpc.request("prompt", message=text)

    def stop(self) -> None:
        start = len(self.rpc.process.events)
        self.rpc.request("abort")
        self.rpc.wait_for(lambda event: event["type"] == self.host.last_event, since=start)

    def rewind(self, prompt: str) -> None:
        self.rpc.send("/go-back")

    def fork(self) -> None:
        self.rpc.request("clone")

    def send_with_image(self, text: str, image: Path) -> None:
        self.rpc.send(text, images=[{"type": "image", "mimeType": "image/png", "data": PIXEL_DATA}])

    def close(self) -> None:
        self.rpc.close()


class OpenCodeUser(User):
    def __init__(self, host: OpenCode) -> None:
        super().__init__(host)
        self.server = host.converse()

    def send(self, text: str) -> None:
        self.server.send(text)

    def begin(self, text: str) -> None:
        self.server.post("prompt_async", parts=[{"type": "text", "text": text}])

    def stop(self) -> None:
        self.server.post("abort")
        self.server.settle()

    def rewind(self, prompt: str) -> None:
        holders = (each for each in self.server.messages() if prompt in str(each["parts"]))
        self.server.post("revert", messageID=next(holders)["info"]["id"])
        self.server.settle()

    def fork(self) -> None:
        self.server.session = self.server.post("fork")["id"]

    def send_with_image(self, text: str, image: Path) -> None:
        file = {"type": "file", "mime": "image/png", "url": f"data:image/png;base64,{PIXEL_DATA}"}
        self.server.post("message", parts=[{"type": "text", "text": text}, file])
        self.server.settle()

    def close(self) -> None:
        self.server.close()


class OpenCode2User(User):
    def __init__(self, host: OpenCode2) -> None:
        super().__init__(host)
        self.server = host.converse()

    def send(self, text: str) -> None:
        self.server.send(text)

    def begin(self, text: str) -> None:
        self.server.post("prompt", text=text)

    def stop(self) -> None:
        self.server.post("interrupt")
        self.server.settle()

    def rewind(self, prompt: str) -> None:
        self.server.undo(prompt)

    def fork(self) -> None:
        self.server.session = self.server.post("fork")["id"]

    def send_with_image(self, text: str, image: Path) -> None:
        self.server.send(text, files=[{"uri": f"data:image/png;base64,{PIXEL_DATA}"}])

    def close(self) -> None:
        self.server.close()


class HermesUser(User):
    def __init__(self, host: Hermes) -> None:
        super().__init__(host)
        host.configure(
            agent={"image_input_mode": "native"},
            model={"supports_vision": True},
            approvals={"destructive_slash_confirm": False},
        )
        self.chat = host.converse()

    def send(self, text: str) -> None:
        self.chat.send(text)

    def begin(self, text: str) -> None:
        self.chat.terminal.enter(text)

    def stop(self) -> None:
        self.chat.terminal.press("C-c")
        self.chat.send("")

    def rewind(self, prompt: str) -> None:
        assert prompt in self.undo()

    def undo(self) -> str:
        """Returns what Hermes has put back in the prompt's box, and empties the box."""
        terminal, done = self.chat.terminal, "remaining in history"
        earlier = terminal.screen().count(done)
        terminal.enter("/undo")
        wait_for(lambda: terminal.screen().count(done) > earlier, "the undo")
        undone = wait_for(self._prompt_box, "the text to be back in its box")

        def is_cleared() -> bool:
            terminal.press("C-u")
            terminal.press("BSpace")
            return self._prompt_box() == ""

        wait_for(is_cleared, "the box to be empty")
        return undone

    def _prompt_box(self) -> str | None:
        """None while the screen is drawn."""
        box = re.search(r"─\n❯([^─]*)\n─+\s*\Z", self.chat.terminal.screen())
        return box[1].strip() if box else None

    def fork(self) -> None:
        self.chat.send("/branch")

    def send_with_image(self, text: str, image: Path) -> None:
        self.chat.send(f"{image} {text}")

    def close(self) -> None:
        self.chat.close()


class CodexUser(User):
    def __init__(self, host: Codex) -> None:
        super().__init__(host)
        self.server = host.converse()
        self._turn = ""

    def send(self, text: str) -> None:
        self.server.send(text)
        self._turn = self.server.turns[-1]

    def begin(self, text: str) -> None:
        started = self._request("turn/start", input=[{"type": "text", "text": text}])
        self._turn = started["turn"]["id"]

    def stop(self) -> None:
        self.server.run_turn("turn/interrupt", turnId=self._turn)

    def rewind(self, prompt: str) -> None:
        self._request("thread/revert", beforeTurnId=self._turn)

    def fork(self) -> None:
        self.server.thread = self._request("thread/fork")["thread"]["id"]

    def send_with_image(self, text: str, image: Path) -> None:
        parts = [{"type": "localImage", "path": str(image)}, {"type": "text", "text": text}]
        self.server.run_turn("turn/start", input=parts)

    def hand_off(self) -> None:
        self.server.compact()

    def close(self) -> None:
        self.server.close()

    def _request(self, method: str, **params: object) -> dict:
        return self.server.request(method, threadId=self.server.thread, **params)


USERS = {
    ClaudeCode: ClaudeCodeUser,
    Codex: CodexUser,
    CodexFreshWindow: CodexUser,
    Hermes: HermesUser,
    Kilo: OpenCodeUser,
    OpenCode: OpenCodeUser,
    OpenCode2: OpenCode2User,
    Pi: PiUser,
}
