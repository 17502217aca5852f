"""Each TypeScript example of the manual, as it stands."""

import re

import pytest
from chats import TASK, recalling
from projects import ESBUILD

from installs import REPOSITORY
from wire import Say
from work import RULE

MANUAL = REPOSITORY / "docs/library.md"
EXAMPLES = re.findall(r"^```ts\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)


def test_manual_has_the_one_line_for_the_ai_sdk():
    assert any("streamText(withBaton(" in example for example in EXAMPLES)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_example_hands_off_and_recalls(sandbox, project, model, postgres, number):
    script = project.folder / f"example-{number}.mjs"
    script.write_text(sandbox.run([ESBUILD, "--loader=ts"], stdin=EXAMPLES[number]).stdout)
    preamble = ["--import", project.folder / "preamble.mjs"]
    model.script(recalling("vendor folder"), Say("I will leave it."))

    ended = sandbox.run([project.node, *preamble, script, model.url, postgres.url, TASK])

    first, second = model.requests
    assert RULE in first.briefs[0] and RULE in second.latest
    assert ended.stderr == ""
