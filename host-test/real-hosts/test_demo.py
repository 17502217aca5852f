"""`cargo xtask demo`, which checks its own claims and fails if one is false."""

import os
import re
import subprocess
import sys

from installs import REPOSITORY, TARGET, built

COLOUR = re.compile(r"\x1b\[\d+m")
IN_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"


def test_demo_hands_off_and_recalls_in_80_columns_and_has_colour_only_in_a_terminal(sandbox):
    # Its set-up runs cargo and pip, which need this machine's variables and its registries.
    piped = subprocess.run(
        [built("debug/xtask"), "demo"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout
    demo = [TARGET / "demo-venv/bin/python", "-B", REPOSITORY / "host-test/examples/demo/main.py"]
    sandbox.env["XDG_CACHE_HOME"] = str(TARGET / "demo-cache")
    coloured = sandbox.run([sys.executable, "-c", IN_A_TERMINAL, *demo]).stdout
    sandbox.env["NO_COLOR"] = "1"
    plain = sandbox.run([sys.executable, "-c", IN_A_TERMINAL, *demo]).stdout

    story = "hands off.*Never restart the billing database.*finds it.*Agent  Build \\d+"
    assert re.search(story, piped, re.DOTALL)
    assert piped.count("✓") == 5
    assert max(map(len, piped.splitlines())) <= 80
    assert COLOUR.search(coloured)
    assert COLOUR.sub("", coloured) == plain == piped
    assert not list(sandbox.home.iterdir())
