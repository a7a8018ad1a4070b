"""However the network cuts a stream up, the agent and the recording get the same thing."""

import json
import threading

import pytest
from canned import Answer, canned_upstream, record_sender

TEXT = "é€😀"
STREAMS = {
    "chat": (
        ("OPENAI_BASE_URL", "/chat/completions", "messages"),
        [
            {"choices": [{"delta": {"content": TEXT}}]},
            {
                "choices": [
                    {"delta": {"tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]}}
                ]
            },
            {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]},
            "[DONE]",
        ],
    ),
    "responses": (
        ("OPENAI_BASE_URL", "/responses", "input"),
        [
            {"type": "response.output_item.done", "item": {"role": "assistant", "content": TEXT}},
            {
                "type": "response.output_item.done",
                "item": {"type": "function_call", "call_id": "c", "name": "f"},
            },
            {"type": "response.completed", "response": {"output": []}},
        ],
    ),
    "anthropic": (
        ("ANTHROPIC_BASE_URL", "/v1/messages", "messages"),
        [
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"text": TEXT}},
            {"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "name": "f"}},
            {"type": "message_stop"},
        ],
    ),
    "gemini": (
        ("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/m:streamGenerateContent?alt=sse", "contents"),
        [
            {"candidates": [{"content": {"parts": [{"text": TEXT}]}}]},
            {
                "candidates": [
                    {"content": {"parts": [{"functionCall": {"name": "f"}}]}, "finishReason": "STOP"}
                ]
            },
        ],
    ),
}


def events_of(dialect):
    data = [
        each if each == "[DONE]" else json.dumps(each, ensure_ascii=False) for each in STREAMS[dialect][1]
    ]
    return [f"data: {each}\r\n\r\n".encode() for each in data]


def request_in(dialect):
    variable, path, key = STREAMS[dialect][0]
    return (
        variable,
        "POST",
        path,
        json.dumps({"model": "m", "stream": True, key: [{"role": "user", "content": "hi"}]}),
    )


@pytest.mark.parametrize("dialect", STREAMS)
def test_a_stream_split_at_every_byte_gives_the_same_step(cli, dialect):
    stream = b"".join(events_of(dialect))
    splits = [[stream[:at], stream[at:]] for at in range(1, len(stream))] + [
        [bytes([byte]) for byte in stream]
    ]
    with canned_upstream(cli, map(Answer, splits)):
        run = record_sender(cli, [request_in(dialect)] * len(splits))

    assert (cli.workspace / "answers.bin").read_bytes() == stream * len(splits)
    replies = [step["reply"] for step in cli.ok("show", run)["steps"]]
    assert replies == [replies[0]] * len(splits)
    assert replies[0]["text"] == TEXT
    assert [call["name"] for call in replies[0]["tool_calls"]] == ["f"]
    assert cli.ok("replay", run)["identical"]


@pytest.mark.parametrize("dialect", STREAMS)
def test_the_first_event_reaches_the_agent_before_the_rest_is_sent(cli, dialect):
    first, *rest = events_of(dialect)
    acknowledged = threading.Event()

    def held_stream():
        yield first
        if acknowledged.wait(60):
            yield from rest

    def acknowledgement():
        acknowledged.set()
        yield b"{}"

    cli.write(
        "agent.py",
        f"""
        import os
        from urllib.request import urlopen

        variable, _, path, body = {request_in(dialect)!r}
        with urlopen(os.environ[variable] + path, body.encode()) as answer:
            assert answer.read({len(first)}) == {first!r}
            urlopen(os.environ[variable] + "/got-the-first-event").read()
            assert answer.read() == {b"".join(rest)!r}
        """,
    )
    with canned_upstream(cli, [Answer(held_stream()), Answer(acknowledgement())]):
        run = cli.ok("record", "--", "python", "agent.py")["run"]
    assert cli.ok("show", run)["steps"][0]["reply"]["text"] == TEXT
