"""Forks from the middle of a 20-step run, beside LangGraph; and what a trial costs an unmodified agent."""

import statistics
import sys
from functools import partial

from rig import AGENTS, Rig, on_one_core, peer_python, rig, seconds
from standin import Call, Reply, StandIn

ROUNDS = 3


def trial_seconds(bench: Rig, pairs: int, *options: object) -> float:
    """One trial's share of a whole `effect` command, start-up and the null fork included."""
    words = ("run", "--result", "changed", "--pairs", pairs, "--fresh", *options)
    times = [seconds(partial(bench.elsewise, "effect", *words, "--seed", seed)) for seed in range(ROUNDS)]
    return statistics.median(times) / (2 * pairs)


def beside_langgraph() -> None:
    python = peer_python("langgraph", "langgraph==1.1.3", "langgraph-checkpoint-sqlite")
    with on_one_core():
        rates = []
        for _ in range(ROUNDS):
            with rig() as bench:
                rates.append(float(bench.output(python, AGENTS / "langgraph_steps.py", 200)))
        peer = statistics.median(rates)
        print(f"Forks a second on one core\n  {'LangGraph with SqliteSaver':34}{peer:6.0f}")
        for mode, pairs in (("plain", 20), ("forked", 300), ("reentrant", 1000)):
            with rig() as bench:
                bench.elsewise("record", "--name", "run", "--", sys.executable, AGENTS / "sdk_steps.py", mode)
                rate = 1 / trial_seconds(bench, pairs, "--at", 10, "--jobs", 1)
            print(f"  {'Elsewise, ' + mode:34}{rate:6.0f}  {rate / peer:.2f}x")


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
    beside_langgraph()
    unmodified_agent()


if __name__ == "__main__":
    main()
