"""One sandboxed instance of the component."""

import wasmtime
from wasmtime import component as wit

from .boundary import Lower, lift, lowering, remember_types
from .compiled import Compiled
from .values import Case

INTERFACE = "baton:handoff/policy@1.0.0"
FUEL_PER_CALL = 10_000_000_000
MEMORY_BYTES = 256 << 20


class Instance:
    """Two threads that call it at once abort the process. After a trap it refuses all calls."""

    def __init__(self, compiled: Compiled) -> None:
        self._store = wasmtime.Store(compiled.engine)
        self._store.set_limits(memory_size=MEMORY_BYTES)
        self._store.set_fuel(FUEL_PER_CALL)
        instance = wit.Linker(compiled.engine).instantiate(self._store, compiled.component)
        policy = instance.get_export_index(self._store, INTERFACE)
        self._functions: dict[str, wit.Func] = {}
        for name in ("on-usage", "on-turn", "on-command", "resume"):
            index = policy and instance.get_export_index(self._store, name, policy)
            function = index and instance.get_func(self._store, index)
            if not function:
                raise LookupError(f"the component does not export {INTERFACE}#{name}")
            self._functions[name] = function
        remember_types(self._functions.values(), self._store)
        self._parameters: dict[str, list[Lower]] = {
            name: [lowering(kind) for _, kind in function.type(self._store).params]
            for name, function in self._functions.items()
        }

    def lower(self, name: str, *arguments: object) -> list[object]:
        """Prepare a call's arguments. Raises ValueError if one does not fit its type."""
        pairs = zip(self._parameters[name], arguments, strict=True)
        return [lower(argument) for lower, argument in pairs]

    def call(self, name: str, lowered: list[object]) -> tuple[int, Case | None]:
        """Return the task's id and its next effect."""
        self._store.set_fuel(FUEL_PER_CALL)
        step = self._functions[name](self._store, *lowered)
        return step.task, lift(step.effect)
