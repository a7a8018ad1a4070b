"""How often the default 95% interval of `elsewise estimate` covers the truth, over many seeds."""

import argparse
import json
import os
import subprocess
from typing import Any

import numpy as np
from log_generators import GENERATORS, Log

REFUSED = 3


def estimate(log: Log) -> dict[str, Any] | None:
    """The command's answer, or None if it refused."""
    rows = zip(*(column.tolist() for column in log.columns.values()), strict=True)
    table = "\n".join([",".join(log.columns), *(",".join(map(str, row)) for row in rows)])
    covariates = ",".join(name for name in log.columns if name not in ("t", "y", "user"))
    question = ["--treatment", "t", "--outcome", "y", "--adjust", covariates, *log.options]
    command = [os.environ["ELSEWISE_BINARY"], "estimate", "-", "--json", *question]
    done = subprocess.run(command, input=table, capture_output=True, text=True)
    if done.returncode == REFUSED:
        return None
    done.check_returncode()
    answer: dict[str, Any] = json.loads(done.stdout)
    return answer


def report(name: str, rows: int, seeds: range) -> None:
    results = []
    for seed in seeds:
        log = GENERATORS[name][0](rows, seed)
        if answer := estimate(log):
            low, high = answer["interval"]
            errors = answer["estimate"] - log.truth, answer["naive"] - log.truth
            results.append((low <= log.truth <= high, *errors, answer["se"], high - low))
    covered, error, naive_error, se, width = np.array(results).T
    print(
        f"{name:13}{rows:7} rows  covered {covered.sum():.0f}/{len(seeds)}  "
        f"refused {len(seeds) - len(results)}  bias {error.mean():+.4f} (naive {naive_error.mean():+.4f})  "
        f"spread {error.std():.4f}  mean se {se.mean():.4f}  mean width {width.mean():.4f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GENERATORS, action="append")
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rows", type=int, help="in place of each generator's own size")
    args = parser.parse_args()
    for name in args.only or GENERATORS:
        report(name, args.rows or GENERATORS[name][1], range(args.first_seed, args.first_seed + args.seeds))


if __name__ == "__main__":
    main()
