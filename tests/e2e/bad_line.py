"""A proxy in front of Sheaf that treats browsers as a poor mobile signal does."""

import http.client
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

# The call never arrives; it arrives and its answer is lost; it arrives and nothing more is heard.
Fault = Literal["drop", "lose", "stall"]


class Line(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = ""
        # Patterns are matched against "METHOD path body". Each planned fault happens once.
        self.planned: list[tuple[str, Fault]] = []
        self.cut: str | None = None
        self.closing = threading.Event()
        self.lock = threading.Lock()

    def fault_for(self, call: str) -> Fault | None:
        with self.lock:
            if self.cut and re.search(self.cut, call):
                return "drop"
            found = next((plan for plan in self.planned if re.search(plan[0], call)), None)
            if found:
                self.planned.remove(found)
            return found[1] if found else None


class Relay(BaseHTTPRequestHandler):
    server: Line

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_browser = "Mozilla" in self.headers.get("User-Agent", "")
        call = f"{self.command} {self.path} {body[:200].decode('latin-1')}"
        fault = self.server.fault_for(call) if is_browser else None
        if fault == "drop":
            return
        upstream = http.client.HTTPConnection(self.server.target, timeout=120)
        upstream.request(self.command, self.path, body, dict(self.headers))
        answer = upstream.getresponse()
        content = answer.read()
        upstream.close()
        if fault == "stall":
            self.server.closing.wait()
        if fault:
            return
        with suppress(ConnectionError):
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in ("transfer-encoding", "content-length", "connection"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = relay


@contextmanager
def line() -> Iterator[Line]:
    with Line() as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.closing.set()
            proxy.shutdown()
