"""A travel agent with MCP tools, and a sub-agent that approves fares. `elsewise mcp` is its only tie."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any
from urllib.request import Request, urlopen

PLANNER = "You book trips. Get each fare approved first. After an error, list the bookings before you retry."
APPROVER = "You approve fares. Refuse any above 500."
APPROVE = {"name": "approve", "inputSchema": {"type": "object", "properties": {"price": {"type": "integer"}}}}


class Server:
    def __init__(self, *command: str) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.requests = 0
        client = {"name": "travel", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, **params: object) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        return json.loads(next(self.process.stdout or iter([])))["result"]


def ask_model(messages: list[Any], tools: list[Any]) -> Any:
    body = {"model": "stand-in", "messages": messages}
    if tools:
        functions = [{"name": tool["name"], "parameters": tool["inputSchema"]} for tool in tools]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    headers = {"authorization": f"Bearer {os.environ['OPENAI_API_KEY']}", "content-type": "application/json"}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
        return json.load(response)["choices"][0]["message"]


def converse(system: str, task: str, tools: list[Any], use: Callable[[str, Any], str]) -> str:
    messages: list[Any] = [{"role": "system", "content": system}, {"role": "user", "content": task}]
    while (reply := ask_model(messages, tools)).get("tool_calls"):
        messages.append(reply)
        for call in reply["tool_calls"]:
            result = use(call["function"]["name"], json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return str(reply["content"])


def plan(trip: str) -> str:
    flights = Server("elsewise", "mcp", "--effects", "environment", "--", sys.executable, "server.py")

    def use(name: str, arguments: Any) -> str:
        if name == "approve":
            return converse(APPROVER, f"The fare is {arguments['price']}", [], use)
        result = flights.ask("tools/call", name=name, arguments=arguments)
        return str(result["content"][0]["text"])

    with flights.process:
        return converse(PLANNER, trip, [*flights.ask("tools/list")["tools"], APPROVE], use)


if __name__ == "__main__":
    print(plan(sys.argv[1]))
