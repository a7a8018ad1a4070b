"""OpenAI Responses, with the conversations and items that the server holds."""

import json
from collections.abc import Iterator

from .conversation import Call, Conversation, Message
from .wire import Json, Rejected, Request, Turn, content_text, digest, event, pieces, refuse_seed


class Responses:
    def __init__(self) -> None:
        self.histories: dict[str, list[Json]] = {}
        self.items: dict[str, Json] = {}

    def serves(self, endpoint: str) -> bool:
        return endpoint.endswith("/responses")

    def read(self, request: Request) -> Conversation:
        body = request.body
        refuse_seed(body)
        tools = [tool.get("name", tool["type"]) for tool in body.get("tools") or []]
        conversation = Conversation(body["model"], body.get("instructions") or "", tools)
        for item in self.history(body):
            kind = item.get("type", "message")
            if kind == "message":
                conversation.add(Message(item["role"], content_text(item["content"])))
            elif kind == "function_call":
                call = Call(item["name"], json.loads(item["arguments"]), item["call_id"])
                conversation.add(Message("assistant", calls=[call]))
            elif kind == "function_call_output":
                conversation.add(Message("tool", content_text(item["output"]), call_id=item["call_id"]))
            elif kind == "reasoning" and item.get("encrypted_content") != encrypted(body, item["summary"]):
                raise Rejected(400, "The encrypted content of a reasoning item could not be verified.")
        return conversation

    def history(self, body: Json) -> list[Json]:
        previous = body.get("previous_response_id")
        if previous and previous not in self.histories:
            raise Rejected(400, f"Previous response with id '{previous}' not found.")
        given = (
            [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
        )
        return self.histories.get(previous or "", []) + [self.resolve(item) for item in given]

    def resolve(self, item: Json) -> Json:
        if item.get("type") != "item_reference":
            return item
        if item["id"] not in self.items:
            raise Rejected(404, f"Item with id '{item['id']}' not found.")
        return self.items[item["id"]]

    def write(self, turn: Turn) -> Json | list[str]:
        body = turn.request.body
        output = list(output_items(turn))
        response: Json = {
            "id": f"resp_{turn.id}",
            "object": "response",
            "created_at": 1,
            "status": "completed",
            "model": body["model"],
            "output": output,
            "usage": {
                "input_tokens": turn.input_tokens,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": turn.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": turn.input_tokens + turn.output_tokens,
            },
        }
        if body.get("store") is not False:
            self.histories[response["id"]] = self.history(body) + output
            self.items.update({item["id"]: item for item in output})
        if not body.get("stream"):
            return response
        return [event({**data, "sequence_number": number}) for number, data in enumerate(events(response))]


def encrypted(body: Json, summary: list[Json]) -> str:
    return digest(body["model"], content_text(summary))


def output_items(turn: Turn) -> Iterator[Json]:
    reply = turn.reply
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        secret = encrypted(turn.request.body, summary)
        yield {"type": "reasoning", "id": f"rs_{turn.id}", "summary": summary, "encrypted_content": secret}
    if reply.text or not reply.calls:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        yield {
            "type": "message",
            "id": f"msg_{turn.id}",
            "status": "completed",
            "role": "assistant",
            "content": content,
        }
    for call in reply.calls:
        asked = {"call_id": call.id, "name": call.name, "arguments": json.dumps(call.arguments)}
        yield {"type": "function_call", "id": f"fc_{digest(call.id)}", "status": "completed", **asked}


def events(response: Json) -> Iterator[Json]:
    yield {
        "type": "response.created",
        "response": {**response, "status": "in_progress", "output": [], "usage": None},
    }
    for index, item in enumerate(response["output"]):
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
        yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
        for data in item_events(item):
            yield {**data, "item_id": item["id"], "output_index": index}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": response}


def item_events(item: Json) -> Iterator[Json]:
    for piece in pieces(item.get("arguments", "")):
        yield {"type": "response.function_call_arguments.delta", "delta": piece}
    for index, part in enumerate(item.get("content", [])):
        yield {"type": "response.content_part.added", "content_index": index, "part": {**part, "text": ""}}
        for piece in pieces(part["text"]):
            yield {"type": "response.output_text.delta", "content_index": index, "delta": piece}
        yield {"type": "response.content_part.done", "content_index": index, "part": part}
