"""Runs a command on many simulated logs, and reports how its estimates and intervals meet the truth."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]


@dataclass
class Case:
    name: str
    rows: int
    simulate: Callable[[int, int], tuple[Columns, float]]  # from rows and a seed to a log and the truth
    command: str  # without the table


def run(case: Case, rows: int, seed: int, path: Path) -> list[float] | None:
    """The error, whether the interval covers, and its width; nothing for a refusal."""
    log, truth = case.simulate(rows, seed)
    lines = zip(*(column.tolist() for column in log.values()), strict=True)
    path.write_text(",".join(log) + "\n" + "".join(",".join(map(str, line)) + "\n" for line in lines))
    command = [os.environ["ELSEWISE_BINARY"], *case.command.split(), str(path), "--json", "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 3:
        return None
    if done.returncode != 0:
        raise SystemExit(f"{case.name}, seed {seed}: {done.stderr}")
    result = json.loads(done.stdout)
    low, high = result["interval"]
    return [result["estimate"] - truth, low <= truth <= high, high - low]


def measure(cases: list[Case], description: str | None, seeds: int = 300) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--rows", type=int, help="in place of each case's own")
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    arguments = parser.parse_args()
    print(f"{'case':44}{'rows':>7}{'refused':>9}{'bias':>9}{'(its se)':>9}{'spread':>9}  covers   width")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            if arguments.only not in case.name:
                continue
            rows = arguments.rows or case.rows
            runs = [run(case, rows, seed, Path(folder) / "log.csv") for seed in range(arguments.seeds)]
            answered = [result for result in runs if result]
            errors, covers, widths = np.array(answered or [[np.nan] * 3]).T
            print(
                f"{case.name:44}{rows:7}{len(runs) - len(answered):9}{errors.mean():+9.4f}"
                f"{errors.std() / len(errors) ** 0.5:9.4f}{errors.std():9.4f}{covers.mean():8.1%}"
                f"{np.median(widths):8.3f}",
                flush=True,
            )
