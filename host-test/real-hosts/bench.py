"""Measures what Baton costs inside real hosts, each figure beside the same host without it."""

import argparse
import contextlib
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from host import Host
from model import WINDOW, Model, Request
from roster import HOSTS, LARGE_HOSTS
from sandbox import Sandbox
from wire import Say
from work import TASK, ToolLoop

READINGS = 60
TRANSCRIPT_BYTES = 100_000_000


@dataclass
class Figure:
    host: str
    what: str
    baton_ms: float
    bare_ms: float | None


@contextlib.contextmanager
def fresh(kind: type[Host], *, with_baton: bool) -> Iterator[Host]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(Sandbox(Path(folder))) as sandbox,
        contextlib.closing(Model(sandbox.network.listen())) as model,
    ):
        host = kind(sandbox, model)
        if with_baton:
            host.add_baton()
        yield host


def pause_before(request: Request, model: Model) -> float:
    """From the model's previous answer to this request. It includes one short shell command."""
    previous = model.turns[model.turns.index(request) - 1]
    assert previous.answered
    return (request.received - previous.answered) * 1000


def usage(kind: type[Host], _rounds: int) -> Figure:
    with fresh(kind, with_baton=True) as host:
        host.model.script(*(host.shell_call(f"echo {step}") for step in range(READINGS)))
        times = host.time_readings(TASK)
    return Figure(kind.name, "one reading", statistics.median(times), None)


def start(kind: type[Host], rounds: int) -> Figure:
    def time_to_first_request(host: Host) -> float:
        began = time.perf_counter()
        host.run(TASK)
        return (host.model.turns[-1].received - began) * 1000

    with fresh(kind, with_baton=True) as baton, fresh(kind, with_baton=False) as bare:
        pairs = [
            (time_to_first_request(baton), time_to_first_request(bare))
            for _ in range(rounds * 5 + 1)
        ]
    # The first pair fills the hosts' caches.
    baton_ms, bare_ms = map(statistics.median, zip(*pairs[1:], strict=True))
    return Figure(kind.name, "launch to first request", baton_ms, bare_ms)


def handoff(kind: type[Host], rounds: int) -> Figure:
    def time_fresh_context(*, with_baton: bool) -> float:
        with fresh(kind, with_baton=with_baton) as host:
            model = host.model
            ToolLoop(host, lambda _: model.handoffs or model.of_kind("summary"))
            host.run(TASK)
            assert bool(model.handoffs) == with_baton
            return pause_before(model.turns[-1], model)

    pairs = [
        (time_fresh_context(with_baton=True), time_fresh_context(with_baton=False))
        for _ in range(rounds)
    ]
    baton_ms, bare_ms = map(statistics.median, zip(*pairs, strict=True))
    return Figure(kind.name, "pause at a full 200k context", baton_ms, bare_ms)


def resumed(kind: type[Host], _rounds: int) -> Figure:
    def time_fresh_context(*, with_baton: bool) -> float:
        with fresh(kind, with_baton=with_baton) as host:
            model = host.model
            ToolLoop(host, lambda loop: loop.steps == 8)
            host.run(TASK)
            host.pad_transcript(TRANSCRIPT_BYTES)
            claims_full = replace(host.shell_call("echo full"), tokens=WINDOW * 19 // 20)
            model.script(claims_full, Say("Done."))
            host.run("Go on.", resume=True)
            assert model.handoffs if with_baton else model.of_kind("summary")
            return pause_before(model.turns[-1], model)

    what = "pause with a resumed 100 MB transcript"
    return Figure(
        kind.name, what, time_fresh_context(with_baton=True), time_fresh_context(with_baton=False)
    )


MEASURES = {measure.__name__: measure for measure in (usage, start, handoff, resumed)}


def main() -> None:
    kinds = {kind.name: kind for kind in (*HOSTS, *LARGE_HOSTS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="append", choices=kinds, help="default: all but oh-my-pi")
    parser.add_argument("--only", action="append", choices=MEASURES)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true", help="print one JSON object to a line")
    options = parser.parse_args()

    if not options.json:
        print(f"{'host':12} {'median, ms':40} {'Baton':>9} {'without':>9}")
    for name in options.host or [kind.name for kind in HOSTS]:
        kinds[name].install()
        for measure in options.only or MEASURES:
            figure = MEASURES[measure](kinds[name], options.rounds)
            bare = "" if figure.bare_ms is None else f"{figure.bare_ms:.1f}"
            row = f"{figure.host:12} {figure.what:40} {figure.baton_ms:9.1f} {bare:>9}"
            print(json.dumps(asdict(figure)) if options.json else row, flush=True)


if __name__ == "__main__":
    main()
