"""Public logs of every format: their counts, and their trip through each export and back."""

import csv
import json
import re
from collections import Counter

import pytest
from conftest import ROOT

TRACES = ROOT.parent / "shared" / "traces"
COUNTS = ["model_calls", "tool_calls", "tool_results"]


@pytest.fixture
def expected(shared):
    with open(TRACES / "expected.tsv") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_every_file_imports_with_its_expected_counts(cli, expected, tmp_path):
    wrong = []
    for number, row in enumerate(expected):
        result = cli("import", TRACES / row["file"], "--store", tmp_path / f"{number}.db")
        runs = result["runs"]
        found = [
            result.status,
            result["not_understood"],
            len(runs),
            *(sum(r[c] for r in runs) for c in COUNTS),
        ]
        wanted = [2 if row["runs"] == "0" else 0, 0, *(int(row[c]) for c in ["runs", *COUNTS])]
        if row["outcome"].startswith("reward"):
            found.append(Counter(r["outcome"]["score"] for r in runs))
            wanted.append({float(v): int(n) for v, n in re.findall(r"([\d.]+) x(\d+)", row["outcome"])})
        if row["outcome"].startswith("exit_status"):
            found.append((runs[0]["tags"]["exit_status"], runs[0]["outcome"]))
            wanted.append((row["outcome"].split("=")[1], None))
        if found != wanted:
            wrong.append((row["file"], found, wanted, result["problems"][:2]))
    assert wrong == []


def test_a_folder_imports_once_and_passes_over_what_is_no_log(cli, expected):
    first = cli("import", TRACES)
    assert len(first["runs"]) == sum(int(row["runs"]) for row in expected)
    assert first["added"] == len(first["runs"]) - 1  # retail_single.json is also in retail_29_failures.json
    assert [error["file"] for error in first["errors"]] == [str(TRACES / "inspect/no_samples.json")]
    assert str(TRACES / "README.md") in first["skipped"]
    again = cli("import", TRACES)
    assert again["added"] == 0
    assert [r["run"] for r in again["runs"]] == [r["run"] for r in first["runs"]]


def comparable(path):
    """An ATIF export, which holds all of a run, less the id that the store gave it."""
    return [re.sub(r'"(session|trajectory)_id":"[^"]*"', "", line) for line in path.read_text().split("\n")]


@pytest.mark.parametrize("format", ["atif", "otlp"])
def test_exports_import_back_unchanged(cli, shared, tmp_path, format):
    first = [run for run in cli("import", TRACES)["runs"] if run["new"]]
    cli.ok("export", "-o", tmp_path / "before.jsonl")
    cli.ok("export", "--format", format, "-o", tmp_path / "trip")
    other = ["--store", tmp_path / "other.db"]
    second = cli.ok("import", tmp_path / "trip", *other)["runs"]
    cli.ok("export", "-o", tmp_path / "after.jsonl", *other)
    assert [[r[c] for c in COUNTS] for r in second] == [[r[c] for c in COUNTS] for r in first]
    pairs = zip(
        first, comparable(tmp_path / "before.jsonl"), comparable(tmp_path / "after.jsonl"), strict=False
    )
    assert [run["name"] for run, before, after in pairs if before != after] == []


def test_exports_fit_their_published_schemas(cli, shared, tmp_path):
    from atif import Trajectory
    from google.protobuf.json_format import ParseDict
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    runs = [run for run in cli("import", TRACES)["runs"] if run["new"]]
    cli.ok("export", "-o", tmp_path / "all.jsonl")
    with open(tmp_path / "all.jsonl") as lines:
        assert len([Trajectory.model_validate_json(line) for line in lines]) == len(runs)

    names = {run["file"]: run["run"] for run in runs}.values()
    document = json.loads(cli.ok("export", *names, "--format", "otlp")["content"])
    assert len(ParseDict(document, TracesData()).resource_spans) == len(names)
    for resource in document["resourceSpans"]:
        for span in resource["scopeSpans"][0]["spans"]:
            assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{16}", f"{span['traceId']} {span['spanId']}")
            assert 0 < int(span["startTimeUnixNano"]) <= int(span["endTimeUnixNano"])


def test_the_table_of_the_airline_runs_matches_one_derived_independently(cli, shared):
    cli.ok("import", TRACES / "tau_bench/gpt-4o-airline.json")
    ours = csv.DictReader(cli.ok("export", "--format", "table")["content"].splitlines())
    with open(TRACES / "tables/tau_airline_gpt4o_runs.csv") as file:
        theirs = [(r["task_id"], r["trial"], r["tool_errors"]) for r in csv.DictReader(file)]
    assert sorted((r["task"], r["trial"], r["tool_errors"]) for r in ours) == sorted(theirs)


def test_two_producers_logs_of_one_run_are_equal(cli, shared):
    runs = cli.ok("import", *TRACES.glob("atif/hermes*"))["runs"]
    assert cli.ok("diff", *(run["run"] for run in runs))["identical"]
