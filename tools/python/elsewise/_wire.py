"""Carries one message to the harness and its answer back (docs/sdk-protocol.md).

An answer may wait for another call, so each exchange has a connection to itself, taken from a pool.
"""

from __future__ import annotations

import json
import os
import select
import socket
from typing import Any

from ._errors import Stopped

Message = dict[str, Any]

# A prompt answer is awaited without yielding to the event loop, so that recording adds no point at which
# tasks can overtake each other.
_PROMPT_MS = 20
_READ_BYTES = 1 << 16

_encode = json.JSONEncoder(separators=(",", ":")).encode
_idle: list[socket.socket] = []


def drop_connections() -> None:
    while _idle:
        _idle.pop().close()


os.register_at_fork(after_in_child=drop_connections)


def ask(message: Message) -> Message:
    with _Exchange(message) as exchange:
        return exchange.answer()


async def ask_async(message: Message) -> Message:
    with _Exchange(message) as exchange:
        await exchange.readable()
        return exchange.answer()


class _Exchange:
    def __init__(self, message: Message) -> None:
        self.line = _encode(message).encode() + b"\n"

    def __enter__(self) -> _Exchange:
        try:
            self.connection, is_new = _idle.pop(), False
        except IndexError:
            self.connection, is_new = socket.socket(socket.AF_UNIX), True
        try:
            if is_new:
                self.connection.settimeout(None)
                self.connection.connect(os.environ["ELSEWISE_SOCKET"])
            self.connection.sendall(self.line)
        except BaseException as error:
            self.__exit__(None, error)
            raise
        # A blocked read is also woken when the harness takes the message, and a poll is not.
        self.poll = select.poll()
        self.poll.register(self.connection, select.POLLIN)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object = None) -> None:
        if error is None:
            _idle.append(self.connection)
            return
        self.connection.close()  # its answer may still come, and must not reach the next message
        if isinstance(error, (ConnectionError, FileNotFoundError)):
            raise Stopped(f"elsewise: the harness is gone ({error})") from None

    async def readable(self) -> None:
        if self.poll.poll(_PROMPT_MS):
            return
        import asyncio

        loop = asyncio.get_running_loop()
        ready = asyncio.Event()
        loop.add_reader(self.connection, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(self.connection)

    def answer(self) -> Message:
        self.poll.poll()
        line = bytearray()
        while not line.endswith(b"\n"):
            piece = self.connection.recv(_READ_BYTES)
            if not piece:
                raise ConnectionError("it closed the connection")
            line += piece
        answer: Message = json.loads(line.decode(errors="replace"))
        if "stop" in answer:
            raise Stopped(f"elsewise: {answer['stop']}")
        return answer
