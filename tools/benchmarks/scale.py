"""Each command at its usual size and at ten times that, to show how time and memory grow."""

import contextlib
import os
import sys

from costs import Cost, measure
from rig import AGENTS, BINARY, rig


def costs_at(scale: int) -> dict[str, Cost]:
    steps, pairs = 500 * scale, 5000 * scale
    agent = [sys.executable, str(AGENTS / "sdk_steps.py"), "reentrant"]
    commands = {
        f"record, {steps} steps": ["record", "--name", "long", "--", *agent, str(steps)],
        "show": ["show", "long"],
        "replay": ["replay", "long"],
        "fork in the middle": ["fork", "long", "--at", str(steps // 2), "--result", "changed"],
        "record, 2 steps": ["record", "--name", "short", "--", *agent, "2"],
        f"effect, {2 * pairs} trials": [
            "effect",
            "short",
            "--at",
            "1",
            "--result",
            "x",
            "--pairs",
            str(pairs),
        ],
        "runs": ["runs"],
        "verify": ["verify"],
    }
    with rig() as bench, contextlib.chdir(bench.workspace):
        os.environ.update(bench.env)
        return {name: measure(BINARY, *words) for name, words in commands.items()}


def main() -> None:
    for (usual, small), (tenfold, large) in zip(costs_at(1).items(), costs_at(10).items(), strict=True):
        print(f"{usual:24}{small.seconds:7.2f} s{small.memory_mb:5.0f} MB   ", end="")
        print(f"{tenfold:24}{large.seconds:7.2f} s{large.memory_mb:5.0f} MB")


if __name__ == "__main__":
    main()
