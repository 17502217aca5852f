"""`install` and `uninstall` where a host or its user gets in the way.

A script stands in for a host where the test needs it to do nothing, or to stop halfway.
"""

import json
import shutil

import pytest

from installs import REPOSITORY
from pi import Pi
from sandbox import end, wait_for

BATON = REPOSITORY / "dist/bin/baton"
VERSIONS = {
    "claude": "2.1.358",
    "codex": "0.177.3",
    "hermes": "0.19.0",
    "opencode": "1.19.5",
    "pi": "1.10.0",
    "omp": "18.2.3",
    "arcane": "0.1.30",
}
# Each host's settings, and their text once they list the Baton that `install` has unpacked.
LISTED = {
    "claude": (".claude/settings.json", '{"enabledPlugins": {"baton@baton": true}}'),
    "codex": (".codex/config.toml", '[plugins."baton@baton"]'),
    "hermes": (".hermes/config.yaml", "plugins: {enabled: [baton]}"),
    "pi": (".pi/agent/settings.json", '{"packages": ["~/.local/share/baton/pi"]}'),
    "omp": (
        ".omp/plugins/omp-plugins.lock.json",
        '{"plugins": {"baton-handoff": {"enabled": true}}}',
    ),
    "arcane": (".arcane/agent/config.yml", "extensions: [~/.local/share/baton/arcane]"),
}
OPENCODE = ".config/opencode"


def stand_in(sandbox, command, script="", version=None):
    program = write(
        sandbox,
        f"bin/{command}",
        f"""#!/bin/sh
        case "$*" in
            --version) echo {version or VERSIONS[command]};;
            "config path") exit 1;;
            "config get "*.*) echo Config key not set >&2; exit 1;;
            *--help) echo --yes-deps;;
            *) {script};;
        esac""",
    )
    program.chmod(0o755)
    sandbox.add_to_path(program.parent)


def write(sandbox, path, text):
    file = sandbox.home / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def succeeds(sandbox, *arguments):
    return sandbox.run([BATON, *arguments]).stdout


def fails(sandbox, *arguments):
    result = sandbox.run([BATON, *arguments], check=False)
    assert result.returncode == 1, result.stdout
    return result.stderr


def package_files(sandbox):
    return list(sandbox.home.rglob("LICENSE"))


@pytest.mark.parametrize("command", sorted(LISTED.keys() - {"arcane"}))
def test_install_fails_where_the_host_has_changed_nothing(sandbox, command):
    stand_in(sandbox, command)

    assert f"`{command}` has not added Baton" in fails(sandbox, "install", command)

    succeeds(sandbox, "uninstall", command)
    assert not package_files(sandbox)


@pytest.mark.parametrize("command", LISTED)
def test_uninstall_fails_and_keeps_the_package_while_the_host_lists_it(sandbox, command):
    stand_in(sandbox, command)
    sandbox.run([BATON, "install", command], check=False)
    settings = write(sandbox, *LISTED[command])

    assert f"{settings} still lists Baton" in fails(sandbox, "uninstall", command)

    assert package_files(sandbox)
    settings.write_text("")
    succeeds(sandbox, "uninstall", command)
    assert not package_files(sandbox)


@pytest.mark.parametrize(
    ("variable", "value", "home"),
    [
        ("PI_CONFIG_DIR", ".other", ".other"),
        ("OMP_PROFILE", "work", ".omp/profiles/work"),
        ("XDG_DATA_HOME", "HOME/data", "data/omp"),
    ],
)
def test_install_finds_baton_where_a_variable_has_moved_oh_my_pi(sandbox, variable, value, home):
    path, listed = LISTED["omp"]
    lock_file = write(sandbox, path.replace(".omp", home), "")
    sandbox.env[variable] = value.replace("HOME", str(sandbox.home))
    stand_in(sandbox, "omp", f"echo '{listed}' > {lock_file}")

    assert "is installed" in succeeds(sandbox, "install", "omp")


def test_install_asks_hermes_of_settings_that_only_it_can_parse(sandbox):
    write(sandbox, LISTED["hermes"][0], "model: a\nmodel: b\n")
    stand_in(sandbox, "hermes", """echo '{"enabled": ["baton"]}'""")

    assert "is installed" in succeeds(sandbox, "install", "hermes")


