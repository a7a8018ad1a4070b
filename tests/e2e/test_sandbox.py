import socket
import subprocess

import pytest
from conftest import BINARY
from rig import calling, serving, tree_of
from standin import Call, Reply

SHELL = """
    def first(): return "bad"
    def attempt(code): return str(eval(code))
    tiny.run(first, attempt)
"""


def attempts(rig, codes, *options, status=0):
    """What these expressions give in a fork, whose model alone asks for them."""
    rig.model.policy = calling("first", [Call("attempt", {"code": code}) for code in codes])
    fork = rig.cli("fork", "run", "--at", 2, "--result", "x", *options, status=status)
    return (
        fork if status else [step["result"] for step in rig.steps(fork["run"]) if step["name"] == "attempt"]
    )


def fetch(origin):
    return f"__import__('urllib.request').request.urlopen('{origin}').read().decode()"


def test_a_trial_changes_nothing_outside_its_copy(rig, tmp_path):
    rig.cli.write(".env", "A=1")
    rig.cli.write("node_modules/a.js", "")
    (tmp_path / "outside.txt").write_text("mine")
    (tmp_path / "home" / "notes.txt").write_text("mine")
    rig.record(SHELL, calling("first"))
    before = tree_of(tmp_path)
    writable = ["agent.py", rig.cli.workspace / "new", tmp_path / "home" / "new", f"/tmp/{tmp_path.name}"]
    writable.append(tmp_path / "outside.txt")
    read_only = [".env", "node_modules/a.js", "/usr/elsewise-test"]
    results = attempts(
        rig,
        ["os.getcwd()", "open('.env').read()"]
        + [f"open('{p}', 'a').write('x')" for p in writable + read_only],
    )
    assert results[:7] == [str(rig.cli.workspace), "A=1"] + ["1"] * 5
    assert all("Read-only" in result for result in results[7:])
    assert {p: v for p, v in tree_of(tmp_path).items() if "store" not in p.parts} == {
        p: v for p, v in before.items() if "store" not in p.parts
    }
    assert attempts(rig, [f"os.path.exists('{path}')" for path in writable[1:4]]) == ["False"] * 3


@pytest.mark.parametrize("place", ["home", "read-only", "read-only, by a relative name"])
def test_a_trial_reaches_no_socket_of_the_host(rig, tmp_path, monkeypatch, place):
    rig.cli.write("node_modules/a.js", "")
    rig.record(SHELL, calling("first"))
    path = (tmp_path / "home" if place == "home" else rig.cli.workspace / "node_modules") / "s"
    monkeypatch.chdir(path.parent)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path.name if "relative" in place else str(path))
        listener.listen()
        assert attempts(rig, [f"__import__('socket').socket(1).connect('{path}')"])[0].startswith("error")


def test_a_host_is_blocked_and_named_until_it_is_opened(rig):
    reached = []
    with serving(lambda handler, _: reached.append(handler.reply(b"pong"))) as origin:
        host = origin.removeprefix("http://")
        rig.record(SHELL, calling("first"))
        assert host in attempts(rig, [fetch(origin)], status=3)["error"]
        assert not reached
        assert attempts(rig, [fetch(origin)], "--open-host", host) == ["pong"]


def test_a_tool_that_worked_but_cannot_in_the_sandbox_stops_the_experiment(rig):
    with serving(lambda handler, _: handler.reply(b"pong")) as origin:
        host = origin.removeprefix("http://")
        rig.record(SHELL, calling("first", Call("attempt", {"code": fetch(origin)})))
        effect = ["effect", "run", "--at", 2, "--result", "good", "--pairs", 1]
        assert f"--open-host {host}" in rig.cli(*effect, status=3)["remedy"]
        opened = rig.cli.ok(*effect, "--open-host", host)
        assert (opened["estimate"], opened["receipt"]["interference"]["status"]) == (1, "unresolved")


def test_a_host_stays_shut_before_the_fork_and_the_pinned_result_serves(rig):
    reached = []
    with serving(lambda handler, _: reached.append(handler.reply(b"pong"))) as origin:
        rig.record(SHELL, calling(Call("attempt", {"code": fetch(origin)}), "first"))
        fork = rig.cli.ok("fork", "run", "--at", "tool:first", "--result", "good", "--open-host", origin)
    assert rig.cli.ok("show", fork["run"])["last_reply"] == "pong good"
    assert len(reached) == 1


def test_without_a_sandbox_it_says_why_and_still_spares_the_workspace(rig):
    rig.record(SHELL, calling("first"))
    before = tree_of(rig.cli.workspace)
    fork = ["fork", "run", "--at", 2, "--result", "good", "--grade", "/bin/grep -q good answer.txt"]
    assert "--no-sandbox" in rig.cli(*fork, env={"PATH": "/nonexistent"}, status=3)["remedy"]
    assert rig.cli.ok(*fork, "--no-sandbox", env={"PATH": "/nonexistent"})["outcome"]["passed"]
    assert tree_of(rig.cli.workspace) == before


@pytest.mark.parametrize(
    "code, limit",
    [("while True: tiny.say('x')", "--max-steps=9"), ("__import__('time').sleep(60)", "--timeout=5")],
)
def test_a_trial_that_never_ends_fails_at_its_limit(rig, code, limit):
    rig.record(f"if tiny.say('x') == 'loop':\n  {code}", lambda *_: Reply("stop"))
    fork = rig.cli.ok("fork", "run", "--at", 1, "--result", "loop", limit)
    assert (fork["outcome"]["passed"], fork["stopped_by_limits"]) == (False, 1)


def test_a_run_whose_workspace_is_gone_still_forks(rig, tmp_path):
    rig.record(SHELL, calling("first"))
    rig.cli.workspace = rig.cli.workspace.rename(tmp_path / "moved")
    assert attempts(rig, ["os.getcwd()"]) == [str(tmp_path / "workspace")]


def test_where_user_namespaces_are_denied_the_refusal_names_the_way_out(rig):
    rig.record(SHELL, calling("first"))
    denied = ["bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/", BINARY, "replay", "run"]
    where = {"cwd": rig.cli.workspace, "env": rig.cli.env, "capture_output": True, "text": True}
    refused = subprocess.run(denied, **where)
    assert (refused.returncode, "--no-sandbox" in refused.stderr) == (3, True), refused.stderr
    assert subprocess.run([*denied, "--no-sandbox"], **where).returncode == 0
