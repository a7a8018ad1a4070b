"""Anthropic Messages, with signed thinking and threads that continue once."""

import json
from collections.abc import Iterator

from .conversation import Call, Conversation, Message
from .wire import Json, Rejected, Request, Turn, content_text, digest, event, pieces, refuse_seed


class Anthropic:
    def __init__(self) -> None:
        self.threads: dict[str, Json] = {}

    def serves(self, endpoint: str) -> bool:
        return endpoint.endswith("/v1/messages")

    def read(self, request: Request) -> Conversation:
        refuse_seed(request.body)
        body = self.whole(request.body)
        tools = [tool["name"] for tool in body.get("tools") or []]
        conversation = Conversation(body["model"], content_text(body.get("system")), tools)
        for item in body["messages"]:
            read_item(item, conversation)
        return conversation

    def whole(self, body: Json) -> Json:
        """The body with what the server holds of its thread."""
        previous = previous_id(body)
        if not previous:
            return body
        if previous not in self.threads:
            raise Rejected(404, f"No thread ends at message '{previous}'.", code="thread_not_found")
        held = self.threads[previous]
        return {**held, **body, "messages": held["messages"] + body["messages"]}

    def write(self, turn: Turn) -> Json | list[str]:
        body = turn.request.body
        message: Json = {
            "id": f"msg_{turn.id}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": list(blocks(turn)),
            "stop_reason": "tool_use" if turn.reply.calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": turn.input_tokens, "output_tokens": turn.output_tokens},
        }
        if body.get("thread"):
            whole = self.whole(body)
            self.threads.pop(previous_id(body), None)
            self.threads[message["id"]] = {**whole, "messages": [*whole["messages"], message]}
        return [event(data) for data in events(message)] if body.get("stream") else message


def previous_id(body: Json) -> str:
    return str((body.get("thread") or {}).get("previous_message_id", ""))


def signature(before: Conversation, thinking: str) -> str:
    return digest(before, thinking)


def read_item(item: Json, conversation: Conversation) -> None:
    content = item["content"]
    given: list[Json] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    message = Message(item["role"])
    for block in given:
        if block["type"] == "thinking":
            if block["signature"] != signature(conversation, block["thinking"]):
                raise Rejected(400, "Invalid `signature` in `thinking` block.")
        elif block["type"] == "tool_use":
            message.calls.append(Call(block["name"], block["input"], block["id"]))
        elif block["type"] == "tool_result":
            conversation.add(
                Message("tool", content_text(block.get("content")), call_id=block["tool_use_id"])
            )
        else:
            message.text += content_text([block])
    if message.text or message.calls:
        conversation.add(message)


def blocks(turn: Turn) -> Iterator[Json]:
    reply = turn.reply
    if reply.thinking:
        signed = signature(turn.conversation, reply.thinking)
        yield {"type": "thinking", "thinking": reply.thinking, "signature": signed}
    if reply.text:
        yield {"type": "text", "text": reply.text}
    for call in reply.calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}


def events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    yield {"type": "ping"}
    empty = {"text": "", "thinking": "", "signature": "", "input": {}}
    for index, block in enumerate(message["content"]):
        opening = {key: empty.get(key, value) for key, value in block.items()}
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        for delta in deltas(block):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}


def deltas(block: Json) -> Iterator[Json]:
    for key in ("text", "thinking", "signature"):
        for piece in pieces(block.get(key, "")):
            yield {"type": f"{key}_delta", key: piece}
    for piece in pieces(json.dumps(block["input"]) if "input" in block else ""):
        yield {"type": "input_json_delta", "partial_json": piece}
