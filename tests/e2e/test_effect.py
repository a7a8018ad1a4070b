import signal
import subprocess
import threading
from itertools import count

import pytest
from conftest import BINARY
from rig import calling, chancy
from standin import Rejected, Reply

LOOKUP = "def lookup(): return '0.3'\ntiny.run(lookup)"
EFFECT = ["effect", "run", "--at", "tool:lookup", "--result"]


@pytest.fixture
def lookup(rig):
    rig.record(LOOKUP, chancy)
    rig.model.requests.clear()
    return rig


def test_the_answer_has_an_interval_a_table_a_cost_and_a_receipt(lookup):
    effect = lookup.cli.ok(*EFFECT, 0.8, "--pairs", 30)
    table = effect["table"]
    assert effect["interval"][0] < 0.5 < effect["interval"][1]
    assert effect["estimate"] == pytest.approx((table["helped"] - table["harmed"]) / 30)
    assert (sum(table.values()), table["harmed"], effect["broken"]) == (30, 0, 0)
    assert effect["model_calls"] == len(lookup.model.requests) == 60
    assert {line["status"] for line in effect["receipt"].values()} == {"observed"}
    trial = effect["trials"][0]["treated"][0]["run"]
    assert lookup.cli.ok("replay", trial)["identical"]


def test_a_seed_fixes_the_answer_for_any_number_of_jobs(lookup):
    def answer(*options):
        effect = lookup.cli.ok(*EFFECT, 1, "--fresh", *options)
        return effect["interval"], effect["stopped"], [each["control"]["passed"] for each in effect["trials"]]

    assert answer("--seed", 5, "--jobs", 1) == answer("--seed", 5, "--jobs", 3) != answer("--seed", 6)


def test_several_results_share_one_control(lookup):
    effect = lookup.cli.ok(*EFFECT, 0, "--result", 1, "--pairs", 4)
    assert [arm["treated"]["rate"] for arm in effect["arms"]] == [0, 1]
    assert effect["model_calls"] == 12


def test_over_several_runs_the_run_is_the_cluster(lookup):
    lookup.record(LOOKUP, name="other")
    effect = lookup.cli.ok("effect", "run", "other", "--at", "tool:lookup", "--result", 1, "--pairs", 3)
    assert effect["pairs"] == 6
    assert effect["interval"][0] <= effect["interval_these_runs"][0]


def test_the_three_randomness_policies(rig):
    code = """
        import elsewise
        @elsewise.tool
        def flaky(): return elsewise.random().random() < 2
        while not flaky(): pass
        elsewise.outcome(True, score=elsewise.random("later").random())
    """
    recorded = rig.record(code, grade=None)["outcome"]["score"]

    def scores(policy):
        effect = rig.cli.ok(
            "effect", "run", "--at", 1, "--result", "false", "--pairs", 2, "--randomness", policy
        )
        runs = [trial["run"] for each in effect["trials"] for trial in (each["control"], *each["treated"])]
        return [rig.cli.ok("show", run)["outcome"]["score"] for run in runs]

    a, b, c, d = scores("paired")
    assert a == b != c == d != recorded
    assert scores("recorded") == [recorded] * 4
    assert len(set(scores("independent"))) == 4


def test_an_upstream_that_rejects_seeds_is_sent_none_and_arms_share_identical_requests(rig):
    def seedless(conversation, rng):
        if conversation.seed is not None:
            raise Rejected(400, "Unknown parameter: seed")
        return Reply(str(rng.random()))

    rig.record(
        "import elsewise\nelsewise.tool(name='f')(lambda: 0)()\nelsewise.outcome(tiny.say('x') < '0.5')",
        seedless,
        grade=None,
    )
    effect = rig.cli.ok("effect", "run", "--at", 1, "--result", 1, "--pairs", 6)
    assert (effect["model_calls"], effect["shared_answers"], effect["broken"]) == (6, 6, 0)
    assert effect["table"]["helped"] == effect["table"]["harmed"] == 0


def test_a_run_with_no_outcome_is_refused_until_a_grader_is_given(rig):
    rig.record(LOOKUP, chancy, grade=None)
    assert "--grade" in rig.cli(*EFFECT, 1, status=3)["remedy"]
    assert "grader broke" in rig.cli(*EFFECT, 1, "--grade", "no-such-grader", status=3)["error"]
    assert rig.cli.ok(*EFFECT, 0, "--grade", "exit", "--pairs", 1)["treated"]["rate"] == 1
    rig.cli.write("later.sh", "grep -q good answer.txt")
    assert rig.cli.ok(*EFFECT, 1, "--grade", "sh later.sh", "--pairs", 1)["treated"]["rate"] == 1


