"""Exceptions, and their passage through a recording as the text "TypeName: message"."""

from __future__ import annotations

from ._classes import loaded_class


class ToolError(Exception):
    """A recorded or substituted failure that names no exception type of this program."""


class Stopped(SystemExit):
    """The harness ended the run. Not an `Exception`, so that an agent's retry loop does not swallow it."""


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def revive(text: str, namespace: dict[str, object]) -> Exception:
    """The exception that `describe` would turn into this text. `namespace` settles a name that two share."""
    name, _, message = text.partition(": ")
    kind = namespace.get(name)
    if not (isinstance(kind, type) and issubclass(kind, Exception)):
        kind = loaded_class(Exception, lambda kind: kind.__name__ == name)
    if kind is None:
        return ToolError(text)
    try:
        error: Exception = kind(_key(message) if issubclass(kind, KeyError) else message)
        if str(error) == message:
            return error
    except Exception:
        pass
    # The constructor wants more than a message, so a subclass stands in for it.
    members = {"__init__": Exception.__init__, "__str__": lambda _: message, "__module__": kind.__module__}
    stand_in: Exception = type(name, (kind,), members)(message)
    return stand_in


def _key(message: str) -> object:
    """A KeyError's message is the `repr` of its key."""
    import ast

    return ast.literal_eval(message)
