"""Work that is large for its window still runs to its end, and keeps what the user pinned."""

from itertools import count

import pytest

from hermes import Hermes
from marks import on
from model import SUMMARY
from pi import Pi
from wire import Batch, Call, Say
from work import FINISHED, RULE, TASK, ToolLoop, filler

PIN = "Never touch the okapi database."


def batches(host, *sizes):
    """For each size, a message that reads that many logs of about 6,000 tokens at once."""
    numbers = count()

    def read_log():
        name = f"part-{next(numbers)}.log"
        (host.sandbox.project / name).write_text(filler(name, 280))
        return host.shell_call(f"cat {name}")

    return [Batch([read_log() for _ in range(size)]) for size in sizes]


@on(Pi)
@pytest.mark.parametrize(("window", "lines"), [(32_768, 50), (65_536, 200)])
def test_long_loop_hands_off_at_most_once_in_five_steps(host, model, window, lines):
    class Loop(ToolLoop):
        def log(self, step):
            return filler(f"log {step}", lines)

    host.set_window(window)
    loop = Loop(host, lambda loop: loop.steps == 40)

    assert FINISHED in host.run(TASK)

    assert 2 <= len(model.handoffs) <= loop.steps // 5
    assert RULE in model.turns[-1].briefs[0]
    assert not model.of_kind("summary")


@on(Pi)
def test_burst_of_large_results_keeps_the_pins(host, model):
    host.set_window(65_536)
    conversation = host.converse()
    conversation.send("Hello.")
    conversation.send(f"/baton pin {PIN}")
    model.script(*batches(host, 1, 1, 1, 1, 7, 1, 1, 1), Say(FINISHED))

    assert FINISHED in conversation.send(TASK)

    after_the_burst = model.turns[-4:]
    assert all(PIN in request.text for request in after_the_burst)


@on(Hermes)
def test_turn_outlasts_the_three_compactions_that_hermes_allows(host, model):
    host.set_window(65_536)
    parts = [host.sandbox.project / f"part-{number}.log" for number in range(12)]
    for part in parts:
        part.write_text(filler(part.name, 900))
    reads = [Call("read_file", {"path": part.name, "limit": 900}) for part in parts]
    model.script(*reads, Say(FINISHED))

    assert FINISHED in host.run(TASK)

    assert len(model.handoffs) >= 4
    assert not [request for request in model.requests if request.overflowed]


@on(Hermes, Pi)
def test_brief_follows_the_hosts_own_summary_in_the_same_turn(host, model):
    host.set_window(65_536)
    model.script(Say("I will."))
    host.run(RULE)
    # Baton leaves the host's trigger to the host while its threshold cannot be read.
    host.sandbox.env["BATON_THRESHOLD"] = "soon"
    ToolLoop(host, lambda _: model.of_kind("summary"))

    assert FINISHED in host.run("Read the logs.", resume=True)
    host.run("What is left to do?", resume=True)

    for request in model.turns[-2:]:
        [brief] = request.briefs
        assert RULE in brief
        assert request.text.index(SUMMARY) < request.text.index(brief)
    assert not model.rejections
