"""`elsewise policy`: worked examples, logs with a known truth, refusals, and published answers."""

import csv
import json
import random
from collections import Counter

import elsewise
import pandas as pd
import pytest
from conftest import BINARY, ROOT
from pytest import approx

# p is the chance of the action taken. The right reward model is m0 and m1; high1 is 5 points too high.
TICKETS = """\
    risk,agent,resolved,n,p,flat,m0,m1,high1,rule
    low,assistant,1,9,0.1,0.4,0.8,0.9,0.95,control
    low,assistant,0,1,0.1,0.4,0.8,0.9,0.95,control
    low,control,1,72,0.9,0.6,0.8,0.9,0.95,control
    low,control,0,18,0.9,0.6,0.8,0.9,0.95,control
    high,assistant,1,45,0.9,0.4,0.4,0.5,0.55,assistant
    high,assistant,0,45,0.9,0.4,0.4,0.5,0.55,assistant
    high,control,1,4,0.1,0.6,0.4,0.5,0.55,assistant
    high,control,0,6,0.1,0.6,0.4,0.5,0.55,assistant
"""


def write_rows(cli, rows, name="log.csv"):
    with open(cli.workspace / name, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return name


def covers(estimate, truth):
    return estimate["interval"][0] <= truth <= estimate["interval"][1]


@pytest.fixture
def tickets(cli):
    def run(options, status=0, text=TICKETS):
        path = cli.write("tickets.csv", text)
        words = f"--count n --action agent --reward resolved {options}".split()
        return cli("policy", path, *words, status=status)

    return run


def test_right_probabilities_correct_a_wrong_reward_model(tickets):
    result = tickets("--always assistant --probability p --reward-model assistant=high1")
    assert [result["methods"][name]["estimate"] for name in ("direct", "ips", "dr")] == approx(
        [0.75, 0.7, 0.7]
    )
    assert result["ess"] == approx(36)
    assert result["logged"]["estimate"] == approx(0.65)
    assert result["warnings"] == []


def test_a_data_frame_gives_what_the_command_does(cli, tickets, monkeypatch):
    monkeypatch.setenv("ELSEWISE_BINARY", str(BINARY))
    printed = tickets("--always assistant --probability p --reward-model assistant=high1").json
    path = cli.workspace / "tickets.csv"
    frame = pd.read_csv(path)
    question = dict(count="n", action="agent", reward="resolved", probability="p")
    for table in (frame, path):
        assert (
            elsewise.policy(table, **question, always="assistant", reward_model=dict(assistant="high1"))
            == printed
        )
    assert elsewise.policy(frame, **question, uniform=True)["methods"]["ips"]["estimate"] == approx(0.65)
    with pytest.raises(elsewise.Refused, match="human"):
        elsewise.policy(frame, **question, always="human")
    with pytest.raises(ValueError, match="Did you mean 'risk'"):
        elsewise.policy(frame, **question, uniform=True, adjust=["rsik"])


def test_a_right_reward_model_corrects_wrong_probabilities(tickets):
    assert tickets("--always assistant --probability flat --reward-model assistant=m1")["estimate"] == approx(
        0.7
    )
    both_wrong = tickets("--always assistant --probability flat --reward-model assistant=high1")
    assert both_wrong["estimate"] == approx(0.6875)


def test_probabilities_that_cannot_be_right_leave_the_value_unresolved(tickets):
    result = tickets("--always assistant --probability flat", text=TICKETS.replace(",0.4,0.", ",0.3,0."))
    assert "weights average 1.67" in result["warnings"][0]
    assert result["receipt"]["effect"]["status"] == "unresolved"


def test_with_only_a_context_the_value_is_standardized(tickets):
    assert tickets("--always assistant --adjust risk")["estimate"] == approx(0.7)
    assert tickets("--uniform --adjust risk")["estimate"] == approx(0.65)


def test_the_tickets_scenario_is_read_as_it_stands(cli):
    options = "--trials handled --action arm --reward resolved --adjust risk --always assistant"
    result = cli.ok("policy", ROOT / "scenarios" / "tickets" / "tickets.csv", *options.split())
    assert result["estimate"] == approx(0.7)


def test_a_policy_gives_one_value_however_it_is_written(cli, tickets):
    cli.write("rules.csv", "risk,agent\nlow,control\nhigh,assistant\n")
    cli.write("shares.csv", "agent;risk;probability\ncontrol;low;1,0\nassistant;high;1,0\nhuman;high;0,0\n")
    for target in ("--choose rule", "--target-file rules.csv", "--target-file shares.csv"):
        assert tickets(f"{target} --adjust risk")["estimate"] == approx(0.65)
    mixed = tickets("--target assistant=m0 --adjust risk")
    assert mixed["estimate"] == approx((0.8 * 0.9 + 0.2 * 0.8 + 0.4 * 0.5 + 0.6 * 0.4) / 2)


def test_a_policy_table_with_a_hole_or_a_wrong_sum_is_rejected(cli, tickets):
    cli.write("rules.csv", "risk,agent\nlow,control\n")
    assert "risk is high" in tickets("--target-file rules.csv --adjust risk", status=2)["error"]
    cli.write("rules.csv", "agent,probability\ncontrol,0.5\nassistant,0.3\n")
    assert "add up to 0.8" in tickets("--target-file rules.csv --adjust risk", status=2)["error"]


def test_an_action_that_the_log_never_tried_is_refused(tickets):
    result = tickets("--always assistent --probability p", status=3)
    assert "never tried" in result["error"]
    assert "'assistant'" in result["remedy"]


def test_an_action_that_one_stratum_never_tried_is_refused(tickets):
    text = TICKETS[: TICKETS.index("    high,control")]
    assert "'control' where risk is high" in tickets("--always control --adjust risk", 3, text)["error"]
    certain = text.replace("45,0.9", "45,1")
    assert "certain to take 'assistant'" in tickets("--always control --probability p", 3, certain)["error"]
    assert "weights average 0.53" in tickets("--always control --probability p", 3, text)["error"]
    assert tickets("--always assistant --adjust risk", text=text)["estimate"] == approx(13.5 / 19)


def test_a_log_that_does_not_say_how_it_chose_is_refused(tickets):
    assert "--randomized" in tickets("--always assistant", status=3)["remedy"]
    assert tickets("--always assistant --randomized")["estimate"] == approx(0.54)


def test_missing_rewards_widen_the_interval_to_any_filling(tickets):
    def value(reward):
        text = TICKETS.replace("high,assistant,0,45", f"high,assistant,{reward},45")
        return tickets("--always assistant --probability p --reward-model assistant=m1", text=text)

    unknown = value("")
    assert unknown["missing"] == 45
    assert unknown["interval"] == approx([value(0)["interval"][0], value(1)["interval"][1]])
    assert unknown["receipt"]["missing"]["status"] == "unresolved"


def test_a_few_successes_do_not_give_a_sure_interval(cli):
    log = write_rows(cli, [{"a": int(i < 8), "r": int(i < 8), "p": 0.1 if i < 8 else 0.9} for i in range(80)])
    result = cli.ok("policy", log, *["--action", "a", "--reward", "r", "--probability", "p", "--always", "1"])
    assert result["interval"][0] < 0.025 ** (1 / 8)


def bandit_log(rows, seed, chance):
    draw = random.Random(seed)
    log = []
    for _ in range(rows):
        size = draw.random()
        model = draw.choice(["small", "medium", "large"])
        log.append(
            {"size": round(size, 3), "model": model, "solved": int(draw.random() < chance(size, model))}
        )
    return log


LEARN = ["--action", "model", "--reward", "solved", "--adjust", "size", "--learn"]


def test_a_learned_policy_finds_the_better_action_in_each_region(cli):
    log = bandit_log(
        4000, 1, lambda size, model: 0.8 if model == ("large" if size > 0.5 else "small") else 0.4
    )
    result = cli.ok("policy", write_rows(cli, log), *LEARN, "-o", "choices.jsonl")
    choices = [json.loads(line) for line in (cli.workspace / "choices.jsonl").read_text().splitlines()]
    right = [c["action"] == ("large" if log[c["row"] - 1]["size"] > 0.5 else "small") for c in choices]
    assert sum(right) / len(right) > 0.9
    assert result["n"] == sum(choice["held_out"] for choice in choices) == 2000
    assert covers(result.json, 0.4 + 0.4 * sum(right) / len(right))
    assert cli("policy", "log.csv", *LEARN, "-o", "log.csv", status=2)["error"].endswith(
        "write over the table"
    )


def test_a_policy_learned_from_noise_earns_nothing(cli):
    result = cli.ok("policy", write_rows(cli, bandit_log(2000, 2, lambda *_: 0.5)), *LEARN)
    assert covers(result["gain"], 0)


def episode_log(episodes, seed):
    """A check earns nothing, but makes the next answer likelier to be right. An answer ends the episode."""
    draw = random.Random(seed)
    log = []
    for episode in range(episodes):
        for step in range(3):
            act = "check" if draw.random() < 0.5 else "answer"
            reward = int(act == "answer" and draw.random() < 0.3 + 0.3 * step)
            plan = "check" if step < 2 else "answer"
            log.append({"run": episode, "step": step, "act": act, "reward": reward, "p": 0.5, "plan": plan})
            if act == "answer":
                break
    draw.shuffle(log)
    return log


def test_episodes_of_any_length_and_in_any_order_recover_the_return(cli):
    options = (
        "--action act --reward reward --probability p --choose plan --episode run --step step --discount 0.9"
    )
    result = cli.ok("policy", write_rows(cli, episode_log(3000, 3)), *options.split())
    for name in ("dr", "sndr", "ips", "snips", "trajectory"):
        assert covers(result["methods"][name], 0.9 * 0.9**2), name
    assert result["se"] < result["methods"]["ips"]["se"] / 2


def click_log(queries, seed):
    """Looks fall as 1 / rank. The best item is last, and each list swaps its top with a random rank."""
    draw = random.Random(seed)
    log = []
    for query in range(queries):
        other = draw.randint(1, 3)
        for rank, relevance in enumerate([0.3, 0.5, 0.9], 1):
            shown = {1: other, other: 1}.get(rank, rank)
            click = int(draw.random() < relevance / shown)
            log.append({"q": query, "old": rank, "shown": shown, "new": 4 - rank, "click": click})
    return log


RANKING = "--query q --rank shown --target-rank new --reward click --metric rank-sum"


def test_a_ranking_is_valued_with_examination_given_or_estimated(cli):
    log = write_rows(cli, click_log(5000, 4))
    given = cli.ok("policy", log, *RANKING.split(), "--examination-power", 1)
    estimated = cli.ok("policy", log, *RANKING.split(), "--original-rank", "old")
    truth = 0.9 * 1 + 0.5 * 2 + 0.3 * 3
    assert covers(given.json, truth)
    assert covers(estimated.json, truth)
    assert estimated["examination"] == approx([1, 1 / 2, 1 / 3], abs=0.03)
    assert given["naive"] < 0.7 * truth


def test_a_ranking_without_swaps_or_with_unseen_items_is_refused(cli):
    log = click_log(200, 5)
    unswapped = cli("policy", write_rows(cli, log), *RANKING.split(), "--original-rank", "shown", status=3)
    assert "rank 2" in unswapped["error"]
    log[0]["shown"] = ""
    unseen = cli("policy", write_rows(cli, log), *RANKING.split(), "--examination-power", 1, status=3)
    assert "never showed" in unseen["error"]


@pytest.fixture
def published(shared):
    cases = json.loads((shared / "tables" / "expected.json").read_text())["cases"]
    return {case["id"]: case | {"path": shared / "tables" / case.get("file", "")} for case in cases}


def with_item_model(path):
    """Adds the reference's reward model: each item's shrunken click rate in the other four folds."""
    rows = list(csv.DictReader(path.read_text().splitlines()))
    for fold in range(5):
        others = [row for i, row in enumerate(rows) if i % 5 != fold]
        views = Counter(row["item_id"] for row in others)
        clicks = Counter(row["item_id"] for row in others if row["click"] == "1")
        prior = 100 * clicks.total() / len(others)
        for row in rows[fold::5]:
            row.update(
                {f"m{item}": (clicks[str(item)] + prior) / (views[str(item)] + 100) for item in range(34)}
            )
    return rows


@pytest.mark.parametrize("name", ["obd.random", "obd.bts"])
def test_the_open_bandit_answers_are_met(cli, published, name):
    case = published[name]
    target = (
        ["--uniform"]
        if name == "obd.bts"
        else ["--target-file", case["path"].with_name(case["target_policy"])]
    )
    model = ",".join(f"{item}=m{item}" for item in range(34))
    options = f"--action item_id --reward click --probability propensity_score --cap 5 --reward-model {model}"
    result = cli.ok("policy", write_rows(cli, with_item_model(case["path"])), *options.split(), *target)
    methods = result["methods"]
    got = {name: methods[name]["estimate"] for name in ("ips", "snips", "dr", "sndr")}
    got |= {f"{name}_se": methods[name]["se"] for name in ("ips", "snips", "dr")}
    got |= {"dm": methods["direct"]["estimate"], "ips_cap_5": result["capped"]["ips"]["estimate"]}
    assert got | {"ess": result["ess"], "max_weight": result["max_weight"]} == approx(
        case["expected"], rel=1e-6
    )


def test_the_sequential_answers_are_met(cli, published):
    case = published["episodes.sequential"]
    options = "--action action --reward reward --episode episode --step step --discount 0.95"
    options += " --logging 1=logging_p1 --target 1=target_p1"
    methods = cli.ok("policy", case["path"], *options.split(), "--reward-model", "0=q0,1=q1")["methods"]
    expected = case["expected"]
    for ours, theirs in {"trajectory": "trajectory", "ips": "per_decision", "dr": "dr"}.items():
        assert {key: methods[ours][key] for key in ("estimate", "se")} == approx(expected[theirs], rel=1e-6)
    assert methods["snips"]["estimate"] == approx(expected["per_decision_normalized"], rel=1e-6)
    assert methods["direct"]["estimate"] == approx(expected["dm"], rel=1e-6)
    assert covers(
        cli.ok("policy", case["path"], *options.split(), "--adjust", "state").json, expected["truth"]
    )


@pytest.mark.parametrize("metric", ["dcg", "rank_sum"])
def test_the_position_bias_answers_are_met(cli, published, metric):
    case = published["clicks.position_bias"]
    options = (
        "--query query --rank logged_rank --target-rank target_rank --reward click --examination-power 1"
    )
    result = cli.ok("policy", case["path"], *options.split(), "--metric", metric.replace("_", "-"))
    assert {key: result[key] for key in ("estimate", "se")} == approx(case["expected"][metric], rel=1e-6)
    assert covers(result.json, case["expected"][f"{metric}_truth"])
    assert metric != "dcg" or result["naive"] == approx(case["expected"]["dcg_naive"], rel=1e-6)
