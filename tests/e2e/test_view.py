import json
import threading

from browsing import heading, press, refunds_if_stale
from playwright.sync_api import expect
from rig import calling

pytest_plugins = ["browser_fixtures"]


def edit_the_lookup(page, url, text="fresh"):
    page.goto(f"{url}#/run/paid-twice/2")
    page.get_by_role("textbox", name="another result").fill(text)


def test_from_a_failed_run_through_edit_fork_and_effect_to_a_saved_scenario(shop, view, page):
    page.goto(view())
    page.get_by_role("option", name="failed paid-twice").click()
    page.get_by_role("option", name="2 tool lookup").click()
    editor = page.get_by_role("textbox", name="another result")
    expect(editor).to_have_value("stale")
    editor.fill("fresh")

    press(page, "Fork once")
    heading(page, "They first differ at step 2")
    expect(page.get_by_role("option", selected=True)).to_contain_text("first difference")
    expect(page.get_by_role("option", selected=True)).to_contain_text("substituted")
    expect(page.locator("ins")).to_have_text("fresh")

    press(page, "Measure the effect")
    heading(page, "The change helps")
    # One job, since more would begin pairs past the stop that the page may not have begun.
    same = shop.cli.ok("effect", "paid-twice", "--at", 2, "--result", "fresh", "--jobs", 1)
    assert same["model_calls"] == 0, "the command finds the page's trials"
    expect(page.get_by_role("status")).to_contain_text(f"{100 * same['interval'][0]:+.1f} to +100.0")

    page.get_by_label("Scenario name").fill("../Trusts a fresh lookup")
    press(page, "Save as a scenario")
    expect(page.get_by_text("scenarios/trusts-a-fresh-lookup.yaml")).to_be_visible()
    assert shop.cli.ok("test", "scenarios")["scenarios"][0]["verdict"] == "pass"
    press(page, "Save as a scenario")
    expect(page.get_by_role("alert")).to_contain_text("exists")

    press(page, f"{same['pairs']} helped")
    page.get_by_role("link", name="side by side").first.click()
    heading(page, "They first differ at step 2")


def test_trials_arrive_one_by_one_outlast_a_reload_and_can_be_stopped(shop, view, page):
    allowed = threading.Semaphore(0)

    def one_pair_at_a_time(conversation, rng):
        if conversation.result("lookup") == "fresh":
            allowed.acquire(timeout=120)
        return refunds_if_stale(conversation, rng)

    shop.model.policy = one_pair_at_a_time
    edit_the_lookup(page, view("--jobs", "1"))
    page.get_by_label("pairs").fill("500")
    press(page, "Measure the effect")
    lows = []
    for pairs in ("1 pair", "2 pairs", "3 pairs"):
        allowed.release()
        expect(page.get_by_text(pairs, exact=True)).to_be_visible()
        lows.append(float(page.get_by_role("status").inner_text().split()[2].replace("\N{MINUS SIGN}", "-")))
    assert lows[0] < lows[1] < lows[2]

    page.reload()
    press(page, "Stop")  # while the model has not answered
    expect(page.get_by_text("stopped by the user")).to_be_visible()
    expect(page.get_by_text("undecided", exact=True)).to_be_visible()
    allowed.release(100)

    edit_the_lookup(page, page.url.split("#")[0])
    press(page, "Fork once")
    heading(page, "They first differ")


def test_it_works_by_keyboard_alone(shop, view, page):
    shop.record("tiny.run()", calling(), name="other")
    shop.model.policy = refunds_if_stale
    page.goto(view())
    expect(page.get_by_role("option")).to_have_count(2)
    page.keyboard.type("/twice failed\n")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("Enter")
    heading(page, "Step 1")
    page.keyboard.press("End")
    page.keyboard.press("k")
    heading(page, "Step 4 refund")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowDown")
    heading(page, "Step 2 lookup")
    for key in ("e", "Control+a", *"fresh", "Control+Enter"):
        page.keyboard.press(key)
    heading(page, "The change helps")

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.keyboard.press("t")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_refusal_is_shown_with_its_remedy(rig, view, page):
    rig.record("tiny.run()", name="ungraded", grade=None)
    page.goto(view("ungraded"))
    press(page, "ask again")
    press(page, "Measure the effect")
    expect(page.get_by_role("alert")).to_contain_text("The run has no outcome")
    expect(page.get_by_role("alert")).to_contain_text("--grade")


def test_blame_runs_from_the_page(shop, view, page):
    page.goto(view("paid-twice"))
    press(page, "Find the step to blame")
    heading(page, "fail from the very start")


def test_a_long_run_draws_only_the_rows_in_view(cli, view, page):
    turns = [{"role": role, "content": f"turn {n}"} for n in range(5000) for role in ("user", "assistant")]
    cli.write("long.json", json.dumps({"messages": turns}))
    page.goto(view(cli.ok("import", "long.json")["runs"][0]["run"]))
    heading(page, "Step 1")
    page.keyboard.press("End")
    expect(page.get_by_role("option", name="turn 4999")).to_be_in_viewport()
    assert page.get_by_role("option").count() < 50
    page.get_by_role("searchbox").fill("turn 3210")
    heading(page, "Step 3211")
