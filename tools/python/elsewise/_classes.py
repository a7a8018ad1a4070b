"""Finds a class that a recording names, among those already loaded: a name never causes an import."""

from collections.abc import Callable


def loaded_class(base: type, matches: Callable[[type], bool]) -> type | None:
    """Searches breadth first, so that a built-in class wins over a library's namesake."""
    kinds = [base]
    for kind in kinds:
        if matches(kind):
            return kind
        kinds.extend(type.__subclasses__(kind))
    return None
