"""What the stand-in says to the travel agent and its approver. It is a script, which obeys their prompts."""

import json
import random

from standin import Call, Conversation, Reply

CHECKS_UNASKED = 0.3


def policy(conversation: Conversation, rng: random.Random) -> Reply:
    if conversation.system.startswith("You approve"):
        is_dear = int(conversation.task.split()[-1]) > 500
        return Reply("Refused." if is_dear and "above 500" in conversation.system else "Approved.")

    found = conversation.result("search_flights")
    if not found or not found.startswith("[["):
        return Reply(calls=[Call("search_flights", {"city": "Lisbon"})])
    flight, price = json.loads(found)[0]
    approval = conversation.result("approve")
    if approval is None:
        return Reply(calls=[Call("approve", {"price": price})])
    if approval != "Approved.":
        return Reply("That fare was not approved.")

    last = conversation.results[-1]
    if flight in last.text:
        return Reply(f"You are booked on {flight}.")
    is_careful = "list the bookings" in conversation.system or rng.random() < CHECKS_UNASKED
    tool = "list_bookings" if last.name == "book_flight" and is_careful else "book_flight"
    return Reply(calls=[Call(tool, {"flight": flight})])
