"""Coverage of the replay intervals, and the error rates of a suite's gates, on simulated agents."""

import os
import subprocess
from pathlib import Path

BINARY = Path(os.environ.get("ELSEWISE_BINARY") or Path(__file__).parents[2] / "build" / "elsewise")


def main() -> None:
    subprocess.run([BINARY.with_name("bench_replay_statistics")], check=True)


if __name__ == "__main__":
    main()
