"""`stats` on the transcripts that the hosts really write."""

import json

from claude_code import ClaudeCode
from codex import Codex, CodexFreshWindow
from hermes import Hermes
from installs import built
from marks import on
from opencode import OpenCode
from opencode_2 import OpenCode2
from pi import Pi
from work import FINISHED, TASK, ToolLoop

LOW_THRESHOLD = 70_000


def work_through_a_handoff(host):
    host.sandbox.env["BATON_THRESHOLD"] = str(LOW_THRESHOLD)
    ToolLoop(host, lambda _: host.model.handoffs)
    assert FINISHED in host.run(TASK)


@on(ClaudeCode, Codex, CodexFreshWindow, OpenCode, OpenCode2, Pi)
def test_stats_agree_with_what_the_provider_was_asked(host, model):
    work_through_a_handoff(host)

    stats = json.loads(host.sandbox.run([built("release/baton"), "stats", "--json"]).stdout)

    assert stats["handoffs_made"] == 1
    assert stats["summaries_avoided"] == (0 if host.keeps_its_summary else 1)
    requests = [*model.turns, *model.of_kind("summary")]
    assert stats["requests"] == len(requests)
    assert stats["tokens"]["input"] == sum(request.tokens for request in requests)


@on(Hermes)
def test_stats_give_the_handoffs_of_a_session_without_counts(host):
    work_through_a_handoff(host)

    shown = host.converse(resume=True).send("/baton stats")

    assert "made 1 handoff, and avoided 1 summary request" in shown
    assert "No token counts" in shown
