"""Loads the plugin, with the real component, into a fake Hermes."""

import importlib
import json
import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from hermes_cli.plugins import PluginContext
from hermes_state import SessionDB

from baton_context.driver import Driver
from frontends import Terminal
from scripted import Model

REPOSITORY = Path(__file__).resolve().parents[3]
COMPONENT = Path(os.environ.get("BATON_COMPONENT", REPOSITORY / "target/baton.wasm")).resolve()


class Hermes:
    """One process, in a scratch folder."""

    def __init__(self, folder, package):
        self.home, self.store, self.package = folder / "hermes", folder / "store", package
        self.home.mkdir()
        self.plugins = PluginContext()
        # These are not put back, so that a thread which outlives its test finds no real store.
        for name in [name for name in os.environ if name.startswith("BATON_")]:
            del os.environ[name]
        homes = {"HOME": folder, "HERMES_HOME": self.home, "BATON_HOME": self.store}
        os.environ.update({name: str(path) for name, path in homes.items()})

    def start(self, engine="baton", **settings):
        os.environ.update({f"BATON_{name.upper()}": value for name, value in settings.items()})
        config = {"context": {"engine": engine}, "compression": {"threshold": 0.75}}
        (self.home / "config.yaml").write_text(json.dumps(config))
        # The adapter keeps its state in its modules, and the driver keeps none there.
        for name in list(sys.modules):
            if name.startswith("baton_hermes") and not name.startswith("baton_hermes._driver"):
                del sys.modules[name]
        importlib.import_module("baton_hermes.plugin").register(self.plugins)

    def stop(self):
        for session in SessionDB().execute("SELECT id FROM sessions"):
            self.plugins.hooks["on_session_finalize"](session_id=session["id"])
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
                thread.join()

    def recorded(self):
        texts = []
        for file in self.store.rglob("*.jsonl"):
            with suppress(FileNotFoundError):
                texts.append(file.read_text())
        return "\n".join(texts)


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The package as its wheel holds it."""
    folder = tmp_path_factory.mktemp("installed") / "baton_hermes"
    shutil.copytree(REPOSITORY / "adapters/hermes/src/baton_hermes", folder)
    shutil.copytree(REPOSITORY / "library/python/src/baton_context/driver", folder / "_driver")
    shutil.copy(REPOSITORY / "guest/src/wording/adapters.json", folder / "wording.json")
    shutil.copy(COMPONENT, folder / "baton.wasm")
    sys.path.insert(0, str(folder.parent))
    return folder


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Compiling takes seconds, so all tests share the result."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def driver(cache):
    return Driver(COMPONENT, "Stopped: {cause}", cache / "baton")


@pytest.fixture
def hermes(tmp_path, package, cache, monkeypatch, caplog):
    hermes = Hermes(tmp_path, package)
    (hermes.home / "cache").symlink_to(cache)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    yield hermes
    hermes.stop()
    # The adapter logs its own faults and goes on, which a test might not notice.
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def open_terminal(hermes, model):
    """Starts Hermes with the given settings of Baton's."""

    def open_terminal(**settings):
        hermes.start(**settings)
        return Terminal(model)

    return open_terminal
