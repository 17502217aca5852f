"""Installs the real hosts under target/hosts/, once, and finds Baton's built packages."""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TARGET = REPOSITORY / "target"
HOSTS = TARGET / "hosts"


def npm_install(name: str, *packages: str) -> Path:
    """Returns the `node_modules` folder."""
    options = ["--prefix", str(HOSTS / name), "--ignore-scripts", "--loglevel=error"]
    return install(name, packages, ["npm", "install", *options, *packages]) / "node_modules"


def pip_install(name: str, *packages: str) -> Path:
    """Returns the folder of a virtual environment."""
    create = [sys.executable, "-m", "venv", str(HOSTS / name)]
    pip = [str(HOSTS / name / "bin" / "python"), "-m", "pip", "install", "--quiet", *packages]
    return install(name, packages, create, pip)


def install(name: str, packages: tuple[str, ...], *commands: list[str]) -> Path:
    folder, wanted = HOSTS / name, "\n".join(packages)
    receipt = HOSTS / f"{name}.installed"
    HOSTS.mkdir(parents=True, exist_ok=True)
    with receipt.open("a+") as installed:
        fcntl.flock(installed, fcntl.LOCK_EX)
        if receipt.read_text() != wanted or not folder.exists():
            print(f"Installing {', '.join(packages)} in {folder}", file=sys.stderr, flush=True)
            installed.truncate(0)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for command in commands:
                subprocess.run(command, check=True, stdout=sys.stderr)
            installed.write(wanted)
    return folder


def built(path: str) -> Path:
    """A product of the build, such as `baton.wasm` or `packages/pi`."""
    product = TARGET / path
    if not product.exists():
        raise FileNotFoundError(f"{product} is missing. Run `cargo xtask dist`.")
    return product
