"""Checks and converts values as they cross into and out of wasmtime.

wasmtime-py 51 wraps a number that is out of range and raises on a lone surrogate. When it
raises halfway through a record it frees memory that it never filled, so nothing may reach it
that does not fit the type.
"""

from collections.abc import Callable, Iterable
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import wasmtime
from wasmtime import _ffi as ffi
from wasmtime import component as wit

from .values import Case, Utf8, without_surrogates

Lower: TypeAlias = Callable[[Any], object]

_BITS: dict[type, int] = {wit.U16: 16, wit.U32: 32, wit.U64: 64}
_PARTS: dict[type, str] = {
    wit.RecordType: "fields",
    wit.VariantType: "cases",
    wit.OptionType: "payload",
    wit.ListType: "element",
}


def lowering(kind: wit.ValType | None) -> Lower:
    """Make the function that takes a plain value to this type, or raises ValueError."""
    match kind:
        case None:
            return lambda _: None
        case wit.Bool():
            return partial(_exactly, bool)
        case wit.U16() | wit.U32() | wit.U64():
            return partial(_number, _BITS[type(kind)])
        case wit.String():
            return _text
        case wit.EnumType():
            return partial(_name, frozenset(kind.names))
        case wit.OptionType():
            return partial(_option, lowering(kind.payload))
        case wit.ListType(element=wit.U8()):
            return partial(_exactly, bytes)
        case wit.ListType():
            return partial(_list, lowering(kind.element))
        case wit.RecordType():
            return partial(_record, {name: lowering(field) for name, field in kind.fields})
        case wit.VariantType():
            return partial(_variant, {tag: lowering(payload) for tag, payload in kind.cases})
    raise TypeError(f"{type(kind).__name__} is no part of the interface")


def remember_types(functions: Iterable[wit.Func], store: wasmtime.Store) -> None:
    """Make calls several times faster. The functions must all return the same type.

    wasmtime-py 51 asks its C library for every part of a type again for each value.
    """
    result = None
    for function in functions:
        signature = function.type(store)
        result = result or _remember(signature.result)
        known = SimpleNamespace(params=_remember(signature.params), result=result)
        vars(function)["type"] = lambda _, known=known: known


def _remember(kind: Any) -> Any:
    if isinstance(kind, list):
        return [(name, _remember(part)) for name, part in kind]
    if name := _PARTS.get(type(kind)):
        parts = {name: _remember(getattr(kind, name)), "_lift": _lift_case}
        kind.__class__ = type(type(kind).__name__, (type(kind),), parts)
    return kind


def _lift_case(kind: Any, tag: str, box: Any) -> object:
    """wasmtime-py 51's own `_lift` never frees the box that a case's payload comes in."""
    payload = None
    if box:
        payload = dict(kind._cases())[tag].convert_from_c(box.contents)
        # The payload has been freed as it was read, so the box must not free it again.
        box.contents.kind = ffi.WASMTIME_COMPONENT_BOOL
        ffi.wasmtime_component_val_free(box)
    return wit.Variant(tag, payload) if isinstance(kind, wit.VariantType) else payload


def lift(value: object) -> Any:
    """Take a value from the guest to its plain form."""
    match value:
        case wit.Variant():
            return Case(value.tag, lift(value.payload))
        case wit.Record():
            return {name.replace("-", "_"): lift(field) for name, field in vars(value).items()}
        case list():
            return [lift(item) for item in value]
    return value


def _exactly(expected: type, value: Any) -> Any:
    if not isinstance(value, expected):
        raise ValueError(f"expected {expected.__name__}, not {type(value).__name__}")
    return value


def _number(bits: int, value: object) -> int:
    if type(value) is not int or not 0 <= value < 1 << bits:
        raise ValueError(f"{value!r} is not a u{bits}")
    return value


def _text(value: object) -> str:
    if isinstance(value, Utf8):
        encoded = _Encoded()
        encoded.data = value.data
        return encoded
    return without_surrogates(_exactly(str, value))


class _Encoded(str):
    """wasmtime-py 51 takes only a `str`, and then does nothing with it but call `encode`."""

    data: bytes

    def encode(self, *_: object, **__: object) -> bytes:
        return self.data


def _name(names: frozenset[str], value: str) -> str:
    if value not in names:
        raise ValueError(f"{value!r} is not one of {', '.join(sorted(names))}")
    return value


def _option(lower: Lower, value: object) -> object:
    return None if value is None else lower(value)


def _list(lower: Lower, value: object) -> list[object]:
    return [] if value is None else [lower(item) for item in _exactly(list, value)]


def _record(fields: dict[str, Lower], value: object) -> wit.Record:
    given = _exactly(dict, value)
    record = wit.Record()
    for name, lower in fields.items():
        setattr(record, name, lower(given.get(name.replace("-", "_"))))
    return record


def _variant(cases: dict[str, Lower], value: object) -> wit.Variant:
    tag, fields = _exactly(Case, value)
    return wit.Variant(tag, cases[_name(frozenset(cases), tag)](fields))
