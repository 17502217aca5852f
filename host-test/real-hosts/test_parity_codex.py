"""On both of Codex's routes, a successor has all that the host keeps through its own compaction."""

from dataclasses import replace

import pytest

from codex import Codex, CodexFreshWindow
from model import WINDOW
from test_parity import FACT, furnish
from wire import Batch, Call, Say
from work import ToolLoop

PATCH = """\
*** Begin Patch
*** Update File: parser.py
@@
-state = 'draft'
+state = 'FACT-edit'
*** End Patch
"""
KEPT_BY_CODEX = {"FACT-root-rules", "FACT-rule", "FACT-request"}
BEYOND_CODEX = {"FACT-release-steps", "FACT-style-steps", "FACT-finding", "FACT-older-result"}


def facts_after_compaction(host):
    """Runs the session, and returns the facts in the first request from the new context."""
    furnish(host)
    host.model.script(host.shell_call(f"cat {host.settings}/skills/style/SKILL.md"), Say("Read."))
    host.run("Rework the parser, and mind FACT-rule.")
    host.run("$release tomorrow", resume=True)
    ToolLoop(
        host,
        lambda loop: loop.steps == 4,
        Call("apply_patch", PATCH),
        Batch([host.shell_call("cat older.txt")], "The cause is FACT-finding."),
        replace(host.shell_call("cat unseen.txt"), tokens=WINDOW - 5_000),
    )
    host.run("Read the logs, and then see to FACT-request.", resume=True)

    first = host.model.turns[-1]
    assert not any("call_id" in item for item in first.messages)
    assert not host.model.rejections
    return set(FACT.findall(first.text))


@pytest.mark.parametrize(
    "bare_host", [Codex, CodexFreshWindow], ids=lambda kind: kind.name, indirect=True
)
def test_successor_has_all_that_codex_would_have_kept(host, model, second_model):
    bare = type(host)(*second_model)

    kept_by_host = facts_after_compaction(bare)
    kept_by_baton = facts_after_compaction(host)

    assert len(bare.model.of_kind("summary")) == 1
    assert len(model.of_kind("summary")) == host.keeps_its_summary
    assert kept_by_host >= KEPT_BY_CODEX
    assert kept_by_baton >= kept_by_host | BEYOND_CODEX | {"FACT-unseen-result"}
    assert "Files changed, latest first: parser.py" in model.turns[-1].briefs[0]
