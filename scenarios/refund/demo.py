"""Shows why a refund agent paid twice: records the run, forks it at a lookup, and measures the effect."""

import argparse
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from elsewise import _binary

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from standin import StandIn  # noqa: E402

from refund.script import TRUE_EFFECT, policy  # noqa: E402

REQUEST = "My teapot, order 1042, arrived broken."
CHANGE = ["--at", "tool:lookup", "--result", '{"id": 1042, "item": "teapot", "paid": 40, "refunded": 40}']


def set_up(workspace: Path) -> None:
    for name in ("agent.py", "grade.py"):
        shutil.copy(HERE / name, workspace)
    with closing(sqlite3.connect(workspace / "shop.db")) as shop:
        shop.executescript((HERE / "shop.sql").read_text())


def tell(workspace: Path, variables: dict[str, str]) -> None:
    def step(title: str, *words: str) -> None:
        print(f"\n== {title}\n$ elsewise {shlex.join(words)}", flush=True)
        if status := subprocess.call(
            [_binary.find(), *words], cwd=workspace, env=variables, stdin=subprocess.DEVNULL
        ):
            sys.exit(status)

    print("The model in this demo is a scripted stand-in on loopback. Everything else is real.")
    agent = ["--grade", "python3 grade.py", "--", "python3", "agent.py", REQUEST]
    step("Record the agent.", "record", "--name", "paid-twice", "--seed", "1", *agent)
    step(
        "It failed: the order had been refunded already, but the lookup did not say so.", "show", "paid-twice"
    )
    step("Fork at the lookup, and tell it the truth.", "fork", "paid-twice", *CHANGE, "--seed", "1")
    step("One fork may be luck. Measure it beside a control.", "effect", "paid-twice", *CHANGE, "--seed", "1")
    print(f"\nThe stand-in's script makes the true effect {100 * TRUE_EFFECT:+.0f} points.")


def open_shell(workspace: Path, variables: dict[str, str]) -> None:
    print("This shell is in the refund agent's workspace, with a scripted stand-in as its model.")
    print("docs/tutorial.md has commands to try, and `exit` leaves.", flush=True)
    variables["PATH"] = f"{Path(_binary.find()).parent}{os.pathsep}{variables['PATH']}"
    sys.exit(subprocess.call(["bash", "--norc"], cwd=workspace, env=variables))


def run_in(workspace: Path, shell: bool) -> None:
    set_up(workspace)
    # Nothing of the user's own models, keys or store is handed on.
    variables = {
        name: os.environ[name] for name in ("HOME", "LANG", "PYTHONPATH", "TERM") if name in os.environ
    }
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    with StandIn(policy) as model:
        (open_shell if shell else tell)(workspace, {**variables, **model.variables})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a new folder in which to keep the runs")
    parser.add_argument("--shell", action="store_true", help="type the commands yourself")
    arguments = parser.parse_args()
    folder = arguments.folder
    if not find_spec("openai"):
        parser.error("the agent needs the openai package: pip install openai")
    if not folder:
        with tempfile.TemporaryDirectory() as temporary:
            return run_in(Path(temporary), arguments.shell)
    if folder.exists():
        parser.error(f"{folder} exists; name a new folder")
    folder.mkdir(parents=True)
    run_in(folder, arguments.shell)
    print(f"The runs are kept in {folder}: try `{_binary.find()} runs` there.")


if __name__ == "__main__":
    main()
