"""A session goes to a file in one host, and is taken in another, under another home."""

import json
import shutil
import stat
from itertools import pairwise

import pytest

from claude_code import ClaudeCode
from codex import BATON, Codex
from hermes import Hermes
from opencode import OpenCode
from opencode_2 import OpenCode2
from pi import Pi
from wire import Say
from work import RULE

PIN = "The staging database listens on port 48213."
LARGE_FILE_BYTES = 3 << 20
RING = [ClaudeCode, Pi, OpenCode, Hermes, OpenCode2, Codex]
"""Each host writes one file, and takes one."""


@pytest.mark.parametrize(
    ("writer", "taker"), list(pairwise([*RING, RING[0]])), ids=lambda kind: kind.name
)
def test_file_from_one_host_is_taken_in_another(set_up, sandbox, second_model, writer, taker):
    first = set_up(writer)
    first.add_baton()
    conversation = first.converse()
    conversation.send(f"{RULE} Now plan the café's menu.")
    conversation.send(f"/baton pin {PIN}")
    assert "Wrote" in conversation.send("/baton export --to work.baton")
    conversation.close()
    file = sandbox.project / "work.baton"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    other_sandbox, model = second_model
    shutil.move(file, other_sandbox.home)
    second = taker(other_sandbox, model)
    second.add_baton()
    conversation = second.converse()
    assert "brings 1 turn" in conversation.send("/baton take --file ~/work.baton")
    model.script(Say("Carried on."))
    assert "Carried on." in conversation.send("Go on with the menu.")

    [request] = model.turns
    assert all(part in request.text for part in (RULE, PIN, "café", "Go on with the menu."))


def test_file_of_several_parts_is_taken_and_written_in_hermes(set_up, sandbox, model):
    rows = [{"baton": 1, "cwd": str(sandbox.project)}, {"kind": "user", "text": RULE}]
    for step in range(LARGE_FILE_BYTES // 12_000):
        # Characters of three bytes, so that most parts end inside one.
        rows += [{"kind": "agent", "text": f"Part {step}: {'献立を考えています。' * 400}"}]
    transcript, large = sandbox.root / "session.jsonl", sandbox.project / "large.baton"
    transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    sandbox.run([BATON, "export", "--to", large, transcript])
    assert large.stat().st_size > LARGE_FILE_BYTES
    host = set_up(Hermes)
    host.add_baton()
    conversation = host.converse()

    assert "brings 1 turn" in conversation.send("/baton take --file large.baton")
    conversation.send("Go on with the menu.")
    assert RULE in model.turns[-1].text

    assert "Wrote" in conversation.send("/baton export --to again.baton")
    assert (sandbox.project / "again.baton").stat().st_size > LARGE_FILE_BYTES
    assert RULE in sandbox.run([BATON, "take", "--file", "again.baton"]).stdout
