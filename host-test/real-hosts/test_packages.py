"""The packages in dist/, as `baton install` and the hosts' own commands put them in place."""

import json
import shutil
import sys
import tomllib
import venv
from dataclasses import replace
from pathlib import Path

import pytest

from claude_code import ClaudeCode
from hermes import Hermes
from installs import REPOSITORY, built
from opencode import OpenCode
from pi import Pi
from work import RULE, TASK, filler

DIST = REPOSITORY / "dist"
URL = "https://git.example/someone/baton"
SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "hermes": ".hermes/config.yaml",
    "opencode": ".config/opencode/opencode.json",
    "opencode-2": ".config/opencode/opencode.json",
    "kilo": ".config/kilo/kilo.json",
    "pi": ".pi/agent/settings.json",
    "oh-my-pi": ".omp/agent/config.yml",
}


def own_environment(hermes):
    """So that pip changes nothing in the Hermes that all tests share."""
    folder = hermes.sandbox.root / "venv"
    venv.create(folder)
    packages = f"lib/python3.{sys.version_info.minor}/site-packages"
    (folder / packages / "hermes.pth").write_text(str(hermes.install() / packages))
    script = hermes.program.read_text().replace(str(hermes.install()), str(folder))
    hermes.program = folder / "bin/hermes"
    hermes.program.write_text(script)
    hermes.program.chmod(0o755)


def download_and_run(host, *arguments):
    """Runs the released binary on a machine with no Rust, and then deletes it."""
    sandbox = host.sandbox
    sandbox.add_to_path(Path(host.command()[0]).parent)
    assert not shutil.which("cargo", path=sandbox.env["PATH"])
    binary = Path(shutil.copy(DIST / "bin/baton", sandbox.root / "tmp"))
    output = sandbox.run([binary, *arguments]).stdout
    binary.unlink()
    host.accept_plugin()
    return output


@pytest.fixture
def settings(bare_host, sandbox):
    if isinstance(bare_host, Hermes):
        own_environment(bare_host)
    file = sandbox.home / SETTINGS[bare_host.name]
    if not file.exists():
        file.write_text('{ "theme": "light" }\n')
    return file


@pytest.fixture
def release(sandbox):
    """Publishes the branch `release` at `URL`, which git is told to find on this machine."""
    clone = sandbox.root / "remote/baton.git"
    git = ["git", "config", "--global"]
    sandbox.run([*git, "user.name", "Release"])
    sandbox.run([*git, "user.email", "release@git.example"])
    for address in (URL, f"{URL}.git"):
        sandbox.run([*git, "--add", f"url.{clone.as_uri()}.insteadOf", address])
    sandbox.run(["git", "init", "--initial-branch=main", clone])
    sandbox.run(["git", "-C", clone, "commit", "--allow-empty", "--message=Sources"])
    return lambda: (
        sandbox.run([built("debug/xtask"), "release", "--url", URL, "--into", clone]).stdout
    )


def hands_off(host):
    earlier = len(host.model.handoffs)
    host.model.script(host.shell_call("true"), replace(host.shell_call("true"), tokens=190_000))
    host.run(TASK)
    return [RULE in request.briefs[0] for request in host.model.handoffs[earlier:]] == [True]


@pytest.mark.needs("package")
def test_one_binary_installs_upgrades_and_uninstalls(bare_host, sandbox, settings):
    before, name = settings.read_text(), bare_host.name.removesuffix("-2")

    assert "Would copy" in download_and_run(bare_host, "install", name, "--dry-run")
    assert settings.read_text() == before
    assert not list(sandbox.home.rglob("baton*"))

    report = json.loads(download_and_run(bare_host, "install", "--json"))
    assert [found["name"] for found in report["hosts"]] == [name]
    assert f"records your sessions in {sandbox.store}" in report["store"]["message"]
    for outdated in sandbox.home.rglob("baton*.wasm"):
        outdated.write_text("an earlier build")
    download_and_run(bare_host, "install", name)
    assert hands_off(bare_host)

    farewell = download_and_run(bare_host, "uninstall")
    assert f"stays in {sandbox.store}. `baton prune --store` erases it." in farewell
    assert settings.read_text() == before
    assert not list(sandbox.home.rglob("baton*.wasm"))
    assert any(sandbox.store.iterdir())
    # OpenCode 2's own request for a summary has a prompt right after a tool's result.
    bare_host.model.is_strict = False
    assert not hands_off(bare_host)


def test_install_says_that_sessions_are_recorded_only_while_they_are(set_up, sandbox):
    pi = set_up(Pi)
    sandbox.run(["git", "init", "--quiet"])

    assert "records your sessions" not in download_and_run(pi, "install", "--dry-run")
    assert not sandbox.store.exists()
    assert f"records your sessions in {sandbox.store} for 30 days" in download_and_run(
        pi, "install"
    )
    assert not (sandbox.project / ".git/baton-id").exists()

    download_and_run(pi, "remember", "off")

    assert download_and_run(pi, "install").endswith("try /baton.\n")


