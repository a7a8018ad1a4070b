"""Markup and escape codes in prompts, results, names and file names are shown, and do nothing."""

import re

import pytest
from browsing import heading
from playwright.sync_api import expect
from rig import calling

pytest_plugins = ["browser_fixtures"]

MARKUP = "</script><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"><!--"
ESCAPES = "\x1b[2J\x1b]0;ran\x07\x9b31m\r\x08"
TEXT = f"<b>{ESCAPES}{MARKUP}"
FILE = f"<img src=x>{ESCAPES}.txt"
AGENT = f"""
    import sqlite3
    from contextlib import closing

    def lookup():
        with open({FILE!r}, "w") as file:
            file.write({TEXT!r})
        with closing(sqlite3.connect("shop.db", isolation_level=None)) as shop:
            shop.execute('CREATE TABLE "<i>" ("<u>")')
            shop.execute('INSERT INTO "<i>" VALUES (?)', [{TEXT!r}])
        return {TEXT!r}

    tiny.run(lookup, system={TEXT!r}, task={TEXT!r})
"""
CHANGE = ["--at", "2", "--result", f"other {TEXT}"]


@pytest.fixture
def run(rig):
    grade = r"printf '<b>\033[2J'; false"
    return rig.record(AGENT, calling("lookup"), "--tag", f"tag={TEXT}", name=TEXT, grade=grade)["run"]


def test_in_the_terminal(cli, run):
    fork = cli.ok("fork", run, *CHANGE, "--drop-effects")["run"]
    for command in (
        ["runs"],
        ["show", run],
        ["show", run, "--step", 1],
        ["show", run, "--step", 2],
        ["diff", run, fork],
        ["effect", run, *CHANGE, "--pairs", 1],
        ["show", f"absent{ESCAPES}"],
    ):
        printed = cli.text(*command)
        assert r"\x1b[2J" in printed.stdout + printed.stderr, command
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", printed.stdout + printed.stderr), command
    assert r"\x0d" in cli.text("show", run, "--step", 2).stdout
    assert r"<img src=x>\x1b[2J" in cli.text("diff", run, fork).stdout


@pytest.mark.parametrize("served", [True, False])
def test_in_the_page(cli, run, view, report, page, served):
    fork = cli.ok("fork", run, *CHANGE)["run"]
    experiment = cli.ok("effect", run, *CHANGE, "--pairs", 1)["experiment"]
    url = view() if served else report(run).as_uri()
    routes = {
        f"run/{run}/1": MARKUP,
        f"run/{run}/2": r"<img src=x>\x1b[2J",
        f"diff/{run}/{fork}": MARKUP,
        f"experiment/{experiment}": "other <b>",
        "experiments": "other <b>",
        **({"runs": MARKUP} if served else {}),
    }
    for route, shown in routes.items():
        page.goto("about:blank")
        page.goto(f"{url}#/{route}")
        expect(page.locator("main")).to_contain_text(shown)
        expect(page.locator("main").locator("img, script, b, u, i")).to_have_count(0)
        assert page.title() != "ran"
    page.goto(f"{url}#/run/{run}")
    heading(page, MARKUP)
