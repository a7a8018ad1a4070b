"""One tool call under the harness: announce it, run it if told to, report it, and obey the answer."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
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
        own = _Attempt()
        answer = _state.apply(ask(self._announcement(args, kwargs)))
        if answer.get("run"):
            with own.running(answer["call"]):
                own.value = self.function(*args, **kwargs)
            if inspect.iscoroutine(own.value):  # a plain wrapper hid that the function is async
                return self._finish_async(answer["call"], lambda: own.value)
            answer = _state.apply(ask(own.report()))
        return self._obey(answer, own)

    async def call_async(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        answer = _state.apply(await ask_async(self._announcement(args, kwargs)))
        if answer.get("run"):
            return await self._finish_async(answer["call"], lambda: self.function(*args, **kwargs))
        return await self._obey_async(answer, _Attempt())

    async def _finish_async(self, number: int, start: Callable[[], Awaitable[Any]]) -> Any:
        own = _Attempt()
        with own.running(number):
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
        # Resolved alone, since a parameter's annotation may name a type that only type checkers import.
        holder = type("Holder", (), {"__annotations__": {"return": annotation}})
        try:
            return typing.get_type_hints(holder, self.namespace, self.namespace)["return"]
        except NameError:
            return None


class _Attempt:
    """What the tool itself did, if it ran."""

    def __init__(self) -> None:
        self.number: int | None = None
        self.value: Any = None
        self.error: BaseException | None = None

    @contextmanager
    def running(self, number: int) -> Iterator[None]:
        self.number = number
        token = running_call.set(number)
        try:
            yield
        except _errors.Stopped:
            raise
        except Exception as error:
            self.error = error
        except BaseException as error:  # a cancellation or an exit ends the step, and no answer overrides it
            self.error = error
            ask(self.report())
            raise
        finally:
            running_call.reset(token)

    def report(self) -> Message:
        message: Message = {"op": "return", "call": self.number}
        if self.error is None:
            message["result"] = _values.plain(self.value)
        else:
            message["error"] = _errors.describe(self.error)
        return _state.attach(message)
