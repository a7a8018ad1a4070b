"""What the dialects share."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, Protocol

from .conversation import Conversation, Reply

Json = dict[str, Any]


@dataclass
class Request:
    """A request as the stand-in got it."""

    method: str
    path: str
    headers: dict[str, str]  # names in lower case
    raw: bytes
    body: Json = field(default_factory=dict)
    conversation: Conversation | None = None  # of a model call that could be read
    status: int = 200

    @property
    def endpoint(self) -> str:
        return self.path.partition("?")[0]


class Rejected(Exception):
    """Answers with an HTTP error. A policy may raise it, to play a provider in trouble."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None, code: str = ""):
        super().__init__(message)
        self.status = status
        self.headers = headers or {}
        self.code = code

    def body(self) -> Json:
        error = {"type": "invalid_request_error", "message": str(self), "code": self.status}
        return {"type": "error", "error": {**error, "details": {"error_code": self.code}}}


@dataclass
class Turn:
    """A reply with all that is needed to write it."""

    request: Request
    conversation: Conversation
    reply: Reply
    id: str

    @property
    def input_tokens(self) -> int:
        return len(self.request.raw) // 4

    @property
    def output_tokens(self) -> int:
        return len(pieces(self.reply.text)) + 10 * len(self.reply.calls)


class Dialect(Protocol):
    def serves(self, endpoint: str) -> bool: ...

    def read(self, request: Request) -> Conversation: ...

    def write(self, turn: Turn) -> Json | list[str]:
        """One JSON body, or the events of a stream."""


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def pieces(text: str) -> list[str]:
    """The text cut into words, as a stream's deltas."""
    return re.findall(r"\S+\s*|\s+", text)


def content_text(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", f"[{part.get('type')}]") for part in content)
    return content or ""


def event(data: Json) -> str:
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n"


def refuse_seed(body: Json) -> None:
    if "seed" in body:
        raise Rejected(400, "Unknown parameter: 'seed'.")
