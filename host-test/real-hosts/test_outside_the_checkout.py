"""What dist/ gives the author of a driver or a component, who has no clone and no cargo."""

import shutil
import sys
import zipfile

import pytest

from installs import REPOSITORY

DIST = REPOSITORY / "dist"
CASES = REPOSITORY / "host-test/cases"
RACE = "of two that take at once"


@pytest.fixture
def conformance(sandbox):
    """Runs a copy of the program, beside a copy of the component, with no variable set."""
    for name in ("bin/baton-conformance", "baton.wasm"):
        shutil.copy(DIST / name, sandbox.project)
    sandbox.env.clear()
    return lambda *arguments: sandbox.run(["./baton-conformance", *arguments], check=False)


@pytest.fixture
def driver(sandbox):
    """Gives the command for a script that stands on the Python package's wheel."""
    [wheel] = DIST.glob("python/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(sandbox.project)
    for script in ("drivers/python.py", "tests/wrong_driver.py"):
        shutil.copy(REPOSITORY / "host-test" / script, sandbox.project)
    return lambda script: ["--", sys.executable, script, sandbox.root / "cache"]


def test_sound_driver_passes_and_one_whose_claims_are_not_exclusive_fails(conformance, driver):
    command = ["driver", "baton.wasm", "--filter"]

    sound = conformance(*command, RACE, *driver("python.py"))
    rules = conformance(*command, "rules: ", "--rules", *driver("python.py"))
    wrong = conformance(*command, RACE, *driver("wrong_driver.py"))

    assert (sound.returncode, rules.returncode, wrong.returncode) == (0, 0, 1)
    assert "1 cases" in sound.stdout
    assert RACE in wrong.stdout
    assert "on yours: step 2" in wrong.stdout


def test_component_passes_a_built_in_case_and_fails_one_of_your_own(conformance, sandbox):
    conformance("unpack", "suite")
    own_case = "- { name: help is in French, steps: [{ command: help, reply: bonjour }] }"
    (sandbox.project / "suite/cases/mine.yaml").write_text(own_case)
    for file in (sandbox.project / "suite/cases").iterdir():
        if file.stem not in {"mine", "titles", "routines"}:
            file.unlink()

    run = conformance("component", "baton.wasm", "--exact", "--cases=suite/cases", "--seeds=0")

    assert run.returncode == 1
    assert "FAILED mine: help is in French\n  on native, wasmtime" in run.stdout
    assert run.stdout.endswith(" 1 failures\n")
    assert "titles" in run.stdout


def test_cases_and_protocol_can_be_listed_and_read(conformance, sandbox):
    listed = conformance("list").stdout.splitlines()
    manual = conformance("manual").stdout
    conformance("unpack", "suite")

    topics = {file.stem for file in CASES.iterdir()} - {"routines"} | {"random"}
    assert {line.partition(":")[0] for line in listed} == topics
    assert "## The driver protocol" in manual
    for file in CASES.iterdir():
        assert (sandbox.project / "suite/cases" / file.name).read_text() == file.read_text()
    assert "interface policy" in (sandbox.project / "suite/baton.wit").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("driver baton.wasm -- ./absent", 'cannot run "./absent"'),
        ("driver absent.wasm -- ./absent", "absent.wasm is not a file"),
        ("component baton-conformance", "cannot load baton-conformance"),
        ("list --filter okapis", "no case matches `okapis`"),
        ("unpack .", "cannot make ."),
    ],
)
def test_mistake_is_named_once_and_is_no_failed_case(conformance, line, cause):
    run = conformance(*line.split())

    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.count(cause) == 1


def test_core_module_runs_with_no_imports_and_no_glue(sandbox):
    example = shutil.copy(REPOSITORY / "host-test/examples/core-module.mjs", sandbox.project)

    run = sandbox.run([shutil.which("node"), example, DIST / "baton.core.wasm"])

    assert run.stdout.startswith("/baton VERB")
