"""Does the verifier help? The log says no, even adjusted, because hard questions are routed to it.

Replays of a sample of the logged runs find the truth, and the gap between the two gives the log away.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[0] = str(HERE.parent)

from elsewise import _binary  # noqa: E402
from standin import StandIn  # noqa: E402

from verifier_join.script import TRUE_EFFECT, log_lines, policy  # noqa: E402

QUESTION = ["--treatment", "used.verify", "--adjust", "size"]
ARMS = ["--at", "tool:route", "--result", "verify", "--control-result", "skip"]
ENVIRONMENT = ["--mcp", "python3 -S tools.py", "--grade", "python3 -S grade.py"]


def set_up(workspace: Path, log: Path, runs: int = 2000, seed: int = 0) -> None:
    for name in ("tools.py", "grade.py"):
        shutil.copy(HERE / name, workspace)
    log.write_text("".join(log_lines(runs, seed)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", default="100", help="how many of the logged runs to replay")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("The model in this demo is a scripted stand-in on loopback. Everything else is real.")
    with tempfile.TemporaryDirectory() as folder, StandIn(policy) as model:
        workspace = Path(folder, "workspace")
        workspace.mkdir()
        set_up(workspace, Path(folder, "log.jsonl"), seed=options.seed)
        # Nothing of the user's own models, keys or store is handed on.
        variables = {"PATH": os.environ["PATH"], "HOME": folder, **model.variables}
        sampling = ["--sample", options.sample, "--seed", str(options.seed)]
        for words in (["import", "../log.jsonl"], ["crosscheck", *QUESTION, *ARMS, *ENVIRONMENT, *sampling]):
            print(f"\n$ elsewise {shlex.join(words)}", flush=True)
            subprocess.run([_binary.find(), *words], cwd=workspace, env=variables, check=True)
    print(f"\nThe stand-in's script makes the true effect {100 * TRUE_EFFECT:+.1f} points.")


if __name__ == "__main__":
    main()
