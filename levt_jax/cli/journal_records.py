"""Dataclasses as a journal stores them: JSON lists of their fields' values."""

import dataclasses
import functools
import json
import types
import typing
from typing import Any

MAX_RECORD_BYTES = 1 << 26

_hints: Any = functools.cache(typing.get_type_hints)


def _values(instance: Any) -> list[Any]:
    return [getattr(instance, field.name) for field in dataclasses.fields(instance)]


encode = json.JSONEncoder(separators=(",", ":"), default=_values).encode


def restored(hint: Any, value: Any) -> Any:
    """JSON has made lists of both dataclasses and tuples. The type `hint` tells which each one was."""
    if not isinstance(value, list):
        return value
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return restored(arguments[0], value)
    if origin is tuple:
        kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return tuple(map(restored, kinds, value))
    fields = zip(dataclasses.fields(hint), value, strict=True)
    return hint(**{field.name: restored(_hints(hint)[field.name], one) for field, one in fields})
