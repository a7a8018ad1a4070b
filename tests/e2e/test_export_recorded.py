"""Recorded runs in every export, and as the log that `crosscheck` reads."""

import csv
import json

import pytest
from standin import Call, Reply, StandIn

AGENT = """
    import json, os, sys, urllib.request
    import elsewise

    @elsewise.tool
    def hint():
        return sys.argv[1]

    @elsewise.tool
    def audit(note):
        return {"kept": note}

    audit("no model asked for this")
    messages = [{"role": "system", "content": "Be right."}, {"role": "user", "content": "Guess."}]
    tools = [{"type": "function", "function": {"name": "hint", "parameters": {"type": "object"}}}]
    key = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "content-type": "application/json"}
    for _ in range(2):
        body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
        request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, key)
        reply = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
        messages.append(reply)
        if not reply["content"]:
            messages.append({"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": hint()})
    sys.exit(reply["content"] != "good")
"""


@pytest.fixture
def record(cli):
    def policy(conversation, rng):
        # The last reply asks for a call that the agent never makes.
        return Reply(conversation.result("hint") or "", calls=[Call("hint")])

    def run(name, hint):
        labels = ["--name", name, "--tag", f"hint={hint}", "--grade", "exit"]
        return cli("record", *labels, "--", "python3", "agent.py", hint)["run"]

    cli.write("agent.py", AGENT)
    with StandIn(policy) as model:
        cli.env.update(model.variables, OFFICE="third-floor-west")
        yield run


@pytest.mark.parametrize("format", ["atif", "otlp"])
def test_a_recorded_run_comes_back_as_the_same_steps(cli, record, tmp_path, format):
    from atif import Trajectory

    original = record("guess", "good")
    cli.ok("export", "guess", "--format", format, "-o", tmp_path / "guess.json")
    (copy,) = cli.ok("import", tmp_path / "guess.json")["runs"]
    assert (copy["name"], copy["tags"], copy["outcome"]) == ("guess~2", {"hint": "good"}, {"passed": True})
    assert cli.ok("diff", original, copy["run"])["identical"]
    before, after = (json.loads(cli.ok("export", run)["content"]) for run in (original, copy["run"]))
    assert (before["agent"], before["steps"]) == (after["agent"], after["steps"])
    assert Trajectory.model_validate(before).agent.tool_definitions[0]["function"]["name"] == "hint"


def test_a_recording_file_replays_elsewhere_and_holds_no_variables(cli, record, tmp_path):
    record("guess", "good")
    cli.ok("export", "guess", "-o", tmp_path / "guess.elsewise")
    other = ["--store", tmp_path / "other.db"]
    cli.ok("import", tmp_path / "guess.elsewise", *other)
    assert cli.ok("replay", "guess", *other)["identical"]

    del cli.env["OFFICE"]
    remembers = ["fork", "guess", "--at", 0, "--grade", 'test -n "$OFFICE"']
    assert [cli.ok(*remembers, *where)["outcome"]["passed"] for where in ([], other)] == [True, False]


def test_recordings_make_a_table_and_can_be_crosschecked(cli, record):
    for number, hint in enumerate(["good", "bad"] * 2):
        record(f"run{number}", hint)
    rows = csv.DictReader(cli.ok("export", "--format", "table")["content"].splitlines())
    assert [(row["hint"], row["passed"]) for row in rows] == [("good", "1"), ("bad", "0")] * 2
    arms = ["--treated", "good", "--at", "tool:hint", "--result", "good", "--control-result", "bad"]
    result = cli("crosscheck", "--treatment", "hint", *arms)
    assert (result["naive"]["estimate"], result["replay"]["estimate"], result["sample"]) == (1, 1, 4)
