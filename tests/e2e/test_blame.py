"""blame on real processes: a sample of each family of planted faults."""

import json
import shlex
import signal
import subprocess
import time

import pytest
from conftest import BINARY
from standin import Call, Reply, StandIn

# A `bug` file is in the workspace, so every rerun has it. A `glitch` file is gone after recording.
# The request is written by hand because importing an HTTP client would double the cost of each trial.
AGENT = """
    import json, os, socket, sys
    from urllib.parse import urlsplit

    def chat(messages):
        url = urlsplit(os.environ["OPENAI_BASE_URL"])
        body = json.dumps({"model": "stand-in", "messages": messages}).encode()
        with socket.create_connection((url.hostname, url.port)) as connection:
            connection.sendall(
                f"POST {url.path}/chat/completions HTTP/1.1\\r\\nHost: {url.netloc}\\r\\n"
                f"Authorization: Bearer {os.environ['OPENAI_API_KEY']}\\r\\n"
                "Content-Type: application/json\\r\\nConnection: close\\r\\n"
                f"Content-Length: {len(body)}\\r\\n\\r\\n".encode() + body
            )
            reply = connection.makefile("rb").read()
        return json.JSONDecoder().raw_decode(reply[reply.index(b'{"') :].decode())[0]["choices"][0]["message"]

    def work(turn, how):
        with open("ledger", "a") as ledger:
            ledger.write(how + "\\n")
        glitch = os.path.exists(f"{sys.argv[1]}/glitch{turn}")
        spoilt = os.path.exists("stateful") and "badly" in open("ledger").read()
        return "wrong" if glitch or spoilt or os.path.exists(f"bug{turn}") else "fine"

    if "sdk" in sys.argv:
        import elsewise
        work = elsewise.tool(work)

    messages = [{"role": "user", "content": "Do the work."}]
    while (reply := chat(messages)).get("tool_calls"):
        messages.append(reply)
        for call in reply["tool_calls"]:
            result = work(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    if "flaky" in sys.argv:  # the grade is the exit status
        import elsewise
        sys.exit(os.path.exists(f"{sys.argv[1]}/glitch0") or elsewise.random().random() < 0.3)
    sys.exit(reply["content"] != "All is well.")
"""
# The noisy chain, with no model: any call spoils the ledger with chance 0.05, and the fifth with 0.3 more.
CHAIN = """
    import os, sys, elsewise

    @elsewise.tool
    def link(number):
        luck = elsewise.random().random()
        spoils = number == 5 if os.path.exists(sys.argv[1]) else luck < (0.335 if number == 5 else 0.05)
        with open("ledger", "a") as ledger:
            ledger.write("spoilt\\n" if spoils else "sound\\n")
        return "done"

    for number in range(1, 9):
        link(number)
"""
TURNS = 4


def policy(faults=(), again=0.3, needed=1, recovery=0.0, parallel=False):
    """Works turn by turn, badly at `faults` with chance `again`, and owns up in its last reply."""

    def reply(conversation, rng):
        turn = len(conversation.results) + 1
        hows = [call.arguments["how"] for call in conversation.calls]
        wrong = max(hows.count("badly"), [result.text for result in conversation.results].count("wrong"))
        astray = wrong >= needed and "again" not in hows
        if turn > TURNS:
            return Reply("It went wrong." if astray else "All is well.")
        how = "badly" if turn in faults and rng.random() < again else "well"
        how = "again" if astray and rng.random() < recovery else how
        turns = range(turn, TURNS + 1) if parallel and turn > 1 else [turn]
        return Reply(calls=[Call("work", {"turn": each, "how": how}) for each in turns])

    return reply


@pytest.fixture
def model(cli):
    with StandIn(policy()) as standin:
        cli.env.update(standin.variables)
        yield standin


@pytest.fixture
def record(cli, model, tmp_path):
    """Records a run in which every planted fault happens, and leaves the model to make them by chance."""
    cli.write("agent.py", AGENT)

    def run(name="failed", glitches=(), door="proxy", **planted):
        files = [tmp_path / f"glitch{turn}" for turn in glitches]
        for file in files:
            file.touch()
        (cli.workspace / "ledger").write_text("")
        model.policy = policy(**{**planted, "again": 1, "recovery": 0})
        result = cli(
            "record",
            "--name",
            name,
            "--seed",
            1,
            "--grade",
            "exit",
            "--",
            "python3",
            "-S",
            "agent.py",
            tmp_path,
            door,
        )
        for file in files:
            file.unlink()
        model.policy = policy(**planted)
        model.requests.clear()
        return result

    return run


def blamed(result):
    return sorted(step["step"] for step in result["steps"])


def assert_repair_passes(cli, result):
    assert cli.ok(*shlex.split(result["repair"]["command"])[1:])["outcome"]["passed"]


def test_a_bad_decision_is_found_and_the_printed_command_repairs_it(cli, model, record):
    record(faults=[2])
    result = cli.ok("blame", "failed")
    assert (result["verdict"], blamed(result)) == ("step", [3])
    assert result["model_calls"] == len(model.requests)
    [step] = result["steps"]
    assert 0 < step["interval"][0] <= 0.7 <= step["interval"][1]
    assert "well" in step["instead"][0]["step"]["reply"]["tool_calls"][0]["arguments"]
    assert {2, 3} <= {point["step"] for point in result["curve"]}
    assert_repair_passes(cli, result)

    text = cli.text("blame", "failed", status=0).stdout
    assert text.startswith("In run failed, step 3 (model#2) is to blame.")
    assert "badly" in text and result["repair"]["command"] in text and "Cost: 0 model calls" in text


