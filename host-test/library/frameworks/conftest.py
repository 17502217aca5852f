from functools import cache
from pathlib import Path

import pytest

from provider import StrictModel
from sandbox import Sandbox
from stacks import WINDOW, Client, start

LIBRARY = Path(__file__).resolve().parents[3] / "library/python/src"


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("sandbox"))
    sandbox.env["PYTHONPATH"] = str(LIBRARY)
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="session")
def process_of(sandbox):
    """A framework takes seconds to import, so one process serves all its tests."""
    return cache(lambda framework: start(sandbox, framework))


@pytest.fixture
def model(sandbox):
    model = StrictModel(sandbox.network.listen())
    model.window = WINDOW
    yield model
    model.close()
    for request in model.requests:
        print(request.tokens, "tokens,", len(request.briefs), "briefs")
    assert model.rejections == []


@pytest.fixture
def client(stack, process_of, model, tmp_path):
    return Client(process_of(stack.framework), stack, model, tmp_path)
