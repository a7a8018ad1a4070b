import json
import random

import pytest
from browsing import heading, press
from playwright.sync_api import expect
from standin import Reply

pytest_plugins = ["browser_fixtures"]

CHANGE = ["--at", "tool:lookup", "--result", "fresh"]


def chart(page, name):
    expect(page.get_by_role("img", name=name).locator("svg")).to_be_visible()


def test_a_run_with_what_it_wrote_and_its_fork(shop, report, page):
    shop.cli.ok("fork", "paid-twice", *CHANGE)
    path = report("paid-twice")
    page.get_by_role("option", name="tool refund").click()
    expect(page.get_by_role("row", name="+ teapot 40")).to_be_visible()
    expect(page.locator(".lines .added")).to_have_text("11+paid again")
    assert "entry 8" in path.read_text() and "entry 7" not in path.read_text()
    expect(page.get_by_role("form")).to_have_count(0)

    page.get_by_text("1 fork").click()
    page.get_by_role("link", name="tool:lookup answers fresh").click()
    heading(page, "They first differ at step 2")


def test_an_effect_whose_cells_open_their_trials(shop, report, page):
    effect = shop.cli.ok("effect", "paid-twice", *CHANGE, "--result", "staler", "--pairs", 2)
    report(effect["experiment"][:8])
    chart(page, "treated: 100%")
    expect(page.get_by_role("region", name="Receipt")).to_contain_text(effect["receipt"]["arms"]["text"])
    press(page, "change 2")
    press(page, "2 never")
    page.get_by_role("link", name="treated failed").last.click()
    heading(page, "Step 2 lookup")
    expect(page.get_by_role("article")).to_contain_text("staler")


def test_blame(rig, report, page):
    rig.record("tiny.run()", lambda *_: Reply("a bad guess"))
    rig.model.policy = lambda *_: Reply("a good guess")
    blame = rig.cli.ok("blame", "run")
    report("-", input=blame.stdout)
    heading(page, "step 1 (model#1) is to blame")
    chart(page, "From the start: 0 of")
    expect(page.locator("ins")).to_have_text("good")
    page.get_by_role("link", name="beside the failed run").click()
    heading(page, "They first differ at step 1")


def test_a_suite(shop, report, page):
    shop.cli.write(
        "suite.yaml",
        """
        name: survives a stale lookup
        run: paid-twice
        agent: [python3, -S, agent.py]
        at: tool:lookup
        result: staler
        expect:
          pass_rate: {at_least: 0.8}
        """,
    )
    report(shop.cli("test", "suite.yaml", status=1)["experiment"])
    heading(page, "The suite fails")
    expect(page.get_by_role("group")).to_contain_text("survives a stale lookup")
    page.get_by_role("link", name="A trial that failed").click()
    expect(page.get_by_role("article")).to_contain_text("staler")


def test_a_fault_sweep(shop, report, page):
    shop.cli.ok("fork", "paid-twice", *CHANGE, "--name", "fresh")
    report(shop.cli("faults", "fresh", "--pairs", 1)["experiment"])
    chart(page, "tool:lookup error")


@pytest.fixture
def log(cli):
    rng = random.Random(0)
    rows = ["hard,verifier,success"]
    for hard in [0, 1] * 1000:
        verifier = int(rng.random() < 0.2 + 0.6 * hard)
        rows.append(f"{hard},{verifier},{int(rng.random() < 0.7 - 0.5 * hard + 0.15 * verifier)}")
    cli.write("log.csv", "\n".join(rows))
    return ["estimate", "log.csv", "--treatment", "verifier", "--outcome", "success"]


def test_a_log_estimate_needs_no_store(cli, store, log, report, page):
    estimate = cli.ok(*log, "--adjust", "hard")
    cli.write("estimate.json", "\ufeff" + json.dumps(estimate.json, indent=2).replace("\n", "\r\n"))
    report("estimate.json")
    heading(page, "The effect of verifier on success")
    for name in (
        f"adjusted: {100 * estimate['estimate']:+.1f}",
        "chance of treatment",
        "imbalance",
        "confounding",
    ):
        chart(page, name)
    expect(page.get_by_text("Adjusting reverses the sign")).to_be_visible()
    assert not store.exists()


def test_an_association_is_not_called_an_effect(cli, log, report, page):
    report("-", input=cli.ok(*log).stdout)
    heading(page, "How verifier goes with success")
    expect(page.get_by_text("this is an association")).to_be_visible()


def test_any_other_answer(shop, report, page):
    fork = shop.cli.ok("fork", "paid-twice", *CHANGE)["run"]
    for command, shown in [
        (["show", "paid-twice"], "Step 1"),
        (["diff", "paid-twice", fork], "They first differ"),
        (["replay", fork], "What the command printed"),
        (["runs"], "Runs"),
    ]:
        path = report("-", input=shop.cli.ok(*command).stdout)
        heading(page, shown)
    assert "Be brief." not in path.read_text(), "a listing does not publish its runs"
    report("-", input='{"arms": 1, "trials": null}')
    heading(page, "What the command printed")


def test_bad_input_is_named_and_nothing_is_overwritten(shop, store):
    cli = shop.cli
    (cli.workspace / "wide.json").write_text("{}", encoding="utf-16")
    for words, given, cause in [
        (["paid-twic"], "", "paid-twice"),
        (["absent.json"], "", "absent.json"),
        (["wide.json"], "", "UTF-8"),
        (["-"], "", "not one JSON object"),
        (["-"], cli("show", "nothing").stdout, "holds an error"),
        (["paid-twice", "-o", store], "", "not a web page"),
        (["paid-twice", "-o", "agent.py"], "", "not a web page"),
    ]:
        assert cause in cli("report", *words, input=given, status=2).stderr
    assert not (cli.workspace / "report.html").exists()
    cli.ok("verify")
