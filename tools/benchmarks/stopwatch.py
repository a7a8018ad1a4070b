"""Times work by the clock or, on a busy machine, by the processor."""

import argparse
import resource
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path


def processor_seconds() -> float:
    """Of this process, with its stand-in servers, and of what it has run, but for the inside of sandboxes."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def trials_in(store: Path) -> int:
    with closing(sqlite3.connect(store)) as database:
        return int(database.execute("SELECT count(*) FROM records WHERE kind = 'trial'").fetchone()[0])


@dataclass
class Stopwatch:
    clock: Callable[[], float]

    @classmethod
    def from_arguments(cls, description: str | None) -> "Stopwatch":
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--cpu", action="store_true", help="count processor time outside sandboxes")
        return cls(processor_seconds if parser.parse_args().cpu else time.perf_counter)

    def ms(self, work: Callable[[], object], rounds: int = 1) -> float:
        """The quickest of some rounds."""
        times = []
        for _ in range(rounds):
            start = self.clock()
            work()
            times.append(self.clock() - start)
        return 1000 * min(times)

    def ms_each(self, command: Callable[[], object], store: Path) -> float:
        """A whole command or, if it runs trials, one trial's share of it, with start-up and null forks."""
        before = trials_in(store)
        return self.ms(command) / max(1, trials_in(store) - before)
