"""`PostgresStore`, on a real server."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from psycopg.rows import dict_row
from psycopg.sql import SQL
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from baton_context import Baton, BatonError, _connections
from baton_context.postgres import PostgresStore
from histories import WINDOW, steps, tool_loop, user
from python_process import python_command
from work import RULE

# So long that a busy machine never reaches it.
PATIENCE_S = 100
MAX_WRITES = 40

REPLICA = """
    import json, os, signal, sys
    from baton_context import Baton
    from baton_context.postgres import PostgresStore
    from histories import WINDOW

    class MortalStore(PostgresStore):
        writes_left = None

    def mortal(change):
        def change_unless_killed(store, *arguments):
            if store.writes_left == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            if store.writes_left:
                store.writes_left -= 1
            return change(store, *arguments)
        return change_unless_killed

    for name in ("write", "create", "remove"):
        setattr(MortalStore, name, mortal(getattr(PostgresStore, name)))
    store = MortalStore(sys.argv[1], timeout=100)
    baton = Baton(window=WINDOW, store=store)

    for line in sys.stdin:
        job = json.loads(line)
        store.writes_left = job["writes_left"]
        request = baton.session(job["session"], scope=job["session"]).prepare(job["history"])
        request.answered(tokens=request.tokens)
        if store.writes_left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        print(json.dumps({"sent": request.messages, "handed_off": request.handed_off}), flush=True)
