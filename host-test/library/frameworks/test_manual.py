"""Runs each Python example of the manual's page on the library, as it stands."""

import re
import sys
from pathlib import Path

import pytest

from stacks import play, recall
from wire import Call, Say

MANUAL = Path(__file__).resolve().parents[3] / "docs/library.md"
WINDOW = 200_000
RULE = "Never name a customer."
REPORTS = 12


def examples():
    """Each block, under the last heading before it."""
    heading = ""
    pattern = r"^#+ ([^\n]+)|^```(\w*)\n(.*?)^```"
    for title, language, code in re.findall(pattern, MANUAL.read_text(), re.MULTILINE | re.DOTALL):
        heading = title or heading
        if language == "python":
            yield pytest.param(code, id=heading)


def report(number):
    """About 20,000 tokens, with a fact in the middle that does not stand out."""
    orders = [number if line == 1000 else 10_000 + line for line in range(2000)]
    return "\n".join(f"Here, order{order}x went to depot{order}y." for order in orders)


@pytest.mark.parametrize("code", list(examples()))
def test_an_example_runs_and_its_agent_hands_off(code, sandbox, model, tmp_path):
    paths = [tmp_path / f"report-{number}.txt" for number in range(REPORTS)]
    for number, path in enumerate(paths):
        path.write_text(report(number))
    model.window = WINDOW
    reads = [Call("read_file", {"path": str(path)}) for path in paths]
    play(model, *reads, recall("order2x"), Say("All is read."))
    variables = [
        f"OPENAI_BASE_URL={model.url}/v1",
        "OPENAI_API_KEY=dummy",
        "OPENAI_AGENTS_DISABLE_TRACING=1",
    ]

    printed = sandbox.run(["env", *variables, sys.executable, "-c", code]).stdout

    # An example with no prompt, such as one that only makes a store, just has to run.
    if RULE in code:
        *_, before_recall, after_recall = model.requests
        assert printed == "All is read.\n"
        assert RULE in before_recall.briefs[0]
        assert "depot2y" not in before_recall.text
        assert "depot2y" in after_recall.latest
        assert not any(request.overflowed for request in model.requests)
