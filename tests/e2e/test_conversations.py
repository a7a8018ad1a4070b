"""Runs with more than one conversation, upstream or kind of endpoint."""

import pytest
from conftest import DUMMY_KEY
from standin import Call, Reply, StandIn

CLIENT = """
    import json, os
    from urllib.request import Request, urlopen

    def send(path, body=None, base="OPENAI_BASE_URL", key="OPENAI_API_KEY"):
        data = body and json.dumps({"model": "m", **body}).encode()
        return json.load(urlopen(Request(os.environ[base] + path, data, {"x-api-key": os.environ[key]})))

    def converse(task, tool, **where):
        messages = [{"role": "user", "content": task}]
        while True:
            reply = send("/chat/completions", {"messages": messages}, **where)["choices"][0]["message"]
            if "tool_calls" not in reply:
                return reply["content"]
            messages.append(reply)
            for call in reply["tool_calls"]:
                result = tool(json.loads(call["function"]["arguments"])["about"])
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
"""


def reporter(conversation, _rng):
    """Asks a tool named after its task twice, and reports both answers. Every call has the same id."""
    results = [result.text for result in conversation.results]
    if len(results) < 2:
        return Reply(calls=[Call(conversation.task, {"about": len(results)}, id="call_0")])
    return Reply(f"{conversation.task}({', '.join(results)})")


@pytest.fixture
def model(cli):
    cli.write("client.py", CLIENT)
    with StandIn(reporter, key=DUMMY_KEY) as model:
        cli.upstream(model.url)
        yield model


def record(cli, agent, *options):
    cli.write("agent.py", agent)
    return cli.ok("record", *options, "--", "python", "agent.py")["run"]


def steps_of(cli, run):
    return cli.ok("show", run)["steps"]


def conversations_of(cli, run):
    """Each conversation's last words, by its number."""
    return {
        step["conversation"]: step["reply"]["text"] for step in steps_of(cli, run) if step["kind"] == "model"
    }


def test_sub_agents_keep_their_identity_and_pass_a_change_up(cli, model):
    run = record(
        cli,
        """
        from client import converse
        converse("lead", lambda which: converse(f"helper{which}", lambda _: "old"))
        """,
    )
    assert conversations_of(cli, run) == {
        0: "lead(helper0(old, old), helper1(old, old))",
        1: "helper0(old, old)",
        2: "helper1(old, old)",
    }
    fork = cli.ok("fork", run, "--at", "tool:helper0", "--result", "new")["run"]
    assert conversations_of(cli, fork) == {
        0: "lead(helper0(new, old), helper1(old, old))",
        1: "helper0(new, old)",
        2: "helper1(old, old)",
    }


def test_concurrent_conversations_keep_their_identity_in_whatever_order_they_run(cli, model):
    run = record(
        cli,
        """
        import random, threading, time
        from client import converse

        def work(task):
            time.sleep(random.random() / 30)
            converse(task, lambda _: time.sleep(random.random() / 30) or "old")

        for task in "abcd":
            threading.Thread(target=work, args=[task]).start()
        """,
    )
    recorded = conversations_of(cli, run)
    assert sorted(recorded.values()) == [f"{task}(old, old)" for task in "abcd"]
    for task in "abcd":
        assert cli.ok("replay", run)["identical"]
        fork = cli.ok("fork", run, "--at", f"tool:{task}", "--result", "new")["run"]
        expected = {number: text.replace(f"{task}(old", f"{task}(new") for number, text in recorded.items()}
        assert conversations_of(cli, fork) == expected


def test_conversations_that_open_in_another_order_after_the_fork_keep_their_numbers(cli, model):
    run = record(
        cli,
        """
        from client import converse

        changed = "new" in converse("lead", lambda _: "old")
        for task in "ba" if changed else "ab":
            converse(task, lambda _: "old")
        """,
    )
    fork = cli.ok("fork", run, "--at", 2, "--result", "new")["run"]
    assert conversations_of(cli, fork) == {0: "lead(new, old)", 1: "a(old, old)", 2: "b(old, old)"}


def test_each_upstream_gets_its_own_calls_and_its_own_key(cli, model):
    agent = """
        from client import converse, send

        def ask(_):
            messages = [{"role": "user", "content": "aside"}]
            send("/v1/messages", {"messages": messages}, base="ANTHROPIC_BASE_URL")
            return converse("judge", lambda _: "old", base="JUDGE_URL", key="JUDGE_API_KEY")

        converse("lead", ask)
        """
    with StandIn(reporter, key=DUMMY_KEY) as anthropic, StandIn(reporter) as judge:
        cli.env.update(ANTHROPIC_BASE_URL=anthropic.url, JUDGE_API_KEY=judge.key)
        upstream = ("--upstream", f"JUDGE_URL={judge.url}/v1")
        run = record(cli, agent, *upstream)
        assert cli.ok("replay", run)["identical"]
        fork = cli.ok("fork", run, "--at", "tool:judge", "--result", "new", *upstream)["run"]

    assert conversations_of(cli, fork)[0] == "lead(judge(new, old), judge(old, old))"
    for server, task in [(model, "lead"), (anthropic, "aside"), (judge, "judge")]:
        assert {(request.status, request.conversation.task) for request in server.requests} == {(200, task)}


def test_other_endpoints_are_replayed_but_are_not_steps(cli, model):
    run = record(
        cli,
        """
        from client import converse, send

        assert send("/models")["data"][0]["id"] == "stand-in"
        assert send("/v1/messages/count_tokens", {"messages": []}, base="ANTHROPIC_BASE_URL")["input_tokens"]
        converse("embed", lambda _: str(send("/embeddings", {"input": "same"})["data"][0]["embedding"][0]))
        """,
    )
    steps = steps_of(cli, run)
    assert [step["kind"] for step in steps] == ["model", "tool", "model", "tool", "model"]
    assert steps[1]["result"] != steps[3]["result"]

    model.requests.clear()
    assert cli.ok("replay", run)["identical"]
    assert model.requests == []

    cli.ok("fork", run, "--at", 2, "--result", "new")
    paths = [request.path.removeprefix("/v1") for request in model.requests]
    assert paths == ["/chat/completions", "/embeddings", "/chat/completions"]
