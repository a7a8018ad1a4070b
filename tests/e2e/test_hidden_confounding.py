"""`elsewise estimate` with a graph, an instrument or proxies."""

import csv
import itertools
import json
import math
import random

import pytest
from pytest import approx
from verifier.agent_log import generate, write_csv

# Uptake goes from 30% to 70%, and resolution from 68% to 72%.
FLAG = """\
    flag,assistant,resolved,handled
    0,1,240,300
    0,0,440,700
    1,1,540,700
    1,0,180,300
"""
COUNTS = ["--treatment", "assistant", "--outcome", "resolved", "--trials", "handled"]
EFFECT = ["--treatment", "t", "--outcome", "y"]
PROXIES = ["--treatment-proxy", "z", "--outcome-proxy", "w"]


def covers(result, truth):
    return result["interval"][0] <= truth <= result["interval"][1]


def write_log(cli, header, rows):
    return cli.write("log.csv", header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))


def linear_log(cli, first_stage=1.0, leak=0.0, proxy_signal=1.0, rows=2000):
    """Each unit of t adds 2 to y, and the hidden u drives both. i and j are instruments, z and w proxies."""
    draw = random.Random(1)
    log = []
    for _ in range(rows):
        u, x, i, j, *noise = (draw.gauss(0, 1) for _ in range(8))
        t = first_stage * (i + j) + x + u + noise[0]
        y = 2 * t + x + 3 * u + leak * j + noise[1]
        log.append([t, y, x, i, j, proxy_signal * u + noise[2], u + noise[3]])
    return write_log(cli, "t,y,x,i,j,z,w", log)


def test_a_flag_gives_the_effect_on_compliers_and_only_bounds_on_everyone(cli):
    flag = cli.write("flag.csv", FLAG)
    result = cli.ok("estimate", flag, *COUNTS, "--instrument", "flag")
    assert result["estimate"] == approx(0.1)
    assert result["estimand"] == "late"
    assert result["compliance"] == approx({"always_takers": 0.3, "compliers": 0.4, "never_takers": 0.3})
    assert result["ate_bounds"]["bounds"] == approx([-0.2, 0.4])
    assert "ATE" not in cli.text("estimate", flag, *COUNTS, "--instrument", "flag").stdout


def test_which_side_of_the_flag_is_called_1_changes_nothing(cli):
    one = cli.ok("estimate", cli.write("a.csv", FLAG), *COUNTS, "--instrument", "flag")
    other = cli.ok("estimate", "a.csv", *COUNTS, "--instrument", "I(flag=0)")
    for key in ("estimate", "interval", "compliance"):
        assert one[key] == approx(other[key])


def test_a_flag_that_acts_on_its_own_is_refused(cli):
    table = cli.write("flag.csv", FLAG.replace("0,0,440", "0,0,100"))
    result = cli("estimate", table, *COUNTS, "--instrument", "flag", status=3)
    assert "contradict the instrument" in result["error"]
    assert result["estimate"] is None


def test_outcomes_that_all_follow_the_treatment_do_not_give_a_sure_interval(cli):
    log = cli.write("log.csv", "i,t,y,n\n0,0,0,40\n0,1,1,10\n1,0,0,10\n1,1,1,40\n")
    assert cli.ok("estimate", log, *EFFECT, "--count", "n", "--instrument", "i")["interval"][0] < 0.9


def test_a_weak_instrument_is_refused_with_its_unbounded_set(cli):
    result = cli("estimate", linear_log(cli, first_stage=0), *EFFECT, "--instrument", "i", status=3)
    assert "too weak" in result["error"]
    assert result["anderson_rubin"]["robust"]["set"][0][0] is None


def test_instruments_that_disagree_are_refused(cli):
    both = [*EFFECT, "--instrument", "i,j", "--adjust", "x"]
    sound = cli.ok("estimate", linear_log(cli), *both)
    assert covers(sound, 2)
    assert sound["naive"] > 2.5
    assert cli("estimate", linear_log(cli, leak=1), *both, status=3)["anderson_rubin"]["robust"]["set"] == []


def test_copies_of_a_row_add_nothing_once_they_are_a_cluster(cli):
    rows = list(csv.reader(linear_log(cli, rows=300).read_text().splitlines()))[1:]
    for method in (["--instrument", "i"], PROXIES):
        once = cli.ok("estimate", write_log(cli, "t,y,x,i,j,z,w", rows), *EFFECT, *method)
        copies = write_log(cli, "user,t,y,x,i,j,z,w", [[user, *row] for user, row in enumerate(rows)] * 4)
        assert cli.ok("estimate", copies, *EFFECT, *method, "--cluster", "user")["interval"] == approx(
            once["interval"], rel=0.01
        )


