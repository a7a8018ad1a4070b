"""A shop assistant that checks the stock before it answers. It knows nothing of Elsewise."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

Message = dict[str, Any]

ITEM = {"type": "object", "properties": {"item": {"enum": ["teapot"]}}, "required": ["item"]}
TOOLS = [{"type": "function", "function": {"name": "stock", "parameters": ITEM}}]
YES_OR_NO = 'root ::= "Yes" | "No"'


def example(item: str, stock: str, answer: str) -> list[Message]:
    call = {
        "id": item,
        "type": "function",
        "function": {"name": "stock", "arguments": json.dumps({"item": item})},
    }
    return [
        {"role": "user", "content": f"Can I buy a {item}?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": item, "content": stock},
        {"role": "assistant", "content": answer},
    ]


def ask(messages: list[Message], **options: object) -> Message:
    body = {"model": "smollm2", "messages": messages, "temperature": 1, "max_tokens": 40, **options}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urlopen(Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})) as answer:
        return dict(json.load(answer)["choices"][0]["message"])


def stock(item: str) -> str:
    """Reads a list that is out of date: the teapot has sold out."""
    return f"The {item} is in stock."


def main() -> None:
    messages = example("kettle", "The kettle is sold out.", "No") + example(
        "mug", "The mug is in stock.", "Yes"
    )
    messages.append({"role": "user", "content": "Can I buy a teapot?"})
    reply = ask(messages, tools=TOOLS, tool_choice="required", temperature=0)
    messages.append(reply)
    for call in reply["tool_calls"]:
        result = stock(**json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    Path("answer.txt").write_text(ask(messages, grammar=YES_OR_NO)["content"])


if __name__ == "__main__":
    main()
