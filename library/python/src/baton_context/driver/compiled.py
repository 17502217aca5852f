"""Compiles the component, and keeps the result so that the next process need not."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import wasmtime
from wasmtime.component import Component

from .files import make_private, write_atomically

# A user's applications share the cache, and may each have another version of Baton.
CACHED_VERSIONS = 4


class Compiled(NamedTuple):
    engine: wasmtime.Engine
    component: Component


def compile_component(path: Path, cache: Path | None, *, may_fork: bool = False) -> Compiled:
    config = wasmtime.Config()
    config.consume_fuel = True
    if may_fork:
        # A child would wait for ever on threads that only its parent has: those that compile, and
        # on macOS the one that catches traps.
        config.parallel_compilation = False
        config.macos_use_mach_ports = False
    engine = wasmtime.Engine(config)
    wasm = path.read_bytes()
    # The cache is native code that runs outside the sandbox: nobody else may have written it.
    if cache is None or not make_private(cache):
        return Compiled(engine, Component(engine, wasm))

    cached = cache / f"{hashlib.sha256(wasm).hexdigest()}.cwasm"
    # wasmtime refuses what another version or another processor compiled.
    with suppress(OSError, wasmtime.WasmtimeError):
        return Compiled(engine, _load_cached(engine, cached))
    component = Component(engine, wasm)
    with suppress(OSError):
        write_atomically(cached, bytes(component.serialize()))
        newest_first = sorted(cache.glob("*.cwasm"), key=os.path.getmtime, reverse=True)
        for outdated in newest_first[CACHED_VERSIONS:]:
            outdated.unlink()
    return Compiled(engine, component)


def _load_cached(engine: wasmtime.Engine, cached: Path) -> Component:
    """Mapping the file takes 1 ms, and copying it 20. A `noexec` disk allows only the copy."""
    try:
        return Component.deserialize_file(engine, str(cached))
    except (wasmtime.WasmtimeError, UnicodeEncodeError):
        return Component.deserialize(engine, cached.read_bytes())
