"""Attach an agent's tools, state, randomness and clock to Elsewise.

Outside Elsewise everything here still works: tools are called directly and nothing is recorded.
"""

from ._errors import Stopped, ToolError
from ._start import start
from ._state import state
from ._tool import tool
from ._world import now, outcome, random
from .tables import Refused, estimate, policy

__all__ = [
    "Refused",
    "Stopped",
    "ToolError",
    "estimate",
    "now",
    "outcome",
    "policy",
    "random",
    "start",
    "state",
    "tool",
]
