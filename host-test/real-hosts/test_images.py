"""An image has no text, but takes room in a context."""

import re
from dataclasses import replace

import pytest

from claude_code import ClaudeCode
from opencode import OpenCode
from opencode_2 import OpenCode2
from pi import Pi
from wire import Call, Refuse, Say
from work import FINISHED, TASK

PIXEL = "47494638396101000100800000000000ffffff2c00000000010001000002024401003b"


with_each_reader = pytest.mark.parametrize(
    ("kind", "tool", "argument"),
    [
        (ClaudeCode, "Read", "file_path"),
        (OpenCode, "read", "filePath"),
        (OpenCode2, "read", "path"),
        (Pi, "read", "path"),
    ],
)


def take_shots(host, count):
    shots = [host.sandbox.project / f"shot-{number}.gif" for number in range(count)]
    for shot in shots:
        shot.write_bytes(bytes.fromhex(PIXEL))
    return shots


@with_each_reader
def test_images_count_towards_the_recent_steps(set_up, model, kind, tool, argument):
    host = set_up(kind)
    host.add_baton()
    # Most of these hosts pass a tool's image on in a message of the user's, which Mistral refuses.
    model.is_strict = kind is ClaudeCode
    shots = take_shots(host, 30)
    reads = (Call(tool, {argument: str(shot)}) for shot in shots)
    model.script(*reads, replace(host.shell_call("true"), tokens=182_000))

    host.run(TASK)

    [handoff] = model.handoffs
    assert model.turns[-2].text.count("image/") >= len(shots)
    assert 0 < handoff.text.count("image/") < model.turns[-2].text.count("image/") / 2


@with_each_reader
def test_turn_goes_on_after_images_made_a_request_too_large(set_up, model, kind, tool, argument):
    host = set_up(kind)
    host.add_baton()
    model.is_strict = kind is ClaudeCode
    shots = take_shots(host, 6)
    reads = (Call(tool, {argument: str(shot)}) for shot in shots)
    too_large = Refuse(413, "Request exceeds the maximum size", "request_too_large")

    def gateway(request):
        has_room = len(re.findall(r"(?m)^(data:)?image/", request.text)) < 5
        return next(reads, Say(FINISHED)) if has_room else too_large

    model.agent = gateway

    assert FINISHED in host.converse().send(TASK)

    [handoff] = model.handoffs
    assert "without any images" in handoff.text
    assert all(shot.name in handoff.text for shot in shots[:5])
    assert not model.of_kind("summary")
