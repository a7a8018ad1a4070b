"""A tiny agent and a stand-in model, for tests of recording and rerunning."""

import shutil
import sqlite3
import sys
import textwrap
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import zstandard
from standin import Call, Reply, StandIn

PYTHON = [sys.executable, "-S"]


def calling(*batches):
    """A policy that asks for these calls in turn, and then repeats every result that it has seen."""

    def policy(conversation, _rng):
        turn = sum(message.role == "assistant" for message in conversation.messages)
        if turn == len(batches):
            return Reply(" ".join(result.text for result in conversation.results))
        batch = batches[turn] if isinstance(batches[turn], list) else [batches[turn]]
        return Reply(calls=[call if isinstance(call, Call) else Call(call) for call in batch])

    return policy


def chancy(conversation, rng):
    """Passes with the chance that the lookup gave, so every effect is known exactly."""
    chance = conversation.result("lookup")
    return (
        Reply(calls=[Call("lookup")])
        if chance is None
        else Reply("good" if rng.random() < float(chance) else "bad")
    )


@dataclass
class Rig:
    cli: object
    model: StandIn

    def write_agent(self, code):
        shutil.copy(Path(__file__).with_name("tiny.py"), self.cli.workspace)
        self.cli.write("agent.py", "import os, tiny\n" + textwrap.dedent(code))

    def record(
        self, code, policy=None, *options, name="run", grade="grep -q good answer.txt", status=0, **more
    ):
        """Records an agent with this code. It passes if its answer has "good" in it."""
        self.model.policy = policy or self.model.policy
        self.write_agent(code)
        graded = ["--grade", grade] if grade else []
        return self.cli(
            "record", "--name", name, *graded, *options, "--", *PYTHON, "agent.py", status=status, **more
        )

    def steps(self, run="run"):
        return self.cli.ok("show", run)["steps"]

    def fork(self, *options, run="run", **more):
        """The fork, as `show` prints it. It must replay as any run does."""
        fork = self.cli.ok("fork", run, *options, **more)["run"]
        assert self.cli.ok("replay", fork)["identical"]
        return self.cli.ok("show", fork).json


@contextmanager
def serving(answer, context=None):
    """A loopback server that calls `answer(handler, body)` for each request. Yields its origin."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            self.close_connection = True
            answer(self, self.rfile.read(int(self.headers.get("content-length", 0))))

        do_GET = do_POST

        def reply(self, body, status=200, **headers):
            self.send_response_only(status)
            for name, value in {"content-length": len(body), "connection": "close", **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def everything_in(store):
    """The store's files, followed by every blob in it that zstd can expand."""
    found = [path.read_bytes() for path in store.parent.iterdir()]
    with closing(sqlite3.connect(store)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for row in database.execute(f"SELECT * FROM {table}"):
                for blob in (value for value in row if isinstance(value, bytes)):
                    if (start := blob.find(zstandard.FRAME_HEADER)) >= 0:
                        found.append(zstandard.ZstdDecompressor().decompressobj().decompress(blob[start:]))
    return b"".join(found)


def tree_of(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }
