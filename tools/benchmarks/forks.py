"""Forks from the middle of a 20-step run, beside the peers; and what a trial costs an unmodified agent."""

import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from rig import AGENTS, Rig, on_one_core, peer_python, rig, seconds
from standin import Call, Reply, StandIn

ROUNDS = 3


def trial_seconds(bench: Rig, pairs: int, *options: object) -> float:
    """One trial's share of a whole `effect` command, start-up and the null fork included."""
    words = ("run", "--result", "changed", "--pairs", pairs, "--fresh", *options)
    times = [seconds(partial(bench.elsewise, "effect", *words, "--seed", seed)) for seed in range(ROUNDS)]
    return statistics.median(times) / (2 * pairs)


def peer_rate(python: Path | str, script: str) -> float:
    def once() -> float:
        with rig() as bench:
            return float(bench.output(python, AGENTS / script, 200).split()[-1])

    return statistics.median(once() for _ in range(ROUNDS))


def own_rate(mode: str, pairs: int) -> float:
    with rig() as bench:
        bench.elsewise("record", "--name", "run", "--", sys.executable, AGENTS / "sdk_steps.py", mode)
        return 1 / trial_seconds(bench, pairs, "--at", 10, "--jobs", 1)


def beside_peers() -> None:
    peers = {
        "LangGraph with SqliteSaver": (
            peer_python("langgraph", "langgraph==1.1.3", "langgraph-checkpoint-sqlite"),
            "langgraph_steps.py",
        ),
        "trajectory-causal-attribution": (
            peer_python("tca", "trajectory-causal-attribution==1.0.0"),
            "tca_steps.py",
        ),
    }
    if subprocess.run("python3.12 -V", shell=True, capture_output=True).returncode == 0:
        python = peer_python("car", "causal-agent-replay==0.0.1", base="python3.12")
        peers["causal-agent-replay"] = (python, "car_steps.py")
    else:
        print("causal-agent-replay is left out: it needs python3.12 on the path.")
    with on_one_core():
        rates = {name: peer_rate(*peer) for name, peer in peers.items()}
        rates["The floor: fork, run and exit"] = peer_rate(sys.executable, "bare_forks.py")
        for mode, pairs in (("plain", 20), ("forked", 300), ("reentrant", 1000)):
            rates[f"Elsewise, {mode}"] = own_rate(mode, pairs)
    print("Forks a second on one core, and against LangGraph")
    for name, rate in rates.items():
        print(f"  {name:34}{rate:6.0f}  {rate / rates['LangGraph with SqliteSaver']:.2f}x")


def unmodified_agent() -> None:
    agent = (sys.executable, AGENTS / "chat_turns.py", 2, 100)
    with rig() as bench, StandIn(lambda *_: Reply(calls=[Call("work")])) as model:
        bench.env.update(model.variables)
        bench.elsewise("record", "--name", "run", "--grade", "exit", "--", *agent)
        with on_one_core():
            alone = statistics.median(seconds(lambda: bench.output(*agent)) for _ in range(40))
            in_trial = trial_seconds(bench, 50, "--at", 2, "--jobs", 1)
        print(f"An unmodified agent: {1000 * alone:.1f} ms alone, {1000 * in_trial:.1f} ms a trial.")
        one, two = (trial_seconds(bench, 100, "--at", 2, "--jobs", jobs) for jobs in (1, 2))
        print(f"Two jobs are {one / two:.2f}x as fast as one.")


def main() -> None:
    beside_peers()
    unmodified_agent()


if __name__ == "__main__":
    main()
