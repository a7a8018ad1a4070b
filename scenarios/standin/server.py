"""The stand-in's HTTP server."""

import json
import random
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .anthropic import Anthropic
from .chat import Chat
from .conversation import Conversation, Policy
from .gemini import Gemini
from .responses import Responses
from .wire import Dialect, Json, Rejected, Request, Turn, digest

KEY = "sk-standin-not-a-real-key-0123456789"


class StandIn:
    """Serves `policy` on a free loopback port for the length of a `with` block.

    The policy's generator is seeded by the request's seed. Where there is none, or `honour_seeds` is false,
    it is seeded by the next draw of a generator that starts from `seed`.
    """

    def __init__(self, policy: Policy, *, honour_seeds: bool = True, seed: int = 0, key: str = KEY):
        self.policy = policy
        self.honour_seeds = honour_seeds
        self.key = key
        self.requests: list[Request] = []
        self._draws = random.Random(seed)
        self._server = Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.forget()

    def __enter__(self) -> "StandIn":
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def variables(self) -> dict[str, str]:
        """The environment that points each provider's client here."""
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), self.key),
        }

    def forget(self) -> None:
        """Drops the responses and threads that the server holds, as a provider does in time."""
        self._dialects: list[Dialect] = [Chat(), Responses(), Anthropic(), Gemini()]

    def answer(self, request: Request) -> Json | list[str]:
        self.requests.append(request)
        if not any(self.key in value for value in (request.path, *request.headers.values())):
            raise Rejected(401, "The API key is missing or wrong.")
        dialect = next((each for each in self._dialects if each.serves(request.endpoint)), None)
        try:
            request.body = json.loads(request.raw or "{}")
            if not dialect or request.method != "POST":
                return self._other_endpoint(request)
            request.conversation = conversation = dialect.read(request)
        except (ValueError, KeyError, TypeError) as error:
            raise Rejected(400, f"The request is malformed: {error!r}") from error
        check_pairing(conversation)
        return dialect.write(self._take_turn(request, conversation))

    def _take_turn(self, request: Request, conversation: Conversation) -> Turn:
        seed = conversation.seed if self.honour_seeds else None
        if seed is None:
            seed = self._draws.getrandbits(64)
        reply = self.policy(conversation, random.Random(seed))
        turn_id = digest(seed, conversation)[:24]
        calls = [replace(call, id=call.id or f"call_{turn_id}_{n}") for n, call in enumerate(reply.calls)]
        return Turn(request, conversation, replace(reply, calls=calls), turn_id)

    def _other_endpoint(self, request: Request) -> Json:
        if request.endpoint.endswith("/models"):
            return {"object": "list", "data": [{"id": "stand-in", "object": "model"}]}
        if request.endpoint.endswith("/embeddings"):
            vector = [self._draws.random() for _ in range(4)]
            return {"object": "list", "data": [{"object": "embedding", "index": 0, "embedding": vector}]}
        if request.endpoint.endswith("/count_tokens"):
            return {"input_tokens": len(request.raw) // 4}
        raise Rejected(404, f"The stand-in has no {request.method} {request.endpoint}.")


def check_pairing(conversation: Conversation) -> None:
    asked = Counter(call.id for call in conversation.calls)
    if asked != Counter(result.call_id for result in conversation.results):
        raise Rejected(400, "Each tool call needs one result, and each result a call.")


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, standin: StandIn):
        super().__init__(("127.0.0.1", 0), Handler)
        self.standin = standin


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server_version = "stand-in"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may hang up as soon as it has what it wants
            super().handle()

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(
            self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0)))
        )
        try:
            answer = self.server.standin.answer(request)
        except Rejected as rejected:
            request.status = rejected.status
            self.send_json(rejected.status, rejected.body(), rejected.headers)
            return
        if isinstance(answer, list):
            self.send_stream(answer)
        else:
            self.send_json(200, answer, {})

    do_GET = do_POST

    def send_head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status: int, body: Json, headers: dict[str, str]) -> None:
        data = json.dumps(body).encode()
        self.send_head(
            status, {"content-type": "application/json", "content-length": str(len(data)), **headers}
        )
        self.wfile.write(data)

    def send_stream(self, events: list[str]) -> None:
        kind = "application/json" if events[0].startswith("[") else "text/event-stream"
        self.send_head(200, {"content-type": kind, "transfer-encoding": "chunked"})
        for data in [*map(str.encode, events), b""]:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
