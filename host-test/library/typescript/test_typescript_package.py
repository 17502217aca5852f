"""The package on each runtime, through a bundler and a type checker, and from git."""

import json
import os
import subprocess

import pytest
from projects import ESBUILD, NODE, TSC, make_project, runtime

from installs import built

WORKERD_CONFIG = """
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [(name = "main", worker = (
  modules = [
    (name = "worker.js", esModule = embed "worker.js"),
    (name = "baton.core.wasm", wasm = embed "baton.core.wasm"),
  ],
  compatibilityDate = "2025-01-01",
))]);
"""
STRICT = [
    *("--noEmit", "--strict", "--exactOptionalPropertyTypes", "--noUncheckedIndexedAccess"),
    *("--target", "es2022"),
]
NO_STORE = "a scope needs a store, and this runtime has no file system: give Baton a store"


def outcome_of(sandbox, *command):
    return json.loads(sandbox.run(command).stdout)


@pytest.fixture
def on_node(sandbox, bare_project):
    outcome = outcome_of(sandbox, NODE, bare_project.folder / "script.mjs")
    assert "Never touch the vendor folder." in outcome["brief"]
    assert "Filed as ticket-3-17:" in outcome["recalled"]
    assert (outcome["warnings"], outcome["scopeError"]) == ([], None)
    return outcome


def bundle(sandbox, source, output, *options):
    sandbox.run([ESBUILD, "--bundle", source, f"--outfile={sandbox.project / output}", *options])
    return sandbox.project / output


@pytest.mark.parametrize(
    ("name", "options"), [("node-22", []), ("bun", []), ("deno", ["run", "-R", "-W", "-E", "-S"])]
)
def test_runtime_gives_the_same_brief_and_stores_it(sandbox, bare_project, on_node, name, options):
    script = bare_project.folder / "script.mjs"

    assert outcome_of(sandbox, runtime(name), *options, script, "chat") == on_node

    assert list((sandbox.home / ".baton-context").iterdir())


def test_deno_needs_no_permission_for_a_session_with_no_id(sandbox, bare_project, on_node):
    script = bare_project.folder / "script.mjs"

    assert outcome_of(sandbox, runtime("deno"), "run", "--no-prompt", script) == on_node


def test_workerd_gives_the_same_brief_with_no_flag_for_node(sandbox, bare_project, on_node):
    # As Wrangler bundles.
    options = ["--format=esm", "--conditions=workerd,worker,browser", "--loader:.wasm=copy"]
    bundle(
        sandbox, bare_project.folder / "worker.mjs", "worker.js", *options, "--asset-names=[name]"
    )
    (sandbox.project / "config.capnp").write_text(WORKERD_CONFIG)

    outcome = outcome_of(sandbox, runtime("workerd"), "test", "config.capnp")

    assert outcome == on_node | {"scopeError": NO_STORE}


@pytest.mark.parametrize(
    ("platform", "output", "scope_error"),
    [("node", "esm", None), ("node", "cjs", None), ("browser", "esm", NO_STORE)],
    ids=["node", "commonjs", "browser"],
)
def test_bundle_is_one_file_that_needs_no_other(
    sandbox, bare_project, on_node, platform, output, scope_error
):
    options = [f"--platform={platform}", f"--format={output}", "--minify"]
    name = "bundle.mjs" if output == "esm" else "bundle.cjs"
    script = bundle(sandbox, bare_project.folder / "script.mjs", name, *options)

    assert outcome_of(sandbox, NODE, script, "chat") == on_node | {"scopeError": scope_error}


def check_types(sandbox, source, *options):
    sandbox.run([NODE, TSC, *STRICT, *options, source])


@pytest.mark.parametrize("module", ["nodenext", "preserve"])
def test_types_need_no_other_package(sandbox, bare_project, module):
    source = bare_project.folder / "typed-alone.mts"

    check_types(sandbox, source, "--module", module, "--lib", "es2022")


def test_result_keeps_the_types_of_the_tools(sandbox, project):
    # The AI SDK's own declarations do not pass the strictest options.
    options = ["--skipLibCheck", "--exactOptionalPropertyTypes", "false"]

    check_types(sandbox, project.folder / "typed.mts", "--module", "nodenext", *options)


def test_adapter_of_another_host_can_stand_on_the_driver(sandbox, bare_project):
    source, script = (bare_project.folder / name for name in ("host.mts", "host.mjs"))
    check_types(sandbox, source, "--module", "nodenext")
    sandbox.run([ESBUILD, source, f"--outfile={script}"])

    assert "`/baton help --all` lists every verb" in sandbox.run([NODE, script]).stdout


def test_package_installs_from_git_with_no_dependency_and_hands_off(sandbox, repository, on_node):
    # The component is given, since building it again would take minutes.
    component = str(built("baton.wasm"))

    make_project(sandbox.project, f"git+{repository.as_uri()}", BATON_COMPONENT=component)

    assert outcome_of(sandbox, NODE, "script.mjs", "chat") == on_node
    check_types(sandbox, "typed-alone.mts", "--module", "nodenext")
    packages = (sandbox.project / "node_modules").glob("[!.]*")
    assert [package.name for package in packages] == ["baton-context"]


def test_clone_builds_the_package_of_pi_when_pi_leaves_out_dev_dependencies(repository):
    install = ["npm", "install", "--omit=dev", "--legacy-peer-deps", "--prefer-offline"]
    variables = os.environ | {"BATON_COMPONENT": str(built("baton.wasm"))}

    subprocess.run(install, cwd=repository, env=variables, check=True)

    [extension] = json.loads((repository / "package.json").read_text())["pi"]["extensions"]
    assert "registerCommand" in (repository / extension).read_text()
    # By this file, `baton install` knows the clone for Baton's.
    assert (repository / "target/packages/pi/baton.core.wasm").exists()