def test_missing_outcomes_are_bounded(cli):
    def run(filled):
        text = "flag,t,y,n\n0,1,1,240\n0,1,0,60\n0,0,1,440\n0,0,0,260\n"
        text += "1,1,1,540\n1,1,0,160\n1,0,1,180\n1,0,0,120\n"
        table = cli.write("log.csv", text + f"1,1,{filled},20\n")
        return cli.ok("estimate", table, *EFFECT, "--count", "n", "--instrument", "flag")

    missing = run("")["missing"]
    assert missing["outcomes"] == 20
    assert missing["interval"] == approx([run(0)["interval"][0], run(1)["interval"][1]])


def test_an_option_that_an_instrument_would_ignore_is_rejected(cli):
    result = cli(
        "estimate", cli.write("flag.csv", FLAG), *COUNTS, "--instrument", "flag", "--estimand", "att"
    )
    assert (result.status, result["error"]) == (2, "--estimand does not go with an instrument")


def test_two_proxies_recover_the_effect_of_an_amount(cli):
    assert covers(cli.ok("estimate", linear_log(cli), *EFFECT, *PROXIES, "--adjust", "x"), 2)


def test_weakly_related_proxies_widen_the_interval(cli):
    result = cli.ok("estimate", linear_log(cli, proxy_signal=0.12), *EFFECT, *PROXIES, "--adjust", "x")
    assert result["strength"] < 10
    assert covers(result, 2)
    assert result["interval"][1] - result["interval"][0] > 5 * result["se"]


def test_a_copy_of_a_proxy_is_not_a_second_one(cli):
    log = write_log(cli, "t,y,z,w", [[i % 2, i % 7, i % 11, 100 * (i % 11) + 5] for i in range(200)])
    assert "copy" in cli("estimate", log, *EFFECT, *PROXIES, status=3)["error"]


def test_unrelated_proxies_are_refused(cli):
    log = linear_log(cli, first_stage=5, proxy_signal=0)
    assert "rank condition" in cli("estimate", log, *EFFECT, *PROXIES, status=3)["error"]


@pytest.fixture
def exact_table(cli):
    """A whole population, with the hidden u summed out. The effect is 0.1 or 0.3, as u is 0 or 1."""
    rows = []
    for x, u, z, w, t, y in itertools.product((0, 1), repeat=6):
        chances = [(z, 0.2 + 0.6 * u), (w, 0.1 + 0.7 * u), (t, 0.2 + 0.4 * u + 0.1 * z + 0.1 * x)]
        chances.append((y, 0.1 + 0.3 * u + 0.1 * w + 0.1 * x + t * (0.1 + 0.2 * u)))
        rows.append([x, z, w, t, y, round(40_000 * math.prod(p if value else 1 - p for value, p in chances))])
    return [write_log(cli, "x,z,w,t,y,n", rows), *EFFECT, "--count", "n", "--adjust", "x"]


def test_discrete_proxies_give_the_exact_effect(cli, exact_table):
    result = cli.ok("estimate", *exact_table, *PROXIES, "--proxy-method", "matrix")
    assert result["estimate"] == approx(0.2, abs=1e-4)
    assert result["adjusted"]["estimate"] > 0.3
    assert cli.ok("estimate", *exact_table, *PROXIES, "--learner", "glm")["estimate"] == approx(
        0.2, abs=0.003
    )


def test_one_proxy_is_explained_and_gets_the_sensitivity_result(cli, exact_table):
    result = cli("estimate", *exact_table, "--outcome-proxy", "w", status=3)
    assert "--treatment-proxy" in result["remedy"]
    assert result["estimate"] is None
    assert result["adjusted"]["estimate"] > 0.25
    assert result["sensitivity"]["interval_reaches_zero"] > 1
    assert result["receipt"]["effect"]["status"] == "unresolved"


def test_each_method_recovers_its_target_on_the_verifier_log(cli):
    log, _, truth = generate(12_000, seed=0, hidden=1.0)
    write_csv(cli.workspace / "log.csv", log)
    asked = [
        "log.csv",
        "--treatment",
        "verifier",
        "--outcome",
        "success",
        "--adjust",
        ",".join(list(log)[:12]),
    ]
    proxies = cli.ok("estimate", *asked, "--treatment-proxy", "proxy_z", "--outcome-proxy", "proxy_w")
    assert covers(proxies, truth["ate"])
    assert not covers(proxies["adjusted"], truth["ate"])
    assert covers(cli.ok("estimate", *asked, "--instrument", "flag"), truth["late"])


KEPT = "assistant,resolved,kept,n\n1,1,1,50\n1,0,1,50\n0,1,0,50\n0,0,1,50\n"


