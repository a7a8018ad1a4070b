"""Habits of ordinary agents and graders, each of which could skew an answer or block one."""

import threading

import pytest
from rig import calling, everything_in, serving
from standin import Call, Reply

LOOKUP = "def lookup(): return 'bad'\nanswer = tiny.run(lookup)\n"
EFFECT = ["effect", "run", "--at", "tool:lookup", "--result", "good", "--pairs", 2]


def test_a_grader_sees_what_its_own_trial_left_outside_the_workspace(rig):
    code = LOOKUP + "open(os.path.expanduser('~/out'), 'w').write(answer)"
    rig.record(code, calling("lookup"), grade="grep -q good ~/out")
    assert rig.cli.ok(*EFFECT)["estimate"] == 1


def test_a_server_that_the_agent_started_lives_until_it_is_graded(rig):
    code = LOOKUP + "os.system('setsid sleep 60 >/dev/null 2>&1 & echo $! > pid.log')"
    assert rig.record(code, calling("lookup"), grade="kill -0 $(cat pid.log)")["outcome"]["passed"]
    assert rig.cli.ok(*EFFECT)["table"]["always"] == 2


def test_a_grader_may_ask_a_model_but_not_in_a_replay(rig):
    rig.cli.write(
        "judge.py", "import tiny\nraise SystemExit(tiny.say('judge ' + open('answer.txt').read()) != 'good')"
    )
    agent = calling("lookup")
    rig.record(
        LOOKUP,
        lambda c, rng: Reply(c.task[6:]) if "judge" in c.task else agent(c, rng),
        grade="python3 -S judge.py",
    )
    assert rig.cli.ok("replay", "run")["model_calls"] == 0
    effect = rig.cli.ok(*EFFECT)
    assert (effect["estimate"], effect["model_calls"]) == (1, 8)


def test_a_grader_that_needs_a_shut_host_has_broken(rig):
    with serving(lambda handler, _: handler.reply(b"")) as origin:
        grade = f"python3 -c \"import urllib.request as u; u.urlopen('{origin}')\" && grep -q good answer.txt"
        rig.record(LOOKUP, calling("lookup"), grade=grade)
        assert "tried to reach" in rig.cli(*EFFECT, status=3)["error"]
        assert rig.cli.ok(*EFFECT, "--open-host", origin)["estimate"] == 1


def test_a_later_grader_brings_its_fixtures_and_none_of_the_agents_work(rig):
    rig.record(LOOKUP, calling("lookup"), grade=None)
    rig.cli.write("expected.txt", "good")
    rig.cli.write("answer.txt", "good")
    assert rig.cli.ok(*EFFECT, "--grade", "cmp answer.txt expected.txt")["estimate"] == 1


def test_a_grader_keeps_the_variables_that_it_was_recorded_with(rig):
    rig.record(LOOKUP, calling("lookup"), grade="grep -q $WANT answer.txt", env={"WANT": "good", "MODE": "a"})
    effect = rig.cli.ok(*EFFECT, env={"WANT": "other", "MODE": "b"})
    assert (effect["estimate"], effect["changed_variables"]) == (1, ["MODE"])


def test_a_run_that_ends_otherwise_in_the_sandbox_is_refused(rig):
    code = LOOKUP + "os.system('echo >> ~/count; cp ~/count n')"
    rig.record(code, calling("lookup"))
    assert "n ended differently" in rig.cli(*EFFECT, status=3)["error"]


def test_a_tool_that_only_the_treated_arm_calls_is_not_scored_on_the_sandbox(rig):
    def policy(conversation, rng):
        saves = ["save"] if conversation.result("lookup") == "good" else []
        return calling("lookup", *saves)(conversation, rng)

    rig.cli.write(".env", "")
    rig.record("def save(): open('.env', 'a')\ndef lookup(): return 'bad'\ntiny.run(lookup, save)", policy)
    assert rig.cli(*EFFECT, "--jobs", 1, status=3)["treated"]["broken"] == 2


def test_the_address_in_a_dotenv_file_is_the_upstream(rig, store):
    key = "0123456789abcdef0123456789abcdef"
    rig.cli.write(".env", f"OPENAI_BASE_URL={rig.cli.env.pop('OPENAI_BASE_URL')}\n")
    rig.cli.write("settings.yaml", f"azure:\n  api_key: {key}\n")
    # Should the file be missed, the call fails on loopback instead of going to the provider.
    rig.cli.env["https_proxy"] = "http://127.0.0.1:9"
    rig.record(LOOKUP, calling("lookup"))
    assert rig.cli.ok(*EFFECT)["estimate"] == 1
    assert key.encode() not in everything_in(store)


