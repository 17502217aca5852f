"""The packages in dist/, as `cargo xtask install` puts them into each host."""

import json
import shutil
import sys
import venv
from dataclasses import replace
from pathlib import Path

import pytest

from hermes import Hermes
from installs import REPOSITORY, built
from work import RULE, TASK

SETTINGS = {
    "claude-code": ".claude/settings.json",
    "hermes": ".hermes/config.yaml",
    "pi": ".pi/agent/settings.json",
    "oh-my-pi": ".omp/agent/config.yml",
}


def own_environment(hermes):
    """So that no wheel is installed in the Hermes that all tests share."""
    folder = hermes.sandbox.root / "venv"
    venv.create(folder)
    packages = f"lib/python3.{sys.version_info.minor}/site-packages"
    (folder / packages / "hermes.pth").write_text(str(hermes.install() / packages))
    script = hermes.program.read_text().replace(str(hermes.install()), str(folder))
    hermes.program = folder / "bin/hermes"
    hermes.program.write_text(script)
    hermes.program.chmod(0o755)


@pytest.fixture
def xtask(bare_host, sandbox):
    if isinstance(bare_host, Hermes):
        own_environment(bare_host)
    sandbox.add_to_path(Path(bare_host.command()[0]).parent)

    def run(verb, *options):
        return sandbox.run([built("debug/xtask"), verb, bare_host.name, *options]).stdout

    return run


@pytest.fixture
def dist(sandbox):
    return shutil.copytree(REPOSITORY / "dist", sandbox.root / "dist")


def hands_off(host):
    earlier = len(host.model.handoffs)
    host.model.script(host.shell_call("true"), replace(host.shell_call("true"), tokens=190_000))
    host.run(TASK)
    return [RULE in request.briefs[0] for request in host.model.handoffs[earlier:]] == [True]


def test_package_hands_off_without_its_source_and_uninstalls_cleanly(bare_host, xtask, dist):
    settings = bare_host.sandbox.home / SETTINGS[bare_host.name]
    if not settings.exists():
        settings.write_text('{ "theme": "light" }\n')
    before = settings.read_text()

    assert "Would" in xtask("install", "--from", dist, "--dry-run")
    assert settings.read_text() == before
    for _ in range(2):
        xtask("install", "--from", dist)
    shutil.rmtree(dist)
    assert hands_off(bare_host)

    xtask("uninstall")
    assert settings.read_text() == before
    assert not hands_off(bare_host)


def test_no_package_names_the_checkout_and_the_command_writes_a_brief(sandbox, dist):
    sample = shutil.copy(REPOSITORY / "host-test/sample/session.jsonl", sandbox.project)

    answer = json.loads(sandbox.run([dist / "bin/baton", "brief", sample, "--json"]).stdout)

    assert "Never edit a migration" in answer["brief"]
    for file in filter(Path.is_file, dist.rglob("*")):
        assert bytes(REPOSITORY) not in file.read_bytes(), file
