"""What the tests of both packages share."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from installs import REPOSITORY, TARGET
from postgres import Server
from sandbox import Sandbox

# Compiling the component takes seconds, so all tests share the result.
os.environ["XDG_CACHE_HOME"] = str(TARGET / "library-cache")


@pytest.fixture(scope="session")
def postgres_server():
    with closing(Server()) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """A new database, with `url` and `query`, and `stop`, `start` and `frozen` for its server."""
    return postgres_server.new_database()


@pytest.fixture
def sandbox(tmp_path):
    with closing(Sandbox(tmp_path)) as sandbox:
        yield sandbox


@pytest.fixture
def repository(sandbox):
    """A git repository of the sources as they are now, committed or not."""
    remote = sandbox.root / "remote"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0"):
        if (REPOSITORY / name).is_file():
            (remote / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, remote / name)
    git = ["git", "-C", remote, "-c", "user.name=Test", "-c", "user.email=test@git.example"]
    for arguments in (["init"], ["add", "."], ["commit", "--message=Sources"]):
        sandbox.run([*git, *arguments])
    return remote
