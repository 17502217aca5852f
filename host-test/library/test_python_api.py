"""The two calls of `baton_context`, on the real component."""

import asyncio
import copy
import math
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from anthropic.types import ToolUseBlock
from openai.types.chat import ChatCompletionMessage

from baton_context import RECALL_TOOL, Baton, BatonError, FolderStore, Store, _guest
from baton_context._files import COMPONENT
from baton_context.driver import Driver
from histories import (
    MANY_STEPS,
    SYSTEM,
    WINDOW,
    anthropic_step,
    chat_step,
    checksum,
    log,
    responses_step,
    steps,
    tool_loop,
    user,
)
from traps import make_it_trap
from work import RULE, TASK

PATIENCE_S = 120
DAY_NS = 86_400 * 10**9
OVERFLOW = "This model's maximum context length is 16000 tokens. However, you requested 17000."
FACT = "The heron mirror listens on port 48213."
QUESTION = {"query": "heron mirror port"}


class BrokenStore(Store):
    def __init__(self, error):
        self.error = error

    def fail(self, *_):
        raise self.error

    read = write = create = list = remove = fail


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def baton(folder):
    return Baton(window=WINDOW, store=FolderStore(folder))


@pytest.fixture
def chat():
    """An id that no other test has, since all share the process's one guest."""
    return f"chat-{uuid.uuid4()}"


@pytest.fixture
def session(baton, chat):
    return baton.session(chat)


@pytest.fixture(scope="module")
def trapping_driver(tmp_path_factory):
    component = tmp_path_factory.mktemp("trap") / "baton.wasm"
    component.write_bytes(COMPONENT.read_bytes())
    make_it_trap(component)
    return Driver(component, "Stopped: {cause}")


def stored(folder):
    return "".join(file.read_text() for file in folder.rglob("*") if file.is_file())


def tell_fact(session):
    session.prepare([user(FACT)])


def knows_fact(session):
    return "48213" in session.recall([user("Hello.")], QUESTION)


def test_short_history_is_sent_as_it_is(session):
    history = [SYSTEM, *tool_loop(2)]

    request = session.prepare(history)

    assert request.messages == history
    assert (request.brief, request.handed_off) == (None, False)
    assert 1_000 < request.tokens < 5_000


