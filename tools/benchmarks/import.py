"""Imports a large Claude Code transcript, beside Python merely parsing it and storing its lines in SQLite."""

import argparse
import json
import os
import random
import sqlite3
import sys
import sysconfig
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from costs import measure

Line = dict[str, Any]


class Session:
    """Writes lines with the members and the sizes of Claude Code's. No text is used twice."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        library = Path(sysconfig.get_path("stdlib"))
        self.code = "".join(path.read_text(errors="replace") for path in sorted(library.glob("*.py")))
        self.parent: str | None = None

    def text(self, median_length: int) -> str:
        length = min(int(self.random.lognormvariate(0, 1.2) * median_length), 50_000)
        start = self.random.randrange(len(self.code) - length)
        return f"{self.random.getrandbits(64):x} {self.code[start : start + length]}"

    def line(self, kind: str, message: Line, **more: Any) -> Line:
        parent, self.parent = self.parent, str(uuid.UUID(int=self.random.getrandbits(128)))
        return {
            "parentUuid": parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": "/home/user/project",
            "sessionId": "36d9e1bc-63bf-4e97-8a3e-2b20ba8583f2",
            "version": "2.0.24",
            "gitBranch": "main",
            "type": kind,
            "message": {"role": kind, **message},
            "uuid": self.parent,
            "timestamp": "2025-10-21T20:04:22.388Z",
            **more,
        }

    def turn(self, number: int) -> Iterator[Line]:
        if number % 20 == 0:
            yield self.line("user", {"content": self.text(150)})
        call = f"toolu_{self.random.getrandbits(96):024x}"
        usage = {"input_tokens": 5, "cache_creation_input_tokens": 310, "cache_read_input_tokens": 21497}
        usage |= {"output_tokens": 240}
        reply = {"model": "claude-sonnet-4-5", "id": f"msg_{number:024}", "type": "message"}
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": self.text(150)}}
        for block in ({"type": "text", "text": self.text(100)}, use):
            message = {**reply, "content": [block], "stop_reason": None, "usage": usage}
            yield self.line("assistant", message, requestId=f"req_{number:024}")
        output = self.text(600)
        result = {"tool_use_id": call, "type": "tool_result", "content": output}
        copy = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        yield self.line("user", {"content": [result]}, toolUseResult=copy)


def write_transcript(path: Path, megabytes: int) -> int:
    """Returns the number of turns, each of which is one model call and one tool call."""
    session = Session()
    turns = 0
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in session.turn(turns))
            turns += 1
    return turns


def parse_and_store(transcript: Path, database: Path) -> None:
    """The least that a Python importer does. It stores each line as it came, without writing JSON again."""
    with sqlite3.connect(database) as connection, transcript.open() as file:
        connection.execute("CREATE TABLE lines (uuid TEXT PRIMARY KEY, type TEXT, json TEXT)")
        rows = ((record["uuid"], record["type"], line) for line in file for record in [json.loads(line)])
        connection.executemany("INSERT INTO lines VALUES (?, ?, ?)", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--baseline", nargs=2, type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.baseline:
        return parse_and_store(*options.baseline)

    with tempfile.TemporaryDirectory() as name:
        transcript, ours, theirs = (Path(name, file) for file in ("session.jsonl", "store.db", "python.db"))
        turns = write_transcript(transcript, options.megabytes)
        os.sync()
        python = measure(sys.executable, __file__, "--baseline", transcript, theirs)
        elsewise = measure(os.environ["ELSEWISE_BINARY"], "import", transcript, "--json", "--store", ours)
        (run,) = json.loads(elsewise.output)["runs"]
        if (run["model_calls"], run["tool_calls"], run["tool_results"]) != (turns, turns, turns):
            sys.exit(f"expected {turns} of each call, and imported {run}")
        print(f"{options.megabytes} MB, {2 * turns} steps")
        for label, cost, file in (("json + sqlite3", python, theirs), ("elsewise import", elsewise, ours)):
            print(
                f"{label:16}{cost.seconds:6.2f} s {cost.cpu_seconds:6.2f} CPU s "
                f"{cost.memory_mb:5.0f} MB of memory {file.stat().st_size / 1e6:5.0f} MB stored"
            )
        print(f"{python.seconds / elsewise.seconds:.2f} times as fast")


if __name__ == "__main__":
    main()
