"""Every command that runs an agent, through every door and SDK, beside the same agent with no Elsewise."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import readers
from readers import PYTHON
from rig import BINARY, Rig, rig
from standin import Call, Reply, StandIn
from stopwatch import Stopwatch

SIZES = {
    "10 calls of 300 B": (10, 300),
    "10 calls of 100 KB": (10, 100_000),
    "1,000 calls of 3 KB": (1000, 3000),
}
CHANGE = ("--at", "tool:read#5", "--result", "changed")
SCENARIO = {"run": "run", "at": "tool:read#5", "expect": {"never_called": "write"}, "budget": {"trials": 6}}
EXPERIMENTS = {
    "effect": ("run", *CHANGE, "--pairs", 3),
    "blame": ("run", "--grade", "false", "--min-effect", 0.9),
    "test": ("../scenario.yaml",),
    "faults": ("run", "--kinds", "empty", "--pairs", 1),
}
MOST_CALLS_TO_EXPERIMENT_ON = 10  # `faults` tries each one


@dataclass
class Door:
    name: str
    agent: tuple[object, ...]
    server: tuple[object, ...] = ()  # what the agent is told to connect to
    proxy: tuple[object, ...] = ()  # and the same under Elsewise
    options: tuple[object, ...] = ()


@contextmanager
def doors(bench: Rig) -> Iterator[list[Door]]:
    readers.install(bench)
    readers.install_typescript_sdk(bench)
    server, client, mcp = (*PYTHON, "reader_tool.py"), (*PYTHON, "reader_mcp.py"), (BINARY, "mcp")
    with (
        StandIn(lambda *_: Reply(calls=[Call("read")])) as model,
        subprocess.Popen(
            [*server, "http"], cwd=bench.workspace, env=bench.env, stdout=subprocess.PIPE
        ) as http,
    ):
        try:
            assert http.stdout
            host = http.stdout.readline().decode().strip()
            url = f"http://{host}/"
            bench.env.update(model.variables)
            yield [
                Door("model proxy", (*PYTHON, "reader_model.py")),
                Door("Python SDK", (*PYTHON, "reader_sdk.py")),
                Door("TypeScript SDK", ("node", "reader.mjs")),
                Door("MCP, stdio", client, server, (*mcp, "--", *server)),
                Door("MCP, HTTP", client, (url,), (*mcp, "--url", url), ("--open-host", host)),
            ]
        finally:
            http.terminate()


def timings(bench: Rig, watch: Stopwatch, door: Door, calls: int, size: int) -> Iterator[float]:
    store = bench.store.with_name(f"{door.name}-{size}.db")
    agent = (*door.agent, calls, size)
    bench.env["ELSEWISE_STORE"] = str(store)
    yield watch.ms(lambda: bench.output(*agent, *door.server), rounds=2)
    yield watch.ms(
        lambda: bench.elsewise("record", "--name", "run", "--grade", "exit", "--", *agent, *door.proxy)
    )
    yield watch.ms(lambda: bench.elsewise("replay", "run"))
    yield watch.ms(lambda: bench.elsewise("fork", "run", *CHANGE, *door.options))
    if calls <= MOST_CALLS_TO_EXPERIMENT_ON:
        for name, words in EXPERIMENTS.items():
            yield watch.ms_each(partial(bench.elsewise, name, *words, *door.options, "--jobs", 1), store)


def main() -> None:
    watch = Stopwatch.from_arguments(__doc__)
    print("Milliseconds for a command; from `effect` on, for each of its trials.")
    with rig() as bench, doors(bench) as all_doors:
        bench.workspace.with_name("scenario.yaml").write_text(json.dumps(SCENARIO))
        for title, (calls, size) in SIZES.items():
            columns = ("alone", "record", "replay", "fork", *EXPERIMENTS)
            print(f"\n{title:20}" + "".join(f"{column:>8}" for column in columns))
            for door in all_doors:
                row = "".join(f"{ms:8.0f}" for ms in timings(bench, watch, door, calls, size))
                print(f"  {door.name:18}{row}", flush=True)


if __name__ == "__main__":
    main()
