"""Baton in a program that uses Hermes as a library, where faults and crowds are cheap to make."""

import json
import textwrap
from itertools import pairwise
from statistics import median

import pytest

from hermes import Hermes
from model import MODEL
from work import RULE, filler

PRELUDE = """
    import copy, json
    from hermes_state import SessionDB
    from run_agent import AIAgent

    agent = AIAgent(
        model={model!r}, base_url={url!r}, api_key="dummy", provider="custom",
        platform="cli", session_db=SessionDB(), quiet_mode=True,
    )
    messages = agent.run_conversation({prompt!r})["messages"]
"""


@pytest.fixture
def evaluate(set_up, model):
    """Runs one turn and then the given code, and returns the `result` that it sets."""
    hermes = set_up(Hermes)
    hermes.add_baton()
    prelude = PRELUDE.format(model=MODEL, url=f"{model.url}/v1", prompt=f"{RULE}\n{filler('log')}")

    def evaluate(code):
        program = textwrap.dedent(prelude) + textwrap.dedent(code) + "print(json.dumps(result))"
        output = hermes.sandbox.run([hermes.python, "-"], stdin=program).stdout
        return json.loads(output.splitlines()[-1])

    return evaluate


def test_deep_copy_of_a_live_engine_hands_off_and_leaves_the_original_alone(evaluate):
    first, walls = evaluate("""
        twin = copy.deepcopy(agent.context_compressor)
        twin.update_model("larger", 1_000_000)
        walls = [twin.threshold_tokens, agent.context_compressor.threshold_tokens]
        result = twin.compress(messages, force=True)[0]["content"], walls
    """)

    assert first.startswith("<baton-brief")
    assert RULE in first
    assert walls == [500_000, 150_000]


def test_history_is_kept_when_baton_and_hermes_compressor_both_fail(evaluate):
    assert evaluate("""
        broken = [*messages, *[None] * 10]
        agent._session_db.close()
        result = agent.context_compressor.compress(broken, force=True) is broken
    """)


def test_memory_stays_bounded_however_many_sessions_come_and_go(evaluate):
    tracked, sizes = evaluate("""
        import psutil
        from baton_hermes.conversations import CONVERSATIONS

        def serve(numbers):
            for number in numbers:
                agent.session_id = f"session-{number}"
                agent.context_compressor.should_compress(20_000)
            return psutil.Process().memory_info().rss

        # The guest remembers 4,096 sessions.
        sizes = [serve(range(4_100))] + [serve(range(n, n + 400)) for n in (4_100, 4_500, 4_900)]
        result = len(CONVERSATIONS._by_id), sizes
    """)

    assert tracked < 1_500
    # A session that stayed would cost 450 bytes. Python's own tables grow in rare, large steps.
    assert median(after - before for before, after in pairwise(sizes)) < 400 * 100


def test_effects_leave_no_memory_behind(evaluate):
    growth = evaluate("""
        import psutil
        from baton_hermes._driver import UNSUPPORTED
        from baton_hermes._driver.session import stamp
        from baton_hermes.guest import GUEST

        def serve(tasks):
            for _ in range(tasks):
                event = {"stamp": stamp("one"), "line": "status", "style": "text"}
                assert GUEST.driver.run("on-command", event, lambda _: UNSUPPORTED)
            return psutil.Process().memory_info().rss

        before = serve(2_000)
        result = serve(12_000) - before
    """)

    assert growth < 256 << 10
