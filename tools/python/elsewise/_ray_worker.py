"""The side of the Ray executor that runs on a node: it keeps one `elsewise worker` alive between trials."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from elsewise import _binary


class WorkerDied(Exception):
    """The program ended in the middle of a trial. Ray tries such a trial again."""


class Worker:
    def __init__(self, shipment: bytes) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="elsewise-")
        self._order = Path(self._folder.name, "order")
        file = Path(self._folder.name, "shipment")
        file.write_bytes(shipment)
        self._process = subprocess.Popen(
            [_binary.find(), "worker", file], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def run(self, order: bytes) -> bytes:
        assert self._process.stdin
        assert self._process.stdout
        self._order.write_bytes(order)
        with suppress(BrokenPipeError):  # there is then no answer either
            self._process.stdin.write(bytes(self._order) + b"\n")
        if not self._process.stdout.readline():
            raise WorkerDied(f"elsewise worker ended with status {self._process.wait()}")
        return self._order.read_bytes()

    def close(self) -> None:
        self._process.communicate()
        self._folder.cleanup()


_current: dict[str, Worker] = {}  # at most one, by its shipment's name


def _close() -> None:
    while _current:
        _current.popitem()[1].close()


def run_trial(name: str, shipment: list[Any], order: bytes) -> bytes:
    import ray

    if name not in _current:
        _close()
        _current[name] = Worker(ray.get(shipment[0]))
    try:
        return _current[name].run(order)
    except WorkerDied:
        _close()
        raise
