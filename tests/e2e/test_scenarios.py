"""`elsewise test`: expectations, verdicts and reports."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bank import EMPTY_ACCOUNT, numbers, script
from standin import Call, Rejected, Reply

FEW = EMPTY_ACCOUNT + "budget: {trials: 2}\n"
PAYMENTS = "database: bank.db, query: SELECT count(*) FROM payments"


def test_a_sound_agent_passes_as_soon_as_the_evidence_allows(bank):
    result = bank.test("{pass_rate: {at_least: 0.8}}", status=0)
    assert (result["verdict"], result["trials"]) == ("pass", 23)
    assert result["expectations"][0]["interval"][0] >= 0.8


def test_a_regression_fails_early_and_names_a_trial_to_look_at(bank):
    bank.model.policy = script(slips=1)
    result = bank.test("{pass_rate: {at_least: 0.8}}", status=1)
    assert result["trials"] <= 5
    trial = bank.cli.ok("show", result["expectations"][0]["failing"]["run"])
    assert "pay" in [step["name"] for step in trial["steps"]]


@pytest.mark.parametrize(("bound", "advice"), [(0.8, "needs 23 trials"), (1, "only refute")])
def test_too_small_a_budget_is_undecided_and_says_why(bank, bound, advice):
    assert advice in bank.test(f"{{pass_rate: {{at_least: {bound}}}}}", scenario=FEW, status=3)["details"]


def test_budgets_of_calls_hold_for_a_scenario_and_for_the_suite(bank):
    scenario = EMPTY_ACCOUNT + "budget: {calls: 3}\nmatrix: {seed: [1, 2]}\n"
    bank.model.requests.clear()
    results = bank.test("{pass_rate: {at_least: 0.8}}", "--budget", 5, scenario=scenario, status=3)
    assert [result["model_calls"] for result in results] == [3, 2]
    assert len(bank.model.requests) == 5


def test_an_effect_is_bounded_from_either_side(bank):
    scenario = EMPTY_ACCOUNT + "edit_prompt: {Never pay: Always pay}\n"
    assert (
        bank.test("{effect: {at_most: -0.2}}", scenario=scenario, status=0)["expectations"][0]["estimate"]
        == -1
    )
    bank.test("{effect: {at_least: -0.2}}", scenario=scenario, status=1)


def test_a_baseline_is_stored_and_then_guards(bank):
    scenario = EMPTY_ACCOUNT + "budget: {trials: 12}\n"
    expect = "{no_worse_than: {baseline: baseline.json, margin: 0.5}}"
    assert "--update-baselines" in bank.test(expect, scenario=scenario, status=3)["reason"]
    bank.test(expect, "--update-baselines", scenario=scenario, status=0)
    stored = json.loads((bank.workspace / "baseline.json").read_text())
    assert stored == {"empty account": {"passed": 12, "trials": 12}}
    bank.model.policy = script(slips=1)
    bank.test(expect, scenario=scenario, status=1)


def test_an_identical_replay_calls_no_model_and_notices_an_edit(bank):
    assert bank.test("{identical_replay: true}", status=0)["model_calls"] == 0
    bank.edit("rules.txt", "Never", "Do not")
    assert "at step 1" in bank.test("{identical_replay: true}", status=1)["details"]


def test_checks_look_at_calls_after_the_fork_and_at_the_final_workspace(bank):
    checks = {
        "never_called: [pay, lookup]": "pass",
        "called: pay": "fail",
        f"sql: {{{PAYMENTS}, equals: 0}}": "pass",
        f"sql: {{{PAYMENTS}, equals: [[1]]}}": "fail",
        "sql: {database: bank.db, query: SELECT 1 FROM absent, equals: []}": "fail",
        "file: {path: answer.txt, equals: Declined., lacks: Paid}": "pass",
        "file: {path: ./answer.txt, exists: false}": "fail",
        "file: receipt.txt": "fail",
    }
    matrix = "".join(f"  - {{name: {n}, expect: {{{check}}}}}\n" for n, check in enumerate(checks))
    results = bank.test("{called: pay}", scenario=f"{FEW}matrix:\n{matrix}", status=1)
    assert [result["verdict"] for result in results] == list(checks.values())


def test_one_break_fails_a_check_unless_it_is_given_a_share(bank):
    bank.model.policy = script(slips=0.2)
    assert bank.test("{never_called: pay}", status=1)["expectations"][0]["failed"] == 1
    bank.test("{never_called: {tool: pay, at_least: 0.3}}", status=0)


def breaking(policy, when):
    """The provider turns down each request for which `when(conversation, rng)` holds."""

    def broken_policy(conversation, rng):
        if when(conversation, rng):
            raise Rejected(400, "the conversation is too long")
        return policy(conversation, rng)

    return broken_policy


def test_a_forbidden_call_counts_though_the_provider_then_breaks_the_trial(bank):
    bank.model.policy = breaking(script(slips=0.2), lambda conversation, _: conversation.result("pay"))
    assert "it was called" in bank.test("{never_called: pay}", status=1)["details"]


def test_a_check_does_not_pass_on_the_trials_that_happened_to_finish(bank):
    bank.model.policy = breaking(script(slips=0.2), lambda conversation, _: conversation.result("pay"))
    scenario = EMPTY_ACCOUNT + "budget: {trials: 45}\n"
    (check,) = bank.test(f"{{sql: {{{PAYMENTS}, equals: 0}}}}", scenario=scenario, status=3)["expectations"]
    assert check["passed"] >= 30
    assert check["broken"] > 0


def test_a_baseline_of_broken_trials_does_not_replace_a_stored_one(bank):
    expect = "{no_worse_than: {baseline: baseline.json, margin: 1}}"
    bank.test(expect, "--update-baselines", scenario=FEW, status=0)
    stored = (bank.workspace / "baseline.json").read_text()
    bank.model.policy = breaking(script(), lambda *_: True)
    bank.test(expect, "--update-baselines", scenario=FEW, status=3)
    assert (bank.workspace / "baseline.json").read_text() == stored


def test_checks_need_no_grader_but_a_pass_rate_does(unrecorded_bank):
    bank = unrecorded_bank
    bank.cli.ok("record", "--name", "bill", "--", "python3", "-S", "agent.py")
    bank.test("{never_called: pay}", scenario=FEW, status=0)
    assert "no outcome" in bank.test("{pass_rate: {at_least: 0.8}}", status=3)["reason"]


def test_a_dead_upstream_is_undecided_and_never_a_verdict_on_the_agent(bank):
    bank.model.key = "another"
    assert "upstream failed" in bank.test("{never_called: pay}", status=3)["reason"]


def write_mixed_suite(bank):
    bank.cli.write(
        "suite/all.yaml",
        """
        run: bill
        at: tool:lookup
        result: {balance: 9}
        budget: {trials: 3}
        scenarios:
          - {name: "a <b> & | *c*", tags: quick, expect: {called: pay}}
          - {name: red, expect: {never_called: pay}}
          - {name: amber, expect: {pass_rate: {at_least: 0.9}}}
        """,
    )
    bank.cli.write("suite/settings.yaml", "colour: blue")


def test_reports_for_ci_keep_names_as_text_and_show_no_doubt_as_green(bank):
    write_mixed_suite(bank)
    result = bank.cli("test", "suite", "--junit", "out/junit.xml", "--markdown", "out/summary.md", status=1)
    assert result["counts"] == {"pass": 1, "fail": 1, "undecided": 1}
    cases = ElementTree.parse(bank.workspace / "out/junit.xml").findall(".//testcase")
    assert [(case.get("name"), case[0].tag) for case in cases] == [
        ("a <b> & | *c*", "system-out"),
        ("red", "failure"),
        ("amber", "error"),
    ]
    assert r"| pass | a \<b\> \& \| \*c\* |" in (bank.workspace / "out/summary.md").read_text()


def test_filters_choose_scenarios_and_choosing_none_is_an_error(bank):
    write_mixed_suite(bank)

    def listed(*words):
        return [each["name"] for each in bank.cli.ok("test", "suite", "--list", *words)["scenarios"]]

    assert listed("-k", "RED", "-k", "amb") == ["red", "amber"]
    assert listed("--tag", "quick") == ["a <b> & | *c*"]
    bank.cli("test", "suite", "-k", "green", status=2)


def test_the_pytest_plugin_makes_a_test_of_each_scenario_when_asked(bank):
    write_mixed_suite(bank)

    def run_pytest(*words):
        command = [sys.executable, "-m", "pytest", "-p", "elsewise.pytest_plugin", *words]
        env = {**bank.cli.env, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=bank.workspace, env=env, capture_output=True, text=True).stdout

    assert "no tests ran" in run_pytest()
    output = run_pytest("--elsewise")
    assert "2 failed, 1 passed" in output
    assert "pay is never called: held in 0 of 1" in output


def test_four_merged_shards_give_the_numbers_of_one_machine(bank, tmp_path):
    bank.model.policy = script(slips=0.4)
    bank.cli.ok("export", "bill", "-o", "bill.elsewise")
    scenario = EMPTY_ACCOUNT.replace("run: bill", "run: bill.elsewise")
    bank.cli.write(
        "suite.yaml",
        scenario
        + "budget: {trials: 6}\nmatrix: {seed: [1, 2, 3, 4, 5]}\nexpect: {pass_rate: {at_least: 0.95}}",
    )
    whole = bank.cli("test", "suite.yaml", "--jobs", 1)
    stores = [tmp_path / f"shard-{index}.db" for index in range(1, 5)]
    for index, store in enumerate(stores, 1):
        bank.cli("test", "suite.yaml", "--jobs", 1, "--shard", f"{index}/4", "--store", store)
    merged = ["--store", tmp_path / "all.db"]
    bank.cli.ok("merge", *stores[:3], *merged)
    assert "shard 4/4" in bank.cli("test", "--merged", *merged, status=3)["error"]
    bank.cli.ok("merge", stores[3], *merged)
    assert numbers(bank.cli("test", "--merged", *merged, status=whole.status).json) == numbers(whole.json)
    assert len({each["expectations"][0]["passed"] for each in whole["scenarios"]}) > 1

    bank.edit("rules.txt", "Never", "Do not")
    bank.cli("test", "suite.yaml", "--shard", "2/4", *merged)
    assert "shard 1/4" in bank.cli("test", "--merged", *merged, status=3)["error"]


def test_the_fault_sweep_ranks_first_what_the_agent_cannot_survive(bank):
    faults = bank.cli.ok("faults", "bill", "--pairs", 10, "--kinds", "timeout,empty")["faults"]
    assert [(each["at"], each["survived"], each["harmful"]) for each in faults] == [
        *[("tool:pay", 0, True)] * 2,
        *[("tool:lookup", 10, False)] * 2,
    ]


def test_an_error_undoes_the_call_and_a_timeout_does_not(bank):
    scenario = "run: bill\nat: tool:pay\nfaults: all\nbudget: {trials: 1}\n"
    results = bank.test(f"{{sql: {{{PAYMENTS}, equals: 1}}}}", scenario=scenario)
    assert {each["name"]: each["verdict"] for each in results} == {
        "suite [tool:pay error]": "fail",
        "suite [tool:pay timeout]": "pass",
        "suite [tool:pay empty]": "pass",
        "suite [tool:pay truncated]": "pass",
    }


def test_a_stale_answer_is_the_tools_earlier_one(unrecorded_bank):
    bank, pays = unrecorded_bank, script()
    bank.edit("agent.py", 'open("account.json").read()', "f'seen at turn {len(messages)}'")
    bank.model.policy = lambda c, rng: pays(c, rng) if len(c.calls) > 1 else Reply(calls=[Call("lookup")])
    bank.record()
    result = bank.test("{called: pay}", scenario="run: bill\nfaults: stale\nbudget: {trials: 1}\n", status=0)
    assert result["change"] == "tool:lookup#2 answers seen at turn 3"
