"""`sheaf serve` as a process, with a real SMTP server on loopback."""

import email
import email.policy
import os
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from pathlib import Path

import httpx
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import Envelope

from backends import ROOT, Mail, Row, eventually, free_port

SHEAF = Path(os.environ.get("SHEAF_BINARY", ROOT / "target/debug/sheaf"))
PASSWORD = "correct horse battery"


def command(*arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [SHEAF, *map(str, arguments)], input=stdin, text=True, capture_output=True, timeout=120, check=False
    )


class MailServer:
    def __init__(self) -> None:
        self.received: list[Mail] = []
        self.before_reply: Callable[[], None] = lambda: None
        self.refusal: str | None = None
        self.port = free_port()
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)

    async def handle_DATA(self, _server: object, _session: object, envelope: Envelope) -> str:
        if self.refusal:
            return self.refusal
        message = email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default)
        assert isinstance(message, EmailMessage)
        self.received.append(Mail.of(message))
        self.before_reply()
        return "250 OK"


class Embedded:
    def __init__(self, folder: Path, smtp: MailServer | None, log_level: str, public_url: str = "") -> None:
        self.log_level = log_level
        self.data = folder / "data"
        self.log = folder / "log"
        self.smtp = smtp
        self.address = f"127.0.0.1:{free_port()}"
        self.url = public_url or f"http://{self.address}"

    def start(self) -> None:
        smtp = ["--smtp", f"smtp://127.0.0.1:{self.smtp.port}"] if self.smtp else []
        serve = [str(SHEAF), "serve", "--data", str(self.data), "--listen", self.address, *smtp]
        serve += ["--public-url", self.url] if self.url != f"http://{self.address}" else []
        serve.append("--allow-private-targets")  # Webhooks and push messages go to loopback.
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                serve,
                cwd=self.data.parent,
                stdout=log,
                stderr=log,
                env=os.environ | {"SHEAF_LOG": self.log_level},
            )
        eventually(self._is_up)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def sign_up(self, firm: str, email: str) -> httpx.Client:
        add = ["user", "add", "--data", self.data, "--workspace", firm, "--email", email, "--password-stdin"]
        command(*add, stdin=f"{PASSWORD}\n").check_returncode()
        return self.sign_in(email)

    def sign_in(self, email: str) -> httpx.Client:
        client = httpx.Client(base_url=self.url, headers={"Origin": self.url}, timeout=60)
        client.post("/v1/session", json={"email": email, "password": PASSWORD}).raise_for_status()
        return client

    def reset_passkeys(self, email: str) -> str:
        return command("user", "reset-passkeys", "--data", self.data, "--email", email).stdout.split()[-1]

    def mails(self, to: str) -> list[Mail]:
        assert self.smtp
        return [mail for mail in self.smtp.received if mail.to == to]

    def rows(self) -> Iterator[Row]:
        with closing(sqlite3.connect(self.data / "sheaf.db", timeout=30)) as db:
            return iter([Row(*row) for row in db.execute("SELECT part, sort, stamp, body FROM items")])

    def put_row(self, row: Row) -> None:
        with closing(sqlite3.connect(self.data / "sheaf.db", timeout=30)) as db, db:
            db.execute(
                "REPLACE INTO items VALUES (?, ?, ?, ?, NULL)", (row.partition, row.sort, row.stamp, row.body)
            )

    def objects(self) -> Iterator[bytes]:
        # An erasure may delete a file after it is listed, or a folder, which os.walk passes over.
        for folder, _, names in os.walk(self.data / "files"):
            for name in names:
                with suppress(FileNotFoundError):
                    yield Path(folder, name).read_bytes()

    def _is_up(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        try:
            return httpx.get(f"http://{self.address}/health", timeout=60).is_success
        except httpx.TransportError:
            return False


@contextmanager
def running(
    folder: Path, with_smtp: bool = True, log_level: str = "info", public_url: str = ""
) -> Iterator[Embedded]:
    smtp = MailServer()
    smtp.controller.start()
    sheaf = Embedded(folder, smtp if with_smtp else None, log_level, public_url)
    try:
        sheaf.start()
        yield sheaf
    finally:
        sheaf.kill()
        smtp.controller.stop()
