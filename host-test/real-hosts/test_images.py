"""An image has no text, but takes room in a context."""

from dataclasses import replace

import pytest

from claude_code import ClaudeCode
from opencode import OpenCode
from pi import Pi
from wire import Call
from work import TASK

PIXEL = "47494638396101000100800000000000ffffff2c00000000010001000002024401003b"


@pytest.mark.parametrize(
    ("kind", "tool", "argument"),
    [(ClaudeCode, "Read", "file_path"), (OpenCode, "read", "filePath"), (Pi, "read", "path")],
)
def test_images_count_towards_the_recent_steps(set_up, model, kind, tool, argument):
    host = set_up(kind)
    host.add_baton()
    # Two of these hosts pass a tool's image on in a message of the user's, which Mistral refuses.
    model.is_strict = kind is ClaudeCode
    shots = [host.sandbox.project / f"shot-{number}.gif" for number in range(30)]
    for shot in shots:
        shot.write_bytes(bytes.fromhex(PIXEL))
    reads = (Call(tool, {argument: str(shot)}) for shot in shots)
    model.script(*reads, replace(host.shell_call("true"), tokens=182_000))

    host.run(TASK)

    [handoff] = model.handoffs
    assert model.turns[-2].text.count("image/") >= len(shots)
    assert 0 < handoff.text.count("image/") < model.turns[-2].text.count("image/") / 2
