"""The hosts that the scenarios and the benchmark run on."""

import pytest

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


def on(*kinds: object) -> pytest.MarkDecorator:
    """Runs a test on these hosts, in place of all."""
    return pytest.mark.parametrize("bare_host", kinds, ids=lambda kind: kind.name, indirect=True)
