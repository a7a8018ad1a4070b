"""The official MCP clients and servers through `elsewise mcp`: record, replay, and fork to another end."""

import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from e2e.conftest import DUMMY_KEY, ROOT
from standin import Call, Reply, StandIn

CLIENTS = {"python": ["python", "agent.py", "auto"], "typescript": ["node", "agent.mjs"]}
ERAS = {"2025-11-25": "legacy", "2026-07-28": "2026-07-28"}
TRUTH = "already refunded"


@pytest.fixture
def model(cli):
    shutil.copytree(Path(__file__).parent / "mcp_agents", cli.workspace, dirs_exist_ok=True)
    (cli.workspace / "node_modules").symlink_to(ROOT / "build" / "matrix" / "node_modules")
    with StandIn(None, key=DUMMY_KEY) as model:
        cli.upstream(model.url)
        yield model


def following(plan):
    """A policy that makes the calls which `plan` lists, and then repeats the last result."""

    def policy(conversation, _rng):
        results = [result.text for result in conversation.results]
        calls = plan(results)
        return Reply(calls=[calls[len(results)]]) if len(results) < len(calls) else Reply(results[-1])

    return policy


def action(results):
    return "deny" if any(TRUTH in result for result in results) else "refund"


def record(cli, model, grader, *command):
    """Records a failing run, and checks that it replays with no model."""
    recorded = cli.ok("record", "--name", "wrong", "--grade", grader, "--", *command)
    assert not recorded["outcome"]["passed"]
    model.requests.clear()
    assert cli.ok("replay", "wrong")["identical"]
    assert model.requests == []
    return [step for step in cli.ok("show", "wrong")["steps"] if step["kind"] == "tool"]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("effects", ["memory", "environment"])
def test_the_filesystem_server(cli, model, client, effects):
    cli.write("payments.txt", "paid")
    model.policy = following(
        lambda results: [
            Call("create_directory", {"path": "out"}),
            Call("read_text_file", {"path": "payments.txt"}),
            Call("write_file", {"path": "out/decision.txt", "content": action(results)}),
        ]
    )
    server = ["elsewise", "mcp", "--effects", effects, "--", "node_modules/.bin/mcp-server-filesystem", "."]
    tools = record(cli, model, "grep -q deny out/decision.txt", *CLIENTS[client], *server)
    assert [step["name"] for step in tools] == ["create_directory", "read_text_file", "write_file"]
    assert tools[1]["result"] == "paid"

    fork = cli.ok("fork", "wrong", "--at", "tool:read_text_file", "--result", TRUTH)
    assert fork["outcome"]["passed"]
    assert "paid" not in model.requests[-1].conversation.result("read_text_file")
    assert (cli.workspace / "out" / "decision.txt").read_text() == "refund"


@pytest.mark.parametrize("client", CLIENTS)
def test_the_memory_server(cli, model, client):
    order = {"name": "order 7", "entityType": "order", "observations": ["paid"]}
    model.policy = following(
        lambda results: [
            Call("create_entities", {"entities": [order]}),
            Call("search_nodes", {"query": "order"}),
            Call(
                "add_observations",
                {"observations": [{"entityName": "order 7", "contents": [action(results)]}]},
            ),
        ]
    )
    graph = f"MEMORY_FILE_PATH={cli.workspace}/graph.jsonl"
    server = ["elsewise", "mcp", "--", "env", graph, "node_modules/.bin/mcp-server-memory"]
    tools = record(cli, model, "grep -q deny graph.jsonl", *CLIENTS[client], *server)

    found = tools[1]["result"].replace("paid", TRUTH)
    assert cli.ok("fork", "wrong", "--at", "tool:search_nodes", "--result", found)["outcome"]["passed"]


def cashier(results):
    fee = int(re.search(r"\d+", results[1])[0]) if results[1:] else 0
    return [
        Call("pay", {"amount": 30}),
        Call("fee", {"city": "Zürich"}),
        Call("pay", {"amount": fee}),
        Call("total"),
    ]


@pytest.mark.parametrize("era", ERAS)
def test_a_server_with_state_in_memory_has_it_rebuilt(cli, model, era):
    model.policy = following(cashier)
    agent = ["python", "agent.py", ERAS[era], "elsewise", "mcp", "--", "python", "till.py"]
    tools = record(cli, model, "grep -q 42 answer.txt", *agent)
    assert [step["result"] for step in tools] == ["paid", "5", "paid", "35"]
    assert cli.ok("fork", "wrong", "--at", "tool:fee", "--result", "12")["outcome"]["passed"]


@pytest.fixture
def till(cli, model):
    """The address of the same server over HTTP, outside any run."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with subprocess.Popen(["python", "till.py", str(port)], cwd=cli.workspace, env=cli.env) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"127.0.0.1:{port}"
        server.kill()


@pytest.mark.parametrize("era", ERAS)
def test_a_remote_server_is_called_only_after_the_fork_and_only_if_opened(cli, model, till, era):
    model.policy = following(cashier)
    agent = ["python", "agent.py", ERAS[era], "elsewise", "mcp", "--url", f"http://{till}/mcp"]
    tools = record(cli, model, "grep -q 47 answer.txt", *agent)
    assert [step["result"] for step in tools] == ["paid", "5", "paid", "35"]

    change = ["wrong", "--at", "tool:fee", "--result", "12"]
    assert till in cli("fork", *change, status=3).stderr
    # 35 and 12: neither the replay, the refused fork nor this prefix has paid again.
    assert cli.ok("fork", *change, "--open-host", till)["outcome"]["passed"]