def test_install_migrates_a_store_of_format_1(set_up, sandbox):
    earlier = json.loads((REPOSITORY / "host-test/stores/format-1.json").read_text())
    for key, text in earlier.items():
        (sandbox.store / key).parent.mkdir(parents=True, exist_ok=True)
        (sandbox.store / key).write_text(text)
    # The fixture's sessions would have expired by now.
    (sandbox.store / "settings/retain").write_text("forever\n")
    pi = set_up(Pi)

    download_and_run(pi, "install", "pi")

    assert (sandbox.store / "format").read_text() == "2\n"
    assert not list(sandbox.store.glob("projects/*"))
    assert "now trims each row" in download_and_run(pi, "show", "a")
    listing = download_and_run(pi, "sessions", "--all")
    assert all(prompt in listing for prompt in ("Fix the importer.", "Translate the menu."))


@pytest.mark.parametrize(("version", "is_upgraded"), [("0.2.0", True), ("99.0.0", False)])
def test_install_in_one_host_upgrades_an_older_baton_in_another(
    set_up, sandbox, version, is_upgraded
):
    def installed_in(host):
        report = json.loads(download_and_run(host, "install", host.name, "--json"))
        return [each["name"] for each in report["hosts"]]

    pi, opencode = set_up(Pi), set_up(OpenCode)
    assert installed_in(opencode) == ["opencode"]
    manifest = sandbox.home / ".local/share/baton/opencode/package.json"
    current = json.loads(manifest.read_text())
    other = current | {"version": version}
    manifest.write_text(json.dumps(other))

    assert installed_in(pi) == (["pi", "opencode"] if is_upgraded else ["pi"])

    assert json.loads(manifest.read_text()) == (current if is_upgraded else other)


@pytest.mark.needs("package")
def test_uninstall_keeps_what_the_user_changed_meanwhile(bare_host, settings):
    download_and_run(bare_host, "install")
    if settings.suffix == ".json":
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"theme": "dark"}))
    elif settings.suffix == ".toml":
        settings.write_text(f'{settings.read_text()}\n[tui]\ntheme = "dark"\n')
    else:
        text = settings.read_text()
        settings.write_text(
            f'{text[:-1]}, "theme": "dark"}}' if text[0] == "{" else f"{text}\ntheme: dark\n"
        )

    download_and_run(bare_host, "uninstall")

    assert "dark" in settings.read_text()
    assert "baton" not in settings.read_text()


@pytest.mark.parametrize("kind", [ClaudeCode, Pi], ids=lambda kind: kind.name)
def test_command_in_the_release_notes_installs_from_the_branch(kind, set_up, sandbox, release):
    host = set_up(kind)
    program = Path(host.command()[0])
    sandbox.add_to_path(program.parent)
    # pi runs npm in each clone.
    (sandbox.root / "tools").mkdir()
    (sandbox.root / "tools/npm").symlink_to(shutil.which("npm"))
    sandbox.add_to_path(sandbox.root / "tools")
    [command] = [line for line in release().splitlines() if line.startswith(f"{program.name} ")]

    sandbox.run(command.split())

    assert hands_off(host)
    download_and_run(host, "install", host.name)
    assert "git.example" not in (sandbox.home / SETTINGS[host.name]).read_text()
    assert hands_off(host)


def test_each_release_follows_the_last_and_has_one_version(sandbox, release):
    def git(*arguments):
        return sandbox.run(
            ["git", "-C", sandbox.root / "remote/baton.git", *arguments]
        ).stdout.strip()

    release()
    notes = release()

    version = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"][
        "version"
    ]
    assert git("log", "--format=%s", "release").splitlines() == [f"Release {version}"] * 2
    assert f"--ref {git('rev-parse', 'release')}" in notes
    assert not git("status", "--short")
    for manifest in ("package.json", "claude-code/.claude-plugin/plugin.json"):
        assert json.loads(git("show", f"release:{manifest}"))["version"] == version
    assert json.loads(git("show", "release:package.json"))["name"] != "baton"
    plugin = git("show", "release:hermes/plugin.yaml")
    wheel = tomllib.loads((REPOSITORY / "adapters/hermes/pyproject.toml").read_text())
    assert f"version: {version}" in plugin
    assert json.dumps(wheel["project"]["dependencies"]) in plugin
    assert list(DIST.glob(f"hermes/baton_hermes-{version}-*.whl"))


def test_no_package_names_the_checkout_and_the_command_writes_a_brief(sandbox):
    sample = shutil.copy(REPOSITORY / "host-test/sample/session.jsonl", sandbox.project)

    answer = json.loads(sandbox.run([DIST / "bin/baton", "brief", sample, "--json"]).stdout)

    assert "Never edit a migration" in answer["brief"]
    for file in filter(Path.is_file, DIST.rglob("*")):
        assert bytes(REPOSITORY) not in file.read_bytes(), file


def test_long_read_draws_a_bar_on_a_terminal_and_none_in_a_pipe(sandbox):
    rows = [{"baton": 1}, {"kind": "user", "text": TASK}]
    rows += [{"kind": "context", "text": filler("log")}] * 800
    (sandbox.project / "long.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    command = [DIST / "bin/baton", "write", "long.jsonl"]
    on_terminal = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]

    assert "Reading" in sandbox.run([*on_terminal, *command]).stdout
    assert "Reading" not in sandbox.run(command).stderr
