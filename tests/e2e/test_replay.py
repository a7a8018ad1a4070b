import os
import random
import time

from conftest import DEAD_UPSTREAM
from rig import calling
from standin import Call, Reply

RECORDINGS = 200 if os.environ.get("ELSEWISE_THOROUGH") else 10

MIXED = """
    import sqlite3
    from concurrent.futures import ThreadPoolExecutor
    import elsewise

    notes = elsewise.state("notes", [])

    def write(text):
        with open(f"{text}.txt", "a") as file:
            return file.write(text)

    @elsewise.tool(effects="environment")
    def insert(text):
        with sqlite3.connect("log.db", timeout=30) as database:
            database.execute("CREATE TABLE IF NOT EXISTS log (text)")
            return database.execute("INSERT INTO log VALUES (?)", [text]).lastrowid

    @elsewise.tool
    def roll(text):
        notes.append(text)
        return [elsewise.random("roll").random(), elsewise.now()]

    tiny.run(write, insert, roll, each=ThreadPoolExecutor().map)
"""


def wandering(conversation, rng):
    if len(conversation.calls) > 8 or (conversation.calls and rng.random() < 0.2):
        return Reply(rng.choice(["good", "bad"]))
    names = rng.sample(["write", "insert", "roll"], rng.randint(1, 3))
    return Reply(calls=[Call(name, {"text": rng.choice("aé☃")}) for name in names])


def test_a_skipped_tool_waits_for_a_slow_one_that_beat_it(rig):
    code = """
        import asyncio, elsewise
        async def use(name, effects, work):
            await elsewise.tool(work, name=name, effects=effects)()
            with open("order.txt", "a") as file: file.write(name)
            done.set()
        async def skipped(): await done.wait()
        async def slow(): await asyncio.sleep(0.8)
        async def main(): await asyncio.gather(use("b", "remote", skipped), use("a", "memory", slow))
        done = asyncio.Event()
        asyncio.run(main())
    """
    rig.record(code, grade=None)
    assert rig.cli.ok("replay", "run")["identical"]


def test_model_calls_that_overlapped_are_answered_in_the_recorded_order(rig):
    order = rig.cli.write("order.txt", "")

    def first_is_slow(conversation, _rng):
        while conversation.task == "1" and not order.read_text():
            time.sleep(0.02)
        return Reply(conversation.task)

    code = """
        import threading, time
        def use(task):
            answer = tiny.say(task)
            with open("order.txt", "a") as file: file.write(answer)
        for task in "12":
            threading.Thread(target=use, args=[task]).start()
            time.sleep(0.05)
    """
    rig.record(code, first_is_slow, grade=None)
    assert rig.cli.ok("replay", "run")["identical"]


def test_varied_recordings_replay_identically_with_the_upstream_off(rig):
    runs = [
        rig.record(MIXED, wandering, "--seed", seed)["run"]
        for seed in random.Random(1).sample(range(10**6), RECORDINGS)
    ]
    rig.cli.upstream(DEAD_UPSTREAM)
    del rig.cli.env["OPENAI_API_KEY"]
    for run in runs:
        replay = rig.cli.ok("replay", run)
        assert (replay["identical"], replay["model_calls"]) == (True, 0)


def test_a_changed_request_diverges_even_when_the_agent_swallows_the_error(rig):
    code = """
        tiny.say("first")
        try:
            tiny.say("order " + os.environ["ORDER"])
        except Exception:
            pass
    """
    rig.record(code, env={"ORDER": "1041"})
    assert rig.cli.ok("replay", "run")["identical"]
    divergence = rig.cli("replay", "run", env={"ORDER": "1042"}, status=1)["divergence"]
    assert divergence["step"] == 2
    assert "order 1041" in divergence["reason"]
    assert "order 1042" in divergence["reason"]


def test_a_missing_or_an_extra_call_diverges(rig):
    rig.record("for n in range(int(os.environ['CALLS'])): tiny.say(str(n))", env={"CALLS": "2"})
    assert rig.cli("replay", "run", env={"CALLS": "1"}, status=1)["divergence"]["step"] == 2
    assert rig.cli("replay", "run", env={"CALLS": "3"}, status=1)["divergence"]["step"] == 3


def test_replay_runs_the_recorded_code_unless_told_to_run_todays(rig):
    rig.record("tiny.run(task='old')")
    rig.write_agent("tiny.run(task='new')")
    assert rig.cli.ok("replay", "run")["identical"]
    assert rig.cli("replay", "run", "--current", status=1)["divergence"]["step"] == 1


def test_a_tool_whose_answers_merely_vary_is_named_as_noisy(rig):
    rig.record("def roll(): return int.from_bytes(os.urandom(3), 'big')\ntiny.run(roll)", calling("roll"))
    replay = rig.cli.ok("replay", "run")
    assert (replay["identical"], replay["noisy"]) == (True, ["roll"])


def test_a_different_final_workspace_is_not_identical(rig):
    rig.record("tiny.run(); open('out.txt', 'w').write(os.environ['OUT'])", env={"OUT": "a"})
    assert "out.txt" in rig.cli("replay", "run", env={"OUT": "b"}, status=1)["divergence"]["reason"]


def test_tools_that_keep_their_state_in_the_environment_or_remotely_are_skipped(rig):
    code = """
        import elsewise
        def unless_replaying():
            assert "REPLAYING" not in os.environ
            open("made.txt", "w").write("good")
            return "done"
        make = elsewise.tool(name="make", effects="environment")(unless_replaying)
        send = elsewise.tool(name="send", effects="remote")(unless_replaying)
        make(), send()
        tiny.say(open("made.txt").read())
    """
    rig.record(code)
    assert rig.cli.ok("replay", "run", env={"REPLAYING": "1"})["identical"]


def test_an_unknown_run_or_step_gets_a_suggestion(rig):
    rig.record("def lookup(): return 'x'\ntiny.run(lookup)", calling("lookup"), name="refund-bug")
    assert "refund-bug" in rig.cli("replay", "refund-bugs", status=2)["remedy"]
    assert "lookup" in rig.cli("fork", "refund-bug", "--at", "tool:lokup", status=2)["remedy"]
    assert "3 steps" in rig.cli("fork", "refund-bug", "--at", 9, status=2)["error"]
