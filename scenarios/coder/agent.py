"""A coding agent on the Anthropic Messages API. It knows nothing of Elsewise: the model proxy sees it."""

import inspect
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

PROJECT = Path("project")


def read_file(path: str) -> str:
    """A file of the project."""
    return (PROJECT / path).read_text()


def write_file(path: str, text: str) -> str:
    """Replaces a file of the project."""
    (PROJECT / path).write_text(text)
    return f"wrote {path}"


def run_tests() -> str:
    """Runs the project's tests."""
    done = subprocess.run([sys.executable, "-B", "check.py"], cwd=PROJECT, capture_output=True, text=True)
    return "passed" if done.returncode == 0 else f"failed: {done.stderr.strip()}"


TOOLS: dict[str, Callable[..., str]] = {
    "read_file": read_file,
    "write_file": write_file,
    "run_tests": run_tests,
}


def describe(name: str, tool: Callable[..., str]) -> dict[str, Any]:
    properties = {parameter: {"type": "string"} for parameter in inspect.signature(tool).parameters}
    return {
        "name": name,
        "description": tool.__doc__,
        "input_schema": {"type": "object", "properties": properties},
    }


def ask_model(messages: list[Any]) -> Any:
    body = {
        "model": "stand-in",
        "max_tokens": 1000,
        "system": Path("prompt.txt").read_text(),
        "tools": [describe(name, tool) for name, tool in TOOLS.items()],
        "messages": messages,
    }
    headers = {
        "x-api-key": os.environ["ANTHROPIC_API_KEY"],
        "anthropic-version": "2023-06-01",
        "content-type": "application/json",
    }
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
        return json.load(response)["content"]


def work(task: str) -> str:
    messages: list[Any] = [{"role": "user", "content": task}]
    while True:
        blocks = ask_model(messages)
        results = [
            {"type": "tool_result", "tool_use_id": use["id"], "content": TOOLS[use["name"]](**use["input"])}
            for use in blocks
            if use["type"] == "tool_use"
        ]
        if not results:
            return str(blocks[-1]["text"])
        messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]


if __name__ == "__main__":
    print(work(sys.argv[1]))
