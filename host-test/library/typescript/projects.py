"""Applications outside the checkout, with the packed `baton-context` and pinned packages."""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from installs import REPOSITORY, npm_install

PROGRAMS = Path(__file__).parent / "programs"
IS_ARM = platform.machine() in {"arm64", "aarch64"}
CPU = "arm64" if IS_ARM else "x64"
SHARED = ("zod@4.6.7", "pg@8.23.1", "@types/node@20.19.43", "@types/json-schema@7.0.15")
AI_SDKS = {
    "ai-6": ("ai@6.0.347", "@ai-sdk/anthropic@3.0.146", "@ai-sdk/openai@3.0.141"),
    "ai-7": ("ai@7.1.21", "@ai-sdk/anthropic@4.0.129", "@ai-sdk/openai@4.0.145"),
}
# Each maker's package for this platform, its version, and the program in it.
RUNTIMES = {
    "node-22": (f"node-{sys.platform}-{CPU}", "22.24.0", "bin/node"),
    "bun": (f"@oven/bun-{sys.platform}-{'aarch64' if IS_ARM else 'x64'}", "1.5.0", "bin/bun"),
    "deno": (f"@deno/{sys.platform}-{CPU}{'-glibc' * (sys.platform == 'linux')}", "2.9.6", "deno"),
    "workerd": (
        f"@cloudflare/workerd-{sys.platform}-{CPU.removeprefix('x')}",
        "1.20261217.1",
        "bin/workerd",
    ),
}
NODE = Path(shutil.which("node"))
ESBUILD = REPOSITORY / "node_modules/.bin/esbuild"
TSC = REPOSITORY / "node_modules/.bin/tsc"


@dataclass(frozen=True)
class Project:
    folder: Path
    node: Path


def runtime(name):
    package, version, program = RUNTIMES[name]
    return npm_install(name, f"{package}@{version}") / package / program


def tarball():
    [packed] = (REPOSITORY / "dist/typescript").glob("baton-context-*.tgz")
    return packed


def make_project(folder, requirement, sdk=None, **variables):
    """A project with that AI SDK, or else with no other package."""
    if sdk:
        shutil.copytree(
            npm_install(sdk, *AI_SDKS[sdk], *SHARED).parent,
            folder,
            symlinks=True,
            dirs_exist_ok=True,
        )
    else:
        (folder / "package.json").write_text("{}")
    shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
    install = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run([*install, requirement], cwd=folder, env=os.environ | variables, check=True)
    return Project(folder, runtime("node-22") if sdk == "ai-7" else NODE)