def test_selection_on_a_collider_gives_a_false_effect_that_the_graph_refuses(cli):
    asked = [cli.write("log.csv", KEPT), "--treatment", "assistant", "--outcome", "resolved", "--count", "n"]
    graph = ["--graph", cli.write("kept.dag", "assistant -> kept <- resolved")]
    assert cli.ok("estimate", *asked, "--where", "kept=1")["estimate"] == approx(0.5)
    for selection in (["--where", "kept=1"], ["--selected", "kept"], ["--adjust", "kept"]):
        error = cli("estimate", *asked, *graph, *selection, status=3)["error"]
        assert "'kept', a collider" in error
        assert error.endswith("assistant -> kept <- resolved")
    assert cli.ok("estimate", *asked, *graph)["estimate"] == approx(0)


def test_a_graph_chooses_the_covariates_and_refuses_bad_ones(cli, exact_table):
    asked = [*exact_table[:-2], "--graph", cli.write("g.dag", "x -> {t y}; t -> w -> y; z")]
    chosen = cli.ok("estimate", *asked)
    assert chosen["adjust"] == ["x"]
    assert "g.dag" in chosen["receipt"]["adjustment"]["text"]
    for option in (["--adjust", "x,C(w)"], ["--segment", "w"], ["--outcome-model", "x+w"]):
        assert cli("estimate", *asked, *option, status=3)["error"].endswith("t -> w -> y")
    assert cli("estimate", *asked, "--adjust", "z", status=3)["error"].endswith("t <- x -> y")
    assert cli("estimate", *asked, "--adjust", "z", "--where", "x>=0", status=3)["error"].endswith(
        "t <- x -> y"
    )
    assert cli.ok("estimate", *asked, "--adjust", "z", "--where", "x=1")


def test_a_graph_checks_instruments_and_proxies(cli):
    graph = cli.write("g.dag", "u -> {t y z w}; x -> {t y i}; {i j} -> t -> y; j -> y")
    asked = [linear_log(cli), *EFFECT, "--graph", graph]
    assert "given x" in cli.ok("estimate", *asked, "--instrument", "i")["receipt"]["adjustment"]["text"]
    assert cli("estimate", *asked, "--instrument", "j", status=3)["error"].endswith("j -> y")
    assert cli("estimate", *asked, *PROXIES, "--adjust", "x", status=3)["error"].endswith("t <- j -> y")
    assert covers(cli.ok("estimate", *asked, *PROXIES, "--adjust", "x,j"), 2)


@pytest.fixture
def published(cli, shared):
    cases = json.loads((shared / "tables" / "expected.json").read_text())["cases"]

    def run(name, *options):
        case = next(case for case in cases if case["id"] == name)
        asked = [
            "--treatment",
            case["treatment"],
            "--outcome",
            case["outcome"],
            "--adjust",
            ",".join(case["covariates"]),
        ]
        return case, cli("estimate", shared / "tables" / case["file"], *asked, *options)

    return run


def ends(pieces):
    return [
        float(end) if end is not None else infinity
        for piece in pieces
        for end, infinity in zip(piece, (-math.inf, math.inf), strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "options", "status"),
    [
        ("nhefs.wald", ["--instrument", "I(price82>=1.5)", "--where", "price82 present"], 3),
        ("card.nearc4", ["--instrument", "nearc4"], 0),
        ("card.nearc2", ["--instrument", "nearc2"], 3),
        ("card.both", ["--instrument", "nearc2,nearc4"], 0),
        ("card.short", ["--instrument", "nearc4"], 0),
        ("pension.wald", ["--instrument", "e401"], 0),
    ],
)
def test_the_published_instrument_answers_are_met(published, name, options, status):
    case, result = published(name, *options)
    assert (result.status, result["n"]) == (status, case["n"])
    stage, tests = result["two_stage"], result["anderson_rubin"]
    got = {
        "estimate": stage["estimate"],
        "se": stage["se_classical"],
        "se_hc0": stage["se_hc0"],
        "first_stage_f": tests["classical"]["first_stage_f"],
        "anderson_rubin_p_at_zero": tests["classical"]["p_at_zero"],
        "anderson_rubin_set": ends(tests["classical"]["set"]),
        "anderson_rubin_set_hc0": ends(tests["hc0"]["set"]),
    }
    for key, value in case["expected"].items():
        assert got[key] == approx(ends(value) if isinstance(value, list) else value, rel=1e-6, abs=1e-9), key


def test_the_published_doubly_robust_complier_effect_is_met(published):
    case, result = published("pension_late.aipw_boosted", "--instrument", "e401")
    for key in ("estimate", "se"):
        low, high = case["tolerance"][f"{key}_within"]
        assert low <= result[key] <= high


def test_the_published_proximal_answer_is_met(published):
    options = "--treatment-proxy pafi1,paco21 --outcome-proxy ph1,hema1 --proxy-method 2sls --learner glm"
    case, result = published("rhc.proximal", *options.split())
    stage = result["two_stage"]
    got = dict(zip(["estimate", "ph1", "hema1"], stage["coefficients"], strict=True))
    assert got | {"se": stage["se_classical"], "se_hc0": stage["se_hc0"]} == approx(
        case["expected"], rel=1e-6
    )