"""


@pytest.fixture(params=["connection string", "pool"])
def open_store(request, postgres):
    with ExitStack() as cleanup:

        def open_store(timeout=PATIENCE_S, **options):
            connection = postgres.url
            if request.param == "pool":
                # Rows are dicts in the pools that LangGraph asks for.
                pool = ConnectionPool(postgres.url, min_size=1, kwargs={"row_factory": dict_row})
                connection = cleanup.enter_context(pool)
                pool.wait(PATIENCE_S)
            store = PostgresStore(connection, timeout=timeout, **options)
            return cleanup.enter_context(closing(store))

        yield open_store


def test_five_calls_keep_to_their_own_keys(open_store):
    store = open_store()
    for key in ("a_b/x/1", "a_b/x/2", "a_b/y", "a_b-c/z", "a_b.c", "a_b0/z", "axb/z"):
        store.write(key, "first")
    store.write("a_b/y", "nul \0 and ✅")

    assert store.read("a_b/y") == "nul \0 and ✅".encode()
    assert store.read("a_b/x") is None
    assert sorted(store.list("a_b")) == ["x", "y"]
    assert store.list("a") is None
    assert (store.create("a_b/y", "late"), store.create("a_b/z", "")) == (False, True)
    assert store.read("a_b/z") == b""

    store.remove("a_b")
    store.remove("a_b.c")
    store.remove("absent")

    assert (store.list("a_b"), store.read("a_b.c")) == (None, None)
    assert [store.read(key) for key in ("a_b-c/z", "a_b0/z", "axb/z")] == [b"first"] * 3


def test_replicas_that_start_at_once_make_one_table_and_one_creates_a_key(open_store, postgres):
    postgres.query("CREATE SCHEMA app")
    stores, start = [open_store(table="app.Memory") for _ in range(8)], threading.Barrier(8)

    def create(store):
        start.wait(PATIENCE_S)
        return store.create("format", "2")

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(create, stores)) == [False] * 7 + [True]
    assert postgres.query('SELECT * FROM app."Memory"') == [("format", b"2")]


def test_list_and_remove_use_the_index(postgres):
    with closing(PostgresStore(postgres.url, timeout=PATIENCE_S)) as store:
        store.write("a/b", "")
        postgres.query(
            "INSERT INTO baton_store SELECT n || '/b', '' FROM generate_series(1, 20000) n"
        )
        postgres.query("ANALYZE baton_store")
        plans, execute = [], store._connections.execute

        def explain(statement, parameters):
            plans.append(" ".join(execute(SQL("EXPLAIN ") + statement, parameters)))

        store._connections.execute = explain
        store.list("a")
        store.remove("a")

    assert ["Index" in plan and "Seq Scan" not in plan for plan in plans] == [True, True]


def test_role_that_may_not_make_tables_uses_the_one_that_is_there(postgres):
    postgres.query(
        'CREATE TABLE baton_store (key text COLLATE "C" PRIMARY KEY, value bytea NOT NULL)'
    )
    postgres.query("REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE ROLE app LOGIN")
    postgres.query("GRANT SELECT, INSERT, UPDATE, DELETE ON baton_store TO app")

    with closing(PostgresStore(f"{postgres.url}&user=app", timeout=PATIENCE_S)) as store:
        assert store.create("format", "2")


def test_restart_between_two_calls_goes_unnoticed(open_store, postgres):
    store = open_store()
    store.write("a", "kept")

    postgres.stop()
    postgres.start()

    assert store.read("a") == b"kept"


def test_requests_go_on_while_the_server_is_down_and_are_stored_when_it_is_back(postgres, caplog):
    with closing(PostgresStore(postgres.url, timeout=PATIENCE_S)) as store:
        session = Baton(window=WINDOW, store=store).session("outage")
        postgres.stop()

        assert RULE in session.prepare(tool_loop()).brief
        assert "PostgreSQL: connection" in caplog.text
        with pytest.raises(BatonError, match="PostgreSQL"):
            session.erase()

        postgres.start()

        assert session.prepare(tool_loop(60)).handed_off
    assert any(
        RULE.encode() in value for (value,) in postgres.query("SELECT value FROM baton_store")
    )


def test_server_that_stops_answering_is_waited_for_only_once(open_store, postgres, monkeypatch):
    monkeypatch.setattr(_connections, "REST_S", PATIENCE_S)
    store = open_store()
    store.write("a", "kept")
    connections = store._connections

    with postgres.frozen():
        connections._timeout_s = 0.2
        with pytest.raises(OSError, match=r"no answer within 0\.2 s"):
            store.read("a")
        with pytest.raises(OSError, match="a moment ago"):
            store.read("a")

    connections._timeout_s = PATIENCE_S
    connections._rests_until -= PATIENCE_S
    assert store.read("a") == b"kept"


@pytest.mark.parametrize(
    ("connection", "options", "words"),
    [
        (None, {}, "connection string or"),
        (AsyncConnectionPool(open=False), {}, "not AsyncConnectionPool"),
        ("postgresql+psycopg://ann:hunter2@/app", {}, "not a PostgreSQL connection string$"),
        ("dbname=app", {"table": "a; DROP TABLE b"}, "table"),
        ("dbname=app", {"timeout": 0}, "timeout"),
    ],
)
def test_bad_argument_is_named_at_once(connection, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        PostgresStore(connection, **options)


class Conversation:
    """A session whose user adds a rule in each turn. The history is in the application's hands."""

    def __init__(self, name):
        self.name, self.history, self.rules = name, [], []

    def add_turn(self):
        turn = len(self.rules)
        self.rules.append(f"Never touch the folder vendor{turn}x of {self.name}.")
        self.history += [user(self.rules[-1]), *steps(range(4 * turn, 4 * turn + 4))]

    def serve(self, replica, writes_left=None):
        replica.write({"session": self.name, "history": self.history, "writes_left": writes_left})
        [answer] = replica.read_until(lambda _: True)
        sent = json.dumps(answer["sent"])
        assert [rule for rule in self.rules if rule not in sent] == []
        assert len(sent) < 4 * WINDOW
        return answer

    def serve_until_handoff(self, replicas):
        for replica in itertools.islice(itertools.cycle(replicas), 20):
            self.add_turn()
            if self.serve(replica)["handed_off"]:
                return
        pytest.fail("There was no handoff.")


def test_no_rule_is_lost_whichever_write_of_a_handoff_kills_a_replica(sandbox, postgres):
    def start_replica():
        return sandbox.json_lines([*python_command(sandbox, REPLICA), postgres.url])

    survivor, victim = start_replica(), start_replica()
    rehearsal = Conversation("rehearsal")
    for _ in range(2):
        rehearsal.serve_until_handoff([survivor, victim])

    for writes in range(MAX_WRITES):
        chat = Conversation(f"session{writes:02}")
        for replica in itertools.islice(
            itertools.cycle([survivor, victim]), len(rehearsal.rules) - 1
        ):
            chat.add_turn()
            chat.serve(replica)
        chat.add_turn()
        try:
            assert chat.serve(victim, writes_left=writes)["handed_off"]
            break
        except EOFError:
            victim = start_replica()

        assert chat.serve(survivor)["sent"] == chat.serve(victim)["sent"]
        chat.serve_until_handoff([victim, survivor])
        with closing(PostgresStore(postgres.url, timeout=PATIENCE_S)) as store:
            sibling = Baton(store=store).session("sibling", scope=chat.name)
            for turn, rule in enumerate(chat.rules):
                assert rule in sibling.recall([], {"query": f"vendor{turn}x"})

    # At the least, it was killed before and after a write, and in the end made them all.
    assert 2 <= writes < MAX_WRITES - 1