@pytest.mark.parametrize(
    ("planted", "stateful"), [({"again": 0.9}, False), ({"recovery": 0.02}, False), ({}, True)]
)
def test_a_habit_a_recovering_agent_and_tools_with_state(cli, record, planted, stateful):
    if stateful:
        cli.write("stateful", "")
    record(faults=[2], door="sdk" if stateful else "proxy", **planted)
    result = cli.ok("blame", "failed")
    assert (result["verdict"], blamed(result)) == ("step", [3])


@pytest.mark.parametrize("door", ["proxy", "sdk"])
def test_a_tool_that_was_wrong_once(cli, record, door):
    record(glitches=[3], door=door)
    result = cli.ok("blame", "failed")
    assert (result["verdict"], blamed(result)) == ("step", [6])
    assert "--at 6 --result fine" in result["repair"]["command"]


def test_of_parallel_calls_the_wrong_one_is_blamed(cli, record):
    record(glitches=[3], parallel=True)
    result = cli.ok("blame", "failed")
    assert (blamed(result), result["steps"][0]["batch"]) == ([5], [])
    assert_repair_passes(cli, result)


def test_a_tool_that_is_always_wrong_needs_a_candidate_or_a_passing_run(cli, record):
    bug = cli.write("bug2", "")
    record()
    quick = ["blame", "failed", "--min-effect", 0.2]
    bare = cli.ok(*quick)
    assert (bare["verdict"], bare["steps"], bare["repair"]) == ("doomed", [], None)

    guessed = cli.ok(*quick, "--try", "6=fine", "--try", "tool:work=fine")
    assert (guessed["verdict"], blamed(guessed), guessed["repair"]["steps"]) == ("doomed", [4], [4])
    assert guessed["reused_trials"] == bare["trials"]

    bug.unlink()
    assert record("good")["outcome"]["passed"]
    found = cli.ok(*quick)
    assert blamed(found) == [4]
    assert_repair_passes(cli, found)


def test_a_guess_is_tried_beside_a_step_that_is_to_blame(cli, record):
    record(faults=[2], again=0.8)
    careful = json.dumps({"tool_calls": [{"name": "work", "arguments": {"turn": 2, "how": "well"}}]})
    result = cli.ok("blame", "failed", "--try", f"model#2={careful}")
    assert (blamed(result), result["standing"][0]["basis"]) == ([3], "replaced")


def test_a_flaky_grader_blames_no_step(cli, record):
    assert not record(door="flaky", glitches=[0])["outcome"]["passed"]
    result = cli.ok("blame", "failed", "--min-effect", 0.1)
    assert (result["verdict"], result["steps"]) == ("none", [])


@pytest.mark.parametrize(
    ("planted", "steps", "needed", "relation", "repairs"),
    [
        ({"faults": [2, 4]}, [3, 7], 2, "together", 1),
        ({"faults": [2, 4]}, [3, 7], 1, "alone", 2),
        ({"glitches": [1, 3]}, [2, 6], 2, "together", 1),
        ({"glitches": [1, 3]}, [2, 6], 1, "alone", 2),
    ],
)
def test_two_causes(cli, record, planted, steps, needed, relation, repairs):
    record(needed=needed, **planted)
    result = cli.ok("blame", "failed")
    assert (result["verdict"], blamed(result), result["relation"]) == ("several", steps, relation)
    assert len(result["repair"]["steps"]) == repairs
    assert_repair_passes(cli, result)


def test_a_fault_in_side_effects_alone_is_shown_by_a_rerun_from_before_it(cli, tmp_path):
    cli.write("chain.py", CHAIN)
    glitch = tmp_path / "glitch"
    glitch.touch()
    grade = "! grep -q spoilt ledger"
    cli.ok(
        "record", "--name", "chain", "--seed", 1, "--grade", grade, "--", "python3", "-S", "chain.py", glitch
    )
    glitch.unlink()
    result = cli.ok("blame", "chain")
    assert (result["verdict"], blamed(result), result["model_calls"]) == ("step", [5], 0)
    assert (result["repair"]["steps"], " --at 4 " in result["repair"]["command"]) == ([], True)
    assert_repair_passes(cli, result)


def test_a_larger_budget_goes_on_and_jobs_change_nothing(cli, model, record):
    record(faults=[2])
    short = cli("blame", "failed", "--budget", 25, "--jobs", 1, status=3)
    assert (short["verdict"], short["stopped"]) == ("inconclusive", "budget")
    assert 0 < short["model_calls"] <= 25 and short["more_model_calls"] > 0

    rest = cli.ok("blame", "failed", "--jobs", 3)
    whole = cli.ok("blame", "failed", "--jobs", 1, "--fresh")
    assert short["model_calls"] + rest["model_calls"] == whole["model_calls"]
    assert rest["curve"] == whole["curve"]
    assert rest["steps"][0]["interval"] == whole["steps"][0]["interval"]


def test_an_interrupted_inquiry_keeps_its_trials(cli, model, record):
    cli.write("bug2", "")
    record()
    command = [BINARY, "blame", "failed", "--json"]
    with subprocess.Popen(command, cwd=cli.workspace, env=cli.env, stdout=subprocess.PIPE) as process:
        while len(model.requests) < 20 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        cut = json.loads(process.communicate()[0])
    assert (cut["verdict"], cut["stopped"]) == ("inconclusive", "interrupted")
    assert cli("blame", "failed", "--budget", 60)["reused_trials"] >= cut["trials"] > 0


def test_what_cannot_be_blamed_is_refused_before_any_call(cli, model, record):
    record("good")
    assert "passed" in cli.text("blame", "good", status=3).stderr
    record(faults=[2])
    assert "no step 99" in cli.text("blame", "failed", "--try", "99=x", status=2).stderr
    assert "STEP=TEXT" in cli.text("blame", "failed", "--try", "x", status=2).stderr
    assert not model.requests
