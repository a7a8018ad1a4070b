"""`elsewise estimate`: the worked examples, logs with a known truth, and what it refuses."""

import elsewise
import numpy as np
import pandas as pd
import pytest
from conftest import BINARY, ROOT
from pytest import approx
from verifier.agent_log import COVARIATES, generate, sigmoid

TICKETS = (ROOT / "scenarios" / "tickets" / "tickets.csv").read_text()
MIX = "--target low=0.7,high=0.3"


@pytest.fixture
def tickets(cli):
    def run(options="", status=0, text=TICKETS):
        question = "--treatment arm --outcome resolved --trials handled --adjust risk"
        return cli("estimate", "-", *question.split(), *options.split(), input=text, status=status)

    return run


@pytest.fixture
def estimate(cli):
    """Estimates the effect of t on y in a table given as columns."""

    def run(columns, options="", status=0):
        text = pd.DataFrame(columns).to_csv(index=False)
        return cli(
            "estimate", "-", "--treatment", "t", "--outcome", "y", *options.split(), input=text, status=status
        )

    return run


def confounded(rows=1500, seed=0):
    """The effect is 1, and 3 more where `kind` is b."""
    rng = np.random.default_rng(seed)
    x, z, noise = rng.normal(size=(3, rows))
    kind = rng.choice(["a", "b"], rows)
    e = sigmoid(0.8 * x)
    t = rng.random(rows) < e
    return dict(x=x, z=z, kind=kind, e=e, t=t, y=2 * x + t * (1 + 3 * (kind == "b")) + noise)


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


def means(result):
    return result["treated"]["mean"], result["control"]["mean"]


def test_the_tickets_reverse_within_risk(cli, tickets):
    result = tickets()
    assert (result["naive"], *means(result["unadjusted"])) == approx((-0.22, 0.54, 0.76))
    assert [stratum["estimate"] for stratum in result["strata"]] == approx([0.1, 0.1])
    assert result["reversal"]
    words = "estimate - --treatment arm --outcome resolved --trials handled --adjust risk"
    text = cli.text(*words.split(), input=TICKETS, status=0).stdout
    assert all(part in text for part in ("-22.0 points", "+10.0 points", "reverses the sign", "Receipt"))


@pytest.mark.parametrize("method", ["aipw", "standardize", "ipw"])
def test_the_tickets_are_standardized_to_a_mix(tickets, method):
    result = tickets(f"{MIX} --method {method}")
    assert means(result) == approx((0.78, 0.68))
    assert result["se"] == approx(0.0877, abs=5e-5)
    assert result["normal_interval"] == approx([-0.072, 0.272], abs=5e-4)
    assert result["interval"][0] < -0.1  # 9 of 10 could well come from a much lower rate


@pytest.mark.parametrize("weights", ["hajek", "stabilized"])
def test_the_tickets_are_weighted(tickets, weights):
    result = tickets(f"--method ipw --weights {weights}")
    assert [stratum["propensity"] for stratum in result["strata"]] == approx([0.9, 0.1])
    assert means(result) == approx((0.7, 0.6))
    assert (result["overlap"]["ess_treated"], result["overlap"]["ess_control"]) == approx((36, 36))


def test_the_harmed_tickets_are_only_bounded(tickets):
    causation = tickets(MIX)["causation"]
    assert causation["harmed"] == approx([0, 0.22])
    least, most = (np.array(list(causation[end].values())) for end in ("least_harm", "most_harm"))
    assert least == approx([0.68, 0.1, 0, 0.22])
    assert least + (most - least) * 10 / 22 == approx([0.58, 0.2, 0.1, 0.12])
    assert causation["if_no_harm"]["necessity"] == approx([10 / 78] * 2)


def test_a_stratum_without_controls_is_refused_by_name(tickets):
    text = TICKETS.replace("high,control,4,10\n", "")
    refusal = tickets(text=text, status=3)
    assert "risk = high" in refusal["error"] and "--overlap-only" in refusal["remedy"]
    rest = tickets("--overlap-only", text=text)
    assert (rest["n"], *means(rest)) == approx((100, 0.9, 0.8))
    assert "90 left out" in rest["receipt"]["population"]["text"]
    assert "high" in tickets(f"--overlap-only {MIX}", text=text, status=3)["error"]


