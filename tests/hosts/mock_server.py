"""The HTTP side of a mock model. A host's API is one function from a request to a reply."""

import json
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

# Each host has a network namespace of its own, so one port serves them all.
PORT = 8642
URL = f"http://127.0.0.1:{PORT}"


@dataclass
class Request:
    path: str
    headers: Message
    body: Json


@dataclass
class Reply:
    text: str
    content_type: str = "application/json"


# None is a 404.
Api = Callable[[Request], Reply | None]


def event_stream(events: Iterable[Json | str]) -> Reply:
    """Server-sent events, each named after its `type` if it has one. A string goes as it is."""

    def encode(event: Json | str) -> str:
        if isinstance(event, str):
            return f"data: {event}\n\n"
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return Reply("".join(map(encode, events)), "text/event-stream")


@contextmanager
def serving(api: Api, listener: socket.socket) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.partition("?")[0]
            reply = api(Request(path, self.headers, json.loads(body or "{}")))
            if reply is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", reply.content_type)
            self.end_headers()
            self.wfile.write(reply.text.encode())

        def do_GET(self) -> None:
            self.send_error(404)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = listener
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
