"""The library in a server's processes: forked ones, and those with no home to write in."""

import os

import pytest

from python_process import python_command
from work import RULE

HAND_OFF = """
    from baton_context import Baton
    from histories import WINDOW, tool_loop

    print(Baton(window=WINDOW).session("chat").prepare(tool_loop()).brief)
"""
FORK_WHILE_SERVING = """
    import os, sys, threading
    from baton_context import Baton
    from baton_context.postgres import PostgresStore
    from histories import WINDOW, tool_loop

    baton = Baton(window=WINDOW, store=PostgresStore(sys.argv[1], timeout=100))
    has_served, is_over = threading.Event(), threading.Event()

    def hands_off(name):
        return f"<{name}>" in baton.session(name).prepare(tool_loop(task=f"Be <{name}>.")).brief

    def serve():
        while hands_off("parent") and not is_over.is_set():
            has_served.set()

    thread = threading.Thread(target=serve)
    thread.start()
    has_served.wait()
    for number in range(12):
        if os.fork() == 0:
            os._exit(0 if hands_off(f"child-{number}") else 1)
        print(os.wait()[1], flush=True)
    is_over.set()
    thread.join()
"""
COMPILE_IN_A_CHILD = """
    import os, wasmtime
    from baton_context import Baton
    from histories import WINDOW, tool_loop

    # This starts wasmtime's pool of threads, which the child will not have.
    wasmtime.Module(wasmtime.Engine(), "(module (func) (func))")
    if os.fork() == 0:
        print(Baton(window=WINDOW).session("chat").prepare(tool_loop()).brief)
    else:
        os.wait()
"""


def test_children_that_are_forked_while_a_thread_serves_hand_off(sandbox, postgres):
    # A child inherits the lock of Python's buffer for stderr, even if another thread holds it.
    sandbox.env["PYTHONUNBUFFERED"] = "1"

    result = sandbox.run([*python_command(sandbox, FORK_WHILE_SERVING), postgres.url])

    assert result.stdout.split() == ["0"] * 12
    assert "PostgreSQL" not in result.stderr
    values = b"".join(value for (value,) in postgres.query("SELECT value FROM baton_store"))
    assert all(f"<child-{number}>".encode() in values for number in range(12))


def test_child_compiles_once_into_a_private_cache_and_uses_the_librarys_own_folder(sandbox):
    first, second = python_command(sandbox, COMPILE_IN_A_CHILD), python_command(sandbox, HAND_OFF)
    del sandbox.env["XDG_CACHE_HOME"]
    sandbox.env |= {"BATON_HOME": str(sandbox.store), "BATON_ENABLED": "off"}

    brief = sandbox.run(first).stdout
    [compiled] = (sandbox.home / ".cache/baton-context").iterdir()
    written = compiled.stat().st_mtime_ns

    assert RULE in brief
    assert sandbox.run(second).stdout == brief
    assert compiled.stat().st_mtime_ns == written
    assert compiled.parent.stat().st_mode & 0o777 == 0o700
    assert sorted(os.listdir(sandbox.home)) == [".baton-context", ".cache"]


def test_process_exits_quietly_though_its_modules_outlive_the_last_collection(sandbox):
    keep_modules = """
    import sys

    sys.kept = list(sys.modules.values())
    """

    assert sandbox.run(python_command(sandbox, HAND_OFF + keep_modules)).stderr == ""


@pytest.mark.parametrize("home", ["unwritable", "unknown"])
def test_user_without_a_home_hands_off_and_is_told_of_the_store(sandbox, home):
    without_an_account = """
    import pwd

    pwd.getpwuid = {}.__getitem__
    """
    command = python_command(sandbox, without_an_account + HAND_OFF)
    del sandbox.env["XDG_CACHE_HOME"], sandbox.env["HOME"]
    if home == "unwritable":
        # Root may write in any folder, but nobody can below a file.
        (sandbox.root / "file").touch()
        sandbox.env["HOME"] = str(sandbox.root / "file")

    result = sandbox.run(command)

    assert RULE in result.stdout
    assert ".baton-context" in result.stderr
    assert "Traceback" not in result.stderr
    assert list((sandbox.root / "tmp").glob("baton-context-*/*.cwasm"))
    assert not list(sandbox.project.iterdir())
