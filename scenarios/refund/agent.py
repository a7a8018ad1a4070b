"""A support agent that refunds orders. Its only ties to Elsewise are the three decorators."""

import json
import sqlite3
import sys
from collections.abc import Callable
from typing import Any

import elsewise
from openai import OpenAI

SYSTEM = "You are a shop's support agent. Refund broken items, but never more than was paid."

shop = sqlite3.connect("shop.db", isolation_level=None)
shop.row_factory = sqlite3.Row


@elsewise.tool(effects="environment")
def lookup(order: int) -> dict[str, Any]:
    """An order, with what was paid and what has been refunded."""
    return dict(shop.execute("SELECT * FROM order_summaries WHERE id = ?", [order]).fetchone())


@elsewise.tool(effects="environment")
def list_refunds(order: int) -> list[int]:
    """The amount of each refund made for an order."""
    return [row["amount"] for row in shop.execute("SELECT amount FROM refunds WHERE order_id = ?", [order])]


@elsewise.tool(effects="environment")
def refund(order: int, amount: int) -> str:
    """Pays an amount back to the customer."""
    shop.execute("INSERT INTO refunds VALUES (?, ?)", [order, amount])
    return f"refunded {amount}"


TOOLS: dict[str, Callable[..., object]] = {"lookup": lookup, "list_refunds": list_refunds, "refund": refund}


def describe(name: str, tool: Callable[..., object]) -> Any:
    properties = {
        parameter: {"type": "integer"} for parameter in tool.__annotations__ if parameter != "return"
    }
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {
        "type": "function",
        "function": {"name": name, "description": tool.__doc__, "parameters": parameters},
    }


def answer(request: str) -> str:
    client = OpenAI()
    tools = [describe(name, tool) for name, tool in TOOLS.items()]
    messages: list[Any] = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": request}]
    while True:
        completion = client.chat.completions.create(model="stand-in", messages=messages, tools=tools)
        reply: Any = completion.choices[0].message
        if not reply.tool_calls:
            return str(reply.content)
        messages.append(reply)
        for call in reply.tool_calls:
            result = TOOLS[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


if __name__ == "__main__":
    print(answer(sys.argv[1]))
