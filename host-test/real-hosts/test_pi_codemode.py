"""pi's `codemode`, whose scripts call other tools with no entries of their own."""

import re

import pytest

from pi import Pi
from wire import Call, Say
from work import FINISHED, RULE, TASK, ToolLoop

# The names are put together as it runs, so a brief that only quotes the script does not show them.
SCRIPT = """
await tools.write({path: "rat" + "es.py", content: "x = 1"});
try { await tools.bash({command: "sh " + "check.sh"}) } catch {}
return "the script " + "has ended";
"""


@pytest.fixture
def bare_host(set_up):
    host = set_up(Pi)
    (host.settings / "settings.json").write_text('{"defaultTools": ["+codemode"]}')
    return host


def test_script_is_in_the_working_state_and_its_result_follows_the_brief(host, model):
    host.sandbox.env["BATON_THRESHOLD"] = "70k"
    (host.sandbox.project / "check.sh").write_text("exit 3\n")
    script = Call("codemode", {"code": SCRIPT}, tokens=75_000)
    ToolLoop(host, lambda loop: loop.steps == 6, script)

    assert FINISHED in host.run(TASK)

    [handoff] = model.handoffs
    state = handoff.briefs[0].partition("## Working state")[2].partition("\n## ")[0]
    assert re.search(r"Files changed.*rates\.py", state, re.DOTALL)
    assert re.search(r"sh check\.sh.*(fail|3)|(fail|✗).*sh check\.sh", state)
    assert "the script has ended" in handoff.latest
    assert not model.rejections


def test_script_can_recall(host, model):
    script = 'return await tools.baton_recall({query: "vendor folder"});'
    model.script(Say("I will."), Call("codemode", {"code": script}), Say(FINISHED))

    host.run(RULE)
    host.run("What did I ask?", resume=True)

    assert RULE in model.turns[-1].latest
