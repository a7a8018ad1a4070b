"""One tool call under the harness: announce it, run it if told to, report it, and obey the answer."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Awaitable, Callable, Collection
from functools import cached_property
from types import CoroutineType
from typing import Any

from . import _errors, _state, _values
from ._wire import Message, ask, ask_async
from ._world import running_call

# What frameworks pass to a tool beside the model's arguments. It differs on every run.
_INJECTED_TYPES = ("RunContext", "RunContextWrapper", "ToolContext", "ToolRuntime")


class Tool:
    def __init__(
        self, function: Callable[..., Any], name: str, effects: str, ignore: Collection[str]
    ) -> None:
        self.function = function
        self.name = name
        self.effects = effects
        self.ignored = {"self", "cls", *([ignore] if isinstance(ignore, str) else ignore)}
        self.signature = inspect.signature(function)
        parameters = self.signature.parameters.values()
        is_plain = all(each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters)
        self.plain_names = list(self.signature.parameters) if is_plain else []
        self.namespace = getattr(inspect.unwrap(function), "__globals__", {})

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        answer = _state.apply(ask(self._announcement(args, kwargs)))
        if not answer.get("run"):
            return self._obey(answer, _SKIPPED)
        own = _Attempt(answer["call"])
        with own:
            own.value = self.function(*args, **kwargs)
        if isinstance(own.value, CoroutineType):  # a plain wrapper hid that the function is async
            return self._finish_async(answer["call"], lambda: own.value)
        return self._obey(_state.apply(ask(own.report())), own)

    async def call_async(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        answer = _state.apply(await ask_async(self._announcement(args, kwargs)))
        if answer.get("run"):
            return await self._finish_async(answer["call"], lambda: self.function(*args, **kwargs))
        return await self._obey_async(answer, _SKIPPED)

    async def _finish_async(self, number: int, start: Callable[[], Awaitable[Any]]) -> Any:
        own = _Attempt(number)
        with own:
            own.value = await start()
        return await self._obey_async(_state.apply(await ask_async(own.report())), own)

    async def _obey_async(self, answer: Message, own: _Attempt) -> Any:
        if own.error is None and answer.get("error", "").startswith("CancelledError: "):
            import asyncio

            await asyncio.Event().wait()  # the caller gave up on the recorded call, and will on this one
        return self._obey(answer, own)

    def _announcement(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Message:
        message: Message = {"op": "call", "name": self.name, "effects": self.effects}
        message["arguments"] = self._named(args, kwargs)
        if (parent := running_call.get()) is not None:
            message["parent"] = parent
        return _state.attach(message)

    def _named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The arguments as a model would write them: by name, however they were passed."""
        if not kwargs and len(args) <= len(self.plain_names):
            named = dict(zip(self.plain_names, args, strict=False))
        else:
            named = self._bound(args, kwargs)
        return {
            name: _values.plain(value)
            for name, value in named.items()
            if name not in self.ignored and type(value).__name__ not in _INJECTED_TYPES
        }

    def _bound(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        try:
            named = self.signature.bind_partial(*args, **kwargs).arguments
        except TypeError:  # a model's mistake is a step too, which fails when the function is called
            named = {"args": args, **kwargs} if args else dict(kwargs)
        for parameter in self.signature.parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                named.update(named.pop(parameter.name, {}))
        return named

    def _obey(self, answer: Message, own: _Attempt) -> Any:
        if "error" in answer:
            if own.error is not None and _errors.describe(own.error) == answer["error"]:
                raise own.error
            raise _errors.revive(answer["error"], self.namespace)
        if "result" in answer:
            if own.number is not None and own.error is None and _values.plain(own.value) == answer["result"]:
                return own.value
            return _values.rebuild(answer["result"], self._return_type or type(own.value))
        if own.error is not None:
            raise own.error
        return own.value

    @cached_property
    def _return_type(self) -> Any:
        annotation = self.signature.return_annotation
        if annotation is self.signature.empty:
            return None
        if type(annotation) is type:
            return annotation
        # Resolved alone, since a parameter's annotation may name a type that only type checkers import.
        holder = type("Holder", (), {"__annotations__": {"return": annotation}})
        try:
            return typing.get_type_hints(holder, self.namespace, self.namespace)["return"]
        except NameError:
            return None


class _Attempt:
    """What the tool itself did. It runs inside a `with` block, which keeps its error for the harness."""

    value: Any = None
    error: BaseException | None = None

    def __init__(self, number: int | None) -> None:
        self.number = number

    def __enter__(self) -> None:
        self.token = running_call.set(self.number)

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        running_call.reset(self.token)
        if error is None or isinstance(error, _errors.Stopped):
            return False
        self.error = error
        if isinstance(error, Exception):
            return True
        ask(self.report())  # a cancellation or an exit ends the step, and no answer overrides it
        return False

    def report(self) -> Message:
        message: Message = {"op": "return", "call": self.number}
        if self.error is None:
            message["result"] = _values.plain(self.value)
        else:
            message["error"] = _errors.describe(self.error)
        return _state.attach(message)


_SKIPPED = _Attempt(None)
