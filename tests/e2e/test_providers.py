"""What differs between providers: signed thinking, conversations on the server, seeds and addresses."""

import pytest
from conftest import DEAD_UPSTREAM, DUMMY_KEY
from standin import Call, Reply, StandIn

SEND = """
    import json, os, sys
    from urllib.request import Request, urlopen

    def send(url, **body):
        headers = {"x-api-key": os.environ["OPENAI_API_KEY"]}
        return json.load(urlopen(Request(url, json.dumps({"model": "m", **body}).encode(), headers)))
"""
THINKER = """
    import datetime
    system = f"It is {datetime.datetime.now().isoformat()}."
    messages = [{"role": "user", "content": [{"type": "image", "source": {"data": "AAAA"}}]}]
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    while True:
        content = send(url, system=system, messages=messages)["content"]
        if content[-1]["type"] != "tool_use":
            break
        result = {"type": "tool_result", "tool_use_id": content[-1]["id"], "content": "old"}
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
"""


def three_calls(conversation, _rng):
    count = len(conversation.results)
    return Reply(calls=[Call("look")], thinking=f"thought {count}") if count < 3 else Reply("Done.")


@pytest.fixture
def model(cli):
    with StandIn(three_calls, key=DUMMY_KEY) as model:
        cli.upstream(model.url)
        yield model


def record(cli, agent, *options, words=()):
    cli.write("agent.py", SEND + agent)
    return cli.ok("record", *options, "--", "python", "agent.py", *words)["run"]


def thoughts_in(request):
    blocks = [block for message in request.body["messages"] for block in message["content"]]
    return [block["thinking"] for block in blocks if block["type"] == "thinking"]


def test_signed_thinking_and_images_survive_a_fork_although_the_prompt_holds_the_time(cli, model):
    run = record(cli, THINKER)
    first = model.requests[0].body
    cli.ok("fork", run, "--at", 2, "--result", "new")
    last = model.requests[-1]
    assert [result.text for result in last.conversation.results] == ["new", "old", "old"]
    assert thoughts_in(last) == ["thought 0", "thought 1", "thought 2"]
    assert last.body["messages"][0] == first["messages"][0]


def test_a_new_prompt_drops_only_the_thinking_that_it_invalidates_and_says_so(cli, model):
    fork = cli.text("fork", record(cli, THINKER), "--at", 2, "--prompt", "Be brief.", status=0)
    assert thoughts_in(model.requests[-1]) == ["thought 1", "thought 2"]
    assert "thinking" in fork.stdout


def test_trials_never_add_to_a_conversation_that_the_provider_keeps(cli, model):
    run = record(
        cli, '    send(os.environ["OPENAI_BASE_URL"] + "/responses", conversation="conv_1", input="hi")'
    )
    model.requests.clear()
    assert cli.ok("replay", run)["identical"]
    assert "previous_response_id" in cli.text("fork", run, "--at", 1, "--resample", status=3).stderr
    assert model.requests == []


def test_an_address_can_be_given_on_the_command_line(cli, model):
    run = record(cli, '    send(sys.argv[1], input="hi")', words=["{OPENAI_BASE_URL}/responses"])
    assert len(model.requests) == 1
    assert cli.ok("replay", run)["identical"]


def test_a_client_that_expects_the_version_in_its_base_url_reaches_the_provider(cli, model):
    cli.upstream(DEAD_UPSTREAM)
    agent = '    send(os.environ["ANTHROPIC_BASE_URL"] + "/messages", messages=[])'
    record(cli, agent, "--upstream", f"anthropic={model.url}")
    assert [(request.path, request.status) for request in model.requests] == [("/v1/messages", 200)]


def test_a_preset_must_exist_and_fit_the_command(cli):
    assert "'codex'" in cli.text("record", "--preset", "codx", "--", "true", status=2).stderr
    assert "does not name it" in cli.text("record", "--preset", "codex", "--", "true", status=2).stderr


@pytest.mark.parametrize(("honour_seeds", "verdict"), [(True, "coupled"), (False, "not coupled")])
def test_an_effect_says_whether_the_upstream_coupled_its_arms(cli, model, honour_seeds, verdict):
    def policy(conversation, rng):
        if not conversation.results:
            return Reply(calls=[Call("look", id="a")])
        return Reply(str(int(rng.random() >= {"old": 0.4, "new": 0.6}[conversation.result("look")])))

    model.policy, model.honour_seeds = policy, honour_seeds
    agent = """
    def ask(*messages):
        answer = send(os.environ["OPENAI_BASE_URL"] + "/chat/completions", messages=messages)
        return answer["choices"][0]["message"]

    task = {"role": "user", "content": "hi"}
    sys.exit(int(ask(task, ask(task), {"role": "tool", "tool_call_id": "a", "content": "old"})["content"]))
    """
    cli.write("agent.py", SEND + agent)
    run = cli("record", "--grade", "exit", "--", "python", "agent.py")["run"]
    question = ("effect", run, "--at", 2, "--result", "new", "--pairs", 30, "--jobs", 1)
    effect = cli.ok(*question)
    assert effect["interval"][0] < 0.2 < effect["interval"][1]
    assert effect["coupling"]["verdict"] == verdict
    assert f"the arms were {verdict}" in " ".join(cli.text(*question).stdout.split())


def test_a_shell_that_stamps_its_answers_is_noisy_but_may_still_have_changed(cli, model, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("fine")
    stamped = f'f"{{datetime.datetime.now()}} {{open({str(outside)!r}).read() if len(messages) > 1 else 0}}"'
    run = record(cli, THINKER.replace('"old"', stamped))
    assert cli.ok("replay", run)["noisy"] == ["look"]
    outside.write_text("broken")
    assert "look answers differently" in cli("replay", run, status=1)["divergence"]["reason"]
