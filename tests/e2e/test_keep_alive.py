"""A client is told when it may not send its next call on the same connection."""

from contextlib import closing
from http.client import HTTPConnection

import pytest

from backends.embedded import Embedded


@pytest.mark.parametrize(
    ("path", "body", "status", "closes"),
    [("/agent/mcp", None, 401, True), ("/v1/keys", None, 401, True), ("/oauth/token", "a=", 400, False)],
)
def test_only_a_call_whose_body_is_unread_ends_the_connection(
    embedded_backend: Embedded, path: str, body: str | None, status: int, closes: bool
) -> None:
    headers = {"Content-Length": "2", "Content-Type": "application/x-www-form-urlencoded"}
    with closing(HTTPConnection(embedded_backend.url.removeprefix("http://"), timeout=30)) as line:
        line.request("POST", path, body, headers)
        answer = line.getresponse()
        assert (answer.status, answer.will_close) == (status, closes)
