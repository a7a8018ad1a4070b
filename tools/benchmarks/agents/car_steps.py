"""The same twenty steps under causal-agent-replay. Prints its forks a second."""

import asyncio
import hashlib
import sys
import time
from typing import Any

from car.record.recorder import SyntheticCodec, record_run
from car.replay.intervene import InterventionRunner
from car.schemas.intervention import DoObservation
from car.schemas.trajectory import Observation
from car.synthetic import RulePolicy, final, last_tool_result, tool_call, turn_index


def decide(state: Any) -> Any:
    return final("") if turn_index(state) == 20 else tool_call("step", {"last": last_tool_result(state)[:32]})


class Steps:
    async def observe(self, action: Any) -> Any:
        result = hashlib.shake_128(action.tool_args["last"].encode()).hexdigest(500)
        return Observation(tool_name="step", result=result, source="real")


async def rate(forks: int) -> float:
    agent = {"policy": RulePolicy(decide), "environment": Steps()}
    opening = {"system_prompt": "", "tool_schemas": [], "user_input": "begin"}
    run = await record_run(trajectory_id="run", codec=SyntheticCodec(), max_steps=21, **opening, **agent)
    change = DoObservation(intervention_id="change", step=9, new_result="changed")
    start = time.process_time()
    branch = await InterventionRunner(SyntheticCodec()).apply(run, change, k_samples=forks, **agent)
    assert [len(child.steps) for child in branch.children] == [21] * forks
    return forks / (time.process_time() - start)


print(asyncio.run(rate(int(sys.argv[1]))))
