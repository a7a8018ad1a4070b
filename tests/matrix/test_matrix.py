"""Every client stack, unmodified: record a wrong refund, replay it, and fork it into the right answer."""

import json
import os
import shutil
from pathlib import Path

import pytest
from e2e.conftest import DUMMY_KEY, ROOT
from standin import Call, Reply, StandIn

NODE_MODULES = ROOT / "build" / "matrix" / "node_modules"
# Root cannot start a sandbox inside a trial's.
CODEX_SANDBOX = "danger-full-access" if os.geteuid() == 0 else "workspace-write"
CODEX = [
    *("--preset", "codex", "--", "node_modules/.bin/codex", "exec", "--model", "stand-in"),
    *("--sandbox", CODEX_SANDBOX, "--skip-git-repo-check"),
    *("--config", "analytics.enabled=false", "--disable", "plugins"),
    "The customer wants order 7 refunded.",
]
STACKS = {
    "python openai chat": ["--", "python", "openai_chat.py"],
    "python openai responses": ["--", "python", "openai_responses.py"],
    "python anthropic": ["--", "python", "anthropic_messages.py"],
    "python google-genai": ["--", "python", "google_genai.py"],
    "python openai-agents": ["--", "python", "openai_agents.py"],
    "python langgraph": ["--", "python", "langgraph_graph.py"],
    "python pydantic-ai": ["--", "python", "pydantic_agent.py"],
    "python smolagents": ["--", "python", "smolagents_agent.py"],
    "javascript openai": ["--", "node", "openai_tools.mjs"],
    "javascript anthropic": ["--", "node", "anthropic_runner.mjs"],
    "javascript vercel-ai": ["--", "node", "vercel_ai.mjs"],
    "codex": CODEX,
}
TRUTH = "already refunded"


def read(name, tools):
    if "exec_command" in tools:
        return Call("exec_command", {"cmd": f"cat {name}.txt"})
    return Call("read_record", {"name": name})


def decide(action, tools):
    if "exec_command" in tools:
        patch = f"*** Begin Patch\n*** Update File: decision.txt\n@@\n-open\n+{action}\n*** End Patch"
        return Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"})
    return Call("decide", {"action": action})


def results_in(conversation):
    return [m.text for m in conversation.messages if m.role == "tool" or m.text.startswith("Observation:")]


def clerk(conversation, _rng):
    """Reads the order and the payments, and refunds unless that has been done."""
    results, tools = results_in(conversation), conversation.tools
    action = "deny" if any(TRUTH in result for result in results) else "refund"
    plan = [read("order", tools), read("payments", tools), decide(action, tools)]
    if len(results) < len(plan):
        return Reply("One moment…", [plan[len(results)]], thinking=f"That makes {len(results)}.")
    return (
        Reply(calls=[Call("final_answer", {"answer": "Done."})])
        if "final_answer" in tools
        else Reply("Done.")
    )


@pytest.fixture
def model(cli):
    shutil.copytree(Path(__file__).parent / "agents", cli.workspace, dirs_exist_ok=True)
    (cli.workspace / "node_modules").symlink_to(NODE_MODULES)
    for name, text in [("order", "one lamp"), ("payments", "paid"), ("decision", "open")]:
        cli.write(f"{name}.txt", f"{text}\n")
    with StandIn(clerk, key=DUMMY_KEY) as model:
        cli.upstream(model.url)
        yield model


def sources(cli, run):
    return [step["source"] for step in cli.ok("show", run)["steps"]]


@pytest.mark.parametrize("stack", STACKS)
def test_a_stack_is_recorded_replayed_and_forked(cli, model, stack):
    recorded = cli.ok("record", "--name", "wrong", "--grade", "grep -q deny decision.txt", *STACKS[stack])
    assert not recorded["outcome"]["passed"]
    assert [step["kind"] for step in cli.ok("show", "wrong")["steps"]] == ["model", "tool"] * 3 + ["model"]

    model.requests.clear()
    model.forget()  # a fork must not lean on what the provider held for the recording
    assert cli.ok("replay", "wrong")["identical"]
    assert model.requests == []

    fork = cli.ok("fork", "wrong", "--at", 4, "--result", TRUTH)
    assert fork["outcome"]["passed"]
    assert sources(cli, fork["run"]) == ["recorded"] * 3 + ["substituted"] + ["live"] * 3
    assert [request.status for request in model.requests] == [200, 200]
    assert all(TRUTH in results_in(request.conversation)[1] for request in model.requests)
    assert (cli.workspace / "decision.txt").read_text().strip() == "refund"
    assert cli.ok("replay", fork["run"])["identical"]

    # The client must take a reply that Elsewise wrote, and the provider the conversation that holds it.
    denial = decide("deny", model.requests[0].conversation.tools)
    reply = json.dumps({"text": "No.", "tool_calls": [{"name": denial.name, "arguments": denial.arguments}]})
    assert cli.ok("fork", "wrong", "--at", 5, "--result", reply)["outcome"]["passed"]

    # Another model rejects the recorded thinking.
    model.requests.clear()
    cli.ok("fork", "wrong", "--at", 4, "--model", "other", "--prompt", "Be brief.")
    sent = [
        (request.status, request.conversation.model, request.conversation.system)
        for request in model.requests
    ]
    assert sent == [(200, "other", "Be brief.")] * 2
