"""What the benchmarks of recording and rerunning share."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ELSEWISE_BINARY") or ROOT / "build" / "elsewise")
AGENTS = Path(__file__).resolve().with_name("agents")


@dataclass
class Rig:
    """A workspace and a store, with an upstream that is on loopback or nowhere."""

    workspace: Path
    store: Path
    env: dict[str, str]

    def elsewise(self, command: str, *words: object) -> Any:
        return json.loads(self.output(BINARY, command, "--json", *words))

    def output(self, *words: object) -> str:
        done = subprocess.run(
            list(map(str, words)),
            cwd=self.workspace,
            env=self.env,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            sys.exit(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout


@contextmanager
def rig() -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "workspace").mkdir()
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(Path.home()),
            "PYTHONPATH": str(ROOT / "tools" / "python"),
            "ELSEWISE_STORE": str(folder / "store.db"),
            "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
            "OPENAI_API_KEY": "dummy",
            "LANGSMITH_TRACING": "false",
            "DO_NOT_TRACK": "1",
        }
        yield Rig(folder / "workspace", folder / "store.db", env)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def on_one_core() -> Iterator[None]:
    """Makes elapsed time the processor time of everything started meanwhile, sandboxes included."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def peer_python(name: str, *requirements: str, base: str = sys.executable) -> Path:
    """An interpreter with a peer installed, in an environment of its own under build/."""
    folder = ROOT / "build" / "peers" / name
    if not (folder / "installed").exists():
        subprocess.run([base, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *requirements], check=True)
        (folder / "installed").touch()
    return folder / "bin" / "python"
