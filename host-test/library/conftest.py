"""What the tests of both packages share."""

import os
from contextlib import closing

import pytest

from installs import TARGET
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
