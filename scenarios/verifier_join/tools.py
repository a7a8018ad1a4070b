"""The agent's tools, as an MCP server on standard input and output."""

import json
import sys
import zlib
from typing import Any

CHANCE_OF_VERIFYING = {"easy": 0.15, "hard": 0.85}


def difficulty(question: str) -> str:
    """Sums that carry are hard. The router and the model both feel this, and no column of the log has it."""
    first, second = (int(word) for word in question.split() if word.isdigit())
    return "hard" if first % 10 + second % 10 >= 10 else "easy"


def route(question: str) -> str:
    """Says whether this question should go to the verifier: "verify" or "skip"."""
    draw = zlib.crc32(question.encode()) % 1000 / 1000
    return "verify" if draw < CHANCE_OF_VERIFYING[difficulty(question)] else "skip"


def verify(question: str) -> str:
    """Goes over the question for traps."""
    return "Mind the carry." if difficulty(question) == "hard" else "Nothing to mind."


TOOLS = {"route": route, "verify": verify}
SCHEMA = {"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}


def answer(method: str, parameters: dict[str, Any]) -> dict[str, Any]:
    if method == "tools/list":
        return {
            "tools": [{"name": n, "description": f.__doc__, "inputSchema": SCHEMA} for n, f in TOOLS.items()]
        }
    if method == "tools/call":
        return {"content": [{"type": "text", "text": TOOLS[parameters["name"]](**parameters["arguments"])}]}
    about = {"name": "verifier", "version": "1"}
    return {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
