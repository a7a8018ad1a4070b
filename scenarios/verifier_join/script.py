"""The stand-in model's script, the effect that it makes true, and the log that a team would have of it."""

import json
import random
from collections.abc import Iterator
from typing import Any

from standin import Call, Conversation, Message, Reply

from .tools import TOOLS, difficulty

# By difficulty: without the verifier, and with it.
CHANCE_OF_SUCCESS = {"easy": (0.80, 0.92), "hard": (0.15, 0.60)}
SHARE_HARD = 0.45  # of the 100 pairs of last digits, 45 carry
GAINS = {kind: verified - plain for kind, (plain, verified) in CHANCE_OF_SUCCESS.items()}
TRUE_EFFECT = SHARE_HARD * GAINS["hard"] + (1 - SHARE_HARD) * GAINS["easy"]


def true_sum(question: str) -> int:
    return sum(int(word) for word in question.split() if word.isdigit())


def policy(conversation: Conversation, rng: random.Random) -> Reply:
    question = conversation.task
    verified = conversation.result("verify") is not None
    if not conversation.results:
        return Reply(calls=[Call("route", {"question": question})])
    if conversation.result("route") == "verify" and not verified:
        return Reply(calls=[Call("verify", {"question": question})])
    is_right = rng.random() < CHANCE_OF_SUCCESS[difficulty(question)][verified]
    return Reply(str(true_sum(question) - (0 if is_right else 10)))


def logged_run(rng: random.Random) -> dict[str, Any]:
    """One line of a chat log. Its `size` tag, from the last digit of one number, only hints at a carry."""
    first, second = rng.randrange(1000, 10000), rng.randrange(1000, 10000)
    question = f"Add {first} and {second}"
    conversation = Conversation("adder", messages=[Message("user", question)])
    messages: list[dict[str, Any]] = [{"role": "user", "content": question}]
    while (reply := policy(conversation, rng)).calls:
        (call,) = reply.calls
        result = TOOLS[call.name](**call.arguments)
        conversation.add(Message("tool", result, name=call.name))
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        messages.append({"role": "assistant", "tool_calls": [{"id": call.name, "function": function}]})
        messages.append({"role": "tool", "tool_call_id": call.name, "content": result})
    return {
        "model": "adder",
        "messages": [*messages, {"role": "assistant", "content": reply.text}],
        "reward": int(reply.text == str(first + second)),
        "metadata": {"size": "large" if first % 10 >= 5 else "small"},
    }


def log_lines(count: int, seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    return (json.dumps(logged_run(rng)) + "\n" for _ in range(count))
