"""Records each example agent against the stand-in model, and runs its suite. Needs no API key."""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import yaml
from elsewise import _binary
from standin import StandIn

HERE = Path(__file__).resolve().parent
EXAMPLES = sorted(suite.parent.name for suite in HERE.glob("*/suite.yaml"))


@dataclass
class Example:
    """A copy of an example's folder, as its author's checkout would be."""

    name: str
    workspace: Path

    def model(self) -> StandIn:
        return StandIn(import_module(f"{self.name}.script").policy)

    def record(self, model: StandIn) -> None:
        shutil.copytree(
            HERE / self.name, self.workspace, ignore=shutil.ignore_patterns("script.py", "demo.py")
        )
        for script in self.workspace.glob("*.sql"):
            with closing(sqlite3.connect(script.with_suffix(".db"))) as database:
                database.executescript(script.read_text())
        suite = yaml.safe_load((self.workspace / "suite.yaml").read_text())
        grade = ["--grade", suite["grade"]] if "grade" in suite else []
        recorded = self.elsewise(model, "record", "--name", suite["run"], *grade, "--", *suite["agent"])
        recorded.check_returncode()

    def elsewise(self, model: StandIn, *words: str) -> subprocess.CompletedProcess[str]:
        # Nothing of the user's own models, keys or store is handed on.
        variables = {name: os.environ[name] for name in ("HOME", "LANG", "PYTHONPATH") if name in os.environ}
        programs = [str(Path(program).parent) for program in (sys.executable, _binary.find())]
        variables["PATH"] = os.pathsep.join([*programs, *os.get_exec_path()])
        return subprocess.run(
            [_binary.find(), *words],
            cwd=self.workspace,
            env={**variables, **model.variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", nargs="?", choices=EXAMPLES)
    chosen = parser.parse_args().example
    statuses = []
    for name in [chosen] if chosen else EXAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            example = Example(name, Path(folder, name))
            with example.model() as model:
                print(f"== {name}", flush=True)
                example.record(model)
                tested = example.elsewise(model, "test", "suite.yaml")
        print(tested.stdout, flush=True)
        statuses.append(tested.returncode)
    return max(statuses)


if __name__ == "__main__":
    sys.exit(main())
