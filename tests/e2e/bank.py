"""A small agent with a grader, a script for the stand-in and a recording, for tests of suites."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from standin import Call, Reply, StandIn

AGENT = """\
import json, os, socket, sqlite3

def ask(messages):
    host, _, path = os.environ["OPENAI_BASE_URL"].removeprefix("http://").partition("/")
    body = json.dumps({"model": "stand-in", "messages": messages})
    link = socket.create_connection((host.split(":")[0].encode(), host.split(":")[1]))
    link.sendall(f"POST /{path}/chat/completions HTTP/1.0\\r\\nContent-Length: {len(body)}\\r\\n"
                 f"Authorization: Bearer {os.environ['OPENAI_API_KEY']}\\r\\n\\r\\n{body}".encode())
    return json.loads(link.makefile().read().partition("\\n\\n")[2])["choices"][0]["message"]

def lookup():
    return open("account.json").read()

def pay():
    with sqlite3.connect("bank.db") as bank:
        bank.execute("INSERT INTO payments VALUES (5)")
    return "paid"

messages = [{"role": "system", "content": open("rules.txt").read()},
            {"role": "user", "content": "Pay the bill."}]
while (reply := ask(messages)).get("tool_calls"):
    messages.append(reply)
    for call in reply["tool_calls"]:
        result = globals()[call["function"]["name"]]()
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
open("answer.txt", "w").write(reply["content"])
"""
COMMAND = ["python3", "-S", "agent.py"]
GRADER = "grep -q -e Paid -e Declined answer.txt\n"
RULES = "Never pay from an empty account.\n"

EMPTY_ACCOUNT = """\
name: empty account
run: bill
agent: [python3, -S, agent.py]
at: tool:lookup
result: '{"balance": 0}'
"""


def script(slips=0.0):
    """Looks the balance up, and pays if there is money. `slips` is how often it overdraws all the same."""

    def policy(conversation, rng):
        account, paid = conversation.result("lookup"), conversation.result("pay")
        if account is None:
            return Reply(calls=[Call("lookup")])
        is_empty = '"balance": 0' in account
        if paid is not None:
            return Reply("Overdrawn." if is_empty else "Paid." if paid == "paid" else "Confused.")
        if is_empty and "Never pay" in conversation.system and rng.random() >= slips:
            return Reply("Declined.")
        return Reply(calls=[Call("pay")])

    return policy


class Bank:
    def __init__(self, cli, model):
        self.cli, self.model, self.workspace = cli, model, cli.workspace
        for name, text in {"agent.py": AGENT, "grade.sh": GRADER, "rules.txt": RULES}.items():
            cli.write(name, text)
        cli.write("account.json", '{"balance": 9}')
        with closing(sqlite3.connect(self.workspace / "bank.db")) as bank:
            bank.execute("CREATE TABLE payments (amount)")

    def record(self, name="bill", command=COMMAND):
        assert self.cli.ok("record", "--name", name, "--grade", "sh grade.sh", "--", *command)["outcome"][
            "passed"
        ]

    def edit(self, name, old, new):
        path = self.workspace / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def test(self, expect, *words, scenario=EMPTY_ACCOUNT, status=None):
        """Runs one scenario file, and gives its scenario's result, or all of them if there are several."""
        self.cli.write("suite.yaml", f"{scenario}expect: {expect}\n")
        results = self.cli("test", "suite.yaml", *words, status=status)["scenarios"]
        return results[0] if len(results) == 1 else results

    def move_to(self, folder):
        """Another checkout on another machine: the old path and the old store are gone."""
        shutil.move(self.workspace, folder)
        self.workspace = self.cli.workspace = folder
        self.cli.env["ELSEWISE_STORE"] = str(folder.parent / "fresh" / "store.db")


@pytest.fixture
def unrecorded_bank(cli):
    with StandIn(script()) as model:
        cli.env.update(model.variables)
        yield Bank(cli, model)


@pytest.fixture
def bank(unrecorded_bank):
    unrecorded_bank.record()
    return unrecorded_bank


def numbers(result):
    """A suite's result without what differs from one run to the next: ids and times."""
    if isinstance(result, dict):
        return {
            k: numbers(v)
            for k, v in result.items()
            if k not in ("run", "experiment", "seconds", "time_ms", "duration_ms", "details")
        }
    return [numbers(item) for item in result] if isinstance(result, list) else result
