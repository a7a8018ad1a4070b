"""The readers' one tool. As a program, its MCP server: on stdio, or with `http` on a free port."""

import json
import os
import sys
from typing import Any


def read(page: int, size: int) -> str:
    with open(os.environ["BOOK"], "rb") as book:
        book.seek(page * size)
        return book.read(size).decode(errors="replace")


def answer(message: bytes) -> bytes:
    request = json.loads(message)
    if "id" not in request:
        return b""
    result: dict[str, Any]
    if request["method"] == "tools/call":
        result = {"content": [{"type": "text", "text": read(**request["params"]["arguments"])}]}
    elif request["method"] == "tools/list":
        result = {"tools": [{"name": "read", "inputSchema": {"type": "object"}}]}
    else:
        about = {"name": "book", "version": "1"}
        result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode() + b"\n"


def serve_stdio() -> None:
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(answer(line))
        sys.stdout.buffer.flush()


def serve_http() -> None:
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def reply(self, status: int, body: bytes = b"") -> None:
            self.send_response_only(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self) -> None:
            body = answer(self.rfile.read(int(self.headers["content-length"])))
            self.reply(200 if body else 202, body)

        def do_GET(self) -> None:
            self.reply(405)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve_http() if sys.argv[1:] == ["http"] else serve_stdio()