def test_the_effect_on_the_treated_needs_only_controls(tickets):
    assert means(tickets("--estimand att")) == approx((0.54, 0.44))
    assert means(tickets("--estimand att", text=TICKETS.replace("low,assistant,9,10\n", ""))) == approx(
        (0.5, 0.4)
    )


def test_a_sampled_mix_adds_its_own_error(cli, tickets):
    text = TICKETS.replace("high,assistant,45", "high,assistant,85")
    cli.write("sample.csv", "risk\n" + "low\n" * 7 + "high\n" * 3)
    known, sampled = tickets(MIX, text=text), tickets("--target-sample sample.csv", text=text)
    assert sampled["estimate"] == approx(known["estimate"])
    assert sampled["se"] ** 2 - known["se"] ** 2 == approx(0.7 * 0.3 * (85 / 90 - 0.5) ** 2 / 10)


def test_counts_give_what_their_rows_would(cli, tickets):
    rows = "risk,arm,resolved,n\n"
    for risk, arm, resolved, handled in (line.split(",") for line in TICKETS.split()[1:]):
        rows += f"{risk},{arm},yes,{resolved}\n{risk},{arm},no,{int(handled) - int(resolved)}\n"
    words = "estimate - --treatment arm --outcome resolved --count n --adjust risk"
    assert cli.ok(*words.split(), input=rows).json == tickets().json


def test_totals_are_not_mistaken_for_each_units_outcome(cli):
    words = "estimate - --treatment arm --outcome resolved --count handled --adjust risk"
    assert "--trials" in cli(*words.split(), input=TICKETS, status=3)["remedy"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--adjust rsik", 2, "Did you mean 'risk'"),
        ("--adjust resolved", 2, "cannot also be a covariate"),
        ("--target low=0.7,high=0.7", 2, "add up to 1.4"),
        ("--target low=0.7,mid=0.3", 3, "risk = mid"),
        ("--where arm=control", 3, "empty"),
        ("--treated asistant", 2, "Did you mean 'assistant'"),
        ("--cluster arm", 3, "the same arm"),
    ],
)
def test_a_question_that_cannot_be_answered_names_its_cause(tickets, options, status, cause):
    assert cause in tickets(options, status).stderr


def test_the_verifier_log_is_adjusted_alike_on_any_number_of_threads(estimate):
    log, _, truth = generate(6000, seed=1)
    log |= dict(t=log["verifier"], y=log["success"])
    one, three, reseeded = (
        estimate(log, f"--adjust {COVARIATES} {more}") for more in ("--jobs 1", "--jobs 3", "--seed 1")
    )
    assert one.json == three.json
    assert one["estimate"] != reseeded["estimate"]
    assert covers(one["interval"], truth["ate"])
    assert one["balance"][0]["feature"] == "complexity" and abs(one["balance"][0]["after"]) < 0.1
    assert sum(one["overlap"]["histogram"]["treated"]) == log["t"].sum()


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--learner glm",
        "--learner boosted",
        "--repeats 2",
        "--method ipw",
        "--method standardize",
        "--propensity e",
    ],
)
def test_every_method_undoes_confounding(estimate, options):
    result = estimate(confounded(), f"--adjust x,z,kind --level 0.99 {options}")
    assert covers(result["interval"], 2.5) and not covers(result["unadjusted"]["interval"], 2.5)


def test_one_wild_covariate_does_not_carry_the_estimate(estimate):
    log = confounded()
    log["x"][0] = 1e9
    assert estimate(log, "--adjust x,kind")["estimate"] == approx(2.5, abs=0.3)


@pytest.mark.parametrize("method", ["ipw", "standardize"])
def test_a_straight_line_through_a_curved_confounder_is_refused(estimate, method):
    log = confounded()
    log["t"] = (log["z"] > 1) != (abs(log["x"]) > 0.8)
    log["y"] = log["x"] ** 2 + np.random.default_rng(1).normal(size=1500)
    assert "flexible" in estimate(log, f"--adjust x --method {method}", status=3)["error"]
    assert estimate(log, "--adjust x")["estimate"] == approx(0, abs=0.25)


