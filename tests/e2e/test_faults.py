"""Faults that users have reported against other recorders."""

import gzip
import json
import threading
import time
from itertools import count

import pytest
from conftest import DUMMY_KEY
from rig import calling, everything_in, serving
from standin import Call, Rejected, Reply

REPLY = json.dumps({"choices": [{"message": {"role": "assistant", "content": "good"}}]}).encode()
OPEN_STREAM = (
    "stream = tiny.post({'model': 'm', 'stream': True, 'messages': [{'role': 'user', 'content': 'x'}]})\n"
)
READ_STREAM = OPEN_STREAM + "open('answer.txt', 'wb').write(stream.read())"
DONE = b"data: [DONE]\n\n"


def event(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return b"data: %s\n\n" % json.dumps({"choices": [choice]}, ensure_ascii=False).encode()


def streaming(*parts, kind="content-type: text/event-stream\r\n"):
    """An upstream that sends each part by itself, and calls any part that is a function."""

    def answer(handler, _body):
        handler.wfile.write(f"HTTP/1.1 200 OK\r\n{kind}connection: close\r\n\r\n".encode())
        for part in parts:
            part() if callable(part) else handler.wfile.write(part)
            time.sleep(0.005)

    return answer


def record_against(rig, answer, code, **options):
    with serving(answer) as origin:
        rig.cli.upstream(origin)
        return rig.record(code, **options)


def test_1_a_key_echoed_in_a_header_a_body_or_a_url_is_not_stored(rig, store):
    typed = "sk-typed-in-code-0123456789"
    echo = {"X_Api_KEY": DUMMY_KEY, "X_REQUEST_ID": DUMMY_KEY, "Set_Cookie": "s=cookie-0123456789"}
    code = f"tiny.post({{'model': 'm', 'messages': []}}, '/chat/completions?API-Key={typed}').read()"
    record_against(
        rig, lambda h, _: h.reply(REPLY.replace(b"good", f"{DUMMY_KEY} {typed}".encode()), **echo), code
    )
    assert rig.cli.ok("replay", "run")["identical"]
    rig.cli.ok("gc")
    for secret in (DUMMY_KEY, typed, "cookie-0123456789"):
        assert secret.encode() not in everything_in(store)


def test_2_a_stream_is_passed_on_as_it_comes(rig):
    def until_the_agent_has_it():
        deadline = time.monotonic() + 20
        while not (rig.cli.workspace / "got").exists():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    code = OPEN_STREAM + "stream.readline(); open('got', 'w'); stream.read()"
    record_against(rig, streaming(event("go"), until_the_agent_has_it, event("od", "stop"), DONE), code)
    assert rig.steps()[0]["reply"]["text"] == "good"


def test_2_a_stream_without_end_is_cut_at_the_limit(rig):
    def flood(handler, _body):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with pytest.raises(ConnectionError):
            for _ in range(400):
                handler.wfile.write(b":" + b" " * 2**20 + b"\n")

    record_against(rig, flood, OPEN_STREAM + "while stream.read(2**20): pass", status=1)
    assert "limit" in rig.steps()[0]["error"]


def test_3_a_client_that_leaves_on_done_is_still_recorded(rig):
    left = threading.Event()
    code = OPEN_STREAM + "while b'[DONE]' not in stream.readline(): pass\nos._exit(0)"
    record_against(rig, streaming(event("good", "stop"), DONE, lambda: left.wait(20)), code)
    left.set()
    assert [(step["reply"]["text"], step["is_error"]) for step in rig.steps()] == [("good", False)]


def test_4_split_characters_crlf_and_no_content_type(rig):
    whole = (event("good ☃", "stop") + DONE).replace(b"\n", b"\r\n")
    cut = whole.index("☃".encode()) + 1
    record_against(rig, streaming(whole[:cut], whole[cut:-1], whole[-1:], kind=""), READ_STREAM)
    assert (rig.cli.workspace / "answer.txt").read_bytes() == whole
    assert rig.steps()[0]["reply"]["text"] == "good ☃"
    assert rig.cli.ok("replay", "run")["identical"]


def test_5_a_gzipped_answer_replays(rig):
    assert record_against(
        rig, lambda h, _: h.reply(gzip.compress(REPLY), content_encoding="gzip"), "tiny.run()"
    )["outcome"]["passed"]
    assert rig.cli.ok("replay", "run")["identical"]


@pytest.mark.parametrize(
    "parts",
    [
        [event("go"), b'data: {"error": {"message": "boom"}}\n\n'],
        [b'{"error": {"message": "boom"}}'],
        [event("go")],
    ],
    ids=["in mid-stream", "inside a 200", "cut short"],
)
def test_5_an_error_behind_a_200_is_not_a_success(rig, parts):
    record_against(rig, streaming(*parts), READ_STREAM)
    assert rig.steps()[0]["is_error"]


def test_6_a_timestamp_is_drift_and_the_model_sees_the_recorded_prefix(rig):
    code = """
        import datetime, uuid
        def f(): return "bad"
        tiny.run(f, system=f"It is {datetime.datetime.now()}.", task=str(uuid.uuid4()))
    """
    rig.record(code, calling("f"))
    assert [drift["step"] for drift in rig.cli.ok("replay", "run")["drift"]] == [1]
    assert rig.fork("--at", 2, "--result", "good")["outcome"]["passed"]
    assert len({(r.conversation.system, r.conversation.task) for r in rig.model.requests}) == 1


def test_6_callers_that_differ_only_in_an_id_do_not_collide(rig):
    code = """
        import time
        from concurrent.futures import ThreadPoolExecutor
        ids = ["a1a1a1a1a1a1", "b2b2b2b2b2b2"]
        def ask(id):
            time.sleep(0.05 * (id == os.environ["LATE"]))
            return tiny.say(f"{id} at {time.time():.6f}")
        assert list(ThreadPoolExecutor().map(ask, ids)) == ids
    """
    both = threading.Barrier(2)
    rig.record(code, lambda c, _: (both.wait(20), Reply(c.task.split()[0]))[1], env={"LATE": "a1a1a1a1a1a1"})
    assert rig.cli.ok("replay", "run", env={"LATE": "b2b2b2b2b2b2"})["identical"]


def test_7_identical_requests_get_their_own_answers_and_their_own_seeds(rig):
    code = "open('answer.txt', 'w').write(str([tiny.ask([], seed=1)['content'] for _ in range(3)]))"
    calls = count()
    rig.record(code, lambda *_: Reply(str(next(calls))))
    assert rig.cli.ok("replay", "run")["identical"]
    rig.model.requests.clear()
    rig.cli.ok("effect", "run", "--at", 1, "--result", "x", "--pairs", 5)
    assert len({request.conversation.seed for request in rig.model.requests}) == len(rig.model.requests) == 10


def test_8_parallel_calls_keep_their_order_and_their_results(rig):
    code = """
        import threading, time, elsewise
        from concurrent.futures import ThreadPoolExecutor
        together = threading.Barrier(2)
        @elsewise.tool
        def work(name):
            together.wait()
            time.sleep(0.05 * (name == os.environ["SLOW"]))
            open(name, "a").write("x")
            return name
        def listing(): return open("a").read() + open("b").read()
        tiny.run(work, listing, each=ThreadPoolExecutor().map)
    """
    rig.record(code, calling([Call("work", {"name": name}) for name in "ab"], "listing"), env={"SLOW": "a"})
    assert [step["result"] for step in rig.steps()[1:3]] == ["a", "b"]
    for slow in "ab":
        assert rig.fork("--at", 3, "--result", "B", env={"SLOW": slow})["last_reply"] == "a B xx"
    assert "beside other calls" in rig.cli("fork", "run", "--at", 2, "--drop-effects", status=3)["error"]


def test_9_an_old_reply_is_not_served_for_a_changed_result(rig):
    rig.record("def f(): return os.environ['VALUE']\ntiny.run(f)", calling("f"), env={"VALUE": "bad"})
    assert rig.fork("--at", 2, "--result", "good")["last_reply"] == "good"
    assert rig.cli("replay", "run", env={"VALUE": "good"}, status=1)["divergence"]["step"] == 2


def test_10_a_fork_repeats_no_side_effect_and_leaves_no_stray_file(rig):
    code = """
        def pay():
            open("ledger", "a").write("x")
            return os.rename("todo", f"receipt{os.urandom(2).hex()}")
        def look(): return [open("ledger").read(), *sorted(n for n in os.listdir() if "." not in n)]
        tiny.run(pay, look)
    """
    rig.cli.write("todo", "")
    rig.record(code, calling("pay", "look"))
    fork = rig.cli.ok("fork", "run", "--at", "tool:pay", "--result", "good")["run"]
    assert rig.steps(fork)[3]["result"] == rig.steps()[3]["result"]


def test_11_broken_trials_are_retried_then_counted_and_bounded(rig):
    rig.record("def f(): return 'bad'\ntiny.run(f)", calling("f"))
    refused = []

    def breaks_on_some_treated(conversation, rng):
        if conversation.result("f") == "good" and rng.random() < 0.5:
            refused.append(conversation.seed)
            raise Rejected(400, "Too long.")
        return Reply(conversation.result("f"))

    rig.model.policy = breaks_on_some_treated
    effect = rig.cli.ok("effect", "run", "--at", 2, "--result", "good", "--pairs", 12)
    assert 0 < effect["broken"] == effect["treated"]["broken"] == len(set(refused)) == len(refused) / 3
    assert (effect["pairs"], effect["treated"]["failed"]) == (12, 0)
    assert effect["interval"][0] < 1 - effect["broken"] / 12
    assert effect["receipt"]["missing"]["status"] == "unresolved"


def test_an_outage_ends_an_experiment_which_then_goes_on_where_it_was(rig):
    rig.record("def f(): return 'bad'\ntiny.run(f)", calling("f"))
    answers = [8]

    def fails_after_some(conversation, _rng):
        answers[0] -= 1
        if answers[0] < 0:
            raise Rejected(400, "The account is suspended.")
        return Reply(conversation.result("f"))

    rig.model.policy = fails_after_some
    effect = ["effect", "run", "--at", 2, "--result", "good", "--pairs", 15, "--jobs", 1]
    assert "the last 10 trials have broken" in rig.cli(*effect, status=3)["error"]
    answers[0] = 1000
    resumed = rig.cli.ok(*effect)
    assert (resumed["estimate"], resumed["broken"], resumed["reused_trials"]) == (1, 0, 8)


def test_12_the_store_grows_with_the_conversation_and_not_with_its_square(rig, store):
    def policy(conversation, rng):
        calls = [Call("f", {"n": len(conversation.calls)})] if len(conversation.calls) < 100 else []
        return Reply(rng.randbytes(500).hex(), calls)

    rig.record("import random\ndef f(n): return random.Random(n).randbytes(500).hex()\ntiny.run(f)", policy)
    assert store.stat().st_size < 201 * 1600