@pytest.mark.parametrize("step", [chat_step, responses_step, anthropic_step])
def test_long_history_is_handed_off_and_what_left_it_is_recalled(session, step):
    history = [SYSTEM, *tool_loop(step=step)]
    before = copy.deepcopy(history)

    request = session.prepare(history)

    system, brief, *kept = request.messages
    assert request.handed_off
    assert request.tokens < WINDOW
    assert (system, brief) == (SYSTEM, user(request.brief))
    assert RULE in request.brief
    assert kept == steps(range(MANY_STEPS - len(kept) // 2, MANY_STEPS), step) != []
    assert history == before
    assert log(3) not in request.brief
    assert checksum(3) in session.recall(history, {"query": "checksum of shard3"})
    assert checksum(3) in session.recall(history, '{"step": 4}')


def test_prefix_is_stable_until_the_next_handoff(session):
    first = session.prepare(tool_loop())

    second = session.prepare(tool_loop(MANY_STEPS + 1))

    assert not second.handed_off
    assert second.messages == first.messages + chat_step(MANY_STEPS)


def test_words_that_were_edited_away_leave_the_brief(session):
    session.prepare(tool_loop())

    brief = session.prepare(tool_loop(task="Use tabs in every file.")).brief

    assert "Use tabs in every file." in brief
    assert RULE not in brief


def test_instructions_and_a_requests_own_window_count(baton, chat):
    def hands_off(**options):
        return baton.session(f"{chat} {list(options)}").prepare(tool_loop(9), **options).handed_off

    assert not hands_off()
    assert hands_off(instructions="Answer in plain words. " * 1_800)
    assert hands_off(window=WINDOW // 3)


def test_same_cut_is_made_in_a_frameworks_own_messages(session):
    history = [SYSTEM, *tool_loop()]
    request = session.prepare(history)

    sent = request.apply(range(len(history)), str.upper)

    assert sent[:2] == [0, request.brief.upper()]
    assert [history[index] for index in sent[2:]] == request.messages[2:]
    with pytest.raises(ValueError, match="originals"):
        request.apply(history[1:], user)


def test_clients_own_objects_count_as_the_dicts_that_they_are_saved_as(baton, chat):
    def chat_objects(number):
        call, result = chat_step(number)
        return [ChatCompletionMessage(**call), result]

    def anthropic_objects(number):
        call, result = anthropic_step(number)
        return [call | {"content": [ToolUseBlock(**call["content"][0])]}, result]

    for objects, dicts in [(chat_objects, chat_step), (anthropic_objects, anthropic_step)]:
        session, history = baton.session(chat + dicts.__name__), tool_loop(step=objects)
        live = session.prepare(history)
        reloaded = session.prepare(tool_loop(step=dicts))

        assert live.handed_off
        assert live.messages[-2] is history[-2]
        assert (reloaded.brief, reloaded.handed_off) == (live.brief, False)


@pytest.mark.parametrize(
    "odd",
    ["\ud83d alone", "a\0b", "two\u2028lines", b"\xff", math.nan, -math.inf, 2**70, date.min, {1}],
    ids=ascii,
)
def test_odd_value_costs_no_message(session, odd):
    history = tool_loop(step=anthropic_step, task=f"{TASK} {odd}")
    history[1]["content"][0]["input"]["odd"] = odd
    history[0]["metadata"] = {"odd": odd, 1: object(), (1, 2): None}

    assert RULE in session.prepare(history).brief
    assert checksum(0) in session.recall(history, {"step": 1})


def test_bytes_of_a_file_do_not_count_as_text(session):
    file = {"type": "attachment", "data": bytes(1 << 20)}

    assert session.prepare([user([{"type": "text", "text": TASK}, file])]).tokens < 5_000


def test_history_of_many_megabytes_is_read_whole(session):
    history = [*tool_loop(1_500), user("Also keep ✅ in the title."), *steps(range(1_500, 1_530))]

    brief = session.prepare(history).brief

    assert RULE in brief
    assert "Also keep ✅ in the title." in brief


def test_providers_count_brings_the_handoff_forward(session):
    request = session.prepare(tool_loop(10))
    assert not request.handed_off

    request.answered(tokens=WINDOW - 500)

    assert session.prepare(tool_loop(11)).handed_off


def test_overflow_gives_a_smaller_request_once(session):
    request = session.prepare(tool_loop(12))
    error = RuntimeError(OVERFLOW)
    error.response = SimpleNamespace(status_code=400)

    smaller = request.refused(error)

    assert len(smaller.messages) < len(request.messages)
    assert RULE in smaller.brief
    assert smaller.refused(error) is None
    assert request.refused(error) is None


def test_overflow_that_only_the_errors_code_names_is_recognised(session):
    error = RuntimeError("Bad request")
    error.code = "context_length_exceeded"

    assert RULE in session.prepare(tool_loop(12)).refused(error).brief


def test_other_error_stands_unless_the_framework_calls_it_an_overflow(session):
    error = ConnectionError("No route.")

    assert session.prepare(tool_loop(12)).refused(error) is None
    assert session.prepare(tool_loop(12)).refused(error, is_overflow=True).handed_off


@pytest.mark.parametrize("arguments", [{}, {"step": 9_999}, {"query": [1]}, "{", None], ids=str)
def test_bad_query_is_answered_in_words(session, arguments):
    answer = session.recall(tool_loop(2), arguments)

    assert " " in answer
    assert checksum(0) not in answer


def test_tool_is_described_for_a_model():
    assert RECALL_TOOL["name"] == "baton_recall"
    assert list(RECALL_TOOL["parameters"]["properties"]) == ["query", "step", "turn", "page"]


def test_sessions_recall_each_other_only_within_a_scope(baton):
    tell_fact(baton.session("unscoped"))
    assert not knows_fact(baton.session("another"))

    tell_fact(baton.session("first", scope="ann"))

    assert knows_fact(baton.session("second", scope="ann"))
    assert not knows_fact(baton.session("second", scope="bob"))
    assert not knows_fact(baton.session("first", scope="bob"))
    assert not knows_fact(baton.session("second"))


@pytest.mark.parametrize("scope", ["bob", None])
def test_session_leaves_a_scope_that_it_no_longer_names(baton, chat, scope):
    tell_fact(baton.session(chat, scope="ann"))
    assert knows_fact(baton.session("another", scope="ann"))

    tell_fact(baton.session(chat, scope=scope))

    assert not knows_fact(baton.session("another", scope="ann"))


def test_session_without_an_id_hands_off_and_stores_nothing(baton, folder):
    first = baton.session(None).prepare(tool_loop(task=FACT))
    first.answered(tokens=first.tokens)
    second = baton.session(None).prepare(tool_loop(MANY_STEPS + 1, task=FACT))

    assert FACT in first.brief
    assert second.brief == first.brief
    assert not knows_fact(baton.session(None))
    assert not folder.exists()


@pytest.mark.parametrize("scope", ["ann", "bob", None])
def test_erased_session_leaves_no_words_behind(baton, folder, chat, scope):
    request = baton.session(chat, scope="ann").prepare(tool_loop(task=FACT))
    baton.session(f"{chat}-kept", scope="ann").prepare([user(RULE)])
    assert "48213" in stored(folder)

    baton.session(chat, scope=scope).erase()
    request.answered(tokens=request.tokens)

    assert "48213" not in stored(folder)
    assert RULE in stored(folder)
    assert not knows_fact(baton.session(f"{chat}-kept", scope="ann"))


@pytest.mark.parametrize(
    ("idle", "hands_off"),
    [
        (True, True),
        (False, False),
        ("1h 29 min", True),
        ("1.6 hours", False),
        (timedelta(minutes=89), True),
        (timedelta(days=1), False),
    ],
)
def test_idle_decides_on_a_pause_of_ninety_minutes(
    folder, chat, monkeypatch, caplog, idle, hands_off
):
    session = Baton(window=1_000_000, store=FolderStore(folder), idle=idle).session(chat)
    report = {"role": "assistant", "content": "A parcel is on its way. " * 20_000}
    history = [{"role": "user", "content": RULE}, report, {"role": "user", "content": "Go on."}]
    session.prepare(history)
    later = time.time_ns() + DAY_NS // 16
    monkeypatch.setattr(time, "time_ns", lambda: later)

    history += [
        {"role": "assistant", "content": "Done."},
        {"role": "user", "content": "I am back."},
    ]

    assert session.prepare(history).handed_off == hands_off
    assert caplog.messages == []


@pytest.mark.parametrize(("retain", "expired"), [(7, 1), (None, 0), ("forever", 0)])
def test_sessions_expire_after_the_time_to_retain(folder, chat, monkeypatch, retain, expired):
    baton = Baton(window=WINDOW, store=FolderStore(folder), retain=retain)
    tell_fact(baton.session(chat, scope="ann"))
    assert baton.expire() == 0

    later = time.time_ns() + 10 * DAY_NS
    monkeypatch.setattr(time, "time_ns", lambda: later)

    assert baton.expire() == expired
    assert ("48213" in stored(folder)) == (not expired)


@pytest.mark.parametrize("error", [OSError("The disk is gone."), KeyError("The disk is gone.")])
def test_failing_store_fails_no_request_but_does_fail_erase(chat, caplog, error):
    baton = Baton(window=WINDOW, store=BrokenStore(error))
    session = baton.session(chat, scope="ann")

    request = session.prepare(tool_loop())
    request.answered(tokens=request.tokens)

    assert RULE in request.brief
    assert session.prepare(tool_loop(MANY_STEPS + 1)).brief == request.brief
    assert checksum(3) in session.recall(tool_loop(), {"query": "checksum of shard3"})
    assert "The disk is gone." in caplog.text
    for call in (session.erase, baton.expire):
        with pytest.raises(BatonError, match="The disk is gone"):
            call()


def test_request_is_prepared_on_a_new_instance_after_a_trap(session, caplog):
    session.prepare([])
    # With no fuel left the next call traps, and wasmtime then refuses the instance for good.
    instance = _guest.DRIVER._instance
    instance._store.set_fuel(0)
    instance._store.set_fuel = lambda _: None

    assert RULE in session.prepare(tool_loop()).brief
    assert "fuel" in caplog.text


@pytest.mark.parametrize("has_id", [True, False])
def test_last_cut_is_reused_while_the_guest_keeps_trapping(
    baton, chat, trapping_driver, monkeypatch, caplog, has_id
):
    session = baton.session(chat if has_id else None)
    first = session.prepare(tool_loop())
    edited = tool_loop()
    edited[4]["content"] = "Taken back."
    monkeypatch.setattr(_guest, "DRIVER", trapping_driver)

    second = session.prepare(tool_loop(MANY_STEPS + 1))
    first.answered(tokens=5_000)
    second.answered(tokens=5_000)

    assert second.messages == first.messages + chat_step(MANY_STEPS)
    assert second.refused(OVERFLOW) is None
    assert session.prepare(edited).messages == edited
    assert session.prepare(tool_loop(2)).messages == tool_loop(2)
    assert baton.session("another").prepare(tool_loop()).brief is None
    assert "unreachable" in session.recall(tool_loop(), QUESTION)
    assert "unreachable" in caplog.text
    with pytest.raises(BatonError, match="unreachable"):
        session.erase()


def circular():
    message = user("Hello.")
    message["self"] = message
    return message


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda _: Baton(window=200), ValueError, "window.* from 1,000"),
        (lambda _: Baton(window=2**32), ValueError, "window"),
        (lambda _: Baton(window="200k"), TypeError, "window"),
        (lambda _: Baton(window=2e5), TypeError, "window"),
        (lambda _: Baton(store="folder"), TypeError, "FolderStore"),
        (lambda _: Baton(retain=0), ValueError, "retain"),
        (lambda _: Baton(retain="never"), TypeError, "forever"),
        (lambda _: Baton(idle=3600), ValueError, "idle has no unit"),
        (lambda _: Baton(idle="90"), ValueError, "idle has no unit"),
        (lambda _: Baton(idle="soon"), ValueError, 'idle must be "off", "on", or a time'),
        (lambda _: Baton(idle="0s"), ValueError, "a second or more"),
        (lambda _: Baton(idle="0.5s"), ValueError, "a second or more"),
        (lambda _: Baton(idle=timedelta(hours=-1)), ValueError, "a second or more"),
        (lambda _: Baton(idle=["on"]), TypeError, "idle must be"),
        (lambda _: Baton().session(""), ValueError, "id must not be empty"),
        (lambda _: Baton().session(7), TypeError, "id must be a string"),
        (lambda _: Baton().session("\ud800"), ValueError, "Unicode"),
        (lambda _: Baton().session("a", scope=""), ValueError, "scope"),
        (lambda _: Baton().session("a").prepare([]), ValueError, "window is missing"),
        (lambda session: session.prepare([], window=0), ValueError, "window"),
        (lambda session: session.prepare("Hello."), TypeError, "list of messages"),
        (lambda session: session.prepare(user("Hello.")), TypeError, "list of messages"),
        (lambda session: session.prepare([SYSTEM, "Hello."]), TypeError, r"history\[1\]"),
        (lambda session: session.prepare([{"text": "Hello."}]), ValueError, "Item 0"),
        (lambda session: session.prepare([circular()]), ValueError, r"history\[0\]"),
        (lambda session: session.prepare([], instructions=[]), TypeError, "instructions"),
        (lambda session: session.prepare([]).answered(-1), ValueError, "tokens"),
    ],
)
def test_bad_argument_is_named_at_once(session, call, error, words):
    with pytest.raises(error, match=words):
        call(session)


