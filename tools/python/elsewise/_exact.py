"""Declared state as JSON that loses nothing, and back into the objects that the agent already holds.

State has no annotation to guide the way back, so whatever is not plain JSON names its type:
{"$type": "builtins:set", "value": [1, 2]}. Unlike a pickle this is the same text on every run, and reading
it imports nothing and calls no function that a recording names.
"""

from __future__ import annotations

import functools
import json
import sys
import types
from collections import defaultdict, deque
from typing import Any

from . import _scalars
from ._classes import loaded_class

_ATOMS = (str, int, float, bool, type(None))
_CODE = (type, types.FunctionType, types.MethodType, types.ModuleType)
_ONLY_ATTRIBUTES: tuple[object, ...] = (object.__new__, types.SimpleNamespace.__new__)


def is_mutable(value: Any) -> bool:
    if isinstance(value, (dict, list, set, deque)):
        return True
    if isinstance(value, (*_ATOMS, *_CODE, tuple, frozenset)) or _scalars.form(type(value)):
        return False
    return hasattr(value, "__dict__") or bool(_slots(type(value)))


def save(value: Any) -> Any:
    kind = type(value)
    if kind in _ATOMS:
        return value
    if kind is list:
        return [save(item) for item in value]
    if kind is dict and "$type" not in value and all(type(key) is str for key in value):
        return {key: save(item) for key, item in list(value.items())}
    saved = {"$type": _name(kind), "value": _contents(value)}
    if isinstance(value, defaultdict) and isinstance(value.default_factory, type):
        saved["factory"] = _name(value.default_factory)
    if isinstance(value, deque):
        saved["limit"] = value.maxlen
    return saved


def _contents(value: Any) -> Any:
    if scalar := _scalars.form(type(value)):
        return save(scalar[0](value))
    if isinstance(value, dict):
        return [[save(key), save(item)] for key, item in list(value.items())]
    if isinstance(value, (set, frozenset)):
        return sorted((save(item) for item in value), key=json.dumps)
    if isinstance(value, (list, tuple, deque)):
        return [save(item) for item in value]
    if is_mutable(value) and type(value).__new__ in _ONLY_ATTRIBUTES:
        return {name: save(item) for name, item in _attributes(value).items()}
    raise TypeError(f"declared state holds a {type(value).__name__}, which cannot be saved; keep it outside")


def load(saved: Any, present: Any = None) -> Any:
    """The saved value. Where `present` is a mutable object of its type, it is that object, refilled."""
    if not isinstance(saved, (dict, list)):
        return saved
    kind: Any
    contents: Any
    if isinstance(saved, list):
        kind, contents = list, saved
    elif "$type" in saved:
        kind, contents = _kind(saved["$type"]), saved["value"]
    else:
        kind, contents = dict, saved.items()

    if scalar := _scalars.form(kind):
        return scalar[1](kind, load(contents))
    if issubclass(kind, (tuple, frozenset)):
        return (tuple if issubclass(kind, tuple) else frozenset).__new__(kind, map(load, contents))
    target = present if type(present) is kind else _empty(kind, saved)
    _refill(target, contents)
    return target


def _empty(kind: Any, saved: Any) -> Any:
    if kind is defaultdict:
        return defaultdict(_kind(saved["factory"]) if "factory" in saved else None)
    return deque(maxlen=saved["limit"]) if kind is deque else kind.__new__(kind)


def _refill(target: Any, contents: Any) -> None:
    if isinstance(target, dict):
        before = dict(target)
        target.clear()
        for saved_key, item in contents:
            key = load(saved_key)
            target[key] = load(item, before.get(key))
    elif isinstance(target, set):
        target.clear()
        target.update(map(load, contents))
    elif isinstance(target, (list, deque)):
        # An item that is still there stays the same object, wherever it has moved to.
        unchanged = {json.dumps(save(item)): item for item in reversed(target)}
        kept = [unchanged.pop(json.dumps(item), None) for item in contents]
        taken = {id(item) for item in kept}
        spare = {place: item for place, item in enumerate(target) if id(item) not in taken}
        target.clear()
        for place, (item, same) in enumerate(zip(contents, kept, strict=True)):
            target.append(load(item, spare.get(place)) if same is None else same)
    else:
        before = _attributes(target)
        for name in before.keys() - contents.keys():
            object.__delattr__(target, name)
        for name, item in contents.items():
            object.__setattr__(target, name, load(item, before.get(name)))


def _slots(kind: type) -> list[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    slots = [name for name, member in members if isinstance(member, types.MemberDescriptorType)]
    return [name for name in slots if name != "__dict__"] if hasattr(kind, "__slots__") else []


def _attributes(value: Any) -> dict[str, Any]:
    slots = {name: getattr(value, name) for name in _slots(type(value)) if hasattr(value, name)}
    return {**getattr(value, "__dict__", {}), **slots}


def _name(kind: type) -> str:
    return f"{getattr(kind, '__module__', '')}:{kind.__qualname__}"


@functools.cache
def _kind(name: str) -> type:
    module, _, path = name.partition(":")
    exported = getattr(sys.modules.get(module), path, None)
    kind = exported if isinstance(exported, type) else loaded_class(object, lambda kind: _name(kind) == name)
    if kind is None:
        raise TypeError(f"the recorded state holds a {name}, which this program has not defined")
    return kind
