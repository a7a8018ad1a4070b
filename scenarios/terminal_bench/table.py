"""Turns Terminal-Bench's results, one agent a line, into a table with one row for each agent and task.

python table.py RESULTS.jsonl TASK_FEATURES.csv | elsewise estimate - ...
"""

import csv
import json
import sys
from pathlib import Path


def main() -> None:
    results, features = (Path(path).read_text(encoding="utf-8").splitlines() for path in sys.argv[1:])
    tasks = {task["instance_id"]: task for task in csv.DictReader(features)}
    for entry in map(json.loads, results):
        agent = {name: entry.get(name) for name in ("subject_id", "agent", "model")}
        for task, result in entry["responses"].items():
            counts = result if isinstance(result, dict) else {"successes": result, "trials": 1}
            print(json.dumps(agent | tasks[task] | counts))


if __name__ == "__main__":
    main()
