"""Every command on a small store and on a large one, each beside the least work that its job takes."""

import json
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import readers
from headless import viewing
from readers import LIBRARY, PYTHON
from rig import AGENTS, BINARY, Rig, rig
from standin import StandIn
from stopwatch import Stopwatch
from verifier_join import demo, script

CHANGE = ("--at", 2, "--result", "changed")
SCENARIO = {"run": "short", "at": 2, "expect": {"never_called": "write"}, "budget": {"trials": 10}}


@dataclass
class Size:
    steps: int
    packages: tuple[str, ...]  # of the standard library, to fill the workspace
    trials: int
    logged_runs: int


SMALL = Size(steps=10, packages=("json",), trials=20, logged_runs=200)
LARGE = Size(
    steps=1000,
    packages=("asyncio", "email", "encodings", "http", "importlib", "json", "multiprocessing", "xml"),
    trials=10_000,
    logged_runs=10_000,
)


@dataclass
class Floor:
    name: str
    work: Callable[[], object]


# A command's title, the command, and its floor.
Row = tuple[str, Callable[[], object], Floor]


def fill(bench: Rig, size: Size) -> None:
    many = (sys.executable, AGENTS / "sdk_steps.py", "reentrant", 11)
    bench.elsewise("record", "--name", "many", "--", *many)
    bench.elsewise("effect", "many", "--at", 10, "--result", "changed", "--pairs", size.trials // 2)
    readers.install(bench)
    for package in size.packages:
        shutil.copytree(LIBRARY / package, bench.workspace / "src" / package)
    demo.set_up(bench.workspace, bench.store.with_name("log.jsonl"), size.logged_runs)
    bench.store.with_name("scenario.yaml").write_text(json.dumps(SCENARIO))
    bench.store.with_name("log.dag").write_text("size -> {verify passed}\nverify -> passed\n")


def sql(store: Path, statement: str) -> None:
    with closing(sqlite3.connect(store)) as database:
        database.execute(statement).fetchall()


def parse_lines(path: Path) -> None:
    for line in path.read_text().splitlines():
        json.loads(line)


def list_in_viewer(bench: Rig) -> None:
    with viewing(BINARY, bench.workspace, bench.env) as url, urlopen(url.replace("/?", "/api/runs?")) as runs:
        runs.read()


def rows(bench: Rig, size: Size) -> Iterator[Row]:
    """In an order in which each finds what it needs in the store."""

    def row(title: str, floor: Floor, *words: object) -> Row:
        return title, partial(bench.output, BINARY, title.split()[0].rstrip(","), *words), floor

    def program(name: str, *words: object) -> Floor:
        return Floor(name, partial(bench.output, *words))

    long, short = ((*PYTHON, "reader_sdk.py", steps, 3000) for steps in (size.steps, 5))
    agent = program("the agent alone", *long)
    short_agent = program("the agent alone", *short)
    start = program("elsewise --version", BINARY, "--version")
    summaries = Floor("SQLite reads the summaries", partial(sql, bench.store, "SELECT summary FROM records"))
    log = Floor("Python parses the log", partial(parse_lines, bench.store.with_name("log.jsonl")))
    vacuum = Floor("SQLite's VACUUM", partial(sql, bench.store, "VACUUM"))
    check = Floor("SQLite's integrity_check", partial(sql, bench.store, "PRAGMA integrity_check"))
    question = ("--treatment", "used.verify", "--outcome", "passed", "--adjust", "size")
    logged = ("--tag", "format=conversation")

    yield row("import", log, "../log.jsonl")
    yield row("export, a table", log, "-o", "../log.csv", *logged)
    yield row("export, ATIF", log, "-o", "../log.json", *logged)
    yield row("export, OTLP", log, "-o", "../log.otlp.json", *logged)
    yield row("estimate", log, "../log.csv", *question)
    choice = ("--action", "used.verify", "--reward", "passed", "--adjust", "size", "--always", 1)
    yield row("policy", log, "../log.csv", *choice)
    yield row("graph", start, "../log.dag", "--treatment", "verify", "--outcome", "passed")
    sample = ("--where", "format=conversation", "--sample", 5, "--margin", 1, "--jobs", 1)
    server = program("its server alone", *PYTHON, "tools.py")
    yield row("crosscheck, a trial", server, *question, *demo.ARMS, *demo.ENVIRONMENT, *sample)

    yield row("record", agent, "--name", "long", "--grade", "exit", "--", *long)
    yield row("replay", agent, "long")
    yield row("fork", agent, "long", "--name", "other", *CHANGE)
    bench.elsewise("record", "--name", "short", "--grade", "exit", "--", *short)
    yield row("effect, a trial", short_agent, "short", *CHANGE, "--pairs", 5, "--jobs", 1)
    yield row("blame, a trial", short_agent, "short", "--grade", "false", "--min-effect", 0.9, "--jobs", 1)
    yield row("test, a trial", short_agent, "../scenario.yaml", "--jobs", 1)
    yield row("faults, a trial", short_agent, "short", "--kinds", "empty", "--pairs", 1, "--jobs", 1)

    yield row("runs", summaries)
    yield "view, to its list", partial(list_in_viewer, bench), summaries
    yield row("show", start, "long")
    yield row("show --step", start, "long", "--step", 5)
    yield row("diff", start, "long", "other")
    yield row("report", start, "long", "-o", "../long.html")
    yield row("report, with trials", start, "many", "-o", "../many.html")
    yield row("export, a recording", start, "long", "-o", "../long.elsewise")
    yield row("completion", start, "bash")

    yield row("verify", check)
    yield row("merge", vacuum, bench.store, "--store", "../merged.db")
    yield row("gc --trials", vacuum, "--trials")


def timings(watch: Stopwatch, size: Size) -> list[tuple[str, float, float, str]]:
    with rig() as bench, StandIn(script.policy) as model:
        bench.env.update(model.variables)
        fill(bench, size)
        return [
            (title, watch.ms_each(command, bench.store), watch.ms(floor.work), floor.name)
            for title, command, floor in rows(bench, size)
        ]


def main() -> None:
    watch = Stopwatch.from_arguments(__doc__)
    small, large = timings(watch, SMALL), timings(watch, LARGE)
    print(f"{'Milliseconds':24}{'small':>7}{'floor':>7}{'large':>9}{'floor':>7}")
    for (title, ms, floor_ms, floor), (_, large_ms, large_floor_ms, _) in zip(small, large, strict=True):
        print(f"{title:24}{ms:7.0f}{floor_ms:7.0f}{large_ms:9.0f}{large_floor_ms:7.0f}  {floor}")


if __name__ == "__main__":
    main()