def test_a_covariate_that_copies_the_outcome_leaves_the_effect_unresolved(estimate):
    log = confounded()
    log["y"] = log["y"] > 1
    result = estimate(log | dict(closed=log["y"] != (log["z"] > 2.2)), "--adjust x,closed")
    assert "closed" in result["doubts"][0] and result["receipt"]["effect"]["status"] == "unresolved"


def test_users_who_each_stay_in_one_arm_are_the_clusters(estimate):
    user = np.arange(1500) % 30
    log = confounded() | dict(user_id=user, t=user % 2)
    assert estimate(log)["clusters"] == 30
    assert estimate(log | dict(t=log["z"] > 0))["clusters"] is None


def test_segments_and_a_mix_follow_the_effect(estimate):
    segments = estimate(confounded(), "--adjust x --segment kind")["segments"]
    for segment, truth in zip(segments, (1, 4), strict=True):
        assert covers(segment["simultaneous_interval"], truth)
        assert segment["simultaneous_interval"][0] < segment["interval"][0]
    assert covers(
        estimate(confounded(), "--adjust x --target-by kind --target a=90,b=10 --level 0.99")["interval"], 1.3
    )


def test_scores_name_their_rows_and_average_to_the_estimate(cli, estimate):
    log = confounded()
    result = estimate(log, "--adjust x,kind --where z>0 --scores scores.csv")
    scores = pd.read_csv(cli.workspace / "scores.csv")
    assert list(scores.row - 1) == list(np.flatnonzero(log["z"] > 0))
    assert scores.score.mean() == approx(result["estimate"])


def test_copies_of_a_row_add_nothing_within_a_cluster(estimate):
    log = confounded(400) | dict(user=np.arange(400))
    copies = {name: np.repeat(column, 5) for name, column in log.items()}
    once = estimate(log, "--adjust x,kind --learner glm")["se"]
    assert estimate(copies, "--adjust x,kind --learner glm --cluster user")["se"] == approx(once, rel=0.1)


def test_an_identifier_is_compared_within_and_not_as_an_amount(estimate):
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(60), 8)
    hard = rng.normal(size=60)[task]
    t = np.arange(480) % 8 < np.where(hard > 0, 6, 2)
    x = rng.normal(size=480)
    log = dict(task_id=task, x=x, t=t, y=t + x - 3 * hard + rng.normal(size=480))
    for options in ("--adjust task_id", "--adjust task_id,x", "--adjust task_id,x --cluster task_id"):
        assert covers(estimate(log, options)["interval"], 1)


def test_a_range_without_overlap_is_refused_by_name(estimate):
    log = confounded()
    log["t"] |= log["z"] > 1.3
    assert "z above 1.2" in estimate(log, "--adjust x,z", status=3)["error"]
    assert estimate(log, "--adjust x,z --overlap-only")["overlap"]["rows_without_overlap"] >= sum(
        log["z"] > 1.3
    )


def test_a_corner_without_overlap_is_refused(estimate):
    log = confounded(4000)
    log["t"] |= (log["z"] > 0.3) & (log["x"] < -0.3)
    refusal = estimate(log, "--adjust x,z", status=3)
    assert "high z" in refusal["error"] and "--trim" in refusal["remedy"]
    assert estimate(log, "--adjust x,z --trim 0.1")["overlap"]["rows_trimmed"] > 300


def test_the_chance_of_the_arm_taken_is_not_mistaken_for_a_propensity(estimate):
    log = confounded()
    log["e"] = np.where(log["t"], log["e"], 1 - log["e"])
    log["t"] &= log["z"] > 0
    assert "not the chance of treatment" in estimate(log, "--propensity e", status=3)["error"]


def test_clipping_and_trimming_are_three_operations(estimate):
    log = confounded()
    plain = "--method ipw --propensity e"
    outside = sum((log["e"] < 0.2) | (log["e"] > 0.8))
    assert estimate(log, f"{plain} --clip-propensity 0.2")["overlap"]["propensities_clipped"] == outside
    assert estimate(log, f"{plain} --clip-weights 3")["overlap"]["max_weight"] == 3
    assert estimate(log, f"{plain} --trim 0.2")["n"] == 1500 - outside


