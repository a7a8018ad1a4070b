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
_HELD = b" "
_READ_BYTES = 1 << 16

_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode
_idle: list[_Connection] = []


def _drop_connections() -> None:
    while _idle:
        _idle.pop().socket.close()


os.register_at_fork(after_in_child=_drop_connections)


def ask(message: Message) -> Message:
    with _take_connection() as connection:
        connection.send(message)
        return connection.answer()


async def ask_async(message: Message) -> Message:
    with _take_connection() as connection:
        connection.send(message)
        await connection.readable()
        return connection.answer()


def _take_connection() -> _Connection:
    try:
        return _idle.pop()
    except IndexError:
        return _Connection()


class _Connection:
    """Goes back to the pool at the end of a `with` block, if its exchange was completed."""

    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.is_connected = False
        # A blocked read is also woken when the harness takes the message, and a poll is not.
        self.poll = select.poll()
        self.poll.register(self.socket, select.POLLIN)

    def __enter__(self) -> _Connection:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if error is None:
            _idle.append(self)
            return
        self.socket.close()  # its answer may still come, and must not reach the next message
        if isinstance(error, (ConnectionError, FileNotFoundError)):
            raise Stopped(f"elsewise: the harness is gone ({error})") from None

    def send(self, message: Message) -> None:
        if not self.is_connected:
            self.socket.settimeout(None)
            self.socket.connect(os.environ["ELSEWISE_SOCKET"])
            self.is_connected = True
        self.socket.sendall(f"{_encode(message)}\n".encode())

    async def readable(self) -> None:
        if not self.poll.poll(_PROMPT_MS):
            await self._yield_until_readable()
        if self.socket.recv(1, socket.MSG_PEEK) == _HELD:
            self.socket.recv(1)
            await self._yield_until_readable()

    async def _yield_until_readable(self) -> None:
        import asyncio

        loop = asyncio.get_running_loop()
        ready = asyncio.Event()
        loop.add_reader(self.socket, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(self.socket)

    def answer(self) -> Message:
        self.poll.poll()
        pieces = []
        while piece := self.socket.recv(_READ_BYTES):
            pieces.append(piece)
            if piece.endswith(b"\n"):
                break
        else:
            raise ConnectionError("it closed the connection")
        answer: Message = _decode(b"".join(pieces).lstrip().decode(errors="replace"))[0]
        if "stop" in answer:
            raise Stopped(f"elsewise: {answer['stop']}")
        return answer
