"""Declared state: objects that are part of every snapshot, and are put back in place at a fork."""

from __future__ import annotations

from ._tool import attached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from ._wire import Message

    Object = TypeVar("Object")

_declared: dict[str, Any] = {}


def state(name: str, value: Object) -> Object:
    """Declares a dict, list, set or object with attributes as part of the environment, and returns it."""
    from . import _exact

    if not _exact.is_mutable(value):
        raise TypeError(
            f"state {name!r} must be a dict, list, set or object that can be changed in place, "
            f"not {type(value).__name__}"
        )
    if attached():
        _exact.save(value)  # what cannot be saved is refused here, and not at some later tool call
    _declared[name] = value
    return value


def attach(message: Message) -> Message:
    """Adds the state to a message. Always all of it, since concurrent messages may arrive in any order."""
    if _declared:
        from . import _exact

        message["state"] = {name: _exact.save(value) for name, value in list(_declared.items())}
    return message


def apply(answer: Message) -> Message:
    """Restores whatever state an answer carries."""
    if "state" in answer:
        from . import _exact

        for name, saved in answer["state"].items():
            if name in _declared:
                _exact.load(saved, _declared[name])
    return answer
