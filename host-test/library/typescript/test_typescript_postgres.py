"""`PostgresStore` on a real server."""

from itertools import pairwise

import pytest
from chats import TASK, Server, reading, recalling, user

from sandbox import end, wait_for
from work import RULE

each_connection = pytest.mark.parametrize("store", ["own", "pooled"])
REST_MS = 5_000


class Stores:
    """programs/store.mjs, which names the stores."""

    def __init__(self, process):
        self._process = process

    def at_once(self, *calls):
        self._process.write(calls)
        [results] = self._process.read_until(lambda _: True)
        return results

    def call(self, *call):
        return self.at_once(call)[0]


@pytest.fixture
def project(sdk_projects):
    return sdk_projects["ai-6"]


@pytest.fixture
def stores(sandbox, project, postgres):
    return Stores(sandbox.json_lines([project.node, project.folder / "store.mjs", postgres.url]))


@each_connection
def test_five_calls_work_as_in_a_folder(stores, postgres, store):
    assert stores.at_once([store, "read", "a/b"], [store, "list", "a"]) == [None, None]
    for key in ("a/b", "a/c/d", "a/c/e", "a/c-d", "a.b/c", "a0/b"):
        stores.call(store, "write", key, "old")
    stores.call(store, "write", "a/b", "né\0w 🦭")

    assert stores.call(store, "create", "a/b", "other") is False
    assert stores.call(store, "read", "a/b") == "né\0w 🦭"
    assert sorted(stores.call(store, "list", "a")) == ["b", "c", "c-d"]
    stores.call(store, "remove", "a/c")
    stores.call(store, "remove", "a/b")
    assert postgres.query("SELECT key, value FROM baton_store ORDER BY key") == [
        (key, b"old") for key in ("a.b/c", "a/c-d", "a0/b")
    ]


def test_replicas_that_start_at_once_make_one_table_and_one_creates_a_key(stores):
    results = stores.at_once(*([f"own{number}", "create", "key", "text"] for number in range(12)))

    assert results.count(True) == 1 and results.count(False) == 11


def test_table_may_have_another_name(stores, postgres):
    postgres.query("CREATE SCHEMA app")

    stores.call("named", "write", "key", "text")

    assert postgres.query('SELECT key FROM app."Memory"') == [("key",)]


def test_bad_argument_is_named(stores):
    assert "table must be a name" in stores.call("misnamed", "read", "key")["error"]
    assert "must be a connection string" in stores.call("unconnected", "read", "key")["error"]


def test_closing_a_store_leaves_the_applications_pool_open(stores):
    for store in ("own", "own", "pooled"):
        assert stores.call(store, "close") is None

    assert "error" in stores.call("own", "create", "key", "text")
    assert stores.call("pooled", "create", "key", "text") is True


@each_connection
def test_process_outlives_the_server_and_the_store_recovers(stores, postgres, store):
    stores.call(store, "write", "key", "text")

    postgres.stop()
    assert stores.call(store, "read", "key")["error"].startswith("PostgreSQL: ")
    postgres.start()

    assert stores.call(store, "read", "key") == "text"


@pytest.mark.parametrize("store", ["hasty", "hasty-pooled"])
def test_call_gives_up_on_a_server_that_hangs_and_the_next_do_not_wait(stores, postgres, store):
    def is_working():
        stores.call("clock", "advance", REST_MS)
        return stores.call(store, "read", "key") == "text"

    stores.call("own", "write", "key", "text")
    wait_for(is_working, "a first answer")

    with postgres.frozen():
        # The first call has a connection, and the second waits for one.
        for _ in range(2):
            stores.call("clock", "advance", 1)
            assert "no answer in 200 ms" in stores.call(store, "read", "key")["error"]
            stores.call("clock", "advance", REST_MS - 1)
            assert "a moment ago" in stores.call(store, "write", "key", "late")["error"]

    wait_for(is_working, "the store to recover")


def test_request_hands_off_while_the_server_is_down(sandbox, project, model, postgres):
    server = Server(sandbox, project, model, postgres=postgres.url)
    postgres.stop()
    model.script(*reading(12))

    outcome = server.turn([], TASK)

    assert outcome["text"] == "Done." and "PostgreSQL: " in outcome["warnings"][0]
    assert RULE in model.requests[-1].briefs[0]


@pytest.mark.parametrize("killed", ["before", "after"], ids="killed {} the cut is stored".format)
def test_two_processes_serve_one_session_by_turns_and_lose_no_rule(
    sandbox, sdk_projects, model, postgres, killed
):
    servers = [
        Server(sandbox, project, model, postgres=postgres.url, scope="ada")
        for project in [sdk_projects["ai-6"]] * 2
    ]
    rules, history = [f"Never open locker {number}0{number}." for number in range(8)], []
    for number, rule in enumerate(rules[:-1]):
        model.script(*reading(3, f"turn{number}"))
        servers[number % 2].say(history, rule)
    assert model.handoffs
    for earlier, later in pairwise(model.requests):
        assert later.extends(earlier) == (later not in model.handoffs)

    history.append(user(rules[-1]))
    model.script(*reading(12))
    servers[0].begin({"messages": history, "hangs": killed})
    assert servers[0].read() == "hanging"
    end(servers[0].process)
    model.script(*reading(12), recalling("turn0-3-17"))
    servers[1].say(history)

    assert all(rule in model.requests[-1].briefs[0] for rule in rules)
    assert "Filed as turn0-3-17:" in model.requests[-1].text
    assert not any(request.overflowed for request in model.requests)
    assert not list(sandbox.home.iterdir())