def test_threads_each_get_their_own_sessions_brief(baton, chat):
    def converse(number):
        session, rule = baton.session(f"{chat}-{number}", scope=chat), f"Obey rule <{number}>."
        requests = [session.prepare(tool_loop(count, task=rule)) for count in range(5, 50, 5)]
        assert max(request.tokens for request in requests) < WINDOW
        return requests[-1].brief

    with ThreadPoolExecutor(8) as threads:
        briefs = list(threads.map(converse, range(8)))

    for number, brief in enumerate(briefs):
        assert [other for other in range(8) if f"<{other}>" in brief] == [number]


def test_async_calls_leave_the_event_loop_free(folder, chat):
    waits = []

    class SlowStore(FolderStore):
        """Reads only when the event loop has had a turn."""

        def read(self, key):
            has_run = threading.Event()
            self.loop.call_soon_threadsafe(has_run.set)
            waits.append(has_run.wait(PATIENCE_S))
            return super().read(key)

    async def converse():
        SlowStore.loop = asyncio.get_running_loop()
        baton = Baton(window=WINDOW, store=SlowStore(folder))
        session = baton.session(chat, scope="ann")
        smaller = await (await session.aprepare(tool_loop(12))).arefused(OVERFLOW)
        await smaller.aanswered(tokens=smaller.tokens)
        assert RULE in smaller.brief
        assert checksum(3) in await session.arecall(tool_loop(12), {"query": "checksum of shard3"})
        assert await baton.aexpire() == 0
        await session.aerase()

    asyncio.run(converse())

    assert set(waits) == {True}
    assert RULE not in stored(folder)
