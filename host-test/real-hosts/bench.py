"""Measures what Baton costs inside real hosts, each figure beside the same host without it.

Without Baton, a handoff's figure is the host's own compaction with a model that answers at once.
"""

import argparse
import contextlib
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from host import Host
from installs import built
from model import WINDOW, Model, Request
from roster import HOSTS, LARGE_HOSTS
from sandbox import Sandbox, wait_for
from wire import Call, Say
from work import TASK, ToolLoop, filler

READINGS = 60
STARTS_PER_ROUND = 7
HANDOFFS_PER_ROUND = 3
TRANSCRIPT_BYTES = 100_000_000
RECORD_BYTES = 100_000_000
SESSION_BYTES = 2_000_000
STILL_S = 8
FACT = "The heron mirror listens on port 48213."
ROW = "{:12} {:40} {:>8} {:>8} {:>8}"


@dataclass
class Figure:
    host: str
    what: str
    baton_ms: float
    bare_ms: float | None

    def __str__(self) -> str:
        if self.bare_ms is None:
            return ROW.format(self.host, self.what, f"{self.baton_ms:.2f}", "", "").rstrip()
        added_ms = self.baton_ms - self.bare_ms
        cells = (f"{self.baton_ms:.0f}", f"{self.bare_ms:.0f}", f"{added_ms:+.0f}")
        return ROW.format(self.host, self.what, *cells)


@contextlib.contextmanager
def fresh(kind: type[Host], *, with_baton: bool) -> Iterator[Host]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(Sandbox(Path(folder))) as sandbox,
        contextlib.closing(Model(sandbox.network.listen())) as model,
    ):
        # A bare host's own compaction may send what a strict provider refuses.
        model.is_strict = with_baton
        host = kind(sandbox, model)
        if with_baton:
            host.add_baton()
        yield host


def pause_before(request: Request, model: Model) -> float:
    """From the model's previous answer to this request. It includes one short shell command."""
    previous = model.turns[model.turns.index(request) - 1]
    assert previous.answered
    return (request.received - previous.answered) * 1000


def launch(host: Host, prompt: str, *, resume: bool = False) -> float:
    """Runs a prompt to its end. Returns the time from the launch to its first request."""
    earlier, began = len(host.model.turns), time.perf_counter()
    host.run(prompt, resume=resume)
    return (host.model.turns[earlier].received - began) * 1000


def medians(runs: Sequence[tuple[float, ...]]) -> Iterator[float]:
    return map(statistics.median, zip(*runs, strict=True))


def usage(kind: type[Host], _rounds: int) -> Iterator[Figure]:
    with fresh(kind, with_baton=True) as host:
        host.model.script(*(host.shell_call(f"echo {step}") for step in range(READINGS)))
        times = host.time_readings(TASK)
    if times:
        yield Figure(kind.name, "one reading", statistics.median(times), None)


def start(kind: type[Host], rounds: int) -> Iterator[Figure]:
    with (
        fresh(kind, with_baton=True) as baton,
        fresh(kind, with_baton=False) as bare,
        fresh(kind, with_baton=False) as idle,
    ):
        hosts = [baton, bare, idle] if idle.add_idle_plugin() else [baton, bare]
        runs = [
            tuple(launch(host, TASK) for host in hosts)
            for _ in range(rounds * STARTS_PER_ROUND + 1)
        ]
    # The first run fills the hosts' caches.
    baton_ms, bare_ms, *idle_ms = medians(runs[1:])
    yield Figure(kind.name, "launch to first request", baton_ms, bare_ms)
    for peer_ms in idle_ms:
        yield Figure(kind.name, "the same, beside an idle plugin", baton_ms, peer_ms)


def handoff(kind: type[Host], rounds: int) -> Iterator[Figure]:
    def time_fresh_context(*, with_baton: bool) -> float:
        with fresh(kind, with_baton=with_baton) as host:
            model = host.model
            ToolLoop(host, lambda _: model.handoffs or model.of_kind("summary"))
            host.run(TASK)
            assert bool(model.handoffs) == with_baton
            return pause_before(model.turns[-1], model)

    pairs = [
        (time_fresh_context(with_baton=True), time_fresh_context(with_baton=False))
        for _ in range(rounds * HANDOFFS_PER_ROUND)
    ]
    yield Figure(kind.name, "handoff of a full 200k context", *medians(pairs))