@pytest.mark.parametrize(
    "change, seen", [("a" * 30 + "good", "a" * 20 + "[cut]"), ("good" * 9, "good" * 5 + "[cut]")]
)
def test_a_substitution_is_trimmed_as_the_agent_trims_the_original(rig, change, seen):
    code = """
        messages = [{"role": "user", "content": "Begin."}]
        while (reply := tiny.ask(messages)).get("tool_calls"):
            for old in messages[2:]:
                old["content"] = old["content"] and old["content"][:20] + "[cut]"
            messages += [reply, tiny.result_for(reply["tool_calls"][0], "a" * 40)]
    """
    rig.record(code, calling("lookup", "next"))
    assert rig.fork("--at", 2, "--result", change)["last_reply"].split()[0] == seen


def test_the_restore_does_not_undo_another_threads_work(rig):
    code = """
        import threading, time
        def wait_for(name):
            while "RECORDING" in os.environ and not os.path.exists(os.path.expanduser(name)): time.sleep(0.01)
        def lookup(): wait_for("~/asked"); time.sleep(0.2); return "bad"
        def write():
            open(os.path.expanduser("~/asked"), "w")
            wait_for("answer.txt")
            return open("b.txt", "w").name
        def other():
            first = [{"role": "user", "content": "write"}]
            reply = tiny.ask(first)
            tiny.ask([*first, reply, tiny.result_for(reply["tool_calls"][0], write())])
        threading.Thread(target=other).start()
        tiny.run(lookup)
    """
    policy = lambda c, rng: calling("write" if c.task == "write" else "lookup")(c, rng)  # noqa: E731
    rig.record(code, policy, grade="test -f b.txt && grep -q good answer.txt", env={"RECORDING": "1"})
    assert rig.cli.ok(*EFFECT)["estimate"] == 1


def test_one_noisy_command_does_not_excuse_a_shells_other_answers(rig):
    code = "def sh(code): return str(eval(code))\ntiny.run(sh)"
    calls = [Call("sh", {"code": code}) for code in ("os.urandom(3)", "os.environ['VALUE']")]
    rig.record(code, calling(*calls), env={"VALUE": "a"})
    assert rig.cli("replay", "run", env={"VALUE": "b"}, status=1)["divergence"]["step"] == 4


@pytest.mark.parametrize("edited", ["2031-03-01 9999", "2031-08-15 10"])
def test_a_timestamp_hides_no_change_that_todays_code_makes(rig, edited):
    code = "import time\ntiny.run()\nopen('out', 'w').write(f'{time.time()} %s')"
    rig.record(code % "2031-03-01 10")
    assert rig.cli.ok("replay", "run", "--current")["identical"]
    rig.write_agent(code % edited)
    rig.cli("replay", "run", "--current", status=1)


def test_logs_git_and_bytecode_do_not_stand_in_the_way(rig):
    code = """
        import logging
        logging.basicConfig(filename="agent.log", level="INFO", format="%(asctime)s %(process)d %(message)s")
        def lookup(): logging.info("looking"); return "bad"
        def look():
            os.system("git init -q; git add tiny.py")
            open(f"tmp-{os.urandom(4).hex()}.bin", "w")
            return "__pycache__" in os.listdir()
        tiny.run(lookup, look)
    """
    rig.record(code, calling("lookup", "look"))
    assert rig.cli.ok("replay", "run")["identical"]
    assert rig.cli.ok(*EFFECT)["estimate"] == 1


def test_a_call_that_the_agent_never_waits_for_stays_unanswered(rig):
    code = "import threading, time\nthreading.Thread(target=tiny.say, args=['title'], daemon=True).start()\n"
    code += "time.sleep(0.3)\n"
    agent = calling("lookup")
    rig.record(code + LOOKUP, lambda c, rng: threading.Event().wait() if c.task == "title" else agent(c, rng))
    assert rig.cli.ok("replay", "run")["identical"]
    assert rig.cli.ok(*EFFECT)["estimate"] == 1
