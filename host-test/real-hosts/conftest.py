import pytest

from model import Model
from roster import HOSTS, LARGE_HOSTS
from sandbox import Sandbox

EVERY_HOST = [*HOSTS, *(pytest.param(kind, marks=pytest.mark.oh_my_pi) for kind in LARGE_HOSTS)]


def pytest_addoption(parser):
    parser.addoption("--oh-my-pi", action="store_true", help="test on oh-my-pi too (1.3 GB)")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--oh-my-pi"):
        unwanted = [item for item in items if item.get_closest_marker("oh_my_pi")]
        config.hook.pytest_deselected(items=unwanted)
        items[:] = [item for item in items if item not in unwanted]


@pytest.fixture
def sandbox(tmp_path):
    sandbox = Sandbox(tmp_path)
    yield sandbox
    sandbox.close()


@pytest.fixture
def model(sandbox):
    model = Model(sandbox.network.listen())
    yield model
    model.close()
    for request in model.requests:
        print(request.kind, request.tokens, "tokens,", len(request.briefs), "briefs")


@pytest.fixture
def set_up(sandbox, model, capfd):
    """Sets up a host of the given class, without Baton."""

    def set_up(kind):
        with capfd.disabled():
            kind.install()
        return kind(sandbox, model)

    return set_up


@pytest.fixture(params=EVERY_HOST, ids=lambda kind: kind.name)
def bare_host(request, set_up):
    return set_up(request.param)


@pytest.fixture
def host(bare_host):
    """Each host in turn, with Baton."""
    bare_host.add_baton()
    return bare_host
