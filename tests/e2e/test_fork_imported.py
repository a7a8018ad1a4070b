"""Forks of imported runs: the next reply alone, or on to the end with an MCP server's tools."""

import json
import shlex

import pytest
from standin import Call, Reply, StandIn

BALANCE = ["--at", "tool:lookup", "--result", "balance 0"]
REFUNDS = ["--grade", "grep -q refund"]

# A ledger that keeps its state in memory, so that a fork is right only if the log's calls are made again.
SERVER = """
    import json, os, sys
    balance = int(os.environ.get("OPENING", 0))
    changes = {"deposit": 40, "lookup": 0, "refund": -40}
    for request in map(json.loads, sys.stdin):
        if "id" not in request:
            continue
        result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in changes]}
        if request["method"] == "tools/call":
            name = request["params"]["name"]
            balance += changes[name]
            open("ledger", "w").write(str(balance))
            result = {"content": [{"type": "text", "text": f"balance {balance}"}]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""

SDK_SERVER = """
    from mcp.server.mcpserver import MCPServer
    server = MCPServer("ledger")
    for name, balance in {"deposit": 40, "lookup": 40, "refund": 0}.items():
        server.tool(name)(lambda order, balance=balance: f"balance {balance}")
    server.run()
"""


def turn(name, result):
    call = {"id": "same", "type": "function", "function": {"name": name, "arguments": '{"order": 7}'}}
    answer = [{"role": "tool", "tool_call_id": "same", "content": result}] if result else []
    return [{"role": "assistant", "tool_calls": [call]}, *answer]


def import_log(cli, model="m", lookup="balance 40", sequel=()):
    messages = [
        {"role": "system", "content": "Be fair."},
        {"role": "user", "content": "I want a refund."},
        *turn("deposit", "balance 40"),
        *turn("lookup", lookup),
        *turn("refund", "balance 0"),
        {"role": "assistant", "content": "Done."},
        *sequel,
    ]
    cli.write("../log.json", json.dumps({"model": model, "messages": messages, "reward": 1}))
    return cli.ok("import", "../log.json")["runs"][0]["name"]


def policy(conversation, rng):
    if conversation.results[-1].name == "lookup" and conversation.result("lookup") != "balance 0":
        return Reply(calls=[Call("refund", {"order": 7})])
    return Reply("Done.")


@pytest.fixture
def model(cli):
    with StandIn(policy) as server:
        cli.env.update(server.variables)
        yield server


def steps(cli, run):
    return [(s["name"], s["source"], s.get("result")) for s in cli.ok("show", run)["steps"]]


def test_without_tools_a_fork_is_the_next_reply_to_the_changed_conversation(cli, model):
    fork = cli.ok("fork", import_log(cli), *BALANCE)
    assert fork["continuation"] == "next_reply"
    (request,) = model.requests
    assert request.conversation.system == "Be fair."
    assert [result.text for result in request.conversation.results] == ["balance 40", "balance 0"]
    assert request.conversation.tools == ["deposit", "lookup", "refund"]
    assert steps(cli, fork["run"])[3:] == [("lookup", "substituted", "balance 0"), ("m", "live", None)]
    assert cli.ok("diff", "log", fork["run"])["first_difference"] == 4


def test_the_grader_reads_the_next_reply_and_not_the_history(cli, model):
    cli.write("check.sh", "grep -q refund")
    effect = cli.ok("effect", import_log(cli), *BALANCE, "--grade", "sh check.sh", "--pairs", 4)
    assert (effect["table"]["harmed"], effect["model_calls"]) == (4, 8)
    assert "next reply alone" in effect["receipt"]["outcome"]["text"]
    # The control asked for a refund, and no result was invented for it.
    assert [step[0] for step in steps(cli, effect["trials"][0]["control"]["run"])][3:] == ["lookup", "m"]
    cli.write("check.sh", "grep -q Done.")
    assert cli.ok("effect", "log", *BALANCE, "--grade", "sh check.sh", "--pairs", 4)["table"]["helped"] == 4


def test_a_prompt_is_tried_on_a_reply_in_both_arms(cli, model):
    model.policy = lambda conversation, rng: Reply("refund" if "kind" in conversation.system else "no")
    change = ["--at", "model#3", "--edit-prompt", "fair=>kind"]
    assert cli.ok("effect", import_log(cli), *change, *REFUNDS, "--pairs", 2)["estimate"] == 1


def test_with_an_mcp_server_a_fork_runs_on_from_the_state_that_the_log_left(cli, model, workspace):
    cli.write("server.py", SERVER)
    tools = ["--mcp", "python3 server.py", "--grade", "grep -qx 0 ledger"]
    fork = cli.ok("fork", import_log(cli), "--at", "tool:lookup", "--result", "balance 99", *tools)
    assert steps(cli, fork["run"])[4:] == [
        ("m", "live", None),
        ("refund", "live", "balance 0"),
        ("m", "live", None),
    ]
    assert fork["outcome"]["passed"]
    effect = cli.ok("effect", "log", *BALANCE, *tools, "--pairs", 2)
    assert (effect["estimate"], effect["continuation"]) == (-1, "mcp_tools")
    assert "MCP server" in effect["receipt"]["outcome"]["text"]
    assert not (workspace / "ledger").exists()
    assert cli.ok("replay", "log", *tools)["identical"]

    again = cli.ok("fork", fork["run"], "--at", "tool:refund", "--error", "declined", *tools)
    assert steps(cli, again["run"])[5:] == [("refund", "substituted", "declined"), ("m", "live", None)]


def test_blame_finds_the_reply_that_emptied_the_ledger(cli, model):
    def careful(conversation, _rng):
        calls = [Call(name, {"order": 7}) for name in ("deposit", "lookup")][len(conversation.results) :]
        return Reply(calls=calls[:1]) if calls else Reply("Done.")

    model.policy = careful
    cli.write("server.py", SERVER)
    blamed = cli.ok(
        "blame", import_log(cli), "--mcp", "python3 -S server.py", "--grade", "grep -qx 40 ledger"
    )
    assert [step["selector"] for step in blamed["steps"]] == ["model#3"]
    assert cli.ok(*shlex.split(blamed["repair"]["command"])[1:])["outcome"]["passed"]


def test_blame_refuses_a_log_whose_user_speaks_again(cli, model):
    cli.write("server.py", SERVER)
    run = import_log(
        cli, sequel=[{"role": "user", "content": "Sure?"}, {"role": "assistant", "content": "Yes."}]
    )
    refused = cli("blame", run, "--mcp", "python3 server.py", "--grade", "false", status=3)
    assert "speaks before step 8" in refused["error"]
    assert model.requests == []


def test_a_forced_reply_s_calls_go_to_the_server(cli, model):
    cli.write("server.py", SERVER)
    reply = json.dumps({"text": "", "tool_calls": [{"name": "deposit", "arguments": "{}"}]})
    fork = cli.ok("fork", import_log(cli), "--at", "model#2", "--result", reply, "--mcp", "python3 server.py")
    assert steps(cli, fork["run"])[3] == ("deposit", "live", "balance 80")


def test_a_server_that_contradicts_the_log_or_dies_is_refused_before_any_model_call(cli, model):
    cli.write("server.py", SERVER)
    other = cli("fork", import_log(cli), *BALANCE, "--mcp", "OPENING=5 python3 server.py", status=3)
    assert "refund now answers differently" in other["error"]
    assert "no ledger" in cli("fork", "log", *BALANCE, "--mcp", "echo no ledger >&2", status=3)["error"]
    assert model.requests == []


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["effect", *BALANCE], "nothing to measure"),
        (["fork", "--at", "model#2", "--result", "Hello"], "what would have followed"),
        (["fork", "--at", "tool:lookup", "--resample"], "no tool to run again"),
        (["fork", "--at", "model#4"], "nothing for the model to answer"),
        (["fork", "--at", "tool:lookup", "--write", "a=b"], "no workspace"),
        (["fork", *BALANCE, "--save", "found.yaml"], "an imported run has none"),
        (["replay"], "no agent"),
        (["blame", *REFUNDS], "no tools to get there"),
    ],
)
def test_what_a_log_cannot_support_is_refused(cli, model, words, reason):
    assert reason in cli(words[0], import_log(cli), *words[1:], status=3)["error"]
    assert model.requests == []


def test_a_result_that_the_log_lacks_is_not_made_up(cli, model):
    run = import_log(cli, lookup=None)
    assert "none is made up" in cli("fork", run, "--at", "model#2", status=3)["error"]
    assert model.requests == []


def test_a_log_that_names_no_model_needs_one(cli, model):
    run = import_log(cli, model=None)
    assert "--ask" in cli("fork", run, *BALANCE, status=3)["remedy"]
    cli.ok("fork", run, *BALANCE, "--ask", "other")
    assert model.requests[0].conversation.model == "other"


def test_a_side_chain_is_continued_as_its_own_conversation(cli, model, shared):
    cli.ok("import", shared / "traces/claude_code/sidechains_v1.0.108.jsonl")
    logged = cli.ok("show", "sidechains_v1.0.108")["steps"]
    step = next(s for s in logged if s["kind"] == "tool" and s["conversation"] == 2)
    task = next(s for s in logged if s["conversation"] == 2)["input"][0]["text"]
    fork = cli.ok("fork", "sidechains_v1.0.108", "--at", step["step"], "--result", "changed")
    assert model.requests[0].conversation.task == task
    assert model.requests[0].conversation.results[0].text == "changed"
    assert cli.ok("show", fork["run"])["steps"][-1]["conversation"] == 2


def test_a_server_made_with_the_mcp_package_supplies_tools(cli, model):
    pytest.importorskip("mcp")
    cli.write("server.py", SDK_SERVER)
    change = ["--at", "tool:lookup", "--result", "balance 99", "--mcp", "python3 server.py"]
    assert steps(cli, cli.ok("fork", import_log(cli), *change)["run"])[5] == ("refund", "live", "balance 0")
