"""The same twenty steps under trajectory-causal-attribution. Prints its forks a second."""

import hashlib
import sys
import time
from functools import partial
from typing import Any

from agent_replay import fork, record


def step(last: str) -> str:
    return hashlib.shake_128(last.encode()).hexdigest(500)


def agent(context: Any) -> int:
    messages = ["begin"]
    for _ in range(20):
        last = messages[-1][:32]
        messages.append(context.tool("step", produce=partial(step, last), last=last))
    return len(messages)


run = record(agent, session_id="run")
forks = int(sys.argv[1])
start = time.process_time()
for number in range(forks):
    assert len(fork(agent, run, 9, do=f"changed {number}").steps) == 20
print(forks / (time.process_time() - start))
