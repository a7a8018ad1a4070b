"""`elsewise estimate` beside tuned DoubleML, from CSV to the interval, and alone on ten million rows."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from costs import Cost, measure
from numpy.typing import NDArray
from verifier import agent_log

BINARY = Path(os.environ["ELSEWISE_BINARY"])
PEER = ["doubleml==0.11.4", "lightgbm==4.7.0", "pyarrow"]
MOST_ROWS_FOR_PEER = 1_000_000


def peer_python(folder: Path) -> Path:
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER], check=True)
    return python


def bias(rows: int, predictions: NDArray[Any], bound: float) -> float:
    """The error to be expected from these fitted models, free of the sample's own noise."""
    true0, true1, true_chance = agent_log.generate(rows)[1].values()
    chance, outcome0, outcome1 = predictions
    chance = chance.clip(bound, 1 - bound)
    return float(
        np.mean((chance - true_chance) * ((outcome1 - true1) / chance + (outcome0 - true0) / (1 - chance)))
    )


def show(name: str, cost: Cost, note: str) -> None:
    low, high = json.loads(cost.output)["interval"]
    print(
        f"  {name:10}{cost.seconds:8.2f} s{cost.cpu_seconds:8.2f} CPU s{cost.memory_mb:7.0f} MB"
        f"  [{low:+.4f}, {high:+.4f}]  {note}",
        flush=True,
    )


def compare(rows: int, folder: Path, peer_environment: Path) -> None:
    log, scores, predictions = folder / "log.csv", folder / "scores.csv", folder / "predictions.npy"
    truth = json.loads(measure(sys.executable, agent_log.__file__, str(rows), log).output)["ate"]
    print(f"{rows} rows, true effect {truth:+.4f}")
    question = ["--treatment", "verifier", "--outcome", "success", "--adjust", agent_log.COVARIATES]
    ours = measure(BINARY, "estimate", log, "--json", *question)
    scored = json.loads(measure(BINARY, "estimate", log, "--json", *question, "--scores", scores).output)
    fitted = np.loadtxt(scores, delimiter=",", skiprows=1, usecols=(1, 3, 4)).T
    show("elsewise", ours, f"bias {bias(rows, fitted, scored['overlap']['propensity_bound']):+.5f}")
    if rows > MOST_ROWS_FOR_PEER:
        return

    preset = "small" if rows < 200_000 else "large"
    theirs = measure(
        peer_python(peer_environment), Path(__file__).with_name("peer_dml.py"), log, preset, predictions
    )
    show("DoubleML", theirs, f"bias {bias(rows, np.load(predictions), 0.01):+.5f}")
    speed, cpu_speed = theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds
    memory = ours.memory_mb / theirs.memory_mb
    print(
        f"  {speed:.1f} times as fast ({cpu_speed:.1f} in CPU time), in {memory:.0%} of the memory",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[38_412, 1_000_000, 10_000_000])
    parser.add_argument(
        "--peer", type=Path, default=BINARY.parent / "peer-dml", help="its virtual environment"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for rows in options.rows:
            compare(rows, Path(folder), options.peer)


if __name__ == "__main__":
    main()
