"""Fixtures for tests of the viewer: a page that must stay quiet, a served store, and a small failed run."""

import sys
from contextlib import ExitStack

import pytest
from browsing import LEDGER, SHOP, refunds_if_stale
from conftest import BINARY, ROOT
from playwright.sync_api import expect

sys.path.append(str(ROOT / "tools" / "benchmarks"))

from headless import chromium, viewing

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def shop(rig):
    """Has a run that always fails, and always passes if its lookup, step 2, answers "fresh"."""
    rig.cli.write("ledger.txt", LEDGER)
    rig.record(SHOP, refunds_if_stale, name="paid-twice")
    return rig


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test if a script throws or breaks the page's policy, or if anything is asked of elsewhere."""
    opened = browser.new_page()
    opened.set_default_timeout(PATIENCE_MS)
    faults, requests = [], []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
    opened.on("request", lambda request: requests.append(request))
    yield opened
    opened.close()
    assert not faults
    for request in requests:
        assert request.is_navigation_request() or request.url.startswith("http://127.0.0.1:")
        assert not request.headers.get("referer")


@pytest.fixture
def view(cli):
    """Starts `elsewise view` with these options, and gives its address."""
    with ExitStack() as viewers:
        yield lambda *options: viewers.enter_context(viewing(BINARY, cli.workspace, cli.env, *options))


@pytest.fixture
def report(cli, page, tmp_path):
    """Writes a report and opens it as a file."""

    def write_and_open(source, **options):
        path = tmp_path / "report.html"
        cli.ok("report", source, "-o", path, **options)
        page.goto("about:blank")
        page.goto(path.as_uri())
        return path

    return write_and_open
