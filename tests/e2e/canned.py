"""An upstream that sends exactly the bytes that a test gives it, and an agent that keeps what it gets."""

import json
import threading
from collections.abc import Iterable
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Sends each request of requests.json, and writes the answers to answers.bin.
SENDER = """
    import http.client, json, os, urllib.parse

    connections = {}
    with open("answers.bin", "wb", buffering=0) as answers:
        for variable, method, path, body in json.load(open("requests.json")):
            base = urllib.parse.urlsplit(os.environ[variable])
            connection = connections.setdefault(base.netloc, http.client.HTTPConnection(base.netloc))
            connection.request(method, base.path + path, body.encode(), {"content-type": "application/json"})
            answers.write(connection.getresponse().read())
"""


@dataclass
class Answer:
    chunks: Iterable[bytes]
    status: int = 200
    headers: dict = field(default_factory=dict)


@contextmanager
def canned_upstream(cli, answers):
    """Gives the answers in order, each chunk in an HTTP chunk of its own. Yields the requests' bodies."""
    remaining, received = iter(answers), []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            received.append(self.rfile.read(int(self.headers.get("content-length", 0))))
            answer = next(remaining)
            self.send_response_only(answer.status)
            for name, value in {**answer.headers, "transfer-encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in answer.chunks:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        cli.upstream(f"http://127.0.0.1:{server.server_port}")
        try:
            yield received
        finally:
            server.shutdown()


def record_sender(cli, requests):
    """Records an agent that sends these (variable of the base URL, method, path, body). Returns the run."""
    cli.write("sender.py", SENDER)
    (cli.workspace / "requests.json").write_text(json.dumps(requests))
    return cli.ok("record", "--", "python", "sender.py")["run"]