def test_install_fails_while_pi_cannot_read_its_settings(set_up, sandbox):
    pi = set_up(Pi)
    sandbox.add_to_path(pi.program[0].parent)
    before = '{\n  // mine\n  "theme": "dark"\n}\n'
    settings = write(sandbox, ".pi/agent/settings.json", before)

    assert "pi would ignore its settings" in fails(sandbox, "install", "pi")

    assert settings.read_text() == before


def test_install_that_was_killed_can_be_taken_out(sandbox):
    path, listed = LISTED["pi"]
    settings = write(sandbox, path, "{}")
    adds = f"echo '{listed}' > {settings}; sleep 60"
    stand_in(sandbox, "pi", f"if [ $1 = install ]; then {adds}; else echo {{}} > {settings}; fi")
    install = sandbox.start([BATON, "install", "pi"])
    wait_for(lambda: "baton" in settings.read_text(), "pi to list Baton")
    end(install)

    succeeds(sandbox, "uninstall", "pi")

    assert "baton" not in settings.read_text()
    assert not package_files(sandbox)


def test_install_names_a_major_version_that_baton_does_not_know(sandbox):
    stand_in(sandbox, "opencode", version="opencode v3.0.1")
    stand_in(sandbox, "pi", version="2.0.0")

    assert "OpenCode 3.0.1 is a major version that" in succeeds(sandbox, "install", "opencode")
    assert "pi 2.0.0 is a major version that" in fails(sandbox, "install", "pi")


def test_comments_in_opencodes_settings_outlive_an_upgrade_and_an_uninstall(sandbox):
    stand_in(sandbox, "opencode")
    settings = write(sandbox, f"{OPENCODE}/opencode.jsonc", '{\n  "theme": "x"\n}\n')
    succeeds(sandbox, "install", "opencode")
    commented = settings.read_text().replace('"x",', '"x", // at night\n  // "model": "a/b",')
    commented = commented.replace('"]', '" /* from Zoe */] // handoffs')
    settings.write_text(commented)

    succeeds(sandbox, "install", "opencode")
    assert settings.read_text() == commented
    succeeds(sandbox, "uninstall", "opencode")

    after = settings.read_text()
    assert all(words in after for words in ("at night", "a/b", "from Zoe", "handoffs"))
    assert "baton" not in after


@pytest.mark.parametrize("exists", [True, False], ids=["built", "not built yet"])
@pytest.mark.parametrize(
    ("command", "path", "key"),
    [("opencode", f"{OPENCODE}/opencode.json", "plugin"), ("pi", LISTED["pi"][0], "packages")],
)
def test_users_plugin_in_a_folder_like_batons_stays(set_up, sandbox, command, path, key, exists):
    if command == "pi":
        sandbox.add_to_path(set_up(Pi).program[0].parent)
    else:
        stand_in(sandbox, command)
    own = write(sandbox, f"mine/dist/{command}/index.js", "export default {};").parent
    if not exists:
        shutil.rmtree(own)
    settings = write(sandbox, path, json.dumps({key: [str(own)]}))

    for verb in ("install", "uninstall"):
        succeeds(sandbox, verb, command)
        assert str(own) in json.loads(settings.read_text())[key]


@pytest.mark.parametrize(
    ("command", "folder", "path", "text"),
    [
        ("hermes", ".hermes/plugins/baton", ".hermes/config.yaml", ""),
        ("omp", ".omp/plugins/node_modules/baton-handoff", LISTED["omp"][0], ""),
        ("codex", "mine", ".codex/config.toml", "marketplaces.baton.source = 'FOLDER'"),
        (
            "claude",
            "mine",
            ".claude/plugins/known_marketplaces.json",
            '{"baton": {"installLocation": "FOLDER"}}',
        ),
    ],
    ids=["hermes", "omp", "codex", "claude"],
)
def test_another_plugin_of_batons_name_is_not_replaced(sandbox, command, folder, path, text):
    stand_in(sandbox, command)
    own = write(sandbox, f"{folder}/main", "mine")
    write(sandbox, path, text.replace("FOLDER", str(own.parent)))

    assert f"{own.parent} holds another plugin" in fails(sandbox, "install", command)

    succeeds(sandbox, "uninstall", command)
    assert own.read_text() == "mine"


