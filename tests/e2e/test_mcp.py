"""`elsewise mcp` on the bare protocol. tests/matrix has the official clients and servers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

SERVER = """
    import json, sys

    SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {}}, "required": ["a"]}
    calls = 0
    for line in sys.stdin:
        request = json.loads(line)
        name = request.get("params", {}).get("name")
        calls += name is not None
        text = lambda text: {"content": [{"type": "text", "text": text}]}
        if name == "exit":
            sys.exit(7)
        if "id" not in request or name == "hang":
            continue
        answer = {
            None: {"result": {"tools": [{"name": "pair", "outputSchema": SCHEMA}]}},
            "count": {"result": text(str(calls))},
            "pair": {"result": {**text('{\\n"a": 1}'), "structuredContent": {"a": 1}}},
            "fail": {"result": {**text("no luck"), "isError": True}},
            "picture": {"result": {"content": [{"type": "image", "data": "AA==", "mimeType": "image/png"}]}},
        }.get(name, {"error": {"code": -32602, "message": "unknown tool"}})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
# Calls each tool in turn with a stripped environment, and puts every response into the run.
CLIENT = """
    import json, os, select, subprocess, sys, elsewise

    split = sys.argv.index("elsewise")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    server = subprocess.Popen(sys.argv[split:], env={"PATH": os.environ["PATH"]}, **pipes)
    send = lambda **message: print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin)
    seen = []
    for name in sys.argv[1:split]:
        id = os.urandom(4).hex()
        send(id=id, method="tools/call", params={"name": name, "_meta": {"trace": id}})
        if name == "hang" and not select.select([server.stdout], [], [], 1)[0]:
            send(method="notifications/cancelled", params={"requestId": id})
            continue
        response = json.loads(server.stdout.readline())
        assert response.pop("id") == id
        seen.append(response.get("result") or response["error"])
    server.communicate()
    elsewise.tool(lambda seen: None, name="note")(seen)
"""
LIST_LATE = """
elsewise.tool(lambda: 1, name="first")()
send(id=1, method="tools/list")
seen = [json.loads(server.stdout.readline())["result"]]
"""
SOMETIMES_BACKWARDS = """
    import json, os, sys

    answer = lambda id, result: print(json.dumps({"jsonrpc": "2.0", "id": id, "result": result}), flush=True)
    waiting = []
    for request in map(json.loads, sys.stdin):
        if request["method"] == "tools/list":
            answer(request["id"], {"tools": []})
        else:
            waiting.append(request["id"])
        if len(waiting) == 2:
            for id in sorted(waiting, reverse=os.environ["BACKWARDS"] == "1"):
                answer(id, {"content": []})
"""
STDIO = ["--", "python3", "server.py"]


@pytest.fixture(autouse=True)
def files(cli):
    cli.write("server.py", SERVER)
    cli.write("client.py", CLIENT)


def record(cli, tools, *options):
    return cli.ok("record", "--", "python3", "client.py", *tools, "elsewise", "mcp", *options)["run"]


def steps(cli, run):
    return cli.ok("show", run)["steps"]


def seen(cli, run):
    return json.loads(steps(cli, run)[-1]["arguments"])["seen"]


def call(number, name):
    return (
        json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": name}}) + "\n"
    )


def test_without_a_harness_it_is_the_server(cli):
    done = cli.text("mcp", *STDIO, input=call(1, "count") + call(2, "exit"), status=7)
    assert json.loads(done.stdout)["result"]["content"][0]["text"] == "1"


def test_the_servers_words_reach_it_as_typed(cli):
    words = ["--json", "[1, 2]", "", "--help", "--", "[]", "++", "mcp"]
    assert cli.text("mcp", "--", "printf", "%s|", *words).stdout == "|".join(words) + "|"


@pytest.mark.parametrize("effects", ["memory", "environment", "remote"])
def test_every_kind_of_answer_replays(cli, effects):
    run = record(cli, ["count", "pair", "fail", "picture", "absent", "hang"], "--effects", effects, *STDIO)
    assert [step["result"] for step in steps(cli, run)[:3]] == ["1", '{\n"a": 1}', "no luck"]
    _, pair, failed, picture, absent = seen(cli, run)
    assert (pair["structuredContent"], failed["isError"], absent["code"]) == ({"a": 1}, True, -32602)
    assert picture["content"][0]["type"] == "image"
    assert cli.ok("replay", run)["identical"]


def test_state_in_memory_is_rebuilt_by_the_prefix(cli):
    run = record(cli, ["count", "count", "count"], *STDIO)
    fork = cli.ok("fork", run, "--at", 2, "--result", "changed")["run"]
    assert [result["content"][0]["text"] for result in seen(cli, fork)] == ["1", "changed", "3"]


def test_state_in_memory_that_was_declared_to_be_in_the_workspace_is_found_out(cli):
    run = record(cli, ["count", "count", "count"], "--effects", "environment", *STDIO)
    assert "count now answers differently" in cli("fork", run, "--at", 2, "--result", "x", status=3).stderr


def test_a_substitute_changes_the_structure_too_or_is_refused(cli):
    run = record(cli, ["pair"], *STDIO)
    fork = cli.ok("fork", run, "--at", 1, "--result", '{"a": 2}')["run"]
    assert seen(cli, fork)[0]["structuredContent"] == {"a": 2}
    assert "output schema" in cli("fork", run, "--at", 1, "--result", "two", status=3).stderr


