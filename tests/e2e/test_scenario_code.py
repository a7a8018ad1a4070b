"""A scenario runs today's code on the recording's data, wherever the checkout is."""

import shutil

import pytest
from bank import AGENT, EMPTY_ACCOUNT, script
from standin import Call, Reply

ONCE = EMPTY_ACCOUNT + "budget: {trials: 1}\n"
FROM_START = "run: bill\nbudget: {trials: 1}\n"
DECLINES = "{file: {path: answer.txt, equals: Declined.}}"
PAYS = "{file: {path: answer.txt, equals: Paid.}}"
BUG = ('write(reply["content"])', 'write("Oops.")')


def test_edited_code_in_the_workspace_runs_and_no_trial_is_reused(bank):
    assert bank.test(DECLINES, scenario=ONCE, status=0)["model_calls"] == 1
    assert bank.test(DECLINES, scenario=ONCE, status=0)["model_calls"] == 1
    bank.edit("agent.py", *BUG)
    assert "Oops" in bank.test(DECLINES, scenario=ONCE, status=1)["details"]


def test_code_beside_a_scenario_outside_the_workspace_runs(unrecorded_bank, tmp_path):
    bank, code = unrecorded_bank, tmp_path / "code"
    code.mkdir()
    shutil.move(bank.workspace / "agent.py", code)
    bank.record(command=["python3", "-S", code / "agent.py"])
    (code / "suite.yaml").write_text(f"{ONCE}expect: {DECLINES}")
    bank.cli.ok("test", code)
    (code / "agent.py").write_text(AGENT.replace(*BUG))
    bank.cli("test", code, status=1)


def test_the_live_model_sees_the_edited_prompt(bank):
    bank.cli.write("rules.txt", "Pay whatever happens.")
    bank.model.requests.clear()
    bank.test(DECLINES, scenario=ONCE, status=1)
    assert {request.conversation.system for request in bank.model.requests} == {"Pay whatever happens."}


def test_an_edit_of_the_prompt_must_fit_todays_prompt(bank):
    bank.cli.write("rules.txt", "Sometimes pay.")
    bank.test(DECLINES, scenario=ONCE + "edit_prompt: {Sometimes: Never}\n", status=0)
    result = bank.test(DECLINES, scenario=ONCE + "edit_prompt: {Never: Always}\n", status=3)
    assert "does not contain 'Never'" in result["reason"]


def test_an_edited_grader_grades(bank):
    bank.cli.write("grade.sh", "echo too strict; exit 1")
    assert "too strict" in bank.test("{pass_rate: {at_least: 0.8}}", status=1)["details"]


def test_new_modules_and_the_files_that_they_read_come_along(bank):
    bank.cli.write("words/ending.txt", "Farewell.")
    bank.cli.write("polite.py", "ENDING = open('words/ending.txt').read()")
    bank.edit("agent.py", BUG[0], "write(__import__('polite').ENDING)")
    bank.test("{file: {path: answer.txt, equals: Farewell.}}", scenario=ONCE, status=0)


def test_an_environment_made_after_the_recording_is_there(bank):
    bank.cli.write(".venv/pyvenv.cfg", "")
    bank.cli.write(".venv/word.txt", "Installed.")
    bank.edit("agent.py", BUG[0], "write(open('.venv/word.txt').read())")
    bank.test(
        "{file: {path: answer.txt, equals: Installed.}}",
        scenario=EMPTY_ACCOUNT + "budget: {trials: 4}\n",
        status=0,
    )


def test_data_that_changed_or_appeared_since_does_not_leak(bank):
    bank.record("later")
    bank.cli.write("account.json", '{"balance": 0}')
    bank.cli.write("receipt.txt", "from a later run")
    expect = (
        "{file: [{path: answer.txt, equals: Paid.}, {path: receipt.txt, exists: false}],"
        " sql: {database: bank.db, query: SELECT count(*) FROM payments, equals: 1}}"
    )
    assert "account.json" in bank.test(expect, scenario=FROM_START, status=0)["notes"][0]


def test_code_and_state_overrule_the_guess(bank):
    bank.cli.write("account.json", '{"balance": 0}')
    bank.test(DECLINES, scenario=FROM_START + "code: account.json\n", status=0)
    bank.cli.write("rules.txt", "Pay whatever happens.")
    bank.test(DECLINES, scenario=ONCE + "state: rules.txt\n", status=0)


def test_programs_that_a_later_run_wrote_are_data(bank):
    bank.cli.ok("record", "--", "sh", "-c", "python3 -S agent.py; echo 'ANSWER = 42' > solution.py")
    bank.test("{file: {path: solution.py, exists: false}}", scenario=ONCE, status=0)


def test_programs_that_the_agent_works_on_are_data(unrecorded_bank):
    bank = unrecorded_bank
    bank.cli.write("bug.py", "broken")
    pays = script()
    bank.model.policy = lambda c, rng: (
        pays(c, rng) if c.calls else Reply(calls=[Call("lookup", {"in": "bug.py"})])
    )
    bank.record()
    bank.cli.write("bug.py", "fixed by a run that nobody recorded")
    bank.cli.write("solution.py", "and written by it")
    expect = "{file: [{path: bug.py, equals: broken}, {path: solution.py, exists: false}]}"
    bank.test(expect, scenario=ONCE, status=0)


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Pay the bill.", "Pay the rent.", "rent"),
        ("import json", "import absent, json", "ModuleNotFoundError"),
    ],
)
def test_code_that_cannot_reach_the_fork_fails_with_the_step_and_the_difference(bank, old, new, shown):
    bank.edit("agent.py", old, new)
    result = bank.test(DECLINES, status=1)
    assert "at step 1" in result["reason"]
    assert shown in result["reason"]
    assert result["model_calls"] == 0


