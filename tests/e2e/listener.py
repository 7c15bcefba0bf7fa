"""The far end of a webhook, a push subscription or a redirect, on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


@dataclass
class Listener:
    url: str = ""
    posts: list[tuple[dict[str, str], bytes]] = field(default_factory=list)
    may_answer: Event = field(default_factory=Event)
    """Cleared, it leaves each call hanging."""


@contextmanager
def listening(failures: int = 0) -> Iterator[Listener]:
    """Answers 500 so many times, and then 201."""
    listener = Listener()
    listener.may_answer.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            listener.posts.append(({name.lower(): value for name, value in self.headers.items()}, body))
            listener.may_answer.wait()
            self.send_response(201 if len(listener.posts) > failures else 500)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        listener.url = f"http://127.0.0.1:{server.server_port}/in"
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield listener
        finally:
            listener.may_answer.set()
            server.shutdown()
