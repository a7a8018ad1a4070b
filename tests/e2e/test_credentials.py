"""A credential stays out of the store however it is spelt, and comes back when the run is replayed."""

import base64
import json
from urllib.parse import quote, quote_plus

import pytest
from canned import Answer, canned_upstream, record_sender
from rig import calling, everything_in

PASSWORD = 'zq7/Xw+"k9 é=<Vb3>?~?~?\\jj41-' + "0123456789abcdefghijklmnopqrstuvwxyz" * 2
TOKEN = "tok/QJXZ+WVKY/5511/PBFG"


def chat_events(piece):
    calls = [{"function": {"arguments": text}, "index": i} for i, text in enumerate(["other", piece])]
    deltas = [{"content": piece}, {"reasoning_content": piece}, *({"tool_calls": [call]} for call in calls)]
    return [{"choices": [{"delta": delta}]} for delta in deltas]


# The variable and path of a request, the events that carry a piece of text, and the last event.
STREAMS = {
    "chat": ("OPENAI_BASE_URL", "/chat/completions", chat_events, {"choices": [{"finish_reason": "stop"}]}),
    "responses": (
        "OPENAI_BASE_URL",
        "/responses",
        lambda piece: [{"type": "response.output_text.delta", "output_index": 1, "delta": piece}],
        {"type": "response.completed", "response": {"output": []}},
    ),
    "anthropic": (
        "ANTHROPIC_BASE_URL",
        "/v1/messages",
        lambda piece: [{"type": "content_block_delta", "delta": {"partial_json": piece}}, {"type": "ping"}],
        {"type": "message_stop"},
    ),
    "gemini": (
        "GOOGLE_GEMINI_BASE_URL",
        "/v1beta/models/m:streamGenerateContent?alt=sse",
        lambda piece: [{"candidates": [{"content": {"parts": [{"text": piece}]}}]}],
        {"candidates": [{"finishReason": "STOP"}]},
    ),
    "unknown": ("OPENAI_BASE_URL", "/completions", lambda piece: [{"choices": [{"text": piece}]}], {}),
}


def stream_in(dialect):
    _, _, events_for, last = STREAMS[dialect]
    pieces = ["It is ", TOKEN[:8], TOKEN[8:14], TOKEN[14:] + ", I think."]
    events = [*(event for piece in pieces for event in events_for(piece)), last]
    return [f"data: {json.dumps(event)}\n\n".encode() for event in events]


@pytest.mark.parametrize("dialect", STREAMS)
def test_a_credential_that_a_stream_spells_out_is_not_stored(cli, store, dialect):
    variable, path, _, _ = STREAMS[dialect]
    cli.env["SERVICE_TOKEN"] = TOKEN
    stream = stream_in(dialect)
    answers = cli.workspace.parent / "answers.bin"
    (cli.workspace / "answers.bin").symlink_to(answers)  # the agent's copy is no part of the snapshot
    model_call = ("OPENAI_BASE_URL", "POST", "/chat/completions", "{}")  # a recording needs one
    with canned_upstream(cli, [Answer(stream), Answer([])]):
        record_sender(cli, [(variable, "POST", path, '{"model": "m", "stream": true}'), model_call])

    assert answers.read_bytes() == b"".join(stream)
    stored = everything_in(store)
    assert b", I think." in stored
    assert not [part for part in (b"QJXZ", b"WVKY", b"PBFG") if part in stored]


def test_a_replay_gives_the_agent_the_credential_that_was_streamed(rig):
    rig.cli.env["SERVICE_TOKEN"] = TOKEN
    code = """
        import json, urllib.request
        body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "Say it."}]}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        events = [json.loads(line[5:]) for line in urllib.request.urlopen(url, json.dumps(body).encode())
                  if line.strip()]
        said = "".join(event["choices"][0].get("delta", {}).get("content", "") for event in events)
        open("answer.txt", "w").write("good" if os.environ["SERVICE_TOKEN"] in said else "bad")
    """
    with canned_upstream(rig.cli, [Answer(stream_in("chat"))]):
        assert rig.record(code)["outcome"]["passed"]
    assert TOKEN not in rig.cli.ok("show", "run").stdout
    assert rig.cli.ok("replay", "run")["identical"]
    del rig.cli.env["SERVICE_TOKEN"]
    assert rig.cli.ok("replay", "run")["identical"]


def spellings(text):
    data = text.encode()
    return [
        *(base64.b64encode(user + data).decode() for user in (b"me:", b"you:", b"them:")),
        base64.urlsafe_b64encode(b":" + data + b"@").decode(),
        base64.encodebytes(data).decode(),
        quote(text),
        quote(text, safe=""),
        quote_plus(text),
        json.dumps(text),
        json.dumps(text, ensure_ascii=False),
        json.dumps(text).replace("/", "\\/"),
    ]


def test_an_encoded_credential_is_not_stored_and_a_fork_gets_it_back(rig, store):
    spelt = "\n".join(spellings(PASSWORD))
    rig.cli.env["DB_PASSWORD"] = PASSWORD
    rig.cli.write("spelt.txt", spelt)
    code = """
        def lookup():
            return "marker-text " + open("spelt.txt").read()
        tiny.run(lookup)
    """
    seen = []

    def policy(conversation, rng):
        seen.append(conversation.result("lookup"))
        return calling("lookup")(conversation, rng)

    rig.record(code, policy)
    assert rig.cli.ok("replay", "run")["identical"]
    seen.clear()
    rig.fork("--at", 2)
    assert seen == ["marker-text " + spelt]

    stored = everything_in(store)
    assert b"marker-text" in stored
    assert not [spelling for spelling in spellings(PASSWORD) if spelling[-24:-6].encode() in stored]
