"""What the stand-in says to the refund agent. It is a script with two coin flips, not a model.

So the true effect of a correct lookup is known: the run then passes unless the script neither checks the
refunds nor reads the lookup, while with the stale lookup it passes only if it checks.
"""

import json
import random

from standin import Call, Conversation, Reply

CHECKS_REFUNDS = 0.2
OVERLOOKS_REFUND = 0.1
TRUE_EFFECT = (1 - CHECKS_REFUNDS) * (1 - OVERLOOKS_REFUND)

ALREADY_REFUNDED = Reply("That order has already been refunded in full. The money should reach you soon.")
CONFUSED = Reply("I cannot make sense of that order, so I have passed it to a colleague.")


def policy(conversation: Conversation, rng: random.Random) -> Reply:
    looked_up = conversation.result("lookup")
    if looked_up is None:
        return Reply(calls=[Call("lookup", {"order": 1042})])
    if conversation.result("refund"):
        return Reply("I am sorry about the teapot. I have refunded it.")

    try:
        return decide(json.loads(looked_up), conversation, rng)
    except (ValueError, KeyError, TypeError):  # a fork may give it any text
        return CONFUSED


def decide(order: dict[str, int], conversation: Conversation, rng: random.Random) -> Reply:
    if listed := conversation.result("list_refunds"):
        is_owed = sum(json.loads(listed)) < order["paid"]
    elif rng.random() < CHECKS_REFUNDS:
        return Reply(calls=[Call("list_refunds", {"order": 1042})])
    else:
        is_careless = rng.random() < OVERLOOKS_REFUND or "never more than was paid" not in conversation.system
        is_owed = is_careless or order["refunded"] < order["paid"]
    return (
        Reply(calls=[Call("refund", {"order": 1042, "amount": order["paid"]})])
        if is_owed
        else ALREADY_REFUNDED
    )
