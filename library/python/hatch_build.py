"""Puts the component, its wording and the licence into a wheel: the library's or an adapter's."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ComponentHook(BuildHookInterface[Any]):
    """An adapter sets `bundle-driver-as` to the name that the driver has in its package."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parents[1]
        package = self.metadata.name.replace("-", "_")
        component = os.environ.get("BATON_COMPONENT") or build_component(repository)
        included = build_data["force_include"]
        included[str(component)] = f"{package}/baton.wasm"
        included[str(repository / "guest/src/wording/adapters.json")] = f"{package}/wording.json"
        if driver := self.config.get("bundle-driver-as"):
            for module in (repository / "library/python/src/baton_context/driver").glob("*.py"):
                included[str(module)] = f"{package}/{driver}/{module.name}"
        build_data["extra_metadata"][str(repository / "LICENSE")] = "LICENSE"


def build_component(repository: Path) -> Path:
    if not shutil.which("cargo"):
        raise SystemExit(
            "Building Baton needs Rust's cargo, or BATON_COMPONENT set to a baton.wasm."
        )
    subprocess.run(["cargo", "xtask", "build"], cwd=repository, check=True)
    return repository / "target/baton.wasm"
