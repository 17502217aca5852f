"""Starts Python in a sandbox, where it can import the library and the tests' histories."""

import os
import sys
import textwrap
from pathlib import Path

from installs import REPOSITORY

IMPORTS = ["library/python/src", "host-test/library", "host-test/real-hosts"]


def python_command(sandbox, source):
    sandbox.env["PYTHONPATH"] = os.pathsep.join(str(REPOSITORY / folder) for folder in IMPORTS)
    sandbox.env["XDG_CACHE_HOME"] = os.environ["XDG_CACHE_HOME"]
    if component := os.environ.get("BATON_COMPONENT"):
        sandbox.env["BATON_COMPONENT"] = str(Path(component).resolve())
    return [sys.executable, "-c", textwrap.dedent(source)]
