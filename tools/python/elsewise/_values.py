"""Arguments and results as the plain JSON that a person would read and type, and results back from it.

Plain JSON does not say what type it came from, so the way back is guided by the tool's return annotation.
"""

from __future__ import annotations

import collections.abc as abc
import dataclasses
import json
import sys
import types
import typing
from collections import deque
from typing import Any

from . import _scalars

ATOMS = (str, int, float, bool, type(None))


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if id(value) in within:
        return "<cycle>"
    within += (id(value),)
    if isinstance(value, (list, tuple, deque)):
        return [plain(item, within) for item in value]
    if isinstance(value, abc.Set):
        return sorted((plain(item, within) for item in value), key=json.dumps)
    if hasattr(kind, "keys") and isinstance(value, (abc.Mapping, abc.Sequence)):  # a database's row too
        keys = value.keys()  # type: ignore[union-attr]
        return {_text(plain(key, within)): plain(value[key], within) for key in keys}
    if scalar := _scalars.form(kind):
        return plain(scalar[0](value), within)
    if hasattr(kind, "model_dump"):
        return plain(value.model_dump(by_alias=True), within)
    if dataclasses.is_dataclass(kind):
        return {field.name: plain(getattr(value, field.name), within) for field in dataclasses.fields(kind)}
    if hasattr(kind, "tolist"):
        return plain(value.tolist(), within)
    if isinstance(value, ATOMS):
        return value
    text = str(value)
    return f"<{kind.__name__}>" if " at 0x" in text else text  # an address differs on every run


def rebuild(value: Any, hint: Any) -> Any:
    """The value as the hinted type. What does not fit is handed on as it is: a change may be meant not to."""
    if type(value) is hint:
        return value
    try:
        return _as(hint, value)
    except (TypeError, ValueError, ArithmeticError, NameError):
        return _text(value) if hint is str else value


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as(hint: Any, value: Any) -> Any:
    kind: Any = typing.get_origin(hint) or hint
    parameters = typing.get_args(hint)
    if kind in (typing.Union, types.UnionType):
        return _as_any_of(parameters, value)
    if kind is typing.Literal and value not in parameters:
        raise ValueError(value)
    if kind in (Any, object) or not isinstance(typing.get_origin(hint) or hint, type):
        return value
    if scalar := _scalars.form(kind):
        return scalar[1](kind, value)
    if hasattr(kind, "model_validate"):
        return kind.model_validate(value)
    if dataclasses.is_dataclass(kind):
        return _as_dataclass(kind, _members(kind, value))
    if typing.is_typeddict(kind):
        return _members(kind, value)
    if issubclass(kind, abc.Mapping):
        key_hint, item_hint = parameters if len(parameters) == 2 else (Any, Any)
        pairs = _expect(dict, value).items()
        members = {_as_key(key_hint, key): rebuild(item, item_hint) for key, item in pairs}
        return kind(members) if kind.__name__ in ("OrderedDict", "Counter") else members
    if issubclass(kind, tuple):
        return _as_tuple(kind, parameters, _expect(list, value))
    if kind in (list, set, frozenset, deque, abc.Sequence, abc.Iterable, abc.Collection):
        items = [rebuild(item, parameters[0] if parameters else Any) for item in _expect(list, value)]
        return kind(items) if kind in (set, frozenset, deque) else items
    if kind.__module__ == "numpy" and kind.__name__ == "ndarray":
        return sys.modules["numpy"].array(value)
    return float(value) if kind is float and type(value) is int else _expect(kind, value)


def _expect(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _as_any_of(hints: tuple[Any, ...], value: Any) -> Any:
    if type(value) in hints and type(value) in ATOMS:
        return value
    for hint in hints:
        try:
            return _as(hint, value)
        except (TypeError, ValueError, ArithmeticError):
            continue
    raise TypeError(value)


def _as_key(hint: Any, key: str) -> Any:
    try:
        return _as(hint, key)
    except (TypeError, ValueError):
        return _as(hint, json.loads(key))


def _members(kind: Any, value: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {name: rebuild(item, hints.get(name, Any)) for name, item in _expect(dict, value).items()}


def _as_dataclass(kind: Any, members: dict[str, Any]) -> Any:
    derived = {field.name for field in dataclasses.fields(kind) if not field.init}
    instance = kind(**{name: item for name, item in members.items() if name not in derived})
    for name in derived & members.keys():
        object.__setattr__(instance, name, members[name])
    return instance


def _as_tuple(kind: Any, hints: tuple[Any, ...], items: list[Any]) -> Any:
    if hasattr(kind, "_fields"):
        return kind(**_members(kind, dict(zip(kind._fields, items, strict=True))))
    if not hints or hints[-1] is Ellipsis:
        hints = (hints[0] if hints else Any,) * len(items)
    return tuple(rebuild(item, hint) for item, hint in zip(items, hints, strict=True))
