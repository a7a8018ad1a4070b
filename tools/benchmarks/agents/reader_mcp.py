"""Reads from an MCP server. Usage: PAGES SIZE, and then the server's command, or its URL."""

import http.client
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

# Sends a message, and gives the answer if one is due.
Send = Callable[[bytes, bool], bytes]


@contextmanager
def over_stdio(command: list[str]) -> Iterator[Send]:
    def send(message: bytes, is_request: bool) -> bytes:
        assert server.stdin and server.stdout
        server.stdin.write(message + b"\n")
        server.stdin.flush()
        return server.stdout.readline() if is_request else b""

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield send


@contextmanager
def over_http(url: str) -> Iterator[Send]:
    def send(message: bytes, _is_request: bool) -> bytes:
        connection.request("POST", "/", message, {"content-type": "application/json"})
        return connection.getresponse().read()

    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    yield send


pages, size = map(int, sys.argv[1:3])
with over_http(sys.argv[3]) if sys.argv[3].startswith("http:") else over_stdio(sys.argv[3:]) as send:

    def ask(number: int, method: str, **parameters: object) -> object:
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
        return json.loads(send(json.dumps(request).encode(), True))["result"]

    ask(
        0,
        "initialize",
        protocolVersion="2025-11-25",
        capabilities={},
        clientInfo={"name": "r", "version": "1"},
    )
    send(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}', False)
    ask(1, "tools/list")
    for page in range(pages):
        ask(2 + page, "tools/call", name="read", arguments={"page": page, "size": size})
