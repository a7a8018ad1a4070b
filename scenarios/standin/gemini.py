"""Gemini's generateContent, with thought signatures."""

import json

from .conversation import Call, Conversation, Message, Reply
from .wire import Json, Rejected, Request, Turn, content_text, digest, event, pieces

UNSIGNED = "skip_thought_signature_validator"  # what Google documents for calls that no model made


class Gemini:
    def serves(self, endpoint: str) -> bool:
        return endpoint.endswith((":generateContent", ":streamGenerateContent"))

    def read(self, request: Request) -> Conversation:
        body = request.body
        conversation = Conversation(
            model=request.endpoint.rpartition("/")[2].partition(":")[0],
            system=content_text(body.get("systemInstruction", {}).get("parts")),
            tools=[
                each["name"]
                for tool in body.get("tools", [])
                for each in tool.get("functionDeclarations", [])
            ],
            seed=body.get("generationConfig", {}).get("seed"),
        )
        if not -(2**31) <= (conversation.seed or 0) < 2**31:
            raise Rejected(400, "Invalid value at 'generation_config.seed' (TYPE_INT32).")
        for item in body["contents"]:
            read_item(item, conversation)
        return conversation

    def write(self, turn: Turn) -> Json | list[str]:
        parts = write_parts(turn.reply, turn.conversation.model)
        if turn.request.endpoint.endswith(":generateContent"):
            return chunk(turn, parts, last=True)
        chunks = [chunk(turn, [part], last=part is parts[-1]) for part in parts]
        if "alt=sse" in turn.request.path:
            return [event(data).replace("\n", "\r\n") for data in chunks]
        return [("," if index else "[") + json.dumps(data) for index, data in enumerate(chunks)] + ["]"]


def read_item(item: Json, conversation: Conversation) -> None:
    message = Message("assistant" if item.get("role") == "model" else "user")
    for part in item["parts"]:
        if call := part.get("functionCall"):
            if part.get("thoughtSignature", UNSIGNED) not in (
                UNSIGNED,
                digest(conversation.model, call["name"]),
            ):
                raise Rejected(400, "Corrupted thought signature.")
            message.calls.append(Call(call["name"], call.get("args", {})))
        elif result := part.get("functionResponse"):
            conversation.add(Message("tool", result_text(result["response"]), name=result["name"]))
        elif not part.get("thought"):
            message.text += part.get("text", "")
    if message.text or message.calls:
        conversation.add(message)


def result_text(response: Json) -> str:
    """A result must be an object, so clients wrap text in one."""
    values = list(response.values())
    return values[0] if len(values) == 1 and isinstance(values[0], str) else json.dumps(response)


def write_parts(reply: Reply, model: str) -> list[Json]:
    parts: list[Json] = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
    parts += [{"text": piece} for piece in pieces(reply.text)]
    for call in reply.calls:
        signed = {"thoughtSignature": digest(model, call.name)} if reply.thinking else {}
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}, **signed})
    return parts or [{"text": ""}]


def chunk(turn: Turn, parts: list[Json], last: bool) -> Json:
    ending = {"finishReason": "STOP"} if last else {}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "index": 0, **ending}],
        "usageMetadata": {"promptTokenCount": turn.input_tokens, "candidatesTokenCount": turn.output_tokens},
        "modelVersion": turn.conversation.model,
        "responseId": turn.id,
    }
