"""Runs scenario files as pytest tests: those named on the command line or, with --elsewise, all it finds."""

import json
import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from elsewise import _binary

FILES = pytest.StashKey[list[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("elsewise")
    group.addoption("--elsewise", action="store_true", help="also run the scenario files in the test folders")
    group.addoption("--elsewise-args", default="", metavar="OPTIONS", help="options for `elsewise test`")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ScenarioFile | None":
    # Scenarios call a model, so a plain `pytest` leaves them alone.
    is_wanted = parent.config.getoption("--elsewise") or parent.session.isinitpath(file_path)
    if not is_wanted or file_path.suffix not in (".yaml", ".yml"):
        return None
    text = file_path.read_text(errors="replace")
    keys = set(re.findall(r"\b(run|expect|at|agent)[\"']?\s*:", text))
    if "run" not in keys or len(keys) == 1:
        return None
    return ScenarioFile.from_parent(parent, path=file_path)


def scenarios(config: pytest.Config, *words: str | Path) -> list[dict[str, Any]]:
    options = shlex.split(config.getoption("--elsewise-args"))
    command = [_binary.find(), "test", "--json", *words, *options]
    done = subprocess.run(command, capture_output=True, text=True, cwd=config.invocation_params.dir)
    answer = json.loads(done.stdout or "{}")
    if "scenarios" not in answer:
        pytest.fail(done.stderr, pytrace=False)
    return list(answer["scenarios"])


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator["Scenario"]:
        listed = scenarios(self.config, self.path, "--list")
        self.config.stash.setdefault(FILES, []).append(self.path)
        for scenario in listed:
            item = Scenario.from_parent(self, name=scenario["name"])
            item.line = scenario["line"]
            item.extra_keyword_matches.update(scenario["tags"])
            yield item


class Scenario(pytest.Item):
    line = 1

    def runtest(self) -> None:
        # Every collected file is named, so that they share one allowance for a false failure.
        (result,) = scenarios(self.config, *self.config.stash[FILES], "--only", f"{self.path}::{self.name}")
        self.user_properties += [(key, result[key]) for key in ("verdict", "trials", "model_calls")]
        if result["verdict"] != "pass":
            pytest.fail(f"{result['verdict']}: {result['details']}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name