def resumed(kind: type[Host], _rounds: int) -> Iterator[Figure]:
    """Every hook runs inside one of these two waits."""

    def time_launch_and_fresh_context(*, with_baton: bool) -> tuple[float, float]:
        with fresh(kind, with_baton=with_baton) as host:
            model = host.model
            ToolLoop(host, lambda loop: loop.steps == 8)
            host.run(TASK)
            host.pad_transcript(TRANSCRIPT_BYTES)
            claims_full = replace(host.shell_call("echo full"), tokens=WINDOW * 19 // 20)
            model.script(claims_full, Say("Done."))
            launch_ms = launch(host, "Go on.", resume=True)
            has_handed_off = model.turns[-1] in model.handoffs
            assert has_handed_off or model.of_kind("summary")
            if with_baton and not has_handed_off:
                print(
                    f"{kind.name}: Baton ran short of time, so the host compacted", file=sys.stderr
                )
            return launch_ms, pause_before(model.turns[-1], model)

    baton = time_launch_and_fresh_context(with_baton=True)
    bare = time_launch_and_fresh_context(with_baton=False)
    yield Figure(kind.name, "100 MB resumed, launch to first request", baton[0], bare[0])
    yield Figure(kind.name, "100 MB resumed, first handoff", baton[1], bare[1])


def caught_up(kind: type[Host], _rounds: int) -> Iterator[Figure]:
    """As `resumed`, after a turn and a rest in which the transcript is recorded."""
    with fresh(kind, with_baton=True) as host:
        model = host.model
        ToolLoop(host, lambda loop: loop.steps == 8)
        host.run(TASK)
        host.pad_transcript(TRANSCRIPT_BYTES)
        model.script(Say("Ready."))
        conversation = host.converse(resume=True)
        conversation.send("Are you there?")
        wait_until_still(host.sandbox.store)
        model.script(replace(host.shell_call("echo full"), tokens=WINDOW * 19 // 20), Say("Done."))
        # The padding ends in a compaction, after which a brief may have come already.
        earlier = len(model.handoffs)
        conversation.send("Go on.")
        [request] = model.handoffs[earlier:]
        yield Figure(
            kind.name, "100 MB resumed, handoff once caught up", pause_before(request, model), None
        )


def wait_until_still(store: Path) -> None:
    def is_still() -> bool:
        with contextlib.suppress(FileNotFoundError):
            return time.time() - max(path.stat().st_mtime for path in store.rglob("*")) > STILL_S
        return False

    wait_for(lambda: time.sleep(1) or is_still(), "the recording to catch up", timeout_s=600)


def step(kind: type[Host], _rounds: int) -> Iterator[Figure]:
    """With Baton, each step is recorded."""

    def time_steps(*, with_baton: bool) -> float:
        with fresh(kind, with_baton=with_baton) as host:
            model = host.model
            model.script(*(host.shell_call(f"seq {number} 900") for number in range(READINGS)))
            host.run(TASK)
            return statistics.median(pause_before(request, model) for request in model.turns[1:])

    yield Figure(
        kind.name, "one tool step", time_steps(with_baton=True), time_steps(with_baton=False)
    )


def recall(kind: type[Host], rounds: int) -> Iterator[Figure]:
    """Beside a tool step that only runs `true`."""
    with fresh(kind, with_baton=True) as host:
        model, transcript = host.model, host.sandbox.root / "earlier.jsonl"
        for number in range(RECORD_BYTES // SESSION_BYTES):
            texts = [
                filler(f"log {number} {part}") for part in range(SESSION_BYTES // len(filler("")))
            ]
            rows = [{"baton": 1}, {"kind": "user", "text": TASK if number else FACT}]
            rows += [{"kind": "context", "text": text} for text in texts]
            transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
            host.sandbox.run(
                [built("release/baton"), "write", transcript, "--session", f"s{number}"]
            )
        calls = [
            Call(host.recall_tool, {"query": "Which port was the heron mirror linked with?"}),
            host.shell_call("true"),
        ]
        model.script(*calls * (3 * rounds))
        host.run(TASK)
        assert FACT in model.turns[1].latest
        pauses = [pause_before(request, model) for request in model.turns[1:]]
    yield Figure(
        kind.name,
        "recall over 100 MB of records",
        *medians(list(zip(pauses[::2], pauses[1::2], strict=True))),
    )


MEASURES = {
    measure.__name__: measure
    for measure in (usage, start, step, handoff, resumed, caught_up, recall)
}


def main() -> None:
    kinds = {kind.name: kind for kind in (*HOSTS, *LARGE_HOSTS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="append", choices=kinds, help="default: all but oh-my-pi")
    parser.add_argument("--only", action="append", choices=MEASURES)
    parser.add_argument("--rounds", type=int, default=1, help="more of them give steadier medians")
    parser.add_argument("--json", action="store_true", help="print one JSON object to a line")
    options = parser.parse_args()

    if not options.json:
        print(ROW.format("host", "median, ms", "Baton", "without", "added"))
    for name in options.host or [kind.name for kind in HOSTS]:
        kinds[name].install()
        for measure in options.only or MEASURES:
            for figure in MEASURES[measure](kinds[name], options.rounds):
                print(json.dumps(asdict(figure)) if options.json else figure, flush=True)


if __name__ == "__main__":
    main()
