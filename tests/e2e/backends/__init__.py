"""A running Sheaf, whichever way it is deployed. Tests that take the `backend` fixture run on each."""

import re
import socket
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path
from typing import Protocol, TypeVar

import httpx

ROOT = Path(__file__).parents[3]

T = TypeVar("T")


@dataclass(frozen=True)
class Mail:
    sender: str
    reply_to: str
    to: str
    subject: str
    text: str
    html: str
    attachments: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, message: EmailMessage) -> "Mail":
        text, html = (message.get_body((kind,)) for kind in ("plain", "html"))
        assert text, "a mail has both a text and an HTML part"
        assert html, "a mail has both a text and an HTML part"
        return cls(
            attachments=tuple(part.get_content() for part in message.iter_attachments()),
            sender=str(message["From"]),
            reply_to=str(message["Reply-To"] or ""),
            to=message["To"].addresses[0].addr_spec,
            subject=str(message["Subject"]),
            text=text.get_content(),
            html=html.get_content(),
        )

    @property
    def link(self) -> str:
        found = re.search(r"https?://\S+/u/\S+", self.text)
        assert found, f"no link in: {self.text}"
        return found[0]


@dataclass(frozen=True)
class Row:
    """One item of the store."""

    partition: str
    sort: str
    stamp: int
    body: str


class Backend(Protocol):
    url: str
    """The public URL, without a trailing slash."""

    def sign_up(self, firm: str, email: str) -> httpx.Client:
        """Creates a workspace of that name. Gives its owner's client: signed in, with `base_url` and Origin set."""

    def sign_in(self, email: str) -> httpx.Client:
        """Another such client, for a member who exists."""

    def reset_passkeys(self, email: str) -> str:
        """As the operator does. Gives the recovery code."""

    def mails(self, to: str) -> list[Mail]:
        """What has been sent to an address, oldest first."""

    def rows(self) -> Iterator[Row]:
        """Everything in the store."""

    def put_row(self, row: Row) -> None:
        """Writes to the store behind Sheaf's back, which is how a test moves a date into the past."""

    def objects(self) -> Iterator[bytes]:
        """Every version of everything in file storage."""


def eventually(look: Callable[[], T | None], seconds: float = 90) -> T:
    """Waits for something true. The limit only keeps a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