def test_calls_sent_together_keep_their_order_and_are_all_answered(cli):
    calls = "".join(call(number, "count") for number in range(1, 201))
    done = cli.text(
        "record",
        "--name",
        "together",
        "--",
        "sh",
        "-c",
        "elsewise mcp -- python3 server.py | cat >out",
        input=calls,
        status=0,
    )
    responses = map(json.loads, (cli.workspace / "out").read_text().splitlines())
    assert cli.ok("replay", "together")["identical"]
    counts = [(response["id"], int(response["result"]["content"][0]["text"])) for response in responses]
    assert counts == [(number, number) for number in range(1, 201)], done.stderr


@pytest.mark.parametrize("effects", ["memory", "remote"])
def test_a_replay_answers_in_the_order_that_the_server_once_did(cli, effects):
    cli.write("server.py", SOMETIMES_BACKWARDS)
    agent = f"""out=$(elsewise mcp --effects {effects} -- python3 server.py); echo "$out" >out"""
    calls = call(1, "first") + call(2, "second")
    run = cli.ok("record", "--", "sh", "-c", agent, input=calls, env={"BACKWARDS": "1"})["run"]
    assert [json.loads(line)["id"] for line in (cli.workspace / "out").read_text().splitlines()] == [2, 1]
    assert cli.ok("replay", run, env={"BACKWARDS": "0"})["identical"]


def test_a_fork_at_one_of_several_calls_sent_together_changes_that_one(cli):
    calls = "".join(call(number, "count") for number in range(1, 6))
    agent = ["sh", "-c", "elsewise mcp -- python3 server.py | sort >out"]
    run = cli.ok("record", "--grade", "grep -o '[0-9]*.}]' out | tr -dc 0-9", "--", *agent, input=calls)
    assert run["outcome"]["score"] == 12345
    assert cli.ok("fork", run["run"], "--at", 3, "--result", "9")["outcome"]["score"] == 12945


def test_a_server_that_exits_fails_the_call(cli):
    assert "the server has exited" in steps(cli, record(cli, ["exit"], *STDIO))[0]["result"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "either"),
        (["--url", "http://127.0.0.1:9", *STDIO], "either"),
        (["--url", "127.0.0.1:9"], "http://"),
        (["--url", "http://127.0.0.1:9", "--header", "Bearer"], "NAME: VALUE"),
        (["--effects", "none", *STDIO], "memory, environment or remote"),
        (["--", "no-such-server"], "no-such-server"),
    ],
)
def test_bad_usage_is_named(cli, words, message):
    assert message in cli.text("mcp", *words, status=2).stderr


class Resuming(BaseHTTPRequestHandler):
    """Closes each call's stream early, and gives the response to whoever comes back for it."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        if self.headers["authorization"] != "Bearer open":
            return self.send_error(401)
        self.stream(f"id: {json.dumps(request['id'])}\r\nretry: 1\r\ndata:\r\n\r\ndata: {{cut")

    def do_GET(self):
        result = '{"content": [{"type": "text", "text": "late"}]}'
        self.stream(
            f': hello\ndata: {{"id": {self.headers["last-event-id"]},\ndata: "result": {result}}}\n\n'
        )

    def stream(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(events.encode())


@pytest.fixture
def remote():
    with ThreadingHTTPServer(("127.0.0.1", 0), Resuming) as server:
        server.requests = []
        server.options = ["--url", f"http://127.0.0.1:{server.server_port}/mcp"]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_cut_stream_is_resumed_and_a_replay_needs_no_server(cli, remote):
    run = record(cli, ["slow"], *remote.options, "--header", "Authorization: Bearer open")
    assert steps(cli, run)[0]["result"] == "late"
    remote.requests.clear()
    replayed = cli.ok("replay", run)
    assert replayed["identical"]
    assert remote.requests == []


def test_a_remote_server_first_met_after_the_fork_is_listed_from_the_recording(cli, remote):
    cli.write("client.py", cli.workspace.joinpath("client.py").read_text().replace("seen = []", LIST_LATE))
    run = record(cli, [], *remote.options, "--header", "Authorization: Bearer open")
    remote.requests.clear()
    fork = cli.ok("fork", run, "--at", "tool:first", "--result", "2")["run"]
    assert seen(cli, fork) == seen(cli, run) == [{"content": [{"type": "text", "text": "late"}]}]
    assert remote.requests == []
    assert cli.ok("replay", fork)["identical"]


def test_a_server_that_is_down_breaks_a_trial_but_not_a_recording(cli, remote):
    run = record(cli, ["slow", "slow"], *remote.options, "--header", "Authorization: Bearer open")
    host = f"127.0.0.1:{remote.server_port}"
    change = [run, "--at", 1, "--result", "x"]
    assert f"--open-host {host}" in cli("fork", *change, status=3).stderr
    remote.shutdown()
    remote.server_close()
    assert "no answer from the server" in cli("fork", *change, "--open-host", host, status=3).stderr
    assert "no answer from the server" in steps(cli, record(cli, ["slow"], *remote.options))[0]["result"]


def test_a_refused_or_absent_server_is_an_error_that_says_why(cli, remote):
    assert "--header" in cli.text("mcp", *remote.options, input=call(1, "slow"), status=0).stdout
    assert (
        "no answer" in cli.text("mcp", "--url", "http://127.0.0.1:9", input=call(1, "slow"), status=0).stdout
    )
