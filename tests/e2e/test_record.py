import json
import os
import signal
import ssl
import subprocess
from pathlib import Path

from conftest import BINARY, DUMMY_KEY
from rig import PYTHON, calling, everything_in, serving

LOOKUP = """
    def lookup():
        return "bad"
    tiny.run(lookup)
"""
HELLO = json.dumps({"choices": [{"message": {"role": "assistant", "content": "good"}}]}).encode()


def test_an_unmodified_agent_is_recorded_step_by_step(rig):
    result = rig.record(LOOKUP, calling("lookup"), "--tag", "task=one")
    assert result["outcome"]["passed"] is False
    assert [(s["step"], s["kind"], s["name"]) for s in rig.steps()] == [
        (1, "model", "tiny"),
        (2, "tool", "lookup"),
        (3, "model", "tiny"),
    ]
    assert [run["run"] for run in rig.cli.ok("runs", "--failed", "--tag", "task=one")["runs"]] == [
        result["run"]
    ]
    assert rig.cli.ok("runs", "--passed")["runs"] == []


def test_requests_reach_the_upstream_byte_for_byte(rig):
    body = b'{"model":"m",  "n": 123456789012345678901234567890, "t": NaN, '
    body += b'"messages":[{"role":"user","content":"\\ud800"}]}'
    rig.record(f"tiny.post({body!r}).read()")
    assert rig.model.requests[0].raw == body
    assert rig.cli.ok("replay", "run")["identical"]


def test_record_exits_as_the_agent_does(rig):
    rig.record("tiny.say('hi'); raise SystemExit(9)", status=9)
    rig.record("tiny.say('hi'); os.kill(os.getpid(), 9)", status=137)


def test_a_recording_with_no_steps_says_how_to_attach(rig):
    assert "OPENAI_BASE_URL" in rig.record("pass", status=2)["remedy"]
    assert "no such program" in rig.cli("record", "--", "no-such-agent", status=2)["error"]


def test_a_grader_reads_the_transcript_and_gives_a_score(rig):
    grade = 'grep -q lookup "$ELSEWISE_TRANSCRIPT" && grep -q lookup && echo fine && echo 0.25'
    outcome = rig.record(LOOKUP, calling("lookup"), grade=grade)["outcome"]
    assert (outcome["passed"], outcome["score"]) == (True, 0.25)
    broken = rig.record(LOOKUP, grade="no-such-grader")
    assert broken["outcome"] is None
    assert "the grader broke" in broken["problem"]


def test_retries_are_attempts_of_one_step(rig):
    statuses = [429, 500, 200]
    with serving(lambda handler, _: handler.reply(HELLO, statuses.pop(0))) as origin:
        rig.cli.upstream(origin)
        rig.record("tiny.run()")
    assert [(step["attempts"], step["is_error"]) for step in rig.steps()] == [(3, False)]
    assert rig.cli.ok("replay", "run")["identical"]


def test_a_failure_that_the_agent_gave_up_on_replays(rig):
    with serving(lambda handler, _: handler.reply(b"{}", 500)) as origin:
        rig.cli.upstream(origin)
        rig.record("tiny.run()", status=1)
    assert [(step["attempts"], step["is_error"]) for step in rig.steps()] == [(3, True)]
    assert rig.cli.ok("replay", "run")["identical"]


def test_an_https_upstream_is_verified(rig, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving(lambda handler, _: handler.reply(HELLO), context) as origin:
        rig.cli.upstream(origin)
        assert rig.record("tiny.run()", env={"SSL_CERT_FILE": str(certificate)})["outcome"]["passed"]
        rig.record("tiny.run()", status=1)
    assert "certificate" in rig.steps()[0]["error"]


def test_the_proxy_serves_only_its_own_child(rig):
    code = """
        tiny.say("hi")
        os.environ["OPENAI_BASE_URL"] = os.environ["OPENAI_BASE_URL"].rsplit("/", 2)[0] + "/guess/openai"
        assert tiny.post({"model": "m", "messages": []}).status == 403
    """
    rig.record(code)
    assert len(rig.model.requests) == 1


def test_standard_input_is_replayed_and_only_what_was_read_is_taken(rig):
    rig.record("tiny.run(task=input())", input="a task\n")
    assert rig.cli.ok("replay", "run")["identical"]
    rig.write_agent("tiny.run()")
    loop = (
        f"printf 'a\\nb\\n' | while read n; do elsewise record --name $n -- {' '.join(PYTHON)} agent.py; done"
    )
    subprocess.run(loop, shell=True, cwd=rig.cli.workspace, env=rig.cli.env, check=True, capture_output=True)
    assert {run["name"] for run in rig.cli.ok("runs")["runs"]} == {"run", "a", "b"}


def test_ctrl_c_leaves_no_process_and_keeps_the_finished_steps(rig):
    rig.write_agent("""
        import signal, subprocess, time
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        tiny.say("hi")
        subprocess.run("setsid sleep 60 & echo $! > daemon", shell=True)
        print(os.getpid(), open("daemon").read().strip(), flush=True)
        time.sleep(60)
    """)
    command = [BINARY, "record", "--name", "run", "--", *PYTHON, "agent.py"]
    with subprocess.Popen(command, cwd=rig.cli.workspace, env=rig.cli.env, stdout=subprocess.PIPE) as process:
        children = process.stdout.readline().split()
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130
    assert len(children) == 2
    assert not any(Path("/proc", os.fsdecode(pid)).exists() for pid in children)
    shown = rig.cli.ok("show", "run")
    assert (shown["ending"], len(shown["steps"])) == ("interrupted", 1)


def test_limits_stop_an_agent(rig):
    assert (
        rig.record("while True: tiny.say('hi')", None, "--max-steps", 5, status=None)["ending"]
        == "step_limit"
    )
    assert len(rig.steps()) == 5
    assert (
        rig.record("import time; time.sleep(60)", None, "--timeout", 0.2, status=124)["ending"] == "timed_out"
    )


def test_no_key_reaches_the_store(rig, store):
    other = "tok_9f8e7d6c5b4a39281706"
    rig.cli.env.update(SERVICE_TOKEN=other, DATABASE_URL="postgres://me:pass-w0rd-12345@127.0.0.1/db")
    rig.cli.write(".env", "export MAIL_PASSWORD='zzz-unknown-1234' # mine\n")
    rig.cli.write("config.json", json.dumps({"key": DUMMY_KEY}))
    code = """
        def lookup():
            assert os.environ["OPENAI_API_KEY"] in open("config.json").read()
            open("dump.txt", "w").write(os.environ["SERVICE_TOKEN"])
            secrets = os.environ["SERVICE_TOKEN"] + os.environ["DATABASE_URL"]
            return "marker-text " * 40 + secrets + open(".env").read()
        tiny.run(lookup)
    """
    rig.record(code, calling("lookup"), grade=f"echo {other}; false")
    assert rig.cli.ok("replay", "run")["identical"]
    printed = rig.cli.ok("effect", "run", "--at", 2, "--result", "good", "--pairs", 1).stdout
    stored = everything_in(store)
    assert b"marker-text " * 40 in stored
    for secret in (DUMMY_KEY, other, "pass-w0rd-12345", "zzz-unknown"):
        assert secret.encode() not in stored
        assert secret not in printed
