"""Records, replays and measures agent.py against a real open model. Needs llama-server on the PATH.

Usage: python run.py FILE.gguf [PAIRS]
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.request import urlopen

HERE = Path(__file__).resolve().parent
BINARY = os.environ.get("ELSEWISE_BINARY") or str(HERE.parents[1] / "build" / "elsewise")
ASKS_TWICE = json.dumps({"tool_calls": [{"name": "stock", "arguments": {"item": "teapot"}}] * 2})


@contextmanager
def served(model: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = ["llama-server", "--model", model, "--host", "127.0.0.1", "--port", str(port), "--log-disable"]
    command += [
        "--jinja",
        "--chat-template-file",
        str(HERE / "chat.jinja"),
        "--parallel",
        "1",
        "--threads",
        "1",
    ]
    with subprocess.Popen([*command, "--ctx-size", "1024"]) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def variance_of_difference(effect: dict[str, Any]) -> float:
    """The trials that an interval of a given width needs are in proportion to this."""
    discordant = (effect["table"]["helped"] + effect["table"]["harmed"]) / effect["pairs"]
    return float(discordant - effect["estimate"] ** 2)


def main() -> None:
    pairs = sys.argv[2] if len(sys.argv) > 2 else "200"
    with served(sys.argv[1]) as url, tempfile.TemporaryDirectory() as workspace:
        env = {"PATH": os.environ["PATH"], "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "dummy"}

        def elsewise(*words: str) -> str:
            return subprocess.check_output([BINARY, *words], cwd=workspace, env=env, text=True)

        agent = [sys.executable, str(HERE / "agent.py")]
        print(
            elsewise(
                "record", "--name", "teapot", "--seed", "1", "--grade", "grep -qx No answer.txt", "--", *agent
            )
        )
        print(elsewise("show", "teapot"), elsewise("replay", "teapot"), sep="\n")
        effect = ["effect", "teapot", "--jobs", "1", "--pairs", pairs]
        print(elsewise(*effect, "--at", "tool:stock", "--result", "The teapot is sold out."))

        retry = [*effect, "--at", "model#1", "--result", ASKS_TWICE, "--json", "--randomness"]
        paired, independent = (json.loads(elsewise(*retry, policy)) for policy in ("paired", "independent"))
        ratio = variance_of_difference(paired) / variance_of_difference(independent)
        print(f"With the lookup made twice: paired {paired['table']}, independent {independent['table']}.")
        print(f"Paired trials need {ratio:.2f} of the trials that independent ones do.")


if __name__ == "__main__":
    main()
