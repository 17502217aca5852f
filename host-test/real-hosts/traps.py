"""Makes a real WebAssembly file trap, whichever of its functions is called."""

from pathlib import Path

HEADER_BYTES = 8
COMPONENT_LAYER = b"\x01\x00"
CORE_MODULE_SECTION = 1
CODE_SECTION = 10
END = b"\x0b"


def make_it_trap(file: Path) -> None:
    """Takes a component or a core module, and keeps its imports and exports."""
    binary = bytearray(file.read_bytes())
    blank_functions(memoryview(binary))
    file.write_bytes(binary)


def blank_functions(binary: memoryview) -> None:
    is_component = binary[6:HEADER_BYTES] == COMPONENT_LAYER
    rest = binary[HEADER_BYTES:]
    while rest:
        kind = rest[0]
        section, rest = split_sized(rest[1:])
        if is_component and kind == CORE_MODULE_SECTION:
            blank_functions(section)
        elif not is_component and kind == CODE_SECTION:
            _, bodies = split_number(section)
            while bodies:
                body, bodies = split_sized(bodies)
                # The first zero declares no locals, and each further one is `unreachable`.
                if body[2:]:
                    body[:] = bytes(len(body) - 1) + END


def split_sized(data: memoryview) -> tuple[memoryview, memoryview]:
    size, rest = split_number(data)
    return rest[:size], rest[size:]


def split_number(data: memoryview) -> tuple[int, memoryview]:
    """Reads an unsigned LEB128."""
    length = next(index for index, byte in enumerate(data, 1) if not byte & 0x80)
    return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[:length])), data[length:]