def test_missing_outcomes_and_treatments_are_bounded(estimate):
    log = dict(t=[1] * 10 + [0] * 10, y=[1] * 6 + [0] * 2 + [None] * 2 + [1] * 4 + [0] * 5 + [None])
    result = estimate(log, "--randomized")
    assert (result["n"], result["receipt"]["missing"]["status"]) == (17, "unresolved")
    assert result["missing"]["bounds"] == approx([0.6 - 0.5, 0.8 - 0.4])
    log = dict(t=log["t"] + [None] * 5, y=log["y"] + [1] * 5)
    assert estimate(log)["missing"]["bounds"] == approx([0.8 * 0.1 - 0.2, 0.8 * 0.4 + 0.2])


def test_no_failures_at_all_do_not_give_a_sure_answer(estimate):
    log = confounded(200) | dict(y=np.ones(200))
    for options in ("", "--adjust kind", "--adjust x,z"):
        low, high = estimate(log, options)["interval"]
        assert low < -0.02 and high > 0.02


def test_the_sensitivity_curve_widens_from_the_interval(estimate):
    result = estimate(confounded(), "--adjust x,kind")
    sensitivity = result["sensitivity"]
    assert sensitivity["curve"][0]["interval"] == approx(result["interval"])
    lows = [point["interval"][0] for point in sensitivity["curve"]]
    assert lows == sorted(lows, reverse=True)
    assert 1 < sensitivity["interval_reaches_zero"] < sensitivity["estimate_reaches_zero"]


def test_what_nobody_declared_is_unresolved(estimate):
    plain = estimate(confounded())["receipt"]
    assert {plain[line]["status"] for line in ("arms", "outcome", "effect", "interference")} == {"unresolved"}
    declared = estimate(confounded(), "--randomized --declare arms=v2-against-v1")["receipt"]
    assert "v2-against-v1" in declared["arms"]["text"]
    assert declared["effect"]["status"] == "identified under assumptions"


def test_a_confounder_that_is_a_product_of_three_is_taken_out(estimate):
    rng = np.random.default_rng(0)
    a, b, c, noise = rng.normal(size=(4, 3000))
    t = rng.random(3000) < sigmoid(np.tanh(a * b * c))
    result = estimate(dict(a=a, b=b, c=c, t=t, y=2 * a * b * c + t + noise), "--adjust a,b,c")
    assert result["naive"] > 1.5
    assert result["estimate"] == approx(1, abs=0.12)
    assert result["se"] < 0.06


def test_the_interval_reaches_to_where_the_models_were_still_moving(estimate):
    """No effect, and a confounder with a slanting edge that splines and trees follow poorly."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 3000))
    hard = x[:3].sum(axis=0) > 0
    t = rng.random(3000) < np.where(hard, 0.75, 0.25)
    log = dict(zip("abcd", x, strict=True), t=t, y=2 * hard + rng.normal(size=3000))
    result = estimate(log, "--adjust a,b,c,d")
    assert not covers(result["normal_interval"], 0)
    assert covers(result["interval"], 0)
    assert result["interval"][0] == approx(result["normal_interval"][0] + result["remainder"], abs=0.01)
    assert result["sensitivity"]["e_value"]["limit"] == 1
    assert estimate(confounded(), "--adjust x,kind")["remainder"] == approx(0, abs=0.03)


def test_a_data_frame_gives_what_the_command_does(estimate, monkeypatch):
    monkeypatch.setenv("ELSEWISE_BINARY", str(BINARY))
    frame = pd.DataFrame(confounded(300))
    question = dict(treatment="t", outcome="y", adjust=["x", "kind"])
    answer = elsewise.estimate(
        frame, **question, target_by="kind", target=dict(a=0.2, b=0.8), overlap_only=True
    )
    assert (
        answer == estimate(frame, "--adjust x,kind --target-by kind --target a=0.2,b=0.8 --overlap-only").json
    )
    with pytest.raises(elsewise.Refused, match="empty"):
        elsewise.estimate(frame[frame.t], **question)
    with pytest.raises(ValueError, match="Did you mean 'kind'"):
        elsewise.estimate(frame, **question, segment="knid")
