"""The hosts that the scenarios and the benchmark run on."""

from claude_code import ClaudeCode
from codex import Codex, CodexFreshWindow
from hermes import Hermes
from host import Host
from opencode import Kilo, OpenCode
from opencode_2 import OpenCode2
from pi import OhMyPi, Pi

HOSTS: list[type[Host]] = [
    ClaudeCode,
    Codex,
    CodexFreshWindow,
    Hermes,
    Kilo,
    OpenCode,
    OpenCode2,
    Pi,
]
LARGE_HOSTS: list[type[Host]] = [OhMyPi]
"""Installed and run only when asked for."""
