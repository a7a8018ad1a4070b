"""Randomness, the clock and the outcome."""

from __future__ import annotations

import time
from contextvars import ContextVar

from . import _state
from ._tool import attached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from random import Random
    from typing import Any

running_call: ContextVar[int | None] = ContextVar("elsewise_call", default=None)


def random(purpose: str = "default") -> Random:
    """A generator whose draws are recorded, and shared by the two arms of an experiment.

    Draws are counted apart for each purpose, so an extra draw for one shifts no other.
    """
    from ._random import HarnessRandom, Random

    return HarnessRandom(lambda: read({"op": "draw", "purpose": purpose})) if attached() else Random()


def now() -> float:
    """Seconds since 1970, as `time.time()` gives them. A replay reads the recorded time."""
    return float(read({"op": "now"})) if attached() else time.time()


def outcome(passed: bool, score: float | None = None) -> None:
    """Says how the run went, in place of a grader."""
    if attached():
        from ._wire import ask

        scored = {} if score is None else {"score": float(score)}
        _state.apply(ask(_state.attach({"op": "outcome", "passed": bool(passed), **scored})))


def read(message: dict[str, Any]) -> Any:
    from ._wire import ask

    if (call := running_call.get()) is not None:
        message["call"] = call
    return _state.apply(ask(message))["value"]
