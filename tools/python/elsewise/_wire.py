"""Carries one message to the harness and its answer back (docs/sdk-protocol.md).

An answer may wait for another call, so each exchange has a connection to itself, taken from a pool.
"""

from __future__ import annotations

import json
import os
import select
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._errors import Stopped

Message = dict[str, Any]

# A prompt answer is awaited without yielding to the event loop, so that recording adds no point at which
# tasks can overtake each other.
_PROMPT_MS = 20
_READ_BYTES = 1 << 16

_idle: list[socket.socket] = []


def drop_connections() -> None:
    while _idle:
        _idle.pop().close()


os.register_at_fork(after_in_child=drop_connections)


def ask(message: Message) -> Message:
    with _sent(message) as connection:
        line = bytearray()
        while not _receive(connection, line):
            pass
    return _answer(line)


async def ask_async(message: Message) -> Message:
    with _sent(message) as connection:
        line = bytearray()
        await _readable(connection)
        while not _receive(connection, line):
            pass
    return _answer(line)


@contextmanager
def _sent(message: Message) -> Iterator[socket.socket]:
    line = json.dumps(message, separators=(",", ":")).encode() + b"\n"
    try:
        connection, is_new = _idle.pop(), False
    except IndexError:
        connection, is_new = socket.socket(socket.AF_UNIX), True
    try:
        if is_new:
            connection.settimeout(None)
            connection.connect(os.environ["ELSEWISE_SOCKET"])
        connection.sendall(line)
        yield connection
    except BaseException as error:
        connection.close()  # its answer may still come, and must not reach the next message
        if isinstance(error, (ConnectionError, FileNotFoundError)):
            raise Stopped(f"elsewise: the harness is gone ({error})") from None
        raise
    _idle.append(connection)


def _receive(connection: socket.socket, line: bytearray) -> bool:
    """Reads more of an answer, and says whether it is complete."""
    piece = connection.recv(_READ_BYTES)
    if not piece:
        raise ConnectionError("it closed the connection")
    line += piece
    return piece.endswith(b"\n")


async def _readable(connection: socket.socket) -> None:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    if poll.poll(_PROMPT_MS):
        return
    import asyncio

    loop = asyncio.get_running_loop()
    ready = asyncio.Event()
    loop.add_reader(connection, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(connection)


def _answer(line: bytearray) -> Message:
    answer: Message = json.loads(line.decode(errors="replace"))
    if "stop" in answer:
        raise Stopped(f"elsewise: {answer['stop']}")
    return answer
