"""The Python packages, installed outside the checkout and with no registry in reach."""

import json
import sys
from importlib.metadata import distributions
from pathlib import Path

import msgspec
import pytest
import wasmtime

from histories import WINDOW, tool_loop
from installs import REPOSITORY, built
from work import RULE

HAND_OFF = f"""
import json, sys
from baton_context import Baton

print(Baton(window={WINDOW}).session("chat").prepare(json.load(sys.stdin)).brief)
"""


@pytest.fixture
def site(sandbox):
    """A folder of packages, with the two dependencies."""
    site = sandbox.root / "site"
    site.mkdir()
    for package in (msgspec, wasmtime):
        (site / package.__name__).symlink_to(Path(package.__file__).parent)
    return site


@pytest.fixture
def git_url(repository):
    return f"git+{repository.as_uri()}"


def install(sandbox, site, requirement):
    """The component is given, since building it again would take minutes."""
    pip = ["env", f"BATON_COMPONENT={built('baton.wasm')}", sys.executable, "-m", "pip"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    sandbox.run([*pip, "install", *offline, "--target", site, requirement])


def run(sandbox, site, source, stdin=""):
    """With no packages but those in `site`."""
    command = ["env", f"PYTHONPATH={site}", sys.executable, "-S", "-c", source]
    return sandbox.run(command, stdin=stdin).stdout


def hands_off(sandbox, site):
    return RULE in run(sandbox, site, HAND_OFF, json.dumps(tool_loop()))


def test_wheel_in_dist_installs_and_hands_off(sandbox, site):
    [wheel] = (REPOSITORY / "dist/python").glob("*.whl")

    install(sandbox, site, wheel)

    assert hands_off(sandbox, site)
    [package] = distributions(name="baton-context", path=[str(site)])
    extras = {"langchain", "openai-agents", "postgres", "pydantic-ai"}
    assert set(package.metadata.get_all("Provides-Extra")) == extras
    assert {"py.typed", "LICENSE", "langchain.py"} <= {file.name for file in package.files}


def test_library_and_hermes_adapter_install_from_git_side_by_side(sandbox, site, git_url):
    install(sandbox, site, f"{git_url}#subdirectory=adapters/hermes")

    [adapter] = distributions(name="baton-hermes", path=[str(site)])
    names = [file.name for file in adapter.files]
    assert [needed.startswith("wasmtime") for needed in adapter.requires] == [True]
    assert (names.count("baton.wasm"), names.count("langchain.py")) == (1, 0)
    assert not (site / "baton_context").exists()
    assert "Driver" in run(sandbox, site, "from baton_hermes._driver import Driver; print(Driver)")

    install(sandbox, site, f"{git_url}#subdirectory=library/python")

    assert hands_off(sandbox, site)
