"""The standard library's values that JSON holds as one string or number."""

from __future__ import annotations

import base64
import enum
from collections.abc import Callable
from typing import Any

_Form = tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]  # value -> JSON, and (type, JSON) -> value

_BYTES: _Form = (lambda value: base64.b64encode(value).decode(), lambda kind, text: kind(_unbase64(text)))
_ISO: _Form = (lambda value: value.isoformat(), lambda kind, text: kind.fromisoformat(text))
_TEXT: _Form = (str, lambda kind, text: kind(str(text)))

# By name, so that none of these modules is imported for an agent that does not use it.
_FORMS: dict[str, _Form] = {
    "builtins.bytes": _BYTES,
    "builtins.bytearray": _BYTES,
    "builtins.complex": _TEXT,
    "datetime.date": _ISO,
    "datetime.time": _ISO,
    "datetime.timedelta": (lambda value: value.total_seconds(), lambda kind, number: kind(seconds=number)),
    "decimal.Decimal": _TEXT,
    "fractions.Fraction": _TEXT,
    "pathlib.PurePath": _TEXT,
    "uuid.UUID": _TEXT,
}


def form(kind: type) -> _Form | None:
    if issubclass(kind, enum.Enum):
        return (lambda member: member.value, lambda kind, value: kind(value))
    names = (f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__)
    return next((_FORMS[name] for name in names if name in _FORMS), None)


def _unbase64(text: str) -> bytes:
    return base64.b64decode(text, validate=True)
