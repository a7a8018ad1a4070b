"""What every end-to-end test shares: the built program, a workspace, a store, and a clean environment."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ELSEWISE_BINARY") or ROOT / "build" / "elsewise")
IMPORT_PATH = [str(ROOT / "tools" / "python"), str(ROOT / "scenarios")]
sys.path[:0] = IMPORT_PATH

from bank import bank, unrecorded_bank  # noqa: E402, F401

DUMMY_KEY = "sk-dummy-0123456789abcdefghij"
DEAD_UPSTREAM = "http://127.0.0.1:9"


@dataclass
class Result:
    status: int
    json: dict  # empty where the command printed text
    stdout: str
    stderr: str

    def __getitem__(self, key):
        return self.json[key]


@dataclass
class Cli:
    """Runs the program in the workspace. Change `env` to change what every later command sees."""

    workspace: Path
    env: dict

    def __call__(self, command, *words, **options):
        """Runs a command with --json. `status=N` asserts how it exits."""
        result = self.text(command, "--json", *words, **options)
        result.json = json.loads(result.stdout or "{}")
        return result

    def ok(self, *words, **options):
        return self(*words, status=0, **options)

    def text(self, *words, status=None, env=None, cwd=None, input="", timeout=300):
        done = subprocess.run(
            [BINARY, *map(str, words)],
            cwd=cwd or self.workspace,
            env={**self.env, **(env or {})},
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return Result(done.returncode, {}, done.stdout, done.stderr)

    def write(self, name, text):
        """Writes a file of the workspace, dedented."""
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def upstream(self, origin):
        """Points every client at one server, given as http://127.0.0.1:PORT."""
        self.env.update(upstream_variables(origin))


def upstream_variables(origin):
    return {
        "OPENAI_BASE_URL": f"{origin}/v1",
        "ANTHROPIC_BASE_URL": origin,
        "GOOGLE_GEMINI_BASE_URL": origin,
    }


@pytest.fixture
def workspace(tmp_path):
    path = tmp_path / "workspace"
    path.mkdir()
    return path


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store" / "store.db"


@pytest.fixture
def env(tmp_path, store):
    """None of the developer's variables: no real key, no real upstream, and no telemetry."""
    home = tmp_path / "home"
    home.mkdir()
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(BINARY.parent), os.environ["PATH"]]),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(IMPORT_PATH),
        "ELSEWISE_BINARY": str(BINARY),
        "ELSEWISE_STORE": str(store),
        **upstream_variables(DEAD_UPSTREAM),
        **dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], DUMMY_KEY),
        **dict.fromkeys(["DO_NOT_TRACK", "OPENAI_AGENTS_DISABLE_TRACING", "HF_HUB_OFFLINE"], "1"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        **dict.fromkeys(["LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"], "true"),
        "LANGSMITH_TRACING": "false",
        "RAY_USAGE_STATS_ENABLED": "0",
    }


@pytest.fixture
def cli(workspace, env):
    assert BINARY.exists(), f"{BINARY} is not built; run tools/check"
    return Cli(workspace, env)


@pytest.fixture
def shared():
    """The folder of public test files beside the checkout."""
    path = ROOT.parent / "shared"
    if not path.is_dir():
        pytest.skip("../shared, with the public test files, is absent")
    return path


@pytest.fixture
def rig(cli):
    from rig import Rig, calling
    from standin import StandIn

    with StandIn(calling(), key=DUMMY_KEY) as model:
        cli.upstream(model.url)
        yield Rig(cli, model)
