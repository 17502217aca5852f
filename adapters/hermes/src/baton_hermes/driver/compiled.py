"""Compiles the component, and keeps the result so that the next process need not."""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import wasmtime
from wasmtime.component import Component

from .files import make_folders, write_atomically


class Compiled(NamedTuple):
    engine: wasmtime.Engine
    component: Component


def compile_component(path: Path, cache: Path | None) -> Compiled:
    config = wasmtime.Config()
    config.consume_fuel = True
    engine = wasmtime.Engine(config)
    wasm = path.read_bytes()
    if cache is None or not _make_private(cache):
        return Compiled(engine, Component(engine, wasm))

    cached = cache / f"{hashlib.sha256(wasm).hexdigest()}.cwasm"
    # wasmtime refuses what another version or another processor compiled.
    with suppress(OSError, wasmtime.WasmtimeError):
        return Compiled(engine, Component.deserialize(engine, cached.read_bytes()))
    component = Component(engine, wasm)
    with suppress(OSError):
        for outdated in cache.glob("*.cwasm"):
            outdated.unlink()
        write_atomically(cached, bytes(component.serialize()))
    return Compiled(engine, component)


def _make_private(folder: Path) -> bool:
    """The cache is native code that runs outside the sandbox: nobody else may have written it."""
    try:
        make_folders(folder)
        status = folder.lstat()
    except OSError:
        return False
    if sys.platform == "win32":
        return True
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