def test_when_every_trial_fails_the_graders_output_is_shown(lookup):
    text = lookup.cli.text(
        *EFFECT, 1, "--pairs", 2, "--grade", "echo NameError: oops >&2; exit 1", status=0
    ).stdout
    assert "Every trial failed" in text
    assert "NameError: oops" in text


def test_a_spent_budget_stops_and_a_larger_one_pays_for_no_trial_twice(lookup):
    first = lookup.cli(*EFFECT, 1, "--pairs", 6, "--budget", 7, "--jobs", 1, status=3)
    assert (first["stopped"], first["pairs"], first["model_calls"]) == ("budget", 3, 7)
    second = lookup.cli.ok(*EFFECT, 1, "--pairs", 6, "--budget", 70)
    assert (second["pairs"], second["model_calls"], len(lookup.model.requests)) == (6, 5, 12)
    assert (
        lookup.cli(*EFFECT, 1, "--pairs", 6, "--fresh", "--token-budget", 1, status=3)["stopped"] == "budget"
    )


def test_trials_are_not_reused_once_code_outside_the_workspace_has_changed(rig, tmp_path):
    (tmp_path / "grade.sh").write_text("true")
    rig.record(LOOKUP, chancy, grade=f"sh {tmp_path}/grade.sh")
    assert rig.cli.ok(*EFFECT, 0, "--pairs", 1)["treated"]["rate"] == 1
    (tmp_path / "grade.sh").write_text("true # edited")
    assert rig.cli.ok(*EFFECT, 0, "--pairs", 1)["reused_trials"] == 0


def test_ctrl_c_keeps_the_finished_trials(lookup):
    calls, stalled, release = count(1), threading.Event(), threading.Event()

    def stalling(conversation, rng):
        if next(calls) == 5:
            stalled.set()
            release.wait(30)
        return chancy(conversation, rng)

    lookup.model.policy = stalling
    command = [BINARY, *EFFECT, "1", "--pairs", "3", "--jobs", "1"]
    with subprocess.Popen(
        command, cwd=lookup.cli.workspace, env=lookup.cli.env, stdout=subprocess.PIPE
    ) as process:
        assert stalled.wait(30)
        process.send_signal(signal.SIGINT)
        assert b"after 2 pairs, when it was interrupted" in process.communicate(timeout=20)[0]
    release.set()
    assert lookup.cli.ok(*EFFECT, 1, "--pairs", 3)["model_calls"] == 2


def test_a_rate_limit_is_waited_out_without_changing_the_answer(lookup):
    clean = lookup.cli.ok(*EFFECT, 0.8, "--pairs", 4)
    calls = count()

    def limited(conversation, rng):
        if next(calls) % 3 != 2:
            raise Rejected(429, "Slow down.", {"retry-after-ms": "5"})
        return chancy(conversation, rng)

    lookup.model.policy = limited
    assert (
        lookup.cli.ok(*EFFECT, 0.8, "--pairs", 4, "--fresh", "--rate", 60000, "--jobs", 1)["table"]
        == clean["table"]
    )


def test_a_wrong_key_stops_the_experiment(lookup):
    assert "401" in lookup.cli(*EFFECT, 1, env={"OPENAI_API_KEY": "wrong"}, status=3)["error"]


def test_a_new_prompt_is_measured_against_a_control_that_is_also_asked_again(rig):
    rig.record("tiny.run()", calling())
    rig.model.policy = lambda *_: Reply("good")
    assert (
        rig.cli.ok("effect", "run", "--at", 1, "--prompt", "Be kind.", "--pairs", 2)["table"]["always"] == 2
    )
    assert {request.conversation.system for request in rig.model.requests} == {"Be brief.", "Be kind."}


@pytest.mark.parametrize("control, treated", [(0.5, 0.5), (0.02, 0.98), (0.9, 1.0)])
def test_intervals_cover_a_known_effect_over_whole_experiments(rig, control, treated):
    code = f"""
        import elsewise
        chance = elsewise.tool(name="chance")(lambda: {control})
        elsewise.start(lambda: elsewise.outcome(chance() > elsewise.random().random()), reentrant=True)
    """
    rig.record(code, grade=None)
    effect = ["effect", "run", "--at", 1, "--result", treated, "--pairs", 20, "--jobs", 1]
    intervals = [
        rig.cli.ok(*effect, "--seed", seed, "--randomness", "independent")["interval"] for seed in range(20)
    ]
    assert sum(low <= treated - control <= high for low, high in intervals) >= 18