def test_uninstall_after_an_upgrade_to_opencode_2_clears_the_list_that_it_copied(sandbox):
    stand_in(sandbox, "opencode")
    succeeds(sandbox, "install", "opencode")
    [folder] = json.loads((sandbox.home / OPENCODE / "tui.json").read_text())["plugin"]
    copy = write(sandbox, f"{OPENCODE}/cli.json", json.dumps({"mouse": True, "plugins": [folder]}))
    stand_in(sandbox, "opencode", version="opencode v2.2.5")

    assert "`opencode service restart`" in succeeds(sandbox, "uninstall", "opencode")

    assert list(copy.parent.iterdir()) == [copy]
    assert json.loads(copy.read_text()) == {"mouse": True}


def test_opencode_2_gets_baton_in_a_file_that_it_reads(sandbox):
    stand_in(sandbox, "opencode", version="opencode v2.2.5")
    unread = write(sandbox, f"{OPENCODE}/config.json", '{"plugin": []}')

    succeeds(sandbox, "install", "opencode")

    assert sorted(file.name for file in unread.parent.iterdir()) == ["config.json", "opencode.json"]
    assert "baton" in unread.with_name("opencode.json").read_text()


@pytest.mark.parametrize(
    "text", ["", "{}", '{"plugin": []}', '{"plugin":["a"]}', "// mine\n", "// mine", "\ufeff{\r\n}"]
)
def test_opencodes_settings_come_back_byte_for_byte(sandbox, text):
    stand_in(sandbox, "opencode")
    names = ("opencode.json", "tui.json", "cli.json")
    files = [write(sandbox, f"{OPENCODE}/{name}", text) for name in names]

    for verb in ("install", "install", "uninstall"):
        succeeds(sandbox, verb, "opencode")

    assert [file.read_bytes() for file in files] == [text.encode()] * len(files)


def test_only_settings_that_install_created_are_deleted_after_a_change(sandbox):
    stand_in(sandbox, "opencode")
    own = write(sandbox, f"{OPENCODE}/tui.json", "{}")
    succeeds(sandbox, "install", "opencode")
    for file in own.parent.iterdir():
        file.write_text(file.read_text() + "\n")

    succeeds(sandbox, "uninstall", "opencode")

    assert list(own.parent.iterdir()) == [own]


@pytest.mark.parametrize("name", ["opencode.json", "tui.json"])
def test_link_to_settings_that_do_not_exist_yet_stays_a_link(sandbox, name):
    stand_in(sandbox, "opencode")
    link, target = sandbox.home / OPENCODE / name, sandbox.home / "mine.json"
    link.parent.mkdir(parents=True)
    link.symlink_to("../../mine.json")

    succeeds(sandbox, "install", "opencode")
    assert "baton" in target.read_text()
    succeeds(sandbox, "uninstall", "opencode")

    assert link.is_symlink()
    assert not target.exists()


@pytest.mark.parametrize("is_named", [True, False], ids=["by name", "with all hosts"])
@pytest.mark.parametrize("command", ["opencode", "kilo"])
def test_uninstall_works_after_the_host_has_gone(sandbox, command, is_named):
    stand_in(sandbox, command, version="1.19.5")
    succeeds(sandbox, "install", command)
    (sandbox.home / "bin" / command).unlink()

    succeeds(sandbox, "uninstall", *([command] if is_named else []))

    assert not list((sandbox.home / ".config" / command).iterdir())
    assert not package_files(sandbox)


@pytest.mark.parametrize(("name", "remover"), [("baton-0.3", BATON), ("handoff", "handoff")])
def test_command_of_another_name_knows_its_classic_hooks(sandbox, name, remover):
    program = shutil.copy(BATON, sandbox.home / name)
    settings = write(sandbox, LISTED["claude"][0], "{}")
    sandbox.run([program, "hook", "install"])

    assert "needs no change" in sandbox.run([program, "hook", "install"]).stdout
    sandbox.run([sandbox.home / remover, "hook", "uninstall"])

    assert json.loads(settings.read_text()) == {}
