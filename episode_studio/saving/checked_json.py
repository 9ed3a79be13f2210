"""Rebuilds frozen parameter objects from JSON values, checking each against its annotation."""

import reprlib
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Value = TypeVar("Value")


class Mismatch(ValueError):
    """A JSON value does not have the shape that its place calls for."""


def from_plain(kind: type[Value], value: object, place: str) -> Value:
    """The inverse of `dataclasses.asdict` and `json.dumps`. Fields left out take their defaults."""
    return cast(Value, _rebuilt(kind, value, place))


def _rebuilt(kind: Any, value: object, place: str) -> object:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        for choice in arguments:
            try:
                return _rebuilt(choice, value, place)
            except Mismatch:
                continue
    elif origin is Literal:
        if value in arguments:
            return value
    elif origin is tuple and isinstance(value, list):
        kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        if len(kinds) == len(value):
            return tuple(_rebuilt(*pair, place) for pair in zip(kinds, value, strict=True))
    elif origin is dict and arguments[1] is not Any and isinstance(value, dict):
        return {key: _rebuilt(arguments[1], each, f"{place}.{key}") for key, each in value.items()}
    elif is_dataclass(kind) and isinstance(value, dict):
        return _rebuilt_object(kind, value, place)
    elif type(value) is (origin or kind) or (kind is float and type(value) is int):
        return value
    raise Mismatch(f"{place} cannot be {reprlib.repr(value)}")


def _rebuilt_object(kind: Any, values: dict[str, object], place: str) -> object:
    kinds = get_type_hints(kind)
    for name in values.keys() - kinds.keys():
        raise Mismatch(f"{place} has an unknown entry, {reprlib.repr(name)}")
    for field in fields(kind):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise Mismatch(f"{place} has no {field.name}")
    return kind(
        **{name: _rebuilt(kinds[name], value, f"{place}.{name}") for name, value in values.items()}
    )
