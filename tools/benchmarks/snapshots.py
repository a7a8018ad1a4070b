"""Capturing and restoring a workspace, beside git doing the same to the same files."""

import argparse
import os
import random
import resource
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

BINARY = Path(os.environ.get("ELSEWISE_BINARY") or Path(__file__).parents[2] / "build" / "elsewise")
ROUNDS = 15


class Cost(NamedTuple):
    cpu_ms: float
    wall_ms: float
    peak_mb: float = 0
    store_bytes: float = 0


Do = Callable[[str], Cost]


@contextmanager
def elsewise(folder: Path) -> Iterator[Do]:
    command = [BINARY.with_name("bench_snapshots"), folder.with_suffix(".store"), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:

        def do(what: str) -> Cost:
            assert driver.stdin and driver.stdout
            print(what, file=driver.stdin, flush=True)
            return Cost(*map(float, driver.stdout.readline().split()))

        yield do


@contextmanager
def git(folder: Path) -> Iterator[Do]:
    """The least that git needs for the job: no commits, no hooks and no configuration."""
    env = {"PATH": os.environ["PATH"], "GIT_DIR": f"{folder}.git", "GIT_WORK_TREE": str(folder)}
    trees: list[str] = []

    def run(*words: str) -> str:
        return subprocess.check_output(["git", *words], cwd=folder, env=env, text=True).strip()

    def children_cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def do(what: str) -> Cost:
        cpu, wall = children_cpu(), time.perf_counter()
        if what == "capture":
            run("add", "--all", "--force")
            trees.append(run("write-tree"))
        else:
            run("read-tree", "--reset", "-u", trees[0])
            run("clean", "-fdxq")
        return Cost(1e3 * (children_cpu() - cpu), 1e3 * (time.perf_counter() - wall))

    run("init", "--quiet", "--initial-branch=main")
    yield do


def make_files(folder: Path, count: int, mean_bytes: int) -> list[Path]:
    """Files of made-up words, a hundred to a folder, with sizes as skewed as a source tree's."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 10))) for _ in range(5000)]
    text = " ".join(rng.choices(words, [1 / rank for rank in range(1, 5001)], k=1_000_000))
    paths = [folder / f"{i // 1000}/{i // 100}/{i}.txt" for i in range(count)]
    for path in paths:
        size = round(rng.expovariate(1 / mean_bytes))
        start = rng.randrange(len(text) - size)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text[start : start + size])
    time.sleep(1)  # git reads a file again and again while it is as new as the index
    return paths


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def measure(do: Do, paths: list[Path]) -> dict[str, Cost]:
    rng = random.Random(2)
    first = do("capture")
    unchanged, steps, restores = [], [], []
    for _ in range(ROUNDS):
        originals = {path: path.read_bytes() for path in rng.sample(paths, 3)}
        for path, original in originals.items():
            path.write_bytes(original + b" changed")
        steps.append(do("capture"))
        unchanged.append(do("capture"))
        restores.append(do("restore"))
        assert all(path.read_bytes() == original for path, original in originals.items())
    return {
        "first snapshot": first,
        "nothing changed": median(unchanged),
        "3 files changed": median(steps),
        "restore": median(restores),
    }


def compare(count: int, megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "workspace"
        paths = make_files(folder, count, megabytes * 10**6 // count)
        with elsewise(folder) as do:
            ours = measure(do, paths)
        with git(folder) as do:
            theirs = measure(do, paths)
    last = ours["restore"]
    sizes = f"store {last.store_bytes / 1e6:.0f} MB, memory {last.peak_mb:.0f} MB"
    print(f"{count:,} files, {megabytes} MB: {sizes}")
    print(f"  {'':16}{'CPU ms':>10}{'git':>10}{'ratio':>8}{'wall ms':>12}{'git':>10}{'ratio':>8}")
    for name, our in ours.items():
        their = theirs[name]
        print(
            f"  {name:16}{our.cpu_ms:10.3f}{their.cpu_ms:10.1f}{their.cpu_ms / our.cpu_ms:8.1f}"
            f"{our.wall_ms:12.3f}{their.wall_ms:10.1f}{their.wall_ms / our.wall_ms:8.1f}"
        )


def database(folder: Path) -> None:
    folder.mkdir()
    with closing(sqlite3.connect(folder / "orders.db", isolation_level=None)) as db, elsewise(folder) as do:
        db.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE orders (id INTEGER PRIMARY KEY, total, note);
            CREATE INDEX by_total ON orders (total);
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 210000)
            INSERT INTO orders SELECT i, i * 7919 % 10007, randomblob(200) FROM n;
            PRAGMA wal_checkpoint(TRUNCATE);
        """)
        costs = [do("capture")]
        for row in range(1, ROUNDS + 1):
            db.execute("UPDATE orders SET total = total + 5000 WHERE id = ?", [row * 13_000])
            costs.append(do("capture"))
        added = (costs[-1].store_bytes - costs[0].store_bytes) / ROUNDS
        print(f"An open database of {(folder / 'orders.db').stat().st_size / 1e6:.0f} MB")
        print(f"  one changed row: {added / 1e3:.0f} KB and {median(costs[1:]).cpu_ms:.1f} CPU ms")
        print(f"  nothing changed: {median([do('capture') for _ in range(ROUNDS)]).cpu_ms:.3f} CPU ms")
        print(f"  restore: {do('restore').cpu_ms:.0f} CPU ms")
        print(f"A commit of two objects and a part: {do('commit').cpu_ms:.0f} CPU microseconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--megabytes", type=int, default=200)
    arguments = parser.parse_args()
    for count in arguments.files:
        compare(count, arguments.megabytes)
    with tempfile.TemporaryDirectory() as temporary:
        database(Path(temporary) / "workspace")


if __name__ == "__main__":
    main()
