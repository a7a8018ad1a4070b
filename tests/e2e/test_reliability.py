"""Kills, full disks, bad upstreams, strangers' runs and huge input, through the whole program."""

import os
import random
import resource
import signal
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from conftest import BINARY
from rig import PYTHON, calling, serving

KILLS_EACH = 250 if os.environ.get("ELSEWISE_THOROUGH") else 3

# Each dot on its output is a step whose answer it has been given.
COUNTING = """
    import elsewise
    @elsewise.tool(effects="environment")
    def work(n): return open("file", "w").write(str(n) * 500)
    def main():
        for n in range(int(os.environ.get("TURNS", 5))):
            tiny.say(str(n)); os.write(1, b".")
            work(n); os.write(1, b".")
        elsewise.outcome(True)
    elsewise.start(main)
"""


def start(rig, *words, env=None, **options):
    env = {**rig.cli.env, **(env or {})}
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([BINARY, *map(str, words)], cwd=rig.cli.workspace, env=env, **quiet, **options)


def start_recording(rig, **options):
    return start(
        rig, "record", "--name", "cut", "--", *PYTHON, "agent.py", env={"TURNS": "100000"}, **options
    )


def test_a_kill_during_record_loses_no_answered_step(rig, tmp_path):
    rig.write_agent(COUNTING)
    rig.cli.env["TMPDIR"] = str(tmp_path.parent)
    rng = random.Random(1)
    for _ in range(KILLS_EACH):
        with start_recording(rig) as process:
            answered = process.stdout.read(rng.randint(1, 8))
            time.sleep(rng.random() / 200)
            process.kill()
            answered += process.stdout.read()
        assert len(rig.steps("cut")) >= len(answered) - len(answered.lstrip(b".")) > 0
        rig.cli.ok("verify")


@pytest.mark.parametrize("command", ["effect", "merge", "gc"])
def test_a_kill_at_any_moment_leaves_the_store_sound(rig, tmp_path, command):
    rig.record(COUNTING, grade=None)
    rig.cli.ok("record", "--store", tmp_path / "other.db", "--", *PYTHON, "agent.py", env={"TURNS": "100"})
    rig.cli.env["TMPDIR"] = str(tmp_path.parent)
    words = {
        "effect": ["run", "--at", 2, "--result", 1, "--pairs", 8, "--fresh"],
        "merge": [tmp_path / "other.db"],
        "gc": [],
    }[command]
    other = rig.cli.ok("runs", "--store", tmp_path / "other.db")["runs"][0]["run"]
    began = time.monotonic()
    rig.cli.ok(command, *words)
    duration, rng = time.monotonic() - began, random.Random(2)
    for _ in range(KILLS_EACH):
        rig.cli("gc", other) if command == "merge" else rig.cli.ok("merge", tmp_path / "other.db")
        with start(rig, command, *words, *[other] * (command == "gc")) as process:
            time.sleep(rng.random() * duration)
            process.kill()
        rig.cli.ok("verify")
        assert len(rig.steps()) == 10


def test_a_full_disk_stops_the_agent_and_keeps_every_answered_step(rig):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    rig.write_agent(COUNTING)
    with start_recording(rig, preexec_fn=limit_files) as process:
        printed = process.stdout.read()
    assert process.returncode == 3
    assert len(rig.steps("cut")) >= len(printed) - len(printed.lstrip(b".")) > 0
    rig.cli.ok("verify")


def test_eight_recordings_share_one_store(rig, tmp_path):
    rig.write_agent(COUNTING)

    def record(number):
        (folder := tmp_path / str(number)).mkdir()
        return rig.cli.ok("record", "--", *PYTHON, rig.cli.workspace / "agent.py", cwd=folder)["run"]

    with ThreadPoolExecutor(8) as pool:
        assert [len(rig.steps(run)) for run in pool.map(record, range(8))] == [10] * 8
    rig.cli.ok("verify")


def stall(handler):
    handler.rfile.read(1)


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(handler.connection.detach())


def cut_stream(handler):
    handler.wfile.write(b'HTTP/1.1 200 OK\r\n\r\ndata: {"choices": [{"delta": {"content": "ba"}}]}\n\n')


def limit_rate(handler):
    handler.reply(b"{}", 429, retry_after="0")


@pytest.mark.parametrize("fault", [stall, reset, cut_stream, limit_rate])
def test_a_failing_upstream_is_retried_and_never_scored_as_the_agents_failure(rig, fault):
    code = (
        f"import socket\nsocket.setdefaulttimeout({4 if fault is stall else None})\ndef f(): return 'good'\n"
    )
    code += "try: tiny.run(f)\nexcept Exception: pass"
    rig.record(code, calling("f"))
    calls = count()

    def answer(handler, _body):
        good = b'{"choices": [{"message": {"content": "good"}}]}'
        fault(handler) if next(calls) == 1 else handler.reply(good)

    with serving(answer) as origin:
        effect = rig.cli.ok("effect", "run", "--at", 2, "--result", "x", "--pairs", 2, "--upstream", origin)
    assert (effect["table"]["always"], effect["broken"], next(calls)) == (2, 0, 5)


def test_a_strangers_run_shows_its_command_before_it_may_run(rig):
    rig.write_agent("tiny.run()")
    as_another_user = [
        "unshare",
        "--map-user=4242",
        BINARY,
        "record",
        "--name",
        "run",
        "--",
        *PYTHON,
        "agent.py",
    ]
    subprocess.run(as_another_user, cwd=rig.cli.workspace, env=rig.cli.env, check=True, capture_output=True)
    assert "agent.py" in rig.cli("replay", "run", status=3)["error"]
    assert rig.cli.ok("replay", "run", "--trust")["identical"]


def test_input_past_a_limit_is_refused_without_being_read(rig):
    code = """
        import http.client, urllib.parse
        url = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
        connection = http.client.HTTPConnection(url.netloc)
        connection.request("POST", url.path + "/chat/completions", headers={"Content-Length": 2**40})
        assert connection.getresponse().status == 413
        assert tiny.post(b"[" * 10**6).status >= 400
    """
    with serving(lambda handler, _: handler.reply(b"{}", 400)) as origin:
        rig.cli.upstream(origin)
        rig.write_agent(code)
        capped = ["prlimit", f"--data={2**28}", BINARY, "record", "--name", "run", "--", *PYTHON, "agent.py"]
        subprocess.run(capped, cwd=rig.cli.workspace, env=rig.cli.env, check=True, capture_output=True)
    assert rig.steps()[0]["is_error"]
