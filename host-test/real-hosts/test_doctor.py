"""`baton doctor` in a shell, with a real host on the PATH."""

import json
import shutil
from pathlib import Path

import pytest

from claude_code import ClaudeCode
from codex import Codex
from hermes import Hermes
from installs import built
from opencode import Kilo, OpenCode
from opencode_2 import OpenCode2
from pi import OhMyPi, Pi
from work import TASK

OH_MY_PI = pytest.param(OhMyPi, marks=pytest.mark.oh_my_pi)
DEAF = """
    from hermes_cli.plugins import PluginManager

    def register(context):
        PluginManager.invoke_hook = lambda *_, **__: []
"""


def problems(host):
    """Each with its fix."""
    host.sandbox.add_to_path(Path(host.command()[0]).parent)
    result = host.sandbox.run([built("release/baton"), "doctor", "--json"], check=False)
    found = [f"{each['problem']} {each['fix']}" for each in json.loads(result.stdout)["problems"]]
    assert result.returncode == bool(found)
    return found


def assert_names(host, *parts):
    [problem] = problems(host)
    assert all(part in problem for part in parts), problem


def install(host):
    """Returns the folder from which the host loads Baton."""
    if not isinstance(host, ClaudeCode):
        return host.add_baton().parent
    shutil.copytree(built("packages/claude-code"), host.package)
    host.sandbox.run([host.program, "plugin", "install", "baton", "--marketplace", host.package])
    return host.package


def deafen(host):
    """Baton stays installed and enabled, and the host tells it nothing."""
    if isinstance(host, Hermes):
        host.add_plugin("deaf", DEAF)
    elif isinstance(host, Pi):
        host.arguments.append("--no-extensions")
    else:
        (host.package / "hooks/register.js").write_text("export function register() {}")


@pytest.mark.parametrize("bare_host", [ClaudeCode, Hermes, Pi, OH_MY_PI], indirect=True)
def test_doctor_follows_a_host_from_no_baton_to_one_that_has_broken(bare_host, sandbox):
    host, fix = bare_host, f"`baton install {bare_host.name}`"
    host.run(TASK)
    assert_names(host, "has no Baton", fix)

    folder = install(host)
    assert problems(host) == []
    host.run(TASK)
    assert problems(host) == []

    shutil.rmtree(sandbox.store)
    deafen(host)
    host.run(TASK)
    assert_names(host, "hooks did not fire", fix)

    shutil.rmtree(folder)
    assert_names(host, "fails to load", fix)


@pytest.mark.parametrize(
    ("bare_host", "entry", "cause"),
    [
        (Kilo, "server.js", "no command `baton`"),
        (OpenCode, "server.js", "no command `baton`"),
        (OpenCode2, "server.js", "out of okapis"),
        (Pi, "index.js", "out of okapis"),
    ],
    indirect=["bare_host"],
)
def test_doctor_names_a_plugin_that_is_whole_and_does_not_load(bare_host, sandbox, entry, cause):
    folder = install(bare_host)
    assert problems(bare_host) == []
    assert not list(sandbox.store.glob("hosts/*")), "a trial is no sign that sessions are heard"

    (folder / entry).write_text('throw new Error("out of okapis");')

    assert_names(bare_host, "fails to load", cause)


@pytest.mark.parametrize("bare_host", [Kilo, OpenCode, OpenCode2, Pi], indirect=True)
def test_trial_leaves_the_hosts_data_alone(bare_host, sandbox):
    def contents():
        files = [file for name in (".local", ".pi") for file in (sandbox.home / name).rglob("*")]
        # OpenCode 2 writes to its log even when it is only asked for its version.
        data = [file for file in files if file.is_file() and file.suffix != ".log"]
        return {file: hash(file.read_bytes()) for file in data}

    install(bare_host)
    before = contents()

    assert problems(bare_host) == []

    assert {file for file, _ in before.items() ^ contents().items()} == set()


@pytest.mark.parametrize(
    ("bare_host", "target", "name"),
    [
        (ClaudeCode, "claude-code", "hooks/register.js"),
        (OpenCode2, "opencode", "tui.js"),
        (Pi, "pi", "baton.core.wasm"),
    ],
    indirect=["bare_host"],
)
def test_doctor_names_an_installed_file_that_was_cut_short(bare_host, sandbox, target, name):
    sandbox.add_to_path(Path(bare_host.command()[0]).parent)
    sandbox.run([built("release/baton"), "install", target])
    assert problems(bare_host) == []
    file = sandbox.home / ".local/share/baton" / target / name

    file.write_bytes(file.read_bytes()[:-100])

    assert_names(bare_host, "fails to load", f"`baton install {target}`", name)


def test_doctor_names_a_plugin_for_version_1_in_opencode_2(set_up):
    opencode = set_up(OpenCode2)
    plugin = 'export default { id: "baton", server: async () => ({}) };'
    (install(opencode) / "server.js").write_text(plugin)

    assert_names(opencode, "fails to load in OpenCode: ", "setup", "`baton install opencode`")


def test_doctor_names_a_program_that_codex_cannot_run(set_up):
    codex = set_up(Codex)
    codex.add_baton().chmod(0o644)

    assert_names(codex, "fails to load in Codex", "does not run")


def test_doctor_names_a_claude_code_that_is_too_old(set_up):
    claude = set_up(ClaudeCode)
    claude.use_version("2.1.330")
    install(claude)

    assert_names(claude, "2.1.330 is too old", "`claude update`")


def test_doctor_names_the_package_that_hermes_lacks(set_up):
    hermes = set_up(Hermes)
    install(hermes)
    hermes.add_plugin("change", "import sys; sys.modules['wasmtime'] = None")

    assert_names(hermes, "fails to load in Hermes: import of wasmtime", "`baton install hermes`")
