import shutil
from pathlib import Path

import pytest

from hermes import Hermes
from host import Host
from model import Model
from roster import HOSTS, LARGE_HOSTS
from sandbox import Sandbox

EVERY_HOST = [*HOSTS, *(pytest.param(kind, marks=pytest.mark.oh_my_pi) for kind in LARGE_HOSTS)]


def pytest_addoption(parser):
    parser.addoption("--oh-my-pi", action="store_true", help="test on oh-my-pi too (1.3 GB)")
    parser.addoption("--hermes", type=Path, help="use the newer Hermes in this virtual environment")


def pytest_configure(config):
    Hermes.own_install = config.getoption("--hermes")


def host_of(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return parameters.get("bare_host", Host)


def needs_of(item):
    return {need for marker in item.iter_markers("needs") for need in marker.args}


def pytest_collection_modifyitems(config, items):
    def is_unwanted(item):
        is_large = item.get_closest_marker("oh_my_pi") and not config.getoption("--oh-my-pi")
        return is_large or needs_of(item) & host_of(item).exempt_from

    for item in items:
        gaps = host_of(item).lacks
        for need in needs_of(item) & gaps.keys():
            # Strict, so that a gap which has closed fails the run until it is struck off.
            item.add_marker(pytest.mark.xfail(reason=gaps[need], strict=True))

    config.hook.pytest_deselected(items=[item for item in items if is_unwanted(item)])
    items[:] = [item for item in items if not is_unwanted(item)]


@pytest.fixture(autouse=True)
def files_only_after_a_failure(request, tmp_path):
    """A whole run writes 9 GB. The folder itself stays, so that no later test gets its name."""
    failures = request.session.testsfailed
    yield
    if request.session.testsfailed == failures:
        for folder in tmp_path.iterdir():
            shutil.rmtree(folder, ignore_errors=True)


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
    for error in model.rejections:
        print("rejected:", error)


@pytest.fixture
def second_model(tmp_path):
    """With its own sandbox, for the same session without Baton."""
    sandbox = Sandbox(tmp_path / "bare")
    model = Model(sandbox.network.listen())
    yield sandbox, model
    model.close()
    sandbox.close()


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