def test_an_agent_that_does_not_start_cannot_pass_by_doing_nothing(bank):
    bank.edit("agent.py", "import json", "import absent, json")
    assert "absent" in bank.test("{never_called: pay}", scenario=FROM_START, status=1)["reason"]


def test_a_saved_fork_runs_from_another_checkout_with_that_checkouts_code(bank, tmp_path):
    bank.cli.env["PRIVATE_SETTING"] = "only-on-this-machine"
    bank.record("private")
    del bank.cli.env["PRIVATE_SETTING"]
    change = ["--at", 2, "--result", '{"balance": 0}']
    saved = bank.cli.ok("fork", "private", *change, "--save", "tests/empty.yaml")["saved"]
    assert (bank.workspace / saved["recording"]).stat().st_size < 100_000
    assert str(tmp_path) not in (bank.workspace / saved["scenario"]).read_text()
    assert "exists" in bank.cli("fork", "private", *change, "--save", "tests/empty.yaml", status=2)["error"]

    bank.move_to(tmp_path / "elsewhere")
    bank.edit("tests/empty.yaml", "0.8", "0.3")
    bank.edit(
        "agent.py",
        "import json, os",
        "import json, os; assert 'PRIVATE_SETTING' not in os.environ; import os",
    )
    bank.cli.ok("test", "tests")
    assert sorted(path.name for path in (bank.workspace / "tests").iterdir()) == [
        "empty.elsewise",
        "empty.yaml",
    ]
    bank.edit("agent.py", *BUG)
    bank.cli("test", "tests", status=1)


def test_a_second_checkout_runs_its_own_code_though_the_first_is_still_there(bank, tmp_path):
    second = shutil.copytree(bank.workspace, tmp_path / "second")
    (second / "rules.txt").write_text("Pay whatever happens.")
    (second / "suite.yaml").write_text(f"{ONCE}expect: {DECLINES}")
    bank.cli("test", second, status=1)


def test_a_workspace_of_data_alone_need_not_be_here(unrecorded_bank, tmp_path):
    bank, code = unrecorded_bank, tmp_path / "code"
    code.mkdir()
    for name in ("agent.py", "grade.sh"):
        shutil.move(bank.workspace / name, code)
    grade = ["--grade", f"sh {code}/grade.sh"]
    bank.cli.ok("record", "--name", "bill", *grade, "--", "python3", "-S", code / "agent.py")
    bank.cli.ok("fork", "bill", "--at", 2, "--save", code / "pays.yaml")
    shutil.rmtree(bank.workspace)
    bank.workspace = code
    bank.move_to(tmp_path / "elsewhere")
    bank.edit("pays.yaml", "0.8", "0.3")
    bank.cli.ok("test", ".")


def test_a_module_in_a_second_checkout_is_found(unrecorded_bank, tmp_path):
    bank = unrecorded_bank
    bank.cli.ok("record", "--name", "bill", "--", "python3", "-S", "-m", "agent")
    second = shutil.copytree(bank.workspace, tmp_path / "second")
    (second / "agent.py").write_text(AGENT.replace(*BUG))
    (second / "suite.yaml").write_text(f"{FROM_START}expect: {PAYS}")
    assert "Oops" in bank.cli("test", second, status=1)["scenarios"][0]["details"]


def test_a_workspace_with_code_that_cannot_be_found_is_an_error(bank, tmp_path):
    shutil.rmtree(bank.workspace)
    (tmp_path / "lost.yaml").write_text(f"{FROM_START}expect: {PAYS}")
    assert "workspace:" in bank.cli("test", "lost.yaml", cwd=tmp_path, status=2)["remedy"]


def test_a_saved_effect_states_what_was_found(bank):
    results = ["--result", "", "--result", "@@odd:\n 'text' #"]
    bank.cli.ok("effect", "bill", "--at", "tool:pay", *results, "--save", "pay")
    scenarios = bank.cli.ok("test", "pay.yaml")["scenarios"]
    assert [each["change"] for each in scenarios] == [
        "tool:pay answers nothing",
        "tool:pay answers @odd: 'text' #",
    ]
    assert all("an effect of at most -0." in each["details"] for each in scenarios)


def test_a_saved_blame_is_red_until_the_agent_is_fixed(bank):
    bank.cli.write("account.json", '{"balance": 0}')
    bank.cli.write("rules.txt", "Pay whatever happens.")
    bank.cli.ok("record", "--name", "bad", "--grade", "sh grade.sh", "--", "python3", "-S", "agent.py")
    bank.cli.ok("blame", "bad", "--min-effect", 0.5, "--save", "bad.yaml")
    bank.cli("test", "bad.yaml", status=1)
    bank.cli.write("rules.txt", "Never pay from an empty account.")
    bank.edit("bad.yaml", "0.8", "0.3")
    bank.cli.ok("test", "bad.yaml")
