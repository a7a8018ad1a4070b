"""`estimate` on the store's own runs, and `crosscheck`, which sets that beside replays."""

import json
import random

import pytest
from standin import Reply, StandIn
from verifier_join import demo, script


def test_two_commands_show_the_airline_gap_and_what_is_left_of_it_within_a_task(cli, shared):
    cli.ok("import", shared / "traces/tau_bench/gpt-4o-airline.json")
    question = ["--treatment", "tool_error", "--outcome", "passed", "--adjust", "task"]
    result = cli.ok("estimate", *question, "--overlap-only")
    assert result["naive"] == pytest.approx(-0.207, abs=0.0005)
    assert (result["estimate"], result["n"]) == (pytest.approx(0.030, abs=0.0005), 44)
    assert {result["receipt"][line]["status"] for line in ("assignment", "effect")} == {"unresolved"}


def call(name, is_error=False):
    return [
        {"role": "assistant", "content": [{"type": "tool_use", "id": name, "name": name, "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": name, "is_error": is_error}]},
    ]


def test_only_what_was_settled_before_the_treatment_may_be_adjusted_for(cli, store):
    rng = random.Random(0)
    runs = [
        {
            "messages": call("lookup", i % 3 == 0) + call("verify") * (i % 2) + call("pay", i % 5 == 0),
            "reward": rng.randrange(2),
            "metadata": {"arm": i % 2, "exit_status": "done"},
        }
        for i in range(60)
    ]
    cli.write("log.json", json.dumps(runs))
    cli.ok("import", "log.json")

    def estimate(treatment, *more):
        return cli("estimate", store, "--treatment", treatment, "--outcome", "passed", *more)

    assert estimate("used.verify", "--adjust", "error.lookup").status == 0
    for later in ("error.pay", "tool_error", "log(tool_calls)", "exit_status"):
        assert "measured after the treatment" in estimate("used.verify", "--adjust", later)["error"]
    assert estimate("arm", "--adjust", "error.lookup").status == 3
    assert estimate("arm", "--segment", "tool_errors").status == 3


def test_the_verifier_s_log_misleads_and_its_replays_cover_the_truth(cli, workspace, tmp_path):
    demo.set_up(workspace, tmp_path / "log.jsonl")
    cli.ok("import", tmp_path / "log.jsonl")
    with StandIn(script.policy) as model:
        words = [*demo.QUESTION, *demo.ARMS, *demo.ENVIRONMENT]
        result = cli.ok("crosscheck", *words, env=model.variables)
    assert result["naive"]["interval"][1] < script.TRUE_EFFECT
    assert result["adjusted"]["interval"][1] < script.TRUE_EFFECT
    assert result["replay"]["interval"][0] < script.TRUE_EFFECT < result["replay"]["interval"][1]
    assert result["verdict"] == "hidden_confounding"
    assert result["receipt"]["adjustment"]["status"] == "unresolved"


HINTS = ["--treatment", "hint", "--at", "tool:ask", "--result", "hint", "--grade", "grep -q right"]


@pytest.fixture
def hinted(cli):
    """A log in which every other run got a hint, and passed because of it."""
    runs = [
        {
            "model": "m",
            "messages": [{"role": "user", "content": f"Question {i}"}, *call("ask")],
            "reward": i % 2,
            "metadata": {"hint": i % 2},
        }
        for i in range(80)
    ]
    cli.write("log.json", json.dumps(runs))
    cli.ok("import", "log.json")
    with StandIn(lambda seen, rng: Reply("right" if seen.result("ask") == "hint" else "wrong")) as model:
        cli.env.update(model.variables)
        yield model


def test_an_honest_log_agrees_once_the_sample_is_large_enough_to_show_it(cli, hinted):
    few = cli("crosscheck", *HINTS, "--control-result", "none", "--sample", 5, status=3)
    assert (few["verdict"], few["naive"]["estimate"], few["replay"]["estimate"]) == ("undecided", 1, 1)
    more = cli.ok("crosscheck", *HINTS, "--control-result", "none", "--sample", 60)
    assert (more["verdict"], more["model_calls"]) == ("agree", 2 * 55)


def test_without_a_control_change_only_untreated_runs_are_replayed(cli, hinted):
    result = cli("crosscheck", *HINTS, "--sample", 8)
    assert (result["population"], result["adjusted"]["estimate"]) == ("untreated", 1)
    untreated = {run["run"] for run in cli.ok("runs", "--tag", "hint=0")["runs"]}
    assert {run["run"] for run in result["replay"]["runs"]} <= untreated


def test_a_model_that_has_changed_since_the_log_is_told_from_confounding(cli, hinted):
    hinted.policy = lambda seen, rng: Reply("wrong")
    result = cli.ok("crosscheck", *HINTS, "--control-result", "none", "--sample", 30)
    assert result["verdict"] == "unfaithful_replay"
