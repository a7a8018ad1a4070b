"""Attach an agent's tools, state, randomness and clock to Elsewise.

Outside Elsewise everything here still works: tools are called directly and nothing is recorded.
"""

from ._errors import Stopped, ToolError
from ._start import start
from ._state import state
from ._tool import tool
from ._world import now, outcome, random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .tables import Refused, estimate, policy
else:

    def __getattr__(name):
        """Loads the estimators on first use, since an agent pays for every import in every trial."""
        if name not in ("Refused", "estimate", "policy"):
            raise AttributeError(f"module 'elsewise' has no attribute {name!r}")
        from . import tables

        return getattr(tables, name)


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
