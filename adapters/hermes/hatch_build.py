"""Puts the component, its wording and the licence into the wheel."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ComponentHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parents[1]
        component = os.environ.get("BATON_COMPONENT") or build_component(repository)
        build_data["force_include"] |= {
            str(component): "baton_hermes/baton.wasm",
            str(repository / "guest/src/wording/adapters.json"): "baton_hermes/wording.json",
        }
        build_data["extra_metadata"][str(repository / "LICENSE")] = "LICENSE"


def build_component(repository: Path) -> Path:
    if not shutil.which("cargo"):
        raise SystemExit(
            "Building Baton needs Rust's cargo, or BATON_COMPONENT set to a baton.wasm."
        )
    subprocess.run(["cargo", "xtask", "build"], cwd=repository, check=True)
    return repository / "target/baton.wasm"
