"""How often blame finds a planted fault in a simulated agent, and the model calls that it spends."""

import argparse
import os
import subprocess
from pathlib import Path

BINARY = Path(os.environ.get("ELSEWISE_BINARY") or Path(__file__).parents[2] / "build" / "elsewise")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="seeded runs a family")
    subprocess.run([BINARY.with_name("bench_blame"), str(parser.parse_args().runs)], check=True)


if __name__ == "__main__":
    main()
