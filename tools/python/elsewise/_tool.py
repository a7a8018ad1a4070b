"""The decorator. Its imports wait for its first use, so that `import elsewise` costs next to nothing."""

# ruff: noqa: F811 (it does not see through the stand-in for typing.overload)
from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any, Literal, TypeVar, overload

    Function = TypeVar("Function", bound=Callable[..., Any])
    Effects = Literal["memory", "environment", "remote"]
else:

    def overload(function):
        return function


def attached() -> bool:
    return bool(os.environ.get("ELSEWISE_SOCKET"))


@overload
def tool(
    function: Function, /, *, name: str | None = ..., effects: Effects = ..., ignore: Collection[str] = ...
) -> Function: ...
@overload
def tool(
    *, name: str | None = ..., effects: Effects = ..., ignore: Collection[str] = ...
) -> Callable[[Function], Function]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    effects: Effects = "memory",
    ignore: Collection[str] = (),
) -> Callable[..., Any]:
    """Makes each call of a function, sync or async, a step that can be recorded, replayed and changed.

    `effects` says where the tool keeps what it changes. "memory": possibly in this process, so a replay
    runs it again and pins its answer. "environment": only in the workspace or in declared state, so a replay
    skips it. "remote": outside this machine, so a recorded call is never made again.
    `ignore` names parameters to leave out of the recording, such as a connection or a request id.
    """
    if effects not in ("memory", "environment", "remote"):
        raise ValueError(f"effects must be 'memory', 'environment' or 'remote', not {effects!r}")
    if function is None:
        return lambda function: tool(function, name=name, effects=effects, ignore=ignore)
    if not callable(function):
        raise TypeError(f"elsewise.tool takes a function, not {function!r}; give a name as name=...")

    import functools
    import inspect

    from ._call import Tool

    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("a generator cannot be a tool, since a step has one result; return a list")
    recorded = Tool(function, name or function.__name__, effects, ignore)

    def call(*args: Any, **kwargs: Any) -> Any:
        return recorded.call(args, kwargs) if attached() else function(*args, **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await (recorded.call_async(args, kwargs) if attached() else function(*args, **kwargs))

    return functools.wraps(function)(call_async if inspect.iscoroutinefunction(function) else call)
