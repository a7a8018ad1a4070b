"""The model door: the size of a long run in the store, a replayed request beside aimock, and recording."""

import json
import random
import socket
import statistics
import string
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rig import AGENTS, ROOT, Rig, rig
from standin import Call, Conversation, Policy, Reply, StandIn

AGENT = (sys.executable, AGENTS / "chat_turns.py")
ROUNDS = 5


def text_of(turn: int, size: int) -> str:
    return "".join(random.Random(-turn - 1).choices(string.ascii_letters + string.digits + " ", k=size))


def talking(size: int) -> Policy:
    def policy(conversation: Conversation, _: random.Random) -> Reply:
        turn = len(conversation.messages) // 2
        return Reply(text_of(turn, size), [Call("work", id=f"call_{turn:024}")])

    return policy


def record(bench: Rig, turns: int, size: int, *options: str) -> dict[str, object]:
    with StandIn(talking(size)) as model:
        bench.env.update(model.variables)
        return dict(bench.elsewise("record", "--name", "run", *options, "--", *AGENT, turns, size))


def own_timing(bench: Rig, *agent: object) -> float:
    bench.output(*agent)
    return float((bench.workspace / "timing").read_text())


def store_size() -> None:
    with rig() as bench:
        record(bench, 251, 1024)
        steps = len(bench.elsewise("show", "run")["steps"])
        print(f"{steps} steps of 1 KB, at random: {bench.store.stat().st_size / 1e6:.2f} MB in the store")


@contextmanager
def aimock(bench: Rig, turns: int) -> Iterator[str]:
    """Serves the same conversation from fixtures, matched as its own recorder matches them."""
    folder = ROOT / "build" / "peers" / "aimock"
    if not folder.exists():
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", folder, "@copilotkit/aimock@1.44.0"], check=True
        )
    fixtures = [
        {
            "match": {"userMessage": "Begin.", "turnIndex": turn},
            "response": {"content": text_of(turn, 1000), "toolCalls": [{"name": "work", "arguments": "{}"}]},
        }
        for turn in range(turns)
    ]
    (bench.workspace / "fixtures.json").write_text(json.dumps({"fixtures": fixtures}))
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [str(folder / "node_modules/.bin/llmock"), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--fixtures", "fixtures.json", "--log-level", "silent"]
    with subprocess.Popen(command, cwd=bench.workspace, env=bench.env) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def replayed_request(turns: int) -> None:
    with rig() as bench:
        bench.env["TIMING"] = "timing"
        record(bench, turns, 1000, "--grade", "cat timing")
        replays = [bench.elsewise("replay", "run", "--noisy", "timing") for _ in range(ROUNDS)]
        ours = statistics.median(replay["outcome"]["score"] for replay in replays)
        with aimock(bench, turns) as bench.env["OPENAI_BASE_URL"]:
            theirs = statistics.median(own_timing(bench, *AGENT, turns, 1000) for _ in range(ROUNDS))
    print(f"Replayed at {turns} turns of 2 KB: {ours:.3f} ms; aimock {theirs:.3f} ms; {theirs / ours:.1f}x")


def recording_overhead() -> None:
    with rig() as bench, StandIn(talking(10)) as model:
        bench.env.update(model.variables, TIMING="timing", PADDING="20000")
        direct, recorded = [], []
        for _ in range(4 * ROUNDS):
            direct.append(own_timing(bench, *AGENT, 15, 10))
            recorded.append(
                bench.elsewise("record", "--grade", "cat timing", "--", *AGENT, 15, 10)["outcome"]["score"]
            )
    added = statistics.median(recorded) - statistics.median(direct)
    print(f"Recording adds {added:.2f} ms to a model call of 20 KB")


def main() -> None:
    store_size()
    for turns in (50, 500):
        replayed_request(turns)
    recording_overhead()


if __name__ == "__main__":
    main()
