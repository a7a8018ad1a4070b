"""Whole experiments against an upstream that ignores seeds: do the intervals still cover the truth?"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from functools import partial
from typing import Any

from standin import Call, Conversation, Reply, StandIn

# The chance of passing without the change, and with it.
RATES = [(0.5, 0.5), (0.3, 0.7), (0.9, 1.0)]

# In Bash, because starting Python would be most of a trial's cost.
AGENT = r"""
IFS=/: read -r _ _ _ host port path <<<"$OPENAI_BASE_URL"
ask() {
  local body='{"model":"m","messages":[{"role":"user","content":"hi"}'$1']}'
  exec 3<>"/dev/tcp/$host/$port"
  printf 'POST /%s/chat/completions HTTP/1.1\r\nx-api-key: %s\r\ncontent-length: %d\r\n\r\n%s' \
    "$path" "$OPENAI_API_KEY" "${#body}" "$body" >&3
  read -r -d '}' answer <&3
}
ask
ask ',{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"look","arguments":"{}"}}]},
  {"role":"tool","tool_call_id":"a","content":"0"}'
[[ $answer == *PASS* ]]
"""


def policy(rates: tuple[float, float], conversation: Conversation, rng: random.Random) -> Reply:
    if not conversation.results:
        return Reply(calls=[Call("look", id="a")])
    return Reply("PASS" if rng.random() < rates[int(conversation.results[0].text)] else "FAIL")


def measure(rates: tuple[float, float], experiments: int, pairs: int) -> str:
    model = StandIn(partial(policy, rates), honour_seeds=False, seed=RATES.index(rates))
    with model, tempfile.TemporaryDirectory() as workspace:

        def elsewise(command: str, *words: object) -> Any:
            line = [os.environ["ELSEWISE_BINARY"], command, "--json", *map(str, words)]
            variables = {"PATH": os.environ["PATH"], **model.variables}
            return json.loads(
                subprocess.run(line, cwd=workspace, env=variables, input=b"", capture_output=True).stdout
            )

        run = elsewise("record", "--grade", "exit", "--", "bash", "-c", AGENT)["run"]
        question = (run, "--at", 2, "--result", 1, "--pairs", pairs, "--jobs", 1)
        effects = [elsewise("effect", *question, "--seed", seed) for seed in range(experiments)]

    truth = rates[1] - rates[0]
    covered = sum(effect["interval"][0] <= truth <= effect["interval"][1] for effect in effects)
    verdicts = Counter(effect["coupling"]["verdict"] for effect in effects)
    return f"{rates[0]} -> {rates[1]}: covered in {covered} of {experiments}; arms {dict(verdicts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=60)
    parser.add_argument("--pairs", type=int, default=20)
    options = parser.parse_args()
    for rates in RATES:
        print(measure(rates, options.experiments, options.pairs), flush=True)


if __name__ == "__main__":
    main()
