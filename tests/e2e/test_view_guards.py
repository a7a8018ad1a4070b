import http.client
import json
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from conftest import BINARY, DUMMY_KEY
from rig import PYTHON, serving

pytest_plugins = ["browser_fixtures"]

FORK = {"kind": "fork", "run": "paid-twice", "at": "2", "change": {"result": "fresh"}}


def ask(url, path, body=None, query=None, **headers):
    """The status, the headers and the text of the answer."""
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc)
    target = path + (f"?{address.query}" if query is None else query)
    data = body if body is None or isinstance(body, str) else json.dumps(body)
    connection.request("GET" if body is None else "POST", target, data, headers)
    answer = connection.getresponse()
    return answer.status, answer.headers, answer.read().decode()


def job_of(url):
    while (job := json.loads(ask(url, "/api/job")[2]))["state"] == "running":
        time.sleep(0.02)
    return job


def test_a_request_without_the_token_or_from_elsewhere_is_refused(shop, view):
    url = view()
    query = "?" + urlsplit(url).query
    faults = [
        {"query": ""},
        {"query": "?token="},
        {"query": query[:-1]},
        {"query": "?" + urlsplit(view()).query},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example", "Origin": "http://127.0.0.1.elsewhere.example"},
    ]
    for fault in faults:
        for path, body in [("/", None), ("/api/runs", None), ("/api/job", FORK)]:
            status, _, text = ask(url, path, body, **fault)
            assert (status, "paid-twice" in text, query[7:] in text) == (403, False, False), fault
    assert job_of(url)["state"] == "idle"

    status, headers, text = ask(url, "/", Host="localhost:8700", Origin="http://localhost:8700")
    assert (status, headers["referrer-policy"]) == (200, "no-referrer")
    assert "default-src 'none'" in text
    assert query[7:] not in text


def test_a_page_of_another_origin_cannot_start_a_fork_even_with_the_token(shop, view, browser):
    url = view()
    with serving(lambda handler, _: handler.reply(b"<p>Another site", content_type="text/html")) as origin:
        other = browser.new_page()
        other.goto(origin)
        other.evaluate(
            "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).catch(() => {})",
            [url.replace("/?", "/api/job?"), json.dumps(FORK)],
        )
        other.close()
    assert job_of(url)["state"] == "idle"


def test_the_page_cannot_name_a_command_a_path_or_an_address(shop, view):
    url = view()
    requests = [
        *({**FORK, key: "x"} for key in ("agent", "grade", "upstream", "workspace", "trust", "no_sandbox")),
        *({**FORK, "change": {key: "x"}} for key in ("swap_tool", "files", "result_from")),
        *({**FORK, "pairs": pairs} for pairs in (0, -1, 1.5, 10**9, "3")),
        {**FORK, "kind": "record"},
        "not JSON",
        '{"change":' + "[" * 100_000,
    ]
    for request in requests:
        assert ask(url, "/api/job", request)[0] == 400, request
    assert job_of(url)["state"] == "idle"

    ask(url, "/api/job", {**FORK, "change": {"result": "@ledger.txt"}})
    assert shop.steps(job_of(url)["answer"]["run"])[1]["result"] == "@ledger.txt"


@pytest.mark.parametrize(("options", "state"), [((), "failed"), (("--trust", "theirs"), "done")])
def test_someone_elses_run_is_rerun_only_if_it_is_trusted_by_name(rig, view, options, state):
    rig.write_agent("tiny.run()")
    as_a_colleague = ["bwrap", "--unshare-user", "--uid", "4242", "--dev-bind", "/", "/"]
    record = [BINARY, "record", "--name", "theirs", "--", *PYTHON, "agent.py"]
    subprocess.run([*as_a_colleague, *record], cwd=rig.cli.workspace, env=rig.cli.env, input=b"", check=True)
    url = view(*options)
    ask(url, "/api/job", {**FORK, "run": "theirs", "at": "1"})
    job = job_of(url)
    assert job["state"] == state
    assert ("recorded by someone else" in job.get("error", "")) == (state == "failed")


def test_a_key_in_an_answer_stays_out_of_its_report(cli, tmp_path):
    cli.ok("report", "-", "-o", tmp_path / "page.html", input=json.dumps({"note": f"key {DUMMY_KEY}"}))
    assert DUMMY_KEY not in (tmp_path / "page.html").read_text()
