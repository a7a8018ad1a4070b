"""OpenAI Chat Completions."""

import json
from collections.abc import Iterator

from .conversation import Call, Conversation, Message, Reply
from .wire import Json, Request, Turn, content_text, event, pieces


class Chat:
    def serves(self, endpoint: str) -> bool:
        return endpoint.endswith("/chat/completions")

    def read(self, request: Request) -> Conversation:
        body = request.body
        tools = [tool["function"]["name"] for tool in body.get("tools") or []]
        conversation = Conversation(body["model"], tools=tools, seed=body.get("seed"))
        for item in body["messages"]:
            calls = [read_call(call) for call in item.get("tool_calls") or []]
            text = content_text(item.get("content"))
            conversation.add(Message(item["role"], text, calls, item.get("tool_call_id", "")))
        return conversation

    def write(self, turn: Turn) -> Json | list[str]:
        reply, body = turn.reply, turn.request.body
        head = {"id": f"chatcmpl-{turn.id}", "created": 1, "model": body["model"]}
        ending = {"index": 0, "finish_reason": "tool_calls" if reply.calls else "stop"}
        usage = {
            "prompt_tokens": turn.input_tokens,
            "completion_tokens": turn.output_tokens,
            "total_tokens": turn.input_tokens + turn.output_tokens,
        }
        if not body.get("stream"):
            choice = {**ending, "message": write_message(reply)}
            return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas(reply)]
        chunks: list[Json] = [{"choices": [choice]} for choice in [*choices, {**ending, "delta": {}}]]
        if (body.get("stream_options") or {}).get("include_usage"):
            chunks.append({"choices": [], "usage": usage})
        events = [event({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
        return [*events, "data: [DONE]\n\n"]


def read_call(call: Json) -> Call:
    return Call(call["function"]["name"], json.loads(call["function"]["arguments"] or "{}"), call["id"])


def write_call(call: Call, arguments: str) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def write_message(reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or (None if reply.calls else "")}
    if reply.calls:
        message["tool_calls"] = [write_call(call, json.dumps(call.arguments)) for call in reply.calls]
    return message


def deltas(reply: Reply) -> Iterator[Json]:
    yield {"role": "assistant"}
    for piece in pieces(reply.text):
        yield {"content": piece}
    for index, call in enumerate(reply.calls):
        yield {"tool_calls": [{"index": index, **write_call(call, "")}]}
        for piece in pieces(json.dumps(call.arguments)):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
