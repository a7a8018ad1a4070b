"""One set of cases that every SDK must pass, through the real harness."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT

AGENTS = Path(__file__).parent / "sdk_agents"


class Agent:
    def __init__(self, cli, command):
        self.cli = cli
        self.command = command

    def record(self, case, *options, **more):
        return self.cli.ok("record", *options, "--", *self.command, case, **more)["run"]

    def steps(self, run):
        return self.cli.ok("show", run)["steps"]

    def noted(self, run):
        (note,) = [step for step in self.steps(run) if step["name"] == "note"]
        return json.loads(note["arguments"])["seen"]

    def fork(self, run, *change):
        return self.cli.ok("fork", run, *change)["run"]

    def replays(self, run):
        return self.cli.ok("replay", run)["identical"]


@pytest.fixture(params=["python", "typescript"])
def agent(request, cli):
    if request.param == "python":
        shutil.copy(AGENTS / "agent.py", cli.workspace)
        return Agent(cli, ["python3", "agent.py"])
    package = cli.workspace / "node_modules" / "elsewise"
    shutil.copytree(ROOT / "tools" / "typescript" / "dist", package / "dist")
    shutil.copy(ROOT / "tools" / "typescript" / "package.json", package)
    shutil.copy(AGENTS / "agent.mjs", cli.workspace)
    return Agent(cli, ["node", "agent.mjs"])


@pytest.mark.parametrize(
    ("case", "seen"),
    [("basic", {"order": 7, "balance": 40}), ("state", [2026, True, [7], False]), ("nested", 20)],
)
def test_an_agent_works_without_the_harness(agent, case, seen):
    printed = subprocess.check_output([*agent.command, case], cwd=agent.cli.workspace, env=agent.cli.env)
    assert json.loads(printed) == seen


def test_a_call_is_recorded_with_named_arguments_and_the_outcome(agent):
    recorded = agent.cli.ok("record", "--", *agent.command, "basic")
    lookup = agent.steps(recorded["run"])[0]
    assert (lookup["name"], lookup["arguments"]) == ("lookup", '{"order":7}')
    assert lookup["result"] == '{"order":7,"balance":40}'
    assert (recorded["outcome"]["passed"], recorded["outcome"]["score"]) == (False, 40)
    assert agent.replays(recorded["run"])


def test_calls_that_overlapped_are_answered_in_the_recorded_order(agent):
    run = agent.record("overtaken")
    assert (agent.cli.workspace / "order.txt").read_text() == "21"
    assert agent.replays(run)


def test_a_substituted_result_reaches_the_agent(agent):
    fork = agent.cli.ok("fork", agent.record("basic"), "--at", "tool:lookup", "--result", '{"balance": 0}')
    assert fork["outcome"]["passed"]
    assert agent.noted(fork["run"]) == {"balance": 0}


def test_a_substituted_error_is_raised_as_the_type_that_it_names(agent):
    fork = agent.fork(agent.record("basic"), "--at", 1, "--error", "TypeError: no such order")
    assert agent.noted(fork) == {"caught": "no such order"}


def test_a_skipped_tool_raises_its_recorded_error(agent):
    run = agent.record("errors")
    assert agent.steps(run)[0]["result"] == "NotFound: no order 7"
    assert agent.noted(run) == "no order 7"
    assert agent.replays(run)


def test_only_a_tool_with_state_in_memory_runs_again_in_the_prefix(agent):
    recorded = agent.cli.ok("record", "--", *agent.command, "effects")
    fork = agent.cli.ok("fork", recorded["run"], "--at", "tool:checkpoint", "--result", "x")
    assert (recorded["outcome"]["score"], fork["outcome"]["score"], fork["outcome"]["passed"]) == (3, 1, True)


def test_declared_state_is_restored_in_place_with_its_types(agent):
    fork = agent.fork(agent.record("state"), "--at", "tool:checkpoint", "--result", "x")
    assert agent.noted(fork) == [2026, True, [7], False]


def test_concurrent_calls_keep_their_own_results(agent):
    run = agent.record("concurrent")
    assert agent.replays(run)
    (third,) = [step["step"] for step in agent.steps(run) if step["arguments"] == '{"n":3}']
    assert agent.noted(agent.fork(run, "--at", third, "--result", "-1")) == [0, 1, 4, -1, 16, 25, 36, 49]


def test_a_fork_inside_a_tool_changes_what_that_tool_returns(agent):
    run = agent.record("nested")
    assert agent.replays(run)
    assert agent.noted(agent.fork(run, "--at", "tool:inner", "--result", "5")) == 50


def test_a_tool_that_answers_differently_is_pinned(agent):
    assert agent.replays(agent.record("noisy"))


def test_draws_follow_the_seed_and_their_purpose_and_the_clock_is_replayed(agent):
    run = agent.record("world", "--seed", 1)
    first = agent.noted(run)
    assert agent.replays(run)
    assert first["now"] == pytest.approx(time.time(), abs=3600)
    assert 0 <= min(first["draws"]) < max(first["draws"]) < 1
    assert agent.noted(agent.record("world", "--seed", 1, env={"RETRIES": "3"}))["draws"] == first["draws"]
    assert agent.noted(agent.record("world", "--seed", 2))["draws"] != first["draws"]


def test_a_result_of_megabytes_survives(agent):
    run = agent.record("large")
    assert agent.noted(run) is True
    assert agent.replays(run)


def test_a_divergence_fails_the_replay_even_if_the_agent_catches_it(agent):
    assert not agent.cli("replay", agent.record("fickle"), status=1)["identical"]
